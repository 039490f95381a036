// Blocks a run of launches on a CPU, so that each piece of the grid goes through all of them while it is in the cache.
#ifndef KPL_SRC_GRAPH_STRIPS_H
#define KPL_SRC_GRAPH_STRIPS_H

#include "src/graph/stages.h"

// Returns why it cannot be done, or would not pay; or else NULL, and fills in the group.
const char *plan_strips(planning *planning, const grid *grid, group *group);
// The group must have its `launches`.
status submit_strips(const group *group, kpl_space *space);

#endif
