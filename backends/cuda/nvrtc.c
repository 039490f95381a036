// Compiles with whichever NVRTC the machine has, from 11.8 on.
//
// Each release knows a range of GPUs. For one of those it makes machine code. For a newer one it makes PTX for the
// newest that it knows, which the driver then compiles. For an older one it can do nothing.
#include "backends/cuda/nvrtc.h"
#include "backends/cuda/cuda.h"
#include "backends/cuda/ptx.h"
#include "backends/cuda/stale_loads.h"
#include "backends/gpu/driver.h"
#include "backends/gpu/rtc.h"
#include "base/util.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// A thread has 512 KiB of local memory, of which the driver keeps a little.
enum { MAX_LOCAL_BYTES = 511 << 10 };

// Ends a binary that needs a deep stack. The driver reads no further than the code.
static const char recursion_mark[] = "kpl: may recurse";

static struct {
  rtc shared;
  NVRTC_FUNCTIONS(DECLARE_FUNCTION)
} nvrtc;

#define SYMBOL(name, cuda, hip, parameters) #cuda,
static library nvrtc_library = {
    .title = "NVRTC",
    .files = (const char *const[]){"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so", NULL},
    .variables = (const char *const[]){"CUDA_HOME", "CUDA_PATH", NULL},
    .usual_root = "/usr/local/cuda",
    .symbols = (const char *const[]){RTC_FUNCTIONS(SYMBOL) NVRTC_FUNCTIONS(SYMBOL) NULL},
    .functions = &nvrtc,
};

// ---- The release ----

static struct {
  int major, minor, version;
  int capabilities[128], count; // ascending, as in 75, 80, 86
} release;

// NVRTC asks the loader for its built-ins by name, which fails where the loader does not search NVRTC's own folder.
static void open_builtins(void) {
  Dl_info origin;
  const char *slash = dladdr((void *)nvrtc.version, &origin) ? strrchr(origin.dli_fname, '/') : NULL;
  if (!slash) return;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - origin.dli_fname), origin.dli_fname,
           release.major, release.minor);
  dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static void read_release(void) {
  int count = 0;
  nvrtc.version(&release.major, &release.minor);
  release.version = 1000 * release.major + 10 * release.minor;
  nvrtc.capability_count(&count);
  if (count <= COUNT_OF(release.capabilities) && nvrtc.capabilities(release.capabilities) == 0) release.count = count;
  open_builtins();
}

static status open_nvrtc(error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  TRY(library_open(&nvrtc_library, error));
  pthread_once(&once, read_release);
  return OK;
}

// 90 for "sm_90"; or 0 for what is no architecture.
static int capability_of(const char *architecture) {
  return starts_with(architecture, "sm_") ? (int)clamp64(strtol(architecture + strlen("sm_"), NULL, 10), 0, 9999) : 0;
}

// The newest capability that this NVRTC knows, and whose code the architecture can run.
static status choose_capability(const char *architecture, int *chosen, error *error) {
  *chosen = 0;
  for (int n = 0; n < release.count; n++)
    if (release.capabilities[n] <= capability_of(architecture)) *chosen = release.capabilities[n];
  if (*chosen) return OK;
  return FAIL(error, UNAVAILABLE,
              "NVRTC %d.%d compiles for sm_%d and later, and not for %s; name an older toolkit in CUDA_HOME",
              release.major, release.minor, release.capabilities[0], architecture);
}

// Machine code runs on any driver of its major version. PTX needs a driver as new as itself.
status nvrtc_admit(const char *architecture, int driver_version, error *error) {
  if (open_nvrtc(error) != OK) return OK;
  int chosen;
  TRY(choose_capability(architecture, &chosen, error));
  const int needed = chosen == capability_of(architecture) ? 1000 * release.major : release.version;
  if (driver_version >= needed) return OK;
  return FAIL(error, UNAVAILABLE,
              "the driver supports CUDA %d.%d, and is too old for the code of NVRTC %d.%d; update it, or name an older "
              "toolkit in CUDA_HOME",
              driver_version / 1000, driver_version % 1000 / 10, release.major, release.minor);
}

bool kernels_follow_earlier(const char *architecture) {
  error ignored;
  int chosen;
  return open_nvrtc(&ignored) == OK && choose_capability(architecture, &chosen, &ignored) == OK && chosen >= 90;
}

int64_t cuda_params_limit(const char *architecture, int version) {
  return version >= 12010 && capability_of(architecture) >= 70 ? 32764 : 4096;
}

// With no NVRTC, a kernel can only come from the cache, which shows that it fits.
static int64_t max_params_bytes(const char *architecture) {
  error ignored;
  return cuda_params_limit(architecture, open_nvrtc(&ignored) == OK ? release.version : INT_MAX);
}

// ---- Compiling ----

static void put_options(const char *architecture, math_mode math, text *options) {
  static const char *const math_options[] = {"--fmad=false", "--fmad=true", "--use_fast_math"};
  // NVRTC only warns of a macro with the wrong number of arguments (54, 55).
  text_printf(options, "--gpu-architecture=%s -default-device --diag-error=54,55 %s", architecture, math_options[math]);
}

static status identify(const char *architecture, text *identity, error *error) {
  (void)architecture;
  TRY(open_nvrtc(error));
  text_printf(identity, "NVRTC %d.%d, ", release.major, release.minor);
  return rtc_identify(&nvrtc_library, identity, error);
}

typedef struct products {
  text ptx;
  text *binary;
  bool is_native; // machine code was asked for, and not only PTX
} products;

static int collect(void *program, void *context) {
  products *products = context;
  const int code = rtc_fetch(program, nvrtc.ptx_size, nvrtc.ptx, &products->ptx);
  return code || !products->is_native ? code
                                      : rtc_fetch(program, nvrtc.shared.code_size, nvrtc.shared.code, products->binary);
}

static status finish_binary(const products *products, error *error) {
  text *binary = products->binary;
  const int64_t frame = ptx_largest_frame(products->ptx.data);
  if (frame > MAX_LOCAL_BYTES)
    return FAIL(error, BAD_ARGUMENT,
                "a function of the kernel has %s of local variables, and the limit on a GPU is %s; put large arrays in "
                "scratch or in a view",
                phrase_of_bytes(frame).text, phrase_of_bytes(MAX_LOCAL_BYTES).text);
  if (!products->is_native) text_append(binary, products->ptx.data, products->ptx.length);
  if (ptx_may_recurse(products->ptx.data)) text_put(binary, recursion_mark);
  return binary->failed ? OUT_OF_MEMORY(error) : OK;
}

bool binary_may_recurse(const text *binary) {
  const size_t length = strlen(recursion_mark);
  return binary->length >= length && memcmp(binary->data + binary->length - length, recursion_mark, length) == 0;
}

static status compile_with(const char *more_options, const char *architecture, math_mode math, const char *source,
                           text *binary, text *log, error *error) {
  if (!capability_of(architecture))
    return FAIL(error, BAD_ARGUMENT, "'%s' is not a CUDA architecture such as sm_90", architecture);
  int chosen;
  TRY(open_nvrtc(error));
  TRY(choose_capability(architecture, &chosen, error));
  products products = {.binary = binary, .is_native = chosen == capability_of(architecture)};
  char virtual[32];
  snprintf(virtual, sizeof virtual, "compute_%d", chosen);

  text options = {0};
  put_options(products.is_native ? architecture : virtual, math, &options);
  // C++20 has C's designated initialisers. --minimal skips the parts of the runtime's header that we do not use, which
  // halves a compilation.
  text_put(&options, release.version >= 12000 ? " --std=c++20" : " --std=c++17");
  if (release.version >= 12040) text_put(&options, " --minimal");
  // Its own cache would only repeat ours, and goes through the driver.
  if (release.version >= 12090) text_put(&options, " --no-cache");
  text_put(&options, more_options);
  status result = options.failed ? OUT_OF_MEMORY(error)
                                 : rtc_compile(&nvrtc_library, options.data, source, collect, &products, log, error);
  if (result == OK && ptx_may_load_stale(products.ptx.data)) {
    text_truncate(&products.ptx, 0);
    text_truncate(binary, 0);
    text_put(&options, " -DKPL_NO_RESTRICT");
    result = options.failed ? OUT_OF_MEMORY(error)
                            : rtc_compile(&nvrtc_library, options.data, source, collect, &products, log, error);
  }
  if (result == OK) result = finish_binary(&products, error);
  text_free(&options);
  text_free(&products.ptx);
  return result;
}

static status compile(const char *architecture, math_mode math, const char *source, text *binary, text *log,
                      error *error) {
  return compile_with("", architecture, math, source, binary, log, error);
}

static bool compile_quickly(const char *architecture, const char *source, text *binary) {
  text log = {0};
  error ignored;
  // The level "max" leaves so much code that it takes longer.
  const char *hurry = open_nvrtc(&ignored) == OK && release.version >= 13000 ? " --Ofast-compile=mid" : "";
  const status result = compile_with(hurry, architecture, MATH_STRICT, source, binary, &log, &ignored);
  text_free(&log);
  return result == OK;
}

const compiler cuda_compiler = {"cuda", true, put_options, identify, compile, max_params_bytes, compile_quickly};
