#include "jit/front/operations.h"

static const node *definition_of(const symbol *function) {
  FOR_EACH (declaration, function->declarations) {
    const node *last = (*declaration)->last_child;
    if (last && last->kind == NODE_FUNCTION && last->child) return last->child;
  }
  return NULL;
}

static bool is_index_arithmetic(const node *node) {
  while (node->kind == NODE_BINARY || node->kind == NODE_UNARY) node = node->parent;
  return node->kind == NODE_ELEMENT;
}

static bool is_operation(const node *node) {
  if (node->is_dead || node->is_unevaluated || node->value.is_known) return false;
  if (node->kind == NODE_BINARY || node->kind == NODE_UNARY) return !is_index_arithmetic(node);
  return node->kind == NODE_ELEMENT || node->kind == NODE_CALL || node->kind == NODE_SUBSCRIPT ||
         node->kind == NODE_STEP || node->kind == NODE_ASSIGN || node->kind == NODE_CHOICE;
}

static int count_from(const node *root, int most, int depth) {
  enum { DEEPEST_CALL = 16 };
  if (depth > DEEPEST_CALL) return most + 1;
  int count = 0;
  WALK (at, root) {
    if (!is_operation(at)) continue;
    const node *called =
        at->kind == NODE_CALL && is_named(at->child, SYMBOL_FUNCTION) ? definition_of(at->child->symbol) : NULL;
    count += 1 + (called ? count_from(called, most - count - 1, depth + 1) : 0);
    if (count > most) break;
  }
  return count;
}

int count_operations(const node *root, int most) { return count_from(root, most, 0); }
