// The passes run in this order: blocking, on the tasks as they were recorded; then fusion, which may move a task up
// past others; then launches side by side; and last, when the order is final, the dropping of stores.
#include "src/graph/route.h"
#include "src/graph/blocking.h"
#include "src/graph/fusion.h"
#include "src/graph/side_by_side.h"

static group_list each_alone(planning *planning) {
  group_list groups = {0};
  FOR_EACH (task, planning->course.tasks) PUSH(planning->arena, &groups, group_of(planning, ALONE, task, 1));
  return groups;
}

static void follow_groups(planning *planning, const group_list *groups) {
  planning->course.tasks = (task_list){0};
  FOR_EACH (group, *groups) {
    FOR_EACH (task, (*group)->tasks) PUSH(planning->arena, &planning->course.tasks, *task);
    (*group)->past = planning->course.tasks.count;
  }
}

static bool is_unneeded(const planning *planning, const group *group) {
  const task *task = group->tasks.items[0];
  FOR_EACH (touch, task->touches) {
    if (touch->writes && is_live(&planning->course, group->past, touch->view, &touch->box, planning->arena))
      return false;
  }
  return !task->is_barrier;
}

static status finish_group(planning *planning, group *group) {
  if (group->joining == ALONE && is_unneeded(planning, group)) group->joining = UNNEEDED;
  if (group->joining == ALONE && group->tasks.items[0]->is_separate)
    note(planning, group, "runs by itself: %s", group->tasks.items[0]->is_separate);
  if (group->joining == FUSED) compose_fused(planning, group);
  if (group->joining == SIDE_BY_SIDE) compose_side_by_side(planning, group);
  if (!group->kernel) return OK;
  group->kernel->launch.label =
      arena_printf(planning->arena, "%s and %d more", group->tasks.items[0]->action->label, group->tasks.count - 1);
  return compose(group->kernel, planning->engine, planning->space);
}

static status run_passes(planning *planning, route *route) {
  const task_list replay = planning->course.tasks;
  planning->course.tasks = (task_list){0};
  for (int n = 0; n < route->replays; n++) {
    FOR_EACH (task, replay) PUSH(planning->arena, &planning->course.tasks, *task);
  }
  route->groups = route->is_blocked ? block_course(planning) : each_alone(planning);
  if (route->is_blocked && !route_is_new(route)) return OK;
  gather(planning, &route->groups, fuse);
  gather(planning, &route->groups, put_side_by_side);
  follow_groups(planning, &route->groups);
  FOR_EACH (group, route->groups) TRY(finish_group(planning, *group));
  return OK;
}

status make_route(const planning *shared, int replays, bool is_blocked, route *route) {
  *route = (struct route){.replays = replays, .is_blocked = is_blocked, .price = -1};
  jmp_buf escape;
  if (setjmp(escape)) return NO_MEMORY_IN(shared->engine);
  planning planning = *shared;
  planning.arena = &route->arena;
  route->arena.on_failure = &escape;
  const status result = run_passes(&planning, route);
  route->arena.on_failure = NULL;
  return result;
}

bool route_is_new(const route *route) {
  FOR_EACH (group, route->groups) {
    if ((*group)->joining >= (route->is_blocked ? IN_STRIPS : UNNEEDED)) return true;
  }
  return false;
}

void route_free(route *route) {
  kpl_release(route->commands);
  route->commands = NULL;
  route->groups = (group_list){0};
  arena_free(&route->arena);
}

// ---- In words ----

// A long list shows each label once.
static void list_tasks(const task_list *tasks, text *out) {
  for (int n = 0; n < tasks->count; n++) {
    bool is_new = true;
    for (int k = 0; k < n; k++) is_new &= !same_string(tasks->items[k]->action->label, tasks->items[n]->action->label);
    if (is_new) text_printf(out, "%s'%s'", n ? ", " : "", tasks->items[n]->action->label);
  }
}

static void describe_group(const group *group, int indent, text *out) {
  const int count = group->tasks.count;
  text_printf(out, "%*s", indent, "");
  if (group->joining == COPY_BACK)
    return text_printf(out, "view '%s' is copied back from its spare\n", group->copy.view->facts.label);
  if (group->joining == FUSED) text_printf(out, "%d launches fused: ", count);
  if (group->joining == SIDE_BY_SIDE) text_printf(out, "%d launches side by side:", count);
  if (group->joining >= IN_STRIPS) text_printf(out, "%d launches blocked, in one pass over memory: ", count);
  if (group->joining != SIDE_BY_SIDE) list_tasks(&group->tasks, out);
  text_put(out, group->joining == UNNEEDED ? " is left out, and what it writes is not stored\n" : "\n");
  FOR_EACH (part, group->parts) describe_group(*part, indent + 2, out);
  FOR_EACH (note, group->notes) text_printf(out, "%*s- %s\n", indent + 2, "", *note);
}

// Across replays the same groups come round again, so each is given once, with its count.
void describe_route(const route *route, text *out) {
  arena arena = {0};
  ARRAY(struct {
    const char *words;
    int count;
  })
  entries = {0};
  text words = {0};
  FOR_EACH (group, route->groups) {
    text_truncate(&words, 0);
    describe_group(*group, 2, &words);
    int at = route->replays > 1 ? 0 : entries.count;
    while (at < entries.count && !same_string(entries.items[at].words, text_string(&words))) at++;
    if (at == entries.count)
      PUSH(&arena, &entries, (__typeof__(*entries.items)){arena_copy(&arena, text_string(&words), words.length), 0});
    if (at < entries.count) entries.items[at].count++;
  }
  FOR_EACH (entry, entries) {
    if (entry->count > 1)
      text_printf(out, "  %d times: %s", entry->count, entry->words + 2);
    else
      text_put(out, entry->words);
  }
  out->failed |= arena.failed || words.failed;
  text_free(&words);
  arena_free(&arena);
}
