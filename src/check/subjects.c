// Lists a launch's subjects, and finds the element that an address is in.
#include "src/check/subjects.h"
#include "src/data/containers.h"
#include "src/launch/arguments.h"
#include "src/launch/kernel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// ---- Listing ----

static subject subject_of(const kpl_view *view, parameter_role role, bool may_write) {
  subject made = {.facts = view->facts,
                  .allocation = view->allocation,
                  .low = (uintptr_t)view->low,
                  .high = (uintptr_t)view->high,
                  .role = role,
                  .may_write = may_write && !view->facts.read_only};
  snprintf(made.label, sizeof made.label, "%.120s", view->facts.label);
  return made;
}

void append_subject(text *subjects, const kpl_view *view, parameter_role role, bool may_write) {
  const subject made = subject_of(view, role, may_write);
  text_append(subjects, &made, sizeof made);
}

static void append_scratch(const launch_state *state, const argument *argument, text *subjects) {
  const kpl_scratch *scratch = argument->given->value;
  const bool is_for_members = argument->given->kind == KPL_ARG_MEMBER_SCRATCH;
  const int64_t bytes = scratch_view_bytes(argument->given);
  char *data = state->plan.scratch + (scratch->level ? state->scratch_bytes[0] : 0) + argument->offset;
  subject made = {.facts = {.type = argument->type, .rank = scratch->rank, .data = data},
                  .low = (uintptr_t)data,
                  .high = (uintptr_t)data + bytes * (is_for_members ? state->kernel->schedule.team_size : 1),
                  .spacing = is_for_members ? bytes : 0,
                  .role = SCRATCH_ROLE,
                  .may_write = true};
  memcpy(made.facts.extents, scratch->extents, scratch->rank * sizeof *scratch->extents);
  shape_pack(&made.facts, (const int[MAX_RANK]){0, 1, 2, 3, 4, 5, 6, 7});
  snprintf(made.label, sizeof made.label, "%.120s", argument->given->name);
  text_append(subjects, &made, sizeof made);
}

static int by_path(const void *a, const void *b) {
  const char *first = ((const kpl_into *)a)->path, *second = ((const kpl_into *)b)->path;
  return strcmp(first ? first : "", second ? second : "");
}

// They are sorted, as the arguments are, so that the order of a Lua table does not show in the digests.
void append_results(const kpl_launch *launch, text *subjects) {
  text sorted = {0};
  text_append(&sorted, launch->into, launch->into_count * sizeof *launch->into);
  subjects->failed |= sorted.failed;
  if (!sorted.failed) qsort(sorted.data, launch->into_count, sizeof *launch->into, by_path);
  for (int n = 0; !sorted.failed && n < launch->into_count; n++) {
    subject result = subject_of(((const kpl_into *)sorted.data)[n].view, PLAIN_ROLE, true);
    result.is_result = true;
    text_append(subjects, &result, sizeof result);
  }
  text_free(&sorted);
}

void gather_subjects(const launch_state *state, text *subjects) {
  for (int n = 0; n < state->argument_count; n++) {
    const argument *argument = &state->arguments[n];
    const parameter_role role = argument->kind->in_kernel.role;
    const bool may_write = state->kernel->may_write[n];
    const kpl_arg_list *list = argument->kind->in_kernel.is_list ? argument->given->value : NULL;
    for (int64_t k = 0; list && k < list->count; k++)
      append_subject(subjects, ((const kpl_view *const *)list->items)[k], role, may_write);
    if (argument->view) append_subject(subjects, argument->view, role, may_write);
    if (role == MAP_ROLE)
      append_subject(subjects, ((const container *)argument->given->value)->storage, role, may_write);
    if (role == SCRATCH_ROLE && state->plan.scratch && !on_gpu(state)) append_scratch(state, argument, subjects);
  }
  if (state->traits.pattern != PATTERN_FOR && state->launch->into_count) append_results(state->launch, subjects);
}

status submit_with_subjects(kpl_space *space, engine_call *call, const void *head, size_t bytes, text *subjects) {
  text params = {0};
  text_append(&params, head, bytes);
  text_append(&params, text_string(subjects), subjects->length);
  const bool failed = params.failed || subjects->failed;
  const status result =
      failed ? NO_MEMORY_IN(space->object.engine) : submit_call(space, call, params.data, params.length);
  text_free(&params);
  text_free(subjects);
  return result;
}

// ---- Naming ----

// Goes as deep as one field or item holds all the bytes.
static void put_field(const kpl_type *type, size_t offset, size_t bytes, text *words) {
  if (!bytes || bytes >= type->size) return;
  if (type->kind == KPL_ARRAY) {
    text_printf(words, "[%zu]", offset / type->element->size);
    return put_field(type->element, offset % type->element->size, bytes, words);
  }
  for (const kpl_field *field = type->fields; field && field < type->fields + type->count; field++) {
    if (offset - field->offset >= field->type->size) continue;
    text_printf(words, ".%s", field->name);
    return put_field(field->type, offset - field->offset, bytes, words);
  }
}

bool name_element(const subject *subject, uintptr_t address, size_t bytes, text *words) {
  static const char *const nouns[] = {[PLAIN_ROLE] = "view",
                                      [SCRATCH_ROLE] = "scratch",
                                      [SCATTER_ROLE] = "view",
                                      [LIST_ROLE] = "list",
                                      [MAP_ROLE] = "map"};
  if (subject->is_result || address < subject->low || address >= subject->high) return false;
  const kpl_view_facts *facts = &subject->facts;
  const int64_t size = (int64_t)facts->type->size;
  int64_t offset = (int64_t)(address - subject->low), index[MAX_RANK];
  if (subject->spacing) offset %= subject->spacing;
  int slowest_first[MAX_RANK];
  shape_order(facts, slowest_first);
  for (int n = 0; n < facts->rank; n++) {
    const int d = slowest_first[n];
    const int64_t step = abs64(facts->strides[d]) * size, last = facts->extents[d] - 1;
    const int64_t steps = step ? min64(offset / step, last) : 0;
    offset -= steps * step;
    index[d] = facts->begins[d] + (facts->strides[d] < 0 ? last - steps : steps);
  }
  if (offset >= size) return false;
  text_printf(words, "%s '%s' at %s", nouns[subject->role], subject->label, phrase_of_index(index, facts->rank).text);
  put_field(facts->type, offset, bytes, words);
  return true;
}
