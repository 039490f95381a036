// The forms of the algorithms in builtins/algo_*.h.
#include "jit/front/algorithms.h"
#include "base/util.h"

const algorithm_form algorithm_forms[] = {{"all_of", "ru"},
                                          {"any_of", "ru"},
                                          {"none_of", "ru"},
                                          {"count", "rv"},
                                          {"count_if", "ru"},
                                          {"find", "rv"},
                                          {"find_if", "ru"},
                                          {"find_if_not", "ru"},
                                          {"find_end", "rR[="},
                                          {"find_first_of", "rR[="},
                                          {"adjacent_find", "r[="},
                                          {"search", "rR[="},
                                          {"search_n", "rnv[="},
                                          {"equal", "rR[="},
                                          {"mismatch", "rR[="},
                                          {"lexicographical_compare", "rR[<"},
                                          {"min_element", "r[<"},
                                          {"max_element", "r[<"},
                                          {"minmax_element", "r[<"},
                                          {"is_sorted", "r[<"},
                                          {"is_sorted_until", "r[<"},
                                          {"is_partitioned", "ru"},
                                          {"partition_point", "ru"},
                                          {"fill", "wv"},
                                          {"fill_n", "wnv"},
                                          {"uninitialized_fill", "wv"},
                                          {"uninitialized_fill_n", "wnv"},
                                          {"uninitialized_copy", "rw"},
                                          {"uninitialized_copy_n", "rnw"},
                                          {"sequence", "w[vv"},
                                          {"for_each", "wu"},
                                          {"for_each_n", "wnu"},
                                          {"generate", "wu"},
                                          {"generate_n", "wnu"},
                                          {"transform", "rwu"},
                                          {"transform", "rrwb"},
                                          {"copy", "rw"},
                                          {"copy_n", "rnw"},
                                          {"copy_backward", "rw"},
                                          {"copy_if", "rwu"},
                                          {"move", "rw"},
                                          {"move_backward", "rw"},
                                          {"swap_ranges", "ww"},
                                          {"replace", "wvv"},
                                          {"replace_if", "wuv"},
                                          {"replace_copy", "rwvo"},
                                          {"replace_copy_if", "rwuo"},
                                          {"remove", "wv"},
                                          {"remove_if", "wu"},
                                          {"remove_copy", "rwv"},
                                          {"remove_copy_if", "rwu"},
                                          {"unique", "w[="},
                                          {"unique_copy", "rw[="},
                                          {"reverse", "w"},
                                          {"reverse_copy", "rw"},
                                          {"rotate", "wi"},
                                          {"rotate_copy", "riw"},
                                          {"shift_left", "wn"},
                                          {"shift_right", "wn"},
                                          {"partition_copy", "rwwu"},
                                          {"reduce", "r[t+"},
                                          {"transform_reduce", "rt+u"},
                                          {"transform_reduce", "rrt[+*"},
                                          {"inclusive_scan", "rw[+o"},
                                          {"exclusive_scan", "rw[o+"},
                                          {"transform_inclusive_scan", "rw+u[o"},
                                          {"transform_exclusive_scan", "rwo+u"},
                                          {"adjacent_difference", "rw[-"},
                                          {"sort", "w[<"},
                                          {"sort_by_key", "ww[<"},
                                          {"lower_bound", "rv[<"},
                                          {"upper_bound", "rv[<"},
                                          // Only for whole views.
                                          {"stable_partition", NULL},
                                          {"gather", NULL},
                                          {"scatter", NULL},
                                          {"reduce_by_key", NULL},
                                          {NULL, NULL}};

const char *algorithm_name(const char *word) {
  if (starts_with(word, "kpl_team_")) return word + strlen("kpl_team_");
  return starts_with(word, "kpl_") ? word + strlen("kpl_") : NULL;
}

int operand_width(const algorithm_form *form, char letter) {
  if (letter == 'u') return starts_with(form->name, "generate") ? 1 : 2;
  return strchr("b=<+-*", letter) ? 3 : 1;
}

bool form_takes(const algorithm_form *form, int argument_count) {
  bool is_optional = false;
  for (const char *letter = form->operands; *letter; letter++) {
    is_optional |= *letter == '[';
    if (is_optional && argument_count == 0) return true;
    if (*letter != '[') argument_count -= operand_width(form, *letter);
  }
  return argument_count == 0;
}
