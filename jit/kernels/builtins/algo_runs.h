// Keeps long sums accurate in the reductions and scans of algo_numeric.h.
//
// A sum of many floats, taken term by term, loses the low digits of each. So a member of an AUTO team, whose order is
// not promised, folds its terms in runs, its runs in groups, and then its groups. The algorithm folds the first run
// itself, up to kpl_first_end, and a macro here carries on from there, with the algorithm's variables.

#if KPL_AUTO_TEAM
enum { KPL_RUN_TERMS = 1024, KPL_GROUP_RUNS = 1024 };
#if KPL_ON_GPU
#define KPL_MAY_ROUND(x) (KPL_IS_REAL(x) || __is_class(KPL_TYPEOF(x)))
#else
#define KPL_MAY_ROUND(x) (__builtin_classify_type(x) != __builtin_classify_type(0))
#endif
#define KPL_FIRST_RUN_END(L, sum, lo, hi, length) \
  (L == KPL_MANY && KPL_MAY_ROUND(sum) && hi - lo > length ? lo + length : hi)

#define KPL_TOTAL_LATER_RUNS(L, term, x, y, ...)                                                                      \
  KPL_TYPEOF(kpl_start) kpl_group = kpl_start, kpl_local;                                                             \
  for (int64_t kpl_lo = kpl_first_end, kpl_runs = 0; kpl_lo + L##_RANK < kpl_n; kpl_lo += KPL_RUN_TERMS * L##_SIZE) { \
    const int64_t kpl_j = kpl_lo + L##_RANK, kpl_full = kpl_lo + KPL_RUN_TERMS * L##_SIZE;                            \
    const int64_t kpl_hi = kpl_full < kpl_n ? kpl_full : kpl_n;                                                       \
    kpl_local = KPL_OF(kpl_loaded, KPL_A(kpl_j), term);                                                               \
    KPL_READ(L, kpl_lo + L##_SIZE, kpl_hi, const KPL_TYPEOF(kpl_start) kpl_term = term;                               \
             kpl_local = KPL_OF2(x, kpl_local, y, kpl_term, __VA_ARGS__));                                            \
    KPL_ADD_RUN(x, y, __VA_ARGS__);                                                                                   \
    if (kpl_runs < KPL_GROUP_RUNS && kpl_hi + L##_RANK < kpl_n) continue;                                             \
    kpl_partial.kpl_sum = KPL_OF2(x, kpl_partial.kpl_sum, y, kpl_group, __VA_ARGS__);                                 \
    kpl_runs = 0;                                                                                                     \
  }

#define KPL_SCAN_LATER_RUNS(exclusive, t, term, x, y, ...)                                             \
  kpl_typeof(kpl_b) kpl_groups = kpl_sum, kpl_group = kpl_sum, kpl_local = kpl_sum;                    \
  for (int64_t kpl_from = kpl_first_end, kpl_runs = 0; kpl_from < kpl_hi; kpl_from += KPL_RUN_TERMS) { \
    const kpl_typeof(kpl_b) kpl_carry = kpl_sum;                                                       \
    for (int64_t kpl_j = kpl_from; kpl_j < kpl_hi && kpl_j < kpl_from + KPL_RUN_TERMS; kpl_j++) {      \
      const kpl_typeof(kpl_b) kpl_term = KPL_OF(t, KPL_A(kpl_j), term), kpl_before = kpl_sum;          \
      if (kpl_j > kpl_from)                                                                            \
        kpl_local = KPL_OF2(x, kpl_local, y, kpl_term, __VA_ARGS__);                                   \
      else                                                                                             \
        kpl_local = kpl_term;                                                                          \
      kpl_sum = KPL_OF2(x, kpl_carry, y, kpl_local, __VA_ARGS__);                                      \
      KPL_PUT(kpl_b, kpl_j, exclusive ? kpl_before : kpl_sum);                                         \
    }                                                                                                  \
    KPL_ADD_RUN(x, y, __VA_ARGS__);                                                                    \
    kpl_sum = KPL_OF2(x, kpl_groups, y, kpl_group, __VA_ARGS__);                                       \
    if (kpl_runs == KPL_GROUP_RUNS) kpl_groups = kpl_sum, kpl_runs = 0;                                \
  }

// Adds kpl_local, the total of one run, to the group.
#define KPL_ADD_RUN(x, y, ...)                                    \
  if (kpl_runs++)                                                 \
    kpl_group = KPL_OF2(x, kpl_group, y, kpl_local, __VA_ARGS__); \
  else                                                            \
    kpl_group = kpl_local
#else
#define KPL_FIRST_RUN_END(L, sum, lo, hi, length) hi
#define KPL_TOTAL_LATER_RUNS(...)
#define KPL_SCAN_LATER_RUNS(...)
#endif
