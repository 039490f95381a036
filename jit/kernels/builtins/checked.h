// Checked mode. After a fault a CPU's thread leaves the kernel. A GPU's must still meet its barriers, so it carries on,
// with bad indices leading to a sink.
// needs: builtins/faults.h

#if KPL_ON_GPU
// Variables of the module, since a library's functions see no parameters.
__device__ kpl_fault *kpl_report;
__device__ kpl_counters *kpl_tally;
__device__ int64_t kpl_sink[2048];
#define KPL_SINK kpl_sink
#define KPL_BEGIN_CHECKS(p) kpl_begin_checks(p)
#define KPL_ABANDON()

KPL_INLINE void kpl_begin_checks(const kpl_params *params) {
  const kpl_plan *plan = &params->plan;
  if (kpl_report != plan->fault) kpl_report = plan->fault;
  if (kpl_tally != plan->counters) kpl_tally = plan->counters;
}

KPL_INLINE unsigned long long kpl_thread_id() {
  return 1 + ((blockIdx.x * 1ull * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

KPL_COLD kpl_fault *kpl_claim(int kind, const char *file, int line) {
  enum { PATIENCE = 1 << 19 };                                   // a loop that searches the sink might never end
  const bool is_culprit = kpl_tally->culprit == kpl_thread_id(); // gets longer, to tell its iteration
  if (KPL_FETCH(add, &kpl_tally->faults, 1u) > (is_culprit ? 4 * PATIENCE : PATIENCE)) KPL_EXIT_THREAD();
  return kpl_is_first(kpl_tally, kpl_thread_id()) ? kpl_describe(kpl_report, kind, file, line) : nullptr;
}

KPL_INLINE void kpl_after_item(const kpl_plan *plan, const int64_t *iteration) {
  if (plan->counters->culprit == kpl_thread_id() && !plan->fault->placed) kpl_place(plan->fault, iteration);
}

#else
#define KPL_SINK 0
#define KPL_ABANDON() kpl_abandon()

KPL_COLD kpl_fault *kpl_claim(int kind, const char *file, int line) {
  if (!kpl_is_first(kpl_checks.plan->counters, 1)) return NULL;
  kpl_place(kpl_checks.plan->fault, kpl_current);
  return kpl_describe(kpl_checks.plan->fault, kind, file, line);
}

KPL_INLINE void kpl_after_item(const kpl_plan *plan, const int64_t *iteration) {}
#endif

KPL_INLINE bool kpl_refuse(int kind, int view, int rank, const int64_t *index, int count, const int64_t *begin,
                           const int64_t *extent, int skipped, const char *file, int line) {
  kpl_fault *fault = kpl_claim(kind, file, line);
  if (fault) {
    fault->view = view;
    fault->rank = rank;
    KPL_UNROLL
    for (int d = 0; d < count; d++) fault->index[d] = skipped >> d & 1 ? INT64_MIN : index[d];
    KPL_UNROLL
    for (int d = 0; d < rank; d++) fault->begin[d] = begin[d], fault->extent[d] = extent[d];
  }
  KPL_ABANDON();
  return false;
}

KPL_INLINE bool kpl_inside(int view, int rank, const int64_t *index, const int64_t *begin, const int64_t *extent,
                           int skipped, const char *file, int line) {
  bool inside = true;
  KPL_UNROLL
  for (int d = 0; d < rank; d++) inside &= skipped >> d & 1 || (uint64_t)index[d] - begin[d] < (uint64_t)extent[d];
  return __builtin_expect(inside, 1) ||
         kpl_refuse(KPL_BAD_INDEX, view, rank, index, rank, begin, extent, skipped, file, line);
}

KPL_INLINE bool kpl_span_fits(int view, int64_t lo, int64_t hi, int64_t begin, int64_t extent, const char *file,
                              int line) {
  const int64_t ends[] = {lo, hi};
  return (begin <= lo && lo <= hi && hi <= begin + extent) ||
         kpl_refuse(KPL_BAD_SUBSPAN, view, 1, ends, 2, &begin, &extent, 0, file, line);
}

KPL_INLINE int64_t kpl_fact(const int64_t *facts, int64_t rank, int64_t d, const char *file, int line) {
  const int64_t both[] = {d, rank};
  return (0 <= d && d < rank) || kpl_refuse(KPL_BAD_DIMENSION, 0, 0, both, 2, 0, 0, 0, file, line) ? facts[d] : 0;
}

#if KPL_ON_GPU
// A template, since a lambda could not stand inside sizeof.
template <int rank> KPL_INLINE int64_t kpl_fact(const int64_t (&facts)[rank], int64_t d, const char *file, int line) {
  return kpl_fact(facts, rank, d, file, line);
}
#define KPL_FACT(facts, d) kpl_fact(facts, d, __FILE__, __LINE__)
#else
#define KPL_FACT(facts, d) kpl_fact(facts, sizeof facts / sizeof(int64_t), d, __FILE__, __LINE__)
#endif

#define KPL_INSIDE(r, index, skipped, file, line) \
  kpl_inside(r.kpl_id, KPL_RANK_OF(r), index, r.kpl_begin, r.kpl_extent, skipped, file, line)
#define KPL_SPAN_FITS(r, lo, hi, file, line) \
  kpl_span_fits(r.kpl_id, lo, hi, r.kpl_begin[0], r.kpl_extent[0], file, line)
#define kpl_assert(condition) \
  ((void)((condition) || kpl_refuse(KPL_BAD_ASSERT, 0, 0, 0, 0, 0, 0, 0, __FILE__, __LINE__)))
