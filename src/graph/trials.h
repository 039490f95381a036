// Times the first few runs of a route. A route can lose, by spilling registers or by doing work twice.
#ifndef KPL_SRC_GRAPH_TRIALS_H
#define KPL_SRC_GRAPH_TRIALS_H

#include "src/space.h"

// Both start as all zeros.
typedef struct timing {
  int samples;            // in the present round
  double sampled_seconds; // their sum
  double least_seconds;   // for one replay, in any round
} timing;

typedef struct stopwatch {
  void *stamps[2];
} stopwatch;

bool has_enough_samples(const timing *timing);
// Whether a route is so much faster than the launches as recorded that noise will not explain it.
bool has_won(const timing *route, const timing *recorded);
// Runs the commands once, and waits for them. They do the work of so many replays.
status run_trial(stopwatch *stopwatch, kpl_graph *commands, int replays, timing *timing);
void stopwatch_free(stopwatch *stopwatch, const kpl_space *space);

#endif
