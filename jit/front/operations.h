// Measures code by what it works out, and not by how it is spelled.
#ifndef KPL_JIT_FRONT_OPERATIONS_H
#define KPL_JIT_FRONT_OPERATIONS_H

#include "jit/front/tree.h"

// The operators, calls and accesses under `root`, with those of a library's function counted at each call. Constants
// count for nothing, and nor does the arithmetic of indices. It stops once it is past `most`, as recursion and a
// call through a pointer always are.
int count_operations(const node *root, int most);
// The same, but a library's call of pow, or of another built-in that is slow to compile, counts for many.
int count_inlined_operations(const node *root, int most);

#endif
