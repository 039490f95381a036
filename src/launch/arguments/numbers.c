// A list of numbers as an argument: an array of doubles among the packed arguments. Its length is a trait.
#include "jit/user_code.h"
#include "src/data/type.h"
#include "src/launch/arguments.h"

#include <inttypes.h>
#include <stdio.h>

static status inspect(launch_state *state, argument *argument) {
  const kpl_arg_list *list = argument->given->value;
  const int64_t most = MAX_PARAMS_BYTES / sizeof(double);
  if (list->count < 0 || (list->count && !list->items))
    return REFUSE(state->engine, "list '%s' lacks its numbers", argument->given->name);
  if (list->count > most)
    return REFUSE(state->engine,
                  "list '%s' has %" PRId64
                  " numbers, and the limit for all the arguments is %d bytes; put them in a view",
                  argument->given->name, list->count, MAX_PARAMS_BYTES);
  argument->type = TYPE_DOUBLE;
  argument->traits.length = (uint32_t)list->count;
  argument->words = max64(list->count, 1); // C has no empty arrays
  return OK;
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  (void)state;
  const kpl_arg_list *list = argument->given->value;
  words[0] = 0;
  if (list->count) memcpy(words, list->items, list->count * sizeof(double));
  return OK;
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "list '%.110s'", argument->given->name);
}

static void declare_fields(writer *writer, const parameter *list) {
  WRITE(writer, "  double kpl_arg%d[%d];\n", list->number, (int)max64(list->traits.length, 1));
}

// kpl_len(w) is given kpl_lengthN, which has the members of a span that it asks for.
static void declare_local(writer *writer, const parameter *list) {
  WRITE(writer, "const struct { int64_t kpl_extent[1], kpl_begin[1]; } kpl_length%d = {{%d}, {0}};\n", list->number,
        (int)list->traits.length);
  introduce_macro(writer, list->name, arena_printf(&writer->arena, "(kpl_p->kpl_arg%d)", list->number));
}

const argument_kind numbers_kind = {
    .in_kernel = {.is_value = true,
                  .is_array = true,
                  .needs = "builtins/lists.h",
                  .declare_fields = declare_fields,
                  .declare_local = declare_local},
    .inspect = inspect,
    .pack = pack,
    .describe = describe,
};
