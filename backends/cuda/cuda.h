// The parts of NVIDIA's interface that have no twin in HIP.
#ifndef KPL_BACKEND_CUDA_H
#define KPL_BACKEND_CUDA_H

// clang-format off
#define CUDA_FUNCTIONS(X) \
  X(context_retain, cuDevicePrimaryCtxRetain, , (void **, int)) \
  X(context_release, cuDevicePrimaryCtxRelease_v2, , (int)) \
  X(context_push, cuCtxPushCurrent_v2, , (void *)) \
  X(context_pop, cuCtxPopCurrent_v2, , (void **)) \
  X(error_string, cuGetErrorString, , (int, const char **)) \
  X(copy, cuMemcpyAsync, , (void *, const void *, size_t, void *)) \
  X(function_set, cuFuncSetAttribute, , (void *, int, int))

#define CUDA_CONSTANTS(X) \
  X(CUDA_PROCESSORS, 16, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, ) \
  X(CUDA_THREADS_EACH, 39, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, ) \
  X(CUDA_MAJOR, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ) \
  X(CUDA_MINOR, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ) \
  X(CUDA_SHARED_MEMORY, 97, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, ) \
  X(CUDA_HAS_POOLS, 115, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, ) \
  X(CUDA_FUNCTION_SHARED_MEMORY, 8, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, )
// clang-format on

#endif
