// Measures code by what it works out, and not by how it is spelled.
#ifndef KPL_JIT_FRONT_OPERATIONS_H
#define KPL_JIT_FRONT_OPERATIONS_H

#include "jit/front/tree.h"

// The operators, calls and accesses under `root`, with those of a library's function counted at each call. Constants
// count for nothing, and nor does the arithmetic of indices. It stops once it is past `most`, as recursion always does.
int count_operations(const node *root, int most);

#endif
