// Boxes of indices, and regions that are made of them.
#ifndef KPL_SRC_GRAPH_BOX_H
#define KPL_SRC_GRAPH_BOX_H

#include "base/arena.h"
#include "base/util.h"

// From `lo` up to `hi`, in each dimension. One of rank 0 holds a single point.
typedef struct box {
  int rank;
  int64_t lo[MAX_RANK], hi[MAX_RANK];
} box;

bool box_is_empty(const box *a);
double box_volume(const box *a);
box box_common(const box *a, const box *b);
box box_hull(const box *a, const box *b);
bool boxes_meet(const box *a, const box *b);
bool box_holds(const box *outer, const box *inner);

// Its boxes may overlap, and none is empty. One that would take many boxes grows to their hull, so a region may hold
// more than it was given, and never less.
typedef ARRAY(box) region;

void region_add(arena *arena, region *region, const box *more);
region region_without(arena *arena, const region *whole, const box *cut);
bool region_meets(const region *region, const box *other);

#endif
