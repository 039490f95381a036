// Finds a fault of NVRTC 13.0 in a kernel's PTX.
#ifndef KPL_BACKENDS_CUDA_STALE_LOADS_H
#define KPL_BACKENDS_CUDA_STALE_LOADS_H

#include <stdbool.h>

// Whether a load that is marked as read-only may be of memory that the kernel writes. True if it cannot tell.
bool ptx_may_load_stale(const char *ptx);

#endif
