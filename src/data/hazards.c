// Which queued work uses which memory, so that the host waits, and instances follow each other, only when they must.
//
// Each piece of work on a GPU instance takes that instance's next epoch. An allocation remembers the latest epoch in
// which each instance used it, so that use is over once the instance has `finished` that epoch. The host waits for all
// such uses. A default instance follows the other default instances; the user's own instances are the user's to
// sequence.
//
// The exception is work for which the engine chose the instance, such as a zero fill or a copy that named no space.
// That becomes the allocation's `barrier`, and every other instance follows it once, before its next use.
#include "src/data/hazards.h"
#include "src/data/view.h"
#include "src/graph/graph.h"

#include <stdlib.h>

static bool is_running(use use) { return use.space && use.epoch > use.space->finished; }

bool space_reaches(const kpl_space *space, const allocation *allocation) {
  if (allocation->memory == KPL_MEMORY_DEVICE) return allocation->home == space->root;
  return !space->facts.is_gpu || allocation->home->backend == space->backend;
}

static status follow(kpl_space *space, use earlier) {
  if (earlier.space == space || !is_running(earlier)) return OK;
  if (earlier.space->backend != space->backend) return space_wait(earlier.space, NULL);
  return space->backend->follow(space->queue, earlier.space->queue, &space->object.engine->error);
}

status allocation_note(allocation *allocation, kpl_space *space) {
  int at = 0;
  while (at < allocation->use_count && allocation->uses[at].space != space) at++;
  if (UNLIKELY(at == allocation->use_count)) {
    if (at > 0) {
      use *uses = malloc((at + 1) * sizeof *uses);
      if (!uses) return NO_MEMORY_IN(space->object.engine);
      memcpy(uses, allocation->uses, at * sizeof *uses);
      if (allocation->uses != &allocation->first_use) free(allocation->uses);
      allocation->uses = uses;
    }
    allocation->use_count++;
  }
  allocation->uses[at] = (use){space, space->issued, true};
  allocation->pending = 1;
  return OK;
}

// Default instances follow each other. Other instances are the user's to order, but for the engine's own work.
status allocation_use(allocation *allocation, kpl_space *space) {
  kpl_graph *recording = space->object.engine->recording;
  if (UNLIKELY(recording)) return graph_keep(recording, allocation);
  if (!space->facts.is_gpu) return allocation->pending ? allocation_wait(allocation) : OK;
  bool followed = false;
  for (const use *use = allocation->uses; use < allocation->uses + allocation->use_count; use++)
    if (use->space == space)
      followed = use->past_barrier;
    else if (use->space == use->space->root && space == space->root)
      TRY(follow(space, *use));
  if (!followed) TRY(follow(space, allocation->barrier));
  return allocation_note(allocation, space);
}

status allocation_follow(allocation *allocation, kpl_space *space) {
  for (int n = 0; n < allocation->use_count; n++) TRY(follow(space, allocation->uses[n]));
  return OK;
}

void allocation_lead(allocation *allocation, kpl_space *space) {
  if (!space->facts.is_gpu) return;
  allocation->barrier = (use){space, space->issued, false};
  for (int n = 0; n < allocation->use_count; n++) allocation->uses[n].past_barrier = false;
}

status allocation_fence(allocation *allocation, const char *label) {
  for (int n = 0; n < allocation->use_count; n++) {
    const use use = allocation->uses[n];
    if (is_running(use)) TRY(label ? space_fence(use.space, label, NULL) : space_wait(use.space, NULL));
  }
  if (label) return allocation_wait(allocation); // for what listeners queued meanwhile
  allocation->is_untouched = false;
  allocation->pending = allocation->written != NULL;
  return OK;
}

status allocation_wait(allocation *allocation) { return allocation_fence(allocation, NULL); }

void allocation_drain(allocation *allocation) {
  for (int n = 0; n < allocation->use_count; n++)
    if (is_running(allocation->uses[n])) space_drain(allocation->uses[n].space, NULL);
}

void allocations_forget(kpl_engine *engine, const kpl_space *space) {
  for (allocation *allocation = engine->allocations; allocation; allocation = allocation->next) {
    if (allocation->barrier.space == space) allocation->barrier.space = NULL;
    for (int n = 0; n < allocation->use_count; n++)
      if (allocation->uses[n].space == space) {
        allocation->use_count--;
        allocation->uses[n] = allocation->uses[allocation->use_count];
      }
  }
}

bool space_reaches_all(const kpl_space *space, kpl_view *const *views, int count) {
  for (int n = 0; n < count; n++)
    if (!space_reaches(space, views[n]->allocation)) return false;
  return true;
}

status space_for_views(kpl_engine *engine, kpl_view *const *views, int count, kpl_space **space) {
  *space = graph_space(engine->recording);
  TRY(space_or_default(engine, space));
  for (int n = 0; !space_reaches_all(*space, views, count); n++) {
    if (n == count) {
      int apart = 1;
      while (apart < count - 1 && space_reaches(views[0]->facts.space, views[apart]->allocation)) apart++;
      return REFUSE(engine, "no space can reach both view '%s', in %s memory, and view '%s', in %s memory",
                    views[0]->facts.label, memory_name(views[0]->facts.memory), views[apart]->facts.label,
                    memory_name(views[apart]->facts.memory));
    }
    *space = views[n]->facts.space;
  }
  return OK;
}

kpl_status kpl_space_for_views(kpl_engine *engine, kpl_view *const *views, int count, kpl_space **space) {
  return space_for_views(engine, views, count, space);
}

status views_follow(kpl_view *const *views, int count, kpl_space *space) {
  for (int n = 0; n < count && !space->object.engine->recording; n++)
    TRY(allocation_follow(views[n]->allocation, space));
  return OK;
}

void views_lead(kpl_view *const *views, int count, kpl_space *space) {
  for (int n = 0; n < count && !space->object.engine->recording; n++) allocation_lead(views[n]->allocation, space);
}
