// Gives short launches that do not depend on each other one launch between them.
#ifndef KPL_SRC_GRAPH_SIDE_BY_SIDE_H
#define KPL_SRC_GRAPH_SIDE_BY_SIDE_H

#include "src/graph/group.h"

joiner put_side_by_side;
void compose_side_by_side(planning *planning, group *group);

#endif
