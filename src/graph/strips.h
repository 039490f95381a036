// Blocks a run of launches on a CPU, so that each piece of the grid goes through all of them while it is in the cache.
#ifndef KPL_SRC_GRAPH_STRIPS_H
#define KPL_SRC_GRAPH_STRIPS_H

#include "src/graph/stages.h"

// Returns why it cannot be done, or would not pay; or else NULL, and fills in the group.
const char *plan_strips(planning *planning, const grid *grid, group *group);
// Gives a stage the launch that runs its whole range, which must outlive the strips.
void give_stage_launch(struct strips *strips, int stage, const dispatch *launch);
status submit_strips(const struct strips *strips, kpl_space *space);

#endif
