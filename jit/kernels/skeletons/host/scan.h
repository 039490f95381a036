// parallel_scan on a CPU, for a narrow accumulator. A unit is a few tiles, which stay in the cache between its two
// passes. Threads claim units in order, and hand the prefix from each to the next.
// needs: skeletons/host/streaming.h

// Returns false if another thread has faulted, and so will never hand the prefix on.
KPL_INLINE bool kpl_take_prefix(const kpl_params *p, int64_t unit, kpl_acc *prefix) {
  enum { EAGER_TRIES = 2000 };
  for (int tries = 0; __atomic_load_n(&p->plan.counters->turn, __ATOMIC_ACQUIRE) != unit;
       tries += tries < EAGER_TRIES) {
    if (KPL_GIVES_UP(p)) return false;
    if (tries == EAGER_TRIES) kpl_pause();
  }
  if (unit == 0)
    kpl_init(prefix);
  else
    *prefix = *(kpl_acc *)p->plan.partials;
  return true;
}

KPL_INLINE void kpl_give_prefix(const kpl_plan *plan, int64_t unit, const kpl_acc *prefix) {
  const bool last = unit == plan->units - 1;
  *(kpl_acc *)(last ? plan->result : plan->partials) = *prefix;
  __atomic_store_n(&plan->counters->turn, last ? 0 : unit + 1, __ATOMIC_RELEASE);
}

// The item's own contribution: what the body makes of the identity. Sums start from -0, since adding to that costs
// nothing; the sign is lost again in the prefix, which starts from +0.
KPL_INLINE kpl_acc kpl_term_at(KPL_CONTEXT, int64_t position) {
  kpl_acc term;
  kpl_start(&term, -0.0f);
  kpl_item(KPL_PASS, kpl_locate(&kpl_p->plan, position), &term, false);
  return term;
}

// The final runs of a lane's items [first, last), whose piece starts at `base`. `acc` precedes them within their tile,
// and `start`, if any, the tile. Meanwhile the thread's likely next unit arrives, so that memory is never idle.
KPL_INLINE kpl_acc kpl_finalize(KPL_CONTEXT, int64_t first, int64_t last, const kpl_acc *start, kpl_acc acc,
                                kpl_piece *piece, int64_t base, int *gaps) {
  kpl_prefetch(KPL_PASS, kpl_locate(&kpl_p->plan, first + kpl_p->plan.step), KPL_ITEMS, 0);
  _Pragma("GCC unroll 4") for (int64_t position = first; position < last; position++) {
    const kpl_acc term = kpl_term_at(KPL_PASS, position);
    kpl_acc dropped = start ? *start : acc;
    if (start) kpl_join(&dropped, &acc);
    *gaps += kpl_hold_item(KPL_PASS, piece, position - base, kpl_locate(&kpl_p->plan, position), &dropped, true);
    kpl_join(&acc, &term);
  }
  return acc;
}

#if KPL_EXACT
KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE) {
  const kpl_plan *plan = &kpl_p->plan;
  const bool alone = end - begin > 1 || plan->units == 1; // nobody waits, so one pass will do
  kpl_piece piece = {0};
  KPL_EACH_UNIT(unit) {
    kpl_acc total, prefix;
    kpl_init(&total);
    if (!alone) kpl_walk(KPL_PASS, unit, &total);
    if (!kpl_take_prefix(kpl_p, unit, &prefix)) return;
    kpl_acc next = prefix;
    kpl_join(&next, &total);
    if (!alone) kpl_give_prefix(plan, unit, &next);
    const int64_t last = kpl_least((unit + 1) * plan->each, plan->count);
    for (int64_t base = unit * plan->each; base < last; base += KPL_PIECE) {
      const int64_t to = kpl_least(base + KPL_PIECE, last);
      int gaps = 0;
      kpl_prepare_edge(KPL_PASS, kpl_locate(plan, to));
      for (int64_t from = base; from < to; from += KPL_ITEMS)
        prefix = kpl_finalize(KPL_PASS, from, kpl_least(from + KPL_ITEMS, to), NULL, prefix, &piece, base, &gaps);
      kpl_pour(KPL_PASS, &piece, kpl_locate(plan, base), to - base, gaps);
    }
    if (alone) kpl_give_prefix(plan, unit, &prefix);
  }
}

#else
// Leaves each lane with the total of its group of 32 up to and including itself, as a GPU's shuffles do.
static __attribute__((noinline)) void kpl_scan_groups(kpl_acc *lanes, int count) {
  for (kpl_acc *group = lanes; group < lanes + count; group += 32) {
    KPL_UNROLL
    for (int step = 1; step < 32; step *= 2)
      for (int half = step; half < 32; half += 2 * step) {
        const kpl_acc before = group[half - 1];
        for (int lane = half; lane < half + step; lane++) {
          kpl_acc sum = before;
          kpl_join(&sum, &group[lane]);
          group[lane] = sum;
        }
      }
  }
}

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE) {
  const kpl_plan *plan = &kpl_p->plan;
  kpl_acc lanes[KPL_SCAN_TILES * KPL_LANES], starts[KPL_SCAN_TILES], prefix;
  kpl_piece piece = {0};
  KPL_EACH_UNIT(unit) {
    const int64_t first = unit * plan->each, last = kpl_least(first + plan->each, plan->count);
    int used = 0;
    for (int64_t from = first; from < last; from += KPL_ITEMS) {
      kpl_acc total = kpl_term_at(KPL_PASS, from);
      const int64_t to = kpl_least(from + KPL_ITEMS, last);
      _Pragma("GCC unroll 4") for (int64_t position = from + 1; position < to; position++) {
        const kpl_acc term = kpl_term_at(KPL_PASS, position);
        kpl_join(&total, &term);
      }
      lanes[used++] = total;
    }
    int padded = used;
    while (padded % 32) kpl_init(&lanes[padded++]);
    kpl_scan_groups(lanes, padded);

    if (!kpl_take_prefix(kpl_p, unit, &prefix)) return;
    for (int tile = 0; tile < padded; tile += KPL_LANES) {
      kpl_acc total = lanes[tile + 31];
      for (int lane = tile + 63; lane < tile + KPL_LANES && lane < padded; lane += 32) kpl_join(&total, &lanes[lane]);
      starts[tile / KPL_LANES] = prefix;
      kpl_join(&prefix, &total);
    }
    kpl_give_prefix(plan, unit, &prefix);

    kpl_acc before_group;
    int lane = 0;
    for (int64_t base = first; base < last; base += KPL_PIECE) {
      const int64_t to = kpl_least(base + KPL_PIECE, last);
      int gaps = 0;
      kpl_prepare_edge(KPL_PASS, kpl_locate(plan, to));
      for (int64_t from = base; from < to; from += KPL_ITEMS, lane++) {
        if (lane % KPL_LANES == 0)
          kpl_init(&before_group);
        else if (lane % 32 == 0)
          kpl_join(&before_group, &lanes[lane - 1]);
        kpl_acc acc = before_group;
        if (lane % 32) kpl_join(&acc, &lanes[lane - 1]);
        const kpl_acc start = starts[lane / KPL_LANES];
        kpl_finalize(KPL_PASS, from, kpl_least(from + KPL_ITEMS, last), &start, acc, &piece, base, &gaps);
      }
      kpl_pour(KPL_PASS, &piece, kpl_locate(plan, base), to - base, gaps);
    }
  }
}
#endif
