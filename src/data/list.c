// Lists, which kernels push to. A push that finds no room still counts, so whoever reads the length limits it.
#include "src/data/containers.h"
#include "src/data/copy.h"
#include "src/data/type.h"

kpl_status kpl_list_create(kpl_engine *engine, const char *label, const kpl_type *type, int64_t capacity,
                           kpl_space *space, kpl_list **list) {
  container *made;
  if (!type) return REFUSE(engine, "a list needs a type");
  TRY(container_create(engine, "list", (kpl_container_facts){label, NULL, type, space, capacity}, 1, &made));
  const status result = container_allocate(made, type, capacity, false, &made->storage);
  if (result == OK)
    *list = (kpl_list *)made;
  else
    kpl_release(made);
  return result;
}

const kpl_container_facts *kpl_list_describe(const kpl_list *list) { return &list->container.facts; }

kpl_status kpl_list_clear(kpl_engine *engine, kpl_list *list) {
  TRY(container_begin(engine, &list->container, NULL));
  return view_fill(engine, NULL, list->container.counts, &(int64_t){0});
}

status list_length(kpl_list *list, int64_t *length) {
  const container *container = &list->container;
  TRY(kpl_view_get(container->object.engine, container->counts, (int64_t[]){0}, 1, length));
  *length = min64(*length, container->facts.capacity);
  return OK;
}

kpl_status kpl_list_size(kpl_engine *engine, kpl_list *list, int64_t *size) {
  TRY(container_begin(engine, &list->container, "ask for the size of a list"));
  return list_length(list, size);
}

static status first_items(kpl_view *storage, int64_t count, kpl_view **view) {
  return kpl_view_sub(storage->object.engine, storage, &(kpl_pick){KPL_PICK_RANGE, 0, count, 1}, 1, view);
}

kpl_status kpl_list_view(kpl_engine *engine, kpl_list *list, kpl_view **view) {
  int64_t length;
  TRY(kpl_list_size(engine, list, &length));
  return first_items(list->container.storage, length, view);
}

static status copy_items(const container *list, int64_t length, kpl_view *storage) {
  kpl_engine *engine = list->object.engine;
  kpl_view *from = NULL, *to = NULL;
  status result = first_items(list->storage, length, &from);
  if (result == OK) result = first_items(storage, length, &to);
  if (result == OK) result = view_copy(engine, NULL, to, from);
  if (result == OK) result = view_fill(engine, NULL, list->counts, &length);
  kpl_release(from);
  kpl_release(to);
  return result;
}

kpl_status kpl_list_reserve(kpl_engine *engine, kpl_list *list, int64_t capacity) {
  container *container = &list->container;
  int64_t length;
  kpl_view *storage;
  TRY(container_begin(engine, container, "make room in a list"));
  TRY(check_capacity(engine, "list", capacity));
  if (capacity <= container->facts.capacity) return OK;
  TRY(container_may_grow(container));
  TRY(list_length(list, &length));
  TRY(container_allocate(container, container->facts.type, capacity, false, &storage));
  const status copied = copy_items(container, length, storage);
  kpl_view *unwanted = copied == OK ? container->storage : storage;
  if (copied == OK) {
    container->storage = storage;
    container->facts.capacity = capacity;
  }
  kpl_release(unwanted);
  return copied;
}
