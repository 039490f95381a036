// Views, the allocations under them, and the order of the work that uses those.
#ifndef KPL_VIEW_H
#define KPL_VIEW_H

#include "src/space.h"

typedef struct use {
  kpl_space *space;
  uint64_t epoch;
  bool past_barrier; // the instance has followed the allocation's barrier
} use;

typedef struct allocation {
  object object;
  struct allocation *previous, *next;
  char *label, *data;
  uint64_t bytes;
  kpl_memory memory;
  kpl_space *home;
  bool counted;   // against the memory limit
  bool announced; // tools have seen it allocated
  bool raw;       // made by kpl_malloc, and not yet freed
  bool lent;
  void (*release)(void *owner);
  void *owner;

  int64_t handles; // views, and kpl_malloc's pointer
  volatile int pending;
  use *uses, first_use; // the latest work of each GPU instance
  int use_count;
  use barrier; // work that the engine placed itself, and which every other instance must follow
} allocation;

struct kpl_view {
  object object;
  kpl_view_facts facts;
  allocation *allocation;
  char *origin;     // where index 0 of every dimension would be
  char *low, *high; // the bytes that it spans
  int unit;         // a dimension whose stride is 1, or -1
  bool narrow;      // all offsets from `origin` fit 32 bits
};

#define MAX_VIEW_BYTES (UINT64_C(1) << 60)
// No index of a view or a policy is further from 0, so sums and differences of two cannot overflow.
#define MAX_INDEX ((INT64_C(1) << 62) - 1)

// Whose bytes they are: the user's are counted and announced; an algorithm's are counted; a workspace's are neither.
typedef enum allocation_role { FOR_USER, FOR_TEMPORARY, FOR_ENGINE } allocation_role;

status allocation_create(kpl_engine *engine, const char *label, uint64_t bytes, kpl_space *space, kpl_memory memory,
                         allocation_role role, allocation **result);
// The allocation that holds these bytes, or else a record of lent memory. Either way, a new reference.
status allocation_adopt(kpl_engine *engine, char *low, uint64_t bytes, const kpl_view_options *options,
                        allocation **result);
status allocation_lend(kpl_engine *engine, char *low, uint64_t bytes, kpl_space *space, kpl_memory memory,
                       allocation **result);
void allocation_drop_handle(allocation *allocation);
// Turns a space (or NULL) and a kind into the instance that allocates and the physical kind.
status memory_resolve(kpl_engine *engine, kpl_space **space, kpl_memory *memory);
const char *memory_name(kpl_memory memory);

bool space_reaches(const kpl_space *space, const allocation *allocation);
bool space_reaches_all(const kpl_space *space, kpl_view *const *views, int count);
// Call before each piece of work on `space` that touches the allocation, after `space->issued` has been advanced.
status allocation_use(allocation *allocation, kpl_space *space);
// Only records such a use.
status allocation_note(allocation *allocation, kpl_space *space);
// Makes the next work on `space` follow every earlier use, on any instance.
status allocation_follow(allocation *allocation, kpl_space *space);
// Makes later work on other instances follow what `space` has queued so far.
void allocation_lead(allocation *allocation, kpl_space *space);
// Waits until the host may touch it.
status allocation_wait(allocation *allocation);
// The same, and tools see a fence for each wait that it needs.
status allocation_fence(allocation *allocation, const char *label);
void allocations_forget(kpl_engine *engine, const kpl_space *space);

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
status begins_check(kpl_engine *engine, const kpl_view_facts *shape);
// Fills in dense strides, with the dimensions in `order`, slowest first.
void shape_pack(kpl_view_facts *shape, const int *order);
// The dimensions from the longest stride to the shortest.
void shape_order(const kpl_view_facts *shape, int *order);
// An uninitialised view of `shape`'s type, extents, strides, begins, layout and label.
status view_allocate(kpl_engine *engine, kpl_view_facts *shape, kpl_space *space, kpl_memory memory,
                     allocation_role role, kpl_view **view);
phrase phrase_of_index(const int64_t *index, int rank);                           // (2, 3)
phrase phrase_of_bounds(const int64_t *begins, const int64_t *extents, int rank); // [0, 4) x [-1, 3)
// Whether the byte spans of two views meet. Interleaved views may do so and share no element.
static inline bool views_overlap(const kpl_view *a, const kpl_view *b) { return a->low < b->high && b->low < a->high; }

// For a copy, fill or algorithm that was given no space: the default space if it reaches all the views, or else where
// they live. Surround the work with `views_follow` and `views_lead`, so that it needs no fence.
status space_for_views(kpl_engine *engine, kpl_view *const *views, int count, kpl_space **space);
status views_follow(kpl_view *const *views, int count, kpl_space *space);
void views_lead(kpl_view *const *views, int count, kpl_space *space);

// kpl_deep_copy and kpl_deep_fill with no events, for the engine's own purposes.
status view_copy(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from);
status view_fill(kpl_engine *engine, kpl_space *space, kpl_view *to, const void *value);

#endif
