// Faults: what a kernel records when a check fails, when it aborts, or when only some of a CPU's team meet.
#ifndef KPL_LAUNCH_FAULT_H
#define KPL_LAUNCH_FAULT_H

#include "src/launch/state.h"

// Gives the launch's plan a place for a fault.
status prepare_for_faults(launch_state *state);
// Looks for a fault after the launch's kernel, unless that is left to a later wait.
status submit_fault_check(launch_state *state);
// Runs a check that was recorded: waits for the kernel, and turns its fault, if it had one, into an error.
status check_for_fault(kpl_space *space, const void *fault_context);
// After a wait for a GPU, moves the fault of a launch that nothing checked into the engine's `late_failure`.
status collect_late_fault(kpl_space *space);
// Fails with that, and forgets it.
status report_late_failure(kpl_engine *engine);
// Fails with the report of a fault that the launch would be sure to have.
status refuse_for_fault(launch_state *state, const kpl_fault *fault);

#endif
