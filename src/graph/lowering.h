// Turns a plan into commands, by recording its launches into a graph of its own.
#ifndef KPL_SRC_GRAPH_LOWERING_H
#define KPL_SRC_GRAPH_LOWERING_H

#include "src/graph/plan.h"

// Sets `plan->commands`.
status lower_plan(kpl_engine *engine, const kpl_graph *recorded, plan *plan);

#endif
