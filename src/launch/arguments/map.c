// A hash map as an argument: the addresses of its slots and its counts, and its sizes.
#include "src/data/map.h"
#include "jit/files.h"
#include "jit/user_code.h"
#include "src/launch/arguments.h"
#include "src/launch/kernel.h"

#include <stdio.h>

enum { SLOTS, COUNTS, MASK, ROOM, MAP_WORDS };

static const kpl_type *type_of_values(const kpl_arg *given) { return kpl_map_describe(given->value)->type; }

static status inspect(launch_state *state, argument *argument) {
  const container *map = argument->given->value;
  const kpl_container_facts *facts = &map->facts;
  argument->type = facts->type ? facts->type : facts->key_type;
  argument->traits.rank = 1;
  argument->traits.is_set = !facts->type;
  argument->traits.key_bytes = (uint8_t)facts->key_type->size;
  argument->traits.has_signed_key = facts->key_type->kind == KPL_SIGNED;
  argument->words = MAP_WORDS;
  return container_check(map, state->space);
}

// Tidying needs a spare, which is best made before the kernel has changed anything.
static status pack(launch_state *state, const argument *argument, int64_t *words) {
  container *map = (container *)argument->given->value;
  const kpl_view_facts *slots = &map->storage->facts;
  if (state->kernel->erases && !map->spare)
    TRY(view_temporary(state->engine, state->space, slots->type, 1, &slots->size, &map->spare));
  words[SLOTS] = (intptr_t)slots->data;
  words[COUNTS] = (intptr_t)map->counts->facts.data;
  words[MASK] = slots->size - 1;
  words[ROOM] = map->facts.capacity;
  return container_use(map, state->space);
}

static status finish(launch_state *state, const argument *argument) {
  return state->kernel->erases ? map_tidy((kpl_map *)argument->given->value, state->space) : OK;
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "map '%.110s'", kpl_map_describe(argument->given->value)->label);
}

static void declare_fields(writer *writer, const parameter *map) {
  const int n = map->number;
  WRITE(writer, "  void *kpl_slots%d;\n  int64_t *kpl_counts%d, kpl_mask%d, kpl_room%d;\n", n, n, n, n);
}

static void declare_functions(writer *writer, const parameter *map) {
  const bool changes = reaches(writer->effects, "kpl_map_insert") || reaches(writer->effects, "kpl_map_erase");
  WRITE(writer, "#define KPL_MAPS_CHANGE %d\n", changes);
  paste_file(writer, "builtins/maps.h");
  WRITE(writer, "#define KPL_M(name) kpl_map%d_##name\n#define KPL_M_KEY %sint%d_t\n", map->number,
        map->traits.has_signed_key ? "" : "u", 8 * map->traits.key_bytes);
  if (!map->traits.is_set) WRITE(writer, "#define KPL_M_VALUE %s\n", map->type->c_name);
  text_put(writer->out, kernel_file("builtins/map_of_one.h"));
}

static void declare_local(writer *writer, const parameter *map) {
  const char *name = introduce_variable(writer, map->name);
  const int n = map->number;
  WRITE(writer, "#define %s(kpl_slot) KPL_MAP_VALUE(%d, kpl_slot)\n", name, n);
  WRITE(writer, "#define kpl_find_in_%s(kpl_k) KPL_MAP_FIND(%d, kpl_k)\n", name, n);
  WRITE(writer, "#define kpl_erase_in_%s(kpl_k) KPL_MAP_ERASE(%d, kpl_k)\n", name, n);
  WRITE(writer, "#define kpl_insert_in_%s(...) KPL_MAP_INSERT(%d, __VA_ARGS__%s)\n", name, n,
        map->traits.is_set ? ", 0" : "");
}

const argument_kind map_kind = {
    .in_kernel = {.role = MAP_ROLE,
                  .is_indexed = true,
                  .declare_fields = declare_fields,
                  .declare_functions = declare_functions,
                  .declare_local = declare_local},
    .type_of = type_of_values,
    .inspect = inspect,
    .pack = pack,
    .finish = finish,
    .describe = describe,
};
