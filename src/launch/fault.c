// Turns what a kernel recorded about a fault into an error at the user's line.
//
// A CPU's launch, or a checked one, looks for a fault as soon as its kernel ends. Any other launch on a GPU does not
// wait. Its fault stays in pinned memory, with the address of an origin that says which launch it was, until some call
// waits for the instance.
#include "src/launch/fault.h"
#include "jit/diagnose.h"
#include "src/check/findings.h"
#include "src/data/containers.h"
#include "src/launch/abort_message.h"
#include "src/launch/arguments.h"
#include "src/launch/kernel.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

// What the report of a fault needs to know about the launch. A graph keeps a copy, so it holds no view.
typedef struct fault_context {
  const kernel *kernel;
  place launch;
  char label[128];
  char arguments[KPL_MAX_ARGS][128];
} fault_context;

// Returns the bytes of it that are in use.
static size_t make_context(launch_state *state, const char *label, const place *launch, fault_context *context) {
  context->launch = *launch;
  context->kernel = state->kernel;
  snprintf(context->label, sizeof context->label, "%.120s", label);
  for (int n = 0; n < state->argument_count; n++) {
    const argument *argument = &state->arguments[n];
    context->arguments[n][0] = '\0';
    if (argument->kind->describe) argument->kind->describe(argument, context->arguments[n], sizeof *context->arguments);
  }
  return offsetof(fault_context, arguments) + state->argument_count * sizeof *context->arguments;
}

// ---- Before and after a kernel ----

static bool fails_late(const launch_state *state) { return on_gpu(state) && !state->traits.checked; }

static digest with_name(digest key, const char *name) {
  return digest_of((digest[]){key, digest_of(name, strlen(name))}, 2 * sizeof key);
}

// Of the line and the labels that a late report may show.
static digest origin_key(const launch_state *state, const char *label, const place *launch) {
  digest key = with_name(digest_of(launch->file, strlen(launch->file)), label);
  key.high += launch->line;
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++) {
    const parameter_role role = argument->kind->in_kernel.role;
    if (role == SCATTER_ROLE) key = with_name(key, argument->view->facts.label);
    if (role != LIST_ROLE && role != MAP_ROLE) continue;
    key = with_name(key, ((const container *)argument->given->value)->facts.label);
  }
  return key;
}

// An origin is a context that its kernel keeps. Labels may be numbered without end, so past a limit the launches of a
// kernel share one, which has no label and no line.
static status find_origin(launch_state *state) {
  enum { MAX_ORIGINS = 1024 };
  table *origins = &state->kernel->origins;
  const char *label = state->launch->label ? state->launch->label : "";
  const place launch = engine_locate(state->engine);
  digest key = origin_key(state, label, &launch);
  const bool is_shared = origins->count >= MAX_ORIGINS && !table_find(origins, key);
  if (is_shared) key = (digest){0};
  state->plan.origin = table_find(origins, key);
  if (state->plan.origin) return OK;
  fault_context context;
  const size_t size = make_context(state, is_shared ? "" : label, is_shared ? &(place){0} : &launch, &context);
  for (int n = 0; is_shared && n < state->argument_count; n++)
    context.arguments[n][strcspn(context.arguments[n], " ")] = '\0';
  void *origin = malloc(size);
  if (!origin || !table_insert(origins, key, origin)) {
    free(origin);
    return NO_MEMORY_IN(state->engine);
  }
  state->plan.origin = memcpy(origin, &context, size);
  return OK;
}

status prepare_for_faults(launch_state *state) {
  kpl_plan *plan = &state->plan;
  TRY(space_workspace(state->space, WORK_FAULT, sizeof *plan->fault, (char **)&plan->fault));
  TRY(space_workspace(state->space, WORK_FAULT_COUNTERS, sizeof *plan->counters, (char **)&plan->counters));
  return fails_late(state) ? find_origin(state) : OK;
}

status submit_fault_check(launch_state *state) {
  const bool is_over = !on_gpu(state) && !state->engine->recording;
  if (fails_late(state) || (is_over && state->plan.fault->kind == KPL_NO_FAULT)) return OK;
  fault_context context;
  const place launch = engine_locate(state->engine);
  const size_t size = make_context(state, launch_label(state), &launch, &context);
  return submit_call(state->space, check_for_fault, &context, size);
}

// ---- Words ----

// A view of a list has its place in the list, from 1, above the list's number.
static void describe_view(const fault_context *context, const kpl_fault *fault, text *words) {
  if (fault->view == INT32_MIN)
    return text_printf(words, "a span over an array, which is %s",
                       phrase_of_bounds(fault->begin, fault->extent, fault->rank).text);
  const int id = fault->view < 0 ? ~fault->view : fault->view;
  if (fault->view < 0) text_put(words, fault->rank > 1 ? "a slice of " : "a span of ");
  if (id >= KPL_MAX_ARGS) text_printf(words, "view %d of ", id / KPL_MAX_ARGS - 1);
  text_printf(words, "%s, which is %s", context->arguments[id % KPL_MAX_ARGS],
              phrase_of_bounds(fault->begin, fault->extent, fault->rank).text);
}

static void describe_index(const kpl_fault *fault, text *words) {
  for (int d = 0; d < fault->rank; d++) {
    text_put(words, d ? ", " : "index (");
    if (fault->index[d] == INT64_MIN && fault->rank > 1)
      text_put(words, "KPL_ALL");
    else
      text_printf(words, "%" PRId64, fault->index[d]);
  }
  text_put(words, ")");
}

// The same key may have been refused many times.
static void describe_full(const fault_context *context, const kpl_fault *fault, text *words) {
  const char *container = context->arguments[fault->view];
  const bool is_list = starts_with(container, "list");
  text_printf(words, "%s is full: it has room for %" PRId64 ", and needs room for %s%" PRId64, container,
              fault->extent[0], is_list ? "" : "up to ", fault->extent[0] + fault->index[0]);
}

static void describe_term(const fault_context *context, const kpl_fault *fault, text *words) {
  const double term = fault->values[0].real, max = fault->values[1].real;
  const char *view = context->arguments[fault->view];
  if (isnan(term)) return text_printf(words, "a term for the scatter into %s is NaN", view);
  const int digits = fabs(term) < max * (1 + 1e-4) ? 17 : 6; // enough to tell them apart
  text_printf(words, "the term %.*g is too large for the scatter into %s, whose max is %.*g", digits, term, view,
              digits, max);
}

static void describe_fault(const kpl_engine *engine, const fault_context *context, const kpl_fault *fault,
                           text *words) {
  const kernel_traits *traits = &context->kernel->traits;
  switch (fault->kind) {
  case KPL_BAD_ASSERT: text_put(words, "kpl_assert failed"); break;
  case KPL_ABORTED: put_abort_message(fault, words); break;
  case KPL_NO_ROOM: describe_full(context, fault, words); break;
  case KPL_BAD_TERM: describe_term(context, fault, words); break;
  case KPL_BAD_ACCESS:
  case KPL_BAD_VALUE:
    if (describe_finding(engine, fault, words)) return;
    break;
  case KPL_BAD_DIMENSION:
    text_printf(words, "dimension %" PRId64 " is not one of the view's, which are [0, %" PRId64 ")", fault->index[0],
                fault->index[1]);
    break;
  case KPL_BAD_BARRIER:
    text_printf(words, "only some members of team %" PRId64 " reach this barrier or collective", fault->iteration[0]);
    return;
  case KPL_BAD_FIBRES:
    if (fault->line == FIBRES_OVERFLOW)
      text_printf(words, "a team member overflowed its stack of %s", phrase_of_bytes(FIBRE_STACK_BYTES).text);
    else
      text_put(words, "out of memory for the stacks of a team's members");
    return;
  default:
    if (fault->kind == KPL_BAD_INDEX)
      describe_index(fault, words);
    else
      text_printf(words, "subspan [%" PRId64 ", %" PRId64 ")", fault->index[0], fault->index[1]);
    text_put(words, " is out of bounds for ");
    describe_view(context, fault, words);
  }
  if (!fault->placed) return;
  if (traits->team_size)
    text_printf(words, ", at league_rank %" PRId64 ", team_rank %" PRId64, fault->iteration[0], fault->iteration[1]);
  else
    text_printf(words, ", in iteration %s", phrase_of_index(fault->iteration, traits->rank).text);
}

static void write_report(const kpl_engine *engine, const fault_context *context, const kpl_fault *fault, bool is_named,
                         const char *outcome, text *message) {
  const place *launch = context->launch.line ? &context->launch : NULL;
  const provenance provenance = {context->kernel->pieces, context->kernel->piece_count, .launch = launch};
  text words = {0};
  if (is_named) text_printf(&words, "kernel '%s': ", context->label);
  describe_fault(engine, context, fault, &words);
  text_put(&words, outcome);
  if (!explain_line(&provenance, fault->file, fault->line, text_string(&words), message))
    text_put(message, text_string(&words));
  if (fault->kind == KPL_BAD_ACCESS) describe_cure(engine, &provenance, message);
  message->failed |= words.failed;
  text_free(&words);
}

static status report_fault(kpl_engine *engine, const fault_context *context, const kpl_fault *fault, status code,
                           const char *outcome) {
  text message = {0};
  write_report(engine, context, fault, !engine_is_default_label(engine, context->label), outcome, &message);
  const status result = message.failed ? NO_MEMORY_IN(engine) : FAIL(&engine->error, code, "%s", message.data);
  text_free(&message);
  return result;
}

// ---- Looking ----

static kpl_fault *fault_in(const kpl_space *space) { return (kpl_fault *)space->workspaces[WORK_FAULT].data; }

// Copies the instance's fault, and makes ready for the next. A container's has the count of what was refused as its
// index.
static status take_fault(kpl_space *space, kpl_fault *fault) {
  kpl_counters counters, *kept = (kpl_counters *)space->workspaces[WORK_FAULT_COUNTERS].data;
  TRY(command_run(space, &(command){.kind = DO_COPY, .to = &counters, .from = kept, .bytes = sizeof counters}));
  TRY(command_run(space, &(command){.kind = DO_ZERO, .to = kept, .bytes = sizeof counters}));
  if (space->backend->wait) TRY(space->backend->wait(space->queue, NULL, 0, &space->object.engine->error));
  *fault = *fault_in(space);
  memset(fault_in(space), 0, sizeof *fault);
  if (fault->kind == KPL_NO_ROOM) fault->index[0] = (int64_t)counters.refused;
  return OK;
}

status check_for_fault(kpl_space *space, const void *context) {
  kpl_engine *engine = space->object.engine;
  TRY(space_drain(space, NULL));
  if (fault_in(space)->kind == KPL_NO_FAULT) return engine->late_failure.length ? report_late_failure(engine) : OK;
  kpl_fault fault;
  TRY(take_fault(space, &fault));
  const bool lacks_memory = fault.kind == KPL_BAD_FIBRES && fault.line == FIBRES_NO_MEMORY;
  return report_fault(engine, context, &fault, lacks_memory ? NO_MEMORY : KERNEL_FAILED, "");
}

status collect_late_fault(kpl_space *space) {
  text *failure = &space->object.engine->late_failure;
  if (!fault_in(space)->origin) return OK;
  kpl_fault fault;
  TRY(take_fault(space, &fault));
  if (failure->length) return OK;
  const fault_context *origin = fault.origin;
  write_report(space->object.engine, origin, &fault, *origin->label, "", failure);
  if (!failure->failed) return OK;
  text_free(failure);
  return NO_MEMORY_IN(space->object.engine);
}

status report_late_failure(kpl_engine *engine) {
  error_write(&engine->error, "%s", engine->late_failure.data);
  text_truncate(&engine->late_failure, 0);
  return KERNEL_FAILED;
}

status refuse_for_fault(launch_state *state, const kpl_fault *fault) {
  fault_context context;
  const place launch = engine_locate(state->engine);
  make_context(state, launch_label(state), &launch, &context);
  return report_fault(state->engine, &context, fault, KERNEL_FAILED, "; the launch was refused");
}
