// The reductions and scans inside a kernel.
// provides: kpl_reduce kpl_team_reduce kpl_transform_reduce kpl_team_transform_reduce kpl_inclusive_scan
// provides: kpl_team_inclusive_scan kpl_exclusive_scan kpl_team_exclusive_scan kpl_transform_inclusive_scan
// provides: kpl_team_transform_inclusive_scan kpl_transform_exclusive_scan kpl_team_transform_exclusive_scan
// provides: kpl_adjacent_difference kpl_team_adjacent_difference
// needs: builtins/algo.h builtins/algo_runs.h builtins/spans.h

// `term` is over kpl_loaded and kpl_j. The total has the common type of the start and the terms, so a start of 0 does
// not truncate doubles. No identity is needed: a member's part knows whether it has begun.
#define KPL_TOTAL(L, start, term, x, y, ...)                                                         \
  const int64_t kpl_j = 0; /* only for the type of a term */                                         \
  const auto kpl_start = KPL_PROMOTED(false ? KPL_OF(kpl_loaded, KPL_A(0), term) : (start));         \
  struct kpl_part {                                                                                  \
    KPL_TYPEOF(kpl_start) kpl_sum;                                                                   \
    bool kpl_begun;                                                                                  \
  } kpl_partial = {kpl_start, L##_RANK == 0};                                                        \
  const int64_t kpl_first_end = KPL_FIRST_RUN_END(L, kpl_start, 0, kpl_n, KPL_RUN_TERMS * L##_SIZE); \
  KPL_READ(L, 0, kpl_first_end, const KPL_TYPEOF(kpl_start) kpl_term = term;                         \
           if (L##_SIZE > 1 && !kpl_partial.kpl_begun) kpl_partial.kpl_sum = kpl_term;               \
           else kpl_partial.kpl_sum = KPL_OF2(x, kpl_partial.kpl_sum, y, kpl_term, __VA_ARGS__);     \
           kpl_partial.kpl_begun = true);                                                            \
  KPL_TOTAL_LATER_RUNS(L, term, x, y, __VA_ARGS__);                                                  \
  kpl_partial = L##_FOLD(kpl_partial, kpl_one, kpl_two, KPL_JOIN_PARTS(x, y, __VA_ARGS__));          \
  KPL_EXPRESSION_END(kpl_partial.kpl_sum)
// The members that have not begun come last.
#define KPL_JOIN_PARTS(x, y, ...)                                                                           \
  KPL_EXPRESSION_BEGIN auto kpl_joined = kpl_one;                                                           \
  if (kpl_two.kpl_begun) kpl_joined.kpl_sum = KPL_OF2(x, kpl_one.kpl_sum, y, kpl_two.kpl_sum, __VA_ARGS__); \
  KPL_EXPRESSION_END(kpl_joined)

#define KPL_REDUCE_1(L, a) KPL_REDUCE_2(L, a, 0)
#define KPL_REDUCE_2(L, a, start) KPL_REDUCE_5(L, a, start, KPL_OPERATOR(+))
#define KPL_REDUCE_5(L, a, start, ...) KPL_WITH(a) KPL_TOTAL(L, start, kpl_loaded, __VA_ARGS__)
#define KPL_TRANSFORM_REDUCE_7(L, a, start, x, y, join, t, term) \
  KPL_WITH(a) KPL_TOTAL(L, start, KPL_OF(t, kpl_loaded, term), x, y, join)
#define KPL_TRANSFORM_REDUCE_3(L, a, b, start) \
  KPL_TRANSFORM_REDUCE_9(L, a, b, start, kpl_x, kpl_y, kpl_x + kpl_y, kpl_x, kpl_y, KPL_TIMES(kpl_x, kpl_y))
#define KPL_TRANSFORM_REDUCE_9(L, a, b, start, x, y, join, s, t, term) \
  KPL_WITH2(a, b) KPL_TOTAL(L, start, KPL_OF2(s, kpl_loaded, t, KPL_B(kpl_j), term), x, y, join)

// Each member scans a block of its own. The members then trade their totals, at doubling distances, through the first
// output of each block; and each puts the total before its block into its outputs.
#define KPL_PREFIXES(L, a, b, exclusive, seeded, start, t, term, x, y, ...)                   \
  KPL_WITH2(a, b)                                                                             \
  const int64_t kpl_each = (kpl_n + L##_SIZE - 1) / L##_SIZE, kpl_lo = L##_RANK * kpl_each;   \
  const int64_t kpl_hi = L##_LEADS ? kpl_min(kpl_lo + kpl_each, kpl_n) : 0;                   \
  const bool kpl_active = kpl_lo < kpl_hi;                                                    \
  kpl_typeof(kpl_b) kpl_sum = start, kpl_saved = kpl_sum;                                     \
  const int64_t kpl_first_end = KPL_FIRST_RUN_END(L, kpl_sum, kpl_lo, kpl_hi, KPL_RUN_TERMS); \
  L##_SYNC();                                                                                 \
  for (int64_t kpl_j = kpl_lo; kpl_j < kpl_first_end; kpl_j++) {                              \
    const kpl_typeof(kpl_b) kpl_term = KPL_OF(t, KPL_A(kpl_j), term), kpl_before = kpl_sum;   \
    if (kpl_j > kpl_lo || (seeded && kpl_j == 0))                                             \
      kpl_sum = KPL_OF2(x, kpl_before, y, kpl_term, __VA_ARGS__);                             \
    else                                                                                      \
      kpl_sum = kpl_term;                                                                     \
    KPL_PUT(kpl_b, kpl_j, exclusive ? kpl_before : kpl_sum);                                  \
  }                                                                                           \
  KPL_SCAN_LATER_RUNS(exclusive, t, term, x, y, __VA_ARGS__);                                 \
  if (L##_SIZE > 1) {                                                                         \
    if (kpl_active) kpl_saved = KPL_B(kpl_lo);                                                \
    for (int kpl_step = 1;; kpl_step *= 2) {                                                  \
      if (kpl_active) KPL_PUT(kpl_b, kpl_lo, kpl_sum);                                        \
      L##_SYNC();                                                                             \
      if (kpl_step >= L##_SIZE) break;                                                        \
      if (kpl_active && L##_RANK >= kpl_step)                                                 \
        kpl_sum = KPL_OF2(x, KPL_B(kpl_lo - kpl_step * kpl_each), y, kpl_sum, __VA_ARGS__);   \
      L##_SYNC();                                                                             \
    }                                                                                         \
    if (kpl_active && L##_RANK > 0) kpl_sum = KPL_B(kpl_lo - kpl_each);                       \
    L##_SYNC();                                                                               \
    if (kpl_active) KPL_PUT(kpl_b, kpl_lo, exclusive &&L##_RANK > 0 ? kpl_sum : kpl_saved);   \
    for (int64_t kpl_j = kpl_lo + exclusive; L##_RANK > 0 && kpl_j < kpl_hi; kpl_j++)         \
      KPL_PUT(kpl_b, kpl_j, KPL_OF2(x, kpl_sum, y, KPL_B(kpl_j), __VA_ARGS__));               \
  }                                                                                           \
  L##_SYNC();                                                                                 \
  KPL_EXPRESSION_END(kpl_n)

#define KPL_INCLUSIVE_SCAN_2(L, a, b) KPL_INCLUSIVE_SCAN_5(L, a, b, KPL_OPERATOR(+))
#define KPL_INCLUSIVE_SCAN_5(L, a, b, ...) KPL_PREFIXES(L, a, b, false, false, {0}, kpl_t, kpl_t, __VA_ARGS__)
#define KPL_INCLUSIVE_SCAN_6(L, a, b, x, y, join, start) \
  KPL_PREFIXES(L, a, b, false, true, (start), kpl_t, kpl_t, x, y, join)
#define KPL_EXCLUSIVE_SCAN_2(L, a, b) KPL_EXCLUSIVE_SCAN_3(L, a, b, 0)
#define KPL_EXCLUSIVE_SCAN_3(L, a, b, start) KPL_EXCLUSIVE_SCAN_6(L, a, b, start, KPL_OPERATOR(+))
#define KPL_EXCLUSIVE_SCAN_6(L, a, b, start, ...) KPL_PREFIXES(L, a, b, true, true, (start), kpl_t, kpl_t, __VA_ARGS__)
#define KPL_TRANSFORM_INCLUSIVE_SCAN_7(L, a, b, x, y, join, t, term) \
  KPL_PREFIXES(L, a, b, false, false, {0}, t, term, x, y, join)
#define KPL_TRANSFORM_INCLUSIVE_SCAN_8(L, a, b, x, y, join, t, term, start) \
  KPL_PREFIXES(L, a, b, false, true, (start), t, term, x, y, join)
#define KPL_TRANSFORM_EXCLUSIVE_SCAN(L, a, b, start, x, y, join, t, term) \
  KPL_PREFIXES(L, a, b, true, true, (start), t, term, x, y, join)

// From the end, so that it works in place.
#define KPL_DIFFER(x, y, ...) \
  (kpl_j ? (kpl_typeof(kpl_b))KPL_OF2(x, KPL_A(kpl_j), y, KPL_A(kpl_j - 1), __VA_ARGS__) : (kpl_typeof(kpl_b))KPL_A(0))
#define KPL_ADJACENT_DIFFERENCE_2(L, a, b) KPL_ADJACENT_DIFFERENCE_5(L, a, b, KPL_OPERATOR(-))
#define KPL_ADJACENT_DIFFERENCE_5(L, a, b, ...) \
  KPL_WITH2(a, b) KPL_ASSIGN(L, kpl_b, 0, kpl_n, true, KPL_DIFFER(__VA_ARGS__)) KPL_EXPRESSION_END(kpl_n)

#define kpl_reduce(...) KPL_BY_COUNT(KPL_REDUCE, KPL_ONE, __VA_ARGS__)
#define kpl_team_reduce(...) KPL_BY_COUNT(KPL_REDUCE, KPL_MANY, __VA_ARGS__)
#define kpl_transform_reduce(...) KPL_BY_COUNT(KPL_TRANSFORM_REDUCE, KPL_ONE, __VA_ARGS__)
#define kpl_team_transform_reduce(...) KPL_BY_COUNT(KPL_TRANSFORM_REDUCE, KPL_MANY, __VA_ARGS__)
#define kpl_inclusive_scan(...) KPL_BY_COUNT(KPL_INCLUSIVE_SCAN, KPL_ONE, __VA_ARGS__)
#define kpl_team_inclusive_scan(...) KPL_BY_COUNT(KPL_INCLUSIVE_SCAN, KPL_MANY, __VA_ARGS__)
#define kpl_exclusive_scan(...) KPL_BY_COUNT(KPL_EXCLUSIVE_SCAN, KPL_ONE, __VA_ARGS__)
#define kpl_team_exclusive_scan(...) KPL_BY_COUNT(KPL_EXCLUSIVE_SCAN, KPL_MANY, __VA_ARGS__)
#define kpl_transform_inclusive_scan(...) KPL_BY_COUNT(KPL_TRANSFORM_INCLUSIVE_SCAN, KPL_ONE, __VA_ARGS__)
#define kpl_team_transform_inclusive_scan(...) KPL_BY_COUNT(KPL_TRANSFORM_INCLUSIVE_SCAN, KPL_MANY, __VA_ARGS__)
#define kpl_transform_exclusive_scan(...) KPL_TRANSFORM_EXCLUSIVE_SCAN(KPL_ONE, __VA_ARGS__)
#define kpl_team_transform_exclusive_scan(...) KPL_TRANSFORM_EXCLUSIVE_SCAN(KPL_MANY, __VA_ARGS__)
#define kpl_adjacent_difference(...) KPL_BY_COUNT(KPL_ADJACENT_DIFFERENCE, KPL_ONE, __VA_ARGS__)
#define kpl_team_adjacent_difference(...) KPL_BY_COUNT(KPL_ADJACENT_DIFFERENCE, KPL_MANY, __VA_ARGS__)
