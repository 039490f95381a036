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

void note(const planning *planning, group *group, const char *format, ...) {
  phrase words;
  va_list values;
  va_start(values, format);
  vsnprintf(words.text, sizeof words.text, format, values);
  va_end(values);
  FOR_EACH (known, group->notes) {
    if (same_string(*known, words.text)) return;
  }
  PUSH(planning->arena, &group->notes, arena_printf(planning->arena, "%s", words.text));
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
  for (int n = 0; n < position && given->kind != KPL_ARG_POOL; n++) {
    const kpl_launch *launch = &tasks->items[n]->launch;
    for (int k = 0; k < launch->arg_count; k++)
      if (launch->args[k].value == given->value) return true;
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

// A blocked pass may leave a view in its stand-in, so nothing moves past one.
static bool is_fixed(const group *group) { return group->joining >= IN_STRIPS; }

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
