// A constant as an argument. Nothing is packed: the value is in the source, spelled by its bytes so that no digit is
// lost and no locale matters.
#include "jit/parameters.h"
#include "jit/user_code.h"
#include "src/launch/arguments.h"

#include <inttypes.h>

static status inspect(launch_state *state, argument *argument) {
  (void)state;
  argument->type = argument->given->type;
  return OK;
}

// It can size an array, or label a case. C has only enumerators, which are ints, and macros for that.
static void declare_integer(writer *writer, const parameter *constant) {
  const c_type *type = constant->type;
  uint64_t bits = 0;
  memcpy(&bits, constant->constant, type->size);
  const char *value = arena_printf(&writer->arena, "((%s)0x%" PRIx64 "ul)", type->c_name, bits);
  const bool is_int = type->kind == C_SIGNED && type->size == sizeof(int);
  const bool needs_macro = !writer->schedule->is_gpu && !is_int;
  if (needs_macro && can_be_macro(writer, constant->name)) return introduce_macro(writer, constant->name, value);
  const char *name = introduce_variable(writer, constant->name);
  if (needs_macro) return WRITE(writer, "const %s %s = %s;\n", type->c_name, name, value);
  WRITE(writer, writer->schedule->is_gpu ? "constexpr auto %s = %s;\n" : "enum { %s = %s };\n", name, value);
}

static void declare_local(writer *writer, const parameter *constant) {
  if (is_c_integer(constant->type)) return declare_integer(writer, constant);
  const char *name = introduce_variable(writer, constant->name), *type = spell_type(writer, constant->type);
  const unsigned char *bytes = constant->constant;
  const size_t size = constant->type->size;
  WRITE(writer, "const struct { unsigned char kpl_bytes[%zu]; } kpl_bytes%d = {{", size, constant->number);
  for (size_t at = 0; at < size; at++) WRITE(writer, "%d,", bytes[at]);
  WRITE(writer, "}};\nconst %s %s = KPL_BIT_CAST(%s, kpl_bytes%d);\n", type, name, type, constant->number);
}

const argument_kind constant_kind = {
    .in_kernel = {.is_value = true, .declare_local = declare_local},
    .needs_type = true,
    .is_constant = true,
    .type_of = type_given,
    .inspect = inspect,
};
