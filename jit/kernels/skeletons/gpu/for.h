// parallel_for on a GPU. A thread runs a batch of items; a whole batch is unrolled, so that its loads fly together.
// A short launch has batches of one.

#if KPL_RANK == 1
KPL_INLINE void kpl_run_unit(KPL_CONTEXT, int64_t unit, int64_t count) {
  const kpl_plan *plan = &kpl_p->plan;
  const bool is_batched = KPL_BATCH == 1 || KPL_LOOPS || plan->each > KPL_THREADS;
  const int64_t first = unit * (is_batched ? KPL_THREADS * KPL_BATCH : KPL_THREADS) + threadIdx.x;
  if (is_batched && first + (KPL_BATCH - 1) * KPL_THREADS < count) {
    KPL_UNROLL
    for (int n = 0; n < KPL_BATCH; n++) kpl_item(KPL_PASS, kpl_locate(plan, first + n * KPL_THREADS), nullptr, false);
  } else if (KPL_BATCH > 1) {
    KPL_NO_UNROLL
    for (int64_t position = first; position < count; position += KPL_THREADS) {
      kpl_item(KPL_PASS, kpl_locate(plan, position), nullptr, false);
      if (!is_batched) break;
    }
  }
}

#else
// A block is a tile. A batch runs along its slowest dimension, where a stencil's planes can stay in registers.
KPL_INLINE void kpl_run_unit(KPL_CONTEXT, int64_t unit, int64_t) {
  const kpl_plan *plan = &kpl_p->plan;
  enum { Z = KPL_RANK == 2 ? 1 : 2 };
  kpl_digit at[KPL_RANK];
  kpl_split(plan, (kpl_digit)unit, at);
  at[0] = at[0] * blockDim.x + threadIdx.x - plan->skew;
  if (Z == 2) at[1] = at[1] * blockDim.y + threadIdx.y;
  const bool is_batched = KPL_BATCH == 1 || plan->each > 1;
  at[Z] = (at[Z] * blockDim.z + threadIdx.z) * (is_batched ? KPL_BATCH : 1);
  if (at[0] >= (kpl_digit)plan->extent[KPL_DIMENSION(0)] || at[1] >= (kpl_digit)plan->extent[KPL_DIMENSION(1)]) return;
  const kpl_digit end = (kpl_digit)plan->extent[KPL_DIMENSION(Z)];
  if (is_batched && at[Z] + KPL_BATCH <= end) {
    const kpl_index corner = kpl_index_from(plan, at);
    KPL_UNROLL
    for (int n = 0; n < KPL_BATCH; n++) {
      kpl_index index = corner;
      index.kpl_is[KPL_DIMENSION(Z)] += n;
      kpl_item(KPL_PASS, index, nullptr, false);
    }
  } else if (KPL_BATCH > 1) {
    KPL_NO_UNROLL
    for (; at[Z] < end; at[Z]++) {
      kpl_item(KPL_PASS, kpl_index_from(plan, at), nullptr, false);
      if (!is_batched) break;
    }
  }
}
#endif

KPL_INLINE void kpl_run(KPL_CONTEXT) {
  const kpl_plan *plan = &kpl_p->plan;
#if KPL_STAGES
  kpl_run_staged(KPL_PASS);
#elif KPL_LOOPS
  const int64_t count = KPL_OVER_LIST ? kpl_least(*plan->length, plan->count) : plan->count;
  const int64_t units = KPL_OVER_LIST ? (count + KPL_THREADS * KPL_BATCH - 1) / (KPL_THREADS * KPL_BATCH) : plan->units;
  KPL_NO_UNROLL
  for (int64_t unit = blockIdx.x; unit < units; unit += gridDim.x) kpl_run_unit(KPL_PASS, unit, count);
#else
  kpl_run_unit(KPL_PASS, plan->first + blockIdx.x, plan->count);
#endif
}
