#include "src/graph/box.h"

enum { MOST_BOXES = 64 };

bool box_is_empty(const box *a) {
  for (int d = 0; d < a->rank; d++)
    if (a->hi[d] <= a->lo[d]) return true;
  return false;
}

double box_volume(const box *a) {
  double volume = 1;
  for (int d = 0; d < a->rank; d++) volume *= (double)max64(a->hi[d] - a->lo[d], 0);
  return volume;
}

box box_common(const box *a, const box *b) {
  box common = {.rank = a->rank};
  for (int d = 0; d < a->rank; d++) {
    common.lo[d] = max64(a->lo[d], b->lo[d]);
    common.hi[d] = min64(a->hi[d], b->hi[d]);
  }
  return common;
}

box box_hull(const box *a, const box *b) {
  box hull = {.rank = a->rank};
  for (int d = 0; d < a->rank; d++) {
    hull.lo[d] = min64(a->lo[d], b->lo[d]);
    hull.hi[d] = max64(a->hi[d], b->hi[d]);
  }
  return hull;
}

bool boxes_meet(const box *a, const box *b) {
  const box common = box_common(a, b);
  return !box_is_empty(&common);
}

bool box_holds(const box *outer, const box *inner) {
  for (int d = 0; d < outer->rank; d++)
    if (inner->lo[d] < outer->lo[d] || inner->hi[d] > outer->hi[d]) return box_is_empty(inner);
  return true;
}

void region_add(arena *arena, region *region, const box *more) {
  if (box_is_empty(more)) return;
  FOR_EACH (known, *region) {
    if (box_holds(known, more)) return;
  }
  box added = *more;
  if (region->count == MOST_BOXES) {
    FOR_EACH (known, *region) added = box_hull(&added, known);
    region->count = 0;
  }
  PUSH(arena, region, added);
}

// Slices off what lies below and above the cut, one dimension at a time.
static void add_all_but(arena *arena, region *region, box rest, const box *cut) {
  if (!boxes_meet(&rest, cut)) return region_add(arena, region, &rest);
  for (int d = 0; d < rest.rank; d++) {
    box below = rest, above = rest;
    below.hi[d] = rest.lo[d] = max64(rest.lo[d], cut->lo[d]);
    above.lo[d] = rest.hi[d] = min64(rest.hi[d], cut->hi[d]);
    region_add(arena, region, &below);
    region_add(arena, region, &above);
  }
}

region region_without(arena *arena, const region *whole, const box *cut) {
  region rest = {0};
  FOR_EACH (part, *whole) add_all_but(arena, &rest, *part, cut);
  return rest;
}

bool region_meets(const region *region, const box *other) {
  FOR_EACH (part, *region) {
    if (boxes_meet(part, other)) return true;
  }
  return false;
}
