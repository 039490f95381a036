// Each rule gives the words of its objection to a node, or NULL.
#include "jit/front/misuses.h"
#include "jit/front/flow.h"
#include "jit/front/folds.h"
#include "jit/front/keywords.h"
#include "jit/kernels/skeletons/plan.h"

static const parameter *argument_in(const node *node) { return node && node->symbol ? node->symbol->parameter : NULL; }

// ---- A team's reductions and scans ----

static bool is_team_fold(const node *node) { return node && node->kind == NODE_TEAM_FOR && !strstr(node->op, "_FOR"); }

// Whether all who must run the fold could be inside `around`.
static bool admits(const node *around, const node *fold) {
  if (around->kind != NODE_SINGLE && around->kind != NODE_TEAM_FOR) return true;
  return around->kind == NODE_TEAM_FOR && !strstr(around->op, "VECTOR") && strstr(fold->op, "VECTOR");
}

static const char *words_for_fold(arena *arena, const node *fold) {
  const node *statement = fold;
  while (statement->parent->kind == NODE_LABEL) statement = statement->parent;
  if (!has_role(argument_in(fold->child), REDUCER_ROLE) && !is_named(fold->child, SYMBOL_UNDECLARED))
    return arena_printf(arena, "the second thing in %s must be an argument that is a reducer, such as plus = kpl.sum()",
                        fold->op);
  if (statement->parent->kind != NODE_BLOCK)
    return arena_printf(arena, "%s declares its result, so it needs braces around it here", fold->op);
  for (const node *around = fold->parent; around; around = around->parent)
    if (!admits(around, fold))
      return arena_printf(arena, "only some %s reach this %s, since it is inside %s",
                          strstr(fold->op, "VECTOR") ? "lanes" : "members", fold->op, around->op);
  return NULL;
}

static const node *fold_around(const node *node, const char *kind) {
  for (const struct node *around = node->enclosing; around; around = around->enclosing)
    if (is_team_fold(around) && node->first >= around->last_child->first && strstr(around->op, kind)) return around;
  return NULL;
}

static const char *words_for_jump(arena *arena, const node *jump) {
  const node *fold = same_string(jump->op, "break") ? jump->enclosing : fold_around(jump, "");
  if (!is_team_fold(fold) || same_string(jump->op, "continue")) return NULL;
  return arena_printf(arena, "%s cannot be used in %s, which all must finish; `continue` skips an item", jump->op,
                      fold->op);
}

static const char *words_for_change(arena *arena, const node *name) {
  for (const node *fold = fold_around(name, ""); fold; fold = fold_around(fold, ""))
    if (fold->symbol == name->symbol)
      return arena_printf(arena, "the counter '%s' of %s is read-only: change a copy", name->op, fold->op);
  return NULL;
}

// ---- Arguments ----

static bool is_addition_to(const node *update, const node *element) {
  const bool adds = update->kind == NODE_STEP || is_op(update, NODE_ASSIGN, "+=") || is_op(update, NODE_ASSIGN, "-=");
  return adds && update->child == element && update->usage == USED_FOR_EFFECT;
}

static const char *words_for_argument(arena *arena, const node *name) {
  const parameter *argument = argument_in(name);
  const bool is_first_operand = name->parent->kind == NODE_CALL && name->parent->child->next == name;
  switch (argument->kind->role) {
  case SCATTER_ROLE:
    if (name->usage == USED_FOR_SHAPE || (name->kind == NODE_ELEMENT && is_addition_to(name->parent, name)))
      return NULL;
    return arena_printf(
        arena, "'%s' is a scatter, which cannot be read or assigned: only add to it, with += or -=", argument->name);
  case REDUCER_ROLE:
    if (is_team_fold(name->parent) && name->parent->child == name) return NULL;
    return arena_printf(arena, "'%s' is a reducer, which only KPL_TEAM_REDUCE and its kin take", argument->name);
  case MAP_ROLE:
    if (name->kind == NODE_ELEMENT)
      return argument->traits.is_set ? arena_printf(arena, "'%s' is a set, and has no values", argument->name) : NULL;
    if (is_first_operand && starts_with(built_in_called(name->parent), "kpl_map_")) return NULL;
    return arena_printf(arena,
                        "'%s' is a map, which only kpl_map_insert, kpl_map_find, kpl_map_erase and %s(slot) take",
                        argument->name, argument->name);
  case POOL_ROLE:
    if (!fold_around(name, "SCAN")) return NULL;
    return "a scan runs this block twice for an item, so it cannot draw random numbers: draw them beforehand";
  default: return NULL;
  }
}

// ---- Exact sums ----

static const char *words_for_accumulator(const signature *signature, const syntax *syntax, const node *name) {
  const node *part = part_around(name), *update = part->parent;
  if (name->first < syntax->body->first || !exact_sum_in(signature, syntax, part)) return NULL;
  if (part->type->kind != C_FLOATING || !is_addition_to(update, part))
    return "an exact sum has no value until the launch ends, so it cannot be read or assigned: only add to it, with += "
           "or -=";
  return is_c_complex(update->last_child->type) ? "an exact sum takes real terms: combine one for each part" : NULL;
}

// ---- Calls ----

static const char *words_for_call(arena *arena, const node *call) {
  const char *name = built_in_called(call);
  const node *first = call->child->next;
  const bool is_plain_name = first && first->kind == NODE_NAME && first->first == first->at;
  const parameter *container = is_plain_name ? argument_in(first) : NULL;
  int count = -1;
  EACH_CHILD (child, call) count++;
  if (same_string(name, "kpl_abort") && (count < 1 || count > 1 + KPL_MOST_VALUES))
    return arena_printf(arena, "kpl_abort takes a format, and up to %d values", KPL_MOST_VALUES);
  if (first && is_named(first, SYMBOL_UNDECLARED)) return NULL;
  if (same_string(name, "kpl_push") && (!has_role(container, LIST_ROLE) || count != 2))
    return "write kpl_push(list, item), in the body, with an argument that kpl.list made";
  if (!is_among("kpl_map_insert kpl_map_find kpl_map_erase", name)) return NULL;
  if (!has_role(container, MAP_ROLE))
    return arena_printf(arena, "%s is for the body, and first takes an argument that kpl.hash_map made", name);
  const bool takes_value = same_string(name, "kpl_map_insert") && !container->traits.is_set;
  if (count != 2 + takes_value)
    return arena_printf(arena, "write %s(%s, key%s)", name, container->name, takes_value ? ", value" : "");
  return first->next->type->kind == C_FLOATING
             ? "a key must be an integer; a Lua number is a double, so pass kpl.int64(n), or cast it"
             : NULL;
}

void refuse_misuse(reader *reader, const syntax *syntax, const node *node) {
  if (reader->signature->lacks_arguments || node->is_unevaluated) return;
  arena *arena = reader->arena;
  const char *words = NULL;
  if (is_team_fold(node)) words = words_for_fold(arena, node);
  if (node->kind == NODE_JUMP) words = words_for_jump(arena, node);
  if (is_named(node, SYMBOL_VARIABLE) && (node->usage == WRITTEN || node->usage == UPDATED))
    words = words_for_change(arena, node);
  if (is_named(node, SYMBOL_ACCUMULATOR)) words = words_for_accumulator(reader->signature, syntax, node);
  if (argument_in(node)) words = words_for_argument(arena, node);
  if (starts_with(built_in_called(node), "kpl_")) words = words_for_call(arena, node);
  if (words) refuse(reader, &syntax->tokens.items[node->at], words);
}
