// Runs commands, or hands them to the graph that is being recorded.
#include "src/launch/command.h"
#include "src/graph/graph.h"

static status run_over_list(kpl_space *space, const command *whole) {
  command part = *whole;
  part.length = NULL;
  part.items = part.dispatch.host.end = min64(whole->dispatch.host.end, *whole->length);
  return part.items ? command_run(space, &part) : OK;
}

status command_run(kpl_space *space, const command *command) {
  const backend *backend = space->backend;
  error *error = &space->object.engine->error;
  const bool is_gpu = space->facts.is_gpu;
  switch (command->kind) {
  case DO_LAUNCH:
    if (UNLIKELY(command->length) && !is_gpu) return run_over_list(space, command);
    if (!is_gpu && command->pace && command->dispatch.host.threads > 1)
      return run_paced(space, &command->dispatch, command->pace, command->items);
    return space_explain(space, backend->launch(space->queue, &command->dispatch, error));
  case DO_COPY:
    if (is_gpu)
      return space_explain(space, backend->copy(space->queue, command->to, command->from, command->bytes, error));
    memcpy(command->to, command->from, command->bytes);
    return OK;
  case DO_ZERO:
    if (is_gpu) return space_explain(space, backend->set(space->queue, command->to, 0, command->bytes, error));
    memset(command->to, 0, command->bytes);
    return OK;
  case DO_CALL: return command->call(space, command->dispatch.params);
  case DO_LIBRARY:
    return ((library_function *)command->dispatch.function)(space->queue, command->dispatch.params, error);
  }
  return OK;
}

status command_submit(kpl_space *space, const command *command) {
  kpl_graph *recording = space->object.engine->recording;
  return UNLIKELY(recording) ? graph_add(recording, space, command) : command_run(space, command);
}

status submit_call(kpl_space *space, engine_call *call, const void *params, size_t bytes) {
  return command_submit(
      space, &(command){.kind = DO_CALL, .call = call, .dispatch = {.params = params, .params_size = bytes}});
}
