// parallel_reduce on a GPU, for a narrow accumulator. A block is a chunk, and a thread is a lane.
// needs: skeletons/gpu/join.h

KPL_INLINE void kpl_run(KPL_CONTEXT) {
  const kpl_plan *plan = &kpl_p->plan;
  const int64_t first = blockIdx.x * plan->each, last = kpl_least(first + plan->each, plan->count);
  kpl_acc acc;
  kpl_init(&acc);
#if KPL_HELD_TERMS
  double terms[KPL_HELD_TERMS * KPL_BATCH];
#endif
  kpl_coordinate position = (kpl_coordinate)first + threadIdx.x;
  KPL_NO_UNROLL
  for (; position + (KPL_BATCH - 1) * KPL_LANES < (kpl_coordinate)last; position += KPL_BATCH * KPL_LANES) {
    KPL_UNROLL
    for (int n = 0; n < KPL_BATCH; n++)
      kpl_item(KPL_PASS, kpl_holding_in(terms + n, kpl_locate(plan, position + n * KPL_LANES)), &acc, false);
    kpl_add_held_terms(kpl_sums, terms, KPL_BATCH);
  }
#pragma unroll 4
  for (; KPL_BATCH > 1 && position < (kpl_coordinate)last; position += KPL_LANES) {
    kpl_item(KPL_PASS, kpl_holding_in(terms, kpl_locate(plan, position)), &acc, false);
    kpl_add_held_terms(kpl_sums, terms, 1);
  }
  kpl_deliver(plan, blockIdx.x, kpl_block_fold(acc, (int)kpl_least(last - first, KPL_LANES), kpl_joiner()));
  if (plan->units > 1) kpl_conclude(plan);
}
