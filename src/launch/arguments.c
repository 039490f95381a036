// Sorts a launch's arguments by name, so that the order of a Lua table does not matter, and hands each to its kind.
#include "src/launch/arguments.h"

#include <assert.h>

static const argument_kind *const argument_kinds[] = {
    [KPL_ARG_VIEW] = &view_kind, [KPL_ARG_SCALAR] = &scalar_kind,   [KPL_ARG_CONSTANT] = &constant_kind,
    [KPL_ARG_POOL] = &pool_kind, [KPL_ARG_SCRATCH] = &scratch_kind,
};

static status check_argument(kpl_engine *engine, const kpl_arg *given, int n) {
  if (!given->name) return REFUSE(engine, "argument %d has no name", n + 1);
  const bool has_kind = (unsigned)given->kind < COUNT_OF(argument_kinds);
  if (given->value && has_kind && (given->type || !argument_kinds[given->kind]->needs_type)) return OK;
  return REFUSE(engine, "argument '%s' lacks a value, a kind or a type", given->name);
}

static status sort_arguments(launch_state *state) {
  const kpl_launch *launch = state->launch;
  if (launch->arg_count < 0 || launch->arg_count > KPL_MAX_ARGS || (launch->arg_count && !launch->args))
    return REFUSE(state->engine, "a launch has %d arguments, and the limit is %d", launch->arg_count, KPL_MAX_ARGS);
  argument *sorted = state->arguments;
  for (int n = 0; n < launch->arg_count; n++) {
    const kpl_arg *given = &launch->args[n];
    TRY(check_argument(state->engine, given, n));
    int at = n;
    for (; at > 0 && strcmp(sorted[at - 1].given->name, given->name) > 0; at--) sorted[at].given = sorted[at - 1].given;
    sorted[at].given = given;
  }
  state->argument_count = launch->arg_count;
  return OK;
}

static void find_overlaps(launch_state *state) {
  argument *const first = state->arguments, *const end = first + state->argument_count;
  for (argument *a = first; a < end; a++)
    for (argument *b = first; a->view && b < a; b++)
      if (b->view && views_overlap(a->view, b->view)) a->traits.exclusive = b->traits.exclusive = false;
}

status inspect_arguments(launch_state *state) {
  TRY(sort_arguments(state));
  for (argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++) {
    const kpl_arg *given = argument->given;
    *argument = (struct argument){.given = given, .kind = argument_kinds[given->kind], .traits.kind = given->kind};
    TRY(argument->kind->inspect(state, argument));
  }
  find_overlaps(state);
  return OK;
}

status pack_arguments(launch_state *state) {
  int64_t *words = state->packed_args + sizeof state->plan / sizeof *words;
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++) {
    assert(words + argument->words <= state->packed_args + COUNT_OF(state->packed_args));
    if (argument->kind->pack) TRY(argument->kind->pack(state, argument, words));
    words += argument->words;
  }
  state->command.dispatch.params_size = (words - state->packed_args) * sizeof *words;
  return OK;
}
