// The ways to add to a scatter. jit/passes/scatters.c turns each s(i) += x into one of these.
// needs: builtins/atomics.h skeletons/gpu/adding.h

#define KPL_SCATTER_ATOMICALLY(place, operation, x) ((void)kpl_atomic_##operation(place, x))

#define KPL_SCATTER_add +=
#define KPL_SCATTER_sub -=
#define KPL_SCATTER_PLAINLY(place, operation, x)         \
  ({                                                     \
    const auto kpl_cell = (place);                       \
    const KPL_TYPEOF(*kpl_cell) kpl_added = (x);         \
    (void)(*kpl_cell KPL_SCATTER_##operation kpl_added); \
  })

#if KPL_ON_GPU
KPL_INLINE void kpl_clear_copy(int64_t start, int bytes) {
  for (int at = KPL_THREAD * 4; at < bytes; at += blockDim.x * blockDim.y * blockDim.z * 4)
    *(unsigned *)(kpl_shared + start + at) = 0;
}

// A cell that got nothing is not written, since it may be a gap.
template <class T> KPL_INLINE void kpl_add_copy(T *cells, int64_t start, int bytes) {
  const T *copy = (const T *)(kpl_shared + start);
  for (int n = KPL_THREAD; n < bytes / (int)sizeof(T); n += blockDim.x * blockDim.y * blockDim.z)
    if (copy[n] != 0) kpl_atomic_add(&cells[n], copy[n]);
}

KPL_INLINE void kpl_add_copy_of_cells(void *cells, int64_t start, int bytes); // for a scatter with `max`

#define KPL_COPY_PLACE(n) kpl_p->kpl_copies##n + kpl_p->kpl_lowest##n, (int)kpl_p->kpl_span##n
#define KPL_CLEAR_COPY(n, add) kpl_clear_copy(KPL_COPY_PLACE(n));
#define KPL_ADD_COPY(n) kpl_add_copy(kpl_p##n + kpl_p->kpl_lowest##n / (int)sizeof *kpl_p##n, KPL_COPY_PLACE(n));
#define KPL_ADD_COPY_OF_CELLS(n) kpl_add_copy_of_cells((char *)kpl_p##n + kpl_p->kpl_lowest##n, KPL_COPY_PLACE(n));
#define KPL_FINISH_COPY(n, add) add(n)

KPL_INLINE void kpl_run_with_copies(KPL_CONTEXT) {
  KPL_BLOCK_COPIES(KPL_CLEAR_COPY)
  __syncthreads();
  kpl_run(KPL_PASS);
  __syncthreads();
  KPL_BLOCK_COPIES(KPL_FINISH_COPY)
}
#endif
