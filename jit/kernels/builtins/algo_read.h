// The algorithms inside a kernel that only read.
// provides: kpl_all_of kpl_team_all_of kpl_any_of kpl_team_any_of kpl_none_of kpl_team_none_of kpl_count kpl_team_count
// provides: kpl_count_if kpl_team_count_if kpl_find kpl_team_find kpl_find_if kpl_team_find_if kpl_find_if_not
// provides: kpl_team_find_if_not kpl_find_end kpl_team_find_end kpl_find_first_of kpl_team_find_first_of
// provides: kpl_adjacent_find kpl_team_adjacent_find kpl_search kpl_team_search kpl_search_n kpl_team_search_n
// provides: kpl_equal kpl_team_equal kpl_mismatch kpl_team_mismatch kpl_lexicographical_compare
// provides: kpl_team_lexicographical_compare kpl_min_element kpl_team_min_element kpl_max_element kpl_team_max_element
// provides: kpl_minmax_element kpl_team_minmax_element kpl_is_sorted kpl_team_is_sorted kpl_is_sorted_until
// provides: kpl_team_is_sorted_until kpl_is_partitioned kpl_team_is_partitioned kpl_partition_point
// provides: kpl_team_partition_point
// needs: builtins/algo.h builtins/spans.h

// A count of 32 bits fills twice as many vector lanes, so it goes a block at a time.
#define KPL_TALLY(L, x, ...)                                                           \
  int64_t kpl_tally = 0;                                                               \
  for (int64_t kpl_lo = 0; kpl_lo < kpl_n; kpl_lo += 1 << 30) {                        \
    const int64_t kpl_hi = kpl_min(kpl_n, kpl_lo + (1 << 30));                         \
    int32_t kpl_hits = 0;                                                              \
    KPL_READ(L, kpl_lo, kpl_hi, kpl_hits += (bool)KPL_OF(x, kpl_loaded, __VA_ARGS__)); \
    kpl_tally += kpl_hits;                                                             \
  }                                                                                    \
  KPL_EXPRESSION_END(L##_SUM(kpl_tally))
#define KPL_COUNT_IF(L, a, ...) KPL_WITH(a) KPL_TALLY(L, __VA_ARGS__)
#define KPL_COUNT(L, a, value)            \
  KPL_WITH(a) const auto kpl_u = (value); \
  KPL_TALLY(L, kpl_x, KPL_SAME(kpl_x, kpl_u))

#define KPL_WHERE(L, wanted, x, ...) KPL_FIRST(L, kpl_n, (bool)KPL_OF(x, KPL_A(kpl_j), __VA_ARGS__) == wanted)
#define KPL_FIND_IF(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END(KPL_WHERE(L, true, __VA_ARGS__))
#define KPL_FIND_IF_NOT(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END(KPL_WHERE(L, false, __VA_ARGS__))
#define KPL_FIND(L, a, value)             \
  KPL_WITH(a) const auto kpl_u = (value); \
  KPL_EXPRESSION_END(KPL_WHERE(L, true, kpl_x, KPL_SAME(kpl_x, kpl_u)))
#define KPL_ALL_OF(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END((bool)(KPL_WHERE(L, false, __VA_ARGS__) == kpl_n))
#define KPL_NONE_OF(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END((bool)(KPL_WHERE(L, true, __VA_ARGS__) == kpl_n))
#define KPL_ANY_OF(L, ...) ((bool)!KPL_NONE_OF(L, __VA_ARGS__))
#define KPL_IS_PARTITIONED(L, a, x, ...)                                     \
  KPL_WITH(a) const int64_t kpl_split = KPL_WHERE(L, false, x, __VA_ARGS__); \
  KPL_EXPRESSION_END((bool)(KPL_FIRST(L, kpl_n, kpl_j > kpl_split && KPL_OF(x, KPL_A(kpl_j), __VA_ARGS__)) == kpl_n))

// Whether the `count` elements of kpl_a from `at` each match `other`, which may use kpl_k.
#define KPL_MATCHES(at, count, other, x, y, ...)                      \
  KPL_EXPRESSION_BEGIN bool kpl_all = count <= kpl_n - (at);          \
  for (int64_t kpl_k = 0; kpl_all && kpl_k < count; kpl_k++)          \
    kpl_all = KPL_OF2(x, KPL_A((at) + kpl_k), y, other, __VA_ARGS__); \
  KPL_EXPRESSION_END(kpl_all)
#define KPL_SEARCH_2(L, a, b) KPL_SEARCH_5(L, a, b, KPL_EQUALITY)
#define KPL_SEARCH_5(L, a, b, ...) \
  KPL_WITH2(a, b) KPL_EXPRESSION_END(KPL_FIRST(L, kpl_n, KPL_MATCHES(kpl_j, kpl_len(kpl_b), KPL_B(kpl_k), __VA_ARGS__)))
#define KPL_FIND_END_2(L, a, b) KPL_FIND_END_5(L, a, b, KPL_EQUALITY)
#define KPL_FIND_END_5(L, a, b, ...)                                                                  \
  KPL_WITH2(a, b)                                                                                     \
  const int64_t kpl_back =                                                                            \
      KPL_FIRST(L, kpl_n, KPL_MATCHES(kpl_n - 1 - kpl_j, kpl_len(kpl_b), KPL_B(kpl_k), __VA_ARGS__)); \
  KPL_EXPRESSION_END(kpl_back < kpl_n && kpl_len(kpl_b) ? kpl_n - 1 - kpl_back : kpl_n)
// Only the first element of a run looks ahead, which keeps the work linear.
#define KPL_SEARCH_N_3(L, a, count, value) KPL_SEARCH_N_6(L, a, count, value, KPL_EQUALITY)
#define KPL_SEARCH_N_6(L, a, count, value, ...)                                             \
  KPL_WITH(a) const int64_t kpl_run = (count);                                              \
  const auto kpl_u = (value);                                                               \
  KPL_EXPRESSION_END(KPL_FIRST(L, kpl_n,                                                    \
                               !(kpl_j && KPL_MATCHES(kpl_j - 1, 1, kpl_u, __VA_ARGS__)) && \
                                   KPL_MATCHES(kpl_j, kpl_run, kpl_u, __VA_ARGS__)))

// The test of one element against another.
#define KPL_PAIR(first, second, x, y, ...) (bool)KPL_OF2(x, first, y, second, __VA_ARGS__)
#define KPL_AMONG(...)                                                 \
  KPL_EXPRESSION_BEGIN bool kpl_any = false;                           \
  for (int64_t kpl_k = 0; !kpl_any && kpl_k < kpl_len(kpl_b); kpl_k++) \
    kpl_any = KPL_PAIR(KPL_A(kpl_j), KPL_B(kpl_k), __VA_ARGS__);       \
  KPL_EXPRESSION_END(kpl_any)
#define KPL_FIND_FIRST_OF_2(L, a, b) KPL_FIND_FIRST_OF_5(L, a, b, KPL_EQUALITY)
#define KPL_FIND_FIRST_OF_5(L, a, b, ...) \
  KPL_WITH2(a, b) KPL_EXPRESSION_END(KPL_FIRST(L, kpl_n, KPL_AMONG(__VA_ARGS__)))
#define KPL_ADJACENT_FIND_1(L, a) KPL_ADJACENT_FIND_4(L, a, KPL_EQUALITY)
#define KPL_ADJACENT_FIND_4(L, a, ...) \
  KPL_WITH(a)                          \
  KPL_EXPRESSION_END(KPL_FIRST(L, kpl_n, kpl_j + 1 < kpl_n && KPL_PAIR(KPL_A(kpl_j), KPL_A(kpl_j + 1), __VA_ARGS__)))

#define KPL_DESCENT(L, ...) KPL_FIRST(L, kpl_n, kpl_j &&KPL_PAIR(KPL_A(kpl_j), KPL_A(kpl_j - 1), __VA_ARGS__))
#define KPL_IS_SORTED_UNTIL_1(L, a) KPL_IS_SORTED_UNTIL_4(L, a, KPL_ASCENDING)
#define KPL_IS_SORTED_UNTIL_4(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END(KPL_DESCENT(L, __VA_ARGS__))
#define KPL_IS_SORTED_1(L, a) KPL_IS_SORTED_4(L, a, KPL_ASCENDING)
#define KPL_IS_SORTED_4(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END((bool)(KPL_DESCENT(L, __VA_ARGS__) == kpl_n))

// These compare the elements that both spans have.
#define KPL_WITH_COMMON(a, b) KPL_WITH2(a, b) if (kpl_len(kpl_b) < kpl_n) kpl_n = kpl_len(kpl_b);
#define KPL_DIFFERENCE(L, ...) KPL_FIRST(L, kpl_n, !KPL_PAIR(KPL_A(kpl_j), KPL_B(kpl_j), __VA_ARGS__))
#define KPL_MISMATCH_2(L, a, b) KPL_MISMATCH_5(L, a, b, KPL_EQUALITY)
#define KPL_MISMATCH_5(L, a, b, ...) KPL_WITH_COMMON(a, b) KPL_EXPRESSION_END(KPL_DIFFERENCE(L, __VA_ARGS__))
#define KPL_EQUAL_2(L, a, b) KPL_EQUAL_5(L, a, b, KPL_EQUALITY)
#define KPL_EQUAL_5(L, a, b, ...) \
  KPL_WITH2(a, b) KPL_EXPRESSION_END((bool)(kpl_len(kpl_b) == kpl_n && KPL_DIFFERENCE(L, __VA_ARGS__) == kpl_n))
#define KPL_LEXICOGRAPHICAL_COMPARE_2(L, a, b) KPL_LEXICOGRAPHICAL_COMPARE_5(L, a, b, KPL_ASCENDING)
#define KPL_LEXICOGRAPHICAL_COMPARE_5(L, a, b, ...)                                                   \
  KPL_WITH_COMMON(a, b)                                                                               \
  const int64_t kpl_less = KPL_FIRST(L, kpl_n, KPL_PAIR(KPL_A(kpl_j), KPL_B(kpl_j), __VA_ARGS__));    \
  const int64_t kpl_more = KPL_FIRST(L, kpl_less, KPL_PAIR(KPL_B(kpl_j), KPL_A(kpl_j), __VA_ARGS__)); \
  KPL_EXPRESSION_END((bool)(kpl_more == kpl_less && (kpl_less < kpl_n || kpl_n < kpl_len(kpl_b))))

// Whether the element at `later` takes over from the one at `earlier`.
#define KPL_FIRST_LEAST(earlier, later, ...) KPL_PAIR(KPL_A(later), KPL_A(earlier), __VA_ARGS__)
#define KPL_FIRST_GREATEST(earlier, later, ...) KPL_PAIR(KPL_A(earlier), KPL_A(later), __VA_ARGS__)
#define KPL_LAST_GREATEST(earlier, later, ...) !KPL_FIRST_LEAST(earlier, later, __VA_ARGS__)
// A member with no elements offers the first, which does no harm.
#define KPL_BEST(L, WINS, ...)                                                                                 \
  KPL_EXPRESSION_BEGIN int64_t kpl_best = L##_RANK < kpl_n ? L##_RANK : 0;                                     \
  KPL_MINE(L, kpl_n) if (WINS(kpl_best, kpl_j, __VA_ARGS__)) kpl_best = kpl_j;                                 \
  KPL_EXPRESSION_END(L##_FOLD(kpl_best, kpl_one, kpl_two,                                                      \
                              kpl_one != kpl_two && WINS(kpl_min(kpl_one, kpl_two), kpl_max(kpl_one, kpl_two), \
                                                         __VA_ARGS__) == (kpl_one < kpl_two)                   \
                                  ? kpl_two                                                                    \
                                  : kpl_one))
#define KPL_MIN_ELEMENT_1(L, a) KPL_MIN_ELEMENT_4(L, a, KPL_ASCENDING)
#define KPL_MIN_ELEMENT_4(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END(KPL_BEST(L, KPL_FIRST_LEAST, __VA_ARGS__))
#define KPL_MAX_ELEMENT_1(L, a) KPL_MAX_ELEMENT_4(L, a, KPL_ASCENDING)
#define KPL_MAX_ELEMENT_4(L, a, ...) KPL_WITH(a) KPL_EXPRESSION_END(KPL_BEST(L, KPL_FIRST_GREATEST, __VA_ARGS__))
#define KPL_MINMAX_ELEMENT_1(L, a) KPL_MINMAX_ELEMENT_4(L, a, KPL_ASCENDING)
#define KPL_MINMAX_ELEMENT_4(L, a, ...)                                                \
  KPL_WITH(a) const int64_t kpl_lowest = KPL_BEST(L, KPL_FIRST_LEAST, __VA_ARGS__);    \
  const kpl_pair kpl_both = {kpl_lowest, KPL_BEST(L, KPL_LAST_GREATEST, __VA_ARGS__)}; \
  KPL_EXPRESSION_END(kpl_both)

#define kpl_all_of(...) KPL_ALL_OF(KPL_ONE, __VA_ARGS__)
#define kpl_team_all_of(...) KPL_ALL_OF(KPL_MANY, __VA_ARGS__)
#define kpl_any_of(...) KPL_ANY_OF(KPL_ONE, __VA_ARGS__)
#define kpl_team_any_of(...) KPL_ANY_OF(KPL_MANY, __VA_ARGS__)
#define kpl_none_of(...) KPL_NONE_OF(KPL_ONE, __VA_ARGS__)
#define kpl_team_none_of(...) KPL_NONE_OF(KPL_MANY, __VA_ARGS__)
#define kpl_count(...) KPL_COUNT(KPL_ONE, __VA_ARGS__)
#define kpl_team_count(...) KPL_COUNT(KPL_MANY, __VA_ARGS__)
#define kpl_count_if(...) KPL_COUNT_IF(KPL_ONE, __VA_ARGS__)
#define kpl_team_count_if(...) KPL_COUNT_IF(KPL_MANY, __VA_ARGS__)
#define kpl_find(...) KPL_FIND(KPL_ONE, __VA_ARGS__)
#define kpl_team_find(...) KPL_FIND(KPL_MANY, __VA_ARGS__)
#define kpl_find_if(...) KPL_FIND_IF(KPL_ONE, __VA_ARGS__)
#define kpl_team_find_if(...) KPL_FIND_IF(KPL_MANY, __VA_ARGS__)
#define kpl_find_if_not(...) KPL_FIND_IF_NOT(KPL_ONE, __VA_ARGS__)
#define kpl_team_find_if_not(...) KPL_FIND_IF_NOT(KPL_MANY, __VA_ARGS__)
#define kpl_find_end(...) KPL_BY_COUNT(KPL_FIND_END, KPL_ONE, __VA_ARGS__)
#define kpl_team_find_end(...) KPL_BY_COUNT(KPL_FIND_END, KPL_MANY, __VA_ARGS__)
#define kpl_find_first_of(...) KPL_BY_COUNT(KPL_FIND_FIRST_OF, KPL_ONE, __VA_ARGS__)
#define kpl_team_find_first_of(...) KPL_BY_COUNT(KPL_FIND_FIRST_OF, KPL_MANY, __VA_ARGS__)
#define kpl_adjacent_find(...) KPL_BY_COUNT(KPL_ADJACENT_FIND, KPL_ONE, __VA_ARGS__)
#define kpl_team_adjacent_find(...) KPL_BY_COUNT(KPL_ADJACENT_FIND, KPL_MANY, __VA_ARGS__)
#define kpl_search(...) KPL_BY_COUNT(KPL_SEARCH, KPL_ONE, __VA_ARGS__)
#define kpl_team_search(...) KPL_BY_COUNT(KPL_SEARCH, KPL_MANY, __VA_ARGS__)
#define kpl_search_n(...) KPL_BY_COUNT(KPL_SEARCH_N, KPL_ONE, __VA_ARGS__)
#define kpl_team_search_n(...) KPL_BY_COUNT(KPL_SEARCH_N, KPL_MANY, __VA_ARGS__)
#define kpl_equal(...) KPL_BY_COUNT(KPL_EQUAL, KPL_ONE, __VA_ARGS__)
#define kpl_team_equal(...) KPL_BY_COUNT(KPL_EQUAL, KPL_MANY, __VA_ARGS__)
#define kpl_mismatch(...) KPL_BY_COUNT(KPL_MISMATCH, KPL_ONE, __VA_ARGS__)
#define kpl_team_mismatch(...) KPL_BY_COUNT(KPL_MISMATCH, KPL_MANY, __VA_ARGS__)
#define kpl_lexicographical_compare(...) KPL_BY_COUNT(KPL_LEXICOGRAPHICAL_COMPARE, KPL_ONE, __VA_ARGS__)
#define kpl_team_lexicographical_compare(...) KPL_BY_COUNT(KPL_LEXICOGRAPHICAL_COMPARE, KPL_MANY, __VA_ARGS__)
#define kpl_min_element(...) KPL_BY_COUNT(KPL_MIN_ELEMENT, KPL_ONE, __VA_ARGS__)
#define kpl_team_min_element(...) KPL_BY_COUNT(KPL_MIN_ELEMENT, KPL_MANY, __VA_ARGS__)
#define kpl_max_element(...) KPL_BY_COUNT(KPL_MAX_ELEMENT, KPL_ONE, __VA_ARGS__)
#define kpl_team_max_element(...) KPL_BY_COUNT(KPL_MAX_ELEMENT, KPL_MANY, __VA_ARGS__)
#define kpl_minmax_element(...) KPL_BY_COUNT(KPL_MINMAX_ELEMENT, KPL_ONE, __VA_ARGS__)
#define kpl_team_minmax_element(...) KPL_BY_COUNT(KPL_MINMAX_ELEMENT, KPL_MANY, __VA_ARGS__)
#define kpl_is_sorted(...) KPL_BY_COUNT(KPL_IS_SORTED, KPL_ONE, __VA_ARGS__)
#define kpl_team_is_sorted(...) KPL_BY_COUNT(KPL_IS_SORTED, KPL_MANY, __VA_ARGS__)
#define kpl_is_sorted_until(...) KPL_BY_COUNT(KPL_IS_SORTED_UNTIL, KPL_ONE, __VA_ARGS__)
#define kpl_team_is_sorted_until(...) KPL_BY_COUNT(KPL_IS_SORTED_UNTIL, KPL_MANY, __VA_ARGS__)
#define kpl_is_partitioned(...) KPL_IS_PARTITIONED(KPL_ONE, __VA_ARGS__)
#define kpl_team_is_partitioned(...) KPL_IS_PARTITIONED(KPL_MANY, __VA_ARGS__)
#define kpl_partition_point(...) KPL_FIND_IF_NOT(KPL_ONE, __VA_ARGS__)
#define kpl_team_partition_point(...) KPL_FIND_IF_NOT(KPL_MANY, __VA_ARGS__)
