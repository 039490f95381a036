// Scratch as an argument: a shape, and an offset into the block that the skeleton gives each team. Scratch for members
// is one such view for each, side by side.
#include "base/tunables.h"
#include "jit/parameters.h"
#include "src/launch/arguments.h"
#include "src/launch/program.h"
#include "src/source.h"

#include <inttypes.h>
#include <stdio.h>

enum { GPU_ALIGNMENT = 16, HOST_ALIGNMENT = 64, MAX_LEVEL_1_BYTES = 1 << 30 };

static int64_t limit_of(const launch_state *state, int level) {
  if (level == 1) return MAX_LEVEL_1_BYTES;
  return state->space->device->shared_memory - (on_gpu(state) ? COLLECTIVES_BYTES : 0);
}

static bool is_for_members(const kpl_arg *given) { return given->kind == KPL_ARG_MEMBER_SCRATCH; }

// An odd count of elements puts the same element of neighbouring members in different banks.
int64_t scratch_view_bytes(const kpl_arg *given) {
  const kpl_scratch *scratch = given->value;
  int64_t count = 1;
  for (int d = 0; d < scratch->rank; d++) count *= scratch->extents[d];
  return (count | is_for_members(given)) * (int64_t)given->type->size;
}

// An automatic team is as large as lets a few fit a multiprocessor.
void shrink_team(launch_state *state) {
  if (!has_gpus_teams(&state->traits, on_gpu(state)) || state->traits.team_size > 0) return;
  int64_t each = 0, shared = 0;
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++) {
    const kpl_arg *given = argument->given;
    if (argument->kind->in_kernel.role != SCRATCH_ROLE || argument->traits.level) continue;
    *(is_for_members(given) ? &each : &shared) += min64(scratch_view_bytes(given), MAX_LEVEL_1_BYTES);
  }
  const int64_t limit = limit_of(state, 0) - GPU_ALIGNMENT * state->argument_count;
  for (int members; (members = team_size_on(&state->traits, true)) > 1; state->traits.halvings++) {
    const bool is_one_group = members * state->traits.vector_length <= 32;
    const int64_t room = is_one_group || !each ? limit : min64(limit, AUTO_TEAM_SCRATCH_BYTES);
    const int64_t slots = reducers_shared_bytes(state, members);
    if (slots <= STATIC_SHARED_BYTES - COLLECTIVES_BYTES && shared + members * each + slots <= room) return;
  }
}

// A tile is a team's small scratch of several dimensions. Its shape is compiled in, a byte for each extent, and it is
// an array of its own. So its strides are constants, and a compiler knows that it overlaps nothing.
static bool is_tile(const launch_state *state, const kpl_arg *given) {
  const kpl_scratch *scratch = given->value;
  if (is_for_members(given) || scratch->level || scratch->rank < 2 || scratch->rank > 4 ||
      state->launch->body->composed)
    return false;
  for (int d = 0; d < scratch->rank; d++)
    if (scratch->extents[d] < 1 || scratch->extents[d] > UINT8_MAX) return false;
  if (program_find(state->program, "kpl_team_broadcast")) return false; // of what may be a large struct
  int64_t total = 0;
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++) {
    const parameter_role role = argument->kind->in_kernel.role;
    if (role == REDUCER_ROLE) return false; // it too takes of the little shared memory that a kernel may declare
    if (role == SCRATCH_ROLE && !argument->traits.level)
      total += min64(scratch_view_bytes(argument->given), MAX_LEVEL_1_BYTES);
  }
  return total <= FIXED_SCRATCH_BYTES;
}

static status reserve(launch_state *state, argument *argument) {
  const kpl_scratch *scratch = argument->given->value;
  if (is_tile(state, argument->given)) {
    for (int d = 0; d < scratch->rank; d++) argument->traits.length |= (uint32_t)scratch->extents[d] << 8 * d;
    if (on_gpu(state)) return OK;
  }
  int64_t bytes = scratch_view_bytes(argument->given), *total = &state->scratch_bytes[scratch->level];
  if (is_for_members(argument->given)) {
    shrink_team(state);
    bytes = min64(bytes, INT64_MAX >> 12) * team_size_on(&state->traits, on_gpu(state));
  }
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
  argument->words = 1 + is_for_members(given) + WORDS_A_DIMENSION * kept_rank(traits);
  return OK;
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  (void)state;
  const kpl_scratch *scratch = argument->given->value;
  *words++ = argument->offset;
  if (is_for_members(argument->given)) *words++ = scratch_view_bytes(argument->given);
  pack_shape(words, scratch->rank, NULL, scratch->extents, NULL);
  return OK;
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "scratch '%.110s'", argument->given->name);
}

static void declare_fields(writer *writer, const parameter *scratch) {
  WRITE(writer, "  int64_t kpl_offset%d;\n", scratch->number);
  if (scratch->traits.kind == KPL_ARG_MEMBER_SCRATCH) WRITE(writer, "  int64_t kpl_spacing%d;\n", scratch->number);
  declare_shape(writer, scratch);
}

static void declare_local(writer *writer, const parameter *scratch) {
  const char *type = spell_type(writer, scratch->type);
  const schedule *schedule = writer->schedule;
  const bool is_watched = writer->signature->traits.checked & WATCHING_CHECKS; // so the engine must know its address
  if (scratch->traits.length && (schedule->is_gpu || (schedule->team_size == 1 && !is_watched))) {
    WRITE(writer, "%s%s kpl_p%d[%" PRId64 "] __attribute__((aligned(%d)));\n", schedule->is_gpu ? "__shared__ " : "",
          type, scratch->number, tile_stride(scratch, -1), schedule->is_gpu ? GPU_ALIGNMENT : HOST_ALIGNMENT);
    return declare_indexed(writer, scratch);
  }
  WRITE(writer, "%s *const kpl_p%d = (%s *)(kpl_i.kpl_scratch[%d] + kpl_p->kpl_offset%d", type, scratch->number, type,
        scratch->traits.level, scratch->number);
  if (scratch->traits.kind == KPL_ARG_MEMBER_SCRATCH)
    WRITE(writer, " + kpl_i.kpl_is[1] * kpl_p->kpl_spacing%d", scratch->number);
  WRITE(writer, ");\n");
  declare_indexed(writer, scratch);
}

const argument_kind scratch_kind = {
    .in_kernel = {.role = SCRATCH_ROLE,
                  .is_indexed = true,
                  .declare_fields = declare_fields,
                  .declare_local = declare_local},
    .needs_type = true,
    .type_of = type_given,
    .inspect = inspect,
    .settle = reserve,
    .pack = pack,
    .describe = describe,
};
