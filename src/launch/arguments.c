// Picks out the arguments that the program reaches, puts them in the order of their names, so that the order of a Lua
// table does not matter, and hands each to its kind. The work is linear in the arguments.
#include "src/launch/arguments.h"
#include "jit/front/built_ins.h"
#include "src/launch/program.h"
#include "src/launch/signature.h"
#include "src/source.h"

#include <assert.h>
#include <stdlib.h>

static const argument_kind *const argument_kinds[] = {
    [KPL_ARG_VIEW] = &view_kind,
    [KPL_ARG_SCALAR] = &scalar_kind,
    [KPL_ARG_CONSTANT] = &constant_kind,
    [KPL_ARG_POOL] = &pool_kind,
    [KPL_ARG_SCRATCH] = &scratch_kind,
    [KPL_ARG_NUMBERS] = &numbers_kind,
    [KPL_ARG_VIEWS] = &view_list_kind,
    [KPL_ARG_REDUCER] = &team_reducer_kind,
    [KPL_ARG_MEMBER_SCRATCH] = &scratch_kind,
    [KPL_ARG_SCATTER] = &scatter_kind,
    [KPL_ARG_LIST] = &list_kind,
    [KPL_ARG_MAP] = &map_kind,
};

// ---- Choosing ----

static inline status check_argument(kpl_engine *engine, const kpl_arg *given, int n) {
  if (!given->name) return REFUSE(engine, "argument %d has no name", n + 1);
  const bool has_kind = (unsigned)given->kind < COUNT_OF(argument_kinds);
  if (given->value && has_kind && (given->type || !argument_kinds[given->kind]->needs_type)) return OK;
  return REFUSE(engine, "argument '%s' lacks a value, a kind or a type", given->name);
}

static status refuse_count(const launch_state *state, int count) {
  return REFUSE(state->engine, "a kernel takes at most %d arguments, and this one uses %d", KPL_MAX_ARGS, count);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const argument *)a)->given->name, ((const argument *)b)->given->name);
}

// A number cannot be what `max(a, b)` means.
static bool is_used(const program_name *name, const kpl_arg *given) {
  if (!name || !(name->flags & NAME_REACHED)) return false;
  return name->flags & (NAME_NEEDED | NAME_AS_VALUE) || argument_kinds[given->kind]->in_kernel.is_indexed;
}

// Pasted tokens can make a name that the text lacks, so such a name is kept while there is room.
static bool may_be_used(const launch_state *state, const kpl_arg *given) {
  const program_name *name = program_find(state->program, given->name);
  if (argument_kinds[given->kind]->skip || is_ours(given->name)) return true;
  if (!name) return state->launch->arg_count <= KPL_MAX_ARGS;
  return !(name->flags & NAME_REACHED) || is_used(name, given);
}

// For code whose names are not known for sure.
static status choose_all(launch_state *state) {
  const kpl_launch *launch = state->launch;
  int count = 0;
  for (int n = 0; n < launch->arg_count; n++) {
    TRY(check_argument(state->engine, &launch->args[n], n));
    if (!may_be_used(state, &launch->args[n])) continue;
    if (count < KPL_MAX_ARGS) state->arguments[count] = (argument){.given = &launch->args[n], .slot = -1};
    count++;
  }
  if (count > KPL_MAX_ARGS) return refuse_count(state, count);
  qsort(state->arguments, count, sizeof *state->arguments, by_name);
  state->argument_count = count;
  state->has_unused = false;
  state->type_count = 0;
  return OK;
}

// An argument that is not used still brings its struct, if the code names that.
static void note_unused(launch_state *state, const kpl_arg *given) {
  const argument_kind *kind = argument_kinds[given->kind];
  const kpl_type *type = kind->type_of ? kind->type_of(given) : NULL;
  state->has_unused |= kind->skip != NULL;
  if (!type || type->kind != KPL_STRUCT || state->type_count == KPL_MAX_ARGS ||
      !program_names_type(state->program, type))
    return;
  int at = 0;
  while (at < state->type_count && state->types[at] < type) at++;
  if (at < state->type_count && state->types[at] == type) return;
  memmove(&state->types[at + 1], &state->types[at], (state->type_count++ - at) * sizeof *state->types);
  state->types[at] = type;
}

// It must still be a name that an argument could have. That is slow to tell, so each is checked once.
static status check_unused_name(const launch_state *state, const char *name) {
  table *checked = &state->engine->unused_names;
  digest key = digest_of(name, strlen(name));
  key.high ^= (uintptr_t)state->program;
  if (table_find(checked, key)) return OK;
  TRY(check_argument_name(state, name));
  return table_insert(checked, key, state->program) ? OK : NO_MEMORY_IN(state->engine);
}

static program_name *find_name(program *program, const char *name, int position) {
  uint8_t *latest = &program->latest_places[position % KPL_MAX_ARGS];
  if (program->name_count && same_string(program->names[*latest].path, name)) return &program->names[*latest];
  program_name *found = program_find(program, name);
  if (found && found - program->names <= UINT8_MAX) *latest = (uint8_t)(found - program->names);
  return found;
}

// Leaves each argument that is used with its name in the program. `*hides` tells if one hides a macro or a type.
static status offer_arguments(launch_state *state, bool *hides) {
  const kpl_launch *launch = state->launch;
  for (int n = 0; n < launch->arg_count; n++) {
    const kpl_arg *given = &launch->args[n];
    TRY(check_argument(state->engine, given, n));
    program_name *name = find_name(state->program, given->name, n);
    *hides |= name && name->flags & NAME_IS_SYNTAX;
    if (!is_used(name, given)) {
      TRY(check_unused_name(state, given->name));
      note_unused(state, given);
      continue;
    }
    if (name->given) return REFUSE(state->engine, "two arguments are named '%s'", given->name);
    name->given = given;
  }
  return OK;
}

// The engine's kernels have arguments that only the macros of built-ins name.
static bool has_engines_own(const kpl_launch *launch) {
  for (int n = 0; launch->body->composed && n < launch->arg_count; n++)
    if (launch->args[n].name && starts_with(launch->args[n].name, "kpl_")) return true;
  return false;
}

static status choose_arguments(launch_state *state) {
  const kpl_launch *launch = state->launch;
  const program *program = state->program;
  if (launch->arg_count < 0 || (launch->arg_count && !launch->args))
    return REFUSE(state->engine, "a launch has %d arguments, but no list of them", launch->arg_count);
  if (program->binds_all || has_engines_own(launch)) return choose_all(state);
  bool hides = false;
  const status offered = offer_arguments(state, &hides);
  int count = 0;
  for (int slot = 0; slot < program->reached_count; slot++) {
    program_name *name = &program->names[slot];
    if (name->given && count < KPL_MAX_ARGS) state->arguments[count] = (argument){.given = name->given, .slot = slot};
    count += name->given != NULL;
    name->given = NULL;
  }
  TRY(offered);
  if (hides) return choose_all(state);
  state->argument_count = count;
  return count <= KPL_MAX_ARGS ? OK : refuse_count(state, count);
}

// ---- Overlaps ----

static const char *low_of(const launch_state *state, int n) { return state->arguments[n].view->low; }

// By insertion, from the order of the program's last launch.
static void sort_by_address(const launch_state *state, int view_count) {
  uint8_t *sorted = state->program->by_address;
  bool is_reusable = state->program->view_count == view_count;
  for (int n = 0; is_reusable && n < view_count; n++)
    is_reusable = sorted[n] < state->argument_count && state->arguments[sorted[n]].view;
  for (int n = 0, count = 0; !is_reusable && n < state->argument_count; n++)
    if (state->arguments[n].view) sorted[count++] = (uint8_t)n;
  state->program->view_count = view_count;
  for (int n = 1; n < view_count; n++) {
    const uint8_t moving = sorted[n];
    int at = n;
    for (; at > 0 && low_of(state, sorted[at - 1]) > low_of(state, moving); at--) sorted[at] = sorted[at - 1];
    sorted[at] = moving;
  }
}

// In that order, a view that overlaps any before it overlaps the one of those that ends last.
static void find_overlaps(launch_state *state, int view_count) {
  sort_by_address(state, view_count);
  argument *furthest = NULL;
  for (int n = 0; n < view_count; n++) {
    argument *next = &state->arguments[state->program->by_address[n]];
    if (furthest && views_overlap(furthest->view, next->view))
      furthest->traits.exclusive = next->traits.exclusive = false;
    if (!furthest || next->view->high > furthest->view->high) furthest = next;
  }
}

static bool lists_overlap(const launch_state *state, const kpl_view *view) {
  for (const argument *list = state->arguments; list < state->arguments + state->argument_count; list++) {
    const kpl_arg_list *views = list->kind->in_kernel.is_list ? list->given->value : NULL;
    for (int64_t k = 0; views && k < views->count; k++)
      if (views_overlap(((const kpl_view *const *)views->items)[k], view)) return true;
  }
  return false;
}

bool arguments_overlap(const launch_state *state, const kpl_view *view) {
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++)
    if (argument->view && views_overlap(argument->view, view)) return true;
  return lists_overlap(state, view);
}

// ---- The steps ----

status inspect_arguments(launch_state *state) {
  TRY(choose_arguments(state));
  argument *const first = state->arguments, *const end = first + state->argument_count;
  int view_count = 0;
  bool has_list = false;
  for (argument *argument = first; argument < end; argument++) {
    argument->kind = argument_kinds[argument->given->kind];
    argument->traits.kind = argument->given->kind;
    TRY(argument->kind->inspect(state, argument));
    view_count += argument->view != NULL;
    has_list |= argument->kind->in_kernel.is_list;
    state->has_extra_steps |= argument->kind->settle || argument->kind->finish;
  }
  if (view_count > 1) find_overlaps(state, view_count);
  for (argument *argument = first; has_list && argument < end; argument++)
    if (argument->view && lists_overlap(state, argument->view)) argument->traits.exclusive = false;
  for (argument *argument = first; state->has_extra_steps && argument < end; argument++)
    if (argument->kind->settle) TRY(argument->kind->settle(state, argument));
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

status finish_arguments(launch_state *state) {
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++)
    if (argument->kind->finish) TRY(argument->kind->finish(state, argument));
  return OK;
}

bool is_unused(const launch_state *state, const kpl_arg *given) {
  return state->has_unused && !is_used(program_find(state->program, given->name), given);
}

status skip_unused_arguments(launch_state *state) {
  for (const kpl_arg *given = state->launch->args; given < state->launch->args + state->launch->arg_count; given++)
    if (argument_kinds[given->kind]->skip && is_unused(state, given))
      TRY(argument_kinds[given->kind]->skip(state, given));
  return OK;
}
