// Finds the accesses that do not run along memory. These only guide choices and advice, and prove nothing.
#ifndef KPL_JIT_PASSES_LOCALITY_H
#define KPL_JIT_PASSES_LOCALITY_H

#include "jit/front/effects.h"
#include "jit/schedule.h"

// Whether an element that the body reads, or writes, is at an index that comes from a view.
bool is_indirect(const effects *effects, bool of_writes);
// Whether a parallel_for over an mdrange uses some view with its rows along the second fastest dimension.
bool transposes(const signature *signature, const effects *effects, loop_order order);
// The first access of `view` at which neighbouring items use elements that lie far apart, or NULL.
const element_access *first_strided_access(const effects *effects, const parameter *view, loop_order order);

#endif
