// The accesses that every item of a launch makes, in a form that a launch can hold against its range and its views.
#ifndef KPL_JIT_PASSES_BOUNDS_H
#define KPL_JIT_PASSES_BOUNDS_H

#include "jit/front/effects.h"

// An index that is the sum of each of the policy's indices times its scale, and an offset. Every item uses both the
// least offset and the greatest.
typedef struct index_span {
  int32_t scales[MAX_RANK];
  int32_t least, most;
} index_span;

typedef struct sure_access {
  int parameter;
  bool is_narrowed; // it holds only while the policy's indices fit an int
  char file[24];
  int line, column;
  index_span indices[MAX_RANK];
} sure_access;

// The sure accesses of one view, merged along one dimension. If it is within the view, so are they.
typedef struct reach {
  int parameter, dimension;
  index_span index;
} reach;

typedef struct sure_entry {
  sure_access entry;  // of the list, as if that were a view of rank 1
  bool names_element; // the entry is a constant, and `element` is an access of that view
  sure_access element;
} sure_entry;

typedef struct bounds {
  ARRAY(sure_access) accesses;
  ARRAY(reach) reaches;
  ARRAY(sure_entry) entries;
} bounds;

bounds find_bounds(const signature *signature, const effects *effects, arena *arena);

#endif
