// An expression is uniform if it is made only of constants, scalars, shapes, elements of views that nothing writes,
// and variables that were given such a value once and for all.
#include "jit/passes/uniform.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"

enum { MAX_STEPS = 256 };

bool is_read_only(const effects *effects, const parameter *view) {
  return is_view(view) && view->traits.exclusive && !effects->arguments[view->number].is_written;
}

static bool holds_throughout(const effects *effects, const node *root, int *steps);

static bool is_uniform_name(const effects *effects, const node *name, int *steps) {
  const symbol *symbol = name->symbol;
  if (name->value.is_known || symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_BUILT_IN) return true;
  if (symbol->kind == SYMBOL_ARGUMENT) return symbol->parameter->kind->is_value || name->usage == USED_FOR_SHAPE;
  // A pointer or an array could lead to what changes.
  const node *value = only_value(symbol);
  return value && is_c_number(symbol->type) && holds_throughout(effects, value, steps);
}

bool is_uniform_operation(const effects *effects, const node *node) {
  switch (node->kind) {
  case NODE_LITERAL:
  case NODE_BINARY:
  case NODE_CHOICE:
  case NODE_CAST:
  case NODE_TYPE:
  case NODE_SUBSCRIPT: return true;
  case NODE_MEMBER: return *node->op == '.';
  case NODE_UNARY: return !strchr("*&", *node->op);
  case NODE_ELEMENT: return is_read_only(effects, node->symbol->parameter);
  case NODE_CALL: return asks_shape(node) || is_among("kpl_min kpl_max min max floor ceil", built_in_called(node));
  default: return false;
  }
}

static bool holds_throughout(const effects *effects, const node *root, int *steps) {
  WALK (at, root) {
    if (++*steps > MAX_STEPS ||
        !(at->kind == NODE_NAME ? is_uniform_name(effects, at, steps) : is_uniform_operation(effects, at)))
      return false;
  }
  return true;
}

bool is_uniform(const effects *effects, const node *expression) {
  int steps = 0;
  return expression->value.is_known || holds_throughout(effects, expression, &steps);
}
