// deep_copy: picks a space, and stages through temporaries what no one space can reach or what overlaps.
//
// If one space reaches both views, it does the copy in one transfer. Otherwise only a driver can move the bytes, and it
// needs both sides dense and alike; so a side that is not goes through a dense temporary in its own memory first. Views
// that overlap go through a temporary too.
#include "src/data/copy.h"
#include "src/check/unwritten.h"
#include "src/data/hazards.h"
#include "src/data/transfer.h"
#include "src/events.h"
#include "src/graph/graph.h"
#include "src/graph/journal.h"

// Whether one call of a driver could do it.
static bool are_dense_alike(const kpl_view *to, const kpl_view *from) {
  kpl_view_facts a = to->facts, b = from->facts;
  shapes_merge(&a, &b);
  return a.rank == 1 && a.strides[0] == 1 && b.strides[0] == 1;
}

static bool is_dense(const kpl_view *view) { return are_dense_alike(view, view); }

// A dense temporary in the memory of `beside`, with the extents and the order of dimensions of `like`.
static status stage(kpl_space *space, const kpl_view *beside, const kpl_view *like, kpl_view **staged) {
  kpl_view_facts shape = like->facts;
  int slowest_first[MAX_RANK];
  shape_order(&shape, slowest_first);
  shape_pack(&shape, slowest_first);
  shape.label = "a temporary for a copy";
  const bool there = space && space->root == beside->facts.space;
  return view_allocate(beside->object.engine, &shape, there ? space : beside->facts.space, beside->facts.memory,
                       FOR_TEMPORARY, staged);
}

static status copy(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from);

static status copy_by_way_of(kpl_space *space, const kpl_view *beside, const kpl_view *like, kpl_view *to,
                             kpl_view *from) {
  kpl_engine *engine = to->object.engine;
  kpl_view *staged;
  TRY(stage(space, beside, like, &staged));
  status result = copy(engine, space, staged, from);
  if (result == OK) result = copy(engine, space, to, staged);
  kpl_release(staged);
  return result;
}

// Work that is not on the space that the caller named is ordered by us.
static status run_on(kpl_space *chosen, const kpl_space *named, kpl_view *to, kpl_view *from, const void *value) {
  kpl_view *const views[] = {to, from};
  if (chosen != named) TRY(views_follow(views, from ? 2 : 1, chosen));
  TRY(transfer(chosen, to, from, value));
  if (UNLIKELY(follows_writes(to->object.engine))) TRY(follow_write(chosen, to->allocation, &to->facts, from));
  if (chosen != named) views_lead(views, from ? 2 : 1, chosen);
  return OK;
}

// The instance that should do the work, or NULL if none reaches both views.
static status choose(kpl_engine *engine, kpl_space *space, kpl_view *const *views, int count, kpl_space **chosen) {
  *chosen = space;
  if (space && space_reaches_all(space, views, count)) return OK;
  const status found = space_for_views(engine, views, count, chosen);
  if (found == BAD_ARGUMENT && count > 1) *chosen = NULL;
  return !*chosen && found == BAD_ARGUMENT ? OK : found;
}

static bool owns(const kpl_space *space, const kpl_view *view) {
  return space && view->facts.memory == KPL_MEMORY_DEVICE && view->facts.space == space->root;
}

// Only a device that owns one side may do it, whichever space the caller named.
static status copy_by_driver(kpl_engine *engine, kpl_space *named, kpl_view *to, kpl_view *from) {
  const bool from_device = from->facts.memory == KPL_MEMORY_DEVICE;
  kpl_space *chosen = from_device ? from->facts.space : to->facts.space;
  if (from_device && to->facts.memory == KPL_MEMORY_DEVICE && to->facts.space->backend != chosen->backend)
    return REFUSE(engine, "cannot copy between GPUs of different makers; go through a host view");
  kpl_space *preferred = named ? named : graph_space(engine->recording);
  if (owns(preferred, to) || owns(preferred, from)) chosen = preferred;
  TRY(run_on(chosen, named, to, from, NULL));
  if (!named || named == chosen || named->backend != chosen->backend || engine->recording) return OK;
  return named->backend->follow(named->queue, chosen->queue, &engine->error); // so that its fence covers the copy
}

static status copy(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from) {
  if (views_overlap(to, from)) return copy_by_way_of(space, from, to, to, from);
  kpl_space *chosen;
  TRY(choose(engine, space, (kpl_view *[]){to, from}, 2, &chosen));
  const bool from_device = from->facts.memory == KPL_MEMORY_DEVICE;
  if (!chosen && !are_dense_alike(to, from)) {
    // A GPU is the quicker to reorder elements.
    const bool at_source = !is_dense(from) || (from_device && is_dense(to));
    return at_source ? copy_by_way_of(space, from, to, to, from) : copy_by_way_of(space, to, from, to, from);
  }
  return chosen ? run_on(chosen, space, to, from, NULL) : copy_by_driver(engine, space, to, from);
}

// With no space named, host memory is the caller's again on return.
static status wait_for_host_side(kpl_engine *engine, const kpl_space *space, kpl_view *view) {
  return space || engine->recording || view->facts.memory == KPL_MEMORY_DEVICE ? OK : allocation_wait(view->allocation);
}

status view_copy(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from) {
  const kpl_view_facts *a = &to->facts, *b = &from->facts;
  if (a->size == 0 || (a->data == b->data && memcmp(a->strides, b->strides, a->rank * sizeof(int64_t)) == 0)) return OK;
  TRY(copy(engine, space, to, from));
  TRY(wait_for_host_side(engine, space, to));
  return wait_for_host_side(engine, space, from);
}

status view_fill(kpl_engine *engine, kpl_space *space, kpl_view *to, const void *value) {
  if (to->facts.size == 0) return OK;
  kpl_space *chosen;
  TRY(choose(engine, space, &to, 1, &chosen));
  TRY(run_on(chosen, space, to, NULL, value));
  return wait_for_host_side(engine, space, to);
}

static kpl_event_memory memory_of(const kpl_view *view) {
  return (kpl_event_memory){view->facts.label, view->facts.memory, view->facts.space, view->facts.data};
}

static status copy_or_fill(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from, const void *value) {
  if (to->object.engine != engine || (from && from->object.engine != engine))
    return REFUSE(engine, "a view of the copy belongs to another engine");
  TRY(view_check_writable(to));
  if (space) TRY(space_or_default(engine, &space));
  kpl_event event = {.kind = KPL_BEGIN_DEEP_COPY};
  if (listening(engine, KPL_COPIES) && !engine->recording) {
    kpl_space *host;
    TRY(space_for_host(engine, &host));
    const kpl_view *remote = from && to->facts.memory == KPL_MEMORY_HOST ? from : to;
    event.name = to->facts.label;
    event.space = space ? space : remote->facts.space;
    event.to = memory_of(to);
    event.from = from ? memory_of(from) : (kpl_event_memory){"Scalar", KPL_MEMORY_HOST, host, value};
    event.bytes = to->facts.size * to->facts.type->size;
    event_begin(engine, &event);
  }
  kpl_graph *recording = engine->recording;
  const int mark = recording ? graph_length(recording) : 0;
  const status result = from ? view_copy(engine, space, to, from) : view_fill(engine, space, to, value);
  if (result == OK && graph_journal(recording))
    journal_transfer(graph_journal(recording), graph_space(recording), to, from, value, mark, graph_length(recording));
  event_end(engine, &event);
  return result;
}

kpl_status kpl_deep_copy(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from) {
  const kpl_view_facts *a = &to->facts, *b = &from->facts;
  if (a->type != b->type)
    return REFUSE(engine, "cannot copy view '%s' of %s to view '%s' of %s: the types differ", b->label, b->type->name,
                  a->label, a->type->name);
  if (a->rank != b->rank || memcmp(a->extents, b->extents, a->rank * sizeof(int64_t)) != 0)
    return REFUSE(engine, "cannot copy view '%s' of shape %s to view '%s' of shape %s: the extents differ", b->label,
                  phrase_of_list(b->extents, b->rank).text, a->label, phrase_of_list(a->extents, a->rank).text);
  return copy_or_fill(engine, space, to, from, NULL);
}

kpl_status kpl_deep_fill(kpl_engine *engine, kpl_space *space, kpl_view *to, const void *value) {
  return value ? copy_or_fill(engine, space, to, NULL, value) : REFUSE(engine, "a fill needs a value");
}
