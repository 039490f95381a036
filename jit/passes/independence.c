// A parallel loop's items ought to be independent anyway. But a program that gets away with less on one thread must go
// on doing so, and the items of one thread share their local arrays.
#include "jit/passes/independence.h"
#include "jit/front/built_ins.h"

static bool is_own(const affine *index, int dimension) {
  return index->is_known && index->count == 1 && scale_of(index, NULL, dimension) == 1 && !index->is_narrowed;
}

// In some dimension of the view, every access has the item's own index, moved by one constant.
static bool keeps_to_own_part(const effects *effects, const parameter *view, int dimension) {
  for (int d = 0; d < view->traits.rank; d++) {
    const affine *first = NULL;
    bool all_agree = true;
    FOR_EACH (access, effects->accesses) {
      if (access->view != view) continue;
      if (!first) first = &access->indices[d];
      all_agree &= is_own(&access->indices[d], dimension) && access->indices[d].constant == first->constant;
    }
    if (all_agree) return true;
  }
  return false;
}

static bool arguments_are_independent(const signature *signature, const effects *effects, int dimension) {
  FOR_EACH (parameter, signature->parameters) {
    const argument_effect *effect = &effects->arguments[parameter->number];
    if (parameter->kind->role != PLAIN_ROLE) return false;
    if (!effect->is_written) continue;
    if (!is_view(parameter) || effect->escapes || !parameter->traits.exclusive) return false;
    if (!keeps_to_own_part(effects, parameter, dimension)) return false;
  }
  return true;
}

// Whether it is a constant once the short loops around it are unrolled.
static bool is_fixed(const node *index) {
  if (index->value.is_known) return true;
  if (index->kind == NODE_BINARY) return is_fixed(index->child) && is_fixed(index->last_child);
  if (index->kind != NODE_NAME) return false;
  const node *start;
  for (const loop *loop = loop_around(index); loop; loop = loop->outer)
    if (loop->turns && counter_set_by(loop->node->child, &start) == index->symbol) return true;
  return false;
}

// Such a variable ends up in registers, of which each item has its own.
static bool is_private_use(const node *name) {
  const symbol *variable = name->symbol;
  if (variable->declaration && variable->is_shared) return variable->declaration->is_const;
  if (variable->is_shared || variable->is_linked) return false;
  const node *whole = name;
  for (; whole->parent->kind == NODE_SUBSCRIPT || is_op(whole->parent, NODE_MEMBER, "."); whole = whole->parent) {
    if (whole->parent->child != whole) break;
    const bool is_short = whole->next && whole->next->last - whole->next->first < 64;
    if (whole->parent->kind == NODE_SUBSCRIPT && whole->type->kind != C_POINTER && !(is_short && is_fixed(whole->next)))
      return false;
  }
  return whole->usage != ADDRESS_TAKEN || whole->is_unevaluated;
}

static bool has_only_private_state(const node *root) {
  WALK (at, root) {
    if (is_named(at, SYMBOL_VARIABLE) && !is_private_use(at)) return false;
    if (at->kind == NODE_CAST && (at->type->kind == C_POINTER || at->last_child->kind == NODE_BRACES)) return false;
    if (at->is_algorithm || (is_named(at, SYMBOL_FUNCTION) && at->symbol->is_linked)) return false;
  }
  return true;
}

bool items_are_independent(const signature *signature, const effects *effects, int dimension) {
  const kernel_traits *traits = &signature->traits;
  if (traits->pattern != PATTERN_FOR || traits->team_size || traits->checked || traits->steps) return false;
  if (effects->prints || may_fail(effects) || reaches(effects, "kpl_atomic_*") || reaches(effects, "kpl_memory_fence"))
    return false;
  FOR_EACH (declaration, effects->syntax->declarations) {
    if ((*declaration)->is_reached && !has_only_private_state(*declaration)) return false;
  }
  return has_only_private_state(effects->syntax->body) && arguments_are_independent(signature, effects, dimension);
}
