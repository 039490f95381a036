// A reducer as an argument, for a team's own reductions and scans. Nothing is packed: it is all in the source.
#include "src/launch/reducer.h"
#include "jit/accumulator.h"
#include "jit/files.h"
#include "jit/user_code.h"
#include "src/launch/arguments.h"
#include "src/launch/same_bits.h"

enum { MAX_RESULT_BYTES = 32 << 10 }; // a GPU's shared memory must hold one

static const kpl_type *type_of_result(const kpl_arg *given) { return kpl_reducer_type(given->value); }

static status inspect(launch_state *state, argument *argument) {
  const char *name = argument->given->name;
  argument->type = type_of_result(argument->given);
  if (!state->traits.team_size)
    return REFUSE(state->engine,
                  "reducer '%s' is for KPL_TEAM_REDUCE and its kin, which need a team policy; a launch's own reducer "
                  "follows its body",
                  name);
  if (((const kpl_reducer *)argument->given->value)->exact_sums)
    return REFUSE(state->engine,
                  "reducer '%s' has an exact sum, which only the launch's own reducer can; in KPL_TEAM_REDUCE and its "
                  "kin, kpl.sum gives the same bits everywhere",
                  name);
  if (argument->type->size <= MAX_RESULT_BYTES) return OK;
  return REFUSE(state->engine, "the result of reducer '%s' takes %s, and the limit within a team is %s", name,
                phrase_of_bytes(argument->type->size).text, phrase_of_bytes(MAX_RESULT_BYTES).text);
}

// As kpl_slots_for has them, in skeletons/gpu/team_loops.h.
int64_t reducers_shared_bytes(const launch_state *state, int members) {
  int64_t bytes = 0;
  for (const argument *reducer = state->arguments; reducer < state->arguments + state->argument_count; reducer++) {
    if (reducer->kind != &team_reducer_kind) continue;
    const int64_t taking_part = min64(power_of_two_below(members), virtual_lanes(reducer->type->size));
    bytes +=
        round_up((taking_part + (taking_part > 1) + taking_part / TEAM_SCAN_GROUP) * (int64_t)reducer->type->size, 16);
  }
  return bytes;
}

static status check_room(launch_state *state, argument *argument) {
  (void)argument;
  if (!on_gpu(state)) return OK;
  shrink_team(state);
  const int64_t bytes = reducers_shared_bytes(state, team_size_on(&state->traits, true));
  const int64_t limit = STATIC_SHARED_BYTES - COLLECTIVES_BYTES;
  if (bytes <= limit) return OK;
  return REFUSE(state->engine,
                "the reducers among the arguments take %s of a team's shared memory, and the limit on a GPU is %s; "
                "several loops can use one reducer",
                phrase_of_bytes(bytes).text, phrase_of_bytes(limit).text);
}

static void declare_functions(writer *writer, const parameter *reducer) {
  const c_type *type = reducer->type;
  const bool is_gpu = writer->schedule->is_gpu;
  WRITE(writer, "#define KPL_VIRTUAL_VECTOR_LANES %d\n#define KPL_SCAN_GROUP %d\n#define KPL_WIDE_BYTES %d\n",
        VIRTUAL_VECTOR_LANES, TEAM_SCAN_GROUP, NARROW_BYTES);
  paste_file(writer, is_gpu ? "skeletons/gpu/team_loops.h" : "skeletons/host/team_loops.h");
  WRITE(writer, "KPL_DECLARE_REDUCER(kpl_reducer%d, %s, %d)\n", reducer->number, type->c_name,
        virtual_lanes(type->size));
  if (is_gpu) return WRITE(writer, "KPL_DESCRIBE_REDUCER(kpl_reducer%d)\n", reducer->number);
  WRITE(writer, "#define KPL_R(name) kpl_reducer%d_##name\n", reducer->number);
  if (type->size <= NARROW_BYTES) define_fields(writer, "KPL_R_FIELDS", type);
  text_put(writer->out, kernel_file("skeletons/host/team_reducer.h"));
}

static void declare_local(writer *writer, const parameter *reducer) {
  introduce_macro(writer, reducer->name, arena_printf(&writer->arena, "kpl_reducer%d", reducer->number));
}

const argument_kind team_reducer_kind = {
    .in_kernel = {.role = REDUCER_ROLE, .declare_functions = declare_functions, .declare_local = declare_local},
    .type_of = type_of_result,
    .inspect = inspect,
    .settle = check_room,
};
