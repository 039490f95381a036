// Compiles a plan's new kernels side by side, into the cache, while the graph goes on replaying.
#ifndef KPL_SRC_GRAPH_COMPILING_H
#define KPL_SRC_GRAPH_COMPILING_H

#include "src/graph/plan.h"

// Counts the plan's kernels that are neither loaded nor in the cache.
status count_lacking(kpl_engine *engine, plan *plan, int *count);
// Starts as many of them as there are cores for. Returns with `plan->job_count` at 0 if it is time to lower the plan:
// all are done, or another round would get no further.
status compile_some(kpl_engine *engine, plan *plan);
bool is_compiling(const plan *plan);
void wait_for_compilers(plan *plan);

#endif
