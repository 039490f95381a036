#include "jit/front/operations.h"
#include "jit/front/built_ins.h"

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
  if (node->value.is_known) return false;
  if (node->kind == NODE_BINARY || node->kind == NODE_UNARY) return !is_index_arithmetic(node);
  return node->kind == NODE_ELEMENT || node->kind == NODE_CALL || node->kind == NODE_SUBSCRIPT ||
         node->kind == NODE_STEP || node->kind == NODE_ASSIGN || node->kind == NODE_CHOICE;
}

static bool calls_by_pointer(const node *node) {
  return node->kind == NODE_CALL && !is_named(node->child, SYMBOL_FUNCTION) && !*built_in_called(node);
}

static bool is_long_built_in(const node *node) {
  return is_costly_maths(node) || node->is_algorithm || starts_with(built_in_called(node), "kpl_rand");
}

// A function counts wherever it is named, since an algorithm calls the one that it is given.
static int count_from(const node *root, int most, int long_call, int depth) {
  enum { DEEPEST_CALL = 16 };
  if (depth > DEEPEST_CALL) return most + 1;
  int count = 0;
  WALK (at, root) {
    if (at->is_dead || at->is_unevaluated) continue;
    if (calls_by_pointer(at)) return most + 1;
    if (is_operation(at)) count += 1 + (depth > 0 && is_long_built_in(at) ? long_call : 0);
    const node *called = is_named(at, SYMBOL_FUNCTION) ? definition_of(at->symbol) : NULL;
    if (called) count += (int)max64(count_from(called, most - count, long_call, depth + 1), 1);
    if (count > most) break;
  }
  return count;
}

int count_operations(const node *root, int most) { return count_from(root, most, 0, 0); }

int count_inlined_operations(const node *root, int most) {
  enum { LONG_CALL = 60 };
  return count_from(root, most, LONG_CALL, 0);
}
