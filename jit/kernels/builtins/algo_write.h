// The algorithms inside a kernel that write. Those with nothing else to return give the end of their output.
// provides: kpl_fill kpl_team_fill kpl_fill_n kpl_team_fill_n kpl_uninitialized_fill kpl_team_uninitialized_fill
// provides: kpl_uninitialized_fill_n kpl_team_uninitialized_fill_n kpl_uninitialized_copy kpl_team_uninitialized_copy
// provides: kpl_uninitialized_copy_n kpl_team_uninitialized_copy_n kpl_sequence kpl_team_sequence kpl_for_each
// provides: kpl_team_for_each kpl_for_each_n kpl_team_for_each_n kpl_generate kpl_team_generate kpl_generate_n
// provides: kpl_team_generate_n kpl_transform kpl_team_transform kpl_copy kpl_team_copy kpl_copy_n kpl_team_copy_n
// provides: kpl_copy_backward kpl_team_copy_backward kpl_copy_if kpl_team_copy_if kpl_move kpl_team_move
// provides: kpl_move_backward kpl_team_move_backward kpl_swap_ranges kpl_team_swap_ranges kpl_replace kpl_team_replace
// provides: kpl_replace_if kpl_team_replace_if kpl_replace_copy kpl_team_replace_copy kpl_replace_copy_if
// provides: kpl_team_replace_copy_if kpl_remove kpl_team_remove kpl_remove_if kpl_team_remove_if kpl_remove_copy
// provides: kpl_team_remove_copy kpl_remove_copy_if kpl_team_remove_copy_if kpl_unique kpl_team_unique kpl_unique_copy
// provides: kpl_team_unique_copy kpl_reverse kpl_team_reverse kpl_reverse_copy kpl_team_reverse_copy kpl_rotate
// provides: kpl_team_rotate kpl_rotate_copy kpl_team_rotate_copy kpl_shift_left kpl_team_shift_left kpl_shift_right
// provides: kpl_team_shift_right kpl_partition_copy kpl_team_partition_copy
// needs: builtins/algo.h builtins/spans.h

#define KPL_DONE KPL_EXPRESSION_END(kpl_n)
#define KPL_HEAD(a, n) kpl_subspan(KPL_SPAN(a), 0, n)
#define KPL_VALUE(name, span, value) const kpl_typeof(span) name = (value);

#define KPL_FILL(L, a, value) \
  KPL_WITH(a) KPL_VALUE(kpl_u, kpl_a, value) KPL_WRITE(L, kpl_n, KPL_PUT(kpl_a, kpl_j, kpl_u)) KPL_DONE
#define KPL_FILL_N(L, a, n, value) KPL_FILL(L, KPL_HEAD(a, n), value)
#define KPL_MAKE(span, j, from) KPL_CONSTRUCT(KPL_OVERWRITTEN(kpl_at(span, j)), from)
#define KPL_UNINITIALIZED_FILL(L, a, value) \
  KPL_WITH(a) KPL_VALUE(kpl_u, kpl_a, value) KPL_WRITE(L, kpl_n, KPL_MAKE(kpl_a, kpl_j, kpl_u)) KPL_DONE
#define KPL_UNINITIALIZED_FILL_N(L, a, n, value) KPL_UNINITIALIZED_FILL(L, KPL_HEAD(a, n), value)
#define KPL_UNINITIALIZED_COPY(L, a, b) \
  KPL_WITH2(a, b) KPL_WRITE(L, kpl_n, KPL_MAKE(kpl_b, kpl_j, KPL_A(kpl_j))) KPL_DONE
#define KPL_UNINITIALIZED_COPY_N(L, a, n, b) KPL_UNINITIALIZED_COPY(L, KPL_HEAD(a, n), b)
#define KPL_SEQUENCE_1(L, a) KPL_SEQUENCE_3(L, a, 0, 1)
#define KPL_SEQUENCE_2(L, a, start) KPL_SEQUENCE_3(L, a, start, 1)
#define KPL_SEQUENCE_3(L, a, start, step)                              \
  KPL_WITH(a) const kpl_typeof(kpl_a) kpl_u = (start), kpl_v = (step); \
  KPL_WRITE(L, kpl_n, KPL_PUT(kpl_a, kpl_j, kpl_u + kpl_v * kpl_j)) KPL_DONE
#define KPL_FOR_EACH(L, a, x, ...) \
  KPL_WITH(a) KPL_WRITE(L, kpl_n, auto x = KPL_A(kpl_j); __VA_ARGS__; KPL_PUT(kpl_a, kpl_j, x)) KPL_DONE
#define KPL_FOR_EACH_N(L, a, n, ...) KPL_FOR_EACH(L, KPL_HEAD(a, n), __VA_ARGS__)
#define KPL_GENERATE(L, a, ...) KPL_WITH(a) KPL_WRITE(L, kpl_n, KPL_PUT(kpl_a, kpl_j, __VA_ARGS__)) KPL_DONE
#define KPL_GENERATE_N(L, a, n, ...) KPL_GENERATE(L, KPL_HEAD(a, n), __VA_ARGS__)
#define KPL_TRANSFORM_4(L, a, b, x, value) \
  KPL_WITH2(a, b) KPL_WRITE(L, kpl_n, KPL_PUT(kpl_b, kpl_j, KPL_OF(x, KPL_A(kpl_j), value))) KPL_DONE
#define KPL_TRANSFORM_6(L, a, b, out, x, y, value)  \
  KPL_WITH2(a, b) const auto kpl_c = KPL_SPAN(out); \
  KPL_WRITE(L, kpl_n, KPL_PUT(kpl_c, kpl_j, KPL_OF2(x, KPL_A(kpl_j), y, KPL_B(kpl_j), value))) KPL_DONE

#define KPL_REPLACING(L, out, x, test, value)                                                                         \
  KPL_VALUE(kpl_v, out, value)                                                                                        \
  KPL_WRITE(L, kpl_n, const auto x = KPL_A(kpl_j); if (test) KPL_PUT(out, kpl_j, kpl_v); else KPL_PUT(out, kpl_j, x)) \
  KPL_DONE
#define KPL_REPLACE_IF(L, a, x, test, value) KPL_WITH(a) KPL_REPLACING(L, kpl_a, x, test, value)
#define KPL_REPLACE_COPY_IF(L, a, b, x, test, value) KPL_WITH2(a, b) KPL_REPLACING(L, kpl_b, x, test, value)
#define KPL_REPLACE(L, a, old, value)   \
  KPL_WITH(a) const auto kpl_u = (old); \
  KPL_REPLACING(L, kpl_a, kpl_x, KPL_SAME(kpl_x, kpl_u), value)
#define KPL_REPLACE_COPY(L, a, b, old, value) \
  KPL_WITH2(a, b) const auto kpl_u = (old);   \
  KPL_REPLACING(L, kpl_b, kpl_x, KPL_SAME(kpl_x, kpl_u), value)

#define KPL_COPY(L, a, b) KPL_WITH2(a, b) KPL_ASSIGN(L, kpl_b, 0, kpl_n, false, KPL_A(kpl_j)) KPL_DONE
#define KPL_COPY_N(L, a, n, b) KPL_COPY(L, KPL_HEAD(a, n), b)
#define KPL_COPY_BACKWARD(L, a, b)                                \
  KPL_WITH2(a, b) const int64_t kpl_gap = kpl_len(kpl_b) - kpl_n; \
  KPL_ASSIGN(L, kpl_b, kpl_gap, kpl_n, true, KPL_A(kpl_j)) KPL_EXPRESSION_END(kpl_gap)
#define KPL_SHIFTING(a, by)                                                                            \
  KPL_WITH(a) const int64_t kpl_asked = (by), kpl_by = kpl_min(kpl_max(kpl_asked, (int64_t)0), kpl_n); \
  kpl_n -= kpl_by;
#define KPL_SHIFT_LEFT(L, a, by) \
  KPL_SHIFTING(a, by) KPL_ASSIGN(L, kpl_a, 0, kpl_n, false, KPL_A(kpl_j + kpl_by)) KPL_DONE
#define KPL_SHIFT_RIGHT(L, a, by) \
  KPL_SHIFTING(a, by) KPL_ASSIGN(L, kpl_a, kpl_by, kpl_n, true, KPL_A(kpl_j)) KPL_EXPRESSION_END(kpl_by)

#define KPL_FLIP(L, lo, hi) KPL_WRITE(L, (hi - lo) / 2, KPL_SWAP(kpl_a, lo + kpl_j, kpl_a, hi - 1 - kpl_j))
#define KPL_SWAP_RANGES(L, a, b) KPL_WITH2(a, b) KPL_WRITE(L, kpl_n, KPL_SWAP(kpl_a, kpl_j, kpl_b, kpl_j)) KPL_DONE
#define KPL_REVERSE(L, a) KPL_WITH(a) KPL_FLIP(L, 0, kpl_n) KPL_DONE
#define KPL_REVERSE_COPY(L, a, b) \
  KPL_WITH2(a, b) KPL_WRITE(L, kpl_n, KPL_PUT(kpl_b, kpl_j, KPL_A(kpl_n - 1 - kpl_j))) KPL_DONE
#define KPL_ROTATE(L, a, middle)                   \
  KPL_WITH(a) const int64_t kpl_middle = (middle); \
  KPL_FLIP(L, 0, kpl_middle) KPL_FLIP(L, kpl_middle, kpl_n) KPL_FLIP(L, 0, kpl_n) KPL_EXPRESSION_END(kpl_n - kpl_middle)
#define KPL_ROTATE_COPY(L, a, middle, b)                                                                           \
  KPL_WITH2(a, b) const int64_t kpl_middle = (middle);                                                             \
  KPL_WRITE(L, kpl_n, KPL_PUT(kpl_b, kpl_j, KPL_A(kpl_j + kpl_middle - (kpl_j < kpl_n - kpl_middle ? 0 : kpl_n)))) \
  KPL_DONE

// Packs the elements that pass into `out`, which may be the input, and counts them in kpl_kept. The test sees the
// element as kpl_e; `otherwise` deals with one that fails, whose place among those is kpl_j - kpl_place.
#define KPL_PACK(L, out, otherwise, ...)                                        \
  int64_t kpl_kept = 0;                                                         \
  for (int64_t kpl_j = L##_RANK; kpl_j - L##_RANK < kpl_n; kpl_j += L##_SIZE) { \
    const auto kpl_e = KPL_A(kpl_j < kpl_n ? kpl_j : kpl_n - 1);                \
    const int kpl_keep = kpl_j < kpl_n && (__VA_ARGS__);                        \
    L##_SYNC();                                                                 \
    const int64_t kpl_place = kpl_kept + L##_SCAN(kpl_keep);                    \
    if (kpl_j < kpl_n && L##_LEADS) {                                           \
      if (kpl_keep)                                                             \
        KPL_PUT(out, kpl_place, kpl_e);                                         \
      else                                                                      \
        otherwise;                                                              \
    }                                                                           \
    kpl_kept += L##_SUM(kpl_keep);                                              \
    L##_SYNC();                                                                 \
  }
#define KPL_KEEP(L, out, ...) KPL_PACK(L, out, (void)0, __VA_ARGS__) KPL_EXPRESSION_END(kpl_kept)
#define KPL_COPY_IF(L, a, b, x, ...) KPL_WITH2(a, b) KPL_KEEP(L, kpl_b, KPL_OF(x, kpl_e, __VA_ARGS__))
#define KPL_REMOVE_COPY_IF(L, a, b, x, ...) KPL_COPY_IF(L, a, b, x, !(__VA_ARGS__))
#define KPL_REMOVE_IF(L, a, x, ...) KPL_WITH(a) KPL_KEEP(L, kpl_a, !KPL_OF(x, kpl_e, __VA_ARGS__))
#define KPL_REMOVE(L, a, value)           \
  KPL_WITH(a) const auto kpl_u = (value); \
  KPL_KEEP(L, kpl_a, !KPL_SAME(kpl_e, kpl_u))
#define KPL_REMOVE_COPY(L, a, b, value)       \
  KPL_WITH2(a, b) const auto kpl_u = (value); \
  KPL_KEEP(L, kpl_b, !KPL_SAME(kpl_e, kpl_u))
// In place, the element before is still there: only itself can have been written over it.
#define KPL_IS_NEW(x, y, ...) (kpl_j == 0 || !KPL_OF2(x, KPL_A(kpl_j - 1), y, kpl_e, __VA_ARGS__))
#define KPL_UNIQUE_1(L, a) KPL_UNIQUE_4(L, a, KPL_EQUALITY)
#define KPL_UNIQUE_4(L, a, ...) KPL_WITH(a) KPL_KEEP(L, kpl_a, KPL_IS_NEW(__VA_ARGS__))
#define KPL_UNIQUE_COPY_2(L, a, b) KPL_UNIQUE_COPY_5(L, a, b, KPL_EQUALITY)
#define KPL_UNIQUE_COPY_5(L, a, b, ...) KPL_WITH2(a, b) KPL_KEEP(L, kpl_b, KPL_IS_NEW(__VA_ARGS__))
#define KPL_PARTITION_COPY(L, a, passed, failed, x, ...)                                      \
  KPL_WITH2(a, passed) const auto kpl_c = KPL_SPAN(failed);                                   \
  KPL_PACK(L, kpl_b, KPL_PUT(kpl_c, kpl_j - kpl_place, kpl_e), KPL_OF(x, kpl_e, __VA_ARGS__)) \
  const kpl_pair kpl_both = {kpl_kept, kpl_n - kpl_kept};                                     \
  KPL_EXPRESSION_END(kpl_both)

#define kpl_fill(...) KPL_FILL(KPL_ONE, __VA_ARGS__)
#define kpl_team_fill(...) KPL_FILL(KPL_MANY, __VA_ARGS__)
#define kpl_fill_n(...) KPL_FILL_N(KPL_ONE, __VA_ARGS__)
#define kpl_team_fill_n(...) KPL_FILL_N(KPL_MANY, __VA_ARGS__)
#define kpl_uninitialized_fill(...) KPL_UNINITIALIZED_FILL(KPL_ONE, __VA_ARGS__)
#define kpl_team_uninitialized_fill(...) KPL_UNINITIALIZED_FILL(KPL_MANY, __VA_ARGS__)
#define kpl_uninitialized_fill_n(...) KPL_UNINITIALIZED_FILL_N(KPL_ONE, __VA_ARGS__)
#define kpl_team_uninitialized_fill_n(...) KPL_UNINITIALIZED_FILL_N(KPL_MANY, __VA_ARGS__)
#define kpl_uninitialized_copy(...) KPL_UNINITIALIZED_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_uninitialized_copy(...) KPL_UNINITIALIZED_COPY(KPL_MANY, __VA_ARGS__)
#define kpl_uninitialized_copy_n(...) KPL_UNINITIALIZED_COPY_N(KPL_ONE, __VA_ARGS__)
#define kpl_team_uninitialized_copy_n(...) KPL_UNINITIALIZED_COPY_N(KPL_MANY, __VA_ARGS__)
#define kpl_sequence(...) KPL_BY_COUNT(KPL_SEQUENCE, KPL_ONE, __VA_ARGS__)
#define kpl_team_sequence(...) KPL_BY_COUNT(KPL_SEQUENCE, KPL_MANY, __VA_ARGS__)
#define kpl_for_each(...) KPL_FOR_EACH(KPL_ONE, __VA_ARGS__)
#define kpl_team_for_each(...) KPL_FOR_EACH(KPL_MANY, __VA_ARGS__)
#define kpl_for_each_n(...) KPL_FOR_EACH_N(KPL_ONE, __VA_ARGS__)
#define kpl_team_for_each_n(...) KPL_FOR_EACH_N(KPL_MANY, __VA_ARGS__)
#define kpl_generate(...) KPL_GENERATE(KPL_ONE, __VA_ARGS__)
#define kpl_team_generate(...) KPL_GENERATE(KPL_MANY, __VA_ARGS__)
#define kpl_generate_n(...) KPL_GENERATE_N(KPL_ONE, __VA_ARGS__)
#define kpl_team_generate_n(...) KPL_GENERATE_N(KPL_MANY, __VA_ARGS__)
#define kpl_transform(...) KPL_BY_COUNT(KPL_TRANSFORM, KPL_ONE, __VA_ARGS__)
#define kpl_team_transform(...) KPL_BY_COUNT(KPL_TRANSFORM, KPL_MANY, __VA_ARGS__)
#define kpl_copy(...) KPL_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_copy(...) KPL_COPY(KPL_MANY, __VA_ARGS__)
#define kpl_copy_n(...) KPL_COPY_N(KPL_ONE, __VA_ARGS__)
#define kpl_team_copy_n(...) KPL_COPY_N(KPL_MANY, __VA_ARGS__)
#define kpl_copy_backward(...) KPL_COPY_BACKWARD(KPL_ONE, __VA_ARGS__)
#define kpl_team_copy_backward(...) KPL_COPY_BACKWARD(KPL_MANY, __VA_ARGS__)
#define kpl_copy_if(...) KPL_COPY_IF(KPL_ONE, __VA_ARGS__)
#define kpl_team_copy_if(...) KPL_COPY_IF(KPL_MANY, __VA_ARGS__)
#define kpl_move(...) KPL_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_move(...) KPL_COPY(KPL_MANY, __VA_ARGS__)
#define kpl_move_backward(...) KPL_COPY_BACKWARD(KPL_ONE, __VA_ARGS__)
#define kpl_team_move_backward(...) KPL_COPY_BACKWARD(KPL_MANY, __VA_ARGS__)
#define kpl_swap_ranges(...) KPL_SWAP_RANGES(KPL_ONE, __VA_ARGS__)
#define kpl_team_swap_ranges(...) KPL_SWAP_RANGES(KPL_MANY, __VA_ARGS__)
#define kpl_replace(...) KPL_REPLACE(KPL_ONE, __VA_ARGS__)
#define kpl_team_replace(...) KPL_REPLACE(KPL_MANY, __VA_ARGS__)
#define kpl_replace_if(...) KPL_REPLACE_IF(KPL_ONE, __VA_ARGS__)
#define kpl_team_replace_if(...) KPL_REPLACE_IF(KPL_MANY, __VA_ARGS__)
#define kpl_replace_copy(...) KPL_REPLACE_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_replace_copy(...) KPL_REPLACE_COPY(KPL_MANY, __VA_ARGS__)
#define kpl_replace_copy_if(...) KPL_REPLACE_COPY_IF(KPL_ONE, __VA_ARGS__)
#define kpl_team_replace_copy_if(...) KPL_REPLACE_COPY_IF(KPL_MANY, __VA_ARGS__)
#define kpl_remove(...) KPL_REMOVE(KPL_ONE, __VA_ARGS__)
#define kpl_team_remove(...) KPL_REMOVE(KPL_MANY, __VA_ARGS__)
#define kpl_remove_if(...) KPL_REMOVE_IF(KPL_ONE, __VA_ARGS__)
#define kpl_team_remove_if(...) KPL_REMOVE_IF(KPL_MANY, __VA_ARGS__)
#define kpl_remove_copy(...) KPL_REMOVE_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_remove_copy(...) KPL_REMOVE_COPY(KPL_MANY, __VA_ARGS__)
#define kpl_remove_copy_if(...) KPL_REMOVE_COPY_IF(KPL_ONE, __VA_ARGS__)
#define kpl_team_remove_copy_if(...) KPL_REMOVE_COPY_IF(KPL_MANY, __VA_ARGS__)
#define kpl_unique(...) KPL_BY_COUNT(KPL_UNIQUE, KPL_ONE, __VA_ARGS__)
#define kpl_team_unique(...) KPL_BY_COUNT(KPL_UNIQUE, KPL_MANY, __VA_ARGS__)
#define kpl_unique_copy(...) KPL_BY_COUNT(KPL_UNIQUE_COPY, KPL_ONE, __VA_ARGS__)
#define kpl_team_unique_copy(...) KPL_BY_COUNT(KPL_UNIQUE_COPY, KPL_MANY, __VA_ARGS__)
#define kpl_reverse(...) KPL_REVERSE(KPL_ONE, __VA_ARGS__)
#define kpl_team_reverse(...) KPL_REVERSE(KPL_MANY, __VA_ARGS__)
#define kpl_reverse_copy(...) KPL_REVERSE_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_reverse_copy(...) KPL_REVERSE_COPY(KPL_MANY, __VA_ARGS__)
#define kpl_rotate(...) KPL_ROTATE(KPL_ONE, __VA_ARGS__)
#define kpl_team_rotate(...) KPL_ROTATE(KPL_MANY, __VA_ARGS__)
#define kpl_rotate_copy(...) KPL_ROTATE_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_rotate_copy(...) KPL_ROTATE_COPY(KPL_MANY, __VA_ARGS__)
#define kpl_shift_left(...) KPL_SHIFT_LEFT(KPL_ONE, __VA_ARGS__)
#define kpl_team_shift_left(...) KPL_SHIFT_LEFT(KPL_MANY, __VA_ARGS__)
#define kpl_shift_right(...) KPL_SHIFT_RIGHT(KPL_ONE, __VA_ARGS__)
#define kpl_team_shift_right(...) KPL_SHIFT_RIGHT(KPL_MANY, __VA_ARGS__)
#define kpl_partition_copy(...) KPL_PARTITION_COPY(KPL_ONE, __VA_ARGS__)
#define kpl_team_partition_copy(...) KPL_PARTITION_COPY(KPL_MANY, __VA_ARGS__)
