// Reductions and scans. Sums of numbers go to the engine's own. A reducer's join must have an identity and sees no
// bound names, so any other operation goes through the tree of tree.c.
#include "src/algo/methods.h"
#include "src/algo/tree.h"
#include "src/source.h"

// Whether the operation is the default, left out or written out.
static bool is_sum(const job *job) {
  if (job->type->kind == KPL_BOOL || !is_number_or_complex(job->type)) return false;
  if (!job->call->expressions[0]) return true;
  const char *wanted = "x+y";
  for (const char *c = text_string(&job->source[0]->snippet.original); *c; c++)
    if (!is_blank(*c) && *c != *wanted++) return false;
  return !*wanted;
}

static status check_total(job *job, int operation, const kpl_type *terms) {
  if (!is_number_or_complex(job->type) && !job->call->expressions[operation])
    return REFUSE(job->engine, "the struct %s has no sum: give an expression over x and y", job->type->name);
  if (terms && terms != job->type && !(is_number_or_complex(terms) && is_number_or_complex(job->type)))
    return REFUSE(job->engine, "the types do not match: cannot fold %s into %s", terms->name, job->type->name);
  return OK;
}

#define JOIN "const auto x = kpl_sum; const auto y = kpl_item; kpl_sum = ($0);"
#define SUM_ITEM AT_OFFSET "KPL_TYPEOF(kpl_u) kpl_item;\n{\n$2\n}\n"

status run_reduce(job *job) {
  const void *seed = job->call->values[0];
  TRY(check_total(job, 0, job->call->expressions[1] ? NULL : element_of(job->views[0])));
  _Alignas(16) char total[MAX_STRUCT_BYTES];
  if (job->type->size > sizeof total) return REFUSE(job->engine, "the type %s is too large", job->type->name);
  memcpy(total, seed ? seed : zero_value, job->type->size);
  if (is_sum(job)) {
    TRY(job_launch(job, &(launch_request){.body = SUM_ITEM "acc += kpl_item;",
                                          .pieces = {job->algorithm->code},
                                          .lo = job->begins[0],
                                          .hi = job->begins[0] + job->n,
                                          .reducer = "sum",
                                          .type = job->type,
                                          .result = total}));
    if (seed) format_of(job->type)->add(total, seed);
  } else {
    TRY(tree_reduce(job, &(fold){.type = job->type, .item = job->algorithm->code, .join = JOIN, .seed = seed}, total));
  }
  if (job->call->result) memcpy(job->call->result, total, job->type->size);
  return OK;
}

status run_scan(job *job) {
  TRY(check_total(job, 0, NULL));
  const bool exclusive = has_flag(job, EXCLUSIVE);
  if (is_sum(job))
    return job_launch(
        job, &(launch_request){.body = exclusive ? SUM_ITEM "if (final) kpl_b(kpl_j) = kpl_u + acc;\nacc += kpl_item;"
                                                 : SUM_ITEM "acc += kpl_item;\nif (final) kpl_b(kpl_j) = kpl_u + acc;",
                               .pieces = {job->algorithm->code},
                               .lo = job->begins[0],
                               .hi = job->begins[0] + job->n,
                               .reducer = "sum",
                               .type = job->type});
  const void *seed = exclusive && !job->call->values[0] ? zero_value : job->call->values[0];
  return tree_scan(job, &(fold){.type = job->type, .item = job->algorithm->code, .join = JOIN, .seed = seed},
                   exclusive);
}

status run_reduce_by_key(job *job) {
  TRY(need_alike(job, 0, 2));
  TRY(need_alike(job, 1, 3));
  TRY(check_total(job, 1, NULL));
  TRY(tree_reduce_by_key(job, &job->answers[0]));
  job->answers[1] = job->answers[0];
  return OK;
}

// In the order of numbers, this is a minloc of keys, or of their complements; for the last of equals, from the end.
static status find_extreme_number(job *job, bool greatest, bool last, int64_t *offset) {
  kpl_view *keys;
  TRY(job_retype(job, job->views[0], type_number(KPL_UNSIGNED, job->type->size), &keys));
  struct {
    uint64_t key;
    int64_t at;
  } best;
  TRY(job_launch(job,
                 &(launch_request){.body = "const uint64_t key = kpl_sort_key(keys(last ? kpl_n - 1 - i : i)) ^ flip;\n"
                                           "const bool wins = (key < acc.val) | (acc.loc < 0);\n"
                                           "acc.val = wins ? key : acc.val, acc.loc = wins ? i : acc.loc;",
                                   .args = {ARG_VIEW("keys", keys), ARG_KEY_KIND(job->type->kind),
                                            ARG_CONSTANT("last", last), ARG_INT("flip", (int64_t){-(int64_t)greatest})},
                                   .bare = true,
                                   .hi = job->n,
                                   .reducer = "minloc",
                                   .type = type_number(KPL_UNSIGNED, 8),
                                   .result = &best}));
  *offset = job->n == 0 ? KPL_NOT_FOUND : last ? job->n - 1 - best.at : best.at;
  return OK;
}

// Of two offsets, the later wins if it is strictly better; or, for the last of equals, unless the earlier is.
static status find_extreme(job *job, bool greatest, bool last, int64_t *offset) {
  if (!job->call->expressions[0]) return find_extreme_number(job, greatest, last, offset);
  const bool earlier_first = greatest != last;
  *offset = KPL_NOT_FOUND;
  return tree_reduce(job,
                     &(fold){.type = TYPE_INT64,
                             .item = "kpl_item = kpl_j;",
                             .join = "const bool kpl_sum_first = (kpl_sum < kpl_item) == kpl_earlier_first;\n"
                                     "const auto x = kpl_a(kpl_sum_first ? kpl_sum : kpl_item);\n"
                                     "const auto y = kpl_a(kpl_sum_first ? kpl_item : kpl_sum);\n"
                                     "if (((bool)($0) != kpl_last) == (kpl_sum < kpl_item)) kpl_sum = kpl_item;",
                             .extra = {ARG_BOOL("kpl_earlier_first", earlier_first), ARG_BOOL("kpl_last", last)}},
                     offset);
}

status run_extreme(job *job) { return find_extreme(job, has_flag(job, NEGATED), false, job->answers); }

status run_extremes(job *job) {
  TRY(find_extreme(job, false, false, &job->answers[0]));
  return find_extreme(job, true, true, &job->answers[1]);
}
