// Libraries that bring structs and constants. A constant is a macro, defined just before the library's text.
#include "base/numbers.h"
#include "jit/front/types.h"
#include "jit/passes/c_meaning.h"
#include "src/data/type.h"
#include "src/names.h"
#include "src/source.h"

#include <inttypes.h>

// A plain literal, so that #if can read it.
static void put_integer(const kpl_type *type, const void *value, text *out) {
  uint64_t bits = 0;
  memcpy(&bits, value, type->size);
  const uint64_t sign = UINT64_C(1) << (8 * type->size - 1);
  const bool is_negative = type->kind == KPL_SIGNED && bits & sign;
  const char *is_long = type->size == 8 ? "l" : "",
             *is_unsigned = type->kind == KPL_UNSIGNED && type->size >= 4 ? "u" : "";
  if (is_negative)
    text_printf(out, "(-%" PRIu64 "%s - 1)", ~(bits | -sign), is_long);
  else
    text_printf(out, "%" PRIu64 "%s%s", bits, is_unsigned, is_long);
}

static void put_real(const kpl_type *type, const void *value, text *out) {
  arena arena = {0};
  const constant real = {true, .real = number_format_of(type->kind, type->size)->to_double(value)};
  text_put(out, spell_constant(&arena, real, promoted(c_number(C_FLOATING, type->size))));
  out->failed |= arena.failed;
  arena_free(&arena);
}

static void put_number(const kpl_type *type, const char *value, text *out) {
  if (type->kind != KPL_COMPLEX) return (type->kind == KPL_FLOATING ? put_real : put_integer)(type, value, out);
  for (int n = 0; n < type->count; n++) {
    text_put(out, n ? ", " : "kpl_complex(");
    put_real(type->fields[n].type, value + type->fields[n].offset, out);
  }
  text_put(out, ")");
}

static status define_constant(kpl_engine *engine, const kpl_arg *constant, text *prelude) {
  TRY(check_name(engine, "constant", constant->name));
  const bool is_scalar = constant->kind == KPL_ARG_SCALAR || constant->kind == KPL_ARG_CONSTANT;
  if (!is_scalar || !constant->value || !constant->type || !is_number_or_complex(constant->type))
    return REFUSE(engine, "a library's constant '%s' must be a number or a boolean", constant->name);
  text_printf(prelude, "#undef %s\n#define %s ", constant->name, constant->name);
  put_number(constant->type, constant->value, prelude);
  text_put(prelude, "\n");
  return OK;
}

static status check_lists(kpl_engine *engine, const kpl_library_options *options) {
  if (options->struct_count < 0 || (options->struct_count && !options->structs) || options->constant_count < 0 ||
      (options->constant_count && !options->constants))
    return REFUSE(engine, "a library's list of structs or of constants is missing");
  for (int n = 0; n < options->struct_count; n++)
    if (!options->structs[n] || options->structs[n]->kind != KPL_STRUCT)
      return REFUSE(engine, "type %d of a library is not a struct", n + 1);
  return OK;
}

kpl_status kpl_library_create(kpl_engine *engine, const char *source, size_t length, const kpl_library_options *given,
                              const kpl_source **library) {
  kpl_library_options options;
  TRY(options_read(engine, given, &options, sizeof options));
  TRY(check_lists(engine, &options));
  text prelude = {0};
  status result = OK;
  for (int n = 0; n < options.constant_count && result == OK; n++)
    result = define_constant(engine, &options.constants[n], &prelude);
  if (result == OK && prelude.failed) result = NO_MEMORY_IN(engine);
  if (result == OK) result = source_create(engine, text_string(&prelude), source, length, &options, library);
  text_free(&prelude);
  return result;
}
