// The parts of AMD's interface that have no twin in CUDA.
#ifndef KPL_BACKEND_HIP_H
#define KPL_BACKEND_HIP_H

// clang-format off
#define HIP_FUNCTIONS(X) \
  X(get_device, , hipGetDevice, (int *)) \
  X(set_device, , hipSetDevice, (int)) \
  X(copy, , hipMemcpyAsync, (void *, const void *, size_t, int, void *))

#define HIP_CONSTANTS(X) \
  X(HIP_THREADS_EACH, 57, , hipDeviceAttributeMaxThreadsPerMultiProcessor) \
  X(HIP_PROCESSORS, 63, , hipDeviceAttributeMultiprocessorCount) \
  X(HIP_SHARED_MEMORY, 74, , hipDeviceAttributeMaxSharedMemoryPerBlock) \
  X(HIP_COPY_ANY, 4, , hipMemcpyDefault)
// clang-format on

enum { HIP_LIMIT_STACK = 0 }; // hipLimitStackSize, which ROCm 5.2 lacks

// Where hipDeviceProp_t names the architecture: under the plain symbol, and under the R0600 one of ROCm 6 and later.
enum { HIP_PROPERTIES_SIZE = 792, HIP_ARCHITECTURE_AT = 396 };
enum { HIP_PROPERTIES_SIZE_R0600 = 1472, HIP_ARCHITECTURE_AT_R0600 = 1160 };

#endif
