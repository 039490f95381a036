// An item is brief if nothing that it reaches can repeat more than a few times: it has no goto, no recursion, no
// algorithm, and no loop but a short one between constants.
#include "jit/passes/brevity.h"
#include "jit/front/flow.h"

enum { MOST_COUNTS = 32 };

static bool is_short(const loop *loop) {
  int64_t first, last;
  return loop && !loop->holds_loop && constant_range(loop, &first, &last) && (uint64_t)last - first < MOST_COUNTS;
}

// A cycle of calls must name a function whose definition has not ended yet.
static bool may_recurse(const node *name) {
  FOR_EACH (declaration, name->symbol->declarations) {
    if ((*declaration)->last >= name->first) return true;
  }
  return name->symbol->is_linked;
}

static bool may_repeat(const node *root) {
  WALK (at, root) {
    if ((at->kind == NODE_FOR || at->kind == NODE_TEAM_FOR) && !is_short(at->loop)) return true;
    if (at->is_algorithm || is_op(at, NODE_JUMP, "goto")) return true;
    if (is_named(at, SYMBOL_FUNCTION) && may_recurse(at)) return true;
  }
  return false;
}

bool is_brief(const effects *effects) {
  if (!is_understood(effects)) return false;
  FOR_EACH (function, effects->syntax->functions) {
    if (may_repeat(*function)) return false;
  }
  FOR_EACH (declaration, effects->syntax->declarations) {
    if ((*declaration)->is_reached && may_repeat(*declaration)) return false;
  }
  return true;
}
