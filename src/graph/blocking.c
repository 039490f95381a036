// A GPU's pass may leave a field in its spare. The next pass takes it from there, and it is copied back before any
// other work, unless nothing will read it.
#include "src/graph/blocking.h"
#include "src/graph/march_kernel.h"
#include "src/graph/runs.h"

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
  const group_list runs = find_runs(planning, objections);
  spare_copies(planning, &runs);
  blocker blocker = {.planning = planning};
  FOR_EACH (run, runs) add_run(&blocker, *run, objections);
  copy_back(&blocker);
  return blocker.groups;
}
