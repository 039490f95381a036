// Proves that neighbouring items of a parallel_for cannot affect each other, so that a CPU may interleave them.
#ifndef KPL_JIT_PASSES_INDEPENDENCE_H
#define KPL_JIT_PASSES_INDEPENDENCE_H

#include "jit/front/effects.h"

// The neighbours differ only in the index of that dimension.
bool items_are_independent(const signature *signature, const effects *effects, int dimension);

#endif
