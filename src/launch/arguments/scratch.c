// A team's scratch as an argument: a shape, and an offset into the block that the skeleton gives each team.
#include "jit/parameters.h"
#include "src/launch/arguments.h"

#include <stdio.h>

enum { GPU_ALIGNMENT = 16, HOST_ALIGNMENT = 64, MAX_LEVEL_1_BYTES = 1 << 30 };
enum { COLLECTIVES_BYTES = 1024 }; // of a GPU's shared memory

static int64_t limit_of(const launch_state *state, int level) {
  if (level == 1) return MAX_LEVEL_1_BYTES;
  return state->space->device->shared_memory - (on_gpu(state) ? COLLECTIVES_BYTES : 0);
}

static status reserve(launch_state *state, argument *argument) {
  const kpl_scratch *scratch = argument->given->value;
  int64_t bytes = (int64_t)argument->type->size, *total = &state->scratch_bytes[scratch->level];
  for (int d = 0; d < scratch->rank; d++) bytes *= scratch->extents[d];
  argument->offset = *total;
  *total += round_up(bytes, on_gpu(state) ? GPU_ALIGNMENT : HOST_ALIGNMENT);
  const int64_t limit = limit_of(state, scratch->level);
  if (*total <= limit) return OK;
  return REFUSE(state->engine, "scratch '%s' brings level %d to %s a team, and the limit on %s is %s%s",
                argument->given->name, scratch->level, phrase_of_bytes(*total).text, state->space->name,
                phrase_of_bytes(limit).text, scratch->level ? "" : "; level 1 is larger");
}

static status inspect(launch_state *state, argument *argument) {
  const kpl_arg *given = argument->given;
  const kpl_scratch *scratch = given->value;
  if (!state->traits.team_size) return REFUSE(state->engine, "scratch '%s' needs a team policy", given->name);
  if (scratch->level != 0 && scratch->level != 1)
    return REFUSE(state->engine, "the level of scratch '%s' must be 0 or 1, not %d", given->name, scratch->level);
  TRY(shape_check(state->engine, given->name, given->type, scratch->rank, scratch->extents));
  argument_traits *traits = &argument->traits;
  traits->rank = (uint8_t)scratch->rank;
  traits->unit = (int8_t)(scratch->rank - 1);
  traits->narrow = scratch->level == 0;
  traits->level = (uint8_t)scratch->level;
  argument->type = given->type;
  argument->words = 1 + WORDS_A_DIMENSION * kept_rank(traits);
  return reserve(state, argument);
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  (void)state;
  const kpl_scratch *scratch = argument->given->value;
  words[0] = argument->offset;
  pack_shape(words + 1, scratch->rank, NULL, scratch->extents, NULL);
  return OK;
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "scratch '%.110s'", argument->given->name);
}

static void declare_fields(writer *writer, const parameter *scratch) {
  WRITE(writer, "  int64_t kpl_offset%d;\n", scratch->number);
  declare_shape(writer, scratch);
}

static void declare_local(writer *writer, const parameter *scratch) {
  const char *type = spell_type(writer, scratch->type);
  WRITE(writer, "%s *const kpl_p%d = (%s *)(kpl_i.kpl_scratch[%d] + kpl_p->kpl_offset%d);\n", type, scratch->number,
        type, scratch->traits.level, scratch->number);
  declare_indexed(writer, scratch);
}

const argument_kind scratch_kind = {
    .in_kernel = {.is_indexed = true, .declare_fields = declare_fields, .declare_local = declare_local},
    .needs_type = true,
    .type_of = type_given,
    .inspect = inspect,
    .pack = pack,
    .describe = describe,
};
