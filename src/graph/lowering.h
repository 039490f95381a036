// Turns a route into commands, by recording its launches into a graph of its own.
#ifndef KPL_SRC_GRAPH_LOWERING_H
#define KPL_SRC_GRAPH_LOWERING_H

#include "src/graph/route.h"

// Sets `route->commands`.
status lower_route(kpl_engine *engine, const kpl_graph *recorded, route *route);

#endif
