// From a launch to its steps of work: how items are cut into units, and units shared among threads or blocks.
#ifndef KPL_PLAN_H
#define KPL_PLAN_H

#include "src/launch/kernel.h"

// A launch under way. `plan` begins the kernel's parameters, which `work` points to.
typedef struct flight {
  const call *call;
  kernel *kernel;
  kpl_plan *plan;
  command command;
} flight;

// Checks all but the names, which need checking only once.
status policy_count(kpl_engine *engine, const kpl_policy *policy, int64_t *count);
status policy_check_names(kpl_engine *engine, const kpl_policy *policy);

// With the fixed orders in plan.c, these are part of the interface.
bool is_wide(pattern pattern, size_t acc_bytes);
int scan_items(size_t acc_bytes, bool exact, const device *device);

// Submits the steps. They leave a reducer's result at `plan->result`.
status plan_and_submit(flight *flight);

// The parts that depend on the kind of space.
void tile_for_host(const call *call, bool light, int64_t tile[3]);
void tile_for_gpu(const call *call, int batch, int64_t tile[3], int32_t *skew);

#endif
