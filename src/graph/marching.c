// Tiles overlap: a block works out again the cells around its own that later stages need, so blocks never wait for each
// other. Each thread keeps its own cells of the last few planes in registers, and gives those that its neighbours read
// to shared memory. versions.c follows the values, this file sizes the blocks, and march_kernel.c writes the kernel.
#include "src/graph/marching.h"
#include "base/tunables.h"

#include <math.h>

int ring_planes(const march *march, const version *version) {
  if (is_flat(&march->grid)) return version->youngest_shared != 0;
  return version->youngest_shared ? (int)power_of_two_above(version->oldest_shared - version->youngest_shared + 2) : 0;
}

// Threads at a tile's edge read past their plane, and what they find there is never used.
int ring_pitch(const march *march) {
  return march->shape.threads * march->flow.patch + (MAX_REACH / march->flow.patch + 1) * march->shape.width +
         MAX_REACH;
}

// ---- What a block needs ----

static int64_t shared_bytes(const march *march) {
  int64_t bytes = 0;
  FOR_EACH (version, march->flow.versions)
    bytes += (ring_planes(march, *version) * ring_pitch(march)) * (int64_t)(*version)->view->facts.type->size;
  return bytes + 4 * (int64_t)(MAX_REACH + 1) * march->shape.width * (int64_t)sizeof(double);
}

// A stage's newest plane takes the place of the oldest that it has read.
static int64_t data_registers(const march *march) {
  int64_t registers = 0;
  FOR_EACH (item, march->flow.versions) {
    const version *version = *item;
    if (version->is_kept)
      registers += (version->depth - (version->stage >= 0)) * divide_up((int64_t)version->view->facts.type->size, 4);
  }
  return registers * march->flow.patch;
}

static int64_t most_data_registers(const march *march) {
  return min64(REGISTERS_OF_PROCESSOR / (march->shape.threads * march->shape.resident), MARCH_MOST_REGISTERS) -
         MARCH_OTHER_REGISTERS;
}

static const char *check_tasks(const march *march, const group *group) {
  int64_t operations = 0;
  FOR_EACH (task, group->tasks) {
    if ((*task)->is_separate || (*task)->draws) return "a launch draws random numbers, or runs by itself";
    operations += (*task)->operations;
  }
  FOR_EACH (field, march->grid.fields) {
    if (!has_plain_elements(*field)) return "a view's elements are not plain numbers";
  }
  const int arguments = count_arguments(&group->tasks) + 2 * march->grid.fields.count;
  return operations > MARCH_OPERATIONS || arguments > FUSED_ARGUMENTS ? "the kernel would be too large" : NULL;
}

// ---- Sizes ----

static int64_t extent_along(const march *march, int axis) {
  const int d = march->grid.axes[axis];
  return d < 0 ? 1 : march->flow.domain.hi[d] - march->flow.domain.lo[d];
}

// The share of a tile that the block stores.
static double cut_tiles(march *march) {
  const margin *halo = &march->flow.halo;
  const int64_t tile[] = {0, (int64_t)march->shape.threads / march->shape.width * march->flow.patch,
                          march->shape.width};
  double share = 1;
  for (int axis = ROWS; axis <= COLUMNS; axis++) {
    march->step[axis] = tile[axis] - halo->below[axis] - halo->above[axis];
    if (march->step[axis] < 1) return 0;
    march->count[axis] = divide_up(extent_along(march, axis), march->step[axis]);
    share *= (double)march->step[axis] / (double)tile[axis];
  }
  return share;
}

static void count_turns(march *march) {
  int first = INT32_MAX, last = INT32_MIN;
  FOR_EACH (version, march->flow.versions) {
    if (!(*version)->is_kept) continue;
    first = (int)min64(first, (*version)->lag - (*version)->margin.below[PLANES]);
    last = (int)max64(last, (*version)->lag + (*version)->margin.above[PLANES]);
  }
  march->first_turn = first;
  march->extra_turns = last - first;
}

// More chunks fill the GPU more evenly, and each adds turns.
static void cut_chunks(const planning *planning, march *march) {
  const device *device = planning->space->device;
  const int64_t by_registers =
      REGISTERS_OF_PROCESSOR / (march->shape.threads * (data_registers(march) + MARCH_OTHER_REGISTERS));
  const int64_t each = clamp64(min64(by_registers, device->shared_memory / shared_bytes(march)), 1,
                               device->threads_each / march->shape.threads);
  const double tiles = (double)march->count[ROWS] * (double)march->count[COLUMNS],
               resident = (double)(each * device->processors);
  const int64_t planes = extent_along(march, PLANES);
  double least = INFINITY;
  for (int64_t chunks = 1; chunks <= planes; chunks += chunks / 16 + 1) {
    const int64_t length = divide_up(planes, chunks);
    const double turns = (tiles * (double)chunks / resident + MARCH_TAIL_WAVES) * (double)(length + march->extra_turns);
    if (turns < least) least = turns, march->step[PLANES] = length;
  }
  if (planning->tries_all) march->step[PLANES] = 11;
  march->count[PLANES] = divide_up(planes, march->step[PLANES]);
}

// ---- Whether it pays ----

static double bytes_of(const kpl_view *view, const box *cells) {
  return box_volume(cells) * (double)view->facts.type->size;
}

double traffic_of(const task *task) {
  double bytes = 0;
  FOR_EACH (touch, task->touches) {
    bool reads = touch->sees_earlier, writes = touch->writes;
    for (const struct touch *earlier = task->touches.items; earlier < touch; earlier++)
      if (same_view(earlier->view, touch->view)) reads &= !earlier->sees_earlier, writes &= !earlier->writes;
    const double elements = fmin(box_volume(&touch->box), box_volume(&task->range));
    bytes += (reads + writes) * elements * (double)touch->view->facts.type->size;
  }
  return bytes;
}

static double traffic_of_pass(const march *march, double share) {
  double bytes = 0;
  FOR_EACH (item, march->flow.versions) {
    const version *version = *item;
    if (version->stage < 0 && version->is_kept) bytes += bytes_of(version->view, &march->flow.domain) / share;
    FOR_EACH (part, version->stored) bytes += bytes_of(version->view, part);
  }
  return bytes;
}

static bool saves_traffic(const march *march) {
  double plain = 0;
  FOR_EACH (stage, march->grid.stages) plain += traffic_of(stage->task);
  return 100 * march->bytes < MARCH_TRAFFIC_PERCENT * plain;
}

// ---- The whole ----

// Heavy stages are bound by their arithmetic. They need many threads more than they need to skip a few tests.
static bool is_heavy(const planning *planning, const grid *grid) {
  int64_t operations = 0;
  FOR_EACH (stage, grid->stages) operations += stage->task->operations;
  if (planning->tries_all) return (int64_t)grid->volume % 3 == 1;
  return operations > MARCH_HEAVY_OPERATIONS * (int64_t)grid->stages.count;
}

// Tiles at the grid's edges are slower, and partly empty. So wide ones pay only on a wide plane.
static bool suits_wide_tiles(const planning *planning, const grid *grid) {
  const int64_t *extents = grid->fields.items[0]->facts.extents;
  return planning->space->device->shared_memory >= MARCH_AMPLE_SHARED_BYTES &&
         extents[grid->axes[COLUMNS]] >= MARCH_WIDE_COLUMNS;
}

static march_shape shape_for(const planning *planning, const grid *grid) {
  static const march_shape flat = FLAT_SHAPE, line = MARCH_LINE_SHAPE, heavy = MARCH_HEAVY_LINE_SHAPE,
                           wide = MARCH_WIDE_SHAPE, narrow = MARCH_NARROW_SHAPE;
  march_shape shape = is_flat(grid)     ? flat
                      : grid->rank == 2 ? (is_heavy(planning, grid) ? heavy : line)
                                        : (suits_wide_tiles(planning, grid) ? wide : narrow);
  if (!planning->tries_all) return shape;
  shape.threads = is_flat(grid) ? 256 : grid->rank == 2 ? 32 : 64;
  shape.width = shape.width > 1 ? 16 : 1;
  shape.least_share_percent = 20;
  return shape;
}

// A grid of rank 2 that fits the cache has too few rows to march along, and its launches cost more than its bytes.
static void start_march(planning *planning, const grid *grid, const group *group, march *made) {
  const bool is_small = planning->tries_all ? (int64_t)grid->volume % 3 == 0 : fits_caches(planning, &group->tasks);
  const int skipped = grid->rank == 2 && is_small;
  *made = (march){.grid = *grid};
  for (int axis = 0; axis < MAX_GRID_RANK; axis++)
    made->grid.axes[axis] = axis >= skipped && axis - skipped < grid->rank ? grid->slowest_first[axis - skipped] : -1;
  made->grid.fields.capacity = grid->fields.count; // so that the caller's list stays as it is
  add_inputs(planning->arena, &made->grid);
  made->shape = shape_for(planning, &made->grid);
}

static const char *check_room(const planning *planning, const march *march, double share) {
  const margin *halo = &march->flow.halo;
  if (100 * share < march->shape.least_share_percent || halo->below[PLANES] + halo->above[PLANES] > MARCH_MOST_PLANES)
    return "the tiles would overlap too much";
  const bool has_registers =
      planning->tries_all || is_flat(&march->grid) || data_registers(march) <= most_data_registers(march);
  if (!has_registers || shared_bytes(march) > planning->space->device->shared_memory)
    return "the planes would not fit a block's memory";
  return NULL;
}

const char *plan_march(planning *planning, const grid *grid, group *group) {
  if (grid->rank < 2) return "a GPU has nothing to march along in one dimension";
  march *made = NEW(planning->arena, march);
  start_march(planning, grid, group, made);
  const char *objection = check_tasks(made, group);
  if (!objection) objection = trace_versions(planning, &made->grid, group->past, made->shape.patch, &made->flow);
  if (objection) return objection;
  const double share = cut_tiles(made);
  objection = check_room(planning, made, share);
  if (objection) return objection;

  made->bytes = traffic_of_pass(made, share);
  if (!planning->tries_all && !is_flat(&made->grid) && !saves_traffic(made)) return "it would save too little traffic";
  count_turns(made);
  cut_chunks(planning, made);
  FOR_EACH (version, made->flow.versions) made->moves |= (*version)->is_moved;
  group->joining = MARCHING;
  group->march = made;
  return NULL;
}
