// The CUDA adapter: NVIDIA's driver, under the shared GPU code.
#include "backends/cuda/cuda.h"
#include "backends/cuda/nvrtc.h"
#include "backends/gpu/gpu.h"
#include "backends/maths.h"
#include "base/util.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

enum { CUDA_CONSTANTS(DECLARE_CONSTANT) };

static struct {
  driver shared;
  CUDA_FUNCTIONS(DECLARE_FUNCTION)
  CUDA_LAUNCH_WITH(DECLARE_FUNCTION)
} cuda;

#define SYMBOL(name, cuda, hip, parameters) #cuda,
static library driver_library = {
    .title = "the NVIDIA driver",
    .files = (const char *const[]){"libcuda.so.1", NULL},
    .symbols = (const char *const[]){DRIVER_FUNCTIONS(SYMBOL) CUDA_FUNCTIONS(SYMBOL) NULL},
    .functions = &cuda,
};

static const char *explain(int code) {
  const char *words = NULL;
  return cuda.error_string(code, &words) == 0 && words ? words : "unknown error";
}

// The devices that this process has opened, as bits. Those beyond the last bit share one with another.
static _Atomic uint64_t opened;

// The primary context is the one that the CUDA runtime uses, so memory and streams can be shared with a host program.
static int attach(gpu *gpu) {
  int major = 0, minor = 0, code = cuda.shared.attribute(&major, CUDA_MAJOR, gpu->base.index);
  if (!code) code = cuda.shared.attribute(&minor, CUDA_MINOR, gpu->base.index);
  snprintf(gpu->base.architecture, sizeof gpu->base.architecture, "sm_%d%d", major, minor);
  opened |= UINT64_C(1) << (gpu->base.index % 64);
  return code ? code : cuda.context_retain(&gpu->context, gpu->base.index);
}

static void detach(gpu *gpu) { cuda.context_release(gpu->base.index); }

// The kernel may start while the one before it runs. KPL_FOLLOW_EARLIER, in the kernel, waits for that one's end.
static int launch_early(const dispatch *dispatch, void *stream, void **arguments) {
  static const cuda_launch_attribute early = {.name = CUDA_MAY_START_EARLY, .value = {1}};
  const uint32_t *block = dispatch->gpu.block;
  const cuda_launch launch = {
      {dispatch->gpu.blocks, 1, 1}, {block[0], block[1], block[2]}, dispatch->gpu.shared_bytes, stream, &early, 1};
  return cuda.launch_with(&launch, dispatch->function, arguments, NULL);
}

static status admit(gpu *gpu, error *error) {
  const char *architecture = gpu->base.architecture;
  int version = 0;
  cuda.version(&version);
  gpu->base.max_params_bytes =
      min64(cuda_params_limit(architecture, version), cuda_compiler.max_params_bytes(architecture));
  // An older driver cannot record such a launch in a graph.
  if (version >= 12030 && kernels_follow_earlier(architecture)) {
    *(void **)&cuda.launch_with = dlsym(driver_library.handle, "cuLaunchKernelEx");
    if (cuda.launch_with) gpu->launch_early = launch_early;
  }
  return nvrtc_admit(architecture, version, error);
}

static int enter(const gpu *gpu, int *saved) {
  *saved = 0;
  return cuda.context_push(gpu->context);
}

static void leave(int saved) {
  (void)saved;
  void *context;
  cuda.context_pop(&context);
}

// The device whose own memory this is; or -1, for memory that all of them reach.
static int owner_of(const void *pointer) {
  int asked[] = {CUDA_POINTER_MEMORY, CUDA_POINTER_MANAGED, CUDA_POINTER_DEVICE};
  int memory = 0, managed = 0, device = -1;
  const int code = cuda.pointer_get(COUNT_OF(asked), asked, (void *[]){&memory, &managed, &device}, pointer);
  return !code && memory == CUDA_ON_DEVICE && !managed ? device : -1;
}

static int copy_between(void *to, int to_device, const void *from, int from_device, size_t bytes, void *stream) {
  void *to_context, *from_context;
  int code = cuda.context_retain(&to_context, to_device);
  if (code) return code;
  code = cuda.context_retain(&from_context, from_device);
  if (!code) {
    code = cuda.copy_peer(to, to_context, from, from_context, bytes, stream);
    cuda.context_release(from_device);
  }
  cuda.context_release(to_device);
  return code;
}

// The plain copy fails on a pool's memory that belongs to another device than the current one.
static int copy(void *to, const void *from, size_t bytes, void *stream) {
  if (__builtin_popcountll(opened) > 1) {
    const int to_device = owner_of(to), from_device = owner_of(from);
    if (to_device >= 0 && from_device >= 0 && to_device != from_device)
      return copy_between(to, to_device, from, from_device, bytes, stream);
  }
  return cuda.copy(to, from, bytes, stream);
}

static int allow_shared(void *function, int bytes) {
  return cuda.function_set(function, CUDA_FUNCTION_SHARED_MEMORY, bytes);
}

static int grow_stack(size_t bytes) {
  size_t present = 0;
  const int code = cuda.limit_get(&present, CUDA_LIMIT_STACK);
  return code || present >= bytes ? code : cuda.limit_set(CUDA_LIMIT_STACK, bytes);
}

static const vendor nvidia = {
    .backend = &cuda_backend,
    .driver = &cuda.shared,
    .library = &driver_library,
    .attributes = {CUDA_PROCESSORS, CUDA_THREADS_EACH, CUDA_SHARED_MEMORY, CUDA_HAS_POOLS},
    .max_blocks_by_size = INT64_MAX,
    .explain = explain,
    .attach = attach,
    .detach = detach,
    .admit = admit,
    .enter = enter,
    .leave = leave,
    .copy = copy,
    .allow_shared = allow_shared,
    .may_recurse = binary_may_recurse,
    .grow_stack = grow_stack,
};

static status open_cuda(int index, device **device, error *error) { return gpu_open(&nvidia, index, device, error); }

const backend cuda_backend = {.name = "cuda",
                              .tool_type = 2,
                              .compiler = &cuda_compiler,
                              .fft = &cufft,
                              .blas = &cublas,
                              .open = open_cuda,
                              GPU_MEMBERS};
