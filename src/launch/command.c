// Runs commands, and decides for a CPU whether a launch is worth waking the other threads.
#include "src/launch/command.h"
#include "base/tunables.h"
#include "src/launch/fault.h"
#include "src/launch/graph.h"

static double fork_ns(const kpl_space *space) { return FORK_NS + FORK_NS_EACH * (double)space->facts.concurrency; }

bool is_light(const kpl_space *space, const pace *pace, int64_t items) {
  return space->facts.concurrency == 1 || (pace->item_ns > 0 && pace->item_ns * (double)items < fork_ns(space));
}

static void run_here(const dispatch *dispatch, int64_t begin, int64_t end) {
  if (begin < end) ((host_function *)dispatch->function)(dispatch->params, dispatch->pointers, begin, end, 0);
}

// The cost of an item can change with a scalar, so even a light launch times its first few units before it commits.
static status run_paced(kpl_space *space, const command *command) {
  dispatch dispatch = command->dispatch;
  const int64_t units = dispatch.host.end;
  int64_t busy = 0;
  // Waking threads inflates their times, so a launch that is nearly light gets another chance now and then.
  const bool retries = ++command->pace->launches % PROBE_EVERY == 0;
  if (units == 1 || is_light(space, command->pace, retries ? command->items / PROBE_EVERY : command->items)) {
    const int64_t start = monotonic_ns();
    dispatch.host.begin = divide_up(units, PROBE_SHARE);
    run_here(&dispatch, 0, dispatch.host.begin);
    busy = monotonic_ns() - start;
    if (units == 1 || (double)busy < fork_ns(space) / 4) {
      run_here(&dispatch, dispatch.host.begin, units);
      if (units > 1) busy = monotonic_ns() - start;
      command->pace->item_ns = (double)max64(busy, 1) / (double)max64(command->items, 1);
      return OK;
    }
  }
  dispatch.host.busy_ns = &busy;
  TRY(space->backend->launch(space->queue, &dispatch, &space->object.engine->error));
  const int64_t total = max64(busy - WAKING_NS, 1) * min64(dispatch.host.threads, units);
  command->pace->item_ns = (double)total / (double)max64(command->items, 1);
  return OK;
}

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
    if (!is_gpu && command->pace && command->dispatch.host.threads > 1) return run_paced(space, command);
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
  case DO_CHECK: return check_for_fault(space, command->dispatch.params);
  }
  return OK;
}

status command_submit(kpl_space *space, const command *command) {
  kpl_graph *recording = space->object.engine->recording;
  return UNLIKELY(recording) ? graph_add(recording, space, command) : command_run(space, command);
}
