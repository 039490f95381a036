// The profiler: a listener that adds up times by label.
//
// Work on a GPU is timed by a stamp on each side of it. The stamps wait in a ring until the device has passed them, so
// the host never fences and memory stays bounded. Stamps cost the device microseconds. So once the launches of a label
// have proved short, only some are stamped, at random, and each stands for those that were skipped before it.
//
// The ends of regions wait in the same ring. Each moves to when the GPU work queued before it was done, which is the
// time that a fence there would have shown.
#include "src/tools/profile.h"
#include "base/tunables.h"
#include "src/data/view.h"
#include "src/tools/report.h"
#include "src/tools/timeline.h"
#include "src/tools/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RING_SIZE = MAX_PAIRS - MAX_NESTING, MAX_ROWS = 10000 };

// GPU work that was not stamped: when the first of it was queued, and how long it should take.
typedef struct backlog {
  int64_t since, length;
} backlog;

// Some work; or, with no `device`, one end of a region or section.
typedef struct entry {
  row *row;
  int64_t time; // on the host
  uint64_t id;  // a section's; or the track of some work

  const kpl_space *space; // until the work's end event
  timeline *device;
  void *stamps[2];
  gauge *gauge;
  int weight; // the launches that it stands for; 0 if it is skipped

  bool opens;
  backlog before;
} entry;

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
  timeline *devices[MAX_DEVICES + 1]; // ends with NULL
  bool needs_positions;               // and not only lengths
  backlog backlog;                    // since the last entry
  int64_t horizon;                    // when the stamped work that has left the ring was done
  int64_t predicted;                  // the same with the backlog after it
  int64_t last_boundary;
  uint32_t random;
  char setting[];
} profile;

static int64_t now(const profile *profile) { return monotonic_ns() - profile->start; }

// NULL if memory ran out.
static row *row_for(profile *profile, activity activity, const kpl_space *space, const char *name) {
  table *rows = &profile->summary.rows;
  digest key = digest_of(name, strlen(name));
  key.low += activity;
  key.high += (uintptr_t)(space ? space->root : NULL);
  row *row = table_find(rows, key);
  if (row) return row;
  if (rows->count >= MAX_ROWS && !same_string(name, "(other labels)"))
    return row_for(profile, activity, space, "(other labels)");

  const size_t name_size = strlen(name) + 1;
  row = calloc(1, sizeof *row + name_size);
  if (!row) return NULL;
  row->activity = activity;
  row->space = space ? space->root->facts.name : "";
  memcpy(row->name, name, name_size);
  if (table_insert(rows, key, row)) return row;
  free(row);
  return NULL;
}

static timeline *timeline_of(profile *profile, kpl_space *space) {
  timeline **device = profile->devices;
  while (*device && !timeline_serves(*device, space)) device++;
  if (!*device) *device = timeline_open(space, profile->start);
  return *device;
}

// ---- The ring ----

static void account(profile *profile, const entry *work, int64_t begin, int64_t length) {
  work->row->total += work->weight * length;
  trace_span(profile->trace, work->row->name, activity_names[work->row->activity], work->id, begin, begin + length);
}

static bool settle_work(profile *profile, entry *work, bool waits) {
  int64_t length, begin = work->time;
  const status read = timeline_length(work->device, work->stamps, waits, &length);
  if (read == UNAVAILABLE && !waits) return false;
  if (read == OK) {
    if (profile->needs_positions) begin = timeline_place(work->device, &work->stamps[0], work->time);
    profile->predicted = profile->horizon = max64(profile->horizon, begin + length);
    work->gauge->latest = (float)length;
    work->gauge->samples += work->gauge->samples < SAMPLE_FIRST_LAUNCHES;
    account(profile, work, begin, length);
  } else {
    profile->summary.untimed += work->weight;
  }
  timeline_spare(work->device, work->stamps);
  return true;
}

static void settle_boundary(profile *profile, const entry *boundary) {
  row *row = boundary->row;
  if (boundary->before.length)
    profile->predicted = max64(profile->predicted, boundary->before.since) + boundary->before.length;
  const int64_t time = max64(max64(boundary->time, profile->predicted), profile->last_boundary);
  profile->last_boundary = time;
  if (boundary->opens) {
    row->calls++;
    if (row->depth++ == 0) row->entered = time;
  } else if (row->depth > 0 && --row->depth == 0) {
    row->total += time - row->entered;
  }
  trace_boundary(profile->trace, row, boundary->id, boundary->opens, time);
}

// False if there is none, or it would have to wait and may not.
static bool settle_oldest(profile *profile, bool waits) {
  entry *oldest = &profile->ring[profile->head % RING_SIZE];
  if (profile->head == profile->tail || (oldest->device && !settle_work(profile, oldest, waits))) return false;
  if (!oldest->device) settle_boundary(profile, oldest);
  profile->head++;
  return true;
}

static void enqueue(profile *profile, entry *entry) {
  if (profile->tail - profile->head == RING_SIZE) settle_oldest(profile, true);
  entry->before = profile->backlog;
  profile->backlog = (backlog){0};
  profile->ring[profile->tail++ % RING_SIZE] = *entry;
}

void profile_drain(profile *profile) {
  while (settle_oldest(profile, true)) {}
  for (int n = 0; profile->devices[n]; n++) {
    timeline_close(profile->devices[n]);
    profile->devices[n] = NULL;
  }
}

// ---- Sampling ----

// The launches that this one stands for, or 0 to skip it. Gaps are random, so that no pattern of work is in step.
static int draw_weight(profile *profile, gauge *gauge) {
  if (profile->trace) return 1;
  if (gauge->to_skip) {
    gauge->to_skip--;
    gauge->skipped++;
    return 0;
  }
  while (settle_oldest(profile, false)) {}
  if (gauge->samples == SAMPLE_FIRST_LAUNCHES) {
    const int64_t period = clamp64(SAMPLE_EVERY_NS / ((int64_t)gauge->latest + 1), 1, SAMPLE_LONGEST_PERIOD);
    profile->random = profile->random * 1664525 + 1013904223;
    gauge->to_skip = (profile->random >> 16) % (2 * period - 1);
  }
  const int weight = 1 + gauge->skipped;
  gauge->skipped = 0;
  return weight;
}

// The last few launches have no sample after them.
static void count_last_skipped(const table *rows) {
  for (size_t n = 0; n < rows->capacity; n++) {
    row *row = rows->entries[n].value;
    for (int size = 0; row && size < SIZE_CLASSES; size++)
      row->total += row->gauges[size].skipped * (int64_t)row->gauges[size].latest;
  }
}

// ---- Events ----

static entry *open_pair(profile *profile) {
  entry *pair = &profile->open[profile->depth++ % MAX_NESTING];
  *pair = (entry){.time = now(profile)};
  return pair;
}

static entry *close_pair(profile *profile) { return &profile->open[--profile->depth % MAX_NESTING]; }

static void begin_gpu_work(profile *profile, row *row, kpl_space *space, uint64_t size) {
  gauge *gauge = &row->gauges[(63 - __builtin_clzll(size | 1)) / 2];
  timeline *device = timeline_of(profile, space);
  const int weight = device ? draw_weight(profile, gauge) : 1;
  entry *work = open_pair(profile);
  if (!weight) {
    if (!profile->backlog.length) profile->backlog.since = work->time;
    profile->backlog.length += (int64_t)gauge->latest;
    profile->summary.estimated++;
    return;
  }
  const kpl_space_facts *facts = &space->facts;
  trace_name_track(profile->trace, FIRST_GPU_TRACK + facts->device_id, facts->name, facts->instance_id);
  *work =
      (entry){NULL, work->time, FIRST_GPU_TRACK + facts->device_id, space, device, .gauge = gauge, .weight = weight};
  if (device && timeline_stamp(device, space, &work->stamps[0])) work->row = row;
}

static void begin_work(profile *profile, activity activity, const char *name, kpl_space *space, uint64_t size) {
  row *row = row_for(profile, activity, space, name);
  if (row) row->calls++;
  if (row && space->facts.is_gpu) {
    begin_gpu_work(profile, row, space, size);
    return;
  }
  entry *work = open_pair(profile);
  work->row = row;
  work->weight = 1;
}

static void end_work(profile *profile) {
  entry *work = close_pair(profile);
  if (work->row && !work->device) {
    account(profile, work, work->time, now(profile) - work->time);
  } else if (work->row && timeline_stamp(work->device, work->space, &work->stamps[1])) {
    enqueue(profile, work);
  } else {
    profile->summary.untimed += work->weight;
    if (work->device) timeline_spare(work->device, work->stamps);
  }
}

static void begin_copy(profile *profile, const kpl_event *event) {
  phrase name;
  snprintf(name.text, sizeof name.text, "%.190s <- %.190s", event->to.name, event->from.name);
  profile->summary.copies++;
  profile->summary.copied_bytes += event->bytes;
  begin_work(profile, RUN_COPY, name.text, event->space, event->bytes);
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
  if (work->device && !timeline_stamp(work->device, work->space, &work->stamps[0])) work->row = NULL;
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
  case KPL_BEGIN_PARALLEL_FOR: begin_work(profile, RUN_FOR, event->name, event->space, event->items); break;
  case KPL_BEGIN_PARALLEL_REDUCE: begin_work(profile, RUN_REDUCE, event->name, event->space, event->items); break;
  case KPL_BEGIN_PARALLEL_SCAN: begin_work(profile, RUN_SCAN, event->name, event->space, event->items); break;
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
    summary->cached += event->cached;
    summary->compiled += !event->cached;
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
  while (profile->depth) end_work(profile); // the command ends a profile in the middle of an endless kernel
  profile_drain(profile);
  count_last_skipped(&profile->summary.rows);
  profile->summary.elapsed = max64(now(profile), max64(profile->horizon, profile->last_boundary));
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
