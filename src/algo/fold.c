// Reductions and scans. Sums of numbers go to the engine's own. A reducer's join must have an identity and sees no
// bound names, so any other operation goes through a tree (jit/kernels/bodies/fold_tree.h), whose shape depends only on
// the number of elements.
#include "src/algo/job.h"
#include "src/algo/methods.h"
#include "src/launch/same_bits.h"
#include "src/source.h"

#include <assert.h>

enum { MAX_LEVELS = 20 };

typedef struct tree {
  const kpl_type *type;
  const char *item, *join, *emit; // with no `emit`, it is a reduction, and may take the elements in any order
  const void *seed;
  kpl_arg extra[2];
  kpl_view *nodes;
  int top;
  int64_t counts[MAX_LEVELS], starts[MAX_LEVELS + 1]; // of each level, in `nodes`; level 0 is the elements
} tree;

// In a reduction, siblings lie 2^TREE_SPREAD_BITS apart, so that neighbouring threads read neighbouring elements.
static int64_t spread_at(const tree *tree, int level) {
  return !tree->emit && tree->counts[level] > TREE_FAN << TREE_SPREAD_BITS ? TREE_SPREAD_BITS : 0;
}

static status launch_level(job *job, const tree *tree, int level, bool down) {
  const bool leaves = level == 0, seeded = leaves && tree->seed;
  const int64_t spread = spread_at(tree, level);
  return job_launch(
      job, &(launch_request){.body = kernel_file("bodies/fold_tree.h"),
                             .pieces = {tree->item, tree->join, tree->emit ? tree->emit : ""},
                             .args = {ARG_VIEW("kpl_nodes", tree->nodes),
                                      ARG_CONSTANT("kpl_fan", TREE_FAN),
                                      ARG_INT("kpl_spread", spread),
                                      ARG_INT("kpl_width", tree->counts[level]),
                                      ARG_INT("kpl_children", tree->starts[level]),
                                      ARG_INT("kpl_parents", tree->starts[level + 1]),
                                      ARG_BOOL("kpl_leaves", leaves),
                                      ARG_BOOL("kpl_down", down),
                                      ARG_BOOL("kpl_seeded", seeded),
                                      {"kpl_seed", KPL_ARG_SCALAR, tree->seed ? tree->seed : zero_value, tree->type},
                                      tree->extra[0],
                                      tree->extra[1]},
                             .hi = tree->counts[level + 1]});
}

// Leaves `total` alone if there are no elements. It may be NULL.
static status fold_up(job *job, tree *tree, void *total) {
  tree->counts[0] = job->n;
  int level = 0;
  do {
    assert(level + 2 <= MAX_LEVELS);
    const int64_t count = tree->counts[level], lanes = INT64_C(1) << spread_at(tree, level);
    tree->counts[level + 1] = count / (TREE_FAN * lanes) * lanes + min64(count % (TREE_FAN * lanes), lanes);
    tree->starts[level + 2] = tree->starts[level + 1] + tree->counts[level + 1];
    level++;
  } while (tree->counts[level] > 1);
  tree->top = level;
  TRY(job_temporary(job, tree->type, tree->starts[level + 1], &tree->nodes));
  for (level = 0; level < tree->top; level++) TRY(launch_level(job, tree, level, false));
  return total && job->n ? kpl_view_get(job->engine, tree->nodes, &tree->starts[level], 1, total) : OK;
}

static status scan_down(job *job, const tree *tree) {
  for (int level = tree->top - 1; level >= 0; level--) TRY(launch_level(job, tree, level, true));
  return OK;
}

// Whether the operation is the default, left out or written out.
static bool is_sum(const job *job) {
  if (job->type->kind == KPL_BOOL || !is_number(job->type)) return false;
  if (!job->call->expressions[0]) return true;
  const char *wanted = "x+y";
  for (const char *c = text_string(&job->source[0]->snippet.original); *c; c++)
    if (!is_blank(*c) && *c != *wanted++) return false;
  return !*wanted;
}

static status check_total(job *job, int operation, const kpl_type *terms) {
  if (!is_number(job->type) && !job->call->expressions[operation])
    return REFUSE(job->engine, "the struct %s has no sum: give an expression over x and y", job->type->name);
  if (terms && terms != job->type && !(is_number(terms) && is_number(job->type)))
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
    TRY(fold_up(job, &(tree){.type = job->type, .item = job->algorithm->code, .join = JOIN, .seed = seed}, total));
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
  tree tree = {.type = job->type,
               .item = job->algorithm->code,
               .join = JOIN,
               .emit = "kpl_b(kpl_j) = kpl_exclusive ? kpl_before : kpl_sum;",
               .seed = exclusive && !job->call->values[0] ? zero_value : job->call->values[0],
               .extra = {ARG_BOOL("kpl_exclusive", exclusive)}};
  TRY(fold_up(job, &tree, NULL));
  return scan_down(job, &tree);
}

// A scan of {the runs that have begun, the latest run's total}.
status run_reduce_by_key(job *job) {
  TRY(need_alike(job, 0, 2));
  TRY(need_alike(job, 1, 3));
  TRY(check_total(job, 1, NULL));
  tree tree = {.item =
                   "bool kpl_hit = false;\n"
                   "if (kpl_j > 0) { const auto x = kpl_a(kpl_j - 1); const auto y = kpl_a(kpl_j); kpl_hit = ($0); }\n"
                   "kpl_item.runs = !kpl_hit; kpl_item.total = kpl_b(kpl_j);",
               .join = "const auto x = kpl_sum.total; const auto y = kpl_item.total;\n"
                       "kpl_sum.runs += kpl_item.runs;\n"
                       "if (kpl_item.runs) kpl_sum.total = y; else kpl_sum.total = ($1);",
               .emit = "if (kpl_item.runs) kpl_c(kpl_sum.runs - 1) = kpl_a(kpl_j);\n"
                       "if (kpl_item.runs && kpl_j > 0) kpl_d(kpl_before.runs - 1) = kpl_before.total;\n"
                       "if (kpl_j == kpl_n - 1) kpl_d(kpl_sum.runs - 1) = kpl_sum.total;"};
  TRY(type_record(job->engine, (const char *[]){"runs", "total"}, (const kpl_type *[]){TYPE_INT64, job->type}, 2,
                  &tree.type));
  int64_t root[1 + MAX_STRUCT_BYTES / sizeof(int64_t)] = {0};
  TRY(fold_up(job, &tree, root));
  job->answers[0] = job->answers[1] = root[0];
  TRY(need_room(job, 2, root[0]));
  TRY(need_room(job, 3, root[0]));
  return scan_down(job, &tree);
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
  return fold_up(job,
                 &(tree){.type = TYPE_INT64,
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
