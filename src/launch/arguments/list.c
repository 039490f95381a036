// A list that kernels push to, as an argument: a view of all its room, and the address of its length.
#include "jit/parameters.h"
#include "jit/user_code.h"
#include "src/data/containers.h"
#include "src/launch/arguments.h"

#include <stdio.h>

static const kpl_type *type_of_items(const kpl_arg *given) { return kpl_list_describe(given->value)->type; }

static status inspect(launch_state *state, argument *argument) {
  const container *list = argument->given->value;
  TRY(container_check(list, state->space));
  TRY(inspect_view(state, argument, list->storage));
  argument->traits.unit = 0;
  argument->traits.narrow = argument->traits.aligned = false;
  argument->words++;
  return OK;
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  const container *list = argument->given->value;
  words[WORDS_A_DIMENSION] = (intptr_t)list->counts->facts.data;
  TRY(pack_view(state, argument, words));
  return container_use(list, state->space);
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "list '%.110s'", kpl_list_describe(argument->given->value)->label);
}

static void declare_fields(writer *writer, const parameter *list) {
  declare_shape(writer, list);
  WRITE(writer, "  int64_t *kpl_counts%d;\n", list->number);
}

// A span of the items that there are when the item starts. The item's own pushes lengthen it.
static void declare_local(writer *writer, const parameter *list) {
  const char *name = introduce_variable(writer, list->name);
  const int n = list->number;
  WRITE(writer,
        "%s kpl_view%d = {kpl_p%d, {1}, {KPL_LIST_LENGTH(%d, *kpl_p->kpl_counts%d)}, {0}, %d, 0}, %s = kpl_view%d;\n",
        ref_type_of(writer, list), n, n, n, n, n, name, n);
  WRITE(writer, "#define kpl_push_to_%s(kpl_x) KPL_PUSH(%d, %s, kpl_x)\n", name, n, name);
  define_accessor(writer, list, name);
}

const argument_kind list_kind = {
    .in_kernel = {.role = LIST_ROLE,
                  .is_indexed = true,
                  .has_pointer = true,
                  .needs = "builtins/containers.h",
                  .declare_fields = declare_fields,
                  .declare_local = declare_local},
    .type_of = type_of_items,
    .inspect = inspect,
    .pack = pack,
    .describe = describe,
};
