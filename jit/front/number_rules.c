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

static const char *objection_to_store(const c_type *type, const node *value) {
  if (value->kind != NODE_BRACES)
    return is_c_number(type) && is_c_complex(value->type)
               ? "this would drop the imaginary part of a complex number: write creal(z), or store it in a complex type"
               : NULL;
  if (is_c_complex(type) && value->child != value->last_child)
    return "braces do not make a complex number from its parts: write kpl_complex(re, im)";
  const char *objection = NULL;
  for (const node *item = value->child; item && !objection && type->kind == C_ARRAY; item = item->next)
    objection = objection_to_store(type->element, item);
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

static const char *objection_to_call(const node *call) {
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
  return orders && is_c_complex(call->type) ? NO_ORDER : NULL;
}

static const char *objection_to(const node *node) {
  const struct node *first = node->child, *last = node->last_child;
  switch (node->kind) {
  case NODE_BINARY:
    return is_comparison(node) && strchr("<>", *node->op) && (is_c_complex(first->type) || is_c_complex(last->type))
               ? NO_ORDER
               : NULL;
  case NODE_ASSIGN:
  case NODE_VARIABLE:
  case NODE_JUMP: return last ? objection_to_store(receiving_type(node), last) : NULL;
  case NODE_CAST: return last->kind == NODE_BRACES ? objection_to_store(node->type, last) : NULL;
  case NODE_CALL: return objection_to_call(node);
  case NODE_MEMBER:
    return is_c_complex(first->type) ? "a complex number has no fields: write creal(z) or cimag(z)" : NULL;
  default: return NULL;
  }
}

static void check_complex_numbers(reader *reader, const node *root) {
  WALK (at, root) {
    const char *objection = objection_to(at);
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
