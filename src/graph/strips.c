// The launches' own kernels run, in place, each on a small part of its range at a time. So there is nothing to compile.
//
// The grid is cut into waves along its slowest dimension, and into strips along the next. A tile is one wave of one
// strip, and runs all the stages in turn. Each stage lags behind those before it, far enough that whatever it needs is
// done, and whatever it overwrites has been read. A tile then depends only on tiles at or before it in both directions.
//
// A thread takes a whole strip, and keeps a wave behind the thread that has the strip before.
#include "src/graph/strips.h"
#include "backends/host/host.h"
#include "backends/host/threads.h"
#include "base/tunables.h"
#include "src/graph/parts.h"

#include <math.h>

enum { WAVES, STRIPS, AXES };

typedef struct strip_stage {
  box range;
  int index[AXES];            // of its policy, along each axis; or -1
  int64_t lo[AXES], hi[AXES]; // of its items' positions, plus its lag
} strip_stage;

typedef struct strips {
  int64_t lo[AXES], size[AXES], count[AXES]; // of the tiles
  bool are_independent;
  progress *progress; // the waves that each strip has finished
  int stage_count;
  strip_stage stages[];
} strips;

// ---- Planning ----

// -1 for the waves of a grid of rank 1, which has only one.
static int dimension_of_axis(const grid *grid, int axis) {
  if (grid->rank == 1) return axis == STRIPS ? 0 : -1;
  return grid->slowest_first[axis];
}

static int64_t lag_behind(const stage *earlier, const stage *later, int dimension) {
  int64_t lag = -INT32_MAX;
  FOR_EACH (a, earlier->task->touches) {
    FOR_EACH (b, later->task->touches) {
      if (touches_conflict(a, b))
        lag = max64(lag, distance_of(later, b, dimension).most - distance_of(earlier, a, dimension).least);
    }
  }
  return lag;
}

// Returns the greatest lag.
static int64_t skew_axis(const grid *grid, strips *strips, int axis) {
  const int d = dimension_of_axis(grid, axis);
  int64_t most = 0, end = INT64_MIN;
  strips->lo[axis] = INT64_MAX;
  for (int n = 0; n < strips->stage_count; n++) {
    const stage *stage = &grid->stages.items[n];
    strip_stage *made = &strips->stages[n];
    int64_t lag = 0;
    for (int k = 0; k < n && d >= 0; k++) {
      const struct stage *earlier = &grid->stages.items[k];
      lag = max64(lag, strips->stages[k].lo[axis] - earlier->box.lo[d] + lag_behind(earlier, stage, d));
    }
    made->range = stage->task->range;
    made->index[axis] = d < 0 ? -1 : stage->anchor->at[d].index;
    made->lo[axis] = d < 0 ? 0 : stage->box.lo[d] + lag;
    made->hi[axis] = d < 0 ? 1 : stage->box.hi[d] + lag;
    strips->lo[axis] = min64(strips->lo[axis], made->lo[axis]);
    end = max64(end, made->hi[axis]);
    most = max64(most, lag);
  }
  strips->size[axis] = end - strips->lo[axis];
  return most;
}

static void cut_axis(strips *strips, int axis, int64_t size) {
  strips->count[axis] = divide_up(strips->size[axis], size);
  strips->size[axis] = size;
}

// A line is what lies at one position along both axes. A strip is as wide as lets a tile's lines stay in a thread's
// cache until the last stage has had them, and all the threads get as many strips.
static const char *size_tiles(const planning *planning, const grid *grid, const group *group, strips *strips,
                              const int64_t *lags) {
  const int64_t threads = planning->space->facts.concurrency, width = strips->size[STRIPS];
  const double lines = (double)strips->size[WAVES] * (double)width, line_items = fmax(grid->volume / lines, 1);
  const double line_bytes = bytes_in_use(planning->arena, &group->tasks) / lines;
  const double room = (double)cache_of_thread(planning->space) * STRIP_CACHE_PERCENT / 100 / line_bytes;
  const int64_t depth = grid->rank == 1 ? 1 : lags[WAVES] + 3;
  const int64_t widest = (int64_t)(room / (double)depth);
  if (widest < 2 * lags[STRIPS] || widest < 1) return "the rows would not stay in the cache";
  const int64_t size = divide_up(width, divide_up(divide_up(width, widest), threads) * threads);
  const double row_items = line_items * (double)size;
  int64_t rows = clamp64((int64_t)(STRIP_TILE_ITEMS / row_items), 1, max64((int64_t)(room / (double)size) - depth, 1));
  // Each thread starts a wave after the one before, so low waves shorten the time that threads wait.
  while (!strips->are_independent && strips->size[WAVES] < rows * STRIP_AMPLE_WAVES_EACH * threads &&
         (double)rows * row_items >= 2 * STRIP_LEAST_TILE_ITEMS && rows > 1)
    rows /= 2;
  cut_axis(strips, STRIPS, size);
  cut_axis(strips, WAVES, rows);
  const bool would_idle =
      threads > 1 && !strips->are_independent && strips->count[WAVES] < STRIP_LEAST_WAVES_EACH * threads;
  return would_idle ? "the slowest dimension is too short to keep the threads busy" : NULL;
}

const char *plan_strips(planning *planning, const grid *grid, group *group) {
  strips *made = arena_allocate(planning->arena, sizeof *made + grid->stages.count * sizeof *made->stages);
  made->stage_count = grid->stages.count;
  const int64_t lags[] = {skew_axis(grid, made, WAVES), skew_axis(grid, made, STRIPS)};
  made->are_independent = !grid->has_reach;
  if (planning->tries_all) {
    cut_axis(made, WAVES, 3);
    cut_axis(made, STRIPS, divide_up(made->size[STRIPS], 7));
  } else {
    const char *objection = size_tiles(planning, grid, group, made, lags);
    if (objection) return objection;
  }
  made->progress = arena_allocate(planning->arena, made->count[STRIPS] * sizeof *made->progress);
  group->joining = IN_STRIPS;
  group->strips = made;
  return NULL;
}

// ---- Running ----

static void run_stage(const group *group, int n, const int64_t *tile, int worker) {
  const strips *strips = group->strips;
  const strip_stage *stage = &strips->stages[n];
  box part = stage->range;
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t start = strips->lo[axis] + tile[axis] * strips->size[axis];
    const int64_t lo = max64(start, stage->lo[axis]), hi = min64(start + strips->size[axis], stage->hi[axis]);
    const int index = stage->index[axis];
    if (hi <= lo) return;
    if (index < 0) continue;
    part.lo[index] += lo - stage->lo[axis];
    part.hi[index] = part.lo[index] + (hi - lo);
  }
  run_part(&group->launches[n], &part, worker);
}

// Threads claim strips in order, so the one that a strip waits for is always running.
static void run_strips(const void *params, void *const *pointers, int64_t begin, int64_t end, int worker) {
  (void)pointers;
  const group *group = *(const struct group *const *)params;
  const strips *strips = group->strips;
  for (int64_t strip = begin; strip < end; strip++) {
    int64_t cleared = strip == 0 || strips->are_independent ? INT64_MAX : 0;
    for (int64_t wave = 0; wave < strips->count[WAVES]; wave++) {
      for (int tries = 0; cleared <= wave; tries = host_relax(tries))
        cleared = atomic_load_explicit(&strips->progress[strip - 1].done, memory_order_acquire);
      for (int n = 0; n < strips->stage_count; n++) run_stage(group, n, (int64_t[]){wave, strip}, worker);
      atomic_store_explicit(&strips->progress[strip].done, wave + 1, memory_order_release);
    }
  }
}

status submit_strips(const group *group, kpl_space *space) {
  const strips *strips = group->strips;
  const int64_t count = strips->count[STRIPS];
  TRY(command_submit(space,
                     &(command){.kind = DO_ZERO, .to = strips->progress, .bytes = count * sizeof *strips->progress}));
  const dispatch all = {.function = (void *)run_strips,
                        .params = &group,
                        .params_size = sizeof(void *),
                        .host = {.end = count, .grain = 1, .threads = (int)space->facts.concurrency}};
  return command_submit(space, &(command){.kind = DO_LAUNCH, .dispatch = all});
}
