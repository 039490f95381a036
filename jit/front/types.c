// The front end needs types for three things: to tell whole numbers from others, to follow indices through conversions,
// and to work out constants. A value is known only where C defines it, so an overflow or a division by zero is unknown.
#include "jit/front/types.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

// ---- Types ----

#define NUMBER(what, bytes, spelling) \
  { .kind = (what), .name = (spelling), .c_name = (spelling), .definition = "", .size = (bytes) }

static const c_type numbers[] = {
    NUMBER(C_SIGNED, 4, "int"),        NUMBER(C_SIGNED, 8, "int64_t"),        NUMBER(C_FLOATING, 8, "double"),
    NUMBER(C_FLOATING, 4, "float"),    NUMBER(C_UNSIGNED, 4, "unsigned"),     NUMBER(C_UNSIGNED, 8, "uint64_t"),
    NUMBER(C_BOOL, 1, "bool"),         NUMBER(C_SIGNED, 1, "int8_t"),         NUMBER(C_SIGNED, 2, "int16_t"),
    NUMBER(C_UNSIGNED, 1, "uint8_t"),  NUMBER(C_UNSIGNED, 2, "uint16_t"),     NUMBER(C_FLOATING, 16, "long double"),
    NUMBER(C_FLOATING, 2, "kpl_half"), NUMBER(C_COMPLEX, 8, "kpl_complex64"), NUMBER(C_COMPLEX, 16, "kpl_complex128"),
};

const c_type unknown_type = {.kind = C_UNKNOWN}, void_type = {.kind = C_VOID};

const c_type *c_number(c_kind kind, size_t size) {
  for (const c_type *type = numbers; type < numbers + COUNT_OF(numbers); type++)
    if (type->kind == kind && type->size == size) return type;
  return &unknown_type;
}

const c_type *derive_type(arena *arena, c_kind kind, const c_type *element, int64_t count) {
  c_type *made = NEW(arena, c_type);
  *made = (c_type){.kind = kind, .element = element, .count = count};
  if (kind == C_ARRAY && count > 0 && count < INT32_MAX && element->size < INT32_MAX)
    made->size = count * element->size;
  return made;
}

const c_type *real_type(const c_type *type) { return is_c_complex(type) ? c_number(C_FLOATING, type->size / 2) : type; }
const c_type *complex_type(const c_type *type) {
  return type->kind == C_FLOATING ? c_number(C_COMPLEX, 2 * type->size) : type;
}

const c_type *promoted(const c_type *type) {
  if (is_c_complex(type)) return type;
  if (is_c_half(type)) return C_FLOAT;
  if (!is_c_number(type)) return &unknown_type;
  return is_whole(type) && type->size < 4 ? C_INT : type;
}

const c_type *common_type(const c_type *a, const c_type *b) {
  if (is_c_complex(a) || is_c_complex(b)) return complex_type(common_type(real_type(a), real_type(b)));
  a = promoted(a);
  b = promoted(b);
  if (!is_c_number(a) || !is_c_number(b)) return &unknown_type;
  if (is_whole(a) != is_whole(b)) return is_whole(a) ? b : a;
  if (a->size != b->size) return a->size > b->size ? a : b;
  return a->kind == C_UNSIGNED ? a : b;
}

const c_type *member_type(const c_type *of, const char *name) {
  for (int n = 0; of->kind == C_STRUCT && n < of->count; n++)
    if (same_string(of->fields[n].name, name)) return of->fields[n].type;
  return &unknown_type;
}

const c_type *receiving_type(const node *node) {
  if (node->kind == NODE_ASSIGN || node->kind == NODE_CAST) return node->type;
  if (node->kind == NODE_VARIABLE) return node->symbol->type;
  if (node->kind != NODE_JUMP) return &unknown_type;
  while (node && node->kind != NODE_FUNCTION) node = node->parent;
  return node ? element_type(node->symbol->type) : &unknown_type;
}

// ---- Constants ----

static const constant unknown_value = {false};

static constant real_constant(long double real, const c_type *type) {
  if (type->size == 4) real = (float)real;
  if (type->size == 8) real = (double)real;
  return (constant){true, .real = real};
}

static long double real_of(constant value, const c_type *type) {
  if (!is_whole(type)) return value.real;
  return type->kind == C_UNSIGNED ? (long double)(uint64_t)value.integer : (long double)value.integer;
}

static constant wrap(uint64_t bits, const c_type *type) {
  const int spare = 64 - 8 * (int)type->size;
  return whole_constant(type->kind == C_SIGNED ? (int64_t)(bits << spare) >> spare : (int64_t)(bits << spare >> spare));
}

constant convert(constant value, const c_type *from, const c_type *to) {
  if (!value.is_known || !is_c_number(from) || !is_c_number(to) || is_c_half(to)) return unknown_value;
  const long double real = real_of(value, from);
  if (to->kind == C_BOOL) return whole_constant(real != 0);
  if (!is_whole(to)) return real_constant(real, to);
  if (is_whole(from)) return wrap(value.integer, to);
  if (!(fabsl(real) < 0x1p63L)) return unknown_value;
  const constant cut = wrap((int64_t)real, to);
  return real_of(cut, to) == truncl(real) ? cut : unknown_value;
}

bool is_true(const node *node) { return real_of(node->value, node->type) != 0; }

#define ARITHMETIC(op, a, b) ((op) == '+' ? (a) + (b) : (op) == '-' ? (a) - (b) : (op) == '*' ? (a) * (b) : (a) / (b))

// A float's result is the same by way of a double, but a double's is not by way of a long double.
static constant fold_reals(char op, long double a, long double b, const c_type *type) {
  if (!strchr("+-*/", op)) return unknown_value;
  return real_constant(type->size > 8 ? ARITHMETIC(op, a, b) : ARITHMETIC(op, (double)a, (double)b), type);
}

static constant fold_wholes(char op, int64_t left, int64_t right, const c_type *type) {
  if (strchr("&|^", op)) return wrap(op == '&' ? left & right : op == '|' ? left | right : left ^ right, type);
  if (right == 0 && op != '+' && op != '-' && op != '*') return unknown_value;
  if (type->kind == C_UNSIGNED) {
    const uint64_t a = left, b = right;
    return wrap(op == '%' ? a % b : ARITHMETIC(op, a, b), type);
  }
  const __int128 a = left, b = right, exact = op == '%' ? a % b : ARITHMETIC(op, a, b);
  const constant result = wrap((uint64_t)exact, type);
  return result.integer == exact ? result : unknown_value;
}

static constant fold_shift(char op, int64_t bits, int64_t by, const c_type *type) {
  if (by < 0 || by >= 8 * (int64_t)type->size) return unknown_value;
  if (op == '<') return wrap((uint64_t)bits << by, type);
  return wrap(type->kind == C_SIGNED ? (uint64_t)(bits >> by) : (uint64_t)bits >> by, type);
}

static bool compare(const char *op, long double a, long double b) {
  if (*op == '=' || *op == '!') return (a == b) == (*op == '=');
  return (*op == '<' ? a < b : a > b) || (op[1] == '=' && a == b);
}

// ---- Literals ----

static void type_real(node *literal, const char *text, size_t length) {
  const locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
  if (!plain) return;
  const char suffix = (char)(text[length - 1] | ' ');
  const size_t size = suffix == 'f' ? 4 : suffix == 'l' ? 16 : 8;
  char *end;
  const long double real = size == 4   ? strtof_l(text, &end, plain)
                           : size == 8 ? strtod_l(text, &end, plain)
                                       : strtold_l(text, &end, plain);
  freelocale(plain);
  if (end != text + length - (size != 8)) return;
  literal->type = c_number(C_FLOATING, size);
  literal->value = (constant){true, .real = real};
}

static void type_integer(node *literal, const char *text, bool in_directive) {
  const bool is_binary = text[0] == '0' && (text[1] | ' ') == 'b';
  char *suffix;
  const uint64_t bits = strtoull(text + 2 * is_binary, &suffix, is_binary ? 2 : 0);
  if (suffix[strspn(suffix, "uUlL")]) return;
  const bool says_unsigned = strpbrk(suffix, "uU"), may_be_unsigned = says_unsigned || text[0] == '0';
  const bool is_long = in_directive || strpbrk(suffix, "lL") || bits > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
  const bool is_too_large = bits > (is_long ? INT64_MAX : INT32_MAX);
  if (is_too_large && !may_be_unsigned) return;
  literal->type = c_number(says_unsigned || is_too_large ? C_UNSIGNED : C_SIGNED, is_long ? 8 : 4);
  literal->value = whole_constant((int64_t)bits);
}

void type_literal(node *literal, const token *token, bool in_directive) {
  const char *text = token->word->text;
  if (token->kind == TOKEN_CHARACTER) {
    literal->type = in_directive ? C_INT64 : C_INT;
    if (token->word->length == 3) literal->value = whole_constant((signed char)text[1]);
  }
  if (token->kind != TOKEN_NUMBER) return;
  const bool is_hex = text[0] == '0' && (text[1] | ' ') == 'x';
  if (strpbrk(text, is_hex ? ".pP" : ".eE"))
    type_real(literal, text, token->word->length);
  else
    type_integer(literal, text, in_directive);
}

// ---- Operators ----

static bool is_shift(const char *op) { return (*op == '<' || *op == '>') && op[1] == *op; }
static bool is_address(const c_type *type) { return type->kind == C_POINTER || type->kind == C_ARRAY; }

bool is_comparison(const node *node) {
  return node->kind == NODE_BINARY && strchr("<>=!", *node->op) && !is_shift(node->op);
}

static void type_unary(arena *arena, node *node) {
  const struct node *operand = node->child;
  const char op = *node->op;
  if (op == '&') node->type = derive_type(arena, C_POINTER, operand->type, 0);
  if (op == '*' && is_address(operand->type)) node->type = element_type(operand->type);
  if (op == '&' || op == '*') return;
  node->type = op == '!' ? C_INT : promoted(operand->type);
  if (!operand->value.is_known) return;
  const constant value = convert(operand->value, operand->type, node->type);
  if (op == '!') node->value = whole_constant(!is_true(operand));
  if (op == '+') node->value = value;
  if (op == '~' && is_whole(node->type)) node->value = wrap(~value.integer, node->type);
  if (op == '-')
    node->value =
        is_whole(node->type) ? fold_wholes(op, 0, value.integer, node->type) : real_constant(-value.real, node->type);
}

static void type_logical(node *node, const struct node *left, const struct node *right) {
  node->type = C_INT;
  if (!left->value.is_known) return;
  const bool is_settled = is_true(left) == (*node->op == '|');
  if (is_settled || right->value.is_known) node->value = whole_constant(is_true(is_settled ? left : right));
}

static void type_binary(arena *arena, node *node) {
  const struct node *left = node->child, *right = left->next;
  const char *op = node->op;
  if (same_string(op, "&&") || same_string(op, "||")) return type_logical(node, left, right);
  if (*op == ',') {
    node->type = is_c_number(right->type) || is_c_complex(right->type) ? right->type : &unknown_type;
    return;
  }
  const c_type *type = is_shift(op) ? promoted(left->type) : common_type(left->type, right->type);
  node->type = is_comparison(node) ? C_INT : type;
  if (strchr("+-", *op) && is_address(left->type) && is_whole(right->type))
    node->type = derive_type(arena, C_POINTER, element_type(left->type), 0);
  const constant a = convert(left->value, left->type, type), b = convert(right->value, right->type, type);
  if (!a.is_known || !b.is_known) return;
  if (is_comparison(node))
    node->value = whole_constant(compare(op, real_of(a, type), real_of(b, type)));
  else if (!is_whole(type))
    node->value = fold_reals(*op, a.real, b.real, type);
  else if (!is_shift(op))
    node->value = fold_wholes(*op, a.integer, b.integer, type);
  else if (is_whole(right->type))
    node->value = fold_shift(*op, a.integer, right->value.integer, type);
}

static void type_choice(node *node) {
  const struct node *condition = node->child, *yes = condition->next, *no = yes->next;
  const bool are_alike = !is_c_number(yes->type) && yes->type->kind == no->type->kind && yes->type->kind != C_ARRAY &&
                         (yes->type == no->type || yes->type->kind == C_REF);
  node->type = are_alike ? yes->type : common_type(yes->type, no->type);
  if (!condition->value.is_known) return;
  const struct node *taken = is_true(condition) ? yes : no;
  node->value = convert(taken->value, taken->type, node->type);
}

void type_operator(arena *arena, node *node) {
  const struct node *first = node->child;
  switch (node->kind) {
  case NODE_UNARY: return type_unary(arena, node);
  case NODE_BINARY: return type_binary(arena, node);
  case NODE_CHOICE: return type_choice(node);
  case NODE_SUBSCRIPT: node->type = is_address(first->type) ? element_type(first->type) : &unknown_type; return;
  case NODE_CAST: node->value = convert(first->next->value, first->next->type, first->type); // fall through
  default: node->type = first->type;
  }
}
