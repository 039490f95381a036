// A body's loop in which every item reads the same elements. A block whose threads are all there takes the elements
// through shared memory, a block's width at a time. jit/sweep.c finds the loop.

#define KPL_STAGE_FIELD(view, T) T kpl_items##view[KPL_THREADS];
__shared__ struct __attribute__((aligned(16))) { KPL_SWEPT(KPL_STAGE_FIELD) } kpl_staged;

// The first whole number that is not below `bound`.
template <class T> KPL_INLINE int64_t kpl_sweep_end(T bound) {
  if constexpr (kpl_is_real<T>) return bound > 0 ? (int64_t)ceil(bound < 0x1p62 ? bound : 0x1p62) : 0;
  return (int64_t)bound;
}

// Returns the number of steps from `base` that are ready. A view may be shorter than the loop, if the body knows it.
KPL_INLINE int kpl_stage(KPL_CONTEXT, int64_t base, bool together) {
  if (together) {
    const int64_t j = base + threadIdx.x;
#define KPL_LOAD_STAGE(view, T)                                                        \
  if (const auto shape = kpl_p->kpl_arg##view[0]; (uint64_t)(j - shape[2]) < shape[1]) \
    kpl_staged.kpl_items##view[threadIdx.x] = kpl_p##view[j * shape[0]];
    __syncthreads();
    KPL_SWEPT(KPL_LOAD_STAGE)
    __syncthreads();
  }
  return (int)kpl_least(kpl_sweep_end(KPL_SWEEP_BOUND) - base, KPL_THREADS);
}

// These stand for the loop's header, and for a view's element at its counter.
// clang-format off
#define KPL_SWEEP(T, j)                                                                                          \
  for (int64_t kpl_base = 0; kpl_base < kpl_sweep_end(KPL_SWEEP_BOUND); kpl_base += KPL_THREADS)                 \
    KPL_SWEEP_UNROLL                                                                                             \
    for (int kpl_step = 0, kpl_steps = kpl_stage(KPL_PASS, kpl_base, kpl_i.kpl_together); kpl_step < kpl_steps; \
         kpl_step++)                                                                                             \
      if (const T j = (T)(kpl_base + kpl_step); true)
// clang-format on
#define KPL_STAGED(view, element) (kpl_i.kpl_together ? kpl_staged.kpl_items##view[kpl_step] : element)
