// Allocations, copies, fills and launches. Each is checked when it is queued, and again when it runs, because by then
// a missing wait may have let its memory be freed.
#include "queue.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PARAMETER_ALIGNMENT = 16, PINNED_ALLOCATION = 1, DEVICE_LOCATION = 1 };

struct sim_pool {
  sim_kind kind;
  int device;
};

typedef struct {
  sim_task task;
  void *to;
  const void *from; // NULL when the bytes were staged
  size_t bytes;
  unsigned char value;
  char staged[];
} memory_task;

typedef struct {
  sim_task task;
  sim_launch launch;
  bool was_allocated[SIM_MAX_PARAMETERS];
  _Alignas(PARAMETER_ALIGNMENT) char parameters[];
} launch_task;

sim_status sim_allocate(void **out, size_t bytes, sim_space space, int device) {
  SIM_TRY(sim_fault(device));
  SIM_TRY(sim_check_no_capture("allocated memory"));
  return sim_map(out, bytes, space, device);
}

static sim_status check_start(const void *start, bool pinned) {
  const sim_allocation *found = sim_find(start);
  if (found && found->start == start && (found->space == SIM_PINNED_MEMORY) == pinned) return SIM_OK;
  return sim_fail(SIM_BAD_VALUE, "%p is not the start of a %s allocation", start, pinned ? "pinned" : "device");
}

sim_status sim_free(void *start, bool pinned) {
  if (!start) return SIM_OK;
  SIM_TRY(check_start(start, pinned));
  SIM_TRY(sim_check_no_capture("freed memory"));
  const int device = sim_find(start)->device;
  sim_device_finish(device);
  const sim_status status = sim_unmap(start);
  if (status != SIM_OK) sim_set_fault(device, status);
  return sim_fault(device);
}

sim_status sim_pool_create(sim_pool **out, const sim_pool_properties *properties) {
  if (!properties || properties->allocation_type != PINNED_ALLOCATION || properties->location_type != DEVICE_LOCATION)
    return sim_fail(SIM_BAD_VALUE, "a pool must be of the pinned type and on a device");
  SIM_TRY(sim_check_device(properties->device));
  *out = sim_new(SIM_POOL, sizeof **out);
  (*out)->device = properties->device;
  return SIM_OK;
}

sim_status sim_pool_destroy(sim_pool *pool) {
  SIM_TRY(sim_check(pool, SIM_POOL));
  sim_delete(pool);
  return SIM_OK;
}

sim_status sim_pool_allocate(void **out, size_t bytes, const sim_pool *pool, sim_stream *stream, int device) {
  SIM_TRY(sim_check(pool, SIM_POOL));
  SIM_TRY(sim_stream_resolve(&stream, device));
  SIM_TRY(sim_fault(pool->device));
  if (sim_stream_is_capturing(stream)) return sim_fail(SIM_NOT_SUPPORTED, "allocation in a graph is not modelled");
  *out = NULL;
  if (bytes == 0) return SIM_OK;
  if (sim_map(out, bytes, SIM_DEVICE_MEMORY, pool->device) != SIM_OK) {
    // A real pool would reuse what this stream has been told to free.
    SIM_TRY(sim_stream_finish(stream, device));
    SIM_TRY(sim_map(out, bytes, SIM_DEVICE_MEMORY, pool->device));
  }
  sim_mark_pooled(*out);
  return SIM_OK;
}

static sim_status run_free(sim_task *task) { return sim_unmap(((memory_task *)task)->to); }

sim_status sim_queue_free(void *start, sim_stream *stream, int device) {
  SIM_TRY(sim_stream_resolve(&stream, device));
  if (!start) return SIM_OK;
  SIM_TRY(check_start(start, false));
  if (sim_stream_is_capturing(stream)) return sim_fail(SIM_BAD_VALUE, "a graph cannot free what it did not allocate");
  memory_task *task = sim_task_new(sizeof *task, run_free);
  task->task.despite_fault = true;
  task->to = start;
  return sim_stream_push(stream, &task->task);
}

// Pageable memory passes, since its extent is unknown.
static sim_status check_range(const void *start, size_t bytes, sim_status failure) {
  if (start && sim_is_foreign(start)) return SIM_OK;
  const sim_allocation *found = sim_find(start);
  if (found && bytes <= found->bytes - ((const char *)start - found->start)) return SIM_OK;
  return sim_fail(failure, "the %zu bytes at %p are not within one live allocation", bytes, start);
}

static sim_status run_copy(sim_task *task) {
  const memory_task *copy = (memory_task *)task;
  const void *from = copy->from ? copy->from : copy->staged;
  SIM_TRY(check_range(copy->to, copy->bytes, SIM_BAD_ADDRESS));
  SIM_TRY(check_range(from, copy->bytes, SIM_BAD_ADDRESS));
  sim_open_memory(sim_find(copy->to));
  sim_open_memory(sim_find(from));
  memmove(copy->to, from, copy->bytes);
  return SIM_OK;
}

sim_status sim_queue_copy(void *to, const void *from, size_t bytes, sim_stream *stream, int device) {
  SIM_TRY(sim_stream_resolve(&stream, device));
  if (bytes == 0) return SIM_OK;
  SIM_TRY(check_range(to, bytes, SIM_BAD_VALUE));
  SIM_TRY(check_range(from, bytes, SIM_BAD_VALUE));
  // A copy to pageable memory waits, and one from it takes the bytes at once.
  const bool live = !sim_stream_is_capturing(stream);
  const bool blocks = live && sim_is_foreign(to), staged = live && !blocks && sim_is_foreign(from);
  memory_task *task = sim_task_new(sizeof *task + (staged ? bytes : 0), run_copy);
  task->to = to;
  task->from = staged ? NULL : from;
  task->bytes = bytes;
  if (staged) memcpy(task->staged, from, bytes);
  const sim_status status = sim_stream_push(stream, &task->task);
  return blocks ? sim_stream_finish(stream, device) : status;
}

static sim_status run_fill(sim_task *task) {
  const memory_task *fill = (memory_task *)task;
  SIM_TRY(check_range(fill->to, fill->bytes, SIM_BAD_ADDRESS));
  sim_open_memory(sim_find(fill->to));
  memset(fill->to, fill->value, fill->bytes);
  return SIM_OK;
}

sim_status sim_queue_fill(void *to, unsigned char value, size_t bytes, sim_stream *stream, int device) {
  SIM_TRY(sim_stream_resolve(&stream, device));
  if (bytes == 0) return SIM_OK;
  if (sim_is_foreign(to)) return sim_fail(SIM_BAD_VALUE, "the device cannot fill pageable memory");
  SIM_TRY(check_range(to, bytes, SIM_BAD_VALUE));
  memory_task *task = sim_task_new(sizeof *task, run_fill);
  task->to = to;
  task->value = value;
  task->bytes = bytes;
  return sim_stream_push(stream, &task->task);
}

static size_t slot_bytes(const struct sim_kernel *kernel, unsigned parameter) {
  return (kernel->parameter_bytes[parameter] + PARAMETER_ALIGNMENT - 1) & -(size_t)PARAMETER_ALIGNMENT;
}

static bool is_mapped(const char *address) {
  unsigned char resident;
  return mincore((void *)(address - (uintptr_t)address % sysconf(_SC_PAGESIZE)), 1, &resident) == 0;
}

// Refuses the pointers that would work here and fault on a GPU. Any other bad pointer faults when it is used.
static sim_status admit_pointer(const sim_function *function, unsigned index, const void *pointer, bool was_allocated) {
  const sim_allocation *found = sim_find(pointer);
  const char *problem = NULL;
  if (found && found->space == SIM_DEVICE_MEMORY && found->device != function->device)
    problem = "another device's memory";
  else if (!found && was_allocated)
    problem = "memory that was freed before the kernel ran";
  else if (pointer && sim_is_foreign(pointer) && is_mapped(pointer))
    problem = "pageable host memory";
  if (problem) return sim_fail(SIM_BAD_ADDRESS, "parameter %u of %s points to %s", index, function->name, problem);
  sim_open_memory(found);
  return SIM_OK;
}

static sim_status run_launch(sim_task *head) {
  launch_task *task = (launch_task *)head;
  const sim_function *function = task->launch.function;
  SIM_TRY(sim_check(function, SIM_FUNCTION));
  void *parameters[SIM_MAX_PARAMETERS];
  char *slot = task->parameters;
  for (unsigned i = 0; i < function->kernel->parameter_count; slot += slot_bytes(function->kernel, i++)) {
    parameters[i] = slot;
    if (function->kernel->is_pointer[i]) SIM_TRY(admit_pointer(function, i, *(void **)slot, task->was_allocated[i]));
  }
  return sim_run_grid(&task->launch, parameters);
}

sim_status sim_queue_launch(const sim_launch *launch, void **parameters, void **extra, sim_stream *stream, int device) {
  SIM_TRY(sim_stream_resolve(&stream, device));
  SIM_TRY(sim_check_launch(launch));
  const struct sim_kernel *kernel = launch->function->kernel;
  if (launch->function->device != sim_stream_device(stream))
    return sim_fail(SIM_BAD_HANDLE, "%s was loaded on another device than the stream's", launch->function->name);
  if (extra || (kernel->parameter_count && !parameters))
    return sim_fail(SIM_BAD_VALUE, "parameters must come as an array of pointers");

  size_t bytes = 0;
  for (unsigned i = 0; i < kernel->parameter_count; i++) bytes += slot_bytes(kernel, i);
  launch_task *task = sim_task_new(sizeof *task + bytes, run_launch);
  task->launch = *launch;
  char *slot = task->parameters;
  for (unsigned i = 0; i < kernel->parameter_count; slot += slot_bytes(kernel, i++)) {
    memcpy(slot, parameters[i], kernel->parameter_bytes[i]);
    task->was_allocated[i] = kernel->is_pointer[i] && sim_find(*(void **)slot);
  }
  return sim_stream_push(stream, &task->task);
}
