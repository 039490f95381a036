// parallel_reduce on a CPU, for a narrow accumulator. A unit is a chunk, whose lanes each fold items 256 apart.
// needs: skeletons/host/join.h skeletons/host/streaming.h

#if KPL_EXACT
KPL_INLINE kpl_acc kpl_chunk(KPL_CONTEXT, int64_t unit) {
  kpl_acc acc;
  kpl_init(&acc);
  kpl_walk(KPL_PASS, unit, &acc);
  return acc;
}

#else
// An array for each field, so that a loop over lanes vectorises with no licence to reorder.
#define KPL_LANE_ARRAY(name, path) __typeof__(((kpl_acc *)0)->kpl_v path) name[KPL_LANES];
#define KPL_LANE_LOAD(name, path) acc.kpl_v path = lanes->name[lane];
#define KPL_LANE_STORE(name, path) lanes->name[lane] = acc.kpl_v path;
#ifdef KPL_FIELDS
typedef struct __attribute__((aligned(64))) kpl_lanes {
  KPL_FIELDS(KPL_LANE_ARRAY)
  double kpl_terms[KPL_HELD_TERMS * KPL_LANES];
} kpl_lanes;
#else
typedef struct kpl_lanes {
  kpl_acc accs[KPL_LANES];
  double kpl_terms[KPL_HELD_TERMS * KPL_LANES];
} kpl_lanes;
#endif

KPL_INLINE kpl_acc kpl_load(const kpl_lanes *lanes, int64_t lane) {
#ifdef KPL_FIELDS
  kpl_acc acc;
  KPL_FIELDS(KPL_LANE_LOAD)
  return acc;
#else
  return lanes->accs[lane];
#endif
}

KPL_INLINE void kpl_store(kpl_lanes *lanes, int64_t lane, kpl_acc acc) {
#ifdef KPL_FIELDS
  KPL_FIELDS(KPL_LANE_STORE)
#else
  lanes->accs[lane] = acc;
#endif
}

// One level of kpl_tree.
static __attribute__((noinline)) void kpl_pair_up(kpl_lanes *restrict to, const kpl_lanes *restrict from,
                                                  int64_t count) {
  for (int64_t lane = 0; lane < count / 2; lane++) {
    kpl_acc left = kpl_load(from, 2 * lane);
    const kpl_acc right = kpl_load(from, 2 * lane + 1);
    kpl_join(&left, &right);
    kpl_store(to, lane, left);
  }
  if (count % 2) kpl_store(to, count / 2, kpl_load(from, count - 1));
}

KPL_INLINE void kpl_fold_item(KPL_CONTEXT, kpl_lanes *lanes, int64_t lane, kpl_index index) {
  kpl_acc acc = kpl_load(lanes, lane);
  kpl_item(KPL_PASS, kpl_holding_in(lanes->kpl_terms + lane, index), &acc, false);
  kpl_store(lanes, lane, acc);
}

KPL_INLINE kpl_acc kpl_chunk(KPL_CONTEXT, int64_t unit) {
  const kpl_plan *plan = &kpl_p->plan;
  const int64_t count = kpl_least(plan->each, plan->count - unit * plan->each);
  int64_t used = count < 1 ? 1 : kpl_least(count, KPL_LANES);
  kpl_lanes lanes, spare;
  kpl_acc identity;
  kpl_init(&identity);
  for (int64_t lane = 0; lane < used; lane++) kpl_store(&lanes, lane, identity);

  kpl_index index = kpl_locate(plan, unit * plan->each);
  for (int64_t done = 0, run; done < count; done += run) {
    const int64_t first = KPL_RANK == 1 ? 0 : done % KPL_LANES;
    run = kpl_run_length(plan, index, count - done);
    if (KPL_BATCH > 1 && first == 0 && run >= KPL_LANES) {
      // Whole rounds are unrolled, so that as many lanes as fit can stay in registers.
      run -= run % KPL_LANES;
      for (int64_t round = 0; round < run; round += KPL_LANES) {
#if KPL_FETCHES
        for (int64_t piece = 0; piece < KPL_LANES; piece += 32) {
          kpl_prefetch(KPL_PASS, kpl_along(index, round + piece), 32, KPL_PREFETCH_BYTES);
          for (int64_t n = 0; n < 32; n++)
            kpl_fold_item(KPL_PASS, &lanes, piece + n, kpl_along(index, round + piece + n));
        }
#else
#pragma GCC unroll 32
        for (int64_t n = 0; n < KPL_LANES; n++) kpl_fold_item(KPL_PASS, &lanes, n, kpl_along(index, round + n));
#endif
        kpl_add_held_terms(kpl_sums, lanes.kpl_terms, KPL_LANES);
      }
    } else {
      run = kpl_least(run, KPL_LANES - first);
      for (int64_t n = 0; n < run; n++) kpl_fold_item(KPL_PASS, &lanes, first + n, kpl_along(index, n));
      if (first + run == KPL_LANES || done + run == count) kpl_add_held_terms(kpl_sums, lanes.kpl_terms, first + run);
    }
    index = kpl_after_run(plan, index, run);
  }

  kpl_lanes *from = &lanes, *to = &spare;
  for (kpl_lanes *next; used > 1; used = (used + 1) / 2, next = from, from = to, to = next) kpl_pair_up(to, from, used);
  return kpl_load(from, 0);
}
#endif

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE) {
  KPL_EACH_UNIT(unit) {
    const kpl_acc acc = kpl_chunk(KPL_PASS, unit);
    kpl_deliver(&kpl_p->plan, unit, &acc);
  }
}
