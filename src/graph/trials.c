#include "src/graph/trials.h"
#include "base/tunables.h"
#include "src/graph/graph.h"

#include <math.h>

bool has_enough_samples(const timing *timing) {
  return timing->samples >= MOST_TRIALS ||
         (timing->samples >= LEAST_TRIALS && timing->sampled_seconds >= 1e-6 * ENOUGH_TRIAL_US);
}

bool has_won(const timing *route, const timing *recorded) {
  return 100 * route->least_seconds < WINNING_TRIAL_PERCENT * recorded->least_seconds;
}

static status time_on_host(kpl_graph *commands, double *seconds) {
  const int64_t start = monotonic_ns();
  TRY(graph_run(commands, 1));
  *seconds = 1e-9 * (double)(monotonic_ns() - start);
  return OK;
}

static status time_on_gpu(stopwatch *stopwatch, kpl_graph *commands, double *seconds) {
  kpl_space *space = graph_space(commands);
  const backend *backend = space->backend;
  error *error = &space->object.engine->error;
  void **stamps = stopwatch->stamps;
  TRY(space_explain(space, backend->stamp(space->queue, &stamps[0], error)));
  TRY(graph_run(commands, 1));
  TRY(space_explain(space, backend->stamp(space->queue, &stamps[1], error)));
  return space_explain(space, backend->stamp_interval(space->device, stamps[0], stamps[1], true, seconds, error));
}

status run_trial(stopwatch *stopwatch, kpl_graph *commands, int replays, timing *timing) {
  double seconds;
  TRY(graph_space(commands)->facts.is_gpu ? time_on_gpu(stopwatch, commands, &seconds)
                                          : time_on_host(commands, &seconds));
  timing->least_seconds = fmin(timing->least_seconds ? timing->least_seconds : INFINITY, seconds / replays);
  timing->samples++;
  timing->sampled_seconds += seconds;
  return OK;
}

void stopwatch_free(stopwatch *stopwatch, const kpl_space *space) {
  for (int n = 0; n < COUNT_OF(stopwatch->stamps); n++)
    if (stopwatch->stamps[n]) space->backend->stamp_destroy(space->device, stopwatch->stamps[n]);
}
