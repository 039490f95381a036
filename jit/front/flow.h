// Works out, for each node, what it is used for and whether it is sure to run; and describes the loops.
#ifndef KPL_JIT_FRONT_FLOW_H
#define KPL_JIT_FRONT_FLOW_H

#include "jit/front/tree.h"

typedef struct loop {
  const node *node;
  struct loop *outer;

  // Set if it is counted: `for (counter = start; counter < bound; counter++)`, however spelled, and nothing else
  // changes the counter or jumps in. Ask is_counted().
  const symbol *counter;
  const node *start, *bound;
  bool is_inclusive; // of the bound
  bool is_spoilt;

  bool may_leave_early, may_skip; // by break, return or goto; by continue
  bool holds_loop;
  bool is_unrolled; // by KPL_UNROLL
  int turns;        // the most that it takes, if it is short; or else 0
} loop;

static inline bool is_counted(const loop *loop) {
  return loop->counter && !loop->is_spoilt && !loop->counter->is_address_taken;
}

// The first and last values of the counter, if it is counted between constants and runs at least once.
bool constant_range(const loop *loop, int64_t *first, int64_t *last);
// The variable that `int j = start;` or `j = start;` sets, or NULL.
const symbol *counter_set_by(const node *statement, const node **start);
// The innermost loop that repeats the node, or NULL.
loop *loop_around(const node *node);

// Fills in the members of each node under `root` that tree.h says come from here.
void trace_flow(arena *arena, node *root);

#endif
