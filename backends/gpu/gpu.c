// The GPU back end, for any vendor: devices, streams, memory, modules and launches over a `driver`.
//
// A queue is a stream. Every call of the driver is made with our device current, and then puts back the host program's
// own, so kpl can share a thread with other GPU code. Helpers return the driver's code, and `report` turns that into a
// status.
#include "backends/gpu/gpu.h"
#include "base/tunables.h"
#include "base/util.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct gpu_queue {
  queue base;
  bool lent;
  void *marker; // an event, with which other queues follow this one
} gpu_queue;

// The shared memory that every vendor allows a kernel without being asked.
enum { DEFAULT_SHARED_MEMORY = 48 << 10 };

// No vendor's driver survives fork(); calls in the child may hang.
static atomic_bool forked;
static void note_fork(void) { forked = true; }
static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
enum { FORKED = -1 };

static int enter(const gpu *gpu, int *saved) { return forked ? FORKED : gpu->vendor->enter(gpu, saved); }

// Evaluates `call`, in which `driver` is in scope, with the device current. Its value is the driver's code.
#define ON_DEVICE(device, call)                                                    \
  ({                                                                               \
    const struct gpu *entered = (const struct gpu *)(device);                      \
    __attribute__((unused)) const struct driver *driver = entered->vendor->driver; \
    int saved = 0, outcome = enter(entered, &saved);                               \
    if (!outcome) {                                                                \
      outcome = (call);                                                            \
      entered->vendor->leave(saved);                                               \
    }                                                                              \
    outcome;                                                                       \
  })

static status report(const vendor *vendor, int code, const char *action, error *error) {
  if (!code) return OK;
  if (code == FORKED) return FAIL(error, DEVICE_FAILED, "a GPU cannot be used in the child of a fork");
  return FAIL(error, code == GPU_OUT_OF_MEMORY ? NO_MEMORY : DEVICE_FAILED, "%s failed to %s: %s (error %d)",
              vendor->backend->name, action, vendor->explain(code), code);
}

// CUDA has codes of its own between the last two, for a misaligned address, an illegal instruction and the like.
static bool is_crash(int code) {
  return code == GPU_ILLEGAL_ADDRESS || code == GPU_TIMEOUT || (code >= GPU_ASSERT && code <= GPU_LAUNCH_FAILED);
}

static status report_on(device *device, int code, const char *action, error *error) {
  if (code) device->kernel_crashed = is_crash(code);
  return report(((const gpu *)device)->vendor, code, action, error);
}

#define CHECKED(device, action, call) report_on(device, ON_DEVICE(device, call), action, error)

status gpu_enter(device *device, int *saved, error *error) {
  return report_on(device, enter((const gpu *)device, saved), "select the device", error);
}

void gpu_leave(device *device, int saved) { ((const gpu *)device)->vendor->leave(saved); }

static int read_facts(gpu *gpu) {
  const vendor *vendor = gpu->vendor;
  const driver *driver = vendor->driver;
  const int index = gpu->base.index;
  int shared = 0, has_pools = 0;
  int code = driver->device_name(gpu->base.model, sizeof gpu->base.model, index);
  if (!code) code = driver->attribute(&gpu->base.processors, vendor->attributes.processors, index);
  if (!code) code = driver->attribute(&gpu->base.threads_each, vendor->attributes.threads_each, index);
  if (!code) code = driver->attribute(&shared, vendor->attributes.shared_memory, index);
  gpu->base.shared_memory = shared;
  gpu->base.max_blocks_by_size = vendor->max_blocks_by_size;
  gpu->base.max_params_bytes = INT64_MAX;
  if (code || vendor->attributes.has_pools == NO_ATTRIBUTE) return code;
  if (driver->attribute(&has_pools, vendor->attributes.has_pools, index) || !has_pools) return 0;

  // A pool of our own leaves the host program's settings alone.
  const pool_properties properties = {GPU_POOL_PINNED, 0, GPU_POOL_ON_DEVICE, index, {0}};
  uint64_t kept = (uint64_t)GPU_POOL_KEPT_MIB << 20;
  if (driver->pool_create(&gpu->pool, &properties))
    gpu->pool = NULL;
  else
    driver->pool_set(gpu->pool, GPU_POOL_KEEPS, &kept);
  return 0;
}

status gpu_open(const vendor *vendor, int index, device **result, error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  TRY(library_open(vendor->library, error));
  int count = 0, code = forked ? FORKED : vendor->driver->init(0);
  if (!code) code = vendor->driver->device_count(&count);
  if (report(vendor, code, "find a device", error)) return UNAVAILABLE;
  if (count == 0) return FAIL(error, UNAVAILABLE, "the driver finds no device");
  if (index >= count) return FAIL(error, UNAVAILABLE, "there is no device %d; this machine has %d", index, count);
  pthread_once(&once, watch_forks);

  gpu *gpu = calloc(1, sizeof *gpu);
  if (!gpu) return OUT_OF_MEMORY(error);
  gpu->vendor = vendor;
  gpu->base.backend = vendor->backend;
  gpu->base.index = index < 0 ? (-1 - index) % count : index;
  code = vendor->attach(gpu);
  if (!code) {
    code = ON_DEVICE(gpu, read_facts(gpu));
    if (code) vendor->detach(gpu);
  }
  if (code) {
    free(gpu);
    report(vendor, code, "open the device", error);
    return UNAVAILABLE;
  }
  const status admitted = vendor->admit ? vendor->admit(gpu, error) : OK;
  if (admitted == OK)
    *result = &gpu->base;
  else
    gpu_close(&gpu->base);
  return admitted;
}

void gpu_close(device *device) {
  gpu *gpu = (struct gpu *)device;
  if (gpu->pool) ON_DEVICE(gpu, driver->pool_destroy(gpu->pool));
  if (!forked) gpu->vendor->detach(gpu);
  free(gpu);
}

status gpu_queue_create(device *device, void *const *lent, queue **result, error *error) {
  gpu_queue *queue = calloc(1, sizeof *queue);
  if (!queue) return OUT_OF_MEMORY(error);
  *queue = (gpu_queue){.base = {device, lent ? *lent : NULL}, .lent = lent != NULL};
  status made = CHECKED(device, "make an event", driver->event_create(&queue->marker, GPU_EVENT_UNTIMED));
  if (made == OK && !lent)
    made = CHECKED(device, "make a stream", driver->stream_create(&queue->base.stream, GPU_STREAM_NON_BLOCKING));
  if (made == OK)
    *result = &queue->base;
  else
    gpu_queue_destroy(&queue->base);
  return made;
}

void gpu_queue_destroy(queue *base) {
  gpu_queue *queue = (gpu_queue *)base;
  if (queue->marker) ON_DEVICE(base->device, driver->event_destroy(queue->marker));
  if (base->stream && !queue->lent) ON_DEVICE(base->device, driver->stream_destroy(base->stream));
  free(queue);
}

static int allocate_on_device(const gpu *gpu, void *stream, memory_kind kind, size_t bytes, void **memory) {
  const driver *driver = gpu->vendor->driver;
  const bool pooled = gpu->pool && kind == MEMORY_DEVICE;
  return pooled ? driver->pool_allocate(memory, bytes, gpu->pool, stream) : driver->allocate(memory, bytes);
}

static int allocate(const gpu *gpu, void *stream, memory_kind kind, size_t bytes, void **memory) {
  const driver *driver = gpu->vendor->driver;
  if (kind == MEMORY_PINNED) return driver->allocate_pinned(memory, bytes, GPU_PINNED_PORTABLE | GPU_PINNED_MAPPED);
  if (kind == MEMORY_MANAGED) return driver->allocate_managed(memory, bytes, GPU_ATTACH_GLOBAL);
  const int code = allocate_on_device(gpu, stream, kind, bytes, memory);
  if (!code || !gpu->pool) return code;
  driver->stream_wait(stream); // lets queued releases finish
  driver->pool_trim(gpu->pool, 0);
  return allocate_on_device(gpu, stream, kind, bytes, memory);
}

status gpu_allocate(queue *queue, memory_kind kind, size_t bytes, void **memory, error *error) {
  return CHECKED(queue->device, "allocate", allocate(entered, queue->stream, kind, bytes, memory));
}

void gpu_release(queue *queue, memory_kind kind, void *memory, size_t bytes) {
  (void)bytes;
  if (kind == MEMORY_PINNED)
    ON_DEVICE(queue->device, driver->release_pinned(memory));
  else if (kind == MEMORY_DEVICE && ((const gpu *)queue->device)->pool)
    ON_DEVICE(queue->device, driver->pool_release(memory, queue->stream));
  else
    ON_DEVICE(queue->device, driver->release(memory));
}

// The stacks take gigabytes in all, so only a kernel that may recurse asks for them. Where they do not fit, smaller
// ones still serve a shallow recursion.
static int make_room_to_recurse(const vendor *vendor) {
  for (size_t bytes = GPU_RECURSION_BYTES; bytes > 1024; bytes /= 2)
    if (vendor->grow_stack(bytes) != GPU_OUT_OF_MEMORY) break;
  return 0;
}

status gpu_load(device *device, const text *binary, void **module, error *error) {
  const vendor *vendor = ((const gpu *)device)->vendor;
  if (vendor->may_recurse(binary)) ON_DEVICE(device, make_room_to_recurse(vendor));
  return CHECKED(device, "load a kernel", driver->module_load(module, binary->data));
}

void *gpu_find(device *device, void *module, const char *name) {
  void *function = NULL;
  return ON_DEVICE(device, driver->module_find(&function, module, name)) ? NULL : function;
}

void gpu_unload(device *device, void *module) { ON_DEVICE(device, driver->module_unload(module)); }

status gpu_static_shared_bytes(device *device, void *function, int64_t *bytes, error *error) {
  int declared = 0;
  TRY(CHECKED(device, "describe a kernel", driver->function_get(&declared, GPU_FUNCTION_STATIC_SHARED, function)));
  *bytes = declared;
  return OK;
}

static int make_room_to_share(const vendor *vendor, void *function, int bytes) {
  int declared = 0;
  const int code = vendor->driver->function_get(&declared, GPU_FUNCTION_STATIC_SHARED, function);
  return code || declared + bytes <= DEFAULT_SHARED_MEMORY ? code : vendor->allow_shared(function, bytes);
}

static int start(const gpu *gpu, void *stream, const dispatch *dispatch) {
  assert(dispatch->pointer_count <= MAX_POINTERS);
  void *arguments[1 + MAX_POINTERS];
  arguments[0] = (void *)dispatch->params;
  for (int n = 0; n < dispatch->pointer_count; n++) arguments[1 + n] = (void *)&dispatch->pointers[n];
  const uint32_t *block = dispatch->gpu.block, shared = dispatch->gpu.shared_bytes;
  const int code = shared ? make_room_to_share(gpu->vendor, dispatch->function, (int)shared) : 0;
  if (code) return code;
  if (gpu->launch_early) return gpu->launch_early(dispatch, stream, arguments);
  return gpu->vendor->driver->launch(dispatch->function, dispatch->gpu.blocks, 1, 1, block[0], block[1], block[2],
                                     shared, stream, arguments, NULL);
}

status gpu_launch(queue *queue, const dispatch *dispatch, error *error) {
  const status started = CHECKED(queue->device, "launch a kernel", start(entered, queue->stream, dispatch));
  if (started != NO_MEMORY) return started;
  return FAIL(error, started, "%s. A GPU sets aside a kernel's local arrays for every thread that it can hold at once",
              error->message);
}

// Watching a word of pinned memory sees a short kernel end microseconds before the driver does.
static int await(const driver *driver, void *stream, const volatile uint32_t *flag, uint32_t value) {
  const int64_t start = monotonic_ns();
  for (int64_t asked = start; flag;) {
    for (int spin = 0; spin < FLAG_READS_A_TICK; spin++)
      if (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == value) return 0;
    const int64_t now = monotonic_ns();
    if (now - asked < FLAG_QUERY_NS) continue;
    const int code = driver->stream_query(stream); // a kernel that has crashed sets no flag
    if (code != GPU_NOT_READY) return code;
    if (now - start > FLAG_PATIENCE_NS) break;
    asked = now;
  }
  return driver->stream_wait(stream);
}

status gpu_wait(queue *queue, const volatile uint32_t *flag, uint32_t value, error *error) {
  return CHECKED(queue->device, "finish its work", await(driver, queue->stream, flag, value));
}

status gpu_follow(queue *later, queue *earlier, error *error) {
  void *marker = ((gpu_queue *)earlier)->marker;
  TRY(CHECKED(earlier->device, "order two streams", driver->event_record(marker, earlier->stream)));
  return CHECKED(later->device, "order two streams", driver->stream_follow(later->stream, marker, 0));
}

status gpu_copy(queue *queue, void *to, const void *from, size_t bytes, error *error) {
  return CHECKED(queue->device, "copy", entered->vendor->copy(to, from, bytes, queue->stream));
}

status gpu_set(queue *queue, void *to, uint8_t byte, size_t bytes, error *error) {
  return CHECKED(queue->device, "fill memory", driver->set(to, byte, bytes, queue->stream));
}

status gpu_stamp(queue *queue, void **stamp, error *error) {
  if (!*stamp) TRY(CHECKED(queue->device, "make an event", driver->event_create(stamp, 0)));
  return CHECKED(queue->device, "record an event", driver->event_record(*stamp, queue->stream));
}

status gpu_stamp_interval(device *device, void *first, void *last, bool waits, double *seconds, error *error) {
  float milliseconds = 0;
  if (waits) TRY(CHECKED(device, "finish its work", driver->event_wait(last)));
  const int code = ON_DEVICE(device, driver->event_interval(&milliseconds, first, last));
  if (code == GPU_NOT_READY) return UNAVAILABLE;
  TRY(report_on(device, code, "time an event", error));
  *seconds = milliseconds * 1e-3;
  return OK;
}

void gpu_stamp_destroy(device *device, void *stamp) { ON_DEVICE(device, driver->event_destroy(stamp)); }

status gpu_record(queue *queue, error *error) {
  return CHECKED(queue->device, "start a graph", driver->capture_begin(queue->stream, GPU_CAPTURE_RELAXED));
}

status gpu_record_end(queue *queue, void **graph, error *error) {
  void *captured = NULL;
  TRY(CHECKED(queue->device, "finish a graph", driver->capture_end(queue->stream, &captured)));
  const status made = CHECKED(queue->device, "build a graph", driver->graph_instantiate(graph, captured, 0));
  ON_DEVICE(queue->device, driver->graph_destroy(captured));
  return made;
}

status gpu_replay(queue *queue, void *graph, error *error) {
  return CHECKED(queue->device, "launch a graph", driver->graph_launch(graph, queue->stream));
}

void gpu_graph_destroy(device *device, void *graph) { ON_DEVICE(device, driver->instance_destroy(graph)); }
