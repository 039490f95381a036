// What a kernel's PTX shows about the stack that it needs.
#ifndef KPL_BACKENDS_CUDA_PTX_H
#define KPL_BACKENDS_CUDA_PTX_H

#include <stdbool.h>
#include <stdint.h>

// True of all recursion, and of little else.
bool ptx_may_recurse(const char *ptx);
// The local memory of the function that has the most.
int64_t ptx_largest_frame(const char *ptx);

#endif
