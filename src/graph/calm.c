// To skip a test is to run a body on cells whose inputs are rubbish. Nothing uses the results, so that is right as long
// as no value can make the body fault or hang.
#include "src/graph/calm.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"

// It can neither fault nor run on, whatever values it is given.
static bool is_harmless(const node *root, bool is_library) {
  WALK (at, root) {
    const bool divides = (at->kind == NODE_BINARY || at->kind == NODE_ASSIGN) && strchr("/%", *at->op);
    if (divides && at->child->type->kind != C_FLOATING && at->last_child->type->kind != C_FLOATING &&
        !(is_whole_constant(at->last_child) && at->last_child->value.integer > 0))
      return false;
    if (at->kind == NODE_SUBSCRIPT && (!affine_of(at->last_child).is_known || at->is_conditional)) return false;
    if (is_op(at, NODE_UNARY, "*") || is_op(at, NODE_MEMBER, "->") || at->is_algorithm) return false;
    if (at->kind == NODE_FOR && !nth_child(at, 1)->value.is_known &&
        !(at->loop->turns && is_counted(at->loop) && affine_of(at->loop->start).is_known &&
          affine_of(at->loop->bound).is_known))
      return false;
    if (is_library && at->kind == NODE_CALL && !*built_in_called(at)) return false;
    if (starts_with(built_in_called(at), "kpl_") && !asks_shape(at) &&
        !is_among("kpl_min kpl_max kpl_abs", built_in_called(at)))
      return false;
  }
  return true;
}

static bool takes_rubbish(const grid *grid, const task *task) {
  FOR_EACH (touch, task->touches) {
    for (int d = 0; d < touch->box.rank && field_of(grid, touch->view) < 0; d++)
      if (touch->at[d].index == ANY_PLACE || !touch->is_certain) return false;
  }
  FOR_EACH (declaration, task->effects->syntax->declarations) {
    if ((*declaration)->is_reached && !is_harmless(*declaration, true)) return false;
  }
  return is_harmless(task->effects->syntax->body, false);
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
