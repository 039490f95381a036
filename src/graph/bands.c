// Each thread owns a band of every view's rows, and runs the items that write there, launch after launch. So data stay
// in one core's cache, those of a boundary loop too. The launches' own kernels run, and there is nothing to compile.
//
// A band counts the launches that it has finished. Before its next, it waits for each other band to pass the latest
// launch in which that touched what this one is about to. For a stencil those are its two neighbours, and often nobody.
#include "src/graph/bands.h"
#include "backends/host/threads.h"
#include "base/tunables.h"
#include "src/graph/parts.h"
#include "src/graph/stages.h"
#include "src/launch/command.h"

// The bands from `first` to before `past` must have finished the launch that is `gap` before this one.
typedef struct wait {
  int first, past, gap;
} wait;

// One band's part of one launch.
typedef struct share {
  box items;
  ARRAY(wait) waits;
} share;

typedef struct bands {
  int count;
  int period;    // after which the launches repeat, or all of them
  share *shares; // by launch of the first period, and then by band
  progress *progress;
  int64_t least_ns; // of a run
} bands;

static share *shares_of(const bands *bands, int launch) {
  return bands->shares + (size_t)(launch % bands->period) * bands->count;
}

// ---- Who runs what ----

// The items with an index from `first + length * n / count` on are band n's, or a later one's.
typedef struct cut {
  int index;
  int64_t first, length;
} cut;

static int64_t length_of(const box *range, int d) { return range->hi[d] - range->lo[d]; }

// A small launch goes to the owners of its rows, even if that is one band. A large one must be shared evenly.
static cut choose_cut(const task *task, int count) {
  const box *range = &task->range;
  const bool is_small = box_volume(range) <= THIN_LAUNCH_ITEMS;
  int slowest = nth_fastest_dimension(task->loop_order, range->rank - 1), order[MAX_RANK];
  cut owner = {slowest, range->hi[slowest], 0};
  FOR_EACH (write, task->touches) {
    if (!write->writes || !write->box.rank) continue;
    shape_order(&write->view->facts, order);
    const location at = write->at[order[0]];
    const int64_t begin = write->view->facts.begins[order[0]], rows = write->view->facts.extents[order[0]];
    if (at.index >= 0 && (is_small || (rows >= count && 4 * length_of(range, at.index) >= 3 * rows)))
      return (cut){at.index, begin - at.least, rows};
    if (at.index == NO_INDEX && 2 * (at.least - begin) >= rows) owner.first = range->lo[slowest];
  }
  if (is_small) return owner; // the first band or the last
  for (int n = range->rank - 2; n >= 0 && length_of(range, slowest) < 4 * (int64_t)count; n--) {
    const int next = nth_fastest_dimension(task->loop_order, n);
    if (length_of(range, next) > length_of(range, slowest)) slowest = next;
  }
  return (cut){slowest, range->lo[slowest], length_of(range, slowest)};
}

static box part_of(const task *task, cut cut, int band, int count) {
  box part = task->range;
  const int64_t lo = part.lo[cut.index], hi = part.hi[cut.index];
  if (band > 0) part.lo[cut.index] = clamp64(cut.first + cut.length * band / count, lo, hi);
  if (band < count - 1) part.hi[cut.index] = clamp64(cut.first + cut.length * (band + 1) / count, lo, hi);
  return part;
}

// ---- Who waits for whom ----

// The elements that the items of a part may reach by one access.
static box reach_of(const touch *touch, const box *part) {
  box reach = touch->box;
  for (int d = 0; d < reach.rank; d++) {
    const location at = touch->at[d];
    if (at.index < 0) continue;
    reach.lo[d] = max64(reach.lo[d], part->lo[at.index] + at.least);
    reach.hi[d] = min64(reach.hi[d], part->hi[at.index] + at.most);
  }
  return reach;
}

static bool ends_before(const box *a, const box *b) {
  for (int d = 0; d < a->rank; d++)
    if (a->hi[d] <= b->lo[d]) return true;
  return false;
}

// Waits come nearest first, so one for the same bands makes this one needless.
static void add_wait(arena *arena, share *share, wait added) {
  FOR_EACH (known, share->waits) {
    if (known->first <= added.first && added.past <= known->past) return;
  }
  PUSH(arena, &share->waits, added);
}

// From one band to the next, both reaches only move up. So those that a band meets lie in a row, which moves up too.
static void add_waits(arena *arena, bands *bands, const touch *early, const touch *late, int later, int gap) {
  const bool is_alias = !same_view(early->view, late->view);
  const share *others = shares_of(bands, later - gap + bands->period);
  share *shares = shares_of(bands, later);
  for (int b = 0, first = 0, past = 0, next = 0; b < bands->count; b++) {
    if (box_is_empty(&shares[b].items)) continue;
    const box own = reach_of(late, &shares[b].items);
    for (; next < bands->count; next++) {
      const box other = reach_of(early, &others[next].items);
      if (!is_alias && ends_before(&own, &other)) break;
      if (!box_is_empty(&others[next].items)) past = next + 1;
    }
    for (; first < past; first++) {
      const box other = reach_of(early, &others[first].items);
      if (!box_is_empty(&others[first].items) && (is_alias || !ends_before(&other, &own))) break;
    }
    if (first < past && (first != b || past != b + 1)) add_wait(arena, &shares[b], (wait){first, past, gap});
  }
}

// One period is far enough to look, since a band that has run a launch has also run its earlier replays.
static void list_waits(arena *arena, bands *bands, const task_list *tasks, int later) {
  const int furthest = tasks->count > bands->period ? bands->period : later;
  for (int gap = 1; gap <= furthest; gap++) {
    FOR_EACH (early, tasks->items[(later - gap + bands->period) % bands->period]->touches) {
      FOR_EACH (late, tasks->items[later]->touches) {
        if (touches_conflict(early, late)) add_waits(arena, bands, early, late, later, gap);
      }
    }
  }
}

// ---- Planning ----

// A body with a long loop may have uneven items, which fixed bands would share badly.
static bool can_be_banded(const task *task) {
  if (task->is_rigid || task->action->pattern != PATTERN_FOR) return false;
  return task->range.rank <= MAX_GRID_RANK && !task->effects->has_loop;
}

static bool would_pay(const planning *planning, const task_list *tasks) {
  bool has_work = false;
  FOR_EACH (task, *tasks) has_work |= box_volume(&(*task)->range) > THIN_LAUNCH_ITEMS;
  return has_work && fits_caches(planning, tasks);
}

group *plan_bands(planning *planning, int first) {
  const task_list *course = &planning->course.tasks;
  task_list tasks = {.items = course->items + first};
  const int left = course->count - first;
  const int most = planning->replay_length > LONGEST_BANDED_PERIOD ? (int)min64(left, LONGEST_BANDED_PERIOD) : left;
  while (tasks.count < most && can_be_banded(tasks.items[tasks.count])) tasks.count++;
  const int count = (int)planning->space->facts.concurrency, period = (int)min64(tasks.count, planning->replay_length);
  if (count < 2 || tasks.count < 2) return NULL;
  if (planning->tries_all ? course->items[0]->range.hi[0] % 3 != 1
                          : !would_pay(planning, &(task_list){tasks.items, period, period}))
    return NULL;

  arena *arena = planning->arena;
  group *made = group_of(planning, IN_BANDS, tasks.items, tasks.count);
  bands *bands = made->bands = NEW(arena, struct bands);
  *bands = (struct bands){count, period, arena_allocate(arena, sizeof(share) * period * count),
                          arena_allocate(arena, count * sizeof(progress)), INT64_MAX};
  for (int n = 0; n < period; n++) {
    const cut cut = choose_cut(tasks.items[n], count);
    for (int b = 0; b < count; b++) shares_of(bands, n)[b].items = part_of(tasks.items[n], cut, b, count);
  }
  for (int n = 0; n < period; n++) list_waits(arena, bands, &tasks, n);
  return made;
}

// ---- Running ----

// Returns the launches that the band has finished.
static int64_t wait_past(progress *progress, int launch) {
  for (int tries = 0;; tries = host_relax(tries)) {
    const int64_t done = atomic_load_explicit(&progress->done, memory_order_acquire);
    if (done > launch) return done;
  }
}

// `seen` is how far this thread knows each band to have come, which spares it reading another core's cache.
static void wait_for_others(const bands *bands, const share *share, int launch, int64_t *seen) {
  FOR_EACH (wait, share->waits) {
    for (int other = wait->first; other < wait->past; other++)
      if (seen[other] <= launch - wait->gap) seen[other] = wait_past(&bands->progress[other], launch - wait->gap);
  }
}

// With fewer threads than bands, a thread takes all of its own through one launch before the next.
static void run_bands(const void *params, void *const *pointers, int64_t begin, int64_t end, int worker) {
  (void)pointers;
  const group *group = *(const struct group *const *)params;
  const bands *bands = group->bands;
  int64_t seen[bands->count];
  memset(seen, 0, sizeof seen);
  for (int launch = 0; launch < group->tasks.count; launch++)
    for (int64_t b = begin; b < end; b++) {
      const share *share = &shares_of(bands, launch)[b];
      wait_for_others(bands, share, launch, seen);
      if (!box_is_empty(&share->items)) run_part(&group->launches[launch], &share->items, worker);
      seen[b] = launch + 1;
      atomic_store_explicit(&bands->progress[b].done, launch + 1, memory_order_release);
    }
}

// The fastest run so far stands for what each thread has to do. While threads keep losing their cores, one does it all.
static status start_bands(kpl_space *space, const void *params) {
  bands *bands = (*(const group *const *)params)->bands;
  const bool is_alone = is_crowded(space) && bands->least_ns < CROWDED_LONGEST_ALONE_NS;
  for (int b = 0; b < bands->count; b++) atomic_store_explicit(&bands->progress[b].done, 0, memory_order_relaxed);
  const dispatch all = {.function = (void *)run_bands,
                        .params = params,
                        .params_size = sizeof(void *),
                        .host = {.end = bands->count, .threads = is_alone ? 1 : bands->count}};
  const int64_t start = monotonic_ns();
  TRY(command_run(space, &(command){.kind = DO_LAUNCH, .dispatch = all}));
  bands->least_ns = min64(bands->least_ns, monotonic_ns() - start);
  if (!is_alone) note_threads(space, start, bands->least_ns * bands->count);
  return OK;
}

status submit_bands(const group *group, kpl_space *space) {
  return submit_call(space, start_bands, &group, sizeof(void *));
}
