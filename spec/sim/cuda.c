// The simulated device under the names of the CUDA driver. This face adds contexts, versions and the limits of pools. A
// device pointer is declared as a pointer here, which a 64-bit host passes just as it does CUDA's integer.
#include "sim.h"

#include <stdio.h>

enum { MAX_CONTEXT_DEPTH = 32, DEFAULT_SHARED = 48 * 1024, MAX_SHARED = 227 * 1024 };
enum { FUNCTION_MAX_DYNAMIC_SHARED = 8 };

typedef struct {
  int retained;
  size_t stack_bytes; // 0 until it is set
} context;

static char architecture[16];
static const sim_model model = {.architecture = architecture,
                                .width = 32,
                                .explicit_masks = true,
                                .default_shared = DEFAULT_SHARED,
                                .max_shared = MAX_SHARED,
                                .max_block = {1024, 1024, 64},
                                .max_grid = {INT32_MAX, 65535, 65535},
                                .max_grid_threads = UINT64_MAX};

static int capability(void) { return (int)sim_setting("KPL_SIM_CAPABILITY", 90, 30, 999); }

static sim_status start(void) {
  snprintf(architecture, sizeof architecture, "sm_%d", capability());
  return sim_start(&model);
}

static context contexts[SIM_MAX_DEVICES];
static _Thread_local context *stack[MAX_CONTEXT_DEPTH];
static _Thread_local int depth;

// The current context's device, or -1.
static int current(void) { return depth && stack[depth - 1]->retained ? (int)(stack[depth - 1] - contexts) : -1; }

int sim_current_device(void) { return current(); }

static sim_status no_context(const char *caller) {
  SIM_TRY(sim_check_device(0));
  return sim_fail(SIM_BAD_CONTEXT, "%s needs a current context", caller);
}

#define IN_CONTEXT(call) SIM_LOCKED(current() < 0 ? no_context(__func__) : (call))

static sim_status retain(context **out, int device) {
  SIM_TRY(sim_check_device(device));
  contexts[device].retained++;
  *out = &contexts[device];
  return SIM_OK;
}

static sim_status release(int device) {
  SIM_TRY(sim_check_device(device));
  if (!contexts[device].retained) return sim_fail(SIM_BAD_CONTEXT, "released more often than retained");
  if (--contexts[device].retained) return SIM_OK;
  sim_device_finish(device);
  sim_set_fault(device, SIM_OK);
  return SIM_OK;
}

static sim_status push(context *pushed) {
  if ((uintptr_t)pushed - (uintptr_t)contexts >= sizeof contexts || !pushed->retained)
    return sim_fail(SIM_BAD_CONTEXT, "pushed a context that is not retained");
  if (depth == MAX_CONTEXT_DEPTH) return sim_fail(SIM_BAD_CONTEXT, "contexts are pushed and never popped");
  stack[depth++] = pushed;
  return SIM_OK;
}

static sim_status set_function_attribute(sim_function *function, int attribute, int value) {
  if (attribute == FUNCTION_MAX_DYNAMIC_SHARED) return sim_allow_shared(function, value);
  return sim_fail(SIM_BAD_VALUE, "function attribute %d is not modelled", attribute);
}

static sim_status get_stack(size_t *bytes, int limit) {
  *bytes = contexts[current()].stack_bytes ? contexts[current()].stack_bytes : 1024;
  return limit == 0 ? SIM_OK : sim_fail(SIM_BAD_VALUE, "limit %d is not modelled", limit);
}

// A stack is set aside for each thread that the device can hold.
static sim_status set_stack(int limit, size_t bytes) {
  if (limit != 0) return sim_fail(SIM_BAD_VALUE, "limit %d is not modelled", limit);
  if (bytes * SIM_MULTIPROCESSORS * 2048 > sim_machine.memory) return sim_fail(SIM_NO_MEMORY, "the stacks do not fit");
  if (sim_debugging()) fprintf(stderr, "simulator: stacks of %zu bytes\n", bytes);
  contexts[current()].stack_bytes = bytes;
  return SIM_OK;
}

static sim_status describe_pointer(unsigned count, const int *asked, void **answers, const void *pointer) {
  enum { HOST = 1, DEVICE = 2 };
  const sim_allocation *found = sim_find(pointer);
  const sim_attribute known[] = {
      {2, !found                              ? 0
          : found->space == SIM_PINNED_MEMORY ? HOST
                                              : DEVICE}, // memory type
      {8, found && found->space == SIM_MANAGED_MEMORY},  // whether it is managed
      {9, found ? found->device : -2},                   // device
  };
  for (unsigned n = 0; n < count; n++) SIM_TRY(sim_find_attribute(known, 3, asked[n], answers[n]));
  return SIM_OK;
}

static sim_status copy(void *to, const void *from, size_t bytes, sim_stream *stream) {
  const sim_allocation *sides[] = {sim_find(to), sim_find(from)};
  for (int n = 0; n < 2; n++)
    if (sides[n] && sides[n]->from_pool && sides[n]->device != current())
      return sim_fail(SIM_BAD_VALUE, "device %d cannot copy the pool memory of device %d", current(), sides[n]->device);
  return sim_queue_copy(to, from, bytes, stream, current());
}

static bool belongs(const void *pointer, const context *owner) {
  const sim_allocation *found = sim_find(pointer);
  return found && owner == &contexts[found->device] && owner->retained;
}

static sim_status copy_peer(void *to, const context *to_owner, const void *from, const context *from_owner,
                            size_t bytes, sim_stream *stream) {
  if (!belongs(to, to_owner) || !belongs(from, from_owner))
    return sim_fail(SIM_BAD_CONTEXT, "a side of the copy is not in its context");
  return sim_queue_copy(to, from, bytes, stream, current());
}

static sim_status check_shareable(const void *pointer) {
  const sim_allocation *found = sim_find(pointer);
  if (found && found->space == SIM_DEVICE_MEMORY && !found->from_pool) return SIM_OK;
  return sim_fail(SIM_BAD_VALUE, "only memory from cuMemAlloc can be shared between processes");
}

SIM_EXPORT int cuInit(unsigned flags) { return flags ? SIM_BAD_VALUE : SIM_LOCKED(start()); }
SIM_EXPORT int cuDriverGetVersion(int *version) {
  *version = (int)sim_setting("KPL_SIM_DRIVER", 13000, 1000, 99000);
  return SIM_OK;
}
SIM_EXPORT int cuGetErrorString(int status, const char **text) {
  *text = sim_status_text(status);
  return SIM_OK;
}

SIM_EXPORT int cuDeviceGetCount(int *count) {
  *count = sim_machine.device_count;
  return sim_machine.architecture ? SIM_OK : SIM_NOT_INITIALISED;
}
SIM_EXPORT int cuDeviceGetName(char *name, int bytes, int device) { return sim_device_name(name, bytes, device); }
SIM_EXPORT int cuDeviceGetAttribute(int *value, int attribute, int device) {
  const sim_attribute attributes[] = {
      {16, SIM_MULTIPROCESSORS}, // multiprocessors
      {39, 2048},                // threads a multiprocessor
      {75, capability() / 10},   // compute capability, major
      {76, capability() % 10},   // compute capability, minor
      {97, MAX_SHARED},          // shared memory a block, on request
      {115, 1},                  // memory pools
  };
  SIM_TRY(sim_check_device(device));
  return sim_find_attribute(attributes, sizeof attributes / sizeof *attributes, attribute, value);
}

SIM_EXPORT int cuDevicePrimaryCtxRetain(context **out, int device) { return SIM_LOCKED(retain(out, device)); }
SIM_EXPORT int cuDevicePrimaryCtxRelease_v2(int device) { return SIM_LOCKED(release(device)); }
SIM_EXPORT int cuCtxPushCurrent_v2(context *pushed) { return SIM_LOCKED(push(pushed)); }
SIM_EXPORT int cuCtxPopCurrent_v2(context **out) {
  if (!depth) return no_context(__func__);
  depth--;
  if (out) *out = stack[depth];
  return SIM_OK;
}

SIM_EXPORT int cuCtxSetCurrent(context *chosen) {
  depth -= depth > 0;
  return chosen ? SIM_LOCKED(push(chosen)) : SIM_OK;
}
SIM_EXPORT int cuCtxGetLimit(size_t *bytes, int limit) { return IN_CONTEXT(get_stack(bytes, limit)); }
SIM_EXPORT int cuCtxSetLimit(int limit, size_t bytes) { return IN_CONTEXT(set_stack(limit, bytes)); }

SIM_EXPORT int cuStreamCreate(sim_stream **out, unsigned flags) {
  return IN_CONTEXT(sim_stream_create(out, flags, current()));
}
SIM_EXPORT int cuStreamDestroy_v2(sim_stream *stream) { return SIM_LOCKED(sim_stream_destroy(stream)); }
SIM_EXPORT int cuStreamSynchronize(sim_stream *stream) { return SIM_LOCKED(sim_stream_finish(stream, current())); }
SIM_EXPORT int cuStreamQuery(sim_stream *stream) { return SIM_LOCKED(sim_stream_finish(stream, current())); }
SIM_EXPORT int cuStreamWaitEvent(sim_stream *stream, sim_event *event, unsigned flags) {
  return flags ? SIM_NOT_SUPPORTED : SIM_LOCKED(sim_stream_wait(stream, event, current()));
}

SIM_EXPORT int cuEventCreate(sim_event **out, unsigned flags) {
  return IN_CONTEXT(sim_event_create(out, flags, current()));
}
SIM_EXPORT int cuEventRecord(sim_event *event, sim_stream *stream) {
  return SIM_LOCKED(sim_event_record(event, stream, current()));
}
SIM_EXPORT int cuEventDestroy_v2(sim_event *event) { return SIM_LOCKED(sim_event_destroy(event)); }
SIM_EXPORT int cuEventSynchronize(sim_event *event) { return SIM_LOCKED(sim_event_finish(event)); }
SIM_EXPORT int cuEventElapsedTime(float *milliseconds, sim_event *start, sim_event *end) {
  return SIM_LOCKED(sim_event_elapsed(milliseconds, start, end));
}

SIM_EXPORT int cuMemAlloc_v2(void **out, size_t bytes) {
  return IN_CONTEXT(sim_allocate(out, bytes, SIM_DEVICE_MEMORY, current()));
}
SIM_EXPORT int cuMemAllocManaged(void **out, size_t bytes, unsigned flags) {
  if (flags != 1 && flags != 2)
    return sim_fail(SIM_BAD_VALUE, "managed memory attaches globally (1) or to the host (2)");
  return IN_CONTEXT(sim_allocate(out, bytes, SIM_MANAGED_MEMORY, current()));
}
SIM_EXPORT int cuMemHostAlloc(void **out, size_t bytes, unsigned flags) {
  return flags > 7 ? SIM_BAD_VALUE : IN_CONTEXT(sim_allocate(out, bytes, SIM_PINNED_MEMORY, current()));
}
SIM_EXPORT int cuMemFree_v2(void *start) { return IN_CONTEXT(sim_free(start, false)); }
SIM_EXPORT int cuMemFreeHost(void *start) { return IN_CONTEXT(sim_free(start, true)); }

// A pool keeps nothing back, so it has nothing to tune or trim.
SIM_EXPORT int cuMemPoolCreate(sim_pool **out, const sim_pool_properties *properties) {
  return SIM_LOCKED(sim_pool_create(out, properties));
}
SIM_EXPORT int cuMemPoolDestroy(sim_pool *pool) { return SIM_LOCKED(sim_pool_destroy(pool)); }
SIM_EXPORT int cuMemPoolSetAttribute(sim_pool *pool, int attribute, void *value) {
  return attribute < 1 || !value ? SIM_BAD_VALUE : SIM_LOCKED(sim_check(pool, SIM_POOL));
}
SIM_EXPORT int cuMemPoolTrimTo(sim_pool *pool, size_t bytes) {
  (void)bytes;
  return SIM_LOCKED(sim_check(pool, SIM_POOL));
}
SIM_EXPORT int cuMemAllocFromPoolAsync(void **out, size_t bytes, sim_pool *pool, sim_stream *stream) {
  return IN_CONTEXT(sim_pool_allocate(out, bytes, pool, stream, current()));
}
SIM_EXPORT int cuMemFreeAsync(void *start, sim_stream *stream) {
  return IN_CONTEXT(sim_queue_free(start, stream, current()));
}
SIM_EXPORT int cuMemcpyAsync(void *to, const void *from, size_t bytes, sim_stream *stream) {
  return IN_CONTEXT(copy(to, from, bytes, stream));
}
SIM_EXPORT int cuMemcpyPeerAsync(void *to, context *to_owner, const void *from, context *from_owner, size_t bytes,
                                 sim_stream *stream) {
  return IN_CONTEXT(copy_peer(to, to_owner, from, from_owner, bytes, stream));
}
SIM_EXPORT int cuPointerGetAttributes(unsigned count, int *asked, void **answers, const void *pointer) {
  return SIM_LOCKED(describe_pointer(count, asked, answers, pointer));
}
// It only says whether a handle could be made.
SIM_EXPORT int cuIpcGetMemHandle(void *handle, const void *pointer) {
  (void)handle;
  return IN_CONTEXT(check_shareable(pointer));
}
SIM_EXPORT int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, sim_stream *stream) {
  return IN_CONTEXT(sim_queue_fill(to, value, bytes, stream, current()));
}

SIM_EXPORT int cuModuleLoadData(sim_module **out, const void *image) {
  return IN_CONTEXT(sim_module_load(out, image, current()));
}
SIM_EXPORT int cuModuleUnload(sim_module *module) { return IN_CONTEXT(sim_module_unload(module)); }
SIM_EXPORT int cuModuleGetFunction(sim_function **out, sim_module *module, const char *name) {
  return SIM_LOCKED(sim_module_function(out, module, name));
}
SIM_EXPORT int cuFuncGetAttribute(int *value, int attribute, sim_function *function) {
  return SIM_LOCKED(sim_function_attribute(value, attribute, function));
}
SIM_EXPORT int cuFuncSetAttribute(sim_function *function, int attribute, int value) {
  return SIM_LOCKED(set_function_attribute(function, attribute, value));
}
SIM_EXPORT int cuLaunchKernel(sim_function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                              unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                              sim_stream *stream, void **parameters, void **extra) {
  const sim_launch launch = {function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes};
  return IN_CONTEXT(sim_queue_launch(&launch, parameters, extra, stream, current()));
}

typedef struct launch_config {
  struct sim_index grid, block;
  unsigned shared_bytes;
  sim_stream *stream;
  const struct { int name, padding, value[16]; } * attributes;
  unsigned attribute_count;
} launch_config;

// A launch that may start early is also free to start late, as it does here.
SIM_EXPORT int cuLaunchKernelEx(const launch_config *config, sim_function *function, void **parameters, void **extra) {
  enum { MAY_START_EARLY = 6 };
  for (unsigned n = 0; n < config->attribute_count; n++)
    if (config->attributes[n].name != MAY_START_EARLY || capability() < 90) return SIM_NOT_SUPPORTED;
  const sim_launch launch = {function, config->grid, config->block, config->shared_bytes};
  return IN_CONTEXT(sim_queue_launch(&launch, parameters, extra, config->stream, current()));
}

SIM_EXPORT int cuStreamBeginCapture_v2(sim_stream *stream, int mode) {
  return SIM_LOCKED(sim_capture_begin(stream, mode));
}
SIM_EXPORT int cuStreamEndCapture(sim_stream *stream, sim_graph **out) {
  return SIM_LOCKED(sim_capture_end(stream, out));
}
SIM_EXPORT int cuGraphInstantiateWithFlags(sim_graph **out, sim_graph *graph, unsigned long long flags) {
  return flags ? SIM_NOT_SUPPORTED : IN_CONTEXT(sim_graph_instantiate(out, graph));
}
SIM_EXPORT int cuGraphLaunch(sim_graph *executable, sim_stream *stream) {
  return IN_CONTEXT(sim_graph_launch(executable, stream, current()));
}
SIM_EXPORT int cuGraphExecDestroy(sim_graph *executable) {
  return SIM_LOCKED(sim_graph_destroy(executable, SIM_EXECUTABLE));
}
SIM_EXPORT int cuGraphDestroy(sim_graph *graph) { return SIM_LOCKED(sim_graph_destroy(graph, SIM_GRAPH)); }
