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

// ---- Within one item ----

// Statements, by their first and last tokens.
typedef struct stretch {
  const syntax *syntax;
  int first, last;
} stretch;

static bool lies_in(const stretch *stretch, const node *node) {
  return node->first >= stretch->first && node->last <= stretch->last;
}

// It has one value all through the stretch, or is a constant.
static bool is_steady(const stretch *stretch, const node *index) {
  if (is_fixed(index)) return true;
  if (index->kind == NODE_BINARY) return is_steady(stretch, index->child) && is_steady(stretch, index->last_child);
  if (index->kind != NODE_NAME) return false;
  const node *declaration = index->symbol->declaration;
  if (declaration && lies_in(stretch, declaration)) return false;
  WALK (at, stretch->syntax->body) {
    if (at->symbol == index->symbol && may_change(at->usage) && lies_in(stretch, at)) return false;
  }
  return true;
}

static bool are_spelled_alike(const syntax *syntax, const node *a, const node *b) {
  if (a->last - a->first != b->last - b->first) return false;
  for (int n = 0; n <= a->last - a->first; n++)
    if (syntax->tokens.items[a->first + n].word != syntax->tokens.items[b->first + n].word) return false;
  return true;
}

// Whether it is plain to see if two accesses of a view are to one element.
static bool are_comparable(const stretch *stretch, const node *a, const node *b) {
  const bool only_write = a->usage == WRITTEN && b->usage == WRITTEN;
  for (const node *x = a->child, *y = b->child; x && y; x = x->next, y = y->next) {
    if (only_write && is_fixed(x) && is_fixed(y)) continue;
    if (!is_steady(stretch, x) || !is_steady(stretch, y) || !are_spelled_alike(stretch->syntax, x, y)) return false;
  }
  return true;
}

bool has_no_hidden_dependence(const effects *effects, const node *first, const node *last) {
  enum { MOST_ACCESSES = 256 };
  const stretch stretch = {effects->syntax, first->first, last->last};
  if (effects->accesses.count > MOST_ACCESSES) return false;
  FOR_EACH (write, effects->accesses) {
    if (!may_change(write->node->usage) || !lies_in(&stretch, write->node)) continue;
    if (write->view->type->kind == C_STRUCT) return false;
    FOR_EACH (other, effects->accesses) {
      if (other->view == write->view && lies_in(&stretch, other->node) &&
          !are_comparable(&stretch, write->node, other->node))
        return false;
    }
  }
  return true;
}
