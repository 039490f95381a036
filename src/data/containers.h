// Lists and hash maps: a view that kernels fill, and a small one in which they count.
#ifndef KPL_SRC_DATA_CONTAINERS_H
#define KPL_SRC_DATA_CONTAINERS_H

#include "src/data/view.h"

typedef struct container {
  object object;
  kpl_container_facts facts;
  const char *noun;  // "list" or "map"
  kpl_view *storage; // a list's items, or a map's slots
  kpl_view *counts;  // a list's length, which may be beyond its capacity; or as builtins/maps.h lays them out
  kpl_view *spare;   // as large as a map's slots, once a kernel has erased from it; or NULL
} container;

struct kpl_list {
  container container;
};

struct kpl_map {
  container container;
};

// Whether a kernel on `space` can be given it.
status container_check(const container *container, const kpl_space *space);
// As allocation_use().
status container_use(const container *container, kpl_space *space);
// Waits for it.
status list_length(kpl_list *list, int64_t *length);

// ---- For list.c and map.c ----

// It has its counts, all zero, and no storage yet. After a failure `*result` is NULL.
status container_create(kpl_engine *engine, const char *noun, kpl_container_facts facts, int64_t count_words,
                        container **result);
// A view of `count` elements, with the container's label and in its memory.
status container_allocate(const container *container, const kpl_type *type, int64_t count, bool is_zeroed,
                          kpl_view **view);
// Checks a call that is given the container; one that waits has an `action`, which completes "cannot ...".
status container_begin(kpl_engine *engine, const container *container, const char *action);
status container_may_grow(const container *container);
status check_capacity(kpl_engine *engine, const char *noun, int64_t capacity);

#endif
