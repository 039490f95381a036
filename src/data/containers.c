// What lists and maps have in common.
#include "src/data/containers.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/data/type.h"
#include "src/graph/graph.h"

#include <inttypes.h>

status check_capacity(kpl_engine *engine, const char *noun, int64_t capacity) {
  const int64_t most = INT64_C(1) << 48;
  if (capacity >= 0 && capacity <= most) return OK;
  return REFUSE(engine, "a %s's capacity must be from 0 to 2^48, not %" PRId64, noun, capacity);
}

static void container_destroy(void *pointer) {
  container *container = pointer;
  kpl_release(container->storage);
  kpl_release(container->counts);
  kpl_release(container->spare);
}

static status make_counts(container *container, int64_t words) {
  kpl_engine *engine = container->object.engine;
  TRY(view_temporary(engine, container->facts.space, TYPE_INT64, 1, &words, &container->counts));
  return view_fill(engine, NULL, container->counts, &(int64_t){0});
}

status container_create(kpl_engine *engine, const char *noun, kpl_container_facts facts, int64_t count_words,
                        container **result) {
  phrase room;
  *result = NULL;
  TRY(engine_forbid_recording(engine, "make a list or a map"));
  TRY(check_capacity(engine, noun, facts.capacity));
  TRY(space_or_default(engine, &facts.space));
  const char *label = engine_label(engine, facts.label, &room);
  container *made = object_create(engine, sizeof *made + strlen(label) + 1, container_destroy);
  if (!made) return NO_MEMORY_IN(engine);
  made->noun = noun;
  made->facts = facts;
  made->facts.label = memcpy(made + 1, label, strlen(label) + 1);
  made->facts.space = facts.space->root;
  const status counted = make_counts(made, count_words);
  if (counted == OK)
    *result = made;
  else
    kpl_release(made);
  return counted;
}

status container_allocate(const container *container, const kpl_type *type, int64_t count, bool is_zeroed,
                          kpl_view **view) {
  const kpl_view_options options = {.size = sizeof options,
                                    .label = container->facts.label,
                                    .space = container->facts.space,
                                    .uninitialized = !is_zeroed};
  return kpl_view_create(container->object.engine, type, 1, &count, &options, view);
}

status container_begin(kpl_engine *engine, const container *container, const char *action) {
  if (container->object.engine != engine)
    return REFUSE(engine, "%s '%s' belongs to another engine", container->noun, container->facts.label);
  if (action) return engine_forbid_recording(engine, action);
  return engine->recording ? graph_use_container(engine->recording, container) : OK;
}

// The call that a listener or a finalizer has interrupted may be using the storage.
status container_may_grow(const container *container) {
  kpl_engine *engine = container->object.engine;
  if (!engine->listening_depth && !engine->reclaiming_depth) return OK;
  return REFUSE(engine, "a %s cannot make room in %s '%s'", engine->listening_depth ? "listener" : "finalizer",
                container->noun, container->facts.label);
}

status container_check(const container *container, const kpl_space *space) {
  kpl_engine *engine = space->object.engine;
  if (container->object.engine == engine && space_reaches(space, container->counts->allocation)) return OK;
  return REFUSE(engine, "%s '%s' is in the memory of %s, which the space %s cannot reach", container->noun,
                container->facts.label,
                container->object.engine == engine ? container->facts.space->name : "another engine", space->name);
}

status container_use(const container *container, kpl_space *space) {
  TRY(container_begin(space->object.engine, container, NULL));
  TRY(allocation_use(container->counts->allocation, space));
  return allocation_use(container->storage->allocation, space);
}
