// A list of blocks that keep their addresses, and are freed one by one.
#ifndef KPL_SRC_TOOLS_LIST_H
#define KPL_SRC_TOOLS_LIST_H

#include <stddef.h>

// Blocks from malloc, oldest first. Starts as all zeros.
typedef struct list {
  void **items;
  size_t count, capacity;
} list;

// Appends a zeroed block and returns it, or NULL.
void *list_add(list *list, size_t size);
void list_delete(list *list, size_t index);
void list_free(list *list);

#endif
