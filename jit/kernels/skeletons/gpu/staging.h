// A body's loop in which every item reads the same elements. A block takes them through shared memory, a tile of its
// own width at a time. jit/passes/staging.c finds the loop.

#define KPL_STAGE_FIELD(view, T) T kpl_items##view[KPL_THREADS];
__shared__ struct __attribute__((aligned(16))) { KPL_SWEPT(KPL_STAGE_FIELD) } kpl_staged;

// Exact quotients and roots take too much code to unroll.
#define KPL_SWEEP_PRAGMA(words) _Pragma(#words)
#if KPL_SWEEP_IS_FAST
#define KPL_SWEEP_UNROLL(times) KPL_SWEEP_PRAGMA(unroll times)
#else
#define KPL_SWEEP_UNROLL(times)
#endif

// The first whole number that is not below `bound`.
template <class T> KPL_INLINE int64_t kpl_sweep_end(T bound) {
  if constexpr (kpl_is_real<T>) return bound > 0 ? (int64_t)ceil(bound < 0x1p62 ? bound : 0x1p62) : 0;
  return (int64_t)bound;
}

// The threads that load a tile. A barrier does not wait for threads that have ended, so a block needs no more than
// these.
enum { KPL_LOADERS = KPL_THREADS / 2 };

// Runs the thread's item, unless the launch or the loop is too short to stage. A last block that is too short to load
// takes items from the one before.
KPL_INLINE bool kpl_run_staged(KPL_CONTEXT) {
  const kpl_plan *plan = &kpl_p->plan;
  if (plan->count < KPL_LOADERS || kpl_sweep_end(KPL_SWEEP_BOUND) < KPL_THREADS) return false;
  const int64_t first = (plan->first + blockIdx.x) * KPL_THREADS, left = plan->count - first;
  const bool takes = left<KPL_LOADERS, gives = left> KPL_THREADS && left < KPL_THREADS + KPL_LOADERS;
  const int64_t position = first + threadIdx.x - (takes ? KPL_LOADERS : 0);
  kpl_index index = kpl_locate(plan, position);
  index.kpl_stages = true;
  if (position < plan->count && (!gives || threadIdx.x < KPL_LOADERS)) kpl_item(KPL_PASS, index, nullptr, false);
  return true;
}

// A view may be shorter than the loop, if the body knows it.
KPL_INLINE void kpl_stage(KPL_CONTEXT, int64_t base, int slot) {
#define KPL_LOAD_STAGE(view, T)                                                                  \
  if (const auto shape = kpl_p->kpl_arg##view[0]; (uint64_t)(base + slot - shape[2]) < shape[1]) \
    kpl_staged.kpl_items##view[slot] = kpl_p##view[(base + slot) * shape[0]];
  KPL_SWEPT(KPL_LOAD_STAGE)
}

// Calls step(j, slot) for each j in order. The slot is where the elements are staged, or -1.
template <class T, class Step> KPL_INLINE void kpl_sweep(KPL_CONTEXT, bool stages, Step step) {
  const int64_t end = kpl_sweep_end(KPL_SWEEP_BOUND);
  const int64_t staged = stages ? end & -KPL_THREADS : 0;
  KPL_NO_UNROLL
  for (int64_t base = 0; base < staged; base += KPL_THREADS) {
    __syncthreads();
    if (threadIdx.x < KPL_LOADERS) {
      kpl_stage(KPL_PASS, base, threadIdx.x);
      kpl_stage(KPL_PASS, base, threadIdx.x + KPL_LOADERS);
    }
    __syncthreads();
    KPL_SWEEP_UNROLL(KPL_STAGED_UNROLL)
    for (int slot = 0; slot < KPL_THREADS; slot++) step((T)(base + slot), slot);
  }
  KPL_SWEEP_UNROLL(KPL_UNSTAGED_UNROLL)
  for (T n = 0; n < end - staged; n++) step((T)staged + n, -1);
}

// These stand for the loop's header, for its end, and for a view's element at its counter. `continue` still works. An
// algorithm may give the counter's name to an item of its own; elsewhere the comparison costs nothing.
// clang-format off
#define KPL_SWEEP(T, j)                                                                  \
  kpl_sweep<T>(KPL_PASS, kpl_i.kpl_stages,                                               \
               [&](const T kpl_counter, int kpl_slot) __attribute__((always_inline)) {   \
                 T j = kpl_counter;                                                      \
                 do
#define KPL_END_SWEEP while (false); });
// clang-format on
#define KPL_STAGED(number, view, j) \
  (kpl_slot >= 0 && j == kpl_counter ? kpl_staged.kpl_items##number[kpl_slot] : view(j))
