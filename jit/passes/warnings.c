// A warning that cries wolf is worse than none, so each rule keeps to the forms that are hardly ever meant.
#include "jit/passes/warnings.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"

enum { MAX_WARNINGS = 8 };

typedef struct checker {
  const signature *signature;
  const effects *effects;
  arena *arena;
  remark_list found;
} checker;

static void warn(checker *checker, int token, const char *words) {
  const remark warning = remark_at(&checker->effects->syntax->tokens.items[token], words);
  if (checker->found.count < MAX_WARNINGS) PUSH(checker->arena, &checker->found, warning);
}

// ---- The accumulator ----

static bool reads_accumulator(const effects *effects) {
  int overwrites = 0;
  FOR_EACH (fold, effects->folds) overwrites += fold->kind == FOLD_OVERWRITE;
  return effects->accumulator_mentions > overwrites;
}

static void check_fold(checker *checker, const fold *fold) {
  static const char *const kinds[][2] = {
      [FOLD_SUM] = {"a sum", "kpl.sum"},
      [FOLD_PRODUCT] = {"a product", "kpl.prod"},
      [FOLD_MIN] = {"a minimum", "kpl.min"},
      [FOLD_MAX] = {"a maximum", "kpl.max"},
      [FOLD_AND] = {"an and", "kpl.land or kpl.band"},
      [FOLD_OR] = {"an or", "kpl.lor or kpl.bor"},
      [FOLD_XOR] = {"an exclusive or", "a kpl.reducer of your own"},
  };
  const char *operation = fold->operation;
  if (!operation || fold->agrees || fold->kind == FOLD_OTHER || fold->node->is_dead) return;
  if (fold->kind != FOLD_OVERWRITE) {
    const char *const *kind = kinds[fold->kind];
    warn(checker, fold->node->at,
         arena_printf(checker->arena, "this takes %s, but partial results are joined by kpl.%s: give the launch %s",
                      kind[0], operation, kind[1]));
  } else if (checker->signature->traits.pattern == PATTERN_REDUCE && !checker->signature->traits.team_size &&
             !reads_accumulator(checker->effects) && is_certain(checker->effects, fold->node) &&
             fold->node->child->kind != NODE_SUBSCRIPT) {
    warn(checker, fold->node->at,
         "each item overwrites 'acc', and so drops the items before it: fold it in, as in acc += x");
  }
}

static void check_accumulator(checker *checker, bool has_one_item) {
  const effects *effects = checker->effects;
  const node *body = effects->syntax->body;
  if (!effects->accumulator_mentions && body->child)
    warn(checker, body->first,
         "the body never uses 'acc', so the result is the reducer's identity: fold each item in, as in acc += x");
  FOR_EACH (fold, effects->folds) {
    if (!has_one_item) check_fold(checker, fold);
  }
}

// ---- Scans ----

static void check_scan_stores(checker *checker) {
  bool mentions_final = false;
  WALK (at, checker->effects->syntax->body) mentions_final |= is_named(at, SYMBOL_PROVIDED);
  FOR_EACH (access, checker->effects->accesses) {
    const node *element = access->node, *statement = element;
    if ((element->usage != WRITTEN && element->usage != UPDATED) || element->is_dead) continue;
    while (statement->parent->kind != NODE_BLOCK || statement->parent->parent) statement = statement->parent;
    const bool is_bare = access->is_certain && statement->kind == NODE_EXPRESSION;
    if (mentions_final && !is_bare) continue;
    return warn(checker, element->at,
                arena_printf(checker->arena,
                             "a scan runs its body several times for an item, so this store needs a guard: write if "
                             "(final) %s(...) = ...",
                             access->view->name));
  }
}

// ---- Vector lanes ----

// Whether a variable that lanes add to separately is later read by the member, before it is set again.
static bool is_read_later(const node *body, const node *update) {
  bool is_read = false;
  WALK (at, body) {
    if (at->kind != NODE_NAME || at->symbol != update->symbol || at->first < update->first) continue;
    if (at->usage == ADDRESS_TAKEN) return false;
    if (at->usage == WRITTEN && !at->in_vector_for) break;
    is_read |= !at->in_vector_for && at->usage == USED_AS_VALUE;
  }
  return is_read;
}

static void check_lanes(checker *checker) {
  enum { MOST_VARIABLES = 32 }; // keeps the work linear
  const node *body = checker->effects->syntax->body;
  FOR_EACH (fold, checker->effects->folds) {
    if (fold->node->in_vector_for && !fold->exact_sum)
      warn(checker, fold->node->at,
           "only lane 0's 'acc' counts, so a GPU drops the other lanes' terms: add them in a variable, and then write "
           "acc += kpl_vector_sum(it)");
  }
  FOR_EACH (access, checker->effects->accesses) {
    const node *element = access->node;
    if (element->usage == UPDATED && element->parent->kind != NODE_MEMBER && !element->in_vector_for &&
        !element->in_single)
      warn(checker, element->at, "on a GPU every vector lane makes this update: put it in KPL_MEMBER_SINGLE");
  }
  if (reaches(checker->effects, "kpl_vector_*")) return;
  int tried = 0;
  WALK (at, body) {
    const node *declaration = is_named(at, SYMBOL_VARIABLE) ? at->symbol->declaration : NULL;
    if (!declaration || declaration->in_vector_for || !at->in_vector_for || !is_c_number(at->type)) continue;
    if (may_change(at->usage) && ++tried <= MOST_VARIABLES && is_read_later(body, at))
      warn(checker, at->at,
           arena_printf(checker->arena,
                        "on a GPU each vector lane has its own '%s', with only its share: join them after the loop, as "
                        "with kpl_vector_sum(%s)",
                        at->op, at->op));
  }
}

// ---- Expressions ----

static bool is_written_as(const checker *checker, const node *node, const char *numbers) {
  return node->kind == NODE_LITERAL && is_among(numbers, node->op) &&
         !checker->effects->syntax->tokens.items[node->at].from_macro;
}

static void check_expressions(checker *checker, const node *root, bool is_gpu) {
  WALK (at, root) {
    if (at->kind != NODE_BINARY) continue;
    if (*at->op == '^' && (is_written_as(checker, at->last_child, "2") || is_written_as(checker, at->child, "2 10")))
      warn(checker, at->at,
           "'^' is exclusive or in C, and not a power: write x * x or pow(x, y); or, if you mean it, spell the number "
           "in hexadecimal");
    if (*at->op == '/' && is_written_as(checker, at->child, "1") && is_whole_constant(at) && !at->value.integer)
      warn(checker, at->at, "this divides integers, and so gives 0: write 1.0");
    const bool is_long = at->type->kind == C_FLOATING && at->type->size > 8;
    if (is_gpu && is_long && !at->value.is_known && at->parent->type != at->type)
      warn(checker, at->at, "a GPU works out long double as double, so this differs from a CPU's result");
  }
}

remark_list find_warnings(const signature *signature, const effects *effects, bool is_gpu, bool has_one_item,
                          arena *arena) {
  checker checker = {.signature = signature, .effects = effects, .arena = arena};
  if (signature->traits.pattern != PATTERN_FOR) check_accumulator(&checker, has_one_item);
  if (signature->traits.pattern == PATTERN_SCAN) check_scan_stores(&checker);
  if (signature->traits.vector_length > 1) check_lanes(&checker);
  FOR_EACH (function, effects->syntax->functions) check_expressions(&checker, *function, is_gpu);
  FOR_EACH (declaration, effects->syntax->declarations) {
    if ((*declaration)->is_reached) check_expressions(&checker, *declaration, is_gpu);
  }
  return checker.found;
}
