// Refuses a launch that is sure to write where it must not.
#ifndef KPL_LAUNCH_OVERRUN_H
#define KPL_LAUNCH_OVERRUN_H

#include "src/launch/state.h"

// Fails if an access that every item makes would leave memory that kpl allocated, or if a view that the body assigns to
// is read-only. It costs nothing for each item.
status check_accesses(launch_state *state);

#endif
