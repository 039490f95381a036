// The HIP adapter: AMD's runtime and hiprtc, from ROCm 5, 6 or 7, under the shared GPU code.
#include "backends/hip/hip.h"
#include "backends/gpu/gpu.h"
#include "backends/gpu/rtc.h"
#include "backends/maths.h"
#include "base/util.h"

#include <dlfcn.h>
#include <stdio.h>

enum { HIP_CONSTANTS(DECLARE_CONSTANT) };

static struct {
  driver shared;
  HIP_FUNCTIONS(DECLARE_FUNCTION)
} hip;
static rtc hiprtc;

static const char *const variables[] = {"ROCM_PATH", "HIP_PATH", NULL};

#define SYMBOL(name, cuda, hip, parameters) #hip,
static library runtime_library = {
    .title = "the HIP runtime",
    .files = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", NULL},
    .variables = variables,
    .usual_root = "/opt/rocm",
    .symbols = (const char *const[]){DRIVER_FUNCTIONS(SYMBOL) HIP_FUNCTIONS(SYMBOL) NULL},
    .functions = &hip,
};

static library hiprtc_library = {
    .title = "hiprtc",
    .files = (const char *const[]){"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libamdhip64.so.5", NULL},
    .variables = variables,
    .usual_root = "/opt/rocm",
    .symbols = (const char *const[]){RTC_FUNCTIONS(SYMBOL) NULL},
    .functions = &hiprtc,
};

static void describe(const char *architecture, math_mode math, text *options) {
  static const char *const math_options[] = {"-ffp-contract=off", "-ffp-contract=fast",
                                             "-ffast-math -fno-finite-math-only -DKPL_APPROXIMATE"};
  text_printf(options, "--offload-arch=%s -O3 -std=c++17 -fno-strict-aliasing -Wno-c++11-narrowing %s", architecture,
              math_options[math]);
}

static status identify(const char *architecture, text *identity, error *error) {
  (void)architecture;
  return rtc_identify(&hiprtc_library, identity, error);
}

// hiprtc kills the process if it does not know the architecture. So ask comgr, the library that it compiles with, which
// it may have loaded already. A hiprtc that comes without comgr gets only a check of the name's form.
static bool is_known(const char *architecture) {
  static const char *const files[] = {"libamd_comgr.so.3", "libamd_comgr.so.2"};
  const size_t length = strcspn(architecture, ":");
  const bool plausible = starts_with(architecture, "gfx") && length > 3 && !architecture[length];
  void *comgr = dlsym(hiprtc_library.handle, "amd_comgr_get_isa_count") ? hiprtc_library.handle : NULL;
  for (int n = 0; !comgr && n < COUNT_OF(files); n++) comgr = dlopen(files[n], RTLD_NOW | RTLD_LOCAL);
  int (*count_of)(size_t *) = comgr ? (int (*)(size_t *))dlsym(comgr, "amd_comgr_get_isa_count") : NULL;
  int (*name_of)(size_t, const char **) =
      comgr ? (int (*)(size_t, const char **))dlsym(comgr, "amd_comgr_get_isa_name") : NULL;
  size_t count = 0;
  if (!plausible || !count_of || !name_of || count_of(&count)) return plausible;
  for (size_t n = 0; n < count; n++) {
    const char *triple = "", *name = name_of(n, &triple) ? NULL : strstr(triple, "--");
    if (name && same_string(name + 2, architecture)) return true;
  }
  return false;
}

static int collect(void *program, void *binary) { return rtc_fetch(program, hiprtc.code_size, hiprtc.code, binary); }

static status compile(const char *architecture, math_mode math, const char *source, text *binary, text *log,
                      error *error) {
  TRY(library_open(&hiprtc_library, error));
  if (!is_known(architecture))
    return FAIL(error, BAD_ARGUMENT, "this hiprtc does not know the architecture '%s'", architecture);
  text options = {0};
  describe(architecture, math, &options);
  const status result = options.failed
                            ? OUT_OF_MEMORY(error)
                            : rtc_compile(&hiprtc_library, options.data, source, collect, binary, log, error);
  text_free(&options);
  return result;
}

static const compiler hip_compiler = {
    .name = "hip", .is_gpu = true, .describe = describe, .identify = identify, .compile = compile};

static const char *explain(int code) {
  const char *(*words_for)(int) = (const char *(*)(int))dlsym(runtime_library.handle, "hipGetErrorString");
  return words_for ? words_for(code) : "unknown error";
}

static int attach(gpu *gpu) {
  _Alignas(16) char properties[2 * HIP_PROPERTIES_SIZE_R0600] = {0};
  void *newer = dlsym(runtime_library.handle, "hipGetDevicePropertiesR0600");
  void *query = newer ? newer : dlsym(runtime_library.handle, "hipGetDeviceProperties");
  const int code = query ? ((int (*)(void *, int))query)(properties, gpu->base.index) : 1;
  // Code for the bare name, without features such as ":xnack-", runs whatever they are set to.
  const char *name = properties + (newer ? HIP_ARCHITECTURE_AT_R0600 : HIP_ARCHITECTURE_AT);
  snprintf(gpu->base.architecture, sizeof gpu->base.architecture, "%.*s", (int)strcspn(name, ":"), name);
  return code;
}

static void detach(gpu *gpu) { (void)gpu; }

static int enter(const gpu *gpu, int *saved) {
  const int code = hip.get_device(saved);
  if (code || *saved != gpu->base.index) return code ? code : hip.set_device(gpu->base.index);
  *saved = -1;
  return 0;
}

static void leave(int saved) {
  if (saved >= 0) hip.set_device(saved);
}

static int copy(void *to, const void *from, size_t bytes, void *stream) {
  return hip.copy(to, from, bytes, HIP_COPY_ANY, stream);
}

// All of a device's shared memory is open to every kernel.
static int allow_shared(void *function, int bytes) {
  (void)function, (void)bytes;
  return 0;
}

// A code object's metadata is MessagePack, in which 0xc3 is true.
static bool may_recurse(const text *binary) {
  static const char entry[] = ".uses_dynamic_stack\xc3";
  return memmem(binary->data, binary->length, entry, strlen(entry));
}

// Before ROCm 5.3 there is no such call, and the compiler gives recursion a fixed stack.
static int grow_stack(size_t bytes) {
  int (*get)(size_t *, int) = (int (*)(size_t *, int))dlsym(runtime_library.handle, "hipDeviceGetLimit");
  int (*set)(int, size_t) = (int (*)(int, size_t))dlsym(runtime_library.handle, "hipDeviceSetLimit");
  size_t present = 0;
  if (!get || !set || get(&present, HIP_LIMIT_STACK) || present >= bytes) return 0;
  return set(HIP_LIMIT_STACK, bytes);
}

static const vendor amd = {
    .backend = &hip_backend,
    .driver = &hip.shared,
    .library = &runtime_library,
    // ROCm's pools are reported to run out of memory falsely, and to hand out blocks that are zeroed later.
    .attributes = {HIP_PROCESSORS, HIP_THREADS_EACH, HIP_SHARED_MEMORY, NO_ATTRIBUTE},
    .max_blocks_by_size = UINT32_MAX,
    .explain = explain,
    .attach = attach,
    .detach = detach,
    .enter = enter,
    .leave = leave,
    .copy = copy,
    .allow_shared = allow_shared,
    .may_recurse = may_recurse,
    .grow_stack = grow_stack,
};

static status open_hip(int index, device **device, error *error) { return gpu_open(&amd, index, device, error); }

const backend hip_backend = {.name = "hip",
                             .tool_type = 3,
                             .compiler = &hip_compiler,
                             .fft = &hipfft,
                             .blas = &hipblas,
                             .open = open_hip,
                             GPU_MEMBERS};
