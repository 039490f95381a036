// What passes between the calls that make work (work.c) and the streams that hold it (stream.c).
#ifndef SIM_QUEUE_H
#define SIM_QUEUE_H

#include "sim.h"

// The head of one piece of queued work. The rest follows in the same block, so a graph can copy it as bytes.
typedef struct sim_task {
  struct sim_task *next;
  size_t bytes;
  sim_status (*run)(struct sim_task *task);
  bool despite_fault; // bookkeeping, which must go on when the device has failed
} sim_task;

void *sim_task_new(size_t bytes, sim_status (*run)(sim_task *task));
// Checks a caller's stream, and replaces a null one with the device's default stream.
sim_status sim_stream_resolve(sim_stream **stream, int device);
// Takes the task, and adds it to a resolved stream or to the graph which that stream is capturing.
sim_status sim_stream_push(sim_stream *stream, sim_task *task);
int sim_stream_device(const sim_stream *stream);
bool sim_stream_is_capturing(const sim_stream *stream);
// Fails, and spoils the capture, if one is open that forbids this thread to make calls which may synchronise.
sim_status sim_check_no_capture(const char *action);

#endif
