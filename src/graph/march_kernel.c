// The kernel is a team's body, with one loop. In each turn a thread
//
//   ages      the planes that it keeps, which are arrays joined_qN[age][row]
//   loads     a plane of each field that comes from memory
//   runs      each stage on a plane, with the stage's accesses to fields turned into registers and shared memory
//   shares    what its neighbours will read, and stores what is finished
//
// and then the team meets. Near the edges of the stages' ranges each step tests its cell. Most turns of most blocks are
// far from any edge, and those are *calm*: they skip the tests, and work out rubbish in the cells that nothing needs.
#include "src/graph/march_kernel.h"
#include "base/tunables.h"
#include "src/graph/calm.h"

#include <inttypes.h>

typedef struct marcher {
  composer *composer;
  const march *march;
  const flow *flow;
  const grid *grid;
  const kpl_view *const *others;
  bool is_calm;
  int stage; // that is being written
} marcher;

#define SPELL(marcher, ...) arena_printf((marcher)->composer->arena, __VA_ARGS__)
#define EACH_ROW "KPL_UNROLL for (int joined_row = 0; joined_row < %d; joined_row++)"

static int number_of(const marcher *marcher, const version *version) {
  int number = 0;
  while (marcher->flow->versions.items[number] != version) number++;
  return number;
}

// ---- Cells ----

// The indices of the thread's cell, by dimension, in a plane that has that lag.
static const char *const *cell_at(const marcher *marcher, int lag) {
  const char **cell = arena_allocate(marcher->composer->arena, MAX_GRID_RANK * sizeof *cell);
  const char *const by_axis[] = {SPELL(marcher, "(joined_start + joined_turn - %d)", lag), "(joined_top + joined_row)",
                                 "joined_column"};
  for (int axis = 0; axis < MAX_GRID_RANK; axis++)
    if (marcher->grid->axes[axis] >= 0) cell[marcher->grid->axes[axis]] = by_axis[axis];
  return cell;
}

static const char *spell_inside(const marcher *marcher, int lag, const box *cells) {
  const char *const *cell = cell_at(marcher, lag), *test = "1";
  for (int d = 0; d < cells->rank; d++)
    test = SPELL(marcher, "%s & ((unsigned)%s - %uu < %uu)", test, cell[d], (unsigned)cells->lo[d],
                 (unsigned)(cells->hi[d] - cells->lo[d]));
  return test;
}

// Whether the cell is among `cells`, and within the margin of those that the block stores.
static const char *spell_within(const marcher *marcher, int lag, const box *cells, const margin *margin) {
  const char *const *cell = cell_at(marcher, lag), *test = "1";
  for (int axis = 0; axis < MAX_GRID_RANK; axis++) {
    const int d = marcher->grid->axes[axis];
    if (d < 0) continue;
    test = SPELL(
        marcher,
        "%s & (%s >= kpl_max(%" PRId64 ", joined_first%d - %d)) & (%s < kpl_min(%" PRId64 ", joined_past%d + %d))",
        test, cell[d], cells->lo[d], axis, margin->below[axis], cell[d], cells->hi[d], axis, margin->above[axis]);
  }
  return test;
}

static void put_guard(const marcher *marcher, int lag, const box *cells, const margin *margin) {
  if (!marcher->is_calm) PUT(marcher->composer, "if (%s)", spell_within(marcher, lag, cells, margin));
}

static const char *own_cell(const marcher *marcher, const version *version, int age) {
  return SPELL(marcher, "joined_q%d[%d][joined_row]", number_of(marcher, version), is_flat(marcher->grid) ? 0 : age);
}

// Rows are dealt out so that threads next to each other use elements next to each other. `row` counts from the thread's
// first, and may lie beyond its patch.
static const char *shared_cell(const marcher *marcher, const version *version, const char *turns_ago, const char *row,
                               const char *column) {
  const march *march = marcher->march;
  const int patch = marcher->flow->patch, planes = ring_planes(march, version);
  // Calm turns start at a multiple of their count, which makes the plane a constant.
  const char *turn = marcher->is_calm && marcher->march->shape.calm_turns % planes == 0 ? "joined_n" : "joined_turn";
  const char *plane = SPELL(marcher, "((%s - (%s)) & %d) * %d", turn, turns_ago, planes - 1, ring_pitch(march));
  return SPELL(marcher, "joined_ring%d[%s + ((%s) & %d) * %d + ((%s) >> %d) * %d + (%s)]", number_of(marcher, version),
               plane, row, patch - 1, march->shape.threads, row, __builtin_ctz(patch), march->shape.width, column);
}

// ---- Stages ----

static const char *spell_distance(const marcher *marcher, const touch *touch, const char *const *indices, int axis) {
  const int d = marcher->grid->axes[axis];
  if (d < 0) return "0";
  if (is_single(touch->at[d]))
    return SPELL(marcher, "%d", distance_of(&marcher->grid->stages.items[marcher->stage], touch, d).least);
  return SPELL(marcher, "(int)((%s) - %s)", indices[d], cell_at(marcher, marcher->flow->stages[marcher->stage].lag)[d]);
}

static const char *redirect_in_stage(void *context, const touch *touch, const char *const *indices) {
  const marcher *marcher = context;
  const flow *flow = marcher->flow;
  const stage *stage = &marcher->grid->stages.items[marcher->stage];
  const stage_flow *own = &flow->stages[marcher->stage];
  const int field = field_of(marcher->grid, touch->view);
  if (field < 0) return NULL;
  if (is_output(flow, marcher->stage, touch)) return own_cell(marcher, own->outputs[field], 0);

  const version *read = own->inputs[field];
  const char *age = SPELL(marcher, "%d - %s", is_flat(marcher->grid) ? 0 : own->lag - read->lag,
                          spell_distance(marcher, touch, indices, PLANES));
  const char *row = SPELL(marcher, "joined_row + %s", spell_distance(marcher, touch, indices, ROWS));
  int shared_rows = 0;
  for (int n = 0; n < flow->patch; n++) shared_rows += is_shared(flow, stage, touch, n);
  const char *kept = SPELL(marcher, "joined_q%d[%s][(%s) & %d]", number_of(marcher, read), age, row, flow->patch - 1);
  if (!shared_rows) return kept;
  const char *shared = shared_cell(marcher, read, SPELL(marcher, "%s - %d", age, read->youngest_shared - 1), row,
                                   spell_distance(marcher, touch, indices, COLUMNS));
  if (shared_rows == flow->patch) return shared;
  return SPELL(marcher, "(%s)(%s >= 0 && %s < %d ? %s : %s)", type_in(touch->view), row, row, flow->patch, kept,
               shared);
}

// Without a branch round each cell, a thread's cells overlap their waits for shared memory.
static void put_and_undo(marcher *marcher, const char *const *indices) {
  composer *composer = marcher->composer;
  const stage *stage = &marcher->grid->stages.items[marcher->stage];
  const stage_flow *own = &marcher->flow->stages[marcher->stage];
  const char *undo = "";
  PUT(composer, "{");
  for (int field = 0; field < marcher->grid->fields.count; field++) {
    const version *made = own->outputs[field];
    if (!made || !made->source) continue;
    PUT(composer, "const %s joined_old%d = %s;", type_in(made->view), field, own_cell(marcher, made, 0));
    undo = SPELL(marcher, "%s %s = joined_old%d;", undo, own_cell(marcher, made, 0), field);
  }
  put_task(composer, stage->task, indices, redirect_in_stage, marcher);
  PUT(composer, "if (!(%s)) { %s } }", spell_inside(marcher, own->lag, &stage->box), undo);
}

static void put_stage(marcher *marcher, int n) {
  composer *composer = marcher->composer;
  const stage *stage = &marcher->grid->stages.items[n];
  const stage_flow *own = &marcher->flow->stages[n];
  for (int field = 0; field < marcher->grid->fields.count; field++) {
    const version *made = own->outputs[field];
    if (!made || !made->source || made->loads_edges) continue;
    PUT(composer, EACH_ROW " %s = %s;", marcher->flow->patch, own_cell(marcher, made, 0),
        own_cell(marcher, made->source, made->lag - made->source->lag));
  }
  if (!own->runs || (marcher->is_calm && is_thin(marcher->grid, stage))) return;
  const char *indices[MAX_GRID_RANK];
  for (int index = 0; index < stage->task->range.rank; index++) {
    const int d = dimension_of_index(stage, index);
    indices[index] =
        d < 0 ? SPELL(marcher, "%" PRId64, stage->task->range.lo[index])
              : SPELL(marcher, "(int64_t)%s - %" PRId64, cell_at(marcher, own->lag)[d], stage->anchor->at[d].least);
  }
  marcher->stage = n;
  PUT(composer, EACH_ROW, marcher->flow->patch);
  if (!marcher->is_calm && marcher->march->shape.calm_turns && runs_anywhere(marcher->grid, stage))
    return put_and_undo(marcher, indices);
  put_guard(marcher, own->lag, &stage->box, &own->margin);
  put_task(composer, stage->task, indices, redirect_in_stage, marcher);
}

// ---- A turn ----

static void put_load(const marcher *marcher, const version *version) {
  composer *composer = marcher->composer;
  const box whole = box_of_view(version->view);
  const char *const *cell = cell_at(marcher, version->lag);
  const char *inside = version->loads_edges
                           ? spell_test(composer, cell, &marcher->grid->stages.items[version->stage].box, &whole)
                           : NULL;
  if (version->stage >= 0 && (!inside || marcher->is_calm)) return;
  PUT(composer, EACH_ROW, marcher->flow->patch);
  if (inside) PUT(composer, "if (!(%s))", inside);
  put_guard(marcher, version->lag, &whole, &version->margin);
  PUT(composer, "%s = %s;", own_cell(marcher, version, 0),
      spell_element(composer, present_place(composer, version->view), cell));
}

static void put_share(const marcher *marcher, const version *version) {
  PUT(marcher->composer, EACH_ROW " if (%u >> joined_row & 1) %s = %s;", marcher->flow->patch, version->shared_rows,
      shared_cell(marcher, version, "0", "joined_row", "0"), own_cell(marcher, version, version->youngest_shared - 1));
}

static void put_store(const marcher *marcher, const version *version) {
  composer *composer = marcher->composer;
  const kpl_view *place = version->is_moved ? marcher->others[field_of(marcher->grid, version->view)]
                                            : present_place(composer, version->view);
  const char *test = "0";
  FOR_EACH (part, version->stored)
    test = SPELL(marcher, "%s | (%s)", test, spell_within(marcher, version->lag, part, &(margin){0}));
  PUT(composer, EACH_ROW " if (%s) %s = %s;", marcher->flow->patch, test,
      spell_element(composer, place, cell_at(marcher, version->lag)), own_cell(marcher, version, 0));
}

static void put_turn(marcher *marcher) {
  const flow *flow = marcher->flow;
  bool shares = false;
  PUT(marcher->composer, "{");
  FOR_EACH (version, flow->versions) {
    for (int age = (*version)->depth - 1; age > 0; age--)
      PUT(marcher->composer, EACH_ROW " %s = %s;", flow->patch, own_cell(marcher, *version, age),
          own_cell(marcher, *version, age - 1));
    if ((*version)->is_kept) put_load(marcher, *version);
  }
  for (int n = 0; n < marcher->grid->stages.count; n++) put_stage(marcher, n);
  FOR_EACH (version, flow->versions) {
    if ((*version)->stored.count) put_store(marcher, *version);
    if ((*version)->youngest_shared) put_share(marcher, *version), shares = true;
  }
  PUT(marcher->composer, "%s joined_turn++; }", shares ? "kpl_team_barrier();" : "");
}

// ---- A flat grid ----

static bool share_outputs(const marcher *marcher, int stage) {
  bool shares = false;
  FOR_EACH (version, marcher->flow->versions) {
    if ((*version)->stage == stage && (*version)->youngest_shared) put_share(marcher, *version), shares = true;
  }
  return shares;
}

// With one plane there are no turns. The team meets wherever a stage would have lagged behind the one before.
static void put_flat_pass(marcher *marcher) {
  const flow *flow = marcher->flow;
  FOR_EACH (version, flow->versions) {
    if ((*version)->is_kept) put_load(marcher, *version);
  }
  const bool shares_inputs = share_outputs(marcher, -1);
  for (int n = 0; n < marcher->grid->stages.count; n++) {
    if (n ? flow->stages[n].lag > flow->stages[n - 1].lag : shares_inputs)
      PUT(marcher->composer, "kpl_team_barrier();");
    put_stage(marcher, n);
    share_outputs(marcher, n);
  }
  FOR_EACH (version, flow->versions) {
    if ((*version)->stored.count) put_store(marcher, *version);
  }
}

// ---- Calm turns ----

// Several turns are unrolled together, so that planes age without being copied.
static void put_calm_turns(marcher *marcher, const box *calm) {
  const march *march = marcher->march;
  const int *dimensions = marcher->grid->axes;
  int least_lag = INT32_MAX, most_lag = INT32_MIN;
  FOR_EACH (version, marcher->flow->versions) {
    if ((*version)->is_kept)
      least_lag = (int)min64(least_lag, (*version)->lag), most_lag = (int)max64(most_lag, (*version)->lag);
  }
  const int64_t tile[] = {0, (int64_t)march->shape.threads / march->shape.width * marcher->flow->patch,
                          march->shape.width};
  const int together = marcher->march->shape.calm_turns;
  PUT(marcher->composer, "if (joined_turn %% %d == 0 && joined_start + joined_turn >= %" PRId64, together,
      calm->lo[dimensions[PLANES]] + most_lag);
  for (int axis = ROWS; axis < marcher->grid->rank; axis++) {
    const int below = marcher->flow->halo.below[axis];
    PUT(marcher->composer, "&& joined_first%d >= %" PRId64 " && joined_first%d <= %" PRId64, axis,
        calm->lo[dimensions[axis]] + below, axis, calm->hi[dimensions[axis]] - tile[axis] + below);
  }
  PUT(marcher->composer, ") while (joined_turn + %d <= kpl_min(joined_turns, %" PRId64 " - joined_start))", together,
      calm->hi[dimensions[PLANES]] + least_lag);
  PUT(marcher->composer, "KPL_UNROLL for (int joined_n = 0; joined_n < %d; joined_n++)", together);
  marcher->is_calm = true;
  put_turn(marcher);
  marcher->is_calm = false;
  PUT(marcher->composer, "if (joined_turn == joined_turns) break;");
}

// ---- The whole ----

// A ring is a version's planes in shared memory, from the thread's own place. Versions of one type share one scratch.
static void put_rings(const marcher *marcher) {
  composer *composer = marcher->composer;
  const flow *flow = marcher->flow;
  const int pitch = ring_pitch(marcher->march), padding = pitch - marcher->march->shape.threads * flow->patch;
  kpl_scratch **scratches = arena_allocate(composer->arena, flow->versions.count * sizeof(kpl_scratch *));
  for (int n = 0; n < flow->versions.count; n++) {
    const kpl_type *type = flow->versions.items[n]->view->facts.type;
    if (!ring_planes(marcher->march, flow->versions.items[n])) continue;
    for (int k = 0; k < n; k++)
      if (scratches[k] && flow->versions.items[k]->view->facts.type == type) scratches[n] = scratches[k];
    if (!scratches[n])
      *(scratches[n] = NEW(composer->arena, kpl_scratch)) = (kpl_scratch){.rank = 1, .extents = {padding}};
    const char *name = name_argument(composer, (kpl_arg){.kind = KPL_ARG_SCRATCH, .value = scratches[n], .type = type});
    PUT(composer, "%s *const joined_ring%d = &%s(team_rank) + %" PRId64 ";", type_in(flow->versions.items[n]->view), n,
        name, scratches[n]->extents[0]);
    scratches[n]->extents[0] += (int64_t)ring_planes(marcher->march, flow->versions.items[n]) * pitch;
  }
}

static void put_start(const marcher *marcher) {
  composer *composer = marcher->composer;
  const march *march = marcher->march;
  const flow *flow = marcher->flow;
  PUT(composer, "const int joined_thread = team_rank; int joined_rest = league_rank, joined_turn = 0;");
  for (int axis = COLUMNS; axis >= PLANES; axis--) {
    const int d = marcher->grid->axes[axis];
    if (d < 0) continue;
    PUT(composer, "const int joined_first%d = %" PRId64 " + joined_rest %% %" PRId64 " * %" PRId64 ";", axis,
        flow->domain.lo[d], march->count[axis], march->step[axis]);
    PUT(composer, "const int joined_past%d = kpl_min(joined_first%d + %" PRId64 ", %" PRId64 ");", axis, axis,
        march->step[axis], flow->domain.hi[d]);
    PUT(composer, "joined_rest /= %" PRId64 ";", march->count[axis]);
  }
  if (!is_flat(marcher->grid))
    PUT(composer, "const int joined_start = joined_first0 + %d, joined_turns = joined_past0 - joined_first0 + %d;",
        march->first_turn, march->extra_turns);
  PUT(composer, "const int joined_top = joined_first1 - %d + joined_thread / %d * %d;", flow->halo.below[ROWS],
      march->shape.width, flow->patch);
  if (marcher->grid->axes[COLUMNS] >= 0)
    PUT(composer, "const int joined_column = joined_first2 - %d + joined_thread %% %d;", flow->halo.below[COLUMNS],
        march->shape.width);
  for (int n = 0; n < flow->versions.count; n++) {
    const version *version = flow->versions.items[n];
    if (version->is_kept)
      PUT(composer, "%s joined_q%d[%d][%d] = {{0}};", type_in(version->view), n,
          is_flat(marcher->grid) ? 1 : version->depth, flow->patch);
  }
}

void compose_march(composer *composer, const march *march, const kpl_view *const *others) {
  marcher marcher = {
      .composer = composer, .march = march, .flow = &march->flow, .grid = &march->grid, .others = others};
  const box calm = find_calm(&march->grid);
  PUSH(composer->arena, &composer->library,
       arena_printf(composer->arena, "#define KPL_MIN_BLOCKS %d\n", march->shape.resident));
  put_rings(&marcher);
  put_start(&marcher);
  if (is_flat(&march->grid)) {
    put_flat_pass(&marcher);
  } else {
    PUT(composer, "while (joined_turn < joined_turns) {");
    if (march->shape.calm_turns && !box_is_empty(&calm)) put_calm_turns(&marcher, &calm);
    put_turn(&marcher);
    PUT(composer, "}");
  }
  composer->policy = (kpl_policy){.kind = KPL_TEAM,
                                  .hi = {march->count[PLANES] * march->count[ROWS] * march->count[COLUMNS]},
                                  .team_size = march->shape.threads,
                                  .vector_length = 1};
}
