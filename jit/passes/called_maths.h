// Which maths functions a CPU's kernel should call in the engine's build, and not compile for itself.
#ifndef KPL_JIT_PASSES_CALLED_MATHS_H
#define KPL_JIT_PASSES_CALLED_MATHS_H

#include "jit/front/effects.h"

// Of sin, cos and tan. The code must be understood. `fastest` is the dimension that the launch's innermost loop walks.
bool may_call_sin(const effects *effects, int fastest);
// Only for a kernel that calls those.
bool may_call_exp(const effects *effects);

#endif
