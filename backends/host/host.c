// The serial and OpenMP back ends: opening the host, and loading compiled kernels. threads.c runs them.
#include "backends/host/host.h"
#include "backends/host/stacks.h"
#include "backends/host/threads.h"
#include "backends/maths.h"
#include "base/files.h"
#include "base/tunables.h"
#include "base/util.h"

#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// OpenMP's threads do not survive fork(), and the child would wait for them for ever. So a child works alone.
static atomic_bool forked;
static void note_fork(void) { forked = true; }
static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
bool host_has_forked(void) { return forked; }

static void name_processor(device *device) {
  snprintf(device->model, sizeof device->model, "CPU");
  FILE *facts = fopen("/proc/cpuinfo", "re");
  if (!facts) return;
  char line[256];
  while (fgets(line, sizeof line, facts))
    if (sscanf(line, "model name : %255[^\n]", device->model) == 1) break;
  fclose(facts);
}

static status open_host(const backend *backend, int threads, int index, device **result, error *error) {
  if (index > 0) return FAIL(error, UNAVAILABLE, "the host has only device 0");
  host_device *host = calloc(1, sizeof *host);
  if (!host) return OUT_OF_MEMORY(error);
  device *device = &host->device;
  *device = (struct device){.backend = backend, .processors = threads, .threads_each = 1, .shared_memory = 1 << 20};
  device->max_params_bytes = INT64_MAX;
  device->cache_bytes = OWN_CACHE_LEAST_BYTES;
#ifdef _SC_LEVEL2_CACHE_SIZE
  device->cache_bytes = clamp64(sysconf(_SC_LEVEL2_CACHE_SIZE), OWN_CACHE_LEAST_BYTES, OWN_CACHE_MOST_BYTES);
  device->shared_cache_bytes = max64(sysconf(_SC_LEVEL3_CACHE_SIZE), 0);
#endif
  name_processor(device);
  *result = device;
  return OK;
}

static status open_serial(int index, device **device, error *error) {
  return open_host(&serial_backend, 1, index, device, error);
}

static status open_openmp(int index, device **device, error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  return open_host(&openmp_backend, omp_get_max_threads(), index, device, error);
}

static void close_host(device *device) {
  unmap_idle(&((host_device *)device)->mappings);
  free(device);
}

// Loading from memory works where the cache and /tmp forbid execution, and no later change to a file can reach it.
static void *load_from_memory(const text *binary) {
  const int descriptor = memfd_create("kpl-kernel", MFD_CLOEXEC);
  if (descriptor < 0) return NULL;
  void *module = NULL;
  struct stat facts;
  if (write_all(descriptor, binary->data, binary->length) && fstat(descriptor, &facts) == 0) {
    // dlopen hands back an earlier library of the same name, and descriptors are reused. So spell the file's unique
    // inode number into the path, as steps that lead nowhere.
    char path[192] = "/proc/self/fd/", *end = path + strlen(path);
    for (ino_t bits = facts.st_ino; bits; bits >>= 1) end = stpcpy(end, bits & 1 ? "./" : "/");
    snprintf(end, 16, "%d", descriptor);
    module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  }
  close(descriptor);
  return module;
}

static status load(device *device, const text *binary, void **module, error *error) {
  TRY(stacks_admit(device, binary, error));
  *module = load_from_memory(binary);
  if (*module) return OK;
  temporary_folder folder;
  char path[PATH_MAX];
  if (!folder_make_temporary(&folder))
    return FAIL(error, IO_FAILED, "cannot make a temporary folder: %s", strerror(errno));
  status result;
  if (path_join(path, folder.path, "kernel.so") && file_write(path, binary->data, binary->length)) {
    *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    result = *module ? OK : FAIL(error, DEVICE_FAILED, "cannot load a compiled kernel: %s", dlerror());
  } else {
    result = FAIL(error, IO_FAILED, "cannot write in %s: %s", folder.path, strerror(errno));
  }
  folder_remove(&folder);
  return result;
}

static void *find(device *device, void *module, const char *name) {
  (void)device;
  return dlsym(module, name);
}

static void unload(device *device, void *module) {
  (void)device;
  dlclose(module);
}

#define HOST_MEMBERS                                                                                                   \
  .compiler = &host_compiler, .close = close_host, .queue_create = host_queue_create,                                  \
  .queue_destroy = host_queue_destroy, .allocate = host_allocate, .release = host_release, .load = load, .find = find, \
  .unload = unload, .launch = host_launch, .fft = &fftw, .blas = &openblas

const backend serial_backend = {.name = "serial", .tool_type = 0, .open = open_serial, HOST_MEMBERS};
const backend openmp_backend = {.name = "openmp", .tool_type = 1, .open = open_openmp, HOST_MEMBERS};
