// Opening devices, choosing the default one, making instances, and waiting for them.
#include "base/tunables.h"
#include "src/data/hazards.h"
#include "src/data/view.h"
#include "src/events.h"
#include "src/launch/fault.h"
#include "src/launch/kernel.h"
#include "src/launch/recall.h"
#include "src/node.h"

#include <stdio.h>
#include <stdlib.h>

const backend *const all_backends[BACKEND_COUNT] = {&serial_backend, &openmp_backend, &cuda_backend, &hip_backend};

const backend *backend_named(const char *name, size_t length) {
  for (int n = 0; n < BACKEND_COUNT; n++)
    if (strlen(all_backends[n]->name) == length && memcmp(all_backends[n]->name, name, length) == 0)
      return all_backends[n];
  return NULL;
}

void spaces_refresh(kpl_engine *engine) {
  for (kpl_space *space = engine->instances; space; space = space->next)
    if (space->backend == &openmp_backend)
      space->facts.concurrency = engine->settings.threads ? engine->settings.threads : space->device->processors;
}

// The C library reports one socket's cache. On some processors that is the sum of parts, of which a core reaches one.
int64_t space_cache_bytes(const kpl_space *space) {
  const int64_t threads = space->facts.concurrency;
  const int64_t least = max64(SHARED_CACHE_MOST_EACH, SHARED_CACHE_LEAST_EACH * threads);
  return clamp64(space->device->shared_cache_bytes, least, SHARED_CACHE_MOST_EACH * threads);
}

static void space_destroy(void *pointer) {
  kpl_space *space = pointer;
  kpl_engine *engine = space->object.engine;
  space_drain(space, NULL);
  allocations_forget(engine, space);
  kpl_release(space->blas);
  for (int role = 0; role < WORKSPACE_COUNT; role++) kpl_release(space->workspaces[role].allocation);
  kpl_space **link = &engine->instances;
  while (*link != space) link = &(*link)->next;
  *link = space->next;
  if (space->queue) space->backend->queue_destroy(space->queue);
  free(space->recent_launches);
  if (space->root == space) space->backend->close(space->device);
}

// With no `root`, it makes a default instance, which takes over the device whether or not it succeeds.
static status instance_create(kpl_engine *engine, device *device, kpl_space *root, void *const *stream,
                              kpl_space **result) {
  const backend *backend = device->backend;
  kpl_space *space = object_create(engine, sizeof *space, space_destroy);
  if (!space) {
    if (!root) backend->close(device);
    return NO_MEMORY_IN(engine);
  }
  space->backend = backend;
  space->device = device;
  space->root = root ? root : space;
  space->next = engine->instances;
  engine->instances = space;
  if (!root) space->recent_launches = recent_launches_create();
  const status made = space->root->recent_launches
                          ? backend->queue_create(device, stream, &space->queue, &engine->error)
                          : NO_MEMORY_IN(engine);
  if (made != OK) {
    space->queue = NULL;
    kpl_release(space);
    return made;
  }
  enum { INSTANCE_BITS = 17 };
  if (root) engine->last_instance_id++;
  if (engine->last_instance_id == 1 << INSTANCE_BITS) engine->last_instance_id = 2;
  const uint32_t id = root ? engine->last_instance_id : 1;
  snprintf(space->name, sizeof space->name, device->index ? "%s:%d" : "%s", backend->name, device->index);
  space->facts = (kpl_space_facts){
      .name = space->name,
      .is_gpu = backend->compiler->is_gpu,
      .device = device->index,
      .concurrency = (int64_t)device->processors * device->threads_each,
      .device_id = (uint32_t)backend->tool_type << 24 | (uint32_t)device->index << INSTANCE_BITS | id,
      .instance_id = id,
      .stream = space->queue->stream,
  };
  spaces_refresh(engine);
  *result = space;
  return OK;
}

static kpl_space *find_open(const kpl_engine *engine, const backend *backend, int index) {
  for (int n = 0; n < engine->space_count; n++)
    if (engine->spaces[n]->backend == backend && engine->spaces[n]->device->index == index) return engine->spaces[n];
  return NULL;
}

// `index` as the back end takes it.
static status space_open(kpl_engine *engine, const backend *backend, int index, kpl_space **space) {
  *space = find_open(engine, backend, index == -1 ? 0 : index);
  if (*space) return OK;
  if (engine->space_count == MAX_DEVICES) return REFUSE(engine, "cannot open more than %d devices", MAX_DEVICES);
  device *device;
  TRY(backend->open(index, &device, &engine->error));
  *space = find_open(engine, backend, device->index);
  if (*space) {
    backend->close(device);
    return OK;
  }
  if (backend == &openmp_backend) device->processors = node_threads(device->processors, "");
  TRY(instance_create(engine, device, NULL, NULL, space));
  engine->spaces[engine->space_count++] = *space;
  return OK;
}

static int own_device(const backend *backend) { return backend->compiler->is_gpu ? -1 - node_rank() : 0; }

status space_working(kpl_engine *engine, const backend *backend, kpl_space **space) {
  TRY(space_open(engine, backend, own_device(backend), space));
  if (!backend->compiler->is_gpu) return OK;
  text identity = {0};
  const status found = backend->compiler->identify((*space)->device->architecture, &identity, &engine->error);
  text_free(&identity);
  return found;
}

// A name with no device number means device 0, except for the default space, which takes this rank's device.
static status space_named(kpl_engine *engine, const char *name, bool is_default, kpl_space **space) {
  const size_t length = strcspn(name, ":");
  const backend *backend = backend_named(name, length);
  char *end = NULL;
  const long index = name[length] && is_digit(name[length + 1]) ? strtol(name + length + 1, &end, 10) : 0;
  if (!backend || (name[length] && (!end || *end || index > 127)))
    return REFUSE(engine, "unknown space '%s'; the spaces are serial, openmp, cuda and hip, or cuda:1 and so on", name);
  const status result = space_open(engine, backend, is_default && !end ? own_device(backend) : (int)index, space);
  return result == OK ? OK
                      : FAIL(&engine->error, result, "space '%s' is not available: %s", name, engine->error.message);
}

static status choose_default(kpl_engine *engine, kpl_space **space) {
  if (engine->settings.space) return space_named(engine, engine->settings.space, true, space);
  if (space_working(engine, &cuda_backend, space) == OK || space_working(engine, &hip_backend, space) == OK) return OK;
  return space_open(engine, &openmp_backend, 0, space);
}

status space_or_default(kpl_engine *engine, kpl_space **space) {
  if (*space) return (*space)->object.engine == engine ? OK : REFUSE(engine, "the space belongs to another engine");
  if (!engine->default_space) {
    kpl_space *chosen;
    TRY(choose_default(engine, &chosen));
    engine->default_space = chosen;
  }
  *space = engine->default_space;
  return OK;
}

status space_for_host(kpl_engine *engine, kpl_space **space) {
  *space = NULL;
  TRY(space_or_default(engine, space));
  return (*space)->facts.is_gpu ? space_open(engine, &openmp_backend, 0, space) : OK;
}

kpl_status kpl_space_get(kpl_engine *engine, const char *name, kpl_space **space) {
  *space = NULL;
  return name ? space_named(engine, name, false, space) : space_or_default(engine, space);
}

kpl_status kpl_space_list(kpl_engine *engine, kpl_space *const **spaces, int *count) {
  *spaces = engine->working;
  *count = 0;
  for (int n = 0; n < BACKEND_COUNT; n++) {
    const status result = space_working(engine, all_backends[n], &engine->working[*count]);
    if (result == NO_MEMORY) return result;
    *count += result == OK;
  }
  return OK;
}

kpl_status kpl_instance_create(kpl_engine *engine, kpl_space *like, void *const *stream, kpl_space **space) {
  TRY(space_or_default(engine, &like));
  return instance_create(engine, like->device, like->root, stream, space);
}

const kpl_space_facts *kpl_space_describe(const kpl_space *space) { return &space->facts; }

bool kpl_has_gpu_instances(const kpl_engine *engine) {
  for (const kpl_space *space = engine->instances; space; space = space->next)
    if (space->facts.is_gpu && space != space->root) return true;
  return false;
}

status space_drain(kpl_space *space, const volatile uint32_t *flag) {
  if (!space->backend->wait || !space->queue) return OK;
  kpl_engine *engine = space->object.engine;
  const char *running = engine->running;
  if (engine->recent_count) engine->running = engine->recent[(engine->recent_count - 1) % RECENT_KERNELS];
  const status waited = space->backend->wait(space->queue, flag, space->ticket, &engine->error);
  engine->running = running;
  TRY(space_explain(space, waited));
  space->finished = space->issued;
  return UNLIKELY(space->workspaces[WORK_FAULT].data && !engine->closing) ? collect_late_fault(space) : OK;
}

status space_wait(kpl_space *space, const volatile uint32_t *flag) {
  TRY(space_drain(space, flag));
  return UNLIKELY(space->object.engine->late_failure.length) ? report_late_failure(space->object.engine) : OK;
}

status space_explain(kpl_space *space, status result) {
  kpl_engine *engine = space->object.engine;
  if (result != DEVICE_FAILED || !space->device->kernel_crashed || !engine->recent_count) return result;
  error *error = &engine->error;
  error_write(error, "%s\nThe latest kernels, newest first:", error->message);
  for (unsigned n = 1; n <= RECENT_KERNELS && n <= engine->recent_count; n++)
    error_write(error, "%s%s '%s'", error->message, n > 1 ? "," : "",
                engine->recent[(engine->recent_count - n) % RECENT_KERNELS]);
  return FAIL(error, result, "%s. %s", error->message,
              engine->settings.checked ? "The indices of views were checked, so look for a bad pointer, an index "
                                         "beyond a local array, or deep recursion."
                                       : "If one of them has a bad index, --checked will find it.");
}

status space_fence(kpl_space *space, const char *label, const volatile uint32_t *flag) {
  kpl_engine *engine = space->object.engine;
  if (!listening(engine, KPL_FENCES)) return space_wait(space, flag);
  kpl_event event = {.kind = KPL_BEGIN_FENCE, .name = label, .device_id = space->facts.device_id, .space = space};
  event_begin(engine, &event);
  // A listener may have queued work behind the kernel that sets the flag.
  const status result = space_wait(space, NULL);
  event_end(engine, &event);
  return result;
}

static status fence_backend(kpl_engine *engine, const backend *backend, const char *label) {
  kpl_space *root = NULL;
  for (int n = engine->space_count - 1; n >= 0; n--)
    if (engine->spaces[n]->backend == backend) root = engine->spaces[n];
  if (!root) return OK;
  kpl_event event = {
      .kind = KPL_BEGIN_FENCE, .name = label, .device_id = (uint32_t)backend->tool_type << 24, .space = root};
  const bool heard = listening(engine, KPL_FENCES);
  if (heard) event_begin(engine, &event);
  status result = OK;
  for (kpl_space *space = engine->instances; space && result == OK; space = space->next)
    if (space->backend == backend) result = space_wait(space, NULL);
  if (heard) event_end(engine, &event);
  return result;
}

void kpl_finish_compiling(kpl_engine *engine) { finish_kernels(engine); }

kpl_status kpl_fence(kpl_engine *engine, kpl_space *space, const char *label) {
  TRY(engine_forbid_recording(engine, "fence"));
  finish_kernels(engine);
  const bool global = !space;
  if (!label || !*label) label = global ? "kpl: Unnamed Global Fence" : "kpl: Unnamed Instance Fence";
  TRY(space_or_default(engine, &space));
  if (!global) return space_fence(space, label, NULL);
  for (int n = 0; n < BACKEND_COUNT; n++) TRY(fence_backend(engine, all_backends[n], label));
  return OK;
}
