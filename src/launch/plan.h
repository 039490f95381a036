// From a launch to its commands. Items are cut into units, which threads or blocks share out; `state->plan` tells the
// kernel how. host_plan.c and gpu_plan.c decide, and plan.c holds what they have in common.
#ifndef KPL_LAUNCH_PLAN_H
#define KPL_LAUNCH_PLAN_H

#include "src/launch/kernel.h"
#include "src/launch/reducer.h"

// The commands leave a reducer's result at `plan.result`.
status plan_and_submit(launch_state *state);
// The same for a kernel with exact sums.
status plan_and_submit_sums(launch_state *state);

// How one kind of space runs each kind of launch.
typedef struct planner {
  status (*range)(launch_state *state);
  status (*mdrange)(launch_state *state);
  status (*reduce)(launch_state *state);
  status (*narrow_scan)(launch_state *state);
  status (*teams)(launch_state *state); // whose units are cut already
  // Each gives a thread to every unit: of the kernel's main function, or of another of its entry points.
  status (*submit_units)(launch_state *state);
  status (*submit_finish)(launch_state *state, void *function, int64_t units);
} planner;

extern const planner host_planner, gpu_planner;

// ---- For planners ----

static inline int64_t acc_bytes(const launch_state *state) { return (int64_t)state->reducer->type->size; }
void cut_by_size(kpl_plan *plan, int64_t items_each);
void cut_into(kpl_plan *plan, int64_t units);
// Makes a unit of each of the plan's tiles.
void cut_into_tiles(launch_state *state);
// The extents and the hinted tile of the three fastest dimensions; 1 and 0 beyond the rank.
void fastest_three(const launch_state *state, int64_t extents[3], int64_t hints[3]);
status reserve_partials(launch_state *state, int64_t bytes);
status reserve_scratch(launch_state *state, int64_t bytes);
status join_wide_partials(launch_state *state);

#endif
