// A run is the longest that a space's planner accepts, unless a GPU would move fewer bytes with other cuts.
#include "src/graph/runs.h"
#include "base/tunables.h"
#include "src/graph/bands.h"
#include "src/graph/fusion.h"
#include "src/graph/marching.h"
#include "src/graph/strips.h"

#include <math.h>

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

// The bytes that a run would move, or infinity. Most of the runs that are priced are never made, so no plan is kept.
static double price_run(const planning *shared, int first, int count) {
  planning planning = *shared;
  arena *const scratch = planning.arena = NEW(shared->arena, arena);
  jmp_buf escape;
  if (setjmp(escape)) {
    arena_free(scratch);
    longjmp(*shared->arena->on_failure, 1);
  }
  scratch->on_failure = &escape;
  group *run = NULL;
  try_run(&planning, first, count, &run);
  const double bytes = run ? run->march->bytes : INFINITY;
  arena_free(scratch);
  return bytes;
}

// What is known of the runs that start at one position in the course.
typedef struct known_runs {
  double prices[MOST_BLOCKED_LAUNCHES + 1]; // by length; 0 until it is asked for
  int most, cheapest; // what cheapest_cut() was last asked and said, here or at this position in a later replay
} known_runs;

// Where launches differ, so does the number of fields that cross from one pass to the next. Returns how many of the
// `count` tasks the first pass should take, so that all the passes together move the fewest bytes.
static int cheapest_cut(planning *planning, known_runs *known, int first, int count) {
  double least[MOST_BLOCKED_LAUNCHES + 1] = {0}; // for the tasks from each on
  int length = 1;
  for (int start = count - 1; start >= 0; start--) {
    double best = traffic_of(planning->course.tasks.items[first + start]) + least[start + 1];
    length = 1;
    for (int past = start + 2; past <= count; past++) {
      double *price = &known[first + start].prices[past - start];
      if (*price == 0) *price = price_run(planning, first + start, past - start);
      if (*price + least[past] < best) best = *price + least[past], length = past - start;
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

static group *run_on_gpu(planning *planning, int first, known_runs *known, const char **objection) {
  const int most = longest_run(planning, first, objection);
  if (most < 2 || (!planning->tries_all && fuses_with_reduction(planning, first, most))) return NULL;
  group *run = NULL;
  if (planning->replay_length > MARCH_ALIKE_LAUNCHES) {
    known_runs *alike = &known[first % planning->replay_length];
    if (alike->most != most) alike->most = most, alike->cheapest = cheapest_cut(planning, known, first, most);
    if (alike->cheapest > 1) try_run(planning, first, alike->cheapest, &run);
  }
  return run ? run : longest_pass(planning, first, most, objection);
}

static group *run_on_host(planning *planning, int first, const char **objection) {
  group *run = plan_bands(planning, first);
  return run ? run : longest_pass(planning, first, longest_run(planning, first, objection), objection);
}

group_list find_runs(planning *planning, pieces *objections) {
  const task_list *tasks = &planning->course.tasks;
  known_runs *known = arena_allocate(planning->arena, tasks->count * sizeof *known);
  group_list runs = {0};
  for (int first = 0; first < tasks->count;) {
    const char *objection = NULL;
    group *run = planning->space->facts.is_gpu ? run_on_gpu(planning, first, known, &objection)
                                               : run_on_host(planning, first, &objection);
    if (!run && objection) add_once(planning->arena, objections, objection);
    if (!run) run = group_of(planning, ALONE, &tasks->items[first], 1);
    PUSH(planning->arena, &runs, run);
    first += run->tasks.count;
  }
  return runs;
}
