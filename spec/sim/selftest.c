// Shows that the simulator runs correct programs and catches wrong ones, through both vendors' names. Each test has a
// process of its own, because a fault stays with the device and some tests must crash.
#include "backends/gpu/driver.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  const char *name, *driver, *compiler, *architecture;
  int width;
  bool is_hip;
} face;

static const face faces[] = {
    {"cuda", SIM_DIR "/cuda/libcuda.so.1", SIM_DIR "/cuda/libnvrtc.so.13", "--gpu-architecture=sm_90", 32, false},
    {"hip", SIM_DIR "/hip/libamdhip64.so.6", SIM_DIR "/hip/libhiprtc.so.6", "--offload-arch=gfx90a", 64, true},
    {"hip32", SIM_DIR "/hip/libamdhip64.so.6", SIM_DIR "/hip/libhiprtc.so.6", "--offload-arch=gfx1030", 32, true},
};

enum { ITEMS = 4096, BYTES = ITEMS * sizeof(int), BAD_ADDRESS = 700, LAUNCH_FAILED = 719 };

static const face *tested;
static driver api;
static rtc jit;
static void *runtime, *stream, *kernel;
static int *results; // pinned, and zero at first
static char compile_log[1 << 16];

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n%s", line, text, compile_log);
  _exit(1);
}

static void open_device(void) {
  setenv("KPL_SIM_WIDTH", tested->width == 32 ? "32" : "64", 1);
  runtime = dlopen(tested->driver, RTLD_NOW);
  void *compiler = dlopen(tested->compiler, RTLD_NOW);
  CHECK(runtime && compiler);
#define LOAD(field, from, cuda, hip) CHECK((*(void **)&(field) = dlsym(from, tested->is_hip ? #hip : #cuda)) != NULL);
#define LOAD_DRIVER(name, cuda, hip, parameters) LOAD(api.name, runtime, cuda, hip)
#define LOAD_RTC(name, cuda, hip, parameters) LOAD(jit.name, compiler, cuda, hip)
  DRIVER_FUNCTIONS(LOAD_DRIVER)
  RTC_FUNCTIONS(LOAD_RTC)
  CHECK(api.init(0) == 0);
  if (!tested->is_hip) {
    void *context = NULL;
    CHECK(api.stream_create(&stream, 1) != 0);
    CHECK(((int (*)(void **, int))dlsym(runtime, "cuDevicePrimaryCtxRetain"))(&context, 0) == 0);
    CHECK(((int (*)(void *))dlsym(runtime, "cuCtxPushCurrent_v2"))(context) == 0);
  }
  CHECK(api.stream_create(&stream, 1) == 0 && api.allocate_pinned((void **)&results, BYTES, 0) == 0);
  memset(results, 0, BYTES);
}

static int copy(void *to, const void *from, void *on) {
  if (tested->is_hip)
    return ((int (*)(void *, const void *, size_t, int, void *))dlsym(runtime, "hipMemcpyAsync"))(to, from, BYTES, 4,
                                                                                                  on);
  return ((int (*)(void *, const void *, size_t, void *))dlsym(runtime, "cuMemcpyAsync"))(to, from, BYTES, on);
}

// Compiles a kernel from its body, which sees `out`, the number `p.n` and the thread's index `t`.
static bool build(const char *body) {
  static const char frame[] =
      "#ifdef __HIPCC_RTC__\n"
      "#define DOWN(...) __shfl_down(__VA_ARGS__)\n"
      "#define SLEEP() __builtin_amdgcn_s_sleep(1)\n"
      "#else\n"
      "#define DOWN(...) __shfl_down_sync(~0u, __VA_ARGS__)\n"
      "#define SLEEP() __nanosleep(1)\n"
      "#endif\n"
      "extern __shared__ __attribute__((aligned(16))) char kpl_shared[];\n"
      "namespace kpl_device {\n"
      "struct kpl_params { int n; };\n"
      "template <class T> T &cell() { static __shared__ T value; return value; }\n"
      "// entry: kpl_test\n"
      "extern \"C\" __global__ void __launch_bounds__(256) kpl_test(const kpl_params p, int *__restrict__ out) {\n"
      "const int t = threadIdx.x;\n"
      "#line 7 \"body\"\n";
  static char source[4096], image[1 << 20];
  snprintf(source, sizeof source, "%s%s\n}}\n", frame, body);
  void *program = NULL, *module = NULL;
  CHECK(jit.create(&program, source, "test", 0, NULL, NULL) == 0);
  const int status = jit.compile(program, 1, &tested->architecture);
  memset(compile_log, 0, sizeof compile_log);
  CHECK(jit.log(program, compile_log) == 0);
  if (status != 0) return false;
  CHECK(jit.code(program, image) == 0 && api.module_load(&module, image) == 0 &&
        api.module_find(&kernel, module, "kpl_test") == 0);
  return true;
}

static int start(unsigned blocks, unsigned threads, unsigned shared, int n, int *out) {
  return api.launch(kernel, blocks, 1, 1, threads, 1, 1, shared, stream, (void *[]){&n, &out}, NULL);
}

static int run(unsigned blocks, unsigned threads, int n) {
  CHECK(start(blocks, threads, 1024, n, results) == 0);
  return api.stream_wait(stream);
}

static void a_missing_barrier_gives_a_wrong_answer(void) {
  CHECK(build("if (t == 0) cell<int>() = blockIdx.x; if (p.n) __syncthreads();"
              "if (t == 128) out[blockIdx.x] = cell<int>();"));
  CHECK(run(2, 256, 1) == 0 && results[0] == 0 && results[1] == 1);
  CHECK(run(2, 256, 0) == 0 && (results[0] != 0 || results[1] != 1));
}

static void assuming_32_lanes_is_wrong_at_width_64(void) {
  CHECK(build("int sum = 1; for (int by = p.n / 2; by; by /= 2) sum += DOWN(sum, by);"
              "if (t % warpSize == 0) out[0] += sum;"));
  CHECK(run(1, 256, tested->width) == 0 && results[0] == 256);
  results[0] = 0;
  CHECK(run(1, 256, 32) == 0 && (results[0] == 256) == (tested->width == 32));
}

static void a_missing_wait_reads_stale_data(void) {
  int host[ITEMS];
  void *memory = NULL, *other = NULL, *event = NULL;
  CHECK(api.allocate(&memory, BYTES) == 0 && api.stream_create(&other, 1) == 0 && api.event_create(&event, 0) == 0);
  CHECK(api.set(memory, 0, BYTES, stream) == 0 && api.event_record(event, stream) == 0 &&
        api.set(results, 1, 1, stream) == 0);
  CHECK(copy(host, memory, other) == 0 && host[0] != 0);
  CHECK(api.stream_follow(other, event, 0) == 0 && copy(host, memory, other) == 0 && host[0] == 0);
  CHECK(results[0] == 0 && api.stream_wait(stream) == 0 && results[0] != 0);
}

static void survive(int signal) { _exit(signal == SIGSEGV ? 0 : 1); }

static void the_host_cannot_touch_device_memory(void) {
  void *memory = NULL;
  CHECK(api.allocate(&memory, BYTES) == 0 && api.set(memory, 0, BYTES, stream) == 0 && api.stream_wait(stream) == 0);
  signal(SIGSEGV, survive);
  *(volatile int *)memory = 1;
  CHECK(!"the store went through");
}

static void a_kernel_cannot_have_pageable_memory(void) {
  int pageable = 0;
  CHECK(build("*out = 1;") && start(1, 1, 0, 0, &pageable) == 0 && api.stream_wait(stream) == BAD_ADDRESS &&
        pageable == 0);
}

static void a_kernel_may_follow_a_stored_pointer_but_not_overrun_it(void) {
  CHECK(build("int *memory = *(int **)out; memory[p.n] = 5; out[2] = memory[p.n];"));
  CHECK(api.allocate((void **)results, BYTES) == 0 && run(1, 1, ITEMS - 1) == 0 && results[2] == 5);
  CHECK(run(1, 1, ITEMS) == BAD_ADDRESS && api.stream_wait(stream) == BAD_ADDRESS);
}

static void freeing_without_a_wait_is_an_error(void) {
  void *memory = NULL, *other = NULL;
  CHECK(build("*out = 1;") && api.allocate(&memory, BYTES) == 0 && api.stream_create(&other, 1) == 0);
  CHECK(start(1, 1, 0, 0, memory) == 0 && api.pool_release(memory, other) == 0 && api.stream_wait(other) == 0);
  CHECK(api.stream_wait(stream) == BAD_ADDRESS);
}

static void blocks_interleave_and_keep_their_shared_memory(void) {
  CHECK(build("volatile int *sums = out; int *dynamic = (int *)kpl_shared; const int b = blockIdx.x;"
              "if (t == 0) cell<int>() = dynamic[255] = b;"
              "if (__syncthreads_count(t < 70) != 70 || !__syncthreads_and(1) || __syncthreads_or(0) || t) return;"
              "while (b && !sums[b - 1]) { out[4000]++; SLEEP(); }"
              "sums[b] = (b ? sums[b - 1] : 1) + cell<int>() + dynamic[255];"));
  CHECK(run(100, 100, 0) == 0 && results[99] == 1 + 99 * 100 && results[4000] > 0);
}

static void groups_of_a_warp_may_diverge(void) {
  CHECK(build("int sum = 0;\nfor (int trip = 0; trip <= t / 8; trip++)\n"
              "#ifdef __HIPCC_RTC__\n sum += __shfl(t, 1, 8);\n"
              "auto votes = [](int vote) { return __popcll(__ballot(vote)); };\n"
              "if (t % 2) out[64 + t] = votes(1); out[128 + t] = votes(1);\n"
              "#else\n sum += __shfl_sync(0xffu << (t & 24), t, 1, 8);\n"
              "if (t % 2) out[64 + t] = __popc(__ballot_sync(0xaaaaaaaa, 1));"
              "out[128 + t] = 4 * __popc(__match_any_sync(~0u, t % 4));\n"
              "#endif\n out[t] = sum;"));
  CHECK(run(1, tested->width, 0) == 0);
  for (int t = 0; t < tested->width; t++) {
    CHECK(results[t] == (t / 8 + 1) * (t / 8 * 8 + 1));
    CHECK(results[64 + t] == t % 2 * tested->width / 2 && results[128 + t] == tested->width);
  }
}

static void a_wait_that_cannot_end_is_an_error(void) {
  CHECK(
      build(tested->is_hip ? "while (!*(volatile int *)out) SLEEP();" : "if (t) __syncthreads(); else __syncwarp();"));
  CHECK(run(1, 2, 0) == LAUNCH_FAILED);
}

static void limits_are_enforced(void) {
  void *memory = NULL;
  CHECK(build("") && start(1, 256, 48 * 1024, 0, NULL) == 0 && start(1, 257, 0, 0, NULL) != 0);
  CHECK(start(0, 1, 0, 0, NULL) != 0 && start(1, 1, 100000, 0, NULL) != 0 && api.allocate(&memory, 1ull << 40) == 2);
  if (tested->is_hip) return;
  CHECK(((int (*)(void *, int, int))dlsym(runtime, "cuFuncSetAttribute"))(kernel, 8, 227 * 1024) == 0);
  CHECK(start(1, 1, 227 * 1024, 0, NULL) == 0 && api.stream_wait(stream) == 0);
}

static void a_graph_runs_only_when_launched(void) {
  void *graph = NULL, *executable = NULL;
  CHECK(build("*out += (int)sqrt((float)p.n);") && api.capture_begin(stream, 1) == 0 &&
        start(1, 1, 0, 9, results) == 0);
  CHECK(api.capture_end(stream, &graph) == 0 && api.graph_instantiate(&executable, graph, 0) == 0);
  CHECK(api.graph_launch(executable, stream) == 0 && api.graph_launch(executable, stream) == 0 &&
        api.stream_wait(stream) == 0 && results[0] == 6);
}

static void the_other_vendors_names_do_not_compile(void) {
  CHECK(!build(tested->is_hip ? "__syncwarp();" : "__ballot(1);") && strstr(compile_log, "body:7"));
}

#define TEST(function) \
  { #function, function }

static const struct {
  const char *name;
  void (*run)(void);
} tests[] = {
    TEST(a_missing_barrier_gives_a_wrong_answer),
    TEST(assuming_32_lanes_is_wrong_at_width_64),
    TEST(a_missing_wait_reads_stale_data),
    TEST(the_host_cannot_touch_device_memory),
    TEST(a_kernel_cannot_have_pageable_memory),
    TEST(a_kernel_may_follow_a_stored_pointer_but_not_overrun_it),
    TEST(freeing_without_a_wait_is_an_error),
    TEST(blocks_interleave_and_keep_their_shared_memory),
    TEST(groups_of_a_warp_may_diverge),
    TEST(a_wait_that_cannot_end_is_an_error),
    TEST(limits_are_enforced),
    TEST(a_graph_runs_only_when_launched),
    TEST(the_other_vendors_names_do_not_compile),
};

static bool passes(void (*test)(void)) {
  fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    open_device();
    test();
    _exit(0);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

// The argument names a face.
int main(int count, char **arguments) {
  for (tested = faces; count != 2 || strcmp(tested->name, arguments[1]) != 0;)
    if (++tested == faces + sizeof faces / sizeof *faces) return 2;
  int failed = 0;
  for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
    const bool ok = passes(tests[i].run);
    printf("%s %s\n", ok ? "ok  " : "FAIL", tests[i].name);
    failed += !ok;
  }
  return failed != 0;
}
