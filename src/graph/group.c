#include "src/graph/group.h"
#include "base/tunables.h"

#include <stdarg.h>
#include <stdio.h>

group *group_of(planning *planning, joining joining, const task *const *tasks, int count) {
  group *made = NEW(planning->arena, group);
  made->joining = joining;
  for (int n = 0; n < count; n++) PUSH(planning->arena, &made->tasks, tasks[n]);
  return made;
}

composer *new_composer(const planning *planning) {
  composer *made = NEW(planning->arena, composer);
  made->arena = planning->arena;
  return made;
}

void add_once(arena *arena, pieces *list, const char *words) {
  FOR_EACH (known, *list) {
    if (same_string(*known, words)) return;
  }
  PUSH(arena, list, arena_printf(arena, "%s", words));
}

void note(const planning *planning, group *group, const char *format, ...) {
  phrase words;
  va_list values;
  va_start(values, format);
  vsnprintf(words.text, sizeof words.text, format, values);
  va_end(values);
  add_once(planning->arena, &group->notes, words.text);
}

box range_of(const task_list *tasks) {
  box hull = tasks->items[0]->range;
  FOR_EACH (task, *tasks) hull = box_hull(&hull, &(*task)->range);
  return hull;
}

task_list both_lists(arena *arena, const task_list *first, const task_list *second) {
  task_list both = {0};
  FOR_EACH (task, *first) PUSH(arena, &both, *task);
  FOR_EACH (task, *second) PUSH(arena, &both, *task);
  return both;
}

static bool is_given_before(const task_list *tasks, int position, const kpl_arg *given) {
  for (int n = 0; n < position; n++) {
    const kpl_launch *launch = &tasks->items[n]->launch;
    for (int k = 0; k < launch->arg_count; k++)
      if (same_argument(&launch->args[k], given)) return true;
  }
  return false;
}

int count_arguments(const task_list *tasks) {
  int count = 0;
  for (int n = 0; n < tasks->count; n++) {
    const kpl_launch *launch = &tasks->items[n]->launch;
    for (int k = 0; k < launch->arg_count; k++) count += !is_given_before(tasks, n, &launch->args[k]);
  }
  return count;
}

double bytes_in_use(arena *arena, const task_list *tasks) {
  ARRAY(const kpl_view *) seen = {0};
  double bytes = 0;
  FOR_EACH (task, *tasks) {
    FOR_EACH (touch, (*task)->touches) {
      bool is_new = true;
      FOR_EACH (view, seen) is_new &= !same_view(*view, touch->view);
      if (!is_new) continue;
      PUSH(arena, &seen, touch->view);
      bytes += (double)touch->view->facts.size * (double)touch->view->facts.type->size;
    }
  }
  return bytes;
}

// Where a core's own cache is small, its share of the next is fast enough.
int64_t cache_of_thread(const kpl_space *space) {
  const device *device = space->device;
  return max64(device->cache_bytes,
               min64(device->shared_cache_bytes / space->facts.concurrency, STRIP_SHARED_CACHE_BYTES));
}

bool fits_caches(const planning *planning, const task_list *tasks) {
  const kpl_space *space = planning->space;
  const int64_t cache = space->facts.is_gpu ? GPU_CACHE_BYTES : cache_of_thread(space) * space->facts.concurrency;
  return bytes_in_use(planning->arena, tasks) < (double)cache;
}

// A blocked pass may leave a view in its stand-in, so nothing moves past one.
static bool is_fixed(const group *group) { return group->joining >= IN_BANDS; }

void gather(planning *planning, group_list *groups, joiner *join) {
  int count = 0;
  FOR_EACH (next, *groups) {
    bool is_joined = false;
    for (int n = count - 1; n >= 0 && n >= count - GRAPH_FURTHEST_MOVE && !is_joined && !is_fixed(*next); n--) {
      group *earlier = groups->items[n];
      if (is_fixed(earlier)) break;
      is_joined = join(planning, earlier, *next);
      if (!is_joined && tasks_conflict(&earlier->tasks, &(*next)->tasks)) break;
    }
    if (!is_joined) groups->items[count++] = *next;
  }
  groups->count = count;
}
