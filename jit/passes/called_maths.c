// A call of a prebuilt function compiles much sooner than its code. But under a condition, gcc can neither vectorise a
// call nor lift it out of a loop. So a kernel makes such calls only where that loses nothing.
#include "jit/passes/called_maths.h"
#include "base/tunables.h"
#include "jit/front/affine.h"
#include "jit/front/keywords.h"
#include "jit/passes/uniform.h"

enum { MAX_STEPS = 256 };

static bool calls_one_of(const char *names, const node *at) {
  const char *called = built_in_called(at);
  if (starts_with(called, "__builtin_")) called += strlen("__builtin_");
  return *called && at->child->next && is_among(names, called);
}

// How many of sin, cos and tan a node calls.
static int angles_in(const node *at) {
  if (calls_one_of("sincos sincosf __sincosf", at)) return 2;
  return calls_one_of("sin sinf __sinf cos cosf __cosf tan tanf __tanf", at);
}

static bool calls_other_code(const node *at) {
  return at->kind == NODE_CALL && (at->is_algorithm || !*built_in_called(at));
}

static bool may_be_skipped(const node *at) { return at->is_conditional || at->loop; }

// ---- sin, cos and tan, which never vectorise under a condition ----

// Whether the expression is plainly made from the loop's counter; or with no loop, from the fastest index.
static bool changes_with(const node *expression, const loop *loop, int fastest, int *steps) {
  WALK (at, expression) {
    if (++*steps > MAX_STEPS) break;
    if (at->kind != NODE_NAME || !at->symbol) continue;
    const symbol *symbol = at->symbol;
    if (loop ? symbol == loop->counter : symbol->kind == SYMBOL_INDEX && symbol->dimension == fastest) return true;
    const node *value = symbol->declaration ? symbol->declaration->child : NULL;
    if (value && changes_with(value, loop, fastest, steps)) return true;
  }
  return false;
}

static bool may_be_unrolled(const loop *loop) {
  int64_t first, last;
  if (loop->turns || loop->is_unrolled) return true;
  return constant_range(loop, &first, &last) && (uint64_t)last - (uint64_t)first < SHORT_LOOP_TURNS;
}

// Whether gcc could lift an angle's own code out of a loop, where it could not lift a call.
static bool may_lose_lifting(const effects *effects, const node *call, int fastest) {
  if (is_certain(effects, call)) return false;
  const loop *loop = loop_around(call);
  while (loop && may_be_unrolled(loop)) loop = loop->outer; // its counter is then a constant
  int steps = 0;
  return !changes_with(call->child->next, loop, fastest, &steps);
}

// We do not follow what a library's function is given. So if a library has angles, all of it must be sure to run.
bool may_call_sin(const effects *effects, int fastest) {
  if (reaches(effects, "kpl_std_cexp")) return false; // its angles are under a condition
  bool body_has_angles = false, library_has_angles = false, may_skip_library = false;
  FOR_EACH (declaration, effects->syntax->declarations) {
    if (!(*declaration)->is_reached) continue;
    WALK (at, *declaration) {
      library_has_angles |= angles_in(at) > 0;
      may_skip_library |= may_be_skipped(at);
    }
  }
  FOR_EACH (function, effects->syntax->functions) {
    WALK (at, *function) {
      if (angles_in(at) && may_lose_lifting(effects, at, fastest)) return false;
      body_has_angles |= angles_in(at) > 0;
      may_skip_library |= calls_other_code(at) && !is_certain(effects, at);
    }
  }
  return library_has_angles ? !may_skip_library : body_has_angles;
}

// ---- exp, whose own code vectorises anywhere ----

// Whether the node needs its child's value whenever it runs.
static bool is_operand(const node *child) {
  const node *parent = child->parent;
  if (parent->kind == NODE_BINARY) return !is_among("&& || ,", parent->op);
  if (parent->kind == NODE_CHOICE) return child == parent->child;
  return parent->kind == NODE_UNARY || parent->kind == NODE_CAST || *built_in_called(parent);
}

// The largest expression that always needs the node's value.
static const node *formula_of(const node *at) {
  while (is_operand(at)) at = at->parent;
  return at;
}

static int varying_angles_in(const effects *effects, const node *at) {
  return angles_in(at) && !is_uniform(effects, at->child->next) ? angles_in(at) : 0;
}

// gcc moves a formula as a whole, and with an angle it is lost to vectorising under a condition anyway.
static bool is_beside_angle(const effects *effects, const node *call) {
  const node *formula = formula_of(call);
  WALK (at, formula) {
    if (varying_angles_in(effects, at) && formula_of(at) == formula) return true;
  }
  return false;
}

// gcc moves a call under a condition if only that branch needs its value.
static bool is_always_needed(const effects *effects, const node *value, int *steps) {
  if (++*steps > MAX_STEPS || !is_certain(effects, value) || loop_around(value)) return false;
  const node *user = formula_of(value)->parent;
  if (user->kind == NODE_IF) return true;
  if (user->kind == NODE_ASSIGN) return user->child->kind == NODE_ELEMENT || is_named(user->child, SYMBOL_ACCUMULATOR);
  if (user->kind != NODE_VARIABLE || !only_value(user->symbol)) return false;
  WALK (at, user->parent->parent) {
    if (at->kind == NODE_NAME && at->symbol == user->symbol && is_always_needed(effects, at, steps)) return true;
  }
  return false;
}

// A call costs a loop its registers too. So there must be as many calls for angles already.
bool may_call_exp(const effects *effects) {
  int exponentials = 0, angles = 0, steps = 0;
  bool is_straight = true, may_lose_vectors = false, has_certain_angle = false, has_uncertain_exp = false;
  FOR_EACH (function, effects->syntax->functions) {
    WALK (at, *function) {
      if (calls_other_code(at)) return false;
      is_straight &= !may_be_skipped(at) && at->kind != NODE_JUMP;
      angles += varying_angles_in(effects, at);
      has_certain_angle |= angles_in(at) && is_certain(effects, at);
      if (!calls_one_of("exp expf __expf", at)) continue;
      has_uncertain_exp |= !is_certain(effects, at);
      const bool varies = !is_uniform(effects, at->child->next);
      exponentials += varies;
      may_lose_vectors |= !(varies && is_beside_angle(effects, at)) && !is_always_needed(effects, at, &steps);
    }
  }
  may_lose_vectors |= has_uncertain_exp && has_certain_angle; // the angle beside it may only repeat that one
  return angles > 0 && exponentials <= angles && (is_straight || !may_lose_vectors);
}
