// NVRTC, as the compiler of CUDA kernels. A version is written as CUDA does it: 12040 is 12.4.
#ifndef KPL_BACKENDS_CUDA_NVRTC_H
#define KPL_BACKENDS_CUDA_NVRTC_H

#include "backends/backend.h"

extern const compiler cuda_compiler;

// Refuses a GPU or a driver that could not run what this machine's NVRTC makes. With no NVRTC it refuses nothing, since
// the kernels may all be in the cache.
status nvrtc_admit(const char *architecture, int driver_version, error *error);
// Whether kernels for the architecture begin by waiting for the launch before theirs.
bool kernels_follow_earlier(const char *architecture);
bool binary_may_recurse(const text *binary);
// The limit that a toolkit or a driver of this version sets.
int64_t cuda_params_limit(const char *architecture, int version);

#endif
