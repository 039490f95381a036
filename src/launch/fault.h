// Faults: what a checked kernel, or a CPU's team, records when something is wrong.
#ifndef KPL_LAUNCH_FAULT_H
#define KPL_LAUNCH_FAULT_H

#include "src/launch/state.h"

// Adds the command that looks for a fault after the launch's kernel.
status submit_fault_check(launch_state *state);
// Runs that command: waits for the kernel, and turns its fault, if it had one, into an error.
status check_for_fault(kpl_space *space, const void *fault_context);
// Fails with the report of a fault that the launch would be sure to have.
status refuse_for_fault(launch_state *state, const kpl_fault *fault);

#endif
