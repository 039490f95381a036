// On a CPU a complex number is C's own, so the compiler would take code that a GPU's refuses, such as a store that
// drops the imaginary part. Here the front end refuses it on every space, in the same words. It also refuses these
// types in code that it cannot parse, since only jit/passes/number_types.c gives them one meaning everywhere.
#include "jit/front/number_rules.h"
#include "jit/front/algorithms.h"
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"

// ---- Which types a kernel has ----

static void note_type(effects *effects, const c_type *type) {
  if (!type) return;
  effects->has_complex |= is_c_complex(type);
  effects->has_half |= is_c_half(type);
  note_type(effects, type->element);
  for (int n = 0; type->kind == C_STRUCT && n < type->count; n++) note_type(effects, type->fields[n].type);
}

static void note_types(const signature *signature, effects *effects) {
  static const char *const complex_names[] = {"kpl_complex*", "kpl_std_creal", "kpl_std_cimag",
                                              "kpl_std_conj", "kpl_std_cabs",  "kpl_std_carg",
                                              "kpl_std_cexp", "kpl_std_clog",  "kpl_std_csqrt"};
  for (int n = 0; n < COUNT_OF(complex_names); n++) effects->has_complex |= reaches(effects, complex_names[n]);
  effects->has_half |= reaches(effects, "kpl_half");
  FOR_EACH (parameter, signature->parameters) note_type(effects, parameter->type);
  FOR_EACH (type, signature->structs) note_type(effects, *type);
  FOR_EACH (ref, signature->refs) note_type(effects, ref->element);
  note_type(effects, signature->accumulator);
}

// ---- What complex numbers cannot do ----

#define NO_ORDER "complex numbers have no order: compare cabs(z), creal(z) or cimag(z)"

#define DROPS "this would drop the imaginary part of a complex number: write creal(z), or store it in a complex type"
#define NOT_REAL "this takes real numbers, and not a complex one: write creal(z) or cimag(z)"

static bool has_complex_child(const node *parent) {
  EACH_CHILD (child, parent) {
    if (is_c_complex(child->type)) return true;
  }
  return false;
}

static const char *objection_to_store(const syntax *syntax, const c_type *type, const node *value);

// The field that `.name =` picks for an item in braces, or else `next`. It is -1 after a longer designator.
static int field_for(const syntax *syntax, const c_type *type, const node *item, int next) {
  const token *before = &syntax->tokens.items[item->first - 1];
  if (is(before, "{") || is(before, ",")) return next;
  if (!is(before - 2, ".") || (!is(before - 3, "{") && !is(before - 3, ","))) return -1;
  for (int n = 0; n < type->count; n++)
    if (is(before - 1, type->fields[n].name)) return n;
  return -1;
}

// It stops where inner braces are left out.
static const char *objection_to_fields(const syntax *syntax, const c_type *type, const node *braces) {
  int n = -1;
  EACH_CHILD (item, braces) {
    n = field_for(syntax, type, item, n + 1);
    if (n < 0 || n >= type->count) break;
    const c_type *field = type->fields[n].type;
    const char *objection = objection_to_store(syntax, field, item);
    if (objection || (item->kind != NODE_BRACES && !is_c_number(field) && !is_c_complex(field))) return objection;
  }
  return NULL;
}

static const char *objection_to_store(const syntax *syntax, const c_type *type, const node *value) {
  if (value->kind != NODE_BRACES) return is_c_number(type) && is_c_complex(value->type) ? DROPS : NULL;
  if (is_c_complex(type) && value->child != value->last_child)
    return "braces do not make a complex number from its parts: write kpl_complex(re, im)";
  if (type->kind == C_STRUCT) return objection_to_fields(syntax, type, value);
  const char *objection = NULL;
  for (const node *item = value->child; item && !objection; item = item->next)
    objection = objection_to_store(syntax, type->kind == C_ARRAY ? type->element : type, item);
  return objection;
}

// Whether an algorithm needs a comparison, and the call ends before it.
static bool takes_default_order(const node *call) {
  const char *name = algorithm_name(built_in_called(call));
  for (const algorithm_form *form = algorithm_forms; call->is_algorithm && form->name; form++) {
    const char *order = form->operands && same_string(form->name, name) ? strstr(form->operands, "[<") : NULL;
    if (order) return !nth_child(call, 1 + (int)(order - form->operands));
  }
  return false;
}

// Whether an algorithm would write a complex value, or the elements of a complex span, to a real span.
static bool writes_complex_to_real(const node *call) {
  const char *name = algorithm_name(built_in_called(call));
  if (!call->is_algorithm || starts_with(name, "transform") || same_string(name, "sort_by_key")) return false;
  const algorithm_form *form = algorithm_forms;
  while (form->name && !same_string(form->name, name)) form++;
  bool has_complex = false, writes_real = false;
  int place = 1;
  for (const char *letter = form->operands; letter && *letter && nth_child(call, place); letter++) {
    if (*letter == '[') continue;
    const c_type *type = nth_child(call, place)->type;
    const bool is_value = strchr("vo", *letter) || starts_with(name, "generate");
    has_complex |= is_c_complex(strchr("rw", *letter) ? element_type(type) : is_value ? type : &unknown_type);
    writes_real |= *letter == 'w' && is_c_number(element_type(type));
    place += operand_width(form, *letter);
  }
  return has_complex && writes_real;
}

static const char *objection_to_arguments(const syntax *syntax, const node *call) {
  const char *name = built_in_called(call), *objection = NULL;
  const node *first = call->child->next;
  if (is_named(call->child, SYMBOL_FUNCTION)) {
    const symbol *function = call->child->symbol;
    int n = 0;
    for (const node *value = first; value && !objection && n < function->takes.count; value = value->next)
      objection = objection_to_store(syntax, function->takes.items[n++], value);
    return objection;
  }
  if (starts_with(name, "kpl_map_") && first->next && is_c_complex(first->next->type)) return NOT_REAL;
  if (starts_with(name, "kpl_atomic_") || is_among("kpl_push kpl_map_insert", name))
    return is_c_number(element_type(first->type)) && has_complex_child(call) ? DROPS : NULL;
  if (is_among("kpl_team_broadcast kpl_vector_broadcast", name))
    return first->next && is_c_complex(first->next->type) ? NOT_REAL : NULL;
  const bool takes_reals =
      asks_shape(call) || starts_with(name, "kpl_rand_") ||
      is_among("kpl_abort printf kpl_complex kpl_at kpl_slice kpl_subspan kpl_span kpl_popcount kpl_clz kpl_ctz", name);
  if (takes_reals && has_complex_child(call)) return NOT_REAL;
  return writes_complex_to_real(call) ? DROPS : NULL;
}

static const char *objection_to_call(const syntax *syntax, const node *call) {
  const char *name = built_in_called(call);
  const node *first = call->child->next;
  if (!first) return NULL;
  if (starts_with(name, "kpl_atomic_") && is_c_complex(element_type(first->type))) {
    if (is_among("kpl_atomic_min kpl_atomic_max", name)) return NO_ORDER;
    return is_among("kpl_atomic_add kpl_atomic_sub", name)
               ? NULL
               : "the only atomics on a complex number are kpl_atomic_add and kpl_atomic_sub";
  }
  if (is_c_complex(element_type(first->type)) && takes_default_order(call)) return NO_ORDER;
  const bool orders = is_among("kpl_min kpl_max kpl_team_min kpl_team_max kpl_vector_min kpl_vector_max", name);
  return orders && is_c_complex(call->type) ? NO_ORDER : objection_to_arguments(syntax, call);
}

static const char *objection_to(const syntax *syntax, const node *node) {
  const struct node *first = node->child, *last = node->last_child;
  switch (node->kind) {
  case NODE_BINARY:
    return is_comparison(node) && strchr("<>", *node->op) && (is_c_complex(first->type) || is_c_complex(last->type))
               ? NO_ORDER
               : NULL;
  case NODE_ASSIGN:
  case NODE_VARIABLE:
  case NODE_JUMP: return last ? objection_to_store(syntax, receiving_type(node), last) : NULL;
  case NODE_CAST: return last->kind == NODE_BRACES ? objection_to_store(syntax, node->type, last) : NULL;
  case NODE_CALL: return objection_to_call(syntax, node);
  case NODE_ELEMENT:
  case NODE_LISTED:
  case NODE_SUBSCRIPT: return has_complex_child(node) ? NOT_REAL : NULL;
  case NODE_TEAM_FOR: {
    const struct node *lo = strstr(node->op, "_FOR") ? first : first->next;
    return is_c_complex(lo->type) || is_c_complex(lo->next->type) ? NOT_REAL : NULL;
  }
  case NODE_UNARY: return *node->op == '~' && is_c_complex(first->type) ? "'~' takes integers: write conj(z)" : NULL;
  case NODE_MEMBER:
    return is_c_complex(first->type) ? "a complex number has no fields: write creal(z) or cimag(z)" : NULL;
  default: return NULL;
  }
}

static void check_complex_numbers(reader *reader, const node *root) {
  WALK (at, root) {
    const char *objection = objection_to(reader->effects->syntax, at);
    if (objection) refuse(reader, &reader->effects->syntax->tokens.items[at->at], objection);
  }
}

// ---- The whole ----

// A mistake that the front end has seen is the likelier cause.
static void refuse_unparsed(reader *reader) {
  effects *effects = reader->effects;
  effects->is_refused = true;
  effects->doubt.words = arena_printf(reader->arena, "kpl does not read %s, and must read all of a kernel that has %s",
                                      effects->doubt.words, effects->has_complex ? "its complex numbers" : "halves");
  if (effects->mistakes.count) effects->doubt = effects->mistakes.items[0];
}

void apply_number_rules(reader *reader) {
  effects *effects = reader->effects;
  if (reader->signature->lacks_arguments) return;
  note_types(reader->signature, effects);
  if (!effects->syntax && (effects->has_complex || effects->has_half)) refuse_unparsed(reader);
  if (!effects->syntax || !effects->has_complex) return;
  FOR_EACH (function, effects->syntax->functions) check_complex_numbers(reader, *function);
  FOR_EACH (declaration, effects->syntax->declarations) {
    if ((*declaration)->is_reached) check_complex_numbers(reader, *declaration);
  }
}
