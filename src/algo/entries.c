// A hash map's keys and values, in the order of the keys: a compaction of its slots, and then a sort.
#include "src/data/map.h"
#include "src/launch/launch.h"

_Static_assert(KPL_SLOT_PHASE == 3 && KPL_SLOT_LIVE == 2, "the test below spells these");

static status pack_live_slots(const container *map, kpl_view *live) {
  kpl_engine *engine = map->object.engine;
  int64_t count;
  kpl_algorithm_call call = {.size = sizeof call, .name = "copy_if", .views = {map->storage, live}, .result = &count};
  static const char test[] = "(x.state & 3) == 2";
  TRY(kpl_source_create(engine, test, strlen(test), NULL, 0, &call.expressions[0]));
  return kpl_algorithm(engine, &call);
}

static status split(const container *map, kpl_view *live, kpl_view *keys, kpl_view *values) {
  kpl_engine *engine = map->object.engine;
  const kpl_policy policy = {.size = sizeof policy, .hi = {keys->facts.size}, .space = map->facts.space};
  const kpl_arg args[] = {
      {"live", KPL_ARG_VIEW, live, NULL}, {"keys", KPL_ARG_VIEW, keys, NULL}, {"values", KPL_ARG_VIEW, values, NULL}};
  kpl_launch launch = {.label = "kpl: a map's entries", .policy = &policy, .args = args, .arg_count = values ? 3 : 2};
  TRY(launch_own(engine, &launch,
                 values ? "keys(i) = live(i).key, values(i) = live(i).value;" : "keys(i) = live(i).key;"));
  const kpl_algorithm_call sort = {
      .size = sizeof sort, .name = values ? "sort_by_key" : "sort", .views = {keys, values}};
  return kpl_algorithm(engine, &sort);
}

static void hand_over(kpl_view *view, kpl_view **place) {
  if (place)
    *place = view;
  else
    kpl_release(view);
}

kpl_status kpl_map_entries(kpl_engine *engine, kpl_map *map, kpl_view **keys, kpl_view **values) {
  const container *container = &map->container;
  const kpl_container_facts *facts = &container->facts;
  if (values && !facts->type) return REFUSE(engine, "map '%s' is a set, and has no values", facts->label);
  int64_t size;
  TRY(kpl_map_size(engine, map, &size));
  kpl_view *live = NULL, *own_keys = NULL, *own_values = NULL;
  status result = view_temporary(engine, facts->space, container->storage->facts.type, 1, &size, &live);
  if (result == OK) result = container_allocate(container, facts->key_type, size, false, &own_keys);
  if (result == OK && values) result = container_allocate(container, facts->type, size, false, &own_values);
  if (result == OK) result = pack_live_slots(container, live);
  if (result == OK) result = split(container, live, own_keys, own_values);
  kpl_release(live);
  hand_over(own_keys, result == OK ? keys : NULL);
  hand_over(own_values, result == OK ? values : NULL);
  return result;
}
