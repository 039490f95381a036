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
  X(copy_peer, cuMemcpyPeerAsync, , (void *, void *, const void *, void *, size_t, void *)) \
  X(pointer_get, cuPointerGetAttributes, , (unsigned, int *, void **, const void *)) \
  X(limit_get, cuCtxGetLimit, , (size_t *, int)) \
  X(limit_set, cuCtxSetLimit, , (int, size_t)) \
  X(version, cuDriverGetVersion, , (int *)) \
  X(function_set, cuFuncSetAttribute, , (void *, int, int))

// An old driver lacks this one.
#define CUDA_LAUNCH_WITH(X) X(launch_with, cuLaunchKernelEx, , (const cuda_launch *, void *, void **, void **))

#define NVRTC_FUNCTIONS(X) \
  X(version, nvrtcVersion, , (int *, int *)) \
  X(capability_count, nvrtcGetNumSupportedArchs, , (int *)) \
  X(capabilities, nvrtcGetSupportedArchs, , (int *)) \
  X(ptx_size, nvrtcGetPTXSize, , (void *, size_t *)) \
  X(ptx, nvrtcGetPTX, , (void *, char *))

#define CUDA_CONSTANTS(X) \
  X(CUDA_PROCESSORS, 16, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, ) \
  X(CUDA_THREADS_EACH, 39, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, ) \
  X(CUDA_MAJOR, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ) \
  X(CUDA_MINOR, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ) \
  X(CUDA_SHARED_MEMORY, 97, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, ) \
  X(CUDA_HAS_POOLS, 115, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, ) \
  X(CUDA_LIMIT_STACK, 0, CU_LIMIT_STACK_SIZE, ) \
  X(CUDA_POINTER_MEMORY, 2, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, ) \
  X(CUDA_POINTER_MANAGED, 8, CU_POINTER_ATTRIBUTE_IS_MANAGED, ) \
  X(CUDA_POINTER_DEVICE, 9, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, ) \
  X(CUDA_ON_DEVICE, 2, CU_MEMORYTYPE_DEVICE, ) \
  X(CUDA_MAY_START_EARLY, 6, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, ) \
  X(CUDA_FUNCTION_SHARED_MEMORY, 8, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, )
// clang-format on

typedef struct cuda_launch_attribute {
  int name, padding, value[16];
} cuda_launch_attribute;

typedef struct cuda_launch {
  unsigned grid[3], block[3], shared_bytes;
  void *stream;
  const cuda_launch_attribute *attributes;
  unsigned attribute_count;
} cuda_launch;

#endif
