// Sorting and binary search inside a kernel.
// provides: kpl_sort kpl_team_sort kpl_sort_by_key kpl_team_sort_by_key kpl_lower_bound kpl_upper_bound
// needs: builtins/algo.h builtins/spans.h
//
// The sort is stable, and needs no memory but the span, at n log² n steps. Runs of 16 are sorted by insertion, and then
// merged in blocks that double in size. To merge a block's two runs, one rotation moves its lesser half to the left.
// Each half is then two sorted runs again, whose boundary is the one place where the order descends.

enum { KPL_SORT_RUN = 16 };

#define KPL_BEFORE(p, q, x, y, ...) (bool)KPL_OF2(x, p, y, q, KPL_NAN_LAST(x, y, (bool)(__VA_ARGS__)))

// The first place in [lo, hi) where the test of kpl_probe fails, given that it passes at all before that.
#define KPL_BISECT(found, lo, hi, ...)                       \
  int64_t found = lo;                                        \
  for (int64_t kpl_top = hi; found < kpl_top;) {             \
    const int64_t kpl_probe = found + (kpl_top - found) / 2; \
    if (__VA_ARGS__)                                         \
      found = kpl_probe + 1;                                 \
    else                                                     \
      kpl_top = kpl_probe;                                   \
  }

#define KPL_LOWER_BOUND_2(L, a, value) KPL_LOWER_BOUND_5(L, a, value, KPL_ASCENDING)
#define KPL_LOWER_BOUND_5(L, a, value, ...) \
  KPL_WITH(a) const auto kpl_u = (value);   \
  KPL_BISECT(kpl_place, 0, kpl_n, KPL_BEFORE(KPL_A(kpl_probe), kpl_u, __VA_ARGS__)) KPL_EXPRESSION_END(kpl_place)
#define KPL_UPPER_BOUND_2(L, a, value) KPL_UPPER_BOUND_5(L, a, value, KPL_ASCENDING)
#define KPL_UPPER_BOUND_5(L, a, value, ...) \
  KPL_WITH(a) const auto kpl_u = (value);   \
  KPL_BISECT(kpl_place, 0, kpl_n, !KPL_BEFORE(kpl_u, KPL_A(kpl_probe), __VA_ARGS__)) KPL_EXPRESSION_END(kpl_place)

// The two ways to trade the elements at p and q.
#define KPL_TRADE_KEYS(p, q) KPL_SWAP(kpl_a, p, kpl_a, q)
#define KPL_TRADE_PAIRS(p, q) \
  { KPL_SWAP(kpl_a, p, kpl_a, q) KPL_SWAP(kpl_b, p, kpl_b, q) }

#define KPL_INSERT_ALL(TRADE, lo, hi, ...)                                                                         \
  for (int64_t kpl_next = lo + 1; kpl_next < hi; kpl_next++)                                                       \
    for (int64_t kpl_j = kpl_next; kpl_j > lo && KPL_BEFORE(KPL_A(kpl_j), KPL_A(kpl_j - 1), __VA_ARGS__); kpl_j--) \
  TRADE(kpl_j, kpl_j - 1)

// L runs this for the block [lo, hi), whose left half has `half` places. A rotation is three reversals.
#define KPL_HALVE_BLOCK(L, TRADE, lo, hi, half, ...)                                                             \
  const int64_t kpl_gaps = hi - lo - 1;                                                                          \
  const int64_t kpl_second =                                                                                     \
      lo + 1 + KPL_FIRST(L, kpl_gaps, KPL_BEFORE(KPL_A(lo + kpl_j + 1), KPL_A(lo + kpl_j), __VA_ARGS__));        \
  const int64_t kpl_both = kpl_second + lo + half; /* the ends of what the two runs give the left half, added */ \
  KPL_BISECT(kpl_cut, kpl_both - hi > lo ? kpl_both - hi : lo, kpl_least(kpl_second, lo + half),                 \
             !KPL_BEFORE(KPL_A(kpl_both - kpl_probe - 1), KPL_A(kpl_probe), __VA_ARGS__))                        \
  const int64_t kpl_stop = kpl_both - kpl_cut;                                                                   \
  for (int kpl_flip = 0; kpl_flip < 3 && kpl_cut < kpl_second && kpl_second < kpl_stop; kpl_flip++) {            \
    const int64_t kpl_from = kpl_flip == 1 ? kpl_second : kpl_cut, kpl_to = kpl_flip ? kpl_stop : kpl_second;    \
    KPL_WRITE(L, (kpl_to - kpl_from) / 2, TRADE(kpl_from + kpl_j, kpl_to - 1 - kpl_j))                           \
  }

// A team works on a long block together, and shares out the short ones.
#define KPL_SORT_WITH(L, TRADE, ...)                                                                                  \
  for (int64_t kpl_width = KPL_SORT_RUN; kpl_width < 2 * kpl_n || kpl_width == KPL_SORT_RUN; kpl_width *= 2)          \
    for (int64_t kpl_stretch = kpl_width; kpl_stretch >= KPL_SORT_RUN; kpl_stretch /= 2) {                            \
      const bool kpl_together = L##_SIZE > 1 && kpl_stretch > KPL_SORT_RUN && kpl_stretch * L##_SIZE > 8 * kpl_n;     \
      L##_SYNC();                                                                                                     \
      for (int64_t kpl_lo = kpl_together ? 0 : L##_RANK * kpl_stretch; kpl_lo < kpl_n && (kpl_together || L##_LEADS); \
           kpl_lo += kpl_together ? kpl_stretch : L##_SIZE * kpl_stretch) {                                           \
        const int64_t kpl_hi = kpl_least(kpl_lo + kpl_stretch, kpl_n), kpl_left_size = kpl_stretch / 2;               \
        if (kpl_stretch == KPL_SORT_RUN) {                                                                            \
          KPL_INSERT_ALL(TRADE, kpl_lo, kpl_hi, __VA_ARGS__)                                                          \
        } else if (kpl_hi <= kpl_lo + kpl_left_size) {                                                                \
          continue;                                                                                                   \
        } else if (kpl_together) {                                                                                    \
          KPL_HALVE_BLOCK(L, TRADE, kpl_lo, kpl_hi, kpl_left_size, __VA_ARGS__)                                       \
        } else {                                                                                                      \
          KPL_HALVE_BLOCK(KPL_ONE, TRADE, kpl_lo, kpl_hi, kpl_left_size, __VA_ARGS__)                                 \
        }                                                                                                             \
      }                                                                                                               \
    }                                                                                                                 \
  L##_SYNC();                                                                                                         \
  KPL_EXPRESSION_END(kpl_n)

#define KPL_SORT_1(L, a) KPL_SORT_4(L, a, KPL_ASCENDING)
#define KPL_SORT_4(L, a, ...) KPL_WITH(a) KPL_SORT_WITH(L, KPL_TRADE_KEYS, __VA_ARGS__)
#define KPL_SORT_BY_KEY_2(L, a, b) KPL_SORT_BY_KEY_5(L, a, b, KPL_ASCENDING)
#define KPL_SORT_BY_KEY_5(L, a, b, ...) KPL_WITH2(a, b) KPL_SORT_WITH(L, KPL_TRADE_PAIRS, __VA_ARGS__)

#define kpl_sort(...) KPL_BY_COUNT(KPL_SORT, KPL_ONE, __VA_ARGS__)
#define kpl_team_sort(...) KPL_BY_COUNT(KPL_SORT, KPL_MANY, __VA_ARGS__)
#define kpl_sort_by_key(...) KPL_BY_COUNT(KPL_SORT_BY_KEY, KPL_ONE, __VA_ARGS__)
#define kpl_team_sort_by_key(...) KPL_BY_COUNT(KPL_SORT_BY_KEY, KPL_MANY, __VA_ARGS__)
#define kpl_lower_bound(...) KPL_BY_COUNT(KPL_LOWER_BOUND, KPL_ONE, __VA_ARGS__)
#define kpl_upper_bound(...) KPL_BY_COUNT(KPL_UPPER_BOUND, KPL_ONE, __VA_ARGS__)
