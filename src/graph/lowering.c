#include "src/graph/lowering.h"
#include "src/data/copy.h"
#include "src/graph/bands.h"
#include "src/graph/graph.h"
#include "src/graph/strips.h"
#include "src/launch/launch.h"

static status copy_steps(kpl_graph *commands, const kpl_graph *recorded, const action *action) {
  for (int n = action->first_step; n < action->past_step; n++)
    TRY(graph_add(commands, graph_space(recorded), graph_command(recorded, n)));
  return OK;
}

// A copy or a fill has no kernel yet, so it is launched, and then taken off the graph again.
static status find_stage_launch(kpl_engine *engine, const kpl_graph *recorded, route *route, const task *task,
                                dispatch *launch) {
  const action *action = task->action;
  if (!action->transfer) {
    *launch = graph_command(recorded, action->first_step)->dispatch;
    return OK;
  }
  const int mark = graph_length(engine->recording);
  TRY(launch_joined(engine, PATTERN_FOR, &task->launch, NULL));
  *launch = graph_command(engine->recording, mark)->dispatch;
  const size_t pointer_bytes = launch->pointer_count * sizeof(void *);
  char *copies = arena_allocate(&route->arena, pointer_bytes + launch->params_size);
  if (!copies) return NO_MEMORY_IN(engine);
  launch->pointers = memcpy(copies, launch->pointers, pointer_bytes);
  launch->params = memcpy(copies + pointer_bytes, launch->params, launch->params_size);
  graph_rewind(engine->recording, mark);
  return OK;
}

static status record_group(kpl_engine *engine, const kpl_graph *recorded, route *route, group *group) {
  kpl_space *space = graph_space(recorded);
  if (group->kernel)
    return launch_joined(engine, group->kernel->pattern, &group->kernel->launch, group->kernel->pool_words.items);
  if (group->joining == COPY_BACK)
    return view_copy(engine, space, (kpl_view *)group->copy.view, (kpl_view *)group->copy.other);
  if (group->joining < IN_BANDS)
    return group->joining == ALONE ? copy_steps(engine->recording, recorded, group->tasks.items[0]->action) : OK;
  group->launches = arena_allocate(&route->arena, group->tasks.count * sizeof *group->launches);
  if (!group->launches) return NO_MEMORY_IN(engine);
  for (int n = 0; n < group->tasks.count; n++)
    TRY(find_stage_launch(engine, recorded, route, group->tasks.items[n], &group->launches[n]));
  return (group->bands ? submit_bands : submit_strips)(group, space);
}

status lower_route(kpl_engine *engine, const kpl_graph *recorded, route *route) {
  TRY(kpl_graph_begin_with(engine,
                           &(kpl_graph_options){.size = sizeof(kpl_graph_options), .optimize = KPL_OPTIMIZE_NEVER}));
  status result = graph_bind(engine->recording, graph_space(recorded));
  FOR_EACH (group, route->groups) {
    if (result == OK) result = record_group(engine, recorded, route, *group);
  }
  if (result == OK) return kpl_graph_end(engine, &route->commands);
  kpl_graph_end(engine, NULL);
  return result;
}
