// Hash maps: making, growing and tidying them. jit/kernels/builtins/map_of_one.h has the probing. There are at least
// two slots for each key of the capacity, and erased keys may take a quarter of them, so runs of taken slots stay
// short.
#include "src/data/map.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/data/type.h"
#include "src/launch/launch.h"

#include <stdio.h>

static int64_t slots_for(int64_t capacity) { return power_of_two_above(max64(2 * capacity, 16)); }

kpl_status kpl_map_create(kpl_engine *engine, const char *label, const kpl_type *key_type, const kpl_type *type,
                          int64_t capacity, kpl_space *space, kpl_map **map) {
  if (!key_type || (key_type->kind != KPL_SIGNED && key_type->kind != KPL_UNSIGNED))
    return REFUSE(engine, "a map's keys must be of an integer type, not %s", key_type ? key_type->name : "none");
  const kpl_type *const fields[] = {type_number(KPL_UNSIGNED, 4), key_type, type}, *slot;
  container *made;
  TRY(type_record(engine, (const char *const[]){"state", "key", "value"}, fields, type ? 3 : 2, &slot));
  TRY(container_create(engine, "map", (kpl_container_facts){label, key_type, type, space, capacity}, KPL_MAP_WORDS,
                       &made));
  const status result = container_allocate(made, slot, slots_for(capacity), true, &made->storage);
  if (result == OK)
    *map = (kpl_map *)made;
  else
    kpl_release(made);
  return result;
}

const kpl_container_facts *kpl_map_describe(const kpl_map *map) { return &map->container.facts; }

kpl_status kpl_map_size(kpl_engine *engine, kpl_map *map, int64_t *size) {
  int64_t counts[KPL_MAP_WORDS];
  TRY(container_begin(engine, &map->container, "ask for the size of a map"));
  TRY(kpl_view_read(engine, map->container.counts, counts));
  *size = 0;
  for (int shard = 0; shard < KPL_MAP_SHARDS; shard++) *size += counts[shard * KPL_SHARD_WORDS + KPL_SHARD_USED];
  return OK;
}

// ---- Kernels of our own ----

// Each body runs for `count` items, and may name the map's `counts`, and the slots `to` and `from`.
static status run(const container *map, kpl_space *space, int64_t count, kpl_view *to, kpl_view *from,
                  const char *body) {
  const kpl_policy policy = {.size = sizeof policy, .hi = {count}, .space = space};
  const kpl_arg args[] = {
      {"counts", KPL_ARG_VIEW, map->counts, NULL}, {"to", KPL_ARG_VIEW, to, NULL}, {"from", KPL_ARG_VIEW, from, NULL}};
  kpl_launch launch = {.label = "kpl: tidy a map", .policy = &policy, .args = args, .arg_count = COUNT_OF(args)};
  char source[1024];
  snprintf(source, sizeof source,
           "enum { PHASE = %d, LIVE = %d, SHARDS = %d, WORDS = %d, ERASED = %d, NEEDS_TIDYING = %d };\n%s",
           KPL_SLOT_PHASE, KPL_SLOT_LIVE, KPL_MAP_SHARDS, KPL_SHARD_WORDS, KPL_SHARD_ERASED, KPL_MAP_NEEDS_TIDYING,
           body);
  return launch_own(map->object.engine, &launch, source);
}

#define FORGET_ERASED "for (int shard = 0; shard < SHARDS; shard++) counts(shard * WORDS + ERASED) = 0;\n"

// Keys differ, so each only needs an empty slot.
#define MOVE_LIVE_KEY                                                                            \
  "if ((from(i).state & PHASE) != LIVE) return;\n"                                               \
  "const uint64_t mask = kpl_size(to) - 1;\n"                                                    \
  "uint64_t at = kpl_scramble(from(i).key) & mask;\n"                                            \
  "while (kpl_atomic_compare_exchange(&to(at).state, 0, from(i).state)) at = (at + 1) & mask;\n" \
  "const size_t rest = sizeof from(i).state;\n"                                                  \
  "memcpy((char *)&to(at) + rest, (char *)&from(i) + rest, sizeof to(at) - rest);\n"

status map_tidy(kpl_map *map, kpl_space *space) {
  container *container = &map->container;
  kpl_view *slots = container->storage;
  const int64_t count = slots->facts.size;
  TRY(run(container, space, 1, slots, slots,
          "int64_t erased = 0;\n"
          "for (int shard = 0; shard < SHARDS; shard++) erased += counts(shard * WORDS + ERASED);\n"
          "counts(NEEDS_TIDYING) = erased > kpl_size(to) / 4;\n"
          "if (counts(NEEDS_TIDYING)) " FORGET_ERASED));
  TRY(run(container, space, count, container->spare, slots,
          "if (counts(NEEDS_TIDYING)) to(i) = from(i), from(i).state = 0;"));
  return run(container, space, count, slots, container->spare, "if (!counts(NEEDS_TIDYING)) return;\n" MOVE_LIVE_KEY);
}

// For work that names no instance.
static status run_anywhere(const container *map, kpl_view *to, kpl_view *from, const char *body) {
  kpl_engine *engine = map->object.engine;
  kpl_view *const views[] = {map->counts, to, from};
  kpl_space *space;
  TRY(space_for_views(engine, views, COUNT_OF(views), &space));
  TRY(views_follow(views, COUNT_OF(views), space));
  TRY(run(map, space, from->facts.size, to, from, body));
  views_lead(views, COUNT_OF(views), space);
  return OK;
}

kpl_status kpl_map_clear(kpl_engine *engine, kpl_map *map) {
  const container *container = &map->container;
  TRY(container_begin(engine, container, NULL));
  TRY(run_anywhere(container, container->storage, container->storage, "to(i).state = 0;"));
  return view_fill(engine, NULL, container->counts, &(int64_t){0});
}

kpl_status kpl_map_reserve(kpl_engine *engine, kpl_map *map, int64_t capacity) {
  container *container = &map->container;
  kpl_view *slots;
  TRY(container_begin(engine, container, "make room in a map"));
  TRY(check_capacity(engine, "map", capacity));
  if (capacity <= container->facts.capacity) return OK;
  TRY(container_may_grow(container));
  TRY(container_allocate(container, container->storage->facts.type, slots_for(capacity), true, &slots));
  const status moved = run_anywhere(container, slots, container->storage, "if (i == 0) " FORGET_ERASED MOVE_LIVE_KEY);
  kpl_view *const unwanted[] = {moved == OK ? container->storage : slots, moved == OK ? container->spare : NULL};
  if (moved == OK) {
    container->storage = slots;
    container->spare = NULL;
    container->facts.capacity = capacity;
  }
  for (int n = 0; n < COUNT_OF(unwanted); n++) kpl_release(unwanted[n]);
  return moved;
}
