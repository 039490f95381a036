// The CUDA adapter: NVIDIA's driver and NVRTC, under the shared GPU code.
#include "backends/cuda/cuda.h"
#include "backends/gpu/gpu.h"
#include "backends/gpu/rtc.h"
#include "base/util.h"

#include <dlfcn.h>
#include <stdio.h>

enum { CUDA_CONSTANTS(DECLARE_CONSTANT) };

static struct {
  driver shared;
  CUDA_FUNCTIONS(DECLARE_FUNCTION)
} cuda;
static rtc nvrtc;

#define SYMBOL(name, cuda, hip, parameters) #cuda,
static library driver_library = {
    .title = "the NVIDIA driver",
    .files = (const char *const[]){"libcuda.so.1", NULL},
    .symbols = (const char *const[]){DRIVER_FUNCTIONS(SYMBOL) CUDA_FUNCTIONS(SYMBOL) NULL},
    .functions = &cuda,
};

static library nvrtc_library = {
    .title = "NVRTC",
    .files = (const char *const[]){"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so", NULL},
    .roots = (const char *const[]){"CUDA_HOME", "CUDA_PATH", "/usr/local/cuda", NULL},
    .symbols = (const char *const[]){RTC_FUNCTIONS(SYMBOL) NULL},
    .functions = &nvrtc,
};

static void describe(const char *architecture, math_mode math, text *options) {
  static const char *const math_options[] = {"--fmad=false", "--fmad=true", "--use_fast_math"};
  // NVRTC only warns of a macro with the wrong number of arguments (54, 55).
  text_printf(options, "--gpu-architecture=%s -default-device --diag-error=54,55 %s", architecture, math_options[math]);
}

static status identify(const char *architecture, text *identity, error *error) {
  (void)architecture;
  return rtc_identify(&nvrtc_library, identity, error);
}

// From 12.4 on, NVRTC can skip the parts of its runtime header that we do not use, which halves a compilation. It also
// has C++20, and so C's designated initialisers.
static bool is_recent(void) {
  int (*version)(int *, int *) = (int (*)(int *, int *))dlsym(nvrtc_library.handle, "nvrtcVersion");
  int major = 0, minor = 0;
  return version && version(&major, &minor) == 0 && major * 100 + minor >= 1204;
}

static status compile(const char *architecture, math_mode math, const char *source, text *binary, text *log,
                      error *error) {
  if (!starts_with(architecture, "sm_") || !is_digit(architecture[3]))
    return FAIL(error, BAD_ARGUMENT, "'%s' is not a CUDA architecture such as sm_90", architecture);
  TRY(library_open(&nvrtc_library, error));
  text options = {0};
  describe(architecture, math, &options);
  text_put(&options, is_recent() ? " --std=c++20 --minimal" : " --std=c++17");
  const status result =
      options.failed ? OUT_OF_MEMORY(error) : rtc_compile(&nvrtc_library, options.data, source, binary, log, error);
  text_free(&options);
  return result;
}

static const compiler cuda_compiler = {"cuda", true, describe, identify, compile};

static const char *explain(int code) {
  const char *words = NULL;
  return cuda.error_string(code, &words) == 0 && words ? words : "unknown error";
}

// The primary context is the one that the CUDA runtime uses, so memory and streams can be shared with a host program.
static int attach(gpu *gpu) {
  int major = 0, minor = 0, code = cuda.shared.attribute(&major, CUDA_MAJOR, gpu->base.index);
  if (!code) code = cuda.shared.attribute(&minor, CUDA_MINOR, gpu->base.index);
  snprintf(gpu->base.architecture, sizeof gpu->base.architecture, "sm_%d%d", major, minor);
  return code ? code : cuda.context_retain(&gpu->context, gpu->base.index);
}

static void detach(gpu *gpu) { cuda.context_release(gpu->base.index); }

static int enter(const gpu *gpu, int *saved) {
  *saved = 0;
  return cuda.context_push(gpu->context);
}

static void leave(int saved) {
  (void)saved;
  void *context;
  cuda.context_pop(&context);
}

static int copy(void *to, const void *from, size_t bytes, void *stream) { return cuda.copy(to, from, bytes, stream); }

static int allow_shared(void *function, int bytes) {
  return cuda.function_set(function, CUDA_FUNCTION_SHARED_MEMORY, bytes);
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
    .enter = enter,
    .leave = leave,
    .copy = copy,
    .allow_shared = allow_shared,
};

static status open_cuda(int index, device **device, error *error) { return gpu_open(&nvidia, index, device, error); }

const backend cuda_backend = {
    .name = "cuda", .tool_type = 2, .compiler = &cuda_compiler, .open = open_cuda, GPU_MEMBERS};
