// How any space joins wide partial results: each 256 from left to right, and then those, leaving the result in the
// first. GPU threads share out the parts of one result.

#if KPL_ON_GPU
KPL_INLINE void kpl_join_part(kpl_acc *, const kpl_acc *, int64_t);
#endif

KPL_INLINE void kpl_fold(KPL_CONTEXT, int64_t unit) {
  const kpl_plan *plan = &kpl_p->plan;
  kpl_acc *partials = (kpl_acc *)plan->partials;
  const int64_t parts = KPL_ON_GPU ? KPL_PARTS : 1, first = unit / parts * KPL_FAN_IN * plan->step;
  const int64_t last = kpl_least(first + KPL_FAN_IN * plan->step, plan->slots);
  for (int64_t slot = first + plan->step; slot < last; slot += plan->step) {
#if KPL_ON_GPU
    kpl_join_part(&partials[first], &partials[slot], unit % parts);
#else
    kpl_join(&partials[first], &partials[slot]);
#endif
  }
}

// For a scan, the prefix of each chunk follows the chunks' totals, and the grand total comes last.
KPL_INLINE void kpl_make_prefixes(const kpl_plan *plan) {
  kpl_acc *totals = (kpl_acc *)plan->partials, *prefixes = totals + plan->slots;
  kpl_init(prefixes);
  for (int64_t slot = 0; slot < plan->slots; slot++) {
    prefixes[slot + 1] = prefixes[slot];
    kpl_join(&prefixes[slot + 1], &totals[slot]);
  }
}

KPL_INLINE void kpl_conclude(KPL_CONTEXT KPL_SHARE) {
  KPL_EACH_UNIT(unit) {
    if (KPL_SCANS)
      kpl_make_prefixes(&kpl_p->plan);
    else
      kpl_fold(KPL_PASS, unit);
  }
}
