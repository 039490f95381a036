// An integer reducer may join in any order, which is faster, but only if the body folds as the reducer joins. `acc +=
// x` with a floating-point x does not: it truncates at each step. Whatever is not recognised here keeps the fixed
// order.
#include "jit/front/folds.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"

enum { LONGEST_MATCH = 256 }; // tokens

typedef struct matcher {
  const syntax *syntax;
  const node *target; // acc, or a part of it
  const node *term;   // what is folded in; NULL for ++ and --
  int mentions;
} matcher;

// ---- Which part ----

static bool is_part(const node *node) { return node->kind == NODE_SUBSCRIPT || is_op(node, NODE_MEMBER, "."); }

// Follows the members and subscripts of `part` along a leaf's path, and returns what is left of that; or NULL.
static const char *follow(const syntax *syntax, const node *part, const char *path) {
  if (!is_part(part)) return path;
  path = follow(syntax, part->child, path);
  if (!path) return NULL;
  if (part->kind == NODE_SUBSCRIPT) return *path == '[' ? strchr(path, ']') + 1 : NULL;
  const word *member = syntax->tokens.items[part->at + 1].word;
  if (*path != '.' || !starts_with(path + 1, member->text)) return NULL;
  path += 1 + member->length;
  return strchr(".[", *path) ? path : NULL;
}

static const char *operation_on(const signature *signature, const syntax *syntax, const node *target) {
  FOR_EACH (leaf, signature->leaves) {
    const bool is_pair = leaf->operation && same_string(leaf->operation, "minmax") && target->kind == NODE_MEMBER;
    const char *rest = follow(syntax, is_pair ? target->child : target, leaf->path);
    if (rest && !*rest && !leaf->owner)
      return is_pair ? syntax->tokens.items[target->at + 1].word->text : leaf->operation;
  }
  return NULL;
}

const node *part_around(const node *name) {
  while (is_part(name->parent) && name->parent->child == name) name = name->parent;
  return name;
}

const reducer_leaf *exact_sum_in(const signature *signature, const syntax *syntax, const node *part) {
  FOR_EACH (leaf, signature->leaves) {
    if (is_exact_sum(leaf) && follow(syntax, part, leaf->path)) return leaf;
  }
  return NULL;
}

// ---- Which way ----

static bool has_effect(const node *node) {
  const bool is_pure_call =
      node->kind != NODE_CALL ||
      (*built_in_called(node) && !strstr(built_in_called(node), "rand") &&
       !starts_with(built_in_called(node), "kpl_map_") && !strstr(built_in_called(node), "atomic"));
  return node->kind == NODE_ASSIGN || node->kind == NODE_STEP || !is_pure_call;
}

// Whether two expressions are written alike, and so have one value.
static bool are_same(const syntax *syntax, const node *a, const node *b) {
  if (a->last - a->first > LONGEST_MATCH) return false;
  const node *other = b;
  WALK (at, a) {
    if (!other || at->kind != other->kind || at->symbol != other->symbol || has_effect(at)) return false;
    if (at->op != other->op || !at->child != !other->child || (at != a && !at->next != !other->next)) return false;
    if (at->kind == NODE_MEMBER && syntax->tokens.items[at->at + 1].word != syntax->tokens.items[other->at + 1].word)
      return false;
    if (at->kind == NODE_TYPE && at->type != other->type) return false;
    other = next_in_walk(b, other);
  }
  return !other;
}

// Of two operands, one must be the target, and the other is the term.
static bool match_pair(matcher *matcher, const node *a, const node *b) {
  const bool is_first = are_same(matcher->syntax, matcher->target, a);
  if (!is_first && !are_same(matcher->syntax, matcher->target, b)) return false;
  matcher->term = is_first ? b : a;
  matcher->mentions++;
  return true;
}

static fold_kind kind_of_operator(const char *op) {
  static const char operators[] = "+-*/&|^";
  static const fold_kind kinds[] = {FOLD_SUM, FOLD_SUM, FOLD_PRODUCT, FOLD_PRODUCT, FOLD_AND, FOLD_OR, FOLD_XOR};
  const char *found = strchr(operators, *op);
  return found ? kinds[found - operators] : FOLD_OTHER;
}

// `term` replaces the target when the comparison of the two comes out as `when`.
static fold_kind match_comparison(matcher *matcher, const node *test, const node *term, bool when) {
  if (!is_comparison(test) || !strchr("<>", *test->op) || !match_pair(matcher, test->child, test->last_child))
    return FOLD_OTHER;
  const bool keeps_less = ((matcher->term == test->child) == (*test->op == '<')) == when;
  if (!are_same(matcher->syntax, matcher->term, term)) matcher->mentions = 0;
  return keeps_less ? FOLD_MIN : FOLD_MAX;
}

// acc + a - b, in which the target is the first operand of all.
static fold_kind match_chain(matcher *matcher, const node *value) {
  const fold_kind kind = kind_of_operator(value->op);
  const node *first = value;
  while (first->kind == NODE_BINARY && kind_of_operator(first->op) == kind &&
         (kind == FOLD_SUM || first->op == value->op))
    first = first->child;
  const bool commutes = !strchr("-/", *value->op);
  if (!match_pair(matcher, first, commutes ? value->last_child : first)) return FOLD_OTHER;
  matcher->term = value; // its type is whole only if every operand's is
  return kind;
}

static fold_kind match_value(matcher *matcher, const node *value) {
  const char *called = built_in_called(value);
  const bool is_min = is_among("kpl_min fmin fminf min", called), is_max = is_among("kpl_max fmax fmaxf max", called);
  if ((is_min || is_max) && nth_child(value, 2) && match_pair(matcher, nth_child(value, 1), nth_child(value, 2))) {
    if (*called == 'f') matcher->term = value;
    return is_min ? FOLD_MIN : FOLD_MAX;
  }
  if (value->kind == NODE_BINARY && kind_of_operator(value->op) != FOLD_OTHER) return match_chain(matcher, value);
  if (value->kind != NODE_CHOICE || !match_pair(matcher, nth_child(value, 1), nth_child(value, 2))) return FOLD_OTHER;
  return match_comparison(matcher, value->child, matcher->term, matcher->term == nth_child(value, 1));
}

// The `if` whose one branch is this assignment alone, or NULL.
static const node *guard_of(const node *assignment) {
  const node *statement = assignment->parent;
  if (statement->kind != NODE_EXPRESSION) return NULL;
  const node *block = statement->parent;
  if (block->kind == NODE_BLOCK && block->child == block->last_child) statement = block;
  const node *guard = statement->parent;
  return guard && guard->kind == NODE_IF && nth_child(guard, 1) == statement && statement->next->kind == NODE_EMPTY
             ? guard
             : NULL;
}

static bool mentions_accumulator(const node *root) {
  WALK (at, root) {
    if (is_named(at, SYMBOL_ACCUMULATOR)) return true;
  }
  return false;
}

static fold_kind match(matcher *matcher, const node *assignment) {
  const node *value = matcher->target->next;
  matcher->term = value;
  if (!same_string(assignment->op, "=")) return kind_of_operator(assignment->op);
  if (mentions_accumulator(value)) return match_value(matcher, value);
  const node *guard = guard_of(assignment);
  const fold_kind guarded = guard ? match_comparison(matcher, guard->child, value, true) : FOLD_OTHER;
  return guarded == FOLD_OTHER ? FOLD_OVERWRITE : guarded;
}

// ---- The verdict ----

static bool agrees(const char *operation, fold_kind kind) {
  static const char *const reducers[] = {
      [FOLD_SUM] = "sum exact_sum lor", [FOLD_PRODUCT] = "prod land", [FOLD_MIN] = "min land",
      [FOLD_MAX] = "max lor",           [FOLD_AND] = "band land",     [FOLD_OR] = "bor lor"};
  return (int)kind < COUNT_OF(reducers) && reducers[kind] && is_among(reducers[kind], operation);
}

static bool holds_every(const c_type *whole, const c_type *part) {
  if (part->kind == C_BOOL) return true;
  return whole->kind == part->kind ? whole->size >= part->size : whole->kind == C_SIGNED && whole->size > part->size;
}

static bool is_exact(const matcher *matcher, const fold *fold) {
  const node *term = matcher->term;
  const bool divides = *fold->node->op == '/' || (term && is_op(term, NODE_BINARY, "/") && fold->kind == FOLD_PRODUCT);
  if (!fold->agrees || divides || fold->node->usage != USED_FOR_EFFECT || (term && !is_whole(term->type))) return false;
  if (fold->kind == FOLD_MIN || fold->kind == FOLD_MAX) return holds_every(matcher->target->type, term->type);
  // A bool takes only the operators that it is joined by; and bits only those that work on each bit.
  if (matcher->target->type->kind == C_BOOL) return fold->kind == FOLD_AND || fold->kind == FOLD_OR;
  return !term || term->kind != NODE_BINARY || term->op[1] != *term->op || !mentions_accumulator(term);
}

bool read_fold(const signature *signature, const syntax *syntax, const node *assignment, fold *fold) {
  const node *whole = assignment->child;
  for (int depth = 0; is_part(whole) && depth < LONGEST_MATCH; depth++) whole = whole->child;
  if (!is_named(whole, SYMBOL_ACCUMULATOR)) return false;
  matcher matcher = {syntax, assignment->child, .mentions = 1};
  *fold = (struct fold){.node = assignment,
                        .kind = match(&matcher, assignment),
                        .operation = operation_on(signature, syntax, assignment->child),
                        .exact_sum = exact_sum_in(signature, syntax, assignment->child)};
  fold->mentions = matcher.mentions;
  fold->agrees = fold->operation && agrees(fold->operation, fold->kind);
  fold->is_exact = is_exact(&matcher, fold);
  const node *value = matcher.target->next;
  fold->is_extreme = fold->agrees && is_op(assignment, NODE_ASSIGN, "=") && assignment->usage == USED_FOR_EFFECT &&
                     is_among("kpl_min kpl_max", built_in_called(value)) && value->type->kind == C_FLOATING &&
                     matcher.target->type->kind == C_FLOATING && value->type->size == matcher.target->type->size;
  return true;
}
