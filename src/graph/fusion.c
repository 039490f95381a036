// One item of the fused launch runs each task's body in turn, where the task's range has that item. That is right
// if whatever two tasks share, they reach from items with equal indices. A reduction may come last, and then its
// items and their order are the fused launch's, unless no order can change its result.
//
// A view that an item writes before it reads becomes a local variable, and is stored at the end only if that is live.
//
// A stencil that reads an earlier task's output does not meet it at its own index. But if that producer is cheap, and
// nothing in the group changes its inputs, the item can run it again at each place that the stencil reads.
#include "src/graph/fusion.h"
#include "base/tunables.h"

#include <inttypes.h>

// A producer, run again at an offset from the item.
typedef struct rerun {
  const task *producer;
  int64_t offset[MAX_RANK];
  const char *name; // starts the names of the variables that take its stores
} rerun;

typedef struct local {
  const touch *write; // the first
  const task *writer;
  const char *name;
} local;

typedef struct fusion {
  arena *arena;
  task_list tasks;
  box range;
  ARRAY(rerun) reruns;

  // While it is written.
  composer *composer;
  const char *const *indices;
  ARRAY(local) locals;
  int position;         // of the task that is being written
  const rerun *running; // or of the rerun
} fusion;

static bool is_result(const touch *touch) { return !touch->node; }

// ---- Running a producer again ----

static bool uses_each_index_once(const task *task, const touch *touch) {
  int used = 0;
  for (int d = 0; d < touch->box.rank; d++) used += touch->at[d].index >= 0;
  return touch->covers && used == task->range.rank;
}

static bool is_written_by_other(const fusion *fusion, int position, const kpl_view *view) {
  for (int n = 0; n < fusion->tasks.count; n++) {
    FOR_EACH (touch, fusion->tasks.items[n]->touches) {
      if (n != position && touch->writes && views_overlap(touch->view, view)) return true;
    }
  }
  return false;
}

// It gives the same whenever it runs, and each of its outputs is one element that it alone writes.
static bool is_pure(const fusion *fusion, int position) {
  const task *task = fusion->tasks.items[position];
  FOR_EACH (touch, task->touches) {
    if (is_written_by_other(fusion, position, touch->view)) return false;
    FOR_EACH (write, task->touches) {
      if (!write->writes || !views_overlap(write->view, touch->view)) continue;
      if (touch->sees_earlier || !same_view(write->view, touch->view) || !same_element(write, touch)) return false;
      if (!uses_each_index_once(task, write) || !has_plain_elements(write->view)) return false;
    }
  }
  return !task->draws;
}

// Which of the producer's items writes what an item reads.
static bool find_offset(const touch *write, const touch *read, int64_t *offset) {
  for (int d = 0; d < write->box.rank; d++) {
    const location from = write->at[d], to = read->at[d];
    if (!is_single(to) || from.index != to.index || (to.index == NO_INDEX && from.least != to.least)) return false;
    if (to.index >= 0) offset[to.index] = to.least - from.least;
  }
  return true;
}

static rerun *find_rerun(const fusion *fusion, const rerun *like) {
  FOR_EACH (known, fusion->reruns) {
    if (known->producer == like->producer && memcmp(known->offset, like->offset, sizeof like->offset) == 0)
      return known;
  }
  return NULL;
}

static bool add_rerun(fusion *fusion, int position, const touch *write, const touch *read) {
  rerun wanted = {.producer = fusion->tasks.items[position]};
  if (!write->writes || read->writes || !same_view(write->view, read->view)) return false;
  if (!is_pure(fusion, position) || !find_offset(write, read, wanted.offset)) return false;
  if (!find_rerun(fusion, &wanted)) PUSH(fusion->arena, &fusion->reruns, wanted);
  return true;
}

// ---- Whether it is right ----

static const char *check_pair(fusion *fusion, int earlier, int later) {
  const task *first = fusion->tasks.items[earlier], *second = fusion->tasks.items[later];
  FOR_EACH (a, first->touches) {
    FOR_EACH (b, second->touches) {
      if (is_result(b) ? !views_overlap(a->view, b->view) : !touches_conflict(a, b)) continue;
      if (!same_view(a->view, b->view)) return arena_printf(fusion->arena, "%s overlaps another view", b->name);
      if (is_result(b)) return arena_printf(fusion->arena, "its result goes into %s, which is in use", b->name);
      if (!meet_in_one_item(first, a, second, b) && !add_rerun(fusion, earlier, a, b))
        return arena_printf(fusion->arena, "they meet in %s at other items' places", b->name);
    }
  }
  return NULL;
}

static bool has_order(const task *task) {
  if (task->action->pattern != PATTERN_REDUCE) return false;
  return !folds_exactly(&task->signature, task->effects) && !finds_extremes(task->effects);
}

static const char *check_fusion(fusion *fusion) {
  const int count = fusion->tasks.count;
  const task *last = fusion->tasks.items[count - 1];
  fusion->range = range_of(&fusion->tasks);
  if (has_order(last) && !box_holds(&last->range, &fusion->range)) return "the reduction has a smaller range";
  for (int later = 1; later < count; later++)
    for (int earlier = 0; earlier < later; earlier++) {
      const char *objection = check_pair(fusion, earlier, later);
      if (objection) return objection;
    }
  return NULL;
}

// ---- Whether it pays ----

static int64_t cost_of(const task *task) {
  return task->operations + task->has_costly_maths * GRAPH_COSTLY_MATHS_OPERATIONS;
}

// A CPU's vectors do badly with a test for each item, and its arithmetic is not free.
static const char *check_gain_on_host(const planning *planning, const fusion *fusion) {
  if (box_volume(&fusion->range) <= THIN_LAUNCH_ITEMS) return NULL;
  if (fusion->reruns.count && fits_caches(planning, &fusion->tasks))
    return "it reads at other items' places what is cheaper to fetch from the cache";
  FOR_EACH (task, fusion->tasks) {
    const int d = nth_fastest_dimension((*task)->loop_order, 0);
    if ((*task)->range.lo[d] != fusion->range.lo[d] || (*task)->range.hi[d] != fusion->range.hi[d])
      return "their rows differ in length";
  }
  return NULL;
}

static const char *check_gain(const planning *planning, const fusion *fusion) {
  int64_t operations = 0, again = 0;
  double least_volume = box_volume(&fusion->range);
  FOR_EACH (task, fusion->tasks) {
    operations += cost_of(*task);
    if (box_volume(&(*task)->range) < least_volume) least_volume = box_volume(&(*task)->range);
  }
  FOR_EACH (rerun, fusion->reruns) again += cost_of(rerun->producer);
  if (operations + again > FUSED_OPERATIONS || count_arguments(&fusion->tasks) > FUSED_ARGUMENTS)
    return "the kernel would be too large";
  if (again > FUSED_RERUN_OPERATIONS) return "it reads at other items' places what costs too much to work out again";
  return least_volume * (planning->tries_all ? 8 : 1.25) < box_volume(&fusion->range) ? "their ranges differ too much"
                                                                                      : NULL;
}

static bool share_a_view(const task_list *tasks, const task *next) {
  FOR_EACH (task, *tasks) {
    FOR_EACH (a, (*task)->touches) {
      FOR_EACH (b, next->touches) {
        if (a->view->facts.rank && views_overlap(a->view, b->view)) return true;
      }
    }
  }
  return false;
}

static const char *objection_to(planning *planning, const group *earlier, const task *next) {
  const task *last = earlier->tasks.items[earlier->tasks.count - 1];
  if (last->is_separate) return "that one runs by itself";
  if (last->action->pattern != PATTERN_FOR) return "nothing can follow a reduction";
  if (last->range.rank != next->range.rank) return "their ranks differ";
  fusion fusion = {.arena = planning->arena,
                   .tasks = both_lists(planning->arena, &earlier->tasks, &(task_list){&next, 1, 1})};
  const char *objection = check_fusion(&fusion);
  if (!objection) objection = check_gain(planning, &fusion);
  if (!objection && !planning->space->facts.is_gpu && !planning->tries_all)
    objection = check_gain_on_host(planning, &fusion);
  const bool is_short = box_volume(&next->range) <= SHORT_LAUNCH_ITEMS;
  return objection || is_short || share_a_view(&earlier->tasks, next) ? objection : "they share no view";
}

bool fuse(planning *planning, group *earlier, group *later) {
  const task *next = later->tasks.items[0];
  if (next->is_separate) return false;
  const char *objection = objection_to(planning, earlier, next);
  if (!objection) {
    PUSH(planning->arena, &earlier->tasks, next);
    earlier->joining = FUSED;
  } else if (tasks_conflict(&earlier->tasks, &later->tasks)) {
    note(planning, later, "waits for '%s': %s", earlier->tasks.items[earlier->tasks.count - 1]->action->label,
         objection);
  }
  return !objection;
}

// ---- Local variables ----

// The rerun that gives the task at `position` what it reads, if it needs one.
static const rerun *rerun_for(const fusion *fusion, int position, const touch *read, const touch **write) {
  const task *reader = fusion->tasks.items[position];
  for (int n = 0; n < position; n++) {
    rerun like = {.producer = fusion->tasks.items[n]};
    FOR_EACH (touch, like.producer->touches) {
      if (!touches_conflict(touch, read) || !touch->writes || meet_in_one_item(like.producer, touch, reader, read))
        continue;
      *write = touch;
      find_offset(touch, read, like.offset);
      return find_rerun(fusion, &like);
    }
  }
  return NULL;
}

// Every other use of the view, in this task and later ones, is of that element, by an item that has written it.
static bool can_be_local(const fusion *fusion, int position, const touch *write) {
  const task *writer = fusion->tasks.items[position];
  if (is_result(write) || !uses_each_index_once(writer, write) || !has_plain_elements(write->view)) return false;
  for (int n = 0; n < fusion->tasks.count; n++) {
    const task *task = fusion->tasks.items[n];
    FOR_EACH (other, task->touches) {
      const touch *ignored;
      if (!views_overlap(other->view, write->view) || rerun_for(fusion, n, other, &ignored)) continue;
      if (n < position || (n == position && other->sees_earlier) || !box_holds(&writer->range, &task->range))
        return false;
      if (!same_view(other->view, write->view) || !same_element(other, write)) return false;
    }
  }
  return true;
}

static const local *local_for(const fusion *fusion, const kpl_view *view) {
  FOR_EACH (local, fusion->locals) {
    if (same_view(local->write->view, view)) return local;
  }
  return NULL;
}

static void declare_locals(fusion *fusion) {
  for (int n = 0; n < fusion->tasks.count; n++) {
    FOR_EACH (write, fusion->tasks.items[n]->touches) {
      if (!write->writes || local_for(fusion, write->view) || !can_be_local(fusion, n, write)) continue;
      const local made = {write, fusion->tasks.items[n], new_name(fusion->composer)};
      PUSH(fusion->arena, &fusion->locals, made);
      PUT(fusion->composer, "%s %s = 0;", type_in(write->view), made.name);
    }
  }
}

// ---- Writing ----

static const char *variable_in(const fusion *fusion, const rerun *rerun, const kpl_view *view) {
  const touch *first = rerun->producer->touches.items;
  while (!first->writes || !same_view(first->view, view)) first++;
  return arena_printf(fusion->arena, "%s_%d", rerun->name, (int)(first - rerun->producer->touches.items));
}

// Whether the item has a place in `range` at that offset; or NULL if all those in `items` do.
static const char *spell_reach(const fusion *fusion, const box *range, const int64_t *offset, const box *items) {
  box moved = *range;
  for (int d = 0; d < moved.rank; d++) moved.lo[d] -= offset[d], moved.hi[d] -= offset[d];
  return spell_test(fusion->composer, fusion->indices, &moved, items);
}

static const char *redirect_in_rerun(void *context, const touch *touch, const char *const *indices) {
  (void)indices;
  const fusion *fusion = context;
  return touch->sees_earlier ? NULL : variable_in(fusion, fusion->running, touch->view);
}

static const char *redirect_in_task(void *context, const touch *read, const char *const *indices) {
  const fusion *fusion = context;
  const touch *write;
  const rerun *rerun = rerun_for(fusion, fusion->position, read, &write);
  if (!rerun) return local_for(fusion, read->view) ? local_for(fusion, read->view)->name : NULL;
  const char *variable = variable_in(fusion, rerun, read->view);
  const char *test =
      spell_reach(fusion, &rerun->producer->range, rerun->offset, &fusion->tasks.items[fusion->position]->range);
  if (!test) return variable;
  return arena_printf(fusion->arena, "(%s)(%s ? %s : %s)", type_in(read->view), test, variable,
                      spell_element(fusion->composer, read->view, indices));
}

static void put_test(composer *composer, const char *test) {
  if (test) PUT(composer, "if (%s)", test);
}

static void put_rerun(fusion *fusion, rerun *rerun) {
  composer *composer = fusion->composer;
  const task *producer = rerun->producer;
  rerun->name = new_name(composer);
  for (int n = 0; n < producer->touches.count; n++)
    if (producer->touches.items[n].writes)
      PUT(composer, "%s %s_%d = 0;", type_in(producer->touches.items[n].view), rerun->name, n);
  const char *indices[MAX_RANK];
  for (int d = 0; d < fusion->range.rank; d++)
    indices[d] = arena_printf(fusion->arena, "%s + %" PRId64, fusion->indices[d], rerun->offset[d]);
  put_test(composer, spell_reach(fusion, &producer->range, rerun->offset, &fusion->range));
  fusion->running = rerun;
  put_task(composer, producer, indices, redirect_in_rerun, fusion);
}

static void put_store(const fusion *fusion, const local *local) {
  const touch *write = local->write;
  const char *indices[MAX_RANK];
  for (int d = 0; d < write->box.rank; d++)
    indices[d] = arena_printf(fusion->arena, "%s + %" PRId64,
                              write->at[d].index < 0 ? "0" : fusion->indices[write->at[d].index], write->at[d].least);
  put_test(fusion->composer, spell_test(fusion->composer, fusion->indices, &local->writer->range, &fusion->range));
  PUT(fusion->composer, "%s = %s;", spell_element(fusion->composer, write->view, indices), local->name);
}

void put_fused(planning *planning, composer *composer, group *group, const char *const *indices) {
  fusion fusion = {.arena = planning->arena, .tasks = group->tasks, .composer = composer, .indices = indices};
  check_fusion(&fusion);
  declare_locals(&fusion);
  FOR_EACH (rerun, fusion.reruns) {
    put_rerun(&fusion, rerun);
    note(planning, group, "'%s' is recomputed where it is read", rerun->producer->action->label);
  }
  for (; fusion.position < fusion.tasks.count; fusion.position++) {
    const task *task = fusion.tasks.items[fusion.position];
    put_test(composer, spell_test(composer, indices, &task->range, &fusion.range));
    put_task(composer, task, indices, redirect_in_task, &fusion);
    if (task->action->pattern == PATTERN_REDUCE)
      note(planning, group, "'%s' is its closing reduction", task->action->label);
  }
  FOR_EACH (local, fusion.locals) {
    if (is_live(&planning->course, group->past, local->write->view, &local->write->box, planning->arena))
      put_store(&fusion, local);
    else
      note(planning, group, "%s is not stored", local->write->name);
  }
}

void compose_fused(planning *planning, group *group) {
  composer *composer = group->kernel = new_composer(planning);
  const box range = range_of(&group->tasks);
  put_fused(planning, composer, group, compose_over(composer, &range));
  const task *last = group->tasks.items[group->tasks.count - 1];
  composer->pattern = last->action->pattern;
  if (composer->pattern == PATTERN_FOR) return;
  composer->launch.reducer = last->launch.reducer;
  composer->launch.into = last->launch.into;
  composer->launch.into_count = last->launch.into_count;
}
