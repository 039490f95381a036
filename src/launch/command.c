// Runs steps of work, and decides for a CPU whether a launch is worth waking the other threads.
#include "src/launch/command.h"
#include "src/launch/graph.h"

static double fork_ns(const kpl_space *space) { return 1500 + 250 * (double)space->facts.concurrency; }

bool is_light(const kpl_space *space, const pace *pace, int64_t items) {
  return space->facts.concurrency == 1 || (pace->item_ns > 0 && pace->item_ns * (double)items < fork_ns(space));
}

static void run_here(const launch *launch, int64_t begin, int64_t end) {
  if (begin < end) ((host_function *)launch->function)(launch->params, launch->pointers, begin, end, 0);
}

// The cost of an item can change with a scalar, so even a light launch times its first few units before it commits.
static status run_paced(kpl_space *space, const work *work) {
  enum { PROBE_SHARE = 16, WAKING_NS = 400, RETRY_EVERY = 16 };
  launch launch = work->launch;
  const int64_t units = launch.host.end;
  int64_t busy = 0;
  // Waking threads inflates their times, so a launch that is nearly light gets another chance now and then.
  const bool retries = ++work->pace->launches % RETRY_EVERY == 0;
  if (units == 1 || is_light(space, work->pace, retries ? work->items / RETRY_EVERY : work->items)) {
    const int64_t start = monotonic_ns();
    run_here(&launch, 0, launch.host.begin = divide_up(units, PROBE_SHARE));
    busy = monotonic_ns() - start;
    if (units == 1 || (double)busy < fork_ns(space) / 4) {
      run_here(&launch, launch.host.begin, units);
      if (units > 1) busy = monotonic_ns() - start;
      work->pace->item_ns = (double)max64(busy, 1) / (double)max64(work->items, 1);
      return OK;
    }
  }
  launch.host.busy_ns = &busy;
  TRY(space->backend->launch(space->queue, &launch, &space->object.engine->error));
  const int64_t total = max64(busy - WAKING_NS, 1) * min64(launch.host.threads, units);
  work->pace->item_ns = (double)total / (double)max64(work->items, 1);
  return OK;
}

status work_run(kpl_space *space, const work *work) {
  const backend *backend = space->backend;
  error *error = &space->object.engine->error;
  const bool is_gpu = space->facts.is_gpu;
  switch (work->kind) {
  case DO_LAUNCH:
    if (!is_gpu && work->pace && work->launch.host.threads > 1) return run_paced(space, work);
    return space_explain(space, backend->launch(space->queue, &work->launch, error));
  case DO_COPY:
    if (is_gpu) return space_explain(space, backend->copy(space->queue, work->to, work->from, work->bytes, error));
    memcpy(work->to, work->from, work->bytes);
    return OK;
  case DO_ZERO:
    if (is_gpu) return space_explain(space, backend->set(space->queue, work->to, 0, work->bytes, error));
    memset(work->to, 0, work->bytes);
    return OK;
  case DO_CHECK: return fault_check(space, work->launch.params);
  }
  return OK;
}

status work_submit(kpl_space *space, const work *work) {
  kpl_graph *recording = space->object.engine->recording;
  return UNLIKELY(recording) ? graph_add(recording, space, work) : work_run(space, work);
}
