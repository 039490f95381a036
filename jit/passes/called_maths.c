// A call of exp compiles much sooner than its code. But it costs a loop its registers, and gcc cannot vectorise it
// under a condition, or in a loop that it has unrolled. Straight code that calls sin, cos or tan as often has nothing
// to lose, since those are always calls.
#include "jit/passes/called_maths.h"
#include "jit/front/keywords.h"
#include "jit/passes/uniform.h"

static bool may_branch(const node *at) {
  if (at->kind == NODE_CALL) return at->is_algorithm || !*built_in_called(at);
  return at->is_conditional || at->loop || at->kind == NODE_IF || at->kind == NODE_CHOICE || at->kind == NODE_JUMP;
}

bool may_call_exp(const effects *effects) {
  int exponentials = 0, angles = 0;
  FOR_EACH (function, effects->syntax->functions) {
    WALK (at, *function) {
      if (may_branch(at)) return false;
      const char *called = built_in_called(at);
      if (starts_with(called, "__builtin_")) called += strlen("__builtin_");
      if (!*called || !at->child->next || is_uniform(effects, at->child->next)) continue;
      exponentials += is_among("exp expf __expf", called);
      angles += is_among("sin sinf __sinf cos cosf __cosf tan tanf __tanf", called);
      angles += 2 * is_among("sincos sincosf __sincosf", called);
    }
  }
  return angles > 0 && exponentials <= angles;
}
