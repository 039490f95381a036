// GPUs compile C++, which differs from C in silence in a few places:
//
// - A comparison, a character, an enumerator and ?: have narrower types. That shows only through `auto`, `sizeof` and
//   built-ins that follow their argument's type, so there each is given C's type.
// - An enum is a type of its own, which compilers choose differently. Here it becomes an int, on the host too.
// - Compilers differ over which calls are constant. Where a constant is needed, maths on constants is worked out here.
#include "jit/passes/c_meaning.h"
#include "jit/edits.h"
#include "jit/front/built_ins.h"
#include "jit/front/types.h"

#include <inttypes.h>
#include <math.h>

// ---- Constants ----

// In hexadecimal with no point, so that no digit is lost and no locale matters.
static const char *spell_real(arena *arena, long double real, const char *suffix) {
  const char *sign = signbit(real) ? "-" : "";
  if (isnan(real)) return "NAN";
  if (isinf(real)) return arena_printf(arena, "%sINFINITY", sign);
  int exponent;
  const uint64_t digits = (uint64_t)ldexpl(frexpl(fabsl(real), &exponent), 64);
  return arena_printf(arena, "%s0x%" PRIx64 "p%d%s", sign, digits, exponent - 64, suffix);
}

const char *spell_constant(arena *arena, constant value, const c_type *type) {
  if (is_whole(type)) return arena_printf(arena, "((%s)0x%" PRIx64 "ul)", type->c_name, (uint64_t)value.integer);
  return arena_printf(arena, "((%s)%s)", type->c_name, spell_real(arena, value.real, type->size > 8 ? "L" : ""));
}

// C takes a real number in an integer constant only as a bare literal, which the result of a call is not.
static bool needs_folding(const node *node) {
  const bool truncates = node->kind == NODE_CAST && is_whole(node->type) && node->last_child->type->kind == C_FLOATING;
  return node->must_be_constant && node->value.is_known && (node->kind == NODE_CALL || truncates);
}

// ---- Enums ----

static void make_int(writer *writer, const node *type) {
  const node *holder = type->parent;
  const bool has_list = is(&writer->effects->syntax->tokens.items[type->at], "{");
  const bool stands_alone =
      holder->kind == NODE_DECLARATION && holder->first == type->first && holder->last == type->last + 1;
  if (stands_alone && has_list) return replace_tokens(writer, type->first, type->at - 1, "enum");
  replace_tokens(writer, type->first, type->at - has_list, stands_alone ? "" : "int");
  if (has_list) hoist_enum(writer, type);
}

// ---- Narrow types ----

static bool shows_its_type(const node *expression) {
  const node *parent = expression->parent;
  while (is_op(parent, NODE_BINARY, ",") && parent->last_child == expression) {
    expression = parent;
    parent = parent->parent;
  }
  if (parent->kind == NODE_VARIABLE) return parent->is_auto;
  return parent->kind == NODE_UNEVALUATED ||
         (starts_with(built_in_called(parent), "kpl_") && parent->child != expression);
}

static bool is_int_only_in_c(const node *node) {
  if (node->kind == NODE_BINARY)
    return is_comparison(node) || same_string(node->op, "&&") || same_string(node->op, "||");
  if (node->kind == NODE_LITERAL) return *node->op == '\'';
  if (is_named(node, SYMBOL_BUILT_IN)) return same_string(node->op, "true") || same_string(node->op, "false");
  return is_op(node, NODE_UNARY, "!") || (is_named(node, SYMBOL_ENUMERATOR) && is_whole(node->type));
}

static bool may_be_whole(const node *node) { return is_whole(node->type) || node->type->kind == C_UNKNOWN; }

static void widen(writer *writer, const node *node) {
  const bool is_choice = node->kind == NODE_CHOICE && may_be_whole(node->child->next) && may_be_whole(node->last_child);
  if ((!is_choice && !is_int_only_in_c(node)) || !shows_its_type(node)) return;
  const bool is_known = is_whole(node->type);
  insert_before(writer, node->first,
                is_known ? arena_printf(&writer->arena, "((%s)(", node->type->c_name) : "(KPL_PROMOTED(");
  insert_after(writer, node->last, "))");
}

void keep_c_meaning(writer *writer, const node *root) {
  int folded_through = -1;
  WALK (at, root) {
    if (at == root || at->last <= folded_through) continue;
    if (needs_folding(at)) {
      replace_tokens(writer, at->first, at->last, spell_constant(&writer->arena, at->value, at->type));
      folded_through = at->last;
    }
    if (at->kind == NODE_ENUM && is_whole(at->type)) make_int(writer, at);
    if (writer->schedule->is_gpu) widen(writer, at);
  }
}
