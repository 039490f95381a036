// Checked mode. The first thread to find a fault describes it for the engine. A CPU's thread then leaves the kernel; a
// GPU's must still meet its barriers, so it carries on, with bad indices leading to a sink.

KPL_INLINE kpl_fault *kpl_describe(kpl_fault *fault, int kind, const char *file, int line) {
  fault->kind = kind;
  fault->line = line;
  unsigned length = 0;
  for (; file[length] && length < sizeof fault->file - 1; length++) fault->file[length] = file[length];
  fault->file[length] = 0;
  return fault;
}

KPL_INLINE void kpl_place(kpl_fault *fault, const int64_t *iteration) {
  for (int d = 0; d < KPL_RANK; d++) fault->iteration[d] = iteration[d];
  fault->placed = 1;
}

#define KPL_GIVES_UP(p) (*(volatile uint32_t *)&(p)->plan.counters->faults != 0)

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
  return KPL_SWAP_IF(&kpl_tally->culprit, 0ull, kpl_thread_id()) ? nullptr : kpl_describe(kpl_report, kind, file, line);
}

KPL_INLINE void kpl_before_item(const int64_t *) {}
KPL_INLINE void kpl_after_item(const kpl_plan *plan, const int64_t *iteration) {
  if (plan->counters->culprit == kpl_thread_id() && !plan->fault->placed) kpl_place(plan->fault, iteration);
}

#else
static __thread struct {
  const kpl_plan *plan;
  int64_t iteration[8];
  void *exit[5];
} kpl_checks;
#define KPL_SINK 0
#define KPL_BEGIN_CHECKS(p) \
  kpl_begin_checks(p);      \
  if (kpl_stopped() || __builtin_setjmp(kpl_checks.exit)) return
#define KPL_ABANDON() kpl_abandon()

KPL_INLINE void kpl_begin_checks(const void *params) { kpl_checks.plan = params; }
KPL_INLINE bool kpl_stopped(void) { return __atomic_load_n(&kpl_checks.plan->counters->faults, __ATOMIC_RELAXED); }
KPL_COLD __attribute__((noreturn)) void kpl_abandon(void) { __builtin_longjmp(kpl_checks.exit, 1); }

KPL_COLD kpl_fault *kpl_claim(int kind, const char *file, int line) {
  if (KPL_FETCH(add, &kpl_checks.plan->counters->faults, 1)) return NULL;
  kpl_place(kpl_checks.plan->fault, kpl_checks.iteration);
  return kpl_describe(kpl_checks.plan->fault, kind, file, line);
}

KPL_INLINE void kpl_before_item(const int64_t *iteration) {
  for (int d = 0; d < KPL_RANK; d++) kpl_checks.iteration[d] = iteration[d];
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
    for (int d = 0; d < count; d++) fault->index[d] = d == skipped ? INT64_MIN : index[d];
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
  for (int d = 0; d < rank; d++) inside &= d == skipped || (uint64_t)index[d] - begin[d] < (uint64_t)extent[d];
  return __builtin_expect(inside, 1) ||
         kpl_refuse(KPL_BAD_INDEX, view, rank, index, rank, begin, extent, skipped, file, line);
}

KPL_INLINE bool kpl_span_fits(int view, int64_t lo, int64_t hi, int64_t begin, int64_t extent, const char *file,
                              int line) {
  const int64_t ends[] = {lo, hi};
  return (begin <= lo && lo <= hi && hi <= begin + extent) ||
         kpl_refuse(KPL_BAD_SUBSPAN, view, 1, ends, 2, &begin, &extent, -1, file, line);
}

KPL_INLINE int64_t kpl_fact(const int64_t *facts, int64_t rank, int64_t d, const char *file, int line) {
  const int64_t both[] = {d, rank};
  return (0 <= d && d < rank) || kpl_refuse(KPL_BAD_DIMENSION, 0, 0, both, 2, 0, 0, -1, file, line) ? facts[d] : 0;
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
  ((void)((condition) || kpl_refuse(KPL_BAD_ASSERT, 0, 0, 0, 0, 0, 0, -1, __FILE__, __LINE__)))
