// The core of the simulated device, as the CUDA and HIP faces see it. Each face links a copy of its own, and holds one
// lock around every call. Queued work runs on whichever host thread waits for it.
//
// The environment sets the machine: KPL_SIM_DEVICES (1), KPL_SIM_MEMORY (bytes a device, 2 GiB), KPL_SIM_RESIDENT
// (blocks in flight, 6) and, for HIP, KPL_SIM_WIDTH (64). For CUDA there are KPL_SIM_CAPABILITY (90), and the versions
// KPL_SIM_DRIVER and KPL_SIM_NVRTC (13000).
#ifndef SIM_H
#define SIM_H

#include "device/port.h"
#include "image.h"

#include <stdbool.h>
#include <stddef.h>

// Both vendors give these results the same numbers.
typedef enum {
  SIM_OK = 0,
  SIM_BAD_VALUE = 1,
  SIM_NO_MEMORY = 2,
  SIM_NOT_INITIALISED = 3,
  SIM_NO_DEVICE = 100,
  SIM_BAD_DEVICE = 101,
  SIM_BAD_IMAGE = 200,
  SIM_BAD_CONTEXT = 201,
  SIM_WRONG_ARCHITECTURE = 209,
  SIM_BAD_HANDLE = 400,
  SIM_BAD_STATE = 401,
  SIM_NOT_FOUND = 500,
  SIM_NOT_READY = 600,
  SIM_BAD_ADDRESS = 700,
  SIM_LAUNCH_FAILED = 719,
  SIM_NOT_SUPPORTED = 801,
  SIM_CAPTURE_FORBIDS = 900,
  SIM_CAPTURE_SPOILED = 901,
  SIM_CAPTURE_ISOLATED = 905,
  SIM_CAPTURED_EVENT = 907,
} sim_status;

enum {
  SIM_MAX_DEVICES = 8,
  SIM_MULTIPROCESSORS = 4,
  SIM_MAX_THREADS = 1024,
  SIM_GARBAGE = 0xfb, // repeated, this is a huge negative number of every signed type
};

#define SIM_TRY(call)                  \
  do {                                 \
    const sim_status tried = (call);   \
    if (tried != SIM_OK) return tried; \
  } while (0)

// state.c: the machine, the lock, errors and handles.

typedef struct {
  const char *architecture;
  unsigned width;
  bool explicit_masks; // whether a warp function names its lanes, or takes those that are active
  size_t default_shared, max_shared;
  struct sim_index max_block, max_grid;
  uint64_t max_grid_threads; // in any one dimension
  int device_count, resident_blocks;
  size_t memory;
} sim_model;

typedef struct {
  int number, value;
} sim_attribute;

// Every object that a caller holds starts with its kind.
typedef enum { SIM_STREAM, SIM_EVENT, SIM_POOL, SIM_MODULE, SIM_FUNCTION, SIM_GRAPH, SIM_EXECUTABLE } sim_kind;

extern sim_model sim_machine; // has no devices until sim_start

sim_status sim_start(const sim_model *vendor);
void sim_lock(void);
sim_status sim_unlock(sim_status status);
#define SIM_LOCKED(call) (sim_lock(), sim_unlock(call))

sim_status sim_check_device(int device);
sim_status sim_device_name(char *name, int bytes, int device);
sim_status sim_find_attribute(const sim_attribute *table, size_t count, int number, int *value);

// Keeps the reason for sim_status_text, and returns the status.
__attribute__((format(printf, 2, 3))) sim_status sim_fail(sim_status status, const char *format, ...);
const char *sim_status_text(sim_status status);
// A failure of queued work stays with its device, and is repeated until the device is reset.
void sim_set_fault(int device, sim_status status);
sim_status sim_fault(int device);

// These abort when the host has no memory for the simulator's own records.
void *sim_zeroed(size_t bytes);
void *sim_new(sim_kind kind, size_t bytes);
void sim_delete(void *handle);
sim_status sim_check(const void *handle, sim_kind kind);

// memory.c: allocations, and their protection from the host.

typedef enum { SIM_DEVICE_MEMORY, SIM_MANAGED_MEMORY, SIM_PINNED_MEMORY } sim_space;

typedef struct {
  char *start;
  size_t bytes;
  sim_space space;
  int device;
  bool is_open, from_pool;
} sim_allocation;

sim_status sim_map(void **out, size_t bytes, sim_space space, int device);
sim_status sim_unmap(void *start);
// The allocation that holds this byte, or NULL. The result lasts until the next map or unmap.
const sim_allocation *sim_find(const void *address);
void sim_mark_pooled(const void *address);
// Whether the address is outside the range that all allocations come from.
bool sim_is_foreign(const void *address);
// Lets this process touch an allocation, if there is one, until the lock is released.
void sim_open_memory(const sim_allocation *allocation);
void sim_close_memory(void);

// module.c and grid.c: kernels.

typedef struct sim_module sim_module;

typedef struct sim_function {
  sim_kind kind;
  int device;
  const struct sim_kernel *kernel;
  struct sim_port *port;
  size_t segment_bytes; // the shared variables of the whole module
  size_t static_shared, max_dynamic_shared;
  struct sim_function *next;
  char name[];
} sim_function;

typedef struct {
  const sim_function *function;
  struct sim_index grid, block;
  size_t shared_bytes;
} sim_launch;

sim_status sim_module_load(sim_module **out, const void *image, int device);
sim_status sim_module_unload(sim_module *module);
sim_status sim_module_function(sim_function **out, sim_module *module, const char *name);
sim_status sim_allow_shared(sim_function *function, int bytes);
sim_status sim_function_attribute(int *value, int attribute, const sim_function *function);
sim_status sim_check_launch(const sim_launch *launch);
sim_status sim_run_grid(const sim_launch *launch, void **parameters);

// cuda.c and hip.c: the calling thread's device, or -1.
int sim_current_device(void);

// stream.c: streams, events and graphs. `device` is the caller's current one, which gives a null stream its meaning.

typedef struct sim_stream sim_stream;
typedef struct sim_event sim_event;
typedef struct sim_graph sim_graph;

sim_status sim_stream_create(sim_stream **out, unsigned flags, int device);
sim_status sim_stream_destroy(sim_stream *stream);
sim_status sim_stream_finish(sim_stream *stream, int device);
sim_status sim_stream_wait(sim_stream *stream, sim_event *event, int device);
sim_status sim_device_finish(int device);
sim_status sim_event_create(sim_event **out, unsigned flags, int device);
sim_status sim_event_destroy(sim_event *event);
sim_status sim_event_record(sim_event *event, sim_stream *stream, int device);
sim_status sim_event_finish(sim_event *event);
sim_status sim_event_elapsed(float *milliseconds, const sim_event *start, const sim_event *end);
sim_status sim_capture_begin(sim_stream *stream, int mode);
sim_status sim_capture_end(sim_stream *stream, sim_graph **out);
sim_status sim_graph_instantiate(sim_graph **out, const sim_graph *graph);
sim_status sim_graph_launch(const sim_graph *executable, sim_stream *stream, int device);
sim_status sim_graph_destroy(sim_graph *graph, sim_kind kind);

// work.c: allocating, copying and launching.

typedef struct sim_pool sim_pool;

// How both vendors' pool properties begin.
typedef struct {
  int allocation_type, handle_types, location_type, device;
} sim_pool_properties;

sim_status sim_allocate(void **out, size_t bytes, sim_space space, int device);
sim_status sim_free(void *start, bool pinned);
sim_status sim_pool_create(sim_pool **out, const sim_pool_properties *properties);
sim_status sim_pool_destroy(sim_pool *pool);
sim_status sim_pool_allocate(void **out, size_t bytes, const sim_pool *pool, sim_stream *stream, int device);
sim_status sim_queue_free(void *start, sim_stream *stream, int device);
sim_status sim_queue_copy(void *to, const void *from, size_t bytes, sim_stream *stream, int device);
sim_status sim_queue_fill(void *to, unsigned char value, size_t bytes, sim_stream *stream, int device);
sim_status sim_queue_launch(const sim_launch *launch, void **parameters, void **extra, sim_stream *stream, int device);

#endif
