// One walk, from the top down. A node starts with its parent's context, which its place in the parent then changes.
// Whatever is in doubt counts as conditional, and as having its address taken.
#include "jit/front/flow.h"
#include "jit/front/built_ins.h"
#include "jit/front/types.h"

// ---- What an expression is used for ----

static bool is_atomic_address(const node *address) {
  const node *call = address->parent;
  return starts_with(built_in_called(call), "kpl_atomic_") && call->child->next == address;
}

static usage usage_in_call(const node *call, const node *argument) {
  if (argument == call->child)
    return argument->kind == NODE_LISTED && !call->is_algorithm ? call->usage : USED_AS_VALUE;
  if (argument == call->child->next && asks_shape(call)) return USED_FOR_SHAPE;
  // Our inner macros, and those that we do not know, may assign to what they are given.
  const bool is_unknown = is_named(call->child, SYMBOL_UNDECLARED) || starts_with(built_in_called(call), "KPL_");
  return is_unknown ? ADDRESS_TAKEN : USED_AS_VALUE;
}

static usage usage_in(const node *parent, const node *child) {
  const bool is_first = child == parent->child;
  switch (parent->kind) {
  case NODE_EXPRESSION: return USED_FOR_EFFECT;
  case NODE_FOR: return child == nth_child(parent, 2) ? USED_FOR_EFFECT : USED_AS_VALUE;
  case NODE_ASSIGN: return !is_first ? USED_AS_VALUE : same_string(parent->op, "=") ? WRITTEN : UPDATED;
  case NODE_STEP: return UPDATED;
  case NODE_CALL: return usage_in_call(parent, child);
  case NODE_UNARY: return *parent->op != '&' ? USED_AS_VALUE : is_atomic_address(parent) ? UPDATED : ADDRESS_TAKEN;
  case NODE_CAST: return parent->type->kind == C_VOID ? USED_FOR_EFFECT : USED_AS_VALUE;
  case NODE_GENERIC: return ADDRESS_TAKEN;
  // C++ can assign through these two.
  case NODE_CHOICE: return is_first ? USED_AS_VALUE : parent->usage;
  case NODE_BINARY: return *parent->op != ',' ? USED_AS_VALUE : is_first ? USED_FOR_EFFECT : parent->usage;
  // To change a part is to update the whole.
  case NODE_MEMBER:
    if (*parent->op != '.') return USED_AS_VALUE;
    return parent->type->kind == C_UNKNOWN ? ADDRESS_TAKEN : parent->usage == WRITTEN ? UPDATED : parent->usage;
  case NODE_SUBSCRIPT:
    if (child->type->kind != C_ARRAY) return USED_AS_VALUE;
    return !is_first ? ADDRESS_TAKEN : parent->usage == WRITTEN ? UPDATED : parent->usage;
  default: return USED_AS_VALUE;
  }
}

static void find_usage(node *at) {
  at->usage = usage_in(at->parent, at);
  // An array that is not subscripted stands for its address.
  if (at->type->kind == C_ARRAY && at->parent->kind != NODE_SUBSCRIPT && at->usage != USED_FOR_SHAPE)
    at->usage = ADDRESS_TAKEN;
}

// ---- Whether it runs ----

static void enter_branch(node *branch, const node *condition, bool when) {
  // Each item of a scan has a final run.
  const bool is_final = is_named(condition, SYMBOL_PROVIDED) && same_string(condition->op, "final");
  if (is_final && when) return;
  const bool is_taken = condition->value.is_known && is_true(condition) == when;
  branch->is_conditional |= !is_taken;
  branch->is_dead |= condition->value.is_known && !is_taken;
}

static void find_context(node *at) {
  node *parent = at->parent;
  const bool is_first = at == parent->child;
  at->is_unevaluated = parent->is_unevaluated;
  at->is_dead = parent->is_dead;
  at->is_conditional = parent->is_conditional;
  at->must_be_constant = parent->must_be_constant;
  at->in_vector_for = parent->in_vector_for;
  at->in_single = parent->in_single;
  at->enclosing = parent->enclosing;
  switch (parent->kind) {
  case NODE_IF:
  case NODE_CHOICE:
    if (!is_first) enter_branch(at, parent->child, at->next != NULL);
    break;
  case NODE_BINARY:
    if (!is_first && (same_string(parent->op, "&&") || same_string(parent->op, "||")))
      enter_branch(at, parent->child, *parent->op == '&');
    break;
  case NODE_CALL:
    at->is_conditional |=
        parent->is_algorithm || strstr(built_in_called(parent), "assert") || at->usage == ADDRESS_TAKEN;
    break;
  case NODE_GENERIC: at->is_conditional = true; break;
  case NODE_UNEVALUATED:
    // The length of a variable array is worked out even here.
    at->is_unevaluated = at->kind != NODE_TYPE;
    at->is_conditional = true;
    break;
  case NODE_CONSTANT: at->must_be_constant = true; break;
  case NODE_VARIABLE: at->must_be_constant |= parent->is_static; break;
  case NODE_SINGLE: at->is_conditional = at->in_single = true; break;
  case NODE_SWITCH:
  case NODE_FOR:
  case NODE_TEAM_FOR:
    if (!is_first) at->enclosing = parent;
    // Only the statement of a `for` may be sure to run, which depends on its bounds.
    at->is_conditional |= !is_first && (parent->kind != NODE_FOR || at->next);
    at->in_vector_for |= !at->next && parent->kind == NODE_TEAM_FOR && strstr(parent->op, "VECTOR");
    break;
  default: break;
  }
}

// ---- Loops ----

loop *loop_around(const node *node) {
  const struct node *around = node->enclosing;
  while (around && !around->loop) around = around->enclosing;
  return around ? around->loop : NULL;
}

static bool names(const node *node, const symbol *symbol) { return node->kind == NODE_NAME && node->symbol == symbol; }
static bool is_one(const node *node) { return is_whole_constant(node) && node->value.integer == 1; }

static bool adds_one(const node *step, const symbol *counter) {
  if ((step->kind != NODE_STEP && step->kind != NODE_ASSIGN) || !names(step->child, counter)) return false;
  const node *value = step->child->next;
  if (!value) return *step->op == '+';
  if (same_string(step->op, "+=")) return is_one(value);
  if (!same_string(step->op, "=") || !is_op(value, NODE_BINARY, "+")) return false;
  const node *left = value->child, *right = left->next;
  return (names(left, counter) && is_one(right)) || (is_one(left) && names(right, counter));
}

const symbol *counter_set_by(const node *statement, const node **start) {
  const node *last = statement->last_child;
  if (statement->kind == NODE_DECLARATION) {
    if (!last || last->kind != NODE_VARIABLE || last->is_static) return NULL;
    // `int j = 0, n = kpl_size(x)` counts with the first.
    last = statement->child;
    while (last->kind != NODE_VARIABLE) last = last->next;
    *start = last->child;
    // A later initialiser might change it.
    for (const node *other = last->next; other; other = other->next)
      WALK (at, other) {
        if (at->kind == NODE_NAME && at->symbol == last->symbol) return NULL;
      }
    return last->child ? last->symbol : NULL;
  }
  if (!last || !is_op(last, NODE_ASSIGN, "=") || !is_named(last->child, SYMBOL_VARIABLE)) return NULL;
  *start = last->last_child;
  return last->child->symbol->is_shared ? NULL : last->child->symbol;
}

static void read_header(loop *loop) {
  const node *test = nth_child(loop->node, 1);
  const symbol *counter = counter_set_by(loop->node->child, &loop->start);
  if (!counter || !is_c_integer(counter->type) || counter->type->size < 4) return;
  if (!is_comparison(test) || !adds_one(test->next, counter)) return;
  const node *left = test->child, *right = left->next;
  const bool is_mirrored = !names(left, counter);
  if (is_mirrored && !names(right, counter)) return;
  loop->bound = is_mirrored ? left : right;
  loop->is_inclusive = test->op[1] == '=' && *test->op != '!';
  // From 0, `!=` ends where `<` does, or else overflows.
  const bool stops_at =
      *test->op == '!' && is_whole(loop->bound->type) && is_whole_constant(loop->start) && !is_true(loop->start);
  if (stops_at || *test->op == (is_mirrored ? '>' : '<')) loop->counter = counter;
}

static void open_loop(arena *arena, node *at) {
  loop *made = NEW(arena, loop);
  *made = (loop){.node = at, .outer = loop_around(at), .is_unrolled = is_op(at->parent, NODE_HINT, "KPL_UNROLL")};
  at->loop = made;
  if (made->outer) made->outer->holds_loop = true;
  if (is_op(at, NODE_FOR, "for")) read_header(made);
}

bool constant_range(const loop *loop, int64_t *first, int64_t *last) {
  enum { FURTHEST = 1 << 30 };
  if (!is_counted(loop) || !is_whole_constant(loop->start) || !is_whole_constant(loop->bound)) return false;
  const int64_t start = loop->start->value.integer, bound = loop->bound->value.integer;
  const bool has_unsigned = loop->counter->type->kind == C_UNSIGNED || loop->start->type->kind == C_UNSIGNED ||
                            loop->bound->type->kind == C_UNSIGNED;
  const int64_t least = has_unsigned ? 0 : -FURTHEST;
  if (start < least || bound < least || start > FURTHEST || bound > FURTHEST) return false;
  *first = start;
  *last = bound - !loop->is_inclusive;
  return *first <= *last;
}

static void note_jump(const node *jump) {
  loop *loop = loop_around(jump);
  if (same_string(jump->op, "continue")) {
    if (loop) loop->may_skip = true;
  } else if (same_string(jump->op, "break")) {
    if (jump->enclosing && jump->enclosing->loop) jump->enclosing->loop->may_leave_early = true;
  } else {
    for (; loop; loop = loop->outer) loop->may_leave_early = true;
  }
}

// A jump to a label enters the loops around it, past their starts.
static void note_label(const node *label) {
  const bool is_case = same_string(label->op, "case") || same_string(label->op, "default");
  for (const node *around = label->enclosing; around && (around->loop || !is_case); around = around->enclosing)
    if (around->loop) around->loop->is_spoilt = true;
}

static void note_change(const node *name) {
  symbol *symbol = name->symbol;
  symbol->is_changed = true;
  symbol->is_address_taken |= name->usage == ADDRESS_TAKEN || is_op(name->parent, NODE_UNARY, "&");
  for (loop *loop = loop_around(name); loop; loop = loop->outer)
    if (loop->counter == symbol && name->parent != nth_child(loop->node, 2)) loop->is_spoilt = true;
}

void trace_flow(arena *arena, node *root) {
  WALK (at, root) {
    at->is_reached = true;
    if (at != root) {
      find_usage(at);
      find_context(at);
    }
    if (at->kind == NODE_FOR || at->kind == NODE_TEAM_FOR) open_loop(arena, at);
    if (at->kind == NODE_JUMP) note_jump(at);
    if (at->kind == NODE_LABEL) note_label(at);
    if (at->kind == NODE_NAME && may_change(at->usage) && !at->is_unevaluated) note_change(at);
  }
}
