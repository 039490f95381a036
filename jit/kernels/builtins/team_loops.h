// The reductions and scans that a team's members, or a member's lanes, run together. docs/same-bits.md has their
// orders, which depend on neither. So a reduction has a fixed number of virtual lanes, and each of the P threads that
// take part keeps every Pth of them. P is a power of two, and any threads beyond it only wait for the result.
//
// A reducer's name is a macro for a prefix such as kpl_reducer3, which the names of its type and functions start with.
// Each macro here ends in the head of a loop, whose statement is the user's. Its other work is done in the tests and
// the steps of loops. It counts items from 0, so that no step goes past the largest index.
//
// The user's names may be macros where these are expanded, so every word of ours in them starts with kpl_. A variable
// whose name ends in the user's has `_named_` before that, as nothing else of ours has.

#define KPL_TEAM_REDUCE(name, reducer, j, lo, hi) KPL_REDUCE_LOOP(name, reducer, j, lo, hi, true)
#define KPL_VECTOR_REDUCE(name, reducer, j, lo, hi) KPL_REDUCE_LOOP(name, reducer, j, lo, hi, false)
#define KPL_TEAM_SCAN(name, reducer, j, lo, hi) KPL_SCAN_LOOP(name, reducer, j, lo, hi, true)
#define KPL_VECTOR_SCAN(name, reducer, j, lo, hi) KPL_SCAN_LOOP(name, reducer, j, lo, hi, false)

#define KPL_POWER_BELOW(n) \
  ((n) >= 256   ? 256      \
   : (n) >= 128 ? 128      \
   : (n) >= 64  ? 64       \
   : (n) >= 32  ? 32       \
   : (n) >= 16  ? 16       \
   : (n) >= 8   ? 8        \
   : (n) >= 4   ? 4        \
   : (n) >= 2   ? 2        \
                : 1)
#define KPL_AT_MOST(n, most) ((n) < (most) ? (n) : (most))

// `lanes` is the reducer's number of virtual lanes in a team.
#define KPL_VIRTUAL_LANES(lanes, of_team) \
  ((of_team) ? (int)(lanes) : KPL_AT_MOST((int)(lanes), KPL_VIRTUAL_VECTOR_LANES))
#define KPL_TAKING_PART(lanes, of_team) \
  KPL_AT_MOST((of_team) ? KPL_POWER_BELOW(KPL_TEAM_SIZE) : KPL_VECTOR_LANES, KPL_VIRTUAL_LANES(lanes, of_team))
#define KPL_PART_RANK(of_team) ((of_team) ? KPL_MEMBER : KPL_VECTOR_LANE)

KPL_INLINE int64_t kpl_count_between(int64_t lo, int64_t hi) { return lo < hi ? hi - lo : 0; }

// How many of first, first + step, ... are below `end`.
KPL_INLINE int64_t kpl_steps_below(int64_t first, int64_t end, int step) {
  return first < end ? (int64_t)((uint64_t)(end - first + step - 1) / step) : 0;
}

// A scan takes P items at a time. The statement runs for their terms, which become their prefixes, and then again.
#define KPL_SCAN_LOOP(name, R, j, lo, hi, of_team)                                                               \
  const int64_t kpl_lo_named_##name = KPL_INDEX(lo),                                                             \
                kpl_count_named_##name = kpl_count_between(kpl_lo_named_##name, KPL_INDEX(hi));                  \
  R##_type name;                                                                                                 \
  R##_scan kpl_scan_named_##name;                                                                                \
  R##_start_scan(&kpl_scan_named_##name);                                                                        \
  for (int64_t kpl_done = 0;                                                                                     \
       kpl_done < kpl_count_named_##name ||                                                                      \
       (KPL_SCAN_TOTAL(R, of_team, &kpl_scan_named_##name, &name, kpl_count_named_##name), false);               \
       kpl_done += KPL_TAKING_PART(R##_lanes, of_team))                                                          \
    KPL_UNROLL                                                                                                   \
  for (int kpl_pass = (R##_clear(&name), 0); kpl_pass < 2;                                                       \
       kpl_pass++ ? (void)0                                                                                      \
                  : KPL_SCAN_TERMS(R, of_team, &kpl_scan_named_##name, &name, kpl_done, kpl_count_named_##name)) \
    for (bool final = kpl_pass, kpl_once = KPL_PART_RANK(of_team) < KPL_TAKING_PART(R##_lanes, of_team) &&       \
                                           kpl_done + KPL_PART_RANK(of_team) < kpl_count_named_##name;           \
         kpl_once; kpl_once = false)                                                                             \
      for (const int64_t j = kpl_lo_named_##name + kpl_done + KPL_PART_RANK(of_team); kpl_once; kpl_once = false)

// The generator defines the two functions later, since they may hold the user's C.
#define KPL_DECLARE_REDUCER(R, T, lanes)                \
  typedef T R##_type;                                   \
  typedef struct R##_acc {                              \
    T kpl_v;                                            \
  } R##_acc;                                            \
  enum { R##_lanes = lanes };                           \
  KPL_INLINE void R##_start(R##_acc *, float zero);     \
  KPL_INLINE void R##_join(R##_acc *, const R##_acc *); \
  KPL_INLINE void R##_clear(R##_type *value) {          \
    R##_acc identity;                                   \
    R##_start(&identity, 0);                            \
    memcpy(value, &identity, sizeof identity);          \
  }                                                     \
  typedef struct R##_scan {                             \
    R##_acc kpl_earlier_groups, kpl_own_group;          \
  } R##_scan;                                           \
  KPL_INLINE void R##_start_scan(R##_scan *scan) {      \
    R##_start(&scan->kpl_earlier_groups, 0);            \
    R##_start(&scan->kpl_own_group, 0);                 \
  }
