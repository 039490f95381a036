// What the whole core shares: the description of the machine, the lock, the reasons for errors, and the register of
// live handles that turns a use after destruction into an error.
#include "sim.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
  sim_status status;
  char reason[384];
} failure;

sim_model sim_machine;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local failure latest;
static failure faults[SIM_MAX_DEVICES];
static void *handles;

sim_status sim_start(const sim_model *vendor) {
  if (!sim_machine.architecture) {
    sim_machine = *vendor;
    sim_machine.device_count = (int)sim_setting("KPL_SIM_DEVICES", 1, 0, SIM_MAX_DEVICES);
    sim_machine.resident_blocks = (int)sim_setting("KPL_SIM_RESIDENT", 6, 1, 128);
    sim_machine.memory = sim_setting("KPL_SIM_MEMORY", 1LL << 31, 0, 1LL << 36);
  }
  return sim_machine.device_count ? SIM_OK : SIM_NO_DEVICE;
}

void sim_lock(void) { pthread_mutex_lock(&lock); }

sim_status sim_unlock(sim_status status) {
  sim_close_memory();
  pthread_mutex_unlock(&lock);
  return status;
}

sim_status sim_check_device(int device) {
  if (!sim_machine.architecture) return SIM_NOT_INITIALISED;
  if (device < 0 || device >= sim_machine.device_count)
    return sim_fail(SIM_BAD_DEVICE, "there is no device %d", device);
  return SIM_OK;
}

sim_status sim_device_name(char *name, int bytes, int device) {
  SIM_TRY(sim_check_device(device));
  if (!name || bytes <= 0) return SIM_BAD_VALUE;
  snprintf(name, bytes, "simulated %s device", sim_machine.architecture);
  return SIM_OK;
}

sim_status sim_find_attribute(const sim_attribute *table, size_t count, int number, int *value) {
  for (size_t i = 0; i < count; i++) {
    if (table[i].number != number) continue;
    *value = table[i].value;
    return SIM_OK;
  }
  return sim_fail(SIM_BAD_VALUE, "attribute %d is not modelled", number);
}

sim_status sim_fail(sim_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(latest.reason, sizeof latest.reason, format, arguments);
  va_end(arguments);
  return latest.status = status;
}

static const char *status_name(sim_status status) {
  switch (status) {
  case SIM_OK: return "no error";
  case SIM_BAD_VALUE: return "invalid argument";
  case SIM_NO_MEMORY: return "out of memory";
  case SIM_NOT_INITIALISED: return "not initialised";
  case SIM_NO_DEVICE: return "no device";
  case SIM_BAD_DEVICE: return "invalid device";
  case SIM_BAD_IMAGE: return "invalid kernel image";
  case SIM_BAD_CONTEXT: return "invalid context";
  case SIM_WRONG_ARCHITECTURE: return "no binary for this device";
  case SIM_BAD_HANDLE: return "invalid handle";
  case SIM_BAD_STATE: return "illegal state";
  case SIM_NOT_FOUND: return "symbol not found";
  case SIM_NOT_READY: return "not ready";
  case SIM_BAD_ADDRESS: return "illegal memory access";
  case SIM_LAUNCH_FAILED: return "launch failure";
  case SIM_NOT_SUPPORTED: return "not supported";
  case SIM_CAPTURE_FORBIDS: return "not allowed during capture";
  case SIM_CAPTURE_SPOILED: return "an earlier error spoiled the capture";
  case SIM_CAPTURE_ISOLATED: return "a capture cannot depend on work outside it";
  case SIM_CAPTURED_EVENT: return "the event was recorded in a capture";
  }
  return "unknown error";
}

const char *sim_status_text(sim_status status) {
  static _Thread_local char text[512];
  if (status == SIM_OK || status != latest.status) return status_name(status);
  snprintf(text, sizeof text, "%s (simulator: %s)", status_name(status), latest.reason);
  return text;
}

void sim_set_fault(int device, sim_status status) {
  faults[device] = latest;
  faults[device].status = status;
}

sim_status sim_fault(int device) {
  if (faults[device].status != SIM_OK) latest = faults[device];
  return faults[device].status;
}

void *sim_zeroed(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) abort();
  return memory;
}

static int compare_addresses(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *sim_new(sim_kind kind, size_t bytes) {
  void *handle = sim_zeroed(bytes);
  *(sim_kind *)handle = kind;
  if (!tsearch(handle, &handles, compare_addresses)) abort();
  return handle;
}

void sim_delete(void *handle) {
  tdelete(handle, &handles, compare_addresses);
  free(handle);
}

sim_status sim_check(const void *handle, sim_kind kind) {
  static const char *const names[] = {"stream", "event", "pool", "module", "function", "graph", "executable graph"};
  if (handle && tfind(handle, &handles, compare_addresses) && *(const sim_kind *)handle == kind) return SIM_OK;
  sim_fail(SIM_BAD_HANDLE, "%p is not a live %s", handle, names[kind]);
  return SIM_BAD_HANDLE;
}
