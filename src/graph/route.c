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

bool has_group(const route *route, joining least) {
  FOR_EACH (group, route->groups) {
    if ((*group)->joining >= least) return true;
  }
  return false;
}

// Even with nothing blocked, a GPU starts several replays faster as one graph.
static status run_passes(planning *planning, route *route) {
  const task_list replay = planning->course.tasks;
  planning->course.tasks = (task_list){0};
  for (int n = 0; n < route->replays; n++) {
    FOR_EACH (task, replay) PUSH(planning->arena, &planning->course.tasks, *task);
  }
  route->groups = route->is_blocked ? block_course(planning, &route->objections) : each_alone(planning);
  route->is_new = has_group(route, IN_BANDS) || (planning->space->facts.is_gpu && route->replays > 1);
  if (route->is_blocked && !route->is_new) return OK;
  gather(planning, &route->groups, fuse);
  gather(planning, &route->groups, put_side_by_side);
  follow_groups(planning, &route->groups);
  FOR_EACH (group, route->groups) TRY(finish_group(planning, *group));
  route->is_new |= has_group(route, UNNEEDED);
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

void route_free(route *route) {
  kpl_release(route->commands);
  route->commands = NULL;
  route->groups = (group_list){0};
  arena_free(&route->arena);
}
