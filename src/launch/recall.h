// Remembers what the checks of recent launches found, so that a launch which repeats one can skip them.
#ifndef KPL_LAUNCH_RECALL_H
#define KPL_LAUNCH_RECALL_H

#include "src/launch/state.h"

enum { REQUEST_WORDS = 256 };

// All that the checks of one launch depend on.
typedef struct request {
  int length; // 0 if such a launch is never remembered
  uint64_t hash;
  uint64_t words[REQUEST_WORDS];
} request;

// NULL if memory ran out. Give it back with free().
struct recent_launches *recent_launches_create(void);

// If an equal request was remembered, leaves the state as checking it and finding its kernel would, but for the result,
// and returns true. Otherwise it changes only `*request`.
bool recall_launch(launch_state *state, pattern pattern, request *request);
// For a launch that has passed every check, and has its kernel.
void remember_launch(const launch_state *state, const request *request);

#endif
