// Follows sums, constant factors, conversions and variables that never change. A conversion that could wrap, as to an
// unsigned int or to a narrower type, makes the index unknown.
#include "jit/front/affine.h"
#include "jit/front/types.h"

enum { FURTHEST = 1 << 30, MAX_STEPS = 64 };

static const affine unknown = {false};

static bool is_near(int64_t n) { return n >= -FURTHEST && n <= FURTHEST; }

static bool add_term(affine *sum, term more) {
  int n = 0;
  while (n < sum->count && (sum->terms[n].loop != more.loop || sum->terms[n].dimension != more.dimension)) n++;
  if (n == MAX_TERMS) return false;
  if (n < sum->count) more.scale += sum->terms[n].scale;
  if (n == sum->count) sum->count++;
  sum->terms[n] = more;
  if (more.scale == 0) sum->terms[n] = sum->terms[--sum->count];
  return is_near(more.scale);
}

// a + scale * b
static affine combine(affine a, int64_t scale, affine b) {
  if (!a.is_known || !b.is_known) return unknown;
  a.constant += scale * b.constant;
  a.is_narrowed |= b.is_narrowed;
  for (int n = 0; n < b.count; n++)
    if (!add_term(&a, (term){b.terms[n].loop, b.terms[n].dimension, scale * b.terms[n].scale})) return unknown;
  return is_near(a.constant) ? a : unknown;
}

static affine converted(affine value, const c_type *from, const c_type *to) {
  if (!is_c_integer(to) || !is_whole(from)) return unknown;
  if (to->size == 8) return value;
  if (to->size < 4 || to->kind == C_UNSIGNED) return unknown;
  value.is_narrowed |= from->size > to->size;
  return value;
}

const node *only_value(const symbol *variable) {
  if (variable->kind != SYMBOL_VARIABLE || variable->is_changed || variable->is_shared || !variable->declaration)
    return NULL;
  return variable->declaration->child;
}

static affine read(const node *node, int *steps);

static affine read_name(const node *name, int *steps) {
  const symbol *symbol = name->symbol;
  if (symbol->kind == SYMBOL_INDEX)
    return (affine){.is_known = true, .count = 1, .terms = {{NULL, symbol->dimension, 1}}};
  for (const loop *loop = loop_around(name); loop; loop = loop->outer) {
    const bool is_inside = name->first > loop->node->mark;
    if (loop->counter == symbol && is_counted(loop) && is_inside)
      return (affine){.is_known = true, .count = 1, .terms = {{loop, 0, 1}}};
  }
  const node *value = only_value(symbol);
  return value ? converted(read(value, steps), value->type, symbol->type) : unknown;
}

static affine read_binary(const node *node, int *steps) {
  const affine zero = {.is_known = true};
  const affine left = read(node->child, steps), right = read(node->last_child, steps);
  if (*node->op != '*') return combine(left, *node->op == '+' ? 1 : -1, right);
  if (!left.is_known || !right.is_known || (left.count && right.count)) return unknown;
  affine product = left.count ? combine(zero, right.constant, left) : combine(zero, left.constant, right);
  product.is_narrowed = left.is_narrowed || right.is_narrowed;
  return product;
}

static affine read(const node *node, int *steps) {
  if (is_whole_constant(node))
    return is_near(node->value.integer) ? (affine){true, .constant = node->value.integer} : unknown;
  if (++*steps > MAX_STEPS || !is_c_integer(node->type)) return unknown;
  if (node->kind == NODE_NAME) return read_name(node, steps);
  if (node->kind == NODE_CAST) return converted(read(node->last_child, steps), node->last_child->type, node->type);
  // An unsigned int's arithmetic wraps too soon.
  if (node->type->kind == C_UNSIGNED && node->type->size < 8) return unknown;
  if (node->kind == NODE_UNARY && strchr("+-", *node->op))
    return combine((affine){.is_known = true}, *node->op == '+' ? 1 : -1, read(node->child, steps));
  return node->kind == NODE_BINARY && strchr("+-*", *node->op) ? read_binary(node, steps) : unknown;
}

affine affine_of(const node *index) {
  int steps = 0;
  return read(index, &steps);
}

bool offset_range(const affine *index, const loop *except, int64_t *least, int64_t *most) {
  *least = *most = index->constant;
  for (const term *term = index->terms; term < index->terms + index->count; term++) {
    int64_t first, last;
    if (!term->loop || term->loop == except) continue;
    if (!constant_range(term->loop, &first, &last)) return false;
    *least += min64(term->scale * first, term->scale * last);
    *most += max64(term->scale * first, term->scale * last);
  }
  return index->is_known && is_near(*least) && is_near(*most);
}

int64_t scale_of(const affine *index, const loop *loop, int dimension) {
  for (const term *term = index->terms; term < index->terms + index->count; term++)
    if (term->loop == loop && (loop || term->dimension == dimension)) return term->scale;
  return 0;
}
