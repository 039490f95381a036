// Keeps a kernel's local variables away from other memory.
//
// A frame of fixed size is known when it is compiled, so one that is too large is an error before anything runs. The
// sizes travel in a trailer after the binary, which the cache keeps and the loader ignores. Recursion and arrays of
// variable length show only as they run; they hit the guard page below the stack, and the process ends.
#include "backends/host/stacks.h"
#include "backends/host/host.h"
#include "base/util.h"

#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CALLERS_BYTES = 64 << 10, SIGNAL_STACK_BYTES = 64 << 10 };

typedef struct trailer {
  char magic[8];
  int64_t largest, total; // of the large frames
} trailer;

static const trailer no_frames = {.magic = "kpl-stk"};
static _Atomic size_t large_frames;

// gcc says "the frame size of 20000 bytes", and clang "stack frame size (20000)".
void stacks_note_frames(const char *log, text *binary) {
  trailer frames = no_frames;
  for (const char *at = strstr(log, "frame size"); at; at = strstr(at + 1, "frame size")) {
    const int64_t bytes = strtoll(at + strcspn(at, "0123456789\n"), NULL, 10);
    frames.largest = max64(frames.largest, bytes);
    frames.total += bytes;
  }
  if (frames.total) text_append(binary, &frames, sizeof frames);
}

bool stacks_has_large_frame(const char *log) { return strstr(log, "frame size"); }

static int64_t own_stack_bytes(void) {
  pthread_attr_t attributes;
  size_t bytes = INT64_MAX;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return INT64_MAX;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return (int64_t)bytes;
}

// Each OpenMP runtime has its own default and its own variables, so ask a worker.
static int64_t least_stack_bytes(int threads) {
  int64_t least = INT64_MAX;
#pragma omp parallel num_threads(threads) reduction(min : least)
  least = own_stack_bytes();
  return least;
}

status stacks_admit(const device *device, const text *binary, error *error) {
  trailer frames = {0};
  if (binary->length >= sizeof frames) memcpy(&frames, binary->data + binary->length - sizeof frames, sizeof frames);
  if (memcmp(frames.magic, no_frames.magic, sizeof frames.magic) != 0) return OK;
  const bool has_workers = device->backend == &openmp_backend && !host_has_forked();
  const int64_t stack = has_workers ? least_stack_bytes(2) : own_stack_bytes();
  if (frames.largest > stack - CALLERS_BYTES)
    return FAIL(error, BAD_ARGUMENT,
                "a function of the kernel has %s of local variables, and the limit is a thread's stack of %s; put "
                "large arrays in scratch or in a view, or raise ulimit -s and OMP_STACKSIZE",
                phrase_of_bytes(frames.largest).text, phrase_of_bytes(stack).text);
  size_t known = large_frames;
  while (known < (size_t)frames.total && !atomic_compare_exchange_weak(&large_frames, &known, frames.total)) {}
  return OK;
}

size_t stacks_large_frames(void) { return large_frames; }

// ---- A stack for signal handlers ----

static pthread_key_t signal_stack_key;

static void free_signal_stack(void *stack) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(stack);
}

static void make_key(void) { pthread_key_create(&signal_stack_key, free_signal_stack); }

// A program that wants to handle an overflow needs a second stack on each thread, and cannot reach ours to give it one.
void stacks_prepare_worker(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static _Thread_local bool prepared;
  if (prepared) return;
  prepared = true;
  struct sigaction handler;
  stack_t present;
  if (sigaction(SIGSEGV, NULL, &handler) != 0 || !(handler.sa_flags & SA_ONSTACK)) return;
  if (sigaltstack(NULL, &present) != 0 || present.ss_flags != SS_DISABLE) return;
  pthread_once(&once, make_key);
  void *stack = malloc(SIGNAL_STACK_BYTES);
  pthread_setspecific(signal_stack_key, stack);
  if (stack) sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}
