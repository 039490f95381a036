// Compiles a route's new kernels side by side, into the cache, while the graph goes on replaying.
#ifndef KPL_SRC_GRAPH_COMPILING_H
#define KPL_SRC_GRAPH_COMPILING_H

#include "src/graph/route.h"

// Counts the route's kernels that are neither loaded nor in the cache.
status count_lacking(kpl_engine *engine, route *route, int *count);
// Starts as many of them as there are cores for. Returns with `route->job_count` at 0 if it is time to lower the route:
// all are done, or another round would get no further.
status compile_some(kpl_engine *engine, route *route);
bool is_compiling(const route *route);
void wait_for_compilers(route *route);

#endif
