// Runs launches whose data fit a CPU's caches with no barriers: each thread waits only for those that it depends on.
#ifndef KPL_SRC_GRAPH_BANDS_H
#define KPL_SRC_GRAPH_BANDS_H

#include "src/graph/group.h"

// Takes as many tasks as it can from that position in the course on. Returns NULL if it would not pay.
group *plan_bands(planning *planning, int first);
// The group must have its `launches`.
status submit_bands(const group *group, kpl_space *space);

#endif
