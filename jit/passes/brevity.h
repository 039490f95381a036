// Tells whether an item takes little time and stack even if it is not optimised.
#ifndef KPL_JIT_PASSES_BREVITY_H
#define KPL_JIT_PASSES_BREVITY_H

#include "jit/front/effects.h"

bool is_brief(const effects *effects);

#endif
