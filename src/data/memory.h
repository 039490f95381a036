// Allocations: the blocks of memory under views, each with a record of the queued work that uses it.
#ifndef KPL_SRC_DATA_MEMORY_H
#define KPL_SRC_DATA_MEMORY_H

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
  memory_kind kind; // what the back end was asked for
  kpl_space *home;
  bool counted;   // against the memory limit
  bool announced; // tools have seen it allocated
  bool raw;       // made by kpl_malloc, and not yet freed
  bool lent;
  void (*release)(void *owner);
  void *owner;

  bool is_untouched; // it was not filled, and nothing has used it since
  uint8_t *written;  // a bit for each byte, while src/check/unwritten.c follows it; or NULL

  int64_t handles; // views, and kpl_malloc's pointer
  volatile int pending;
  use *uses, first_use; // the latest work of each GPU instance
  int use_count;
  use barrier; // work that the engine placed itself, and which every other instance must follow
} allocation;

#define MAX_VIEW_BYTES (UINT64_C(1) << 60)

// Whose bytes they are: the user's are counted and announced; an algorithm's are counted; a workspace's are neither.
// kpl_malloc's are the user's, and are also fit to hand to a library such as MPI. A graph's spare is counted, and
// gives way to all the others. A plan's tables are counted, and like the user's they prompt a collection as they grow.
typedef enum allocation_role { FOR_USER, FOR_MALLOC, FOR_TEMPORARY, FOR_SPARE, FOR_PLAN, FOR_ENGINE } allocation_role;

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

#endif
