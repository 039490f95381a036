#include "src/graph/stages.h"
#include "base/tunables.h"

int field_of(const grid *grid, const kpl_view *view) {
  for (int n = 0; n < grid->fields.count; n++)
    if (same_view(grid->fields.items[n], view)) return n;
  return -1;
}

distance distance_of(const stage *stage, const touch *touch, int dimension) {
  const int64_t own = stage->anchor->at[dimension].least;
  return (distance){(int)clamp64(touch->at[dimension].least - own, -INT32_MAX, INT32_MAX),
                    (int)clamp64(touch->at[dimension].most - own, -INT32_MAX, INT32_MAX)};
}

int dimension_of_index(const stage *stage, int index) {
  for (int d = 0; d < stage->box.rank; d++)
    if (stage->anchor->at[d].index == index) return d;
  return -1;
}

// The box is not cut to the view, since a write may have a condition that keeps it inside.
static const char *find_position(arena *arena, stage *stage) {
  const task *task = stage->task;
  const touch *anchor = stage->anchor;
  const char *odd =
      arena_printf(arena, "'%s' does not write one element of %s for each item", task->action->label, anchor->name);
  stage->box.rank = anchor->box.rank;
  for (int d = 0; d < stage->box.rank; d++) {
    const location at = anchor->at[d];
    if (!is_single(at) || (at.index >= 0 && dimension_of_index(stage, at.index) != d)) return odd;
    stage->box.lo[d] = at.least + (at.index < 0 ? 0 : task->range.lo[at.index]);
    stage->box.hi[d] = at.least + (at.index < 0 ? 1 : task->range.hi[at.index]);
  }
  for (int index = 0; index < task->range.rank; index++)
    if (dimension_of_index(stage, index) < 0 && task->range.hi[index] - task->range.lo[index] > 1) return odd;
  return NULL;
}

static const char *add_stage(arena *arena, grid *grid, const task *task) {
  const char *label = task->action->label;
  stage stage = {.task = task};
  if (task->is_rigid) return arena_printf(arena, "'%s' runs whole", label);
  if (task->action->pattern != PATTERN_FOR) return arena_printf(arena, "'%s' is a reduction", label);
  FOR_EACH (write, task->touches) {
    if (!write->writes) continue;
    if (!stage.anchor) stage.anchor = write;
    if (!grid->fields.count) {
      grid->rank = write->box.rank;
      shape_order(&write->view->facts, grid->slowest_first);
    }
    if (write->box.rank != grid->rank)
      return arena_printf(arena, "%s has another rank than the views before it", write->name);
    if (field_of(grid, write->view) < 0) PUSH(arena, &grid->fields, write->view);
  }
  if (!stage.anchor) return arena_printf(arena, "'%s' writes nothing", label);
  if (grid->rank < 1 || grid->rank > MAX_GRID_RANK || task->range.rank > MAX_GRID_RANK)
    return arena_printf(arena, "'%s' is not over a grid of one to three dimensions", label);
  const char *objection = find_position(arena, &stage);
  if (box_volume(&stage.box) > grid->volume) grid->volume = box_volume(&stage.box);
  PUSH(arena, &grid->stages, stage);
  return objection;
}

static bool is_near(const grid *grid, const stage *stage, const touch *touch) {
  for (int d = 0; d < grid->rank && touch->box.rank == grid->rank; d++) {
    const distance distance = distance_of(stage, touch, d);
    if (touch->at[d].index != stage->anchor->at[d].index || distance.least < -MAX_REACH || distance.most > MAX_REACH)
      return false;
  }
  return touch->box.rank == grid->rank;
}

static const char *check_reach(arena *arena, grid *grid, const stage *stage, const touch *touch) {
  const char *label = stage->task->action->label;
  FOR_EACH (field, grid->fields) {
    if (views_overlap(*field, touch->view) && !same_view(*field, touch->view))
      return arena_printf(arena, "%s of '%s' overlaps another view", touch->name, label);
  }
  if (field_of(grid, touch->view) < 0) return NULL;
  if (!is_near(grid, stage, touch))
    return arena_printf(arena, "'%s' may reach more than %d places away in %s", label, MAX_REACH, touch->name);
  for (int d = 0; d < grid->rank; d++)
    grid->has_reach |= distance_of(stage, touch, d).least || distance_of(stage, touch, d).most;
  return NULL;
}

// A pass goes over all the space between its views, which may be patches of a vast grid.
static bool is_scattered(const grid *grid) {
  box hull = grid->stages.items[0].box;
  double largest = grid->volume;
  FOR_EACH (stage, grid->stages) hull = box_hull(&hull, &stage->box);
  FOR_EACH (field, grid->fields) {
    const box whole = box_of_view(*field);
    hull = box_hull(&hull, &whole);
    if (box_volume(&whole) > largest) largest = box_volume(&whole);
  }
  return box_volume(&hull) > MOST_PASS_SPREAD * largest;
}

const char *lay_grid(arena *arena, const task *const *tasks, int count, grid *grid) {
  const char *objection = NULL;
  *grid = (struct grid){0};
  for (int n = 0; n < count && !objection; n++) objection = add_stage(arena, grid, tasks[n]);
  FOR_EACH (stage, grid->stages) {
    FOR_EACH (touch, stage->task->touches) {
      if (!objection) objection = check_reach(arena, grid, stage, touch);
    }
  }
  return !objection && is_scattered(grid) ? "their views' indices lie too far apart" : objection;
}

static bool is_always_near(const grid *grid, const kpl_view *view) {
  FOR_EACH (stage, grid->stages) {
    FOR_EACH (touch, stage->task->touches) {
      if (same_view(touch->view, view) && !is_near(grid, stage, touch)) return false;
    }
  }
  return true;
}

void add_inputs(arena *arena, grid *grid) {
  FOR_EACH (stage, grid->stages) {
    FOR_EACH (touch, stage->task->touches) {
      const kpl_view *view = touch->view;
      if (!is_thin(grid, stage) && field_of(grid, view) < 0 && has_plain_elements(view) && is_always_near(grid, view))
        PUSH(arena, &grid->fields, view);
    }
  }
}
