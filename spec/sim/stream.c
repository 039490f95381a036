// Streams, events and graphs. A stream is as lazy as the rules allow: its work runs only when something waits for it,
// and only as far as that wait needs. A program that leaves out a wait therefore sees stale data every time.
#include "queue.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

enum { NON_BLOCKING = 1, NO_TIMING = 2, CAPTURE_GLOBAL = 0, CAPTURE_RELAXED = 2 };

typedef struct {
  sim_task *first, *last;
} task_list;

// One recording of an event. A wait holds the recording and not the event, which may be recorded again.
typedef struct {
  int references;
  sim_stream *pending_on; // NULL once reached
  double milliseconds;
} mark;

typedef struct {
  sim_task task;
  mark *mark;
} mark_task;

struct sim_stream {
  sim_kind kind;
  int device;
  bool blocking; // whether it takes turns with the default stream
  task_list tasks;
  sim_graph *capture;
  sim_stream *next;
};

struct sim_event {
  sim_kind kind;
  int device;
  bool timed;
  mark *mark;
  uint64_t capture; // the graph that it was last recorded in, or 0
};

// A graph is one sequence, even if several streams fed it.
struct sim_graph {
  sim_kind kind;
  task_list tasks;
  uint64_t serial;
  const sim_stream *origin;
  pthread_t thread;
  int mode;
  bool spoiled;
};

static sim_stream *streams, *default_streams[SIM_MAX_DEVICES];

void *sim_task_new(size_t bytes, sim_status (*run)(sim_task *task)) {
  sim_task *task = sim_zeroed(bytes);
  task->bytes = bytes;
  task->run = run;
  return task;
}

static sim_task *task_copy(const sim_task *task) { return memcpy(sim_zeroed(task->bytes), task, task->bytes); }

static void append(task_list *list, sim_task *task) {
  task->next = NULL;
  *(list->first ? &list->last->next : &list->first) = task;
  list->last = task;
}

static void run_next(sim_stream *stream) {
  sim_task *task = stream->tasks.first;
  stream->tasks.first = task->next;
  const bool healthy = sim_fault(stream->device) == SIM_OK;
  const sim_status status = healthy || task->despite_fault ? task->run(task) : SIM_OK;
  if (healthy && status != SIM_OK) sim_set_fault(stream->device, status);
  free(task);
}

static void drain(sim_stream *stream) {
  while (stream->tasks.first) run_next(stream);
}

static void reach(const mark *mark) {
  while (mark->pending_on) run_next(mark->pending_on);
}

// The default stream and the blocking streams of a device wait for each other.
static void take_turn(const sim_stream *stream) {
  if (!stream->blocking) return;
  const sim_stream *standard = default_streams[stream->device];
  for (sim_stream *other = streams; other; other = other->next)
    if (other != stream && other->device == stream->device && other->blocking &&
        (other == standard || stream == standard))
      drain(other);
}

static sim_status spoil(sim_graph *capture, sim_status status, const char *action) {
  capture->spoiled = true;
  return sim_fail(status, "%s while a stream was capturing", action);
}

sim_status sim_check_no_capture(const char *action) {
  for (sim_stream *stream = streams; stream; stream = stream->next) {
    sim_graph *capture = stream->capture;
    if (!capture || capture->mode == CAPTURE_RELAXED) continue;
    if (capture->mode == CAPTURE_GLOBAL || pthread_equal(capture->thread, pthread_self()))
      return spoil(capture, SIM_CAPTURE_FORBIDS, action);
  }
  return SIM_OK;
}

sim_status sim_stream_create(sim_stream **out, unsigned flags, int device) {
  if (flags > NON_BLOCKING) return sim_fail(SIM_BAD_VALUE, "unknown stream flags");
  sim_stream *stream = sim_new(SIM_STREAM, sizeof *stream);
  stream->device = device;
  stream->blocking = flags != NON_BLOCKING;
  stream->next = streams;
  *out = streams = stream;
  return SIM_OK;
}

sim_status sim_stream_resolve(sim_stream **stream, int device) {
  // The handles 1 and 2 are other names for a default stream.
  if ((uintptr_t)*stream > 2) return sim_check(*stream, SIM_STREAM);
  if (device < 0) {
    sim_fail(SIM_BAD_CONTEXT, "the default stream needs a current context");
    return SIM_BAD_CONTEXT;
  }
  if (!default_streams[device]) sim_stream_create(&default_streams[device], 0, device);
  *stream = default_streams[device];
  return SIM_OK;
}

int sim_stream_device(const sim_stream *stream) { return stream->device; }
bool sim_stream_is_capturing(const sim_stream *stream) { return stream->capture != NULL; }

sim_status sim_stream_push(sim_stream *stream, sim_task *task) {
  if (stream->capture) {
    append(&stream->capture->tasks, task);
    return stream->capture->spoiled ? SIM_CAPTURE_SPOILED : SIM_OK;
  }
  take_turn(stream);
  append(&stream->tasks, task);
  return sim_fault(stream->device);
}

sim_status sim_stream_finish(sim_stream *stream, int device) {
  SIM_TRY(sim_stream_resolve(&stream, device));
  if (stream->capture) return spoil(stream->capture, SIM_CAPTURE_FORBIDS, "waited for it");
  take_turn(stream);
  drain(stream);
  return sim_fault(stream->device);
}

sim_status sim_device_finish(int device) {
  for (sim_stream *stream = streams; stream; stream = stream->next)
    if (stream->device == device) drain(stream);
  return sim_fault(device);
}

sim_status sim_stream_destroy(sim_stream *stream) {
  SIM_TRY(sim_check(stream, SIM_STREAM));
  if (stream->capture && stream->capture->origin == stream) {
    sim_graph *abandoned = NULL;
    stream->capture->spoiled = true;
    sim_capture_end(stream, &abandoned);
  }
  drain(stream);
  sim_stream **link = &streams;
  while (*link != stream) link = &(*link)->next;
  *link = stream->next;
  sim_delete(stream);
  return SIM_OK;
}

static void release(mark *mark) {
  if (mark && --mark->references == 0) free(mark);
}

static sim_status run_record(sim_task *task) {
  mark *mark = ((mark_task *)task)->mark;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  mark->milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
  mark->pending_on = NULL;
  release(mark);
  return SIM_OK;
}

static sim_status run_wait(sim_task *task) {
  mark *mark = ((mark_task *)task)->mark;
  reach(mark);
  release(mark);
  return SIM_OK;
}

static sim_status push_mark(sim_stream *stream, mark *mark, sim_status (*run)(sim_task *task)) {
  mark_task *task = sim_task_new(sizeof *task, run);
  task->task.despite_fault = true;
  task->mark = mark;
  mark->references++;
  return sim_stream_push(stream, &task->task);
}

sim_status sim_event_create(sim_event **out, unsigned flags, int device) {
  sim_event *event = *out = sim_new(SIM_EVENT, sizeof *event);
  event->device = device;
  event->timed = !(flags & NO_TIMING);
  return SIM_OK;
}

sim_status sim_event_destroy(sim_event *event) {
  SIM_TRY(sim_check(event, SIM_EVENT));
  release(event->mark);
  sim_delete(event);
  return SIM_OK;
}

sim_status sim_event_record(sim_event *event, sim_stream *stream, int device) {
  SIM_TRY(sim_check(event, SIM_EVENT));
  SIM_TRY(sim_stream_resolve(&stream, device));
  if (event->device != stream->device) return sim_fail(SIM_BAD_HANDLE, "the event belongs to another device");
  release(event->mark);
  event->mark = NULL;
  event->capture = stream->capture ? stream->capture->serial : 0;
  if (stream->capture) return SIM_OK;
  event->mark = sim_zeroed(sizeof(mark));
  *event->mark = (mark){.references = 1, .pending_on = stream};
  return push_mark(stream, event->mark, run_record);
}

// Waiting for an event of a capture draws the stream into that capture.
static sim_status join_capture(sim_stream *stream, uint64_t serial) {
  for (const sim_stream *other = streams; other; other = other->next) {
    if (!other->capture || other->capture->serial != serial) continue;
    if (stream->capture && stream->capture != other->capture)
      return spoil(stream->capture, SIM_CAPTURE_ISOLATED, "waited for another capture");
    stream->capture = other->capture;
    return SIM_OK;
  }
  return SIM_CAPTURED_EVENT;
}

sim_status sim_stream_wait(sim_stream *stream, sim_event *event, int device) {
  SIM_TRY(sim_check(event, SIM_EVENT));
  SIM_TRY(sim_stream_resolve(&stream, device));
  if (event->capture) return join_capture(stream, event->capture);
  if (!event->mark) return SIM_OK;
  if (stream->capture) return spoil(stream->capture, SIM_CAPTURE_ISOLATED, "waited for an outside event");
  return push_mark(stream, event->mark, run_wait);
}

sim_status sim_event_finish(sim_event *event) {
  SIM_TRY(sim_check(event, SIM_EVENT));
  if (event->capture) return SIM_CAPTURED_EVENT;
  if (event->mark) reach(event->mark);
  return sim_fault(event->device);
}

sim_status sim_event_elapsed(float *milliseconds, const sim_event *start, const sim_event *end) {
  SIM_TRY(sim_check(start, SIM_EVENT));
  SIM_TRY(sim_check(end, SIM_EVENT));
  if (!start->timed || !end->timed || !start->mark || !end->mark)
    return sim_fail(SIM_BAD_HANDLE, "both events must have timing and be recorded");
  if (start->mark->pending_on || end->mark->pending_on) return SIM_NOT_READY;
  *milliseconds = (float)(end->mark->milliseconds - start->mark->milliseconds);
  return SIM_OK;
}

sim_status sim_capture_begin(sim_stream *stream, int mode) {
  static uint64_t serial;
  SIM_TRY(sim_check(stream, SIM_STREAM));
  if (stream->capture) return sim_fail(SIM_BAD_STATE, "the stream is already capturing");
  stream->capture = sim_new(SIM_GRAPH, sizeof(sim_graph));
  *stream->capture =
      (sim_graph){.kind = SIM_GRAPH, .serial = ++serial, .origin = stream, .thread = pthread_self(), .mode = mode};
  return SIM_OK;
}

sim_status sim_capture_end(sim_stream *stream, sim_graph **out) {
  SIM_TRY(sim_check(stream, SIM_STREAM));
  sim_graph *graph = stream->capture;
  if (!graph || graph->origin != stream) return sim_fail(SIM_BAD_STATE, "no capture began on this stream");
  for (sim_stream *other = streams; other; other = other->next)
    if (other->capture == graph) other->capture = NULL;
  *out = graph->spoiled ? NULL : graph;
  if (*out) return SIM_OK;
  sim_graph_destroy(graph, SIM_GRAPH);
  return SIM_CAPTURE_SPOILED;
}

sim_status sim_graph_instantiate(sim_graph **out, const sim_graph *graph) {
  SIM_TRY(sim_check(graph, SIM_GRAPH));
  *out = sim_new(SIM_EXECUTABLE, sizeof **out);
  for (const sim_task *task = graph->tasks.first; task; task = task->next) append(&(*out)->tasks, task_copy(task));
  return SIM_OK;
}

sim_status sim_graph_launch(const sim_graph *executable, sim_stream *stream, int device) {
  SIM_TRY(sim_check(executable, SIM_EXECUTABLE));
  SIM_TRY(sim_stream_resolve(&stream, device));
  if (stream->capture) return spoil(stream->capture, SIM_CAPTURE_FORBIDS, "launched a graph");
  for (const sim_task *task = executable->tasks.first; task; task = task->next)
    SIM_TRY(sim_stream_push(stream, task_copy(task)));
  return SIM_OK;
}

sim_status sim_graph_destroy(sim_graph *graph, sim_kind kind) {
  SIM_TRY(sim_check(graph, kind));
  for (sim_task *task = graph->tasks.first, *next; task; task = next) {
    next = task->next;
    free(task);
  }
  sim_delete(graph);
  return SIM_OK;
}
