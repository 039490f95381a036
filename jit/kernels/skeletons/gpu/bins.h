// parallel_reduce on a GPU, for a wide accumulator of integer sums. A block takes many batches of items, which add to
// one accumulator in its shared memory, and then adds that to the result. One that is too large for that is the result
// itself.
// needs: skeletons/gpu/adding.h

#if KPL_BIN_BYTES == 4
typedef unsigned kpl_bin;
#else
typedef unsigned long long kpl_bin;
#endif

KPL_INLINE void kpl_add_items(KPL_CONTEXT, kpl_acc *acc) {
  const kpl_plan *plan = &kpl_p->plan;
  int64_t first = (int64_t)blockIdx.x * (KPL_THREADS * KPL_BATCH) + threadIdx.x;
  KPL_NO_UNROLL
  for (; first + (KPL_BATCH - 1) * KPL_THREADS < plan->count; first += (int64_t)gridDim.x * (KPL_THREADS * KPL_BATCH)) {
    KPL_UNROLL
    for (int n = 0; n < KPL_BATCH; n++) kpl_item(KPL_PASS, kpl_locate(plan, first + n * KPL_THREADS), acc, false);
  }
  KPL_NO_UNROLL
  for (; KPL_BATCH > 1 && first < plan->count; first += KPL_THREADS)
    kpl_item(KPL_PASS, kpl_locate(plan, first), acc, false);
}

KPL_INLINE void kpl_run(KPL_CONTEXT) {
  kpl_bin *totals = (kpl_bin *)kpl_p->plan.partials;
#if KPL_ACC_BYTES <= KPL_SHARED_BINS_BYTES
  enum { COUNT = KPL_ACC_BYTES / KPL_BIN_BYTES };
  kpl_bin *bins = (kpl_bin *)kpl_shared;
  for (int n = threadIdx.x; n < COUNT; n += KPL_THREADS) bins[n] = 0;
  __syncthreads();
  kpl_add_items(KPL_PASS, (kpl_acc *)bins);
  __syncthreads();
  for (int n = threadIdx.x; n < COUNT; n += KPL_THREADS)
    if (bins[n]) KPL_FETCH(add, &totals[n], bins[n]);
#else
  kpl_add_items(KPL_PASS, (kpl_acc *)totals);
#endif
}
