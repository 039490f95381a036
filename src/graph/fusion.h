// Fuses launches that meet only at an item's own index, so that values pass between them in registers.
#ifndef KPL_SRC_GRAPH_FUSION_H
#define KPL_SRC_GRAPH_FUSION_H

#include "src/graph/group.h"

joiner fuse;
// Writes what one item of a group does. The group is alone or fused, and the planning's course is in its final order.
void put_fused(planning *planning, composer *composer, group *group, const char *const *indices);
void compose_fused(planning *planning, group *group);

#endif
