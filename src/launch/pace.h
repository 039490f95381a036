// What is known of a CPU's kernels from timing them, and how that decides who runs a launch.
#ifndef KPL_LAUNCH_PACE_H
#define KPL_LAUNCH_PACE_H

#include "src/space.h"

// Of one kernel, or of one step of a graph. Zeros mean unknown.
typedef struct pace {
  double item_ns;       // on one thread
  double whole_item_ns; // on all threads, if the latest launch that was timed had no pieces
  int64_t items;        // of the launch that gave `item_ns`
  int unevenness;       // grows with each launch whose shares differ
  int trust;            // the launches that may go in pieces before one runs whole again
  int least_piece;      // the units that the kernel likes to take together
  unsigned launches;
  unsigned retry_wait, retries; // of trying a nearly light launch on one thread
  bool is_steady;               // the body has no loop, so an item cannot cost much more than it did
  bool is_quick;                // it is steady, and so many items took less time than waking threads does
} pace;

// Whether the launch is best left to the calling thread.
bool is_light(const kpl_space *space, const pace *pace, int64_t items);
// Whether threads should take their shares in pieces, and help each other.
bool is_uneven(const pace *pace);
// Runs a dispatch of several threads, on one if that is better, and learns from it.
status run_paced(kpl_space *space, const dispatch *dispatch, pace *pace, int64_t items);

// Whether threads have lately lost more time than they saved, so that short launches are avoiding them.
bool is_crowded(kpl_space *space);
// Notes that threads took from `start` until now over what one would have done in `work_ns`.
void note_threads(kpl_space *space, int64_t start, int64_t work_ns);

#endif
