// Device threads and their warps, as the scheduler (grid.c) and the warp functions (warp.c) share them.
#ifndef SIM_WARP_H
#define SIM_WARP_H

#include "fibre.h"
#include "sim.h"

// Enough for the 511 KiB of locals that an NVIDIA GPU allows. Not a power of two, so that stack tops spread over the
// cache.
enum { SIM_STACK_BYTES = 1024 * 1024 + 192 };

typedef struct {
  fibre context;
  char *stack; // NULL until the thread first runs
  struct sim_index index;
  // The warp function that it waits in.
  enum sim_meeting kind;
  unsigned source;
  uint64_t mask, value, result;
  void *const *frame;
  uint64_t place; // a hash of the calls that led there
} sim_thread;

// Each field has a bit for each lane. A live lane that is in none of the other sets waits at the block's barrier.
typedef struct {
  sim_thread *lanes;
  uint64_t live, ready, meeting, paused;
} sim_warp;

// Notes where a thread has stopped, given the frame of the function that it stopped in.
void sim_locate(sim_thread *thread, void *const *frame);
// Completes warp functions once no lane is ready, and returns whether that made any ready.
bool sim_warp_settle(sim_warp *warp);

#endif
