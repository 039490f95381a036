// Turns what a kernel recorded about a fault into an error at the user's line.
#include "src/launch/fault.h"
#include "jit/diagnose.h"
#include "src/launch/arguments.h"
#include "src/launch/kernel.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

// What the report of a fault needs to know about the launch. A graph keeps a copy, so it holds no view.
typedef struct fault_context {
  const kernel *kernel;
  kpl_fault *fault;
  kpl_counters *counters;
  char label[128];
  char arguments[KPL_MAX_ARGS][128];
} fault_context;

// Returns the bytes of it that are in use.
static size_t make_context(launch_state *state, fault_context *context) {
  context->kernel = state->kernel;
  snprintf(context->label, sizeof context->label, "%.120s", launch_label(state));
  for (int n = 0; n < state->argument_count; n++) {
    const argument *argument = &state->arguments[n];
    context->arguments[n][0] = '\0';
    if (argument->kind->describe) argument->kind->describe(argument, context->arguments[n], sizeof *context->arguments);
  }
  return offsetof(fault_context, arguments) + state->argument_count * sizeof *context->arguments;
}

status submit_fault_check(launch_state *state) {
  fault_context context;
  const size_t size = make_context(state, &context);
  context.fault = state->plan.fault;
  context.counters = state->plan.counters;
  return command_submit(state->space,
                        &(command){.kind = DO_CHECK, .dispatch = {.params = &context, .params_size = size}});
}

// A view of a list has its place in the list, from 1, above the list's number.
static void describe_view(const fault_context *context, const kpl_fault *fault, text *words) {
  const int id = fault->view < 0 ? ~fault->view : fault->view;
  if (fault->view < 0) text_put(words, "a span of ");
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

static void describe_fault(const fault_context *context, const kpl_fault *fault, text *words) {
  const kernel_traits *traits = &context->kernel->traits;
  switch (fault->kind) {
  case KPL_BAD_ASSERT: text_put(words, "kpl_assert failed"); break;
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

static status report_fault(kpl_engine *engine, const fault_context *context, const kpl_fault *fault, status code,
                           const char *outcome) {
  const place place = engine_locate(engine);
  const provenance provenance = {context->kernel->pieces, context->kernel->piece_count, .launch = &place};
  text words = {0}, message = {0};
  if (!engine_is_default_label(engine, context->label)) text_printf(&words, "kernel '%s': ", context->label);
  describe_fault(context, fault, &words);
  text_put(&words, outcome);
  if (!explain_line(&provenance, fault->file, fault->line, text_string(&words), &message))
    text_put(&message, text_string(&words));
  const status result =
      words.failed || message.failed ? NO_MEMORY_IN(engine) : FAIL(&engine->error, code, "%s", message.data);
  text_free(&words);
  text_free(&message);
  return result;
}

status check_for_fault(kpl_space *space, const void *data) {
  const fault_context *context = data;
  TRY(space_wait(space, NULL));
  if (context->fault->kind == KPL_NO_FAULT) return OK;
  const kpl_fault fault = *context->fault;
  memset(context->fault, 0, sizeof fault);
  TRY(command_run(space, &(command){.kind = DO_ZERO, .to = context->counters, .bytes = sizeof *context->counters}));
  const bool lacks_memory = fault.kind == KPL_BAD_FIBRES && fault.line == FIBRES_NO_MEMORY;
  return report_fault(space->object.engine, context, &fault, lacks_memory ? NO_MEMORY : KERNEL_FAILED, "");
}

status refuse_for_fault(launch_state *state, const kpl_fault *fault) {
  fault_context context;
  make_context(state, &context);
  return report_fault(state->engine, &context, fault, KERNEL_FAILED, "; the launch was refused");
}
