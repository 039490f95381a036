// Each run is the longest that a space's planner accepts. A GPU's pass may leave a field in its spare. The next pass
// takes it from there, and it is copied back before any other work.
#include "src/graph/blocking.h"
#include "base/tunables.h"
#include "src/graph/bands.h"
#include "src/graph/march_kernel.h"
#include "src/graph/strips.h"

// ---- Choosing a run ----

// Fusion does better for launches that meet only at an item's own index.
static const char *try_run(planning *planning, int first, int count, group **result) {
  const task *const *tasks = planning->course.tasks.items + first;
  const bool is_gpu = planning->space->facts.is_gpu;
  grid grid;
  const char *objection = lay_grid(planning->arena, tasks, count, &grid);
  if (objection) return objection;
  if (!grid.has_reach && count <= planning->replay_length) return "";

  group *made = group_of(planning, ALONE, tasks, count);
  const bool may_be_flat = is_gpu && grid.rank == 2 && X("FLAT", 1);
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
static group *choose_run(planning *planning, int first, const char **objection) {
  enum { SHORTER_TRIES = 1 };
  group *longest = NULL;
  int most = longest_run(planning, first, objection);
  if (planning->space->facts.is_gpu && planning->replay_length > MARCH_ALIKE_LAUNCHES && most > 2) {
    const int cut = cheapest_cut(planning, first, most);
    if (cut > 1) {
      try_run(planning, first, cut, &longest);
      return longest;
    }
  }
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

// ---- Spares ----

void spares_free(spares *spares) {
  FOR_EACH (spare, spares->views) kpl_release((void *)spare->other);
  arena_free(&spares->arena);
  *spares = (struct spares){0};
}

// NULL if there is no memory for it. Views that overlap get only one between them, which bounds that memory.
static const kpl_view *spare_of(planning *planning, const kpl_view *view) {
  spares *spares = planning->spares;
  FOR_EACH (spare, spares->views) {
    if (views_overlap(spare->view, view)) return same_view(spare->view, view) ? spare->other : NULL;
  }
  kpl_view_facts shape = view->facts;
  int slowest_first[MAX_RANK];
  shape_order(&shape, slowest_first);
  shape_pack(&shape, slowest_first);
  shape.label = "a graph's spare";
  kpl_view *made;
  if (view_allocate(planning->engine, &shape, planning->space, KPL_MEMORY_DEVICE, FOR_SPARE, &made) != OK) return NULL;
  PUSH(&spares->arena, &spares->views, (stand_in){view, made});
  if (!spares->arena.failed) return made;
  kpl_release(made);
  longjmp(*planning->arena->on_failure, 1);
}

// ---- The course ----

typedef struct blocker {
  planning *planning;
  group_list groups;
  stand_ins moved;
  int past; // the position in the course after the latest pass
} blocker;

static void copy_back(blocker *blocker) {
  FOR_EACH (moved, blocker->moved) {
    const box whole = box_of_view(moved->view);
    if (!is_live(&blocker->planning->course, blocker->past, moved->view, &whole, blocker->planning->arena)) continue;
    group *copy = group_of(blocker->planning, COPY_BACK, NULL, 0);
    copy->copy = *moved;
    PUSH(blocker->planning->arena, &blocker->groups, copy);
  }
  blocker->moved = (stand_ins){0};
}

static bool uses_alias_of_moved(const blocker *blocker, const group *run) {
  FOR_EACH (task, run->tasks) {
    FOR_EACH (touch, (*task)->touches) {
      FOR_EACH (moved, blocker->moved) {
        if (views_overlap(moved->view, touch->view) && !same_view(moved->view, touch->view)) return true;
      }
    }
  }
  return false;
}

// Returns false if a spare cannot be had.
static bool compose_run(blocker *blocker, group *run) {
  planning *planning = blocker->planning;
  const grid *grid = &run->march->grid;
  if (uses_alias_of_moved(blocker, run)) copy_back(blocker);
  composer *composer = run->kernel = new_composer(planning);
  composer->stand_ins = blocker->moved;
  const kpl_view **others = arena_allocate(planning->arena, grid->fields.count * sizeof(kpl_view *));
  stand_ins after = {0};
  FOR_EACH (version, run->march->flow.versions) {
    const kpl_view *view = (*version)->view, **other = &others[field_of(grid, view)];
    if (!(*version)->is_moved) continue;
    const bool is_at_home = present_place(composer, view) == view;
    *other = is_at_home ? spare_of(planning, view) : view;
    if (!*other) return false;
    if (is_at_home) PUSH(planning->arena, &after, (stand_in){view, *other});
  }
  FOR_EACH (moved, blocker->moved) {
    const int field = field_of(grid, moved->view);
    if (field < 0 || !others[field]) PUSH(planning->arena, &after, *moved);
  }
  compose_march(composer, run->march, others);
  blocker->moved = after;
  blocker->past = run->past;
  return true;
}

// NULL if the run does not store the view.
static const version *stored_version(const group *run, const kpl_view *view) {
  FOR_EACH (version, run->march->flow.versions) {
    if ((*version)->stored.count && same_view((*version)->view, view)) return *version;
  }
  return NULL;
}

// A view that would end in its spare need not be copied back, if an earlier pass that stores it anyway moves it too.
static void spare_the_copy(planning *planning, group **first, group **past, const kpl_view *view) {
  bool ends_in_spare = false;
  group *helper = NULL;
  for (group **run = first; run < past; run++) {
    const version *stored = stored_version(*run, view);
    if (stored && !stored->is_moved) helper = *run;
    ends_in_spare ^= stored && stored->is_moved;
  }
  if (!ends_in_spare || !helper) return;
  grid grid = helper->march->grid;
  PUSH(planning->arena, &grid.to_move, view);
  plan_march(planning, &grid, helper); // which leaves it as it was, if this would not pay
}

static void spare_copies(planning *planning, const group_list *runs) {
  group **first = runs->items, **const end = first + runs->count;
  for (group **run = first; run < end; run++) {
    if (!(*run)->march) first = run + 1;
    if (!(*run)->march || (run + 1 < end && run[1]->march)) continue;
    FOR_EACH (view, (*run)->march->grid.fields) spare_the_copy(planning, first, run + 1, *view);
  }
}

static void add_run(blocker *blocker, group *run, pieces *objections) {
  planning *planning = blocker->planning;
  if (!run->march) copy_back(blocker);
  if (!run->march || compose_run(blocker, run)) {
    PUSH(planning->arena, &blocker->groups, run);
    return;
  }
  add_once(planning->arena, objections, "there is no memory for a second copy of the views");
  FOR_EACH (task, run->tasks) add_run(blocker, group_of(planning, ALONE, task, 1), objections);
}

group_list block_course(planning *planning, pieces *objections) {
  const task_list *tasks = &planning->course.tasks;
  group_list runs = {0};
  for (int first = 0; first < tasks->count;) {
    const char *objection = NULL;
    group *run = planning->space->facts.is_gpu || !X("BANDS", 1) ? NULL : plan_bands(planning, first);
    if (!run) run = choose_run(planning, first, &objection);
    if (!run && objection) add_once(planning->arena, objections, objection);
    if (!run) run = group_of(planning, ALONE, &tasks->items[first], 1);
    PUSH(planning->arena, &runs, run);
    first += run->tasks.count;
  }
  spare_copies(planning, &runs);
  blocker blocker = {.planning = planning};
  FOR_EACH (run, runs) add_run(&blocker, *run, objections);
  copy_back(&blocker);
  return blocker.groups;
}
