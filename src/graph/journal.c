#include "src/graph/journal.h"
#include "src/data/hazards.h"
#include "src/data/type.h"
#include "src/launch/arguments.h"
#include "src/launch/launch.h"
#include "src/source.h"

static void *copy_of(journal *journal, const void *from, size_t bytes) {
  void *copy = bytes ? arena_allocate(&journal->arena, bytes) : NULL;
  return copy ? memcpy(copy, from, bytes) : NULL;
}

static const char *copy_string(journal *journal, const char *string) {
  return string ? arena_copy(&journal->arena, string, strlen(string)) : NULL;
}

kpl_view *journal_hold(journal *journal, const kpl_view *view) {
  const int before = journal->views.count;
  PUSH(&journal->arena, &journal->views, (kpl_view *)view);
  if (journal->views.count > before) kpl_retain((void *)view);
  return (kpl_view *)view;
}

void journal_free(journal *journal) {
  FOR_EACH (view, journal->views) kpl_release(*view);
  arena_free(&journal->arena);
}

// NULL if memory ran out.
static action *add_action(journal *journal, const char *label, int first, int past) {
  action *made = NEW(&journal->arena, action);
  if (!made) return NULL;
  *made = (action){.first_step = first, .past_step = past, .label = copy_string(journal, label)};
  PUSH(&journal->arena, &journal->actions, made);
  return made;
}

void journal_close(journal *journal, int step_count) {
  const int covered = journal->actions.count ? journal->actions.items[journal->actions.count - 1]->past_step : 0;
  action *gap = covered < step_count ? add_action(journal, "kpl's own work", covered, step_count) : NULL;
  if (gap) gap->obstacle = "it is not a plain launch";
}

static action *start_action(journal *journal, const char *label, int first, int past) {
  while (journal->actions.count && journal->actions.items[journal->actions.count - 1]->first_step >= first)
    journal->actions.count--;
  journal_close(journal, first);
  return first < past ? add_action(journal, label, first, past) : NULL;
}

// ---- Launches ----

static const char *obstacle_in(const launch_state *state) {
  if (state->launch->body->composed) return "it is a step of an algorithm";
  if (state->traits.checked) return "it is checked";
  if (state->policy->list) return "its range is a list";
  if (state->type_count) return "it names a struct that it is not given";
  for (int n = 0; n < state->argument_count; n++) {
    const kpl_arg_kind kind = state->arguments[n].given->kind;
    if (kind > KPL_ARG_POOL && kind != KPL_ARG_NUMBERS) return "it has an argument other than views, values and pools";
  }
  return NULL;
}

static kpl_arg copy_argument(journal *journal, const argument *argument) {
  kpl_arg copy = *argument->given;
  copy.name = copy_string(journal, copy.name);
  if (copy.kind == KPL_ARG_VIEW) journal_hold(journal, copy.value);
  if (copy.kind == KPL_ARG_SCALAR || copy.kind == KPL_ARG_CONSTANT)
    copy.value = copy_of(journal, copy.value, copy.type->size);
  if (copy.kind == KPL_ARG_NUMBERS) {
    kpl_arg_list list = *(const kpl_arg_list *)copy.value;
    list.items = copy_of(journal, list.items, list.count * sizeof(double));
    copy.value = copy_of(journal, &list, sizeof list);
  }
  return copy;
}

static void copy_arguments(journal *journal, const launch_state *state, action *action) {
  kpl_arg *args = arena_allocate(&journal->arena, (state->argument_count + 1) * sizeof *args);
  action->pool_words = arena_allocate(&journal->arena, (state->argument_count + 1) * sizeof *action->pool_words);
  const int64_t *words = state->packed_args + sizeof state->plan / sizeof *words;
  for (int n = 0; args && action->pool_words && n < state->argument_count; words += state->arguments[n++].words) {
    args[n] = copy_argument(journal, &state->arguments[n]);
    if (args[n].kind == KPL_ARG_POOL) memcpy(&action->pool_words[n], words, sizeof *action->pool_words);
  }
  action->launch.args = args;
  action->launch.arg_count = state->argument_count;
}

static void copy_destinations(journal *journal, kpl_launch *launch) {
  kpl_into *into = copy_of(journal, launch->into, launch->into_count * sizeof *into);
  for (int n = 0; into && n < launch->into_count; n++)
    into[n] = (kpl_into){copy_string(journal, into[n].path), journal_hold(journal, into[n].view)};
  launch->into = into;
}

void journal_launch(journal *journal, launch_state *state, int first, int past) {
  action *action = start_action(journal, launch_label(state), first, past);
  if (!action) return;
  for (int n = 0; n < state->argument_count; n++) {
    const kpl_view *view = state->arguments[n].view;
    if (view) action->bytes += (double)min64(state->count, view->facts.size) * (double)view->facts.type->size;
  }
  action->obstacle = obstacle_in(state);
  if (action->obstacle) return;
  action->pattern = state->traits.pattern;
  action->policy = *state->policy;
  action->policy.space = state->space;
  for (int d = 0; d < MAX_RANK; d++) {
    const bool is_named = action->policy.kind == KPL_MDRANGE && d < action->policy.rank && state->policy->names[0];
    action->policy.names[d] = is_named ? copy_string(journal, state->policy->names[d]) : NULL;
  }
  kpl_launch *launch = &action->launch;
  *launch = *state->launch;
  launch->label = action->label;
  launch->policy = &action->policy;
  launch->checking = KPL_CHECK_OFF;
  launch->use = copy_of(journal, launch->use, launch->use_count * sizeof(void *));
  if (action->pattern == PATTERN_FOR) launch->into_count = 0;
  copy_destinations(journal, launch);
  copy_arguments(journal, state, action);
}

// ---- Copies and fills ----

// Such as "from(i0 + 1, i1 + -2)".
static const char *element_beside(arena *arena, const kpl_view *to, const char *name, const kpl_view *view) {
  const char *spelled = arena_printf(arena, "%s(", name);
  for (int d = 0; d < to->facts.rank; d++)
    spelled = arena_printf(arena, "%s%si%d + %lld", spelled, d ? ", " : "", d,
                           (long long)(view->facts.begins[d] - to->facts.begins[d]));
  return arena_printf(arena, "%s)", spelled);
}

void journal_transfer(journal *journal, kpl_space *space, kpl_view *to, kpl_view *from, const void *value, int first,
                      int past) {
  arena *arena = &journal->arena;
  const kpl_type *type = to->facts.type;
  action *action =
      start_action(journal, arena_printf(arena, from ? "copy to %s" : "fill of %s", to->facts.label), first, past);
  if (!action) return;
  action->bytes = (double)to->facts.size * (double)type->size * (from ? 2 : 1);
  if (!is_number(type) || type->kind == KPL_BOOL || (type->kind == KPL_FLOATING && type->size == 2))
    action->obstacle = "its elements are not plain numbers";
  if (from && views_overlap(to, from)) action->obstacle = "its views overlap";
  if (!space_reaches_all(space, (kpl_view *[]){to, from}, from ? 2 : 1))
    action->obstacle = "it crosses between memories";
  if (action->obstacle) return;

  const kpl_arg args[] = {{"to", KPL_ARG_VIEW, journal_hold(journal, to), NULL},
                          from ? (kpl_arg){"from", KPL_ARG_VIEW, journal_hold(journal, from), NULL}
                               : (kpl_arg){"from", KPL_ARG_SCALAR, copy_of(journal, value, type->size), type}};
  action->transfer = arena_printf(arena, "%s = %s;", element_beside(arena, to, "to", to),
                                  from ? element_beside(arena, to, "from", from) : "from");
  action->policy = policy_over(to, space);
  if (to->facts.rank == 0) action->policy.rank = 1, action->policy.hi[0] = 1;
  action->launch = (kpl_launch){.size = sizeof(kpl_launch),
                                .label = action->label,
                                .policy = &action->policy,
                                .args = copy_of(journal, args, sizeof args),
                                .arg_count = COUNT_OF(args),
                                .checking = KPL_CHECK_OFF};
}
