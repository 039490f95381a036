// A scalar as an argument: its bytes, among the packed arguments.
#include "jit/parameters.h"
#include "jit/user_code.h"
#include "src/launch/arguments.h"

static status inspect(launch_state *state, argument *argument) {
  (void)state;
  argument->type = argument->given->type;
  argument->words = divide_up((int64_t)argument->type->size, sizeof(int64_t));
  return OK;
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  (void)state;
  memcpy(words, argument->given->value, argument->type->size);
  return OK;
}

static void declare_fields(writer *writer, const parameter *scalar) {
  WRITE(writer, "  %s kpl_arg%d __attribute__((aligned(8)));\n", scalar->type->c_name, scalar->number);
}

static void declare_local(writer *writer, const parameter *scalar) {
  const char *name = introduce_variable(writer, scalar->name);
  WRITE(writer, "const %s %s = kpl_p->kpl_arg%d;\n", spell_type(writer, scalar->type), name, scalar->number);
}

const argument_kind scalar_kind = {
    .in_kernel = {.is_value = true, .declare_fields = declare_fields, .declare_local = declare_local},
    .needs_type = true,
    .type_of = type_given,
    .inspect = inspect,
    .pack = pack,
};
