#include "src/graph/versions.h"

static distance along(const flow *flow, const stage *stage, const touch *touch, int axis) {
  const int d = flow->grid->axes[axis];
  return d < 0 ? (distance){0, 0} : distance_of(stage, touch, d);
}

static bool is_at_position(const flow *flow, const stage *stage, const touch *touch) {
  for (int axis = 0; axis < MAX_GRID_RANK; axis++)
    if (along(flow, stage, touch, axis).least || along(flow, stage, touch, axis).most) return false;
  return true;
}

bool is_output(const flow *flow, int stage, const touch *touch) {
  const int field = field_of(flow->grid, touch->view);
  return field >= 0 && flow->stages[stage].outputs[field] &&
         is_at_position(flow, &flow->grid->stages.items[stage], touch);
}

// An index that a loop counts is not known until that is unrolled, which registers cannot rely on.
bool is_shared(const flow *flow, const stage *stage, const touch *touch, int row) {
  for (int d = 0; d < flow->grid->rank; d++)
    if (!is_single(touch->at[d])) return true;
  const int other = row + along(flow, stage, touch, ROWS).least;
  return along(flow, stage, touch, COLUMNS).least || other < 0 || other >= flow->patch;
}

// The version that an access of a stage reads; or NULL if it is not to a field, or is to the stage's own output.
static version *version_read(const flow *flow, int stage, const touch *touch) {
  const int field = field_of(flow->grid, touch->view);
  return field < 0 || is_output(flow, stage, touch) ? NULL : flow->stages[stage].inputs[field];
}

// ---- Forwards: the versions ----

static version *add_version(arena *arena, flow *flow, const kpl_view *view, int stage, version *before) {
  version *made = NEW(arena, version);
  *made = (version){.view = view, .stage = stage, .before = before};
  PUSH(arena, &flow->versions, made);
  return made;
}

static const char *add_outputs(arena *arena, flow *flow, int n) {
  const stage *stage = &flow->grid->stages.items[n];
  stage_flow *own = &flow->stages[n];
  FOR_EACH (write, stage->task->touches) {
    if (!write->writes) continue;
    const box whole = box_of_view(write->view);
    if (!is_at_position(flow, stage, write) || !box_holds(&whole, &stage->box))
      return arena_printf(arena, "'%s' writes in more than one place for an item", stage->task->action->label);
    const int field = field_of(flow->grid, write->view);
    if (own->outputs[field]) continue;
    version *made = own->outputs[field] = add_version(arena, flow, write->view, n, own->inputs[field]);
    bool covers = false;
    FOR_EACH (touch, stage->task->touches) {
      if (!same_view(touch->view, write->view) || !is_at_position(flow, stage, touch)) continue;
      covers |= touch->covers;
      made->starts_as_before |= touch->sees_earlier;
    }
    made->starts_as_before |= !covers;
  }
  return NULL;
}

// Leaves the last version of each field in `latest`.
static const char *add_versions(arena *arena, flow *flow, version **latest) {
  const grid *grid = flow->grid;
  const size_t bytes = grid->fields.count * sizeof(version *);
  for (int field = 0; field < grid->fields.count; field++)
    latest[field] = add_version(arena, flow, grid->fields.items[field], -1, NULL);
  for (int n = 0; n < grid->stages.count; n++) {
    stage_flow *own = &flow->stages[n];
    own->inputs = memcpy(arena_allocate(arena, bytes), latest, bytes);
    own->outputs = arena_allocate(arena, bytes);
    const char *objection = add_outputs(arena, flow, n);
    if (objection) return objection;
    for (int field = 0; field < grid->fields.count; field++)
      if (own->outputs[field]) latest[field] = own->outputs[field];
  }
  return NULL;
}

// ---- Backwards: what is wanted ----

static void widen(margin *to, const margin *from) {
  for (int axis = 0; axis < MAX_GRID_RANK; axis++) {
    to->below[axis] = (int)max64(to->below[axis], from->below[axis]);
    to->above[axis] = (int)max64(to->above[axis], from->above[axis]);
  }
}

static void want(arena *arena, version *version, const box *cells, const margin *margin) {
  region_add(arena, &version->wanted, cells);
  widen(&version->margin, margin);
}

// It skips the versions that differ from their own sources only in cells that do not matter here.
static void find_source(arena *arena, const flow *flow, version *made) {
  const stage *stages = flow->grid->stages.items, *own = &stages[made->stage];
  region cells = region_without(arena, &made->wanted, &own->box);
  if (made->starts_as_before && flow->stages[made->stage].runs) region_add(arena, &cells, &own->box);
  if (!cells.count) return;
  version *source = made->before;
  while (source->stage >= 0 && !region_meets(&cells, &stages[source->stage].box)) source = source->before;
  made->source = source;
  made->loads_edges =
      source->stage < 0 && !made->starts_as_before && !is_thin(flow->grid, own) && flow->stages[made->stage].runs;
  source->is_kept |= !made->loads_edges;
  FOR_EACH (part, cells) want(arena, source, part, &made->margin);
}

static void want_inputs(arena *arena, flow *flow, int n) {
  const stage *stage = &flow->grid->stages.items[n];
  stage_flow *own = &flow->stages[n];
  for (int field = 0; field < flow->grid->fields.count; field++) {
    const version *made = own->outputs[field];
    if (!made || !region_meets(&made->wanted, &stage->box)) continue;
    own->runs = true;
    widen(&own->margin, &made->margin);
  }
  for (int field = 0; field < flow->grid->fields.count; field++) {
    version *made = own->outputs[field];
    if (!made) continue;
    made->is_kept |= own->runs;
    widen(&made->margin, &own->margin);
    find_source(arena, flow, made);
  }
  FOR_EACH (touch, stage->task->touches) {
    version *read = own->runs ? version_read(flow, n, touch) : NULL;
    if (!read) continue;
    margin margin = own->margin;
    for (int axis = 0; axis < MAX_GRID_RANK; axis++) {
      margin.below[axis] -= along(flow, stage, touch, axis).least;
      margin.above[axis] += along(flow, stage, touch, axis).most;
    }
    read->is_kept = true;
    want(arena, read, &touch->box, &margin);
  }
}

static void find_wanted(arena *arena, flow *flow) {
  FOR_EACH (version, flow->versions) {
    (*version)->is_kept |= (*version)->stored.count > 0;
    FOR_EACH (part, (*version)->stored) want(arena, *version, part, &(margin){0});
  }
  for (int n = flow->grid->stages.count - 1; n >= 0; n--) want_inputs(arena, flow, n);
}

// ---- What is stored, and where ----

static void find_stored(planning *planning, const flow *flow, int past, version *last) {
  for (const version *made = last; made->stage >= 0; made = made->before) {
    const box *cells = &flow->grid->stages.items[made->stage].box;
    if (is_live(&planning->course, past, last->view, cells, planning->arena))
      region_add(planning->arena, &last->stored, cells);
  }
}

static bool is_zero(const margin *margin) { return memcmp(margin, &(struct margin){0}, sizeof *margin) == 0; }

// A moved field is stored whole, since its other place holds nothing yet.
static void move(arena *arena, version *last) {
  const box whole = box_of_view(last->view);
  last->stored = (region){0};
  region_add(arena, &last->stored, &whole);
  last->is_moved = true;
}

// Returns whether it has moved just now.
static bool move_if_read(arena *arena, version *last, const version *first) {
  bool is_read = false;
  FOR_EACH (part, last->stored) is_read |= region_meets(&first->wanted, part);
  if (last->is_moved || !is_read || is_zero(&first->margin)) return false;
  move(arena, last);
  return true;
}

// ---- Forwards again: when ----

static bool any_is_shared(const flow *flow, const stage *stage, const touch *touch) {
  return is_shared(flow, stage, touch, 0) || is_shared(flow, stage, touch, flow->patch - 1);
}

// Other threads see a plane only after the barrier that ends its turn. No stage is ahead of one before it.
static void find_lags(flow *flow) {
  for (int n = 0, lag = 0; n < flow->grid->stages.count; n++) {
    const stage *stage = &flow->grid->stages.items[n];
    FOR_EACH (touch, stage->task->touches) {
      const version *read = flow->stages[n].runs ? version_read(flow, n, touch) : NULL;
      if (read && read->stage >= 0)
        lag = (int)max64(lag, read->lag + along(flow, stage, touch, PLANES).most + any_is_shared(flow, stage, touch));
    }
    flow->stages[n].lag = lag;
    for (int field = 0; field < flow->grid->fields.count; field++)
      if (flow->stages[n].outputs[field]) flow->stages[n].outputs[field]->lag = lag;
  }
}

// A plane is loaded one turn before it is first used, so that the load overlaps a turn's work.
static void time_loads(flow *flow) {
  FOR_EACH (version, flow->versions) {
    if ((*version)->stage < 0) (*version)->lag = INT32_MAX;
    struct version *source = (*version)->loads_edges ? NULL : (*version)->source;
    if (source && source->stage < 0) source->lag = (int)min64(source->lag, (*version)->lag - 1);
  }
  for (int n = 0; n < flow->grid->stages.count; n++) {
    const stage *stage = &flow->grid->stages.items[n];
    FOR_EACH (touch, stage->task->touches) {
      version *read = flow->stages[n].runs ? version_read(flow, n, touch) : NULL;
      if (read && read->stage < 0)
        read->lag = (int)min64(read->lag, flow->stages[n].lag - along(flow, stage, touch, PLANES).most - 1);
    }
  }
  FOR_EACH (version, flow->versions) (*version)->is_kept &= (*version)->lag != INT32_MAX;
}

static void keep_for(flow *flow, int n, const touch *touch, version *read) {
  const stage *stage = &flow->grid->stages.items[n];
  const distance planes = along(flow, stage, touch, PLANES), rows = along(flow, stage, touch, ROWS);
  const int youngest = flow->stages[n].lag - planes.most - read->lag, oldest = youngest + planes.most - planes.least;
  for (int row = 0; row < flow->patch; row++) {
    if (!is_shared(flow, stage, touch, row)) {
      read->depth = (int)max64(read->depth, oldest + 1);
      continue;
    }
    read->youngest_shared = read->youngest_shared ? (int)min64(read->youngest_shared, youngest) : youngest;
    read->oldest_shared = (int)max64(read->oldest_shared, oldest);
    for (int step = rows.least; step <= rows.most; step++)
      read->shared_rows |= 1u << ((row + step) & (flow->patch - 1));
  }
}

static void find_depths(flow *flow) {
  for (int n = 0; n < flow->grid->stages.count; n++) {
    FOR_EACH (touch, flow->grid->stages.items[n].task->touches) {
      version *read = flow->stages[n].runs ? version_read(flow, n, touch) : NULL;
      if (read) keep_for(flow, n, touch, read);
    }
  }
  FOR_EACH (item, flow->versions) {
    version *version = *item, *source = version->loads_edges ? NULL : version->source;
    if (!version->is_kept) continue;
    version->depth = (int)max64(version->depth, max64(version->youngest_shared, 1));
    if (source) source->depth = (int)max64(source->depth, version->lag - source->lag + 1);
    widen(&flow->halo, &version->margin);
  }
}

const char *trace_versions(planning *planning, const grid *grid, int past, int patch, flow *flow) {
  arena *arena = planning->arena;
  *flow = (struct flow){
      .grid = grid, .patch = patch, .stages = arena_allocate(arena, grid->stages.count * sizeof *flow->stages)};
  version **latest = arena_allocate(arena, grid->fields.count * sizeof(version *));
  const char *objection = add_versions(arena, flow, latest);
  if (objection) return objection;
  for (int field = 0; field < grid->fields.count; field++) find_stored(planning, flow, past, latest[field]);
  FOR_EACH (view, grid->to_move) move(arena, latest[field_of(grid, *view)]);
  // To move a field is to want more, which may move another.
  for (bool has_moved = true; has_moved;) {
    find_wanted(arena, flow);
    has_moved = false;
    for (int field = 0; field < grid->fields.count; field++)
      has_moved |= move_if_read(arena, latest[field], flow->versions.items[field]);
  }
  FOR_EACH (version, flow->versions) {
    FOR_EACH (part, (*version)->stored) flow->domain = flow->domain.rank ? box_hull(&flow->domain, part) : *part;
  }
  if (!flow->domain.rank) return "nothing reads what they write";
  find_lags(flow);
  time_loads(flow);
  find_depths(flow);
  return NULL;
}
