// How a CPU joins narrow partial results, in the fixed order.

// Neighbours join, then neighbouring pairs, and so on. The result is the first.
KPL_INLINE void kpl_tree(kpl_acc *accs, int64_t count) {
  for (int64_t step = 1; step < count; step *= 2)
    for (int64_t n = 0; n + step < count; n += 2 * step) kpl_join(&accs[n], &accs[n + step]);
}

KPL_INLINE void kpl_deliver(const kpl_plan *plan, int64_t unit, const kpl_acc *acc) {
  *(plan->units == 1 ? (kpl_acc *)plan->result : (kpl_acc *)plan->partials + unit) = *acc;
}

// The partial results of chunks are folded as a chunk's items are.
KPL_COLD void kpl_join_chunks(kpl_acc *partials, int64_t count, bool are_items, kpl_acc *result) {
  if (are_items) {
    for (int64_t first = 0; first < count; first += KPL_LANES) {
      kpl_tree(partials + first, kpl_least(KPL_LANES, count - first));
      partials[first / KPL_LANES] = partials[first];
    }
    count = (count + KPL_LANES - 1) / KPL_LANES;
  }
  for (int64_t n = KPL_LANES; n < count; n++) kpl_join(&partials[n % KPL_LANES], &partials[n]);
  kpl_tree(partials, kpl_least(KPL_LANES, count));
  *result = partials[0];
}

KPL_INLINE void kpl_conclude(KPL_CONTEXT KPL_SHARE) {
  kpl_join_chunks(kpl_p->plan.partials, kpl_p->plan.units, kpl_p->plan.stage, kpl_p->plan.result);
}
