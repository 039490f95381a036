// Allocations: getting and returning memory, the limit, asking the collector for help, and telling tools.
#include "src/check/unwritten.h"
#include "src/data/hazards.h"
#include "src/data/view.h"
#include "src/events.h"
#include "src/graph/graph.h"

#include <assert.h>
#include <stdlib.h>

const char *memory_name(kpl_memory memory) {
  static const char *const names[] = {"device", "host", "pinned", "managed"};
  return names[memory];
}

status memory_resolve(kpl_engine *engine, kpl_space **space, kpl_memory *memory) {
  if ((unsigned)*memory > KPL_MEMORY_MANAGED) return REFUSE(engine, "unknown memory kind %d", (int)*memory);
  TRY(space_or_default(engine, space));
  if (!(*space)->facts.is_gpu) *memory = KPL_MEMORY_HOST;
  return *memory == KPL_MEMORY_HOST && (*space)->facts.is_gpu ? space_for_host(engine, space) : OK;
}

// An empty allocation takes a byte, so that tools can tell it from the next.
// Whole words, since a GPU's atomic on a byte reads the word around it.
static size_t held_bytes(const allocation *allocation) { return round_up(max64((int64_t)allocation->bytes, 1), 4); }

// Tools hear of both ends of an allocation or of neither: not of one that a listener makes, and of one that a listener
// frees only when it is destroyed.
static void announce(allocation *allocation, kpl_event_kind kind) {
  kpl_engine *engine = allocation->object.engine;
  if (engine->listening_depth) return;
  allocation->announced = kind == KPL_ALLOCATE;
  if (!listening(engine, KPL_ALLOCS)) return;
  const kpl_event_memory memory = {allocation->label, allocation->memory, allocation->home, allocation->data};
  event_raise(engine, &(kpl_event){.kind = kind, .name = allocation->label, .to = memory, .bytes = allocation->bytes});
}

static void allocation_destroy(void *pointer) {
  allocation *allocation = pointer;
  kpl_engine *engine = allocation->object.engine;
  if (allocation->announced) announce(allocation, KPL_DEALLOCATE);
  struct allocation **link = allocation->previous ? &allocation->previous->next : &engine->allocations;
  *link = allocation->next;
  if (allocation->next) allocation->next->previous = allocation->previous;
  if (allocation->counted) engine->live_bytes -= allocation->bytes;
  if (engine->bytes_at_reclaim > engine->live_bytes) engine->bytes_at_reclaim = engine->live_bytes;

  stop_following(allocation);
  kpl_space *home = allocation->home;
  const bool queues_release = !allocation->lent && allocation->kind == MEMORY_DEVICE;
  if (!queues_release || allocation_follow(allocation, home) != OK) allocation_drain(allocation);
  if (allocation->release) allocation->release(allocation->owner);
  if (!allocation->lent && allocation->data)
    home->backend->release(home->queue, allocation->kind, allocation->data, held_bytes(allocation));
  if (allocation->uses != &allocation->first_use) free(allocation->uses);
}

static allocation *record_create(kpl_engine *engine, const char *label, uint64_t bytes, kpl_space *space,
                                 kpl_memory memory) {
  const size_t length = strlen(label) + 1;
  allocation *made = object_create(engine, sizeof *made + length, allocation_destroy);
  if (!made) return NULL;
  made->label = memcpy(made + 1, label, length);
  made->bytes = bytes;
  made->memory = memory;
  made->home = space->root;
  made->uses = &made->first_use;
  made->next = engine->allocations;
  if (made->next) made->next->previous = made;
  engine->allocations = made;
  return made;
}

static bool reclaim(kpl_engine *engine, uint64_t bytes, bool urgent) {
  const uint64_t growth = engine->live_bytes + bytes - engine->bytes_at_reclaim;
  const bool worth_asking = urgent || (growth > (32 << 20) && growth > engine->live_bytes / 4);
  if (!worth_asking || !engine->hooks.reclaim) return false;
  engine->reclaiming_depth++;
  const bool has_tried = engine->hooks.reclaim(engine->hooks.data, growth, urgent);
  engine->reclaiming_depth--;
  if (has_tried) engine->bytes_at_reclaim = engine->live_bytes;
  return has_tried;
}

// Adds the largest live views to the message.
static void explain_shortage(kpl_engine *engine) {
  enum { SHOWN = 5 };
  const allocation *largest[SHOWN + 1] = {0};
  for (const allocation *allocation = engine->allocations; allocation; allocation = allocation->next) {
    if (!allocation->counted) continue;
    int at = SHOWN;
    for (; at > 0 && (!largest[at - 1] || largest[at - 1]->bytes < allocation->bytes); at--)
      largest[at] = largest[at - 1];
    largest[at] = allocation;
  }
  error *error = &engine->error;
  error_write(error, "%s. Views hold %s", error->message, phrase_of_bytes(engine->live_bytes).text);
  for (int n = 0; n < SHOWN && largest[n]; n++)
    error_write(error, "%s%s '%.200s' (%s)", error->message, n ? "," : "; the largest:", largest[n]->label,
                phrase_of_bytes(largest[n]->bytes).text);
}

static status obtain(allocation *allocation, kpl_space *space, bool counted) {
  kpl_engine *engine = allocation->object.engine;
  const uint64_t limit = engine->settings.memory_limit;
  if (counted && limit && engine->live_bytes + allocation->bytes > limit)
    return FAIL(&engine->error, NO_MEMORY, "the memory limit is %s", phrase_of_bytes(limit).text);
  void *data;
  TRY(space->backend->allocate(space->queue, allocation->kind, held_bytes(allocation), &data, &engine->error));
  allocation->data = data;
  allocation->counted = counted;
  if (counted) engine->live_bytes += allocation->bytes;
  if (allocation->memory != KPL_MEMORY_DEVICE) return OK;
  space->issued++;
  allocation_lead(allocation, space);
  return allocation_note(allocation, space);
}

status allocation_create(kpl_engine *engine, const char *label, uint64_t bytes, kpl_space *space, kpl_memory memory,
                         allocation_role role, allocation **result) {
  if (bytes > MAX_VIEW_BYTES)
    return FAIL(&engine->error, NO_MEMORY, "out of memory: '%s' is too large at %s", label,
                phrase_of_bytes(bytes).text);
  const bool for_user = role == FOR_USER || role == FOR_MALLOC;
  if (for_user || role == FOR_PLAN) reclaim(engine, bytes, false);
  allocation *made = record_create(engine, label, bytes, space, memory);
  if (!made) return NO_MEMORY_IN(engine);
  made->kind = role == FOR_MALLOC && memory == KPL_MEMORY_DEVICE ? MEMORY_SHAREABLE : (memory_kind)memory;
  status outcome = obtain(made, space, role != FOR_ENGINE);
  if (outcome == NO_MEMORY && !made->data && reclaim(engine, bytes, true))
    outcome = obtain(made, space, role != FOR_ENGINE);
  while (outcome == NO_MEMORY && !made->data && role != FOR_SPARE && graphs_give_up_memory(engine))
    outcome = obtain(made, space, role != FOR_ENGINE);
  if (outcome != OK) {
    kpl_release(made);
    space_explain(space, outcome);
    if (outcome != NO_MEMORY) return outcome;
    const bool explained = !same_string(engine->error.message, "out of memory");
    error_write(&engine->error, "out of memory: cannot allocate %s of %s memory for '%.200s'%s%s",
                phrase_of_bytes(bytes).text, memory_name(memory), label, explained ? ": " : "",
                explained ? engine->error.message : "");
    explain_shortage(engine);
    return NO_MEMORY;
  }
  if (for_user) announce(made, KPL_ALLOCATE);
  *result = made;
  return OK;
}

status allocation_lend(kpl_engine *engine, char *low, uint64_t bytes, kpl_space *space, kpl_memory memory,
                       allocation **result) {
  *result = record_create(engine, "lent memory", bytes, space, memory);
  if (!*result) return NO_MEMORY_IN(engine);
  (*result)->data = low;
  (*result)->lent = true;
  return OK;
}

// Array libraries work on the vendor's default stream, and may still be writing what they lend.
static status follow_default_stream(allocation *allocation, kpl_space *space) {
  error *error = &allocation->object.engine->error;
  queue *theirs;
  TRY(space->backend->queue_create(space->device, &(void *){NULL}, &theirs, error));
  const status ordered = space->backend->follow(space->queue, theirs, error);
  space->backend->queue_destroy(theirs);
  TRY(ordered);
  space->issued++;
  allocation_lead(allocation, space);
  return allocation_note(allocation, space);
}

status allocation_adopt(kpl_engine *engine, char *low, uint64_t bytes, const kpl_view_options *options,
                        allocation **result) {
  kpl_space *space = options->space;
  kpl_memory memory = options->memory;
  TRY(memory_resolve(engine, &space, &memory));
  for (allocation *known = engine->allocations; known && bytes; known = known->next) {
    const uintptr_t offset = (uintptr_t)low - (uintptr_t)known->data;
    if (offset >= known->bytes || known->object.references == 0) continue;
    const bool fits = bytes <= known->bytes - offset;
    if (known->lent && (!fits || options->release || known->memory != memory)) continue;
    if (!fits)
      return REFUSE(engine, "cannot wrap %s: only %s are left of '%s'", phrase_of_bytes(bytes).text,
                    phrase_of_bytes(known->bytes - offset).text, known->label);
    kpl_retain(known);
    *result = known;
    return OK;
  }
  TRY(allocation_lend(engine, low, bytes, space, memory, result));
  const status ordered = space->facts.is_gpu ? follow_default_stream(*result, space) : OK;
  if (ordered != OK) kpl_release(*result);
  return ordered;
}

void allocation_drop_handle(allocation *allocation) {
  assert(allocation->handles > 0);
  allocation->handles--;
  if (allocation->handles == 0 && allocation->announced) announce(allocation, KPL_DEALLOCATE);
  kpl_release(allocation);
}

kpl_status kpl_malloc(kpl_engine *engine, const char *label, uint64_t bytes, kpl_space *space, kpl_memory memory,
                      void **pointer) {
  TRY(engine_forbid_recording(engine, "allocate"));
  TRY(memory_resolve(engine, &space, &memory));
  phrase room;
  allocation *made;
  TRY(allocation_create(engine, engine_label(engine, label, &room), bytes, space, memory, FOR_MALLOC, &made));
  made->raw = true;
  made->handles = 1;
  *pointer = made->data;
  // The caller may hand the pointer to any stream, so it must be valid already.
  const status ready = allocation_wait(made);
  if (ready != OK) allocation_drop_handle(made);
  return ready;
}

kpl_status kpl_free(kpl_engine *engine, void *pointer) {
  for (allocation *allocation = engine->allocations; allocation; allocation = allocation->next)
    if (allocation->raw && allocation->data == pointer) {
      allocation->raw = false;
      allocation_drop_handle(allocation);
      return OK;
    }
  return pointer ? REFUSE(engine, "cannot free %p: malloc did not make it, or it is already freed", pointer) : OK;
}

void space_drop_workspace(kpl_space *space, workspace_role role) {
  kpl_release(space->workspaces[role].allocation);
  space->workspaces[role] = (workspace){0};
}

status space_workspace(kpl_space *space, workspace_role role, size_t bytes, char **data) {
  kpl_engine *engine = space->object.engine;
  workspace *workspace = &space->workspaces[role];
  if (UNLIKELY(bytes > workspace->bytes || !workspace->allocation)) {
    const uint64_t finished = space->finished;
    space_drop_workspace(space, role);
    const size_t rounded = bytes < 1 << 20 ? (size_t)power_of_two_above(max64((int64_t)bytes, 1024)) : bytes;
    const kpl_memory gpu_memory = role >= WORK_FAULT ? KPL_MEMORY_PINNED : KPL_MEMORY_DEVICE;
    const kpl_memory memory = space->facts.is_gpu ? gpu_memory : KPL_MEMORY_HOST;
    TRY(allocation_create(engine, "a launch's workspace", rounded, space, memory, FOR_ENGINE, &workspace->allocation));
    space->finished = finished; // a wait to free memory does not cover the launch, which already has its epoch
    workspace->data = workspace->allocation->data;
    if (role >= WORK_COUNTERS && memory == KPL_MEMORY_DEVICE)
      TRY(space->backend->set(space->queue, workspace->data, 0, rounded, &engine->error));
    else if (role >= WORK_COUNTERS)
      memset(workspace->data, 0, rounded);
    workspace->bytes = rounded;
  }
  *data = workspace->data;
  return allocation_use(workspace->allocation, space);
}
