// A body's loop in which every item reads the same elements. A block takes them through shared memory, a tile of its
// own width at a time. jit/passes/staging.c finds the loop.

#define KPL_STAGED_FIELD(view, T, columns) T kpl_items##view[columns][KPL_THREADS];
__shared__ struct __attribute__((aligned(16))) { KPL_STAGED_VIEWS(KPL_STAGED_FIELD) } kpl_staged;

// The threads that load a tile. A barrier does not wait for threads that have ended, so a block needs no more than
// these.
enum { KPL_LOADERS = KPL_THREADS / 2 };

// Runs the thread's item. A last block that is too short to load takes items from the one before, and a launch that is
// too short does not stage.
KPL_INLINE void kpl_run_staged(KPL_CONTEXT) {
  const kpl_plan *plan = &kpl_p->plan;
  const int64_t first = (plan->first + blockIdx.x) * KPL_THREADS, left = plan->count - first;
  if (plan->count < KPL_LOADERS) {
    if (threadIdx.x < left) kpl_item(KPL_PASS, kpl_locate(plan, first + threadIdx.x), nullptr, false);
    return;
  }
  const bool takes = left<KPL_LOADERS, gives = left> KPL_THREADS && left < KPL_THREADS + KPL_LOADERS;
  const int64_t position = first + threadIdx.x - (takes ? KPL_LOADERS : 0);
  kpl_index index = kpl_locate(plan, position);
  index.kpl_stages = true;
  if (position < plan->count && (!gives || threadIdx.x < KPL_LOADERS)) kpl_item(KPL_PASS, index, nullptr, false);
}

// A view may be smaller than the loop, if the body knows it.
template <class T, int rank>
KPL_INLINE void kpl_stage_element(T &to, const T *view, const int64_t (&shape)[rank][3], const int64_t (&index)[rank]) {
  int64_t offset = 0;
  bool is_inside = true;
  KPL_UNROLL
  for (int d = 0; d < rank; d++) {
    offset += index[d] * shape[d][0];
    is_inside &= (uint64_t)(index[d] - shape[d][2]) < (uint64_t)shape[d][1];
  }
  if (is_inside) to = view[offset];
}

KPL_INLINE void kpl_stage(KPL_CONTEXT, int64_t kpl_count, int slot) {
#define KPL_STAGE_COLUMN(view, column, ...) \
  kpl_stage_element(kpl_staged.kpl_items##view[column][slot], kpl_p##view, kpl_p->kpl_arg##view, {__VA_ARGS__});
  KPL_STAGED_COLUMNS(KPL_STAGE_COLUMN)
}

// Calls step(j, slot) for each j from the counter's value while runs(j). The slot is where the elements are staged, or
// -1. Between 0 and `highest`, runs(j) implies it for each lower j, whatever the types of the counter and the bound.
template <class T, class Test, class Step>
KPL_INLINE void kpl_staged_loop(KPL_CONTEXT, bool stages, T &counter, Test runs, Step step) {
  constexpr T highest = (T)((sizeof(T) == 4 ? INT32_MAX : INT64_MAX) - KPL_THREADS);
  KPL_NO_UNROLL
  for (; stages && (int64_t)counter >= 0 && counter <= highest && runs(counter + (KPL_THREADS - 1));
       counter += KPL_THREADS) {
    __syncthreads();
    if (threadIdx.x < KPL_LOADERS) {
      kpl_stage(KPL_PASS, (int64_t)counter + threadIdx.x, threadIdx.x);
      kpl_stage(KPL_PASS, (int64_t)counter + threadIdx.x + KPL_LOADERS, threadIdx.x + KPL_LOADERS);
    }
    __syncthreads();
    KPL_STAGED_UNROLL
    for (int slot = 0; slot < KPL_THREADS; slot++) step(counter + slot, slot);
  }
  KPL_UNSTAGED_UNROLL
  for (; runs(counter); counter++) step(counter, -1);
}

// These go around the loop's test and its statement. `continue` still works.
// clang-format off
#define KPL_STAGED_WHILE(j) \
  typedef KPL_TYPEOF(j) kpl_counter; \
  kpl_staged_loop(KPL_PASS, kpl_i.kpl_stages, j, [&](const kpl_counter j) __attribute__((always_inline)) -> bool { return
#define KPL_STAGED_DO(j) }, [&](kpl_counter j, int kpl_slot) __attribute__((always_inline)) { do
#define KPL_STAGED_END while (false); });
// clang-format on
