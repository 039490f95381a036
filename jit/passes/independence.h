// Proves that neighbouring items of a parallel_for cannot affect each other, so that a CPU may interleave them.
#ifndef KPL_JIT_PASSES_INDEPENDENCE_H
#define KPL_JIT_PASSES_INDEPENDENCE_H

#include "jit/front/effects.h"

// The neighbours differ only in the index of that dimension.
bool items_are_independent(const signature *signature, const effects *effects, int dimension);
// Once told that items are independent, gcc also ignores what it cannot prove within one item, such as whether y(i, 0)
// and y(i, p) are one element. This says that the statements from `first` to `last` have no such pair.
bool has_no_hidden_dependence(const effects *effects, const node *first, const node *last);

#endif
