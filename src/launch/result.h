// Where the result of a reduction, or a scan's total, goes. Each function is a step of the launch sequence.
#ifndef KPL_LAUNCH_RESULT_H
#define KPL_LAUNCH_RESULT_H

#include "src/launch/state.h"

// Checks that the launch's `into` views can take the result.
status check_result(launch_state *state);
// Sets the plan's `result`, where the kernel leaves it.
status aim_result(launch_state *state);
// Queues the copies from there to the views and the host.
status deliver_result(const launch_state *state);
// Waits for it, and hands it to the caller.
status collect_result(const launch_state *state);

// Parts of those steps, for a result of `type` that no kernel leaves. It is at the start of `total`.
status check_into(kpl_engine *engine, const kpl_launch *launch, const kpl_type *type);
status deliver_part(kpl_engine *engine, kpl_space *space, struct allocation *total, const kpl_type *type,
                    const kpl_into *into);

#endif
