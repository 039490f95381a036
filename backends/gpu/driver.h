// Our own declarations of what both vendors' libraries have, so that a build needs neither vendor's headers.
#ifndef KPL_BACKEND_GPU_DRIVER_H
#define KPL_BACKEND_GPU_DRIVER_H

#include <stddef.h>

// Functions that both vendors have, with the same arguments: our name, CUDA's, HIP's, and the parameters.
// Each returns 0 or an error code. Handles and device addresses are pointer-sized.
// clang-format off
#define DRIVER_FUNCTIONS(X) \
  X(init, cuInit, hipInit, (unsigned)) \
  X(device_count, cuDeviceGetCount, hipGetDeviceCount, (int *)) \
  X(device_name, cuDeviceGetName, hipDeviceGetName, (char *, int, int)) \
  X(attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, (int *, int, int)) \
  X(stream_create, cuStreamCreate, hipStreamCreateWithFlags, (void **, unsigned)) \
  X(stream_destroy, cuStreamDestroy_v2, hipStreamDestroy, (void *)) \
  X(stream_wait, cuStreamSynchronize, hipStreamSynchronize, (void *)) \
  X(stream_query, cuStreamQuery, hipStreamQuery, (void *)) \
  X(stream_follow, cuStreamWaitEvent, hipStreamWaitEvent, (void *, void *, unsigned)) \
  X(event_create, cuEventCreate, hipEventCreateWithFlags, (void **, unsigned)) \
  X(event_destroy, cuEventDestroy_v2, hipEventDestroy, (void *)) \
  X(event_record, cuEventRecord, hipEventRecord, (void *, void *)) \
  X(event_wait, cuEventSynchronize, hipEventSynchronize, (void *)) \
  X(event_interval, cuEventElapsedTime, hipEventElapsedTime, (float *, void *, void *)) \
  X(allocate, cuMemAlloc_v2, hipMalloc, (void **, size_t)) \
  X(allocate_managed, cuMemAllocManaged, hipMallocManaged, (void **, size_t, unsigned)) \
  X(allocate_pinned, cuMemHostAlloc, hipHostMalloc, (void **, size_t, unsigned)) \
  X(release, cuMemFree_v2, hipFree, (void *)) \
  X(release_pinned, cuMemFreeHost, hipHostFree, (void *)) \
  X(pool_create, cuMemPoolCreate, hipMemPoolCreate, (void **, const pool_properties *)) \
  X(pool_destroy, cuMemPoolDestroy, hipMemPoolDestroy, (void *)) \
  X(pool_set, cuMemPoolSetAttribute, hipMemPoolSetAttribute, (void *, int, void *)) \
  X(pool_trim, cuMemPoolTrimTo, hipMemPoolTrimTo, (void *, size_t)) \
  X(pool_allocate, cuMemAllocFromPoolAsync, hipMallocFromPoolAsync, (void **, size_t, void *, void *)) \
  X(pool_release, cuMemFreeAsync, hipFreeAsync, (void *, void *)) \
  X(set, cuMemsetD8Async, hipMemsetD8Async, (void *, unsigned char, size_t, void *)) \
  X(module_load, cuModuleLoadData, hipModuleLoadData, (void **, const void *)) \
  X(module_unload, cuModuleUnload, hipModuleUnload, (void *)) \
  X(module_find, cuModuleGetFunction, hipModuleGetFunction, (void **, void *, const char *)) \
  X(function_get, cuFuncGetAttribute, hipFuncGetAttribute, (int *, int, void *)) \
  X(launch, cuLaunchKernel, hipModuleLaunchKernel, \
    (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **)) \
  X(capture_begin, cuStreamBeginCapture_v2, hipStreamBeginCapture, (void *, int)) \
  X(capture_end, cuStreamEndCapture, hipStreamEndCapture, (void *, void **)) \
  X(graph_instantiate, cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, (void **, void *, unsigned long long)) \
  X(graph_destroy, cuGraphDestroy, hipGraphDestroy, (void *)) \
  X(graph_launch, cuGraphLaunch, hipGraphLaunch, (void *, void *)) \
  X(instance_destroy, cuGraphExecDestroy, hipGraphExecDestroy, (void *))

#define RTC_FUNCTIONS(X) \
  X(create, nvrtcCreateProgram, hiprtcCreateProgram, \
    (void **, const char *, const char *, int, const char *const *, const char *const *)) \
  X(compile, nvrtcCompileProgram, hiprtcCompileProgram, (void *, int, const char *const *)) \
  X(log_size, nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, (void *, size_t *)) \
  X(log, nvrtcGetProgramLog, hiprtcGetProgramLog, (void *, char *)) \
  X(code_size, nvrtcGetCUBINSize, hiprtcGetCodeSize, (void *, size_t *)) \
  X(code, nvrtcGetCUBIN, hiprtcGetCode, (void *, char *)) \
  X(destroy, nvrtcDestroyProgram, hiprtcDestroyProgram, (void **))

// Constants that both vendors give the same value: our name, the value, CUDA's name and HIP's.
#define DRIVER_CONSTANTS(X) \
  X(GPU_OUT_OF_MEMORY, 2, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory) \
  X(GPU_NOT_READY, 600, CUDA_ERROR_NOT_READY, hipErrorNotReady) \
  X(GPU_ILLEGAL_ADDRESS, 700, CUDA_ERROR_ILLEGAL_ADDRESS, hipErrorIllegalAddress) \
  X(GPU_ASSERT, 710, CUDA_ERROR_ASSERT, hipErrorAssert) \
  X(GPU_TIMEOUT, 702, CUDA_ERROR_LAUNCH_TIMEOUT, hipErrorLaunchTimeOut) \
  X(GPU_LAUNCH_FAILED, 719, CUDA_ERROR_LAUNCH_FAILED, hipErrorLaunchFailure) \
  X(GPU_FUNCTION_STATIC_SHARED, 1, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) \
  X(GPU_STREAM_NON_BLOCKING, 1, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking) \
  X(GPU_EVENT_UNTIMED, 2, CU_EVENT_DISABLE_TIMING, hipEventDisableTiming) \
  X(GPU_PINNED_PORTABLE, 1, CU_MEMHOSTALLOC_PORTABLE, hipHostMallocPortable) \
  X(GPU_PINNED_MAPPED, 2, CU_MEMHOSTALLOC_DEVICEMAP, hipHostMallocMapped) \
  X(GPU_ATTACH_GLOBAL, 1, CU_MEM_ATTACH_GLOBAL, hipMemAttachGlobal) \
  X(GPU_POOL_PINNED, 1, CU_MEM_ALLOCATION_TYPE_PINNED, hipMemAllocationTypePinned) \
  X(GPU_POOL_ON_DEVICE, 1, CU_MEM_LOCATION_TYPE_DEVICE, hipMemLocationTypeDevice) \
  X(GPU_POOL_KEEPS, 4, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, hipMemPoolAttrReleaseThreshold) \
  X(GPU_CAPTURE_RELAXED, 2, CU_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed) \
  X(RTC_OUT_OF_MEMORY, 1, NVRTC_ERROR_OUT_OF_MEMORY, HIPRTC_ERROR_OUT_OF_MEMORY) \
  X(RTC_COMPILATION_FAILED, 6, NVRTC_ERROR_COMPILATION, HIPRTC_ERROR_COMPILATION)
// clang-format on

#define DECLARE_CONSTANT(name, value, cuda, hip) name = (value),
enum { DRIVER_CONSTANTS(DECLARE_CONSTANT) };

typedef struct pool_properties {
  int allocation_type, handle_types, location_type, location;
  unsigned char reserved[72];
} pool_properties;

#define DECLARE_FUNCTION(name, cuda, hip, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
typedef struct driver {
  DRIVER_FUNCTIONS(DECLARE_FUNCTION)
} driver;

typedef struct rtc {
  RTC_FUNCTIONS(DECLARE_FUNCTION)
} rtc;

#endif
