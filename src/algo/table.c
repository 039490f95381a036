// The algorithms on whole views: for each, its operands, its method, and the few statements that make it what it is.
#include "src/algo/table.h"
#include "base/util.h"
#include "src/algo/methods.h"

#define X "const auto x = kpl_a(kpl_j);\n"
#define XY X "const auto y = kpl_b(kpl_j);\n"
#define TEST(first, second) "{ const auto x = " first "; const auto y = " second "; kpl_hit = ($0); }\n"

// With no expression of the user's, $0 compares x with the first value, and $1 is x.
#define HOLDS "kpl_hit = ($0);"
#define PAIR TEST("kpl_a(kpl_j)", "kpl_b(kpl_j)")
#define NEXT "if (kpl_j + 1 < kpl_n) " TEST("kpl_a(kpl_j)", "kpl_a(kpl_j + 1)")
#define DESCENT "if (kpl_j > 0) " TEST("kpl_a(kpl_j)", "kpl_a(kpl_j - 1)")
#define REPEAT "if (kpl_j > 0) " TEST("kpl_a(kpl_j - 1)", "kpl_a(kpl_j)")
#define AMONG \
  "for (int64_t kpl_k = 0; kpl_k < kpl_size(kpl_b) && !kpl_hit; kpl_k++) " TEST("kpl_a(kpl_j)", "kpl_b(kpl_k)")
#define MATCH                                     \
  "kpl_hit = kpl_size(kpl_b) <= kpl_n - kpl_j;\n" \
  "for (int64_t kpl_k = 0; kpl_k < kpl_size(kpl_b) && kpl_hit; kpl_k++) " TEST("kpl_a(kpl_j + kpl_k)", "kpl_b(kpl_k)")
// Only the first element of a run looks ahead, which keeps the work linear.
#define RUN                                                                                                \
  "if (kpl_j > 0) " TEST("kpl_a(kpl_j - 1)",                                                               \
                         "kpl_u") "kpl_hit = !kpl_hit && kpl_number <= kpl_n - kpl_j;\n"                   \
                                  "for (int64_t kpl_k = 0; kpl_k < kpl_number && kpl_hit; kpl_k++) " TEST( \
                                      "kpl_a(kpl_j + kpl_k)", "kpl_u")
// Whether the element at kpl_j comes before the place of kpl_wanted.
#define BELOW TEST("kpl_a(kpl_j)", "kpl_wanted") "kpl_hit = KPL_NAN_LAST(kpl_a(kpl_j), kpl_wanted, kpl_hit);"
#define NOT_ABOVE TEST("kpl_wanted", "kpl_a(kpl_j)") "kpl_hit = !KPL_NAN_LAST(kpl_wanted, kpl_a(kpl_j), kpl_hit);"

#define FILL "kpl_a(kpl_j) = kpl_u;"
#define CONSTRUCT "KPL_CONSTRUCT(kpl_a(kpl_j), kpl_u);"
#define CONSTRUCT_COPY "KPL_CONSTRUCT(kpl_b(kpl_j), kpl_a(kpl_j));"
#define UPDATE "auto x = kpl_a(kpl_j);\n$0;\nkpl_a(kpl_j) = x;"
#define GENERATE "kpl_a(kpl_j) = ($0);"
#define COPY "kpl_b(kpl_j) = kpl_a(kpl_j);"
#define SWAP X "kpl_a(kpl_j) = kpl_b(kpl_j); kpl_b(kpl_j) = x;"
#define REPLACE(value) X "if ($0) kpl_a(kpl_j) = " value ";"
#define REPLACE_COPY(value) X "if ($0) kpl_b(kpl_j) = " value "; else kpl_b(kpl_j) = x;"
#define REVERSE "if (kpl_j < kpl_n / 2) {" X "kpl_a(kpl_j) = kpl_a(kpl_n - 1 - kpl_j); kpl_a(kpl_n - 1 - kpl_j) = x; }"
#define DIFFERENCE X "if (kpl_j == 0) kpl_b(0) = x; else { const auto y = kpl_a(kpl_j - 1); kpl_b(kpl_j) = ($0); }"

#define TERM "kpl_item = ($1);"

enum { MOVES = ANY_OVERLAP | STAGED, TRANSFORMS = IN_PLACE | ANY_TYPES };

static const algorithm algorithms[] = {
    {{"all_of", "ru", "?"}, run_none, X HOLDS, NEGATED},
    {{"any_of", "ru", "?"}, run_any, X HOLDS, 0},
    {{"none_of", "ru", "?"}, run_none, X HOLDS, 0},
    {{"count", "rv", "n"}, run_count, X HOLDS, 0},
    {{"count_if", "ru", "n"}, run_count, X HOLDS, DRAWS},
    {{"find", "rv", "0"}, run_find, X HOLDS, 0},
    {{"find_if", "ru", "0"}, run_find, X HOLDS, 0},
    {{"find_if_not", "ru", "0"}, run_find, X HOLDS, NEGATED},
    {{"find_end", "rR[=", "0"}, run_find, MATCH, BACKWARD},
    {{"find_first_of", "rR[=", "0"}, run_find, AMONG, 0},
    {{"adjacent_find", "r[=", "0"}, run_find, NEXT, 0},
    {{"search", "rR[=", "0"}, run_find, MATCH, 0},
    {{"search_n", "rnv[=", "0"}, run_find, RUN, 0},
    {{"equal", "rR[=", "?"}, run_equal, PAIR, 0},
    {{"mismatch", "rR[=", "01"}, run_mismatch, PAIR, 0},
    {{"lexicographical_compare", "rR[<", "?"}, run_lexicographical, PAIR, 0},
    {{"min_element", "r[<", "0"}, run_extreme, NULL, 0},
    {{"max_element", "r[<", "0"}, run_extreme, NULL, NEGATED},
    {{"minmax_element", "r[<", "00"}, run_extremes, NULL, 0},
    {{"is_sorted", "r[<", "?"}, run_none, DESCENT, 0},
    {{"is_sorted_until", "r[<", "0"}, run_find, DESCENT, OR_END},
    {{"is_partitioned", "ru", "?"}, run_is_partitioned, X HOLDS, 0},
    {{"partition_point", "ru", "0"}, run_find, X HOLDS, NEGATED | OR_END},

    {{"fill", "wv", ""}, run_map, FILL, 0},
    {{"fill_n", "wnv", "0"}, run_map, FILL, COUNTED},
    {{"uninitialized_fill", "wv", ""}, run_map, CONSTRUCT, 0},
    {{"uninitialized_fill_n", "wnv", "0"}, run_map, CONSTRUCT, COUNTED},
    {{"uninitialized_copy", "rw", "1"}, run_map, CONSTRUCT_COPY, 0},
    {{"uninitialized_copy_n", "rnw", "1"}, run_map, CONSTRUCT_COPY, COUNTED},
    {{"sequence", "w[vv", ""}, run_sequence, NULL, 0},
    {{"for_each", "wu", ""}, run_map, UPDATE, DRAWS},
    {{"for_each_n", "wnu", "0"}, run_map, UPDATE, DRAWS | COUNTED},
    {{"generate", "wu", ""}, run_map, GENERATE, DRAWS},
    {{"generate_n", "wnu", "0"}, run_map, GENERATE, DRAWS | COUNTED},
    {{"transform", "rwu", "1"}, run_map, X "kpl_b(kpl_j) = ($0);", DRAWS | TRANSFORMS},
    {{"transform", "rrwb", "2"}, run_map, XY "kpl_c(kpl_j) = ($0);", DRAWS | TRANSFORMS},
    {{"copy", "rw", "1"}, run_map, COPY, MOVES},
    {{"copy_n", "rnw", "1"}, run_map, COPY, MOVES | COUNTED},
    {{"copy_backward", "rw", "1"}, run_map, COPY, MOVES | BACKWARD},
    {{"copy_if", "rwu", "1"}, run_select, HOLDS, SHORT_OUTPUT},
    {{"move", "rw", "1"}, run_map, COPY, MOVES},
    {{"move_backward", "rw", "1"}, run_map, COPY, MOVES | BACKWARD},
    {{"swap_ranges", "ww", "1"}, run_map, SWAP, 0},
    {{"replace", "wvv", ""}, run_map, REPLACE("kpl_v"), 0},
    {{"replace_if", "wuv", ""}, run_map, REPLACE("kpl_u"), DRAWS},
    {{"replace_copy", "rwvo", "1"}, run_map, REPLACE_COPY("kpl_v"), IN_PLACE},
    {{"replace_copy_if", "rwuo", "1"}, run_map, REPLACE_COPY("kpl_u"), DRAWS | IN_PLACE},
    {{"remove", "wv", "0"}, run_select, HOLDS, NEGATED},
    {{"remove_if", "wu", "0"}, run_select, HOLDS, NEGATED},
    {{"remove_copy", "rwv", "1"}, run_select, HOLDS, NEGATED | SHORT_OUTPUT},
    {{"remove_copy_if", "rwu", "1"}, run_select, HOLDS, NEGATED | SHORT_OUTPUT},
    {{"unique", "w[=", "0"}, run_select, REPEAT, NEGATED},
    {{"unique_copy", "rw[=", "1"}, run_select, REPEAT, NEGATED | SHORT_OUTPUT},
    {{"reverse", "w", ""}, run_map, REVERSE, 0},
    {{"reverse_copy", "rw", "1"}, run_map, "kpl_b(kpl_j) = kpl_a(kpl_n - 1 - kpl_j);", 0},
    {{"rotate", "wi", "0"}, run_rotate, NULL, 0},
    {{"rotate_copy", "riw", "1"}, run_rotate_copy, NULL, 0},
    {{"shift_left", "wn", "0"}, run_shift, NULL, 0},
    {{"shift_right", "wn", "0"}, run_shift, NULL, BACKWARD},
    {{"partition_copy", "rwwu", "12"}, run_partition_copy, HOLDS, SHORT_OUTPUT},

    {{"reduce", "r[t+", "t"}, run_reduce, X TERM, 0},
    {{"transform_reduce", "rt+u", "t"}, run_reduce, X TERM, 0},
    {{"transform_reduce", "rrt[+*", "t"}, run_reduce, XY TERM, ANY_TYPES},
    {{"inclusive_scan", "rw[+o", "1"}, run_scan, X TERM, IN_PLACE},
    {{"exclusive_scan", "rw[o+", "1"}, run_scan, X TERM, IN_PLACE | EXCLUSIVE},
    {{"transform_inclusive_scan", "rw+u[o", "1"}, run_scan, X TERM, TRANSFORMS},
    {{"transform_exclusive_scan", "rwo+u", "1"}, run_scan, X TERM, TRANSFORMS | EXCLUSIVE},
    {{"adjacent_difference", "rw[-", "1"}, run_map, DIFFERENCE, IN_PLACE | STAGED},

    {{"sort", "w[<", ""}, run_sort, NULL, 0},
    {{"sort_by_key", "ww[<", ""}, run_sort, NULL, ANY_TYPES},
    {{"stable_partition", "wu", "0"}, run_stable_partition, HOLDS, 0},
    {{"gather", "rRw", "2"}, run_gather, "kpl_c(kpl_j) = kpl_b((int64_t)kpl_a(kpl_j) - kpl_base);", ANY_TYPES},
    {{"scatter", "rrW", ""}, run_scatter, "kpl_c((int64_t)kpl_b(kpl_j) - kpl_base) = kpl_a(kpl_j);", ANY_TYPES},
    {{"reduce_by_key", "rrww[=+", "23"}, run_reduce_by_key, NULL, SHORT_OUTPUT | ANY_TYPES},
    {{"lower_bound", "rv[<", "0"}, run_bound, BELOW, 0},
    {{"lower_bound", "Rrw[<", "2"}, run_bounds, BELOW, ANY_TYPES},
    {{"upper_bound", "rv[<", "0"}, run_bound, NOT_ABOVE, 0},
    {{"upper_bound", "Rrw[<", "2"}, run_bounds, NOT_ABOVE, ANY_TYPES},
};

const kpl_algorithm_facts *kpl_algorithm_describe(int index) {
  return index >= 0 && index < COUNT_OF(algorithms) ? &algorithms[index].facts : NULL;
}

int count_letters(const char *operands, const char *letters) {
  int count = 0;
  for (; *operands; operands++) count += strchr(letters, *operands) != NULL;
  return count;
}

const algorithm *algorithm_find(const char *name, int view_count) {
  const algorithm *found = NULL;
  for (const algorithm *row = algorithms; row < algorithms + COUNT_OF(algorithms); row++)
    if (same_string(row->facts.name, name) && (!found || count_letters(row->facts.operands, "rwRW") == view_count))
      found = row;
  return found;
}
