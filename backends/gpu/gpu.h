// The GPU back end that all vendors share, and the few facts and calls that a vendor's adapter gives it.
#ifndef KPL_BACKENDS_GPU_GPU_H
#define KPL_BACKENDS_GPU_GPU_H

#include "backends/backend.h"
#include "backends/gpu/driver.h"
#include "backends/library.h"

// The stack that each thread gets for recursion. A GPU sets it aside for every thread that it can hold at once.
enum { GPU_RECURSION_BYTES = 32 << 10 };

// In place of the number of an attribute that we must not rely on.
enum { NO_ATTRIBUTE = -1 };

typedef struct gpu {
  device base;
  const struct vendor *vendor;
  void *context; // the adapter's
  void *pool;    // NULL if the device has no stream-ordered allocator
  // In place of the driver's plain launch, where a launch can overlap the one before it; or NULL.
  int (*launch_early)(const dispatch *dispatch, void *stream, void **arguments);
} gpu;

typedef struct vendor {
  const backend *backend;
  const driver *driver;
  library *library;
  struct {
    int processors, threads_each, shared_memory, has_pools;
  } attributes;
  int64_t max_blocks_by_size;

  const char *(*explain)(int code);
  // Readies a device, and names its architecture.
  int (*attach)(gpu *gpu);
  void (*detach)(gpu *gpu);
  // Refuses a device that this machine's compiler and driver cannot serve, and notes their limits. May be NULL.
  status (*admit)(gpu *gpu, error *error);
  // Makes the device current in this thread, and puts back whatever the host program had.
  int (*enter)(const gpu *gpu, int *saved);
  void (*leave)(int saved);
  int (*copy)(void *to, const void *from, size_t bytes, void *stream);
  int (*allow_shared)(void *function, int bytes);
  bool (*may_recurse)(const text *binary);
  // Gives each thread a stack of at least this size.
  int (*grow_stack)(size_t bytes);
} vendor;

// The shared implementation of `backend`. An adapter adds its name, its compiler and an `open` that calls gpu_open.
status gpu_open(const vendor *vendor, int index, device **device, error *error);
void gpu_close(device *device);
status gpu_queue_create(device *device, void *const *lent, queue **queue, error *error);
void gpu_queue_destroy(queue *queue);
status gpu_allocate(queue *queue, memory_kind kind, size_t bytes, void **memory, error *error);
void gpu_release(queue *queue, memory_kind kind, void *memory, size_t bytes);
status gpu_load(device *device, const text *binary, void **module, error *error);
void *gpu_find(device *device, void *module, const char *name);
void gpu_unload(device *device, void *module);
status gpu_launch(queue *queue, const dispatch *dispatch, error *error);
status gpu_wait(queue *queue, const volatile uint32_t *flag, uint32_t value, error *error);
status gpu_static_shared_bytes(device *device, void *function, int64_t *bytes, error *error);
status gpu_follow(queue *later, queue *earlier, error *error);
status gpu_copy(queue *queue, void *to, const void *from, size_t bytes, error *error);
status gpu_set(queue *queue, void *to, uint8_t byte, size_t bytes, error *error);
status gpu_stamp(queue *queue, void **stamp, error *error);
status gpu_stamp_interval(device *device, void *first, void *last, bool waits, double *seconds, error *error);
void gpu_stamp_destroy(device *device, void *stamp);
status gpu_record(queue *queue, error *error);
status gpu_record_end(queue *queue, void **graph, error *error);
status gpu_replay(queue *queue, void *graph, error *error);
void gpu_graph_destroy(device *device, void *graph);

// For another library's calls: makes the device current in this thread, and puts back what was.
status gpu_enter(device *device, int *saved, error *error);
void gpu_leave(device *device, int saved);

#define GPU_MEMBERS                                                                                                   \
  .close = gpu_close, .queue_create = gpu_queue_create, .queue_destroy = gpu_queue_destroy, .allocate = gpu_allocate, \
  .release = gpu_release, .load = gpu_load, .find = gpu_find, .unload = gpu_unload, .launch = gpu_launch,             \
  .wait = gpu_wait, .static_shared_bytes = gpu_static_shared_bytes, .follow = gpu_follow, .copy = gpu_copy,           \
  .set = gpu_set, .stamp = gpu_stamp, .stamp_interval = gpu_stamp_interval, .stamp_destroy = gpu_stamp_destroy,       \
  .record = gpu_record, .record_end = gpu_record_end, .replay = gpu_replay, .graph_destroy = gpu_graph_destroy

#endif
