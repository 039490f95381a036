// The steps of a graph, and their replay on a CPU.
#ifndef KPL_LAUNCH_CHAINS_H
#define KPL_LAUNCH_CHAINS_H

#include "backends/host/threads.h"
#include "src/launch/command.h"

typedef struct step {
  struct step *next;
  command command;
  pace pace; // its own, since another step may give the same kernel other data
  host_link link;
  struct {
    const struct step *last; // NULL unless a chain starts here
    int threads;
    int64_t most_ns; // more work than this means that the timings are out of date
  } chain;
  int64_t copies[]; // of the command's pointers, and then of its parameters
} step;

// Zeros for a new graph.
typedef struct chains {
  int walks;   // since the steps were last linked
  int replays; // that may still use the links
} chains;

// Runs each step by itself.
status walk_steps(kpl_space *space, const step *steps);
status replay_on_host(kpl_space *space, step *steps, chains *chains);

#endif
