// A name is a built-in if a file of jit/kernels defines it, so adding one there is enough for the front end to accept
// it. A row in the table here also gives its result a type, which lets more kernels be proved safe to optimise.
#include "jit/front/built_ins.h"
#include "base/quad.h"
#include "jit/files.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"
#include "jit/front/lexer.h"
#include "jit/front/types.h"

#include <math.h>
#include <stdio.h>

// ---- Which names there are ----

static const struct {
  const char *name;
  c_kind kind;
  size_t size;
} type_names[] = {
    {"int64_t", C_SIGNED, 8},
    {"int32_t", C_SIGNED, 4},
    {"int16_t", C_SIGNED, 2},
    {"int8_t", C_SIGNED, 1},
    {"uint64_t", C_UNSIGNED, 8},
    {"uint32_t", C_UNSIGNED, 4},
    {"uint16_t", C_UNSIGNED, 2},
    {"uint8_t", C_UNSIGNED, 1},
    {"size_t", C_UNSIGNED, 8},
    {"ptrdiff_t", C_SIGNED, 8},
    {"intptr_t", C_SIGNED, 8},
    {"intmax_t", C_SIGNED, 8},
    {"uintptr_t", C_UNSIGNED, 8},
    {"uintmax_t", C_UNSIGNED, 8},
    {"bool", C_BOOL, 1},
    {"_Bool", C_BOOL, 1},
    {"kpl_half", C_FLOATING, 2},
    {"kpl_complex64", C_COMPLEX, 8},
    {"kpl_complex128", C_COMPLEX, 16},
};

static const c_type *standard_type(const char *name) {
  for (int n = 0; n < COUNT_OF(type_names); n++)
    if (same_string(name, type_names[n].name)) return c_number(type_names[n].kind, type_names[n].size);
  return NULL;
}

bool is_type_word(const char *name) {
  return is_among("char short int long signed unsigned float double", name) || standard_type(name);
}

static const char *constant_text(const char *name) { return macro_in_file("dialect/basics.h", name); }
static bool is_maths(const char *name) { return !is_ours(name) && macro_in_file("builtins/maths.h", name); }
bool is_standard_macro(const char *name) { return !is_ours(name) && (constant_text(name) || is_maths(name)); }

bool may_be_foreign_macro(const char *name) {
  const bool is_reserved = name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
  const bool is_vendors =
      starts_with(name, "CU") || starts_with(name, "HIP") || starts_with(name, "cuda") || starts_with(name, "hip");
  return is_reserved || is_vendors || is_ours(name) || is_standard_macro(name) ||
         is_among("linux unix NULL bool true false auto restrict static_assert assert offsetof memcpy memset", name);
}

// ---- What calls give ----

typedef enum result_rule {
  GIVES_INT,
  GIVES_UINT,
  GIVES_INT64,
  GIVES_UINT64,
  GIVES_FLOAT,
  GIVES_DOUBLE,
  GIVES_SHAPE,   // an int64_t, and touches no element
  GIVES_REAL,    // as in <tgmath.h>
  GIVES_COMPLEX, // the same, but complex
  GIVES_PART,    // the same, but never complex
  GIVES_COMMON,  // the type of the sum of its arguments
  GIVES_FIRST,   // the type of its first argument
  GIVES_ELEMENT, // what its first argument points to or holds
  GIVES_SPAN,    // of its first argument's elements
} result_rule;

typedef struct built_in {
  const char *names;
  result_rule rule;
} built_in;

static const built_in rows[] = {
    {"kpl_extent kpl_begin kpl_end kpl_size kpl_len", GIVES_SHAPE},
    {"kpl_min kpl_max kpl_abs abs kpl_team_sum kpl_team_prod kpl_team_min kpl_team_max kpl_team_scan kpl_vector_sum "
     "kpl_vector_prod kpl_vector_min kpl_vector_max",
     GIVES_COMMON},
    {"kpl_ref kpl_team_broadcast kpl_vector_broadcast", GIVES_FIRST},
    {"kpl_complex conj cexp clog csqrt", GIVES_COMPLEX},
    {"creal cimag cabs carg", GIVES_PART},
    {"kpl_at kpl_atomic_add kpl_atomic_sub kpl_atomic_min kpl_atomic_max kpl_atomic_and kpl_atomic_or kpl_atomic_xor "
     "kpl_atomic_mul kpl_atomic_load kpl_atomic_exchange kpl_atomic_compare_exchange",
     GIVES_ELEMENT},
    {"kpl_slice kpl_subspan kpl_span", GIVES_SPAN},
    {"kpl_league_rank kpl_team_rank kpl_team_size kpl_lower_bound kpl_upper_bound kpl_map_find", GIVES_INT64},
    {"kpl_map_insert kpl_map_erase", GIVES_INT},
    {"isnan isinf isfinite isnormal signbit ilogb ilogbf printf kpl_team_all kpl_team_any kpl_rand_int32 kpl_popcount "
     "kpl_clz kpl_ctz INT32_C",
     GIVES_INT},
    {"labs llabs lround llround lrint llrint lroundf llroundf lrintf llrintf kpl_rand_int64 kpl_rand_below kpl_count "
     "kpl_count_if kpl_team_count kpl_team_count_if kpl_find kpl_find_if kpl_team_find kpl_team_find_if INT64_C",
     GIVES_INT64},
    {"kpl_rand_uint32 UINT32_C", GIVES_UINT},
    {"kpl_rand_uint64 UINT64_C", GIVES_UINT64},
    {"kpl_rand_float", GIVES_FLOAT},
    {"kpl_rand_double kpl_rand_normal nan", GIVES_DOUBLE},
};

// The rest of builtins/maths.h.
static const built_in real_maths = {"", GIVES_REAL}, float_maths = {"", GIVES_FLOAT};

static const built_in *row_for(reader *reader, const word *name) {
  for (const built_in *row = rows; row < rows + COUNT_OF(rows); row++)
    if (is_among(row->names, name->text)) return row;
  if (!is_maths(name->text)) return NULL;
  const bool has_suffix =
      name->text[name->length - 1] == 'f' && is_maths(arena_copy(reader->arena, name->text, name->length - 1));
  return has_suffix ? &float_maths : &real_maths;
}

static const built_in *row_called(const node *call) {
  return *built_in_called(call) ? call->child->symbol->built_in : NULL;
}

bool asks_shape(const node *call) { return row_called(call) && row_called(call)->rule == GIVES_SHAPE; }

// Whether the call is of `name`, or of its form for floats.
static bool calls_maths(const node *call, const char *name) {
  const char *called = built_in_called(call);
  return starts_with(called, name) && same_string(called + strlen(name), row_called(call) == &float_maths ? "f" : "");
}

// clang-format off
#define ROW(name) {#name, name##f128}
static const struct { const char *name; quad (*of)(quad); } unary_maths[] = {
    ROW(sqrt),  ROW(fabs),  ROW(floor), ROW(ceil),  ROW(trunc), ROW(round),  ROW(rint),   ROW(nearbyint), ROW(logb),
    ROW(sin),   ROW(cos),   ROW(tan),   ROW(asin),  ROW(acos),  ROW(atan),   ROW(sinh),   ROW(cosh),      ROW(tanh),
    ROW(asinh), ROW(acosh), ROW(atanh), ROW(exp),   ROW(exp2),  ROW(exp10),  ROW(expm1),  ROW(log),       ROW(log2),
    ROW(log10), ROW(log1p), ROW(cbrt),  ROW(erf),   ROW(erfc),  ROW(tgamma), ROW(lgamma),
};
static const struct { const char *name; quad (*of)(quad, quad); } binary_maths[] = {
    ROW(fmod), ROW(remainder), ROW(copysign), ROW(pow), ROW(atan2), ROW(hypot),
};
// clang-format on

static bool has_function_for_doubles(const char *name, size_t length) {
  for (int n = 0; n < COUNT_OF(unary_maths); n++)
    if (is_word(name, name + length, unary_maths[n].name)) return true;
  for (int n = 0; n < COUNT_OF(binary_maths); n++)
    if (is_word(name, name + length, binary_maths[n].name)) return true;
  static const char *const others[] = {"fmin", "fmax", "fdim", "nextafter"};
  for (int n = 0; n < COUNT_OF(others); n++)
    if (is_word(name, name + length, others[n])) return true;
  return false;
}

bool has_function(const char *name) {
  const size_t length = strlen(name);
  return has_function_for_doubles(name, length) ||
         (name[length - 1] == 'f' && has_function_for_doubles(name, length - 1));
}

static bool is_uncalled(const syntax *syntax, const node *name) {
  return is_named(name, SYMBOL_BUILT_IN) && !is(&syntax->tokens.items[name->at + 1], "(");
}

static bool stands_for_number(const node *name) {
  const node *parent = name->parent;
  switch (parent->kind) {
  case NODE_BINARY:
  case NODE_ELEMENT:
  case NODE_IF:
  case NODE_FOR:
  case NODE_MEMBER:
  case NODE_SUBSCRIPT: return true;
  case NODE_CHOICE: return parent->child == name;
  case NODE_UNARY: return !strchr("&*", *parent->op);
  case NODE_CALL: return parent->child != name && *built_in_called(parent);
  default: return is_c_number(parent->kind == NODE_VARIABLE ? parent->symbol->type : parent->type);
  }
}

bool is_maths_pointer(const syntax *syntax, const node *name) {
  return is_uncalled(syntax, name) && has_function(name->op) && !stands_for_number(name);
}

bool is_function_as_number(const syntax *syntax, const node *name) {
  if (!is_uncalled(syntax, name) || !stands_for_number(name)) return false;
  return is_maths(name->op) || (name->symbol->alias && *name->op >= 'a' && *name->op <= 'z');
}

// The name under which jit/kernels/maths provides a function, from any of its spellings; or "".
static phrase own_name_for(const char *word) {
  if (starts_with(word, "__builtin_")) word += strlen("__builtin_");
  phrase name = {""};
  if (!*word || !is_maths(word)) return name;
  const int length = snprintf(name.text, sizeof name.text, "kpl_own_%s", word);
  if (!file_that_provides(name.text) && name.text[length - 1] == 'f') name.text[length - 1] = '\0';
  return file_that_provides(name.text) ? name : (phrase){""};
}

bool is_own_maths(const char *word) { return *own_name_for(word).text; }

void note_own_maths(reader *reader, const char *word) {
  const phrase name = own_name_for(word);
  if (*name.text) note_word(reader, word_for(reader, name.text));
}

bool is_inexact_maths(const node *at) {
  if (is_own_maths(built_in_called(at))) return at->type->kind == C_FLOATING && at->type->size > sizeof(double);
  if (!is_named(at, SYMBOL_BUILT_IN) || !at->symbol->alias) return false;
  return is_among("builtins/std_special.h builtins/std_vendor_maths.h", file_that_provides(at->symbol->alias)) ||
         is_among("remquo remquof __tanhf __expf __exp10f __logf __log2f __log10f __sinf __cosf __tanf __powf "
                  "__fdividef __sincosf",
                  at->op);
}

bool is_costly_maths(const node *at) {
  return is_own_maths(built_in_called(at)) || is_among("carg cexp clog", built_in_called(at)) || is_inexact_maths(at);
}

// As kpl_min does, it ignores a NaN and puts -0 below +0.
static long double least_of(long double a, long double b) { return a == b && signbit(b) ? b : fminl(a, b); }

static long double rounded_for(const node *call, quad value) {
  if (call->type->size == sizeof(float)) return (float)value;
  return call->type->size == sizeof(double) ? (double)value : (long double)value;
}

// NULL if the call is not of a function that we can work out.
static const quad *fold_maths(const node *call, int count, const long double x[2], quad *result) {
  const char *name = built_in_called(call);
  const bool is_min = same_string(name, "kpl_min") || calls_maths(call, "fmin");
  const bool is_max = same_string(name, "kpl_max") || calls_maths(call, "fmax");
  if (count == 2 && (is_min || is_max)) {
    *result = is_min ? least_of(x[0], x[1]) : -least_of(-x[0], -x[1]);
    return result;
  }
  if (count == 1 && is_among("abs kpl_abs labs llabs", name)) {
    *result = fabsl(x[0]);
    return result;
  }
  for (int n = 0; count == 1 && n < COUNT_OF(unary_maths); n++)
    if (calls_maths(call, unary_maths[n].name)) {
      *result = unary_maths[n].of(x[0]);
      return result;
    }
  for (int n = 0; count == 2 && n < COUNT_OF(binary_maths); n++)
    if (calls_maths(call, binary_maths[n].name)) {
      *result = binary_maths[n].of(x[0], x[1]);
      return result;
    }
  return NULL;
}

// Where C needs a constant, the kernel gets this value. Elsewhere it calls its own exp or the like, which is sure to
// agree only if there is nothing to round.
static void fold_call(node *call, bool needs_constant) {
  const c_type *widest = c_number(C_FLOATING, 16);
  long double x[2];
  quad result;
  int count = 0;
  for (const node *argument = call->child->next; argument; argument = argument->next) {
    const constant value = convert(convert(argument->value, argument->type, call->type), call->type, widest);
    if (!value.is_known || count == 2) return;
    x[count++] = value.real;
  }
  if (!fold_maths(call, count, x, &result)) return;
  const long double rounded = is_whole(call->type) ? (long double)result : rounded_for(call, result);
  if (needs_constant || rounded == result || !is_own_maths(built_in_called(call)))
    call->value = convert((constant){true, .real = rounded}, widest, call->type);
}

static const c_type *type_of_sum(const node *first, bool is_real) {
  const c_type *sum = NULL;
  for (const node *argument = first; argument; argument = argument->next) {
    const c_type *type = is_real && is_whole(argument->type) ? C_DOUBLE : promoted(argument->type);
    sum = sum ? common_type(sum, type) : type;
  }
  return sum ? sum : &unknown_type;
}

static int rank_of_slice(const node *call) {
  int rank = 0;
  EACH_CHILD (pick, call) rank += is_op(pick, NODE_NAME, "KPL_ALL");
  return (int)max64(rank, 1);
}

static const c_type *result_type(arena *arena, const node *call, result_rule rule) {
  const node *first = call->child->next;
  const c_type *of_first = first ? first->type : &unknown_type;
  switch (rule) {
  case GIVES_INT: return C_INT;
  case GIVES_UINT: return c_number(C_UNSIGNED, 4);
  case GIVES_SHAPE:
  case GIVES_INT64: return C_INT64;
  case GIVES_UINT64: return c_number(C_UNSIGNED, 8);
  case GIVES_FLOAT: return c_number(C_FLOATING, 4);
  case GIVES_DOUBLE: return C_DOUBLE;
  case GIVES_REAL: return type_of_sum(first, true);
  case GIVES_COMPLEX: return complex_type(type_of_sum(first, true));
  case GIVES_PART: return real_type(type_of_sum(first, true));
  case GIVES_COMMON: return type_of_sum(first, false);
  case GIVES_FIRST: return is_c_half(of_first) ? C_FLOAT : of_first;
  case GIVES_ELEMENT: return element_type(of_first);
  default: return derive_type(arena, C_REF, element_type(of_first), rank_of_slice(call));
  }
}

static void fold_shape(node *call) {
  const node *view = call->child->next, *dimension = view ? view->next : NULL;
  const parameter *parameter = view && is_named(view, SYMBOL_ARGUMENT) ? view->symbol->parameter : NULL;
  if (!parameter || !parameter->extents) return;
  const char *name = built_in_called(call);
  if (!dimension && parameter->traits.rank == 1 && is_among("kpl_size kpl_len", name))
    call->value = whole_constant(parameter->extents[0]);
  if (!dimension || !is_whole_constant(dimension) || (uint64_t)dimension->value.integer >= parameter->traits.rank)
    return;
  const int64_t begin = parameter->begins[dimension->value.integer],
                extent = parameter->extents[dimension->value.integer];
  call->value = whole_constant(same_string(name, "kpl_extent") ? extent
                               : same_string(name, "kpl_end")  ? begin + extent
                                                               : begin);
}

void type_built_in_call(arena *arena, node *call, bool needs_constant) {
  if (!row_called(call)) return;
  call->type = result_type(arena, call, row_called(call)->rule);
  // The second argument of these is no operand, so they follow their first alone.
  const bool scales = is_among("ldexp scalbn frexp modf", built_in_called(call));
  if (scales && call->child->next)
    call->type = is_whole(call->child->next->type) ? C_DOUBLE : promoted(call->child->next->type);
  fold_call(call, needs_constant);
  if (asks_shape(call)) fold_shape(call);
  const node *first = call->child->next;
  if (first && first->type->kind == C_ARRAY && is_named(first, SYMBOL_ARGUMENT) &&
      is_among("kpl_len kpl_size", built_in_called(call)))
    call->value = whole_constant(first->type->count);
}

// ---- Symbols ----

// A macro of dialect/basics.h that is one number, or that we know by heart.
static void read_constant(reader *reader, symbol *symbol) {
  const char *name = symbol->name->text, *text = constant_text(name);
  node literal = {.type = &unknown_type};
  if (is_among("true false", name)) {
    literal = (node){.type = C_INT, .value = whole_constant(*name == 't')};
  } else if (is_among("INFINITY HUGE_VALF HUGE_VAL NAN", name)) {
    literal.type = c_number(C_FLOATING, same_string(name, "HUGE_VAL") ? 8 : 4);
    literal.value = (constant){true, .real = *name == 'N' ? NAN : INFINITY};
  } else if (text && *text == ' ') {
    const token_list tokens = lex(reader, arena_copy(reader->arena, text, strcspn(text, "\n")));
    if (tokens.count == 2) type_literal(&literal, tokens.items, false);
    const word *other = tokens.count == 2 && tokens.items->kind == TOKEN_WORD ? tokens.items->word : NULL;
    const struct symbol *same = other ? outermost_symbol(reader, tokens.items->word) : NULL;
    if (same) literal = (node){.type = same->type, .value = same->value};
  }
  symbol->type = literal.type;
  symbol->value = literal.value;
}

// Both prefixes have nine characters.
const char *ref_element_name(const char *name, int *rank) {
  const bool is_ref = starts_with(name, "kpl_ref") && name[7] >= '1' && name[7] <= '8' && name[8] == '_';
  *rank = is_ref ? name[7] - '0' : 1;
  return is_ref || starts_with(name, "kpl_span_") ? name + strlen("kpl_span_") : NULL;
}

static bool is_our_type(reader *reader, const char *name) {
  int rank;
  const char *element = ref_element_name(name, &rank);
  if (element) note_name(reader, word_for(reader, element), 0);
  return element || is_among("kpl_rng kpl_pair kpl_acc", name);
}

const char *alias_of(arena *arena, const char *name) {
  const char *alias = arena_printf(arena, "kpl_std_%s", name);
  return file_that_provides(alias) ? alias : NULL;
}

static symbol_kind kind_of(reader *reader, symbol *symbol) {
  const word *name = symbol->name;
  if (standard_type(name->text) || is_our_type(reader, name->text)) return SYMBOL_TYPE;
  if (is_ours(name->text)) return any_file_mentions(name->text) ? SYMBOL_BUILT_IN : SYMBOL_UNDECLARED;
  if (is_standard_macro(name->text)) return SYMBOL_BUILT_IN;
  if (is_among("true false NULL printf memcpy memset __builtin_expect __FILE__ __func__", name->text))
    return SYMBOL_BUILT_IN;
  symbol->alias = alias_of(reader->arena, name->text);
  if (!symbol->alias) return SYMBOL_UNDECLARED;
  return name->length > 2 && same_string(name->text + name->length - 2, "_t") ? SYMBOL_TYPE : SYMBOL_BUILT_IN;
}

symbol *outermost_symbol(reader *reader, word *name) {
  if (name->outermost) return name->outermost;
  symbol *made = NEW(reader->arena, symbol);
  *made = (symbol){.name = name, .type = &unknown_type, .depth = -1};
  name->outermost = made;
  made->kind = kind_of(reader, made);
  if (standard_type(name->text)) made->type = standard_type(name->text);
  if (made->kind != SYMBOL_BUILT_IN) return made;
  made->built_in = row_for(reader, name);
  read_constant(reader, made);
  return made;
}
