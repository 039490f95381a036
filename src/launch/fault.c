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

status submit_fault_check(launch_state *state) {
  fault_context context;
  context.kernel = state->kernel;
  context.fault = state->plan.fault;
  context.counters = state->plan.counters;
  snprintf(context.label, sizeof context.label, "%.120s", launch_label(state));
  for (int n = 0; n < state->argument_count; n++) {
    const argument *argument = &state->arguments[n];
    context.arguments[n][0] = '\0';
    if (argument->kind->describe) argument->kind->describe(argument, context.arguments[n], sizeof *context.arguments);
  }
  const size_t size = offsetof(fault_context, arguments) + state->argument_count * sizeof *context.arguments;
  return command_submit(state->space,
                        &(command){.kind = DO_CHECK, .dispatch = {.params = &context, .params_size = size}});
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
    text_printf(words, " is out of bounds for %s%s, which is %s", fault->view < 0 ? "a span of " : "",
                context->arguments[(fault->view < 0 ? ~fault->view : fault->view) % KPL_MAX_ARGS],
                phrase_of_bounds(fault->begin, fault->extent, fault->rank).text);
  }
  if (!fault->placed) return;
  if (traits->team_size)
    text_printf(words, ", at league_rank %" PRId64 ", team_rank %" PRId64, fault->iteration[0], fault->iteration[1]);
  else
    text_printf(words, ", in iteration %s", phrase_of_index(fault->iteration, traits->rank).text);
}

status check_for_fault(kpl_space *space, const void *data) {
  const fault_context *context = data;
  kpl_engine *engine = space->object.engine;
  TRY(space_wait(space, NULL));
  if (context->fault->kind == KPL_NO_FAULT) return OK;
  const kpl_fault fault = *context->fault;
  memset(context->fault, 0, sizeof fault);
  TRY(command_run(space, &(command){.kind = DO_ZERO, .to = context->counters, .bytes = sizeof *context->counters}));

  const place place = engine_locate(engine);
  const provenance provenance = {context->kernel->pieces, context->kernel->piece_count, .launch = &place};
  text words = {0}, message = {0};
  if (!engine_is_default_label(engine, context->label)) text_printf(&words, "kernel '%s': ", context->label);
  describe_fault(context, &fault, &words);
  if (!explain_line(&provenance, fault.file, fault.line, text_string(&words), &message))
    text_put(&message, text_string(&words));
  const status code = fault.kind == KPL_BAD_FIBRES && fault.line == FIBRES_NO_MEMORY ? NO_MEMORY : KERNEL_FAILED;
  const status result =
      words.failed || message.failed ? NO_MEMORY_IN(engine) : FAIL(&engine->error, code, "%s", message.data);
  text_free(&words);
  text_free(&message);
  return result;
}
