// Keeps the number of loaded kernels bounded.
#ifndef KPL_LAUNCH_UNLOADING_H
#define KPL_LAUNCH_UNLOADING_H

#include "src/engine.h"

enum { MAX_IDLE_KERNELS = 1024 };

// If the engine has as many kernels that nothing holds as it may, unloads the half that were used least recently.
status unload_idle_kernels(kpl_engine *engine);

#endif
