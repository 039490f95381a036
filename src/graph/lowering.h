// Turns a plan into commands, by recording its launches into a graph of its own.
#ifndef KPL_SRC_GRAPH_LOWERING_H
#define KPL_SRC_GRAPH_LOWERING_H

#include "src/graph/plan.h"

// Counts the plan's kernels that are neither loaded nor in the cache. If asked, it compiles those side by side.
status prepare_kernels(kpl_engine *engine, const plan *plan, bool compiles, int *lacking);
// Sets `plan->commands`.
status lower_plan(kpl_engine *engine, const kpl_graph *recorded, plan *plan);

#endif
