// Reductions and scans with a wide accumulator, on any space. A unit is a chunk of consecutive items, for one thread.
// needs: skeletons/wide_join.h

KPL_INLINE void kpl_total(KPL_CONTEXT, int64_t unit) {
  kpl_acc *slot = (kpl_acc *)kpl_p->plan.partials + unit;
#if KPL_ACC_BYTES <= 1024
  kpl_acc acc; // a GPU caches a thread's own memory, and a CPU shares no line of it
  kpl_init(&acc);
  kpl_walk(KPL_PASS, unit, &acc);
  *slot = acc;
#else
  kpl_init(slot);
  kpl_walk(KPL_PASS, unit, slot);
#endif
}

KPL_INLINE void kpl_finalize(KPL_CONTEXT, int64_t unit) {
  const kpl_plan *plan = &kpl_p->plan;
  if (KPL_LEAVES && KPL_GIVES_UP(kpl_p)) return; // the prefixes may be rubbish
  kpl_acc *dropped = (kpl_acc *)plan->partials + unit, *acc = dropped + plan->slots;
  for (int64_t position = unit * plan->each; position < kpl_least((unit + 1) * plan->each, plan->count); position++) {
    *dropped = *acc;
    kpl_item(KPL_PASS, kpl_locate(plan, position), acc, false);
    kpl_item(KPL_PASS, kpl_locate(plan, position), dropped, true);
  }
}

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE) {
  KPL_EACH_UNIT(unit) {
    if (KPL_SCANS && kpl_p->plan.stage)
      kpl_finalize(KPL_PASS, unit);
    else
      kpl_total(KPL_PASS, unit);
  }
}
