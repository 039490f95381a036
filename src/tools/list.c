// A growing array of pointers, each to a block of its own.
#include "src/tools/list.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void *list_add(list *list, size_t size) {
  if (list->count == list->capacity) {
    const size_t capacity = 2 * list->capacity + 8;
    void **items = realloc(list->items, capacity * sizeof *items);
    if (!items) return NULL;
    *list = (struct list){items, list->count, capacity};
  }
  void *item = calloc(1, size);
  if (item) list->items[list->count++] = item;
  return item;
}

void list_delete(list *list, size_t index) {
  assert(index < list->count);
  free(list->items[index]);
  list->count--;
  memmove(&list->items[index], &list->items[index + 1], (list->count - index) * sizeof *list->items);
}

void list_free(list *list) {
  for (size_t n = 0; n < list->count; n++) free(list->items[n]);
  free(list->items);
  *list = (struct list){0};
}
