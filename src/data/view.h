// Views: a type and a shape, over part of an allocation.
#ifndef KPL_VIEW_H
#define KPL_VIEW_H

#include "src/data/memory.h"

struct kpl_view {
  object object;
  kpl_view_facts facts;
  allocation *allocation;
  char *origin;     // where index 0 of every dimension would be
  char *low, *high; // the bytes that it spans
  int unit;         // a dimension whose stride is 1, or -1
  bool narrow;      // all offsets from `origin` fit 32 bits
};

// No index of a view or a policy is further from 0, so sums and differences of two cannot overflow.
#define MAX_INDEX ((INT64_C(1) << 62) - 1)

// An uninitialised, row-major view in the space's own memory, for work on that space alone. It raises no events.
status view_temporary(kpl_engine *engine, kpl_space *space, const kpl_type *type, int rank, const int64_t *extents,
                      kpl_view **view);
// A view of `shape`'s type, rank, data, extents, strides, begins and label. It takes its own reference.
status view_over(allocation *allocation, const kpl_view_facts *shape, kpl_view **view);
// A view over a packed, row-major host buffer, with the type and extents of `like`.
status view_of_buffer(kpl_engine *engine, void *buffer, const kpl_type *type, int rank, const int64_t *extents,
                      kpl_view **view);
// Checks a rank and extents, and that so many elements of `type` could exist. `label` is for the message.
status shape_check(kpl_engine *engine, const char *label, const kpl_type *type, int rank, const int64_t *extents);
// As kpl_view_wait(), for a caller that will not write through its pointer.
status view_wait(kpl_engine *engine, kpl_view *view);
// Refuses a view that is read-only.
status view_check_writable(const kpl_view *view);
status begins_check(kpl_engine *engine, const kpl_view_facts *shape);
// Fills in dense strides, given the dimensions from the slowest to the fastest.
void shape_pack(kpl_view_facts *shape, const int *slowest_first);
// The same, in the layout right or left.
void shape_pack_as(kpl_view_facts *shape, kpl_layout layout);
// The dimensions from the longest stride to the shortest.
void shape_order(const kpl_view_facts *shape, int *slowest_first);
// Whether the strides are the same, but for those of dimensions of one element, which say nothing.
bool has_strides_of(const kpl_view_facts *shape, const kpl_view_facts *packed);
// Whether no two of its indices name one element.
bool has_distinct_elements(const kpl_view_facts *facts);
// An uninitialised view of `shape`'s type, extents, strides, begins, layout and label.
status view_allocate(kpl_engine *engine, kpl_view_facts *shape, kpl_space *space, kpl_memory memory,
                     allocation_role role, kpl_view **view);
phrase phrase_of_index(const int64_t *index, int rank);                           // (2, 3)
phrase phrase_of_bounds(const int64_t *begins, const int64_t *extents, int rank); // [0, 4) x [-1, 3)
// Whether the byte spans of two views meet. Interleaved views may do so and share no element.
static inline bool views_overlap(const kpl_view *a, const kpl_view *b) { return a->low < b->high && b->low < a->high; }

#endif
