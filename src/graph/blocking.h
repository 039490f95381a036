// Finds the runs of launches that can go through the grid together, within one replay or across several.
#ifndef KPL_SRC_GRAPH_BLOCKING_H
#define KPL_SRC_GRAPH_BLOCKING_H

#include "src/graph/group.h"

// Gives each task of the course a group: a blocked one, or one of its own. It lists what stood in the way.
group_list block_course(planning *planning, pieces *objections);
void spares_free(spares *spares);

#endif
