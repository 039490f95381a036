// A run is the longest that a space's planner accepts, unless a GPU would move fewer bytes with other cuts.
#include "src/graph/runs.h"
#include "base/tunables.h"
#include "src/graph/bands.h"
#include "src/graph/fusion.h"
#include "src/graph/marching.h"
#include "src/graph/strips.h"

// Fusion does better for launches that meet only at an item's own index.
static const char *try_run(planning *planning, int first, int count, group **result) {
  const task *const *tasks = planning->course.tasks.items + first;
  const bool is_gpu = planning->space->facts.is_gpu;
  grid grid;
  const char *objection = lay_grid(planning->arena, tasks, count, &grid);
  if (objection) return objection;
  if (!grid.has_reach && count <= planning->replay_length) return "";

  group *made = group_of(planning, ALONE, tasks, count);
  const bool may_be_flat = is_gpu && grid.rank == 2;
  if (!planning->tries_all && !may_be_flat && fits_caches(planning, &made->tasks)) return "the views fit the caches";
  made->past = first + count;
  objection = (is_gpu ? plan_march : plan_strips)(planning, &grid, made);
  if (objection) return objection;
  if (made->march && is_flat(&made->march->grid))
    note(planning, made, "the grid is small, so it is cut into flat tiles");
  FOR_EACH (stage, grid.stages) {
    if (is_thin(&grid, stage)) note(planning, made, "'%s' is a boundary in it", stage->task->action->label);
  }
  *result = made;
  return NULL;
}

// Returns the most tasks from `first` on that lie over one grid, and why the next does not.
static int longest_run(planning *planning, int first, const char **objection) {
  const int most =
      (int)min64(planning->course.tasks.count - first, planning->tries_all ? 3 + first % 5 : MOST_BLOCKED_LAUNCHES);
  grid grid;
  for (int count = 1; count <= most; count++) {
    *objection = lay_grid(planning->arena, planning->course.tasks.items + first, count, &grid);
    if (*objection) return count - 1;
  }
  return most;
}

// Where launches differ, so does the number of fields that cross from one pass to the next. Returns how many of the
// `count` tasks the first pass should take, so that all the passes together move the fewest bytes.
static int cheapest_cut(planning *planning, int first, int count) {
  double least[MOST_BLOCKED_LAUNCHES + 1] = {0}; // for the tasks from each on
  int length = 1;
  for (int start = count - 1; start >= 0; start--) {
    double best = traffic_of(planning->course.tasks.items[first + start]) + least[start + 1];
    length = 1;
    for (int past = start + 2; past <= count; past++) {
      group *run = NULL;
      try_run(planning, first + start, past - start, &run);
      if (run && run->march->bytes + least[past] < best) best = run->march->bytes + least[past], length = past - start;
    }
    least[start] = best + MARCH_LAUNCH_BYTES;
  }
  return length;
}

// A slightly shorter run is better if it moves no field, as with an odd number of steps between two buffers.
static group *longest_pass(planning *planning, int first, int most, const char **objection) {
  enum { SHORTER_TRIES = 1 };
  group *longest = NULL;
  for (int count = most; count >= 2; count--) {
    if (longest && count < longest->tasks.count - SHORTER_TRIES) break;
    group *run = NULL;
    const char *why = try_run(planning, first, count, &run);
    if (why && *why) *objection = why;
    if (run && (!run->march || !run->march->moves || planning->tries_all)) return run;
    if (!longest) longest = run;
  }
  return longest;
}

// No blocked pass can end in a reduction, but a fused kernel can.
static bool fuses_with_reduction(planning *planning, int first, int count) {
  const task *const *tasks = planning->course.tasks.items + first;
  if (first + count == planning->course.tasks.count || tasks[count]->action->pattern != PATTERN_REDUCE) return false;
  group *fused = group_of(planning, ALONE, tasks, 1);
  for (int n = 1; n <= count; n++)
    if (!fuse(planning, fused, group_of(planning, ALONE, tasks + n, 1))) return false;
  return true;
}

// What cheapest_cut() said at one position in a replay, which holds for the other replays too.
typedef struct known_cut {
  int count, length;
} known_cut;

static group *run_on_gpu(planning *planning, int first, known_cut *known, const char **objection) {
  const int most = longest_run(planning, first, objection);
  if (most < 2 || (!planning->tries_all && fuses_with_reduction(planning, first, most))) return NULL;
  group *run = NULL;
  if (planning->replay_length > MARCH_ALIKE_LAUNCHES) {
    if (known->count != most) *known = (known_cut){most, cheapest_cut(planning, first, most)};
    if (known->length > 1) try_run(planning, first, known->length, &run);
  }
  return run ? run : longest_pass(planning, first, most, objection);
}

static group *run_on_host(planning *planning, int first, const char **objection) {
  group *run = plan_bands(planning, first);
  return run ? run : longest_pass(planning, first, longest_run(planning, first, objection), objection);
}

group_list find_runs(planning *planning, pieces *objections) {
  const task_list *tasks = &planning->course.tasks;
  known_cut *cuts = arena_allocate(planning->arena, planning->replay_length * sizeof *cuts);
  group_list runs = {0};
  for (int first = 0; first < tasks->count;) {
    const char *objection = NULL;
    group *run = planning->space->facts.is_gpu
                     ? run_on_gpu(planning, first, &cuts[first % planning->replay_length], &objection)
                     : run_on_host(planning, first, &objection);
    if (!run && objection) add_once(planning->arena, objections, objection);
    if (!run) run = group_of(planning, ALONE, &tasks->items[first], 1);
    PUSH(planning->arena, &runs, run);
    first += run->tasks.count;
  }
  return runs;
}
