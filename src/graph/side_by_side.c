// The shared launch is one range, in which each part has a stretch. It pays where starting a launch costs more than its
// items do, as with the loops over a grid's edges.
#include "src/graph/side_by_side.h"
#include "base/tunables.h"
#include "src/graph/fusion.h"

#include <inttypes.h>

// A stretch starts a new warp, so that a warp's threads run one body.
enum { ALIGNMENT = 32 };

// A random stream goes by the launch's own indices, so such a task needs its own.
static bool can_be_part(const planning *planning, const group *group) {
  FOR_EACH (task, group->tasks) {
    if ((*task)->is_separate || (*task)->draws || (*task)->action->pattern != PATTERN_FOR) return false;
  }
  if (group->joining == SIDE_BY_SIDE) return group->parts.count < MOST_SIDE_BY_SIDE;
  const box range = range_of(&group->tasks);
  return box_volume(&range) <=
         (planning->space->facts.is_gpu || planning->tries_all ? SHORT_LAUNCH_ITEMS : THIN_LAUNCH_ITEMS);
}

bool put_side_by_side(planning *planning, group *earlier, group *later) {
  if (!can_be_part(planning, earlier) || !can_be_part(planning, later) ||
      tasks_conflict(&earlier->tasks, &later->tasks))
    return false;
  const task_list tasks = both_lists(planning->arena, &earlier->tasks, &later->tasks);
  if (count_arguments(&tasks) > FUSED_ARGUMENTS) return false;
  if (earlier->joining != SIDE_BY_SIDE) {
    group *first = NEW(planning->arena, group);
    *first = *earlier;
    *earlier = (group){.joining = SIDE_BY_SIDE};
    PUSH(planning->arena, &earlier->parts, first);
  }
  PUSH(planning->arena, &earlier->parts, later);
  earlier->tasks = tasks;
  return true;
}

// Returns the end of its stretch.
static int64_t put_part(planning *planning, composer *composer, group *part, const char *position, int64_t first) {
  const box range = range_of(&part->tasks);
  const int64_t past = first + (int64_t)box_volume(&range);
  const char *rest = new_name(composer), *indices[MAX_RANK];
  PUT(composer, "if (%s >= %" PRId64 " && %s < %" PRId64 ") {", position, first, position, past);
  PUT(composer, "unsigned %s = %s - %" PRId64 ";", rest, position, first);
  for (int n = 0; n < range.rank; n++) {
    const int d = nth_fastest_dimension(part->tasks.items[0]->loop_order, n);
    const int64_t extent = range.hi[d] - range.lo[d];
    indices[d] = new_name(composer);
    PUT(composer, "const int %s = (int)(%s %% %" PRId64 ") + %" PRId64 "; %s /= %" PRId64 ";", indices[d], rest, extent,
        range.lo[d], rest, extent);
  }
  put_fused(planning, composer, part, indices);
  PUT(composer, "}");
  return past;
}

void compose_side_by_side(planning *planning, group *group) {
  composer *composer = group->kernel = new_composer(planning);
  const char *position = compose_over(composer, &(box){.rank = 1})[0];
  FOR_EACH (part, group->parts) {
    (*part)->past = group->past;
    composer->policy.hi[0] =
        put_part(planning, composer, *part, position, divide_up(composer->policy.hi[0], ALIGNMENT) * ALIGNMENT);
  }
}
