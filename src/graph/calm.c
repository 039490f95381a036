// To skip a test is to run a body on cells whose inputs are rubbish. Nothing uses the results, so that is right as long
// as no value can make the body fault or hang.
#include "src/graph/calm.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"

// It takes the same values in every item.
static bool is_fixed(const node *number) {
  const affine value = affine_of(number);
  int64_t least, most;
  for (int n = 0; n < value.count; n++)
    if (!value.terms[n].loop) return false;
  return value.is_known && offset_range(&value, NULL, &least, &most);
}

static bool is_harmless_loop(const loop *loop) {
  return loop->turns && is_counted(loop) && !loop->may_leave_early && !loop->may_skip && is_fixed(loop->start) &&
         is_fixed(loop->bound);
}

static bool is_harmless_call(const node *call) {
  const char *name = built_in_called(call);
  if (is_named(call->child, SYMBOL_FUNCTION)) return true;
  return is_standard_macro(name) || asks_shape(call) || is_among("kpl_min kpl_max kpl_abs", name);
}

static bool is_harmless_division(const node *division) {
  const node *divisor = division->last_child;
  return division->child->type->kind == C_FLOATING || divisor->type->kind == C_FLOATING ||
         (is_whole_constant(divisor) && divisor->value.integer > 0);
}

static bool is_harmless_node(const node *at) {
  switch (at->kind) {
  case NODE_BINARY:
  case NODE_ASSIGN: return !strchr("/%", *at->op) || is_harmless_division(at);
  case NODE_SUBSCRIPT: return at->child->type->kind == C_ARRAY && !at->is_conditional && is_fixed(at->last_child);
  case NODE_UNARY: return !same_string(at->op, "*");
  case NODE_MEMBER: return !same_string(at->op, "->");
  case NODE_JUMP: return !same_string(at->op, "goto");
  case NODE_CONSTANT: return at->child && at->child->value.is_known;
  case NODE_FOR: return is_harmless_loop(at->loop);
  case NODE_CALL: return is_harmless_call(at);
  default: return true;
  }
}

// It can neither fault nor run on, whatever values it is given.
static bool is_harmless(const node *root) {
  WALK (at, root) {
    if (!is_harmless_node(at)) return false;
  }
  return true;
}

// A task that marches has few operations, so it does not recurse.
static bool takes_rubbish(const grid *grid, const task *task) {
  FOR_EACH (touch, task->touches) {
    for (int d = 0; d < touch->box.rank && field_of(grid, touch->view) < 0; d++)
      if (touch->at[d].index == ANY_PLACE || !touch->is_certain) return false;
  }
  FOR_EACH (declaration, task->effects->syntax->declarations) {
    if ((*declaration)->is_reached && !is_harmless(*declaration)) return false;
  }
  return is_harmless(task->effects->syntax->body);
}

bool runs_anywhere(const grid *grid, const stage *stage) {
  FOR_EACH (touch, stage->task->touches) {
    for (int d = 0; d < touch->box.rank && field_of(grid, touch->view) < 0; d++)
      if (touch->at[d].index != NO_INDEX) return false;
  }
  return !is_thin(grid, stage) && takes_rubbish(grid, stage->task);
}

// The largest part of `calm` that is on one side of `cut`.
static box step_aside(const box *calm, const box *cut) {
  box best = {.rank = calm->rank};
  for (int d = 0; d < calm->rank; d++) {
    box below = *calm, above = *calm;
    below.hi[d] = min64(calm->hi[d], cut->lo[d]);
    above.lo[d] = max64(calm->lo[d], cut->hi[d]);
    if (box_volume(&below) > box_volume(&best)) best = below;
    if (box_volume(&above) > box_volume(&best)) best = above;
  }
  return best;
}

box find_calm(const grid *grid) {
  box calm = box_of_view(grid->fields.items[0]);
  FOR_EACH (field, grid->fields) {
    const box whole = box_of_view(*field);
    calm = box_common(&calm, &whole);
  }
  FOR_EACH (stage, grid->stages) {
    if (is_thin(grid, stage)) continue;
    calm = takes_rubbish(grid, stage->task) ? box_common(&calm, &stage->box) : (box){.rank = grid->rank};
  }
  FOR_EACH (stage, grid->stages) {
    if (is_thin(grid, stage)) calm = step_aside(&calm, &stage->box);
  }
  return calm;
}
