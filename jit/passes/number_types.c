// A CPU's compiler has complex numbers and halves of its own, and a GPU's gets structs with operators. Neither means
// quite what kpl promises, so:
//
// - Each read of a half is cast to float.
// - On a CPU, complex arithmetic becomes calls of the formulas that a GPU's operators call. Where the front end
//   does not know an operand's type, the macro that it writes there lets the compiler choose. `auto` is steered round a
//   fault of gcc's that dialect/complex_host.h describes.
// - On a GPU, both sides of a complex ?: are cast to the type that C gives it.
#include "jit/passes/number_types.h"
#include "jit/edits.h"
#include "jit/front/types.h"

static void wrap(writer *writer, const node *node, const char *opening, const char *closing) {
  insert_before(writer, node->first, opening);
  insert_after(writer, node->last, closing);
}

static void cast(writer *writer, const node *node, const c_type *type) {
  wrap(writer, node, arena_printf(&writer->arena, "((%s)(", type->c_name), "))");
}

// ---- Halves ----

// sizeof and typeof see the half itself. A reducer's name has the type of its result, but no value.
static bool is_read(const node *node) {
  if (node->symbol && has_role(node->symbol->parameter, REDUCER_ROLE)) return false;
  return node->kind < NODE_BRACES && node->usage == USED_AS_VALUE && node->parent->kind != NODE_UNEVALUATED;
}

static void edit_half(writer *writer, const node *node) {
  if (is_read(node)) cast(writer, node, C_FLOAT);
  // In `h += n`, C would first round the integer to a half.
  const bool updates = node->kind == NODE_ASSIGN && *node->op != '=';
  if (updates && node->last_child->type->kind != C_FLOATING) wrap(writer, node->last_child, "(1.0f * (", "))");
}

// ---- Complex numbers ----

static bool may_be_complex(const node *node) { return is_c_complex(node->type) || node->type->kind == C_UNKNOWN; }
static bool may_be_number(const node *node) { return is_c_number(node->type) || may_be_complex(node); }

// Its type is unknown, though its struct's is not. It has no address.
static bool is_bit_field(const node *node) {
  if (node->kind != NODE_MEMBER || node->type->kind != C_UNKNOWN) return false;
  return (*node->op == '.' ? node->child->type : element_type(node->child->type))->kind == C_STRUCT;
}

static bool needs_formula(const node *node) {
  if ((node->kind != NODE_BINARY && node->kind != NODE_ASSIGN) || !strchr("+-*/", *node->op)) return false;
  const struct node *left = node->child, *right = node->last_child;
  if (left->kind == NODE_ELEMENT && has_role(left->symbol->parameter, SCATTER_ROLE)) return false;
  if (node->is_unevaluated || !may_be_number(left) || !may_be_number(right)) return false;
  const bool are_both_complex = is_c_complex(left->type) && is_c_complex(right->type);
  if (are_both_complex && strchr("+-", *node->op) &&
      (node->kind == NODE_BINARY || left->type->size == right->type->size))
    return false;
  // A call is no constant. What works on each part by itself can stay; the rest must fail, and not give other bits.
  if (node->must_be_constant) return are_both_complex || (*node->op == '/' && is_c_complex(right->type));
  if (node->kind == NODE_ASSIGN) return may_be_complex(left) && !is_bit_field(left);
  return may_be_complex(left) || may_be_complex(right);
}

// a * b becomes KPL_OPERATE(*, product, (a), (b)), and a *= b becomes KPL_OPERATE_ON(*, product, (a), (b)).
static void call_formula(writer *writer, const node *node) {
  const char op = *node->op;
  const char *formula = op == '+' ? "sum" : op == '-' ? "difference" : op == '*' ? "product" : "quotient";
  insert_before(
      writer, node->child->first,
      arena_printf(&writer->arena, "KPL_OPERATE%s(%c, %s, (", node->kind == NODE_ASSIGN ? "_ON" : "", op, formula));
  replace_token(writer, node->at, "), (");
  insert_after(writer, node->last_child->last, "))");
}

static void edit_complex_on_host(writer *writer, const node *node) {
  const bool runs = !node->must_be_constant && !node->is_unevaluated && node->kind < NODE_BRACES;
  if (runs && node->parent->is_auto && may_be_complex(node)) wrap(writer, node, "KPL_UNQUALIFIED((", "))");
  if (needs_formula(node)) call_formula(writer, node);
}

static void edit_complex_on_gpu(writer *writer, const node *node) {
  if (node->kind != NODE_CHOICE || !is_c_complex(node->type)) return;
  cast(writer, node->child->next, node->type);
  cast(writer, node->last_child, node->type);
}

void edit_number_types(writer *writer, const node *root) {
  const effects *effects = writer->effects;
  if (!effects->has_half && !effects->has_complex) return;
  WALK (at, root) {
    if (at == root) continue;
    if (is_c_half(at->type)) edit_half(writer, at);
    if (effects->has_complex) (writer->schedule->is_gpu ? edit_complex_on_gpu : edit_complex_on_host)(writer, at);
  }
}
