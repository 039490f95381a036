// Whether a CPU's kernel should call the engine's build of exp, and not compile its own.
#ifndef KPL_JIT_PASSES_CALLED_MATHS_H
#define KPL_JIT_PASSES_CALLED_MATHS_H

#include "jit/front/effects.h"

// The code must be understood.
bool may_call_exp(const effects *effects);

#endif
