// Running a CPU's dispatches on OpenMP's threads, and what those found out about the work.
#ifndef KPL_BACKEND_HOST_THREADS_H
#define KPL_BACKEND_HOST_THREADS_H

#include "backends/backend.h"

status host_queue_create(device *device, void *const *lent, queue **queue, error *error);
void host_queue_destroy(queue *queue);
status host_launch(queue *queue, const dispatch *dispatch, error *error);

// One of a chain of dispatches, which run in turn while the threads stay together. None has a grain or pieces.
typedef struct host_link {
  const struct host_link *next;
  const dispatch *dispatch;
  bool is_shared; // or else the calling thread runs all its units
} host_link;

status host_launch_chain(queue *queue, const host_link *first, int threads, error *error);

// Pauses a thread that has waited for another so many times in a row. Returns the next count.
int host_relax(int tries);

// The time that went into units, which leaves out waking and waiting.
typedef struct host_work {
  int64_t total_ns;
  int64_t shortest_ns, longest_ns; // of one share, whichever threads ran it
  int shares;                      // that had units
} host_work;

// Of the queue's latest launch or chain that asked for several threads. It reads a line of each one's cache.
host_work host_latest_work(const queue *queue);

#endif
