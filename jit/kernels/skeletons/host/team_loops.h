// A team's reductions and scans on a CPU. A member goes through its virtual lanes in an inner loop, which vectorises.
// A wide accumulator is too slow to copy for each item, so there the lanes are the outer loop.
// needs: builtins/team_loops.h

// One member's part of a reduction.
typedef struct kpl_part {
  int64_t lo;           // the index of item 0
  int64_t first, count; // its own first item, and the number of everybody's
  int lanes, threads;   // the virtual lanes, and those that share them out
  int used;             // its lanes that have items
  bool is_wide;
} kpl_part;

KPL_INLINE kpl_part kpl_part_in(int64_t lo, int64_t hi, int lanes, bool of_team, bool is_wide) {
  const int threads = KPL_TAKING_PART(lanes, of_team), rank = KPL_PART_RANK(of_team);
  const int64_t count = kpl_count_between(lo, hi);
  kpl_part part = {lo, rank < threads ? rank : count, count, KPL_VIRTUAL_LANES(lanes, of_team), threads, 0, is_wide};
  part.used = kpl_least(kpl_steps_below(part.first, count, threads), part.lanes / threads);
  return part;
}

KPL_INLINE int kpl_outer_step(kpl_part part) { return part.is_wide ? part.threads : part.lanes; }
KPL_INLINE int kpl_inner_step(kpl_part part) { return part.is_wide ? part.lanes : part.threads; }

KPL_INLINE int64_t kpl_outer_count(kpl_part part) {
  return part.is_wide ? part.used : kpl_steps_below(part.first, part.count, part.lanes);
}

KPL_INLINE int64_t kpl_inner_count(kpl_part part, int64_t outer) {
  const int64_t left = kpl_steps_below(part.first + outer * kpl_outer_step(part), part.count, kpl_inner_step(part));
  return part.is_wide ? left : kpl_least(left, part.lanes / part.threads);
}

KPL_INLINE int64_t kpl_index_in(kpl_part part, int64_t outer, int64_t inner) {
  return part.lo + part.first + outer * kpl_outer_step(part) + inner * kpl_inner_step(part);
}

#define KPL_IF_WIDE(R, wanted, action) ((sizeof(R##_type) > KPL_WIDE_BYTES) == (wanted) ? action : (void)0)
#define KPL_SITE __COUNTER__ + 1, __FILE__, __LINE__

#define KPL_REDUCE_LOOP(name, R, j, lo, hi, of_team)                                                          \
  const kpl_part kpl_part_named_##name =                                                                      \
      kpl_part_in(KPL_INDEX(lo), KPL_INDEX(hi), R##_lanes, of_team, sizeof(R##_type) > KPL_WIDE_BYTES);       \
  R##_type name;                                                                                              \
  R##_store kpl_store_named_##name;                                                                           \
  R##_clear_lanes(&kpl_store_named_##name, kpl_part_named_##name);                                            \
  for (int64_t kpl_outer = 0;                                                                                 \
       kpl_outer < kpl_outer_count(kpl_part_named_##name)                                                     \
           ? (KPL_IF_WIDE(R, true, R##_get(&kpl_store_named_##name, kpl_outer, &name)), true)                 \
           : (R##_conclude(&kpl_store_named_##name, kpl_part_named_##name, &name, of_team, KPL_SITE), false); \
       KPL_IF_WIDE(R, true, R##_put(&kpl_store_named_##name, kpl_outer, &name)), kpl_outer++)                 \
    for (int64_t kpl_inner = 0, kpl_inner_end = kpl_inner_count(kpl_part_named_##name, kpl_outer), j;         \
         kpl_inner < kpl_inner_end &&                                                                         \
         (j = kpl_index_in(kpl_part_named_##name, kpl_outer, kpl_inner),                                      \
         KPL_IF_WIDE(R, false, R##_get(&kpl_store_named_##name, kpl_inner, &name)), true);                    \
         KPL_IF_WIDE(R, false, R##_put(&kpl_store_named_##name, kpl_inner, &name)), kpl_inner++)

#define KPL_SCAN_TERMS(R, of_team, ...) R##_scan_terms(__VA_ARGS__, of_team, KPL_SITE)
#define KPL_SCAN_TOTAL(R, of_team, ...) R##_scan_total(__VA_ARGS__, of_team, KPL_SITE)

// For member 0, the address of each member's value; and NULL for the others.
#if KPL_TEAM_SIZE > 1
#define KPL_GATHER(own, of_team, ...) ((of_team) ? kpl_meet(*(own), __VA_ARGS__) : (own))
#else
#define KPL_GATHER(own, of_team, ...) (own)
#endif
