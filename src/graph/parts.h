// Runs a CPU's recorded launch on a part of its range, whose data are in the cache.
#ifndef KPL_SRC_GRAPH_PARTS_H
#define KPL_SRC_GRAPH_PARTS_H

#include "backends/backend.h"
#include "src/graph/box.h"

#include <stdatomic.h>

// How far some piece of work has come. Each has cache lines of its own.
typedef struct progress {
  _Atomic int64_t done;
  char padding[120];
} progress;

// The part has one to three dimensions, and is not empty.
void run_part(const dispatch *launch, const box *part, int worker);

#endif
