// The profiler: a listener that adds up times by label.
//
// Work on a GPU is timed by a stamp on each side of it. The stamps wait in a ring, and the oldest are read only when
// the ring is full, long after the device has passed them: the host never fences, and memory stays bounded. The ends
// of regions wait in the same ring, and each moves to when the GPU work queued before it was done, which is the time
// that a fence there would have shown.
#include "src/tools/profile.h"
#include "src/view.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RING_SIZE = 1024, MAX_ROWS = 10000, ANCHOR_LIFE_NS = 1000000000 };

// Some work; or, with no `device`, one end of a region or section.
typedef struct entry {
  row *row;
  const kpl_space *space; // until the work's end event
  struct timeline *device;
  void *stamps[2];
  int64_t time; // on the host
  uint64_t id;  // a section's; or the track of some work
  bool opens;
} entry;

// Ties a device's stamps to the host's clock. Drivers give intervals as floats, so the anchor has to keep up.
typedef struct timeline {
  kpl_space *root;
  void *anchor;
  int64_t anchor_time;
  void *spares[2 * (RING_SIZE + MAX_NESTING)];
  int spare_count;
} timeline;

typedef struct profile {
  kpl_engine *engine;
  kpl_listener *listener;
  pid_t process; // the child of a fork reports nothing
  int64_t start;
  summary summary;
  trace *trace;

  entry open[MAX_NESTING], ring[RING_SIZE];
  unsigned depth;
  uint64_t head, tail;
  timeline *devices[MAX_DEVICES];
  bool needs_positions; // and not only lengths
  int64_t horizon;      // when the GPU work that has left the ring was done
  error ignored;        // a device that fails here fails the program's next wait too
  char setting[];
} profile;

static int64_t now(const profile *profile) { return monotonic_ns() - profile->start; }

// NULL if memory ran out.
static row *row_for(profile *profile, activity activity, const kpl_space *space, const char *name) {
  table *rows = &profile->summary.rows;
  const char *space_name = space ? space->root->facts.name : "";
  digest key = digest_of(name, strlen(name));
  key.low += activity;
  key.high += (uintptr_t)(space ? space->root : NULL);
  row *row = table_find(rows, key);
  if (row) return row;
  if (rows->count >= MAX_ROWS && !same_string(name, "(other labels)"))
    return row_for(profile, activity, space, "(other labels)");

  const size_t name_size = strlen(name) + 1;
  if (!(row = calloc(1, sizeof *row + name_size))) return NULL;
  row->activity = activity;
  row->space = space_name;
  memcpy(row->name, name, name_size);
  if (table_insert(rows, key, row)) return row;
  free(row);
  return NULL;
}

// ---- Stamps ----

static bool interval(profile *profile, const timeline *device, void *first, void *last, int64_t *length) {
  double seconds = 0;
  const kpl_space *root = device->root;
  const bool read = root->backend->stamp_interval(root->device, first, last, &seconds, &profile->ignored) == OK;
  *length = (int64_t)(seconds * 1e9);
  return read;
}

// The first use of a device waits for it, once.
static timeline *timeline_of(profile *profile, kpl_space *space) {
  int n = 0;
  while (profile->devices[n] && profile->devices[n]->root != space->root) n++;
  if (profile->devices[n]) return profile->devices[n];
  timeline *device = calloc(1, sizeof *device);
  if (!device) return NULL;
  int64_t nothing;
  device->root = space->root;
  if (space->backend->stamp(space->queue, &device->anchor, &profile->ignored) == OK)
    interval(profile, device, device->anchor, device->anchor, &nothing);
  device->anchor_time = now(profile);
  return profile->devices[n] = device;
}

static bool stamp(profile *profile, entry *work, int side) {
  const kpl_space *space = work->space;
  timeline *device = work->device;
  if (!work->stamps[side] && device->spare_count) work->stamps[side] = device->spares[--device->spare_count];
  return space->backend->stamp(space->queue, &work->stamps[side], &profile->ignored) == OK;
}

static void spare_stamps(entry *work) {
  for (int side = 0; side < 2 && work->device; side++)
    if (work->stamps[side]) work->device->spares[work->device->spare_count++] = work->stamps[side];
}

// ---- The ring ----

static void account(profile *profile, const entry *work, int64_t begin, int64_t length) {
  work->row->calls++;
  work->row->total += length;
  trace_span(profile->trace, work->row->name, activity_names[work->row->activity], work->id, begin, begin + length);
}

static void settle_work(profile *profile, entry *work) {
  timeline *device = work->device;
  int64_t length, offset = 0;
  if (!interval(profile, device, work->stamps[0], work->stamps[1], &length)) {
    profile->summary.untimed++;
    return;
  }
  const bool placed = profile->needs_positions && interval(profile, device, device->anchor, work->stamps[0], &offset);
  const int64_t begin = placed ? device->anchor_time + offset : work->time;
  if (placed) profile->horizon = max64(profile->horizon, begin + length);
  account(profile, work, begin, length);
  if (offset < ANCHOR_LIFE_NS) return;
  // The launch was made no later than it began, which corrects a device's clock that runs slow.
  void *old = device->anchor;
  device->anchor = work->stamps[0];
  device->anchor_time = max64(begin, work->time);
  work->stamps[0] = old;
}

static void settle_boundary(profile *profile, const entry *boundary) {
  row *row = boundary->row;
  const int64_t time = max64(boundary->time, profile->horizon);
  if (boundary->opens) {
    row->calls++;
    if (row->depth++ == 0) row->entered = time;
  } else if (row->depth > 0 && --row->depth == 0) {
    row->total += time - row->entered;
  }
  trace_boundary(profile->trace, row, boundary->id, boundary->opens, time);
}

static void settle_oldest(profile *profile) {
  entry *oldest = &profile->ring[profile->head++ % RING_SIZE];
  if (oldest->device)
    settle_work(profile, oldest);
  else
    settle_boundary(profile, oldest);
  spare_stamps(oldest);
}

static void enqueue(profile *profile, const entry *entry) {
  if (profile->tail - profile->head == RING_SIZE) settle_oldest(profile);
  profile->ring[profile->tail++ % RING_SIZE] = *entry;
}

void profile_drain(profile *profile) {
  while (profile->head < profile->tail && profile->process == getpid()) settle_oldest(profile);
  while (profile->head < profile->tail) spare_stamps(&profile->ring[profile->head++ % RING_SIZE]);
  for (int n = 0; n < MAX_DEVICES && profile->devices[n]; n++) {
    timeline *device = profile->devices[n];
    const kpl_space *root = device->root;
    while (device->spare_count) root->backend->stamp_destroy(root->device, device->spares[--device->spare_count]);
    if (device->anchor) root->backend->stamp_destroy(root->device, device->anchor);
    free(device);
    profile->devices[n] = NULL;
  }
}

// ---- Events ----

static entry *open_pair(profile *profile) {
  entry *pair = &profile->open[profile->depth++ % MAX_NESTING];
  *pair = (entry){.time = now(profile)};
  return pair;
}

static entry *close_pair(profile *profile) { return &profile->open[--profile->depth % MAX_NESTING]; }

static void begin_work(profile *profile, activity activity, const char *name, kpl_space *space) {
  row *row = row_for(profile, activity, space, name);
  timeline *device = row && space && space->facts.is_gpu ? timeline_of(profile, space) : NULL;
  entry *work = open_pair(profile);
  work->space = space;
  work->device = device;
  if (!space || !space->facts.is_gpu) {
    work->row = row;
  } else if (device && stamp(profile, work, 0)) {
    work->row = row;
    work->id = FIRST_GPU_TRACK + space->facts.device_id;
    trace_name_track(profile->trace, work->id, space->facts.name, space->facts.instance_id);
  }
}

static void end_work(profile *profile) {
  entry *work = close_pair(profile);
  if (work->row && !work->device) {
    account(profile, work, work->time, now(profile) - work->time);
  } else if (work->row && stamp(profile, work, 1)) {
    enqueue(profile, work);
  } else {
    profile->summary.untimed++;
    spare_stamps(work);
  }
}

static void begin_copy(profile *profile, const kpl_event *event) {
  phrase name;
  snprintf(name.text, sizeof name.text, "%.190s <- %.190s", event->to.name, event->from.name);
  profile->summary.copies++;
  profile->summary.copied_bytes += event->bytes;
  begin_work(profile, RUN_COPY, name.text, event->space);
}

// Returns how long the host was held up.
static int64_t end_pause(profile *profile, const kpl_event *event, const char *category) {
  const int64_t begin = close_pair(profile)->time, end = now(profile);
  trace_span(profile->trace, event->name, category, HOST_TRACK, begin, end);
  return end - begin;
}

// A copy may have to compile a kernel first, which is no part of its time.
static void restart_work(profile *profile) {
  entry *work = &profile->open[(profile->depth - 1) % MAX_NESTING];
  if (!profile->depth || !work->row) return;
  work->time = now(profile);
  if (work->device && !stamp(profile, work, 0)) work->row = NULL;
}

static void cross_boundary(profile *profile, activity activity, const kpl_event *event, bool opens) {
  row *row = row_for(profile, activity, NULL, event->name);
  profile->needs_positions = true;
  if (row) enqueue(profile, &(entry){.row = row, .time = now(profile), .id = event->id, .opens = opens});
}

static void count_memory(profile *profile, const kpl_event *event) {
  const kpl_memory kind = event->to.memory;
  uint64_t *live = &profile->summary.live_bytes[kind], *peak = &profile->summary.peak_bytes[kind];
  *live += event->kind == KPL_ALLOCATE ? event->bytes : -event->bytes;
  if (*live > *peak) *peak = *live;
  trace_memory(profile->trace, memory_name(kind), *live, now(profile));
}

static void hear(void *data, const kpl_event *event) {
  profile *profile = data;
  summary *summary = &profile->summary;
  switch (event->kind) {
  case KPL_BEGIN_PARALLEL_FOR: begin_work(profile, RUN_FOR, event->name, event->space); break;
  case KPL_BEGIN_PARALLEL_REDUCE: begin_work(profile, RUN_REDUCE, event->name, event->space); break;
  case KPL_BEGIN_PARALLEL_SCAN: begin_work(profile, RUN_SCAN, event->name, event->space); break;
  case KPL_BEGIN_DEEP_COPY: begin_copy(profile, event); break;
  case KPL_END_PARALLEL_FOR:
  case KPL_END_PARALLEL_REDUCE:
  case KPL_END_PARALLEL_SCAN:
  case KPL_END_DEEP_COPY: end_work(profile); break;
  case KPL_BEGIN_FENCE:
  case KPL_BEGIN_COMPILE: open_pair(profile); break;
  case KPL_END_FENCE:
    summary->waiting += end_pause(profile, event, "fence");
    summary->waits++;
    break;
  case KPL_END_COMPILE:
    summary->compiling += end_pause(profile, event, event->cached ? "load" : "compile");
    ++*(event->cached ? &summary->cached : &summary->compiled);
    restart_work(profile);
    break;
  case KPL_PUSH_REGION:
  case KPL_POP_REGION: cross_boundary(profile, IN_REGION, event, event->kind == KPL_PUSH_REGION); break;
  case KPL_START_SECTION:
  case KPL_STOP_SECTION: cross_boundary(profile, IN_SECTION, event, event->kind == KPL_START_SECTION); break;
  case KPL_ALLOCATE:
  case KPL_DEALLOCATE: count_memory(profile, event); break;
  case KPL_MARK:
  case KPL_DECLARE_METADATA: trace_mark(profile->trace, event->name, event->value, now(profile)); break;
  default: break;
  }
}

// ---- Starting and finishing ----

static void profile_finish(profile *profile, bool reports) {
  if (!profile) return;
  tools_detach(profile->engine, profile->listener);
  profile_drain(profile);
  profile->summary.elapsed = max64(now(profile), profile->horizon);
  text report = {0};
  reports &= profile->process == getpid();
  if (reports) summary_write(&profile->summary, &report);
  trace_close(profile->trace, reports ? &report : NULL);
  if (reports) tools_report(profile->engine, report.failed ? "kpl: no memory is left for the profile\n" : report.data);
  text_free(&report);
  table_free(&profile->summary.rows, free);
  free(profile);
}

static status profile_start(kpl_engine *engine, const char *setting, profile **result) {
  const size_t setting_size = strlen(setting) + 1;
  profile *profile = calloc(1, sizeof *profile + setting_size);
  if (!profile) return NO_MEMORY_IN(engine);
  profile->engine = engine;
  profile->process = getpid();
  profile->start = monotonic_ns();
  memcpy(profile->setting, setting, setting_size);
  profile->needs_positions = !same_string(setting, "1");
  status started = profile->needs_positions ? trace_open(setting, &profile->trace, &engine->error) : OK;
  if (started == OK) started = tools_attach(engine, KPL_ALL_EVENTS & ~KPL_TUNING, hear, profile, &profile->listener);
  if (started == OK) started = nvtx_enable(engine, true);
  if (started == OK)
    *result = profile;
  else
    profile_finish(profile, false);
  return started;
}

status tools_set_profile(kpl_engine *engine, const char *value) {
  const bool wanted = value && *value && !same_string(value, "0");
  const bool under_nsight = getenv("NVTX_INJECTION64_PATH") != NULL;
  if (!wanted && !under_nsight && !engine->tools) return OK;
  if (engine->listening_depth) return REFUSE(engine, "a listener cannot change the profile");
  TRY(tools_open(engine));
  profile *old = engine->tools->profile, *profile = NULL;
  if (wanted && old && same_string(old->setting, value)) return OK;
  TRY(wanted ? profile_start(engine, value, &profile) : nvtx_enable(engine, under_nsight));
  engine->tools->profile = profile;
  profile_finish(old, true);
  return OK;
}
