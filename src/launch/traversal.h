// Reads from a launch's views which way its loops should run, and whether they outgrow a CPU's caches.
#ifndef KPL_LAUNCH_TRAVERSAL_H
#define KPL_LAUNCH_TRAVERSAL_H

#include "src/launch/state.h"

void choose_traversal(launch_state *state);

#endif
