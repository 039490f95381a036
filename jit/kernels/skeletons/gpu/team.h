// Team kernels on a GPU. A unit is one team; or, in a reduction, a run of teams through which each member keeps its
// accumulator. There, a block takes several units where level-1 scratch or the size of a grid limits the blocks.

KPL_INLINE void kpl_run(KPL_CONTEXT) {
  const kpl_plan *plan = &kpl_p->plan;
  kpl_index index = {{0, KPL_MEMBER}, plan->count, {kpl_shared, plan->scratch + blockIdx.x * plan->scratch_bytes[1]}};
#if KPL_REDUCES
  for (int64_t unit = blockIdx.x; unit < plan->units; unit += gridDim.x) {
#if KPL_WIDE
    kpl_acc *acc = (kpl_acc *)plan->partials + KPL_VECTOR_LANE * plan->slots + unit * KPL_TEAM_SIZE + KPL_MEMBER;
#else
    kpl_acc own, *acc = &own;
#endif
    kpl_init(acc);
    const int64_t last = kpl_least((unit + 1) * plan->each, plan->count);
    for (index.kpl_is[0] = unit * plan->each; index.kpl_is[0] < last; index.kpl_is[0]++) {
      kpl_item(KPL_PASS, index, acc, false);
      if (KPL_HAS_SCRATCH) kpl_team_barrier();
    }
#if !KPL_WIDE
    kpl_deliver(plan, unit, kpl_block_fold<KPL_VECTOR_LANES>(own, KPL_THREADS, kpl_joiner()));
#endif
  }
#if !KPL_WIDE
  if (plan->units > 1) kpl_conclude(plan);
#endif
#else
  index.kpl_is[0] = plan->first + blockIdx.x;
  kpl_item(KPL_PASS, index, nullptr, false);
#endif
}
