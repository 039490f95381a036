// The simulated device under the names of the HIP runtime of ROCm 6. Each host thread has a current device, and any
// call starts the runtime.
#include "sim.h"

#include <stdio.h>
#include <string.h>

enum { SHARED_BYTES = 64 * 1024, COPY_DEFAULT = 4 };

// The fields of hipDeviceProp_tR0600 that are filled in. The rest reads as zero.
typedef struct {
  char name[256];
  char identifiers[32];
  size_t memory;
  char limits[864];
  char architecture[256];
  char features[56];
} device_properties;

_Static_assert(offsetof(device_properties, architecture) == 1160 && sizeof(device_properties) == 1472, "ROCm 6 layout");

static _Thread_local int current;

int sim_current_device(void) { return current; }

static sim_status start(void) {
  if (sim_machine.architecture) return sim_start(&sim_machine);
  const bool narrow = sim_setting("KPL_SIM_WIDTH", 64, 32, 64) == 32;
  return sim_start(&(sim_model){.architecture = narrow ? "gfx1030" : "gfx90a",
                                .width = narrow ? 32 : 64,
                                .default_shared = SHARED_BYTES,
                                .max_shared = SHARED_BYTES,
                                .max_block = {1024, 1024, 1024},
                                .max_grid = {INT32_MAX, 65536, 65536},
                                .max_grid_threads = UINT32_MAX});
}

#define STARTED(call) SIM_LOCKED(start() != SIM_OK ? SIM_NO_DEVICE : (call))

static sim_status get_attribute(int *value, int attribute, int device) {
  static const sim_attribute attributes[] = {
      {57, 2048},                // threads a multiprocessor
      {63, SIM_MULTIPROCESSORS}, // multiprocessors
      {74, SHARED_BYTES},        // shared memory a block
      {88, 1},                   // memory pools
  };
  SIM_TRY(sim_check_device(device));
  return sim_find_attribute(attributes, sizeof attributes / sizeof *attributes, attribute, value);
}

static sim_status get_properties(device_properties *out, int device) {
  memset(out, 0, sizeof *out);
  out->memory = sim_machine.memory;
  // A real gfx90a reports its features after its name.
  snprintf(out->architecture, sizeof out->architecture, "%s%s", sim_machine.architecture,
           sim_machine.width == 64 ? ":sramecc+:xnack-" : "");
  return sim_device_name(out->name, sizeof out->name, device);
}

static sim_status allocate(void **out, size_t bytes, sim_space space) {
  *out = NULL;
  return bytes ? sim_allocate(out, bytes, space, current) : SIM_OK;
}

SIM_EXPORT int hipInit(unsigned flags) { return flags ? SIM_BAD_VALUE : STARTED(SIM_OK); }
SIM_EXPORT const char *hipGetErrorString(int status) { return sim_status_text(status); }

SIM_EXPORT int hipGetDeviceCount(int *count) {
  const sim_status status = SIM_LOCKED(start());
  *count = sim_machine.device_count;
  return status;
}
SIM_EXPORT int hipDeviceGetName(char *name, int bytes, int device) {
  return STARTED(sim_device_name(name, bytes, device));
}
SIM_EXPORT int hipDeviceGetAttribute(int *value, int attribute, int device) {
  return STARTED(get_attribute(value, attribute, device));
}
SIM_EXPORT int hipGetDevicePropertiesR0600(device_properties *out, int device) {
  return STARTED(get_properties(out, device));
}
SIM_EXPORT int hipGetDevice(int *device) { return STARTED(sim_check_device(*device = current)); }
SIM_EXPORT int hipSetDevice(int device) {
  SIM_TRY(STARTED(sim_check_device(device)));
  current = device;
  return SIM_OK;
}

SIM_EXPORT int hipStreamCreateWithFlags(sim_stream **out, unsigned flags) {
  return STARTED(sim_stream_create(out, flags, current));
}
SIM_EXPORT int hipStreamDestroy(sim_stream *stream) { return STARTED(sim_stream_destroy(stream)); }
SIM_EXPORT int hipStreamSynchronize(sim_stream *stream) { return STARTED(sim_stream_finish(stream, current)); }
SIM_EXPORT int hipStreamQuery(sim_stream *stream) { return STARTED(sim_stream_finish(stream, current)); }
SIM_EXPORT int hipStreamWaitEvent(sim_stream *stream, sim_event *event, unsigned flags) {
  return flags ? SIM_BAD_VALUE : STARTED(sim_stream_wait(stream, event, current));
}

SIM_EXPORT int hipEventCreateWithFlags(sim_event **out, unsigned flags) {
  return STARTED(sim_event_create(out, flags, current));
}
SIM_EXPORT int hipEventRecord(sim_event *event, sim_stream *stream) {
  return STARTED(sim_event_record(event, stream, current));
}
SIM_EXPORT int hipEventDestroy(sim_event *event) { return STARTED(sim_event_destroy(event)); }
SIM_EXPORT int hipEventSynchronize(sim_event *event) { return STARTED(sim_event_finish(event)); }
SIM_EXPORT int hipEventElapsedTime(float *milliseconds, sim_event *begin, sim_event *end) {
  return STARTED(sim_event_elapsed(milliseconds, begin, end));
}

SIM_EXPORT int hipMalloc(void **out, size_t bytes) { return STARTED(allocate(out, bytes, SIM_DEVICE_MEMORY)); }
SIM_EXPORT int hipMallocManaged(void **out, size_t bytes, unsigned flags) {
  if (flags != 1 && flags != 2)
    return sim_fail(SIM_BAD_VALUE, "managed memory attaches globally (1) or to the host (2)");
  return STARTED(sim_allocate(out, bytes, SIM_MANAGED_MEMORY, current));
}
SIM_EXPORT int hipHostMalloc(void **out, size_t bytes, unsigned flags) {
  (void)flags;
  return STARTED(allocate(out, bytes, SIM_PINNED_MEMORY));
}
SIM_EXPORT int hipFree(void *address) { return STARTED(sim_free(address, false)); }
SIM_EXPORT int hipHostFree(void *address) { return STARTED(sim_free(address, true)); }

// A pool keeps nothing back, so it has nothing to tune or trim.
SIM_EXPORT int hipMemPoolCreate(sim_pool **out, const sim_pool_properties *properties) {
  return STARTED(sim_pool_create(out, properties));
}
SIM_EXPORT int hipMemPoolDestroy(sim_pool *pool) { return STARTED(sim_pool_destroy(pool)); }
SIM_EXPORT int hipMemPoolSetAttribute(sim_pool *pool, int attribute, void *value) {
  return attribute < 1 || !value ? SIM_BAD_VALUE : STARTED(sim_check(pool, SIM_POOL));
}
SIM_EXPORT int hipMemPoolTrimTo(sim_pool *pool, size_t bytes) {
  (void)bytes;
  return STARTED(sim_check(pool, SIM_POOL));
}
// As ROCm's is reported to, it runs out of memory when there is plenty.
SIM_EXPORT int hipMallocFromPoolAsync(void **out, size_t bytes, sim_pool *pool, sim_stream *stream) {
  (void)out, (void)bytes, (void)pool, (void)stream;
  return sim_fail(SIM_NO_MEMORY, "HIP's pools cannot be relied on");
}
SIM_EXPORT int hipFreeAsync(void *address, sim_stream *stream) {
  return STARTED(sim_queue_free(address, stream, current));
}
SIM_EXPORT int hipMemcpyAsync(void *to, const void *from, size_t bytes, unsigned kind, sim_stream *stream) {
  return kind > COPY_DEFAULT ? SIM_BAD_VALUE : STARTED(sim_queue_copy(to, from, bytes, stream, current));
}
SIM_EXPORT int hipMemsetD8Async(void *to, unsigned char value, size_t bytes, sim_stream *stream) {
  return STARTED(sim_queue_fill(to, value, bytes, stream, current));
}

SIM_EXPORT int hipModuleLoadData(sim_module **out, const void *image) {
  return STARTED(sim_module_load(out, image, current));
}
SIM_EXPORT int hipModuleUnload(sim_module *module) { return STARTED(sim_module_unload(module)); }
SIM_EXPORT int hipModuleGetFunction(sim_function **out, sim_module *module, const char *name) {
  return STARTED(sim_module_function(out, module, name));
}
SIM_EXPORT int hipFuncGetAttribute(int *value, int attribute, sim_function *function) {
  return STARTED(sim_function_attribute(value, attribute, function));
}
SIM_EXPORT int hipModuleLaunchKernel(sim_function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                     unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                     sim_stream *stream, void **parameters, void **extra) {
  const sim_launch launch = {function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes};
  return STARTED(sim_queue_launch(&launch, parameters, extra, stream, current));
}

SIM_EXPORT int hipStreamBeginCapture(sim_stream *stream, int mode) { return STARTED(sim_capture_begin(stream, mode)); }
SIM_EXPORT int hipStreamEndCapture(sim_stream *stream, sim_graph **out) {
  return STARTED(sim_capture_end(stream, out));
}
SIM_EXPORT int hipGraphInstantiateWithFlags(sim_graph **out, sim_graph *graph, unsigned long long flags) {
  return flags ? SIM_NOT_SUPPORTED : STARTED(sim_graph_instantiate(out, graph));
}
SIM_EXPORT int hipGraphLaunch(sim_graph *executable, sim_stream *stream) {
  return STARTED(sim_graph_launch(executable, stream, current));
}
SIM_EXPORT int hipGraphExecDestroy(sim_graph *executable) {
  return STARTED(sim_graph_destroy(executable, SIM_EXECUTABLE));
}
SIM_EXPORT int hipGraphDestroy(sim_graph *graph) { return STARTED(sim_graph_destroy(graph, SIM_GRAPH)); }
