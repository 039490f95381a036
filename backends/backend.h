// What the engine asks of a back end, which knows only bytes and launches; and of a compiler, which needs no device.
#ifndef KPL_BACKEND_H
#define KPL_BACKEND_H

#include "base/error.h"
#include "base/text.h"

// These numbers are also the public kpl_math and kpl_memory. MATH_FINITE, for the host alone, is MATH_FAST with no
// infinities or NaNs, which lets it estimate reciprocals and roots.
typedef enum math_mode { MATH_STRICT, MATH_CONTRACT, MATH_FAST, MATH_FINITE } math_mode;
// MEMORY_SHAREABLE is device memory that comes from no pool, so that other libraries can map it into other processes.
typedef enum memory_kind { MEMORY_DEVICE, MEMORY_HOST, MEMORY_PINNED, MEMORY_MANAGED, MEMORY_SHAREABLE } memory_kind;

typedef struct compiler compiler;

// What a binary is made for.
typedef struct target {
  const compiler *compiler;
  const char *machine; // a GPU's architecture; or, for the host, the compiler's command
} target;

struct compiler {
  const char *name; // of its dialect header in jit/kernels
  bool is_gpu;
  // Appends everything but the source and the compiler's own version that decides the binary.
  void (*describe)(const char *machine, math_mode math, text *description);
  // Appends a line that changes whenever the compiler does. Fails if there is no compiler. Starts no process.
  status (*identify)(const char *machine, text *identity, error *error);
  // BAD_SOURCE leaves the compiler's words in `log`; any other failure leaves its cause in `error`.
  status (*compile)(const char *machine, math_mode math, const char *source, text *binary, text *log, error *error);
  // The most bytes that a kernel's parameters may take, its pointers included. NULL if this compiler sets no limit.
  int64_t (*max_params_bytes)(const char *machine);
  // Makes a slower binary sooner, with the bits of MATH_STRICT. It may refuse any source. NULL if there is no such way.
  bool (*compile_quickly)(const char *machine, const char *source, text *binary);
};

// A back end's own device and queue records begin with these.
typedef struct device {
  const struct backend *backend;
  int index;
  char model[256], architecture[64];
  int processors;             // multiprocessors; for the host, the threads that it uses unless told otherwise
  int threads_each;           // resident threads of a multiprocessor
  int64_t shared_memory;      // the most bytes of on-chip memory that one launch may ask for, a block
  int64_t cache_bytes;        // of the largest cache that a CPU's core has to itself
  int64_t shared_cache_bytes; // of the cache that a CPU's cores share, or 0
  int64_t max_blocks_by_size; // the most blocks of one launch, times their threads
  int64_t max_params_bytes;   // of a kernel's parameters, its pointers included; INT64_MAX if there is no limit
  bool kernel_crashed;        // a GPU's latest failure came from inside a kernel
} device;

typedef struct queue {
  device *device;
  void *stream; // the vendor's handle
} queue;

// A host kernel: runs units [begin, end). `worker` is unique among the threads of one launch.
typedef void host_function(const void *params, void *const *pointers, int64_t begin, int64_t end, int worker);

enum { MAX_POINTERS = 129 }; // one for each argument, and one for exact sums

// One start of one kernel function. A launch of the user's may take several.
typedef struct dispatch {
  void *function;
  const void *params; // passed by value to a GPU
  size_t params_size;
  void *const *pointers; // separate parameters, so that each can be `restrict`
  int pointer_count;
  union {
    struct {
      uint32_t blocks, block[3], shared_bytes;
    } gpu;
    struct {
      int64_t begin, end;
      int64_t grain; // threads claim this many units at a time, in increasing order; 0 gives each an equal run
      int64_t piece; // if set, a thread takes its run this many units at a time, and then what is left of the others'
      int threads;
    } host;
  };
} dispatch;

// On the host, work is done when its call returns, and the members from `wait` on are NULL.
typedef struct backend {
  const char *name;
  int tool_type; // Kokkos's number for this kind of device
  const compiler *compiler;
  const struct fft_library *fft; // see maths.h
  const struct blas_library *blas;

  // A negative index picks, modulo the device count, device `-1 - index`.
  status (*open)(int index, device **device, error *error);
  void (*close)(device *device);
  // `lent` points to a stream that stays its owner's, or is NULL for a new one.
  status (*queue_create)(device *device, void *const *lent, queue **queue, error *error);
  void (*queue_destroy)(queue *queue);

  // Device memory is valid, and is given back, in the order of the queue.
  status (*allocate)(queue *queue, memory_kind kind, size_t bytes, void **memory, error *error);
  void (*release)(queue *queue, memory_kind kind, void *memory, size_t bytes);

  status (*load)(device *device, const text *binary, void **module, error *error);
  void *(*find)(device *device, void *module, const char *name);
  void (*unload)(device *device, void *module);
  status (*launch)(queue *queue, const dispatch *dispatch, error *error);

  // Waits for the queue to drain; or, sooner, for a kernel to store `value` in the pinned word `flag`, if one is given.
  status (*wait)(queue *queue, const volatile uint32_t *flag, uint32_t value, error *error);
  // The shared memory that a function declares itself, which a launch's `shared_bytes` come on top of.
  status (*static_shared_bytes)(device *device, void *function, int64_t *bytes, error *error);
  // Makes the next work of `later` wait for the work now in `earlier`. The host does not wait.
  status (*follow)(queue *later, queue *earlier, error *error);
  status (*copy)(queue *queue, void *to, const void *from, size_t bytes, error *error);
  status (*set)(queue *queue, void *to, uint8_t byte, size_t bytes, error *error);

  // A stamp takes the device's time when the queue reaches it. `stamp` makes one, or reuses `*stamp`.
  status (*stamp)(queue *queue, void **stamp, error *error);
  // Unless it `waits`, a stamp that the device has not reached is UNAVAILABLE.
  status (*stamp_interval)(device *device, void *first, void *last, bool waits, double *seconds, error *error);
  void (*stamp_destroy)(device *device, void *stamp);

  // Work queued between `record` and `record_end` is not run, but kept as a graph.
  status (*record)(queue *queue, error *error);
  status (*record_end)(queue *queue, void **graph, error *error);
  status (*replay)(queue *queue, void *graph, error *error);
  void (*graph_destroy)(device *device, void *graph);
} backend;

extern const backend serial_backend, openmp_backend, cuda_backend, hip_backend;

// Runs `member(context, rank)` for each rank below `size`, as fibres of the calling thread. A member calls
// `host_fibre_wait(site)` to let the others reach the same site. Returns 0, one of the failures below, or else the
// (positive) site at which only some members arrived.
int host_fibres_run(int size, void (*member)(void *context, int rank), void *context);
void host_fibre_wait(int site);
enum { FIBRES_NO_MEMORY = -1, FIBRES_OVERFLOW = -2, FIBRE_STACK_BYTES = 256 << 10 };

#endif
