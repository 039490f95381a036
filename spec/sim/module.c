// Loads the stand-in compiler's images, finds their kernels, and holds a launch to the device's limits.
#include "sim.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { POINTER_SLOT = 16 }; // what the pointer to dynamic shared memory may take of the segment, with padding

struct sim_module {
  sim_kind kind;
  int device;
  void *library;
  size_t segment_bytes, kernel_count;
  sim_function *functions;
};

static size_t thread_local_bytes(const char *object) {
  ElfW(Ehdr) file;
  memcpy(&file, object, sizeof file);
  for (size_t i = 0; i < file.e_phnum; i++) {
    ElfW(Phdr) segment;
    memcpy(&segment, object + file.e_phoff + i * file.e_phentsize, sizeof segment);
    if (segment.p_type == PT_TLS) return segment.p_memsz;
  }
  return 0;
}

static sim_status open_object(void **library, const char *object, size_t bytes) {
  // The loader takes two objects of one name for the same, even after the first file is gone.
  static unsigned long serial;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/kpl-sim-%lu-XXXXXX", sim_temporary_folder(), serial++);
  const int file = mkstemp(path);
  if (file < 0) return sim_fail(SIM_BAD_IMAGE, "cannot make a file in %s", sim_temporary_folder());
  const bool written = write(file, object, bytes) == (ssize_t)bytes;
  close(file);
  *library = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
  if (!sim_debugging()) unlink(path); // a debugger reads symbols from the file
  return *library ? SIM_OK : sim_fail(SIM_BAD_IMAGE, "%s", written ? dlerror() : "cannot write the module");
}

// Code for compute_80 stands for PTX, which sm_80 and every later device can run.
static bool can_run(const char *architecture) {
  if (strncmp(architecture, "compute_", 8) != 0) return strcmp(architecture, sim_machine.architecture) == 0;
  return strtol(architecture + 8, NULL, 10) <= strtol(sim_machine.architecture + strlen("sm_"), NULL, 10);
}

sim_status sim_module_load(sim_module **out, const void *image, int device) {
  SIM_TRY(sim_fault(device));
  if (!image || strncmp(image, SIM_IMAGE_MAGIC, sizeof SIM_IMAGE_MAGIC) != 0)
    return sim_fail(SIM_BAD_IMAGE, "this version of the simulator did not compile the image");
  sim_image header;
  memcpy(&header, image, sizeof header);
  if (!can_run(header.architecture))
    return sim_fail(SIM_WRONG_ARCHITECTURE, "compiled for %s, not %s", header.architecture, sim_machine.architecture);
  const char *object = (const char *)image + sizeof header;
  void *library = NULL;
  SIM_TRY(open_object(&library, object, header.object_bytes));
  *out = sim_new(SIM_MODULE, sizeof **out);
  **out = (sim_module){SIM_MODULE, device, library, thread_local_bytes(object), header.kernel_count, NULL};
  return SIM_OK;
}

sim_status sim_module_unload(sim_module *module) {
  SIM_TRY(sim_check(module, SIM_MODULE));
  const sim_status status = sim_device_finish(module->device);
  for (sim_function *function = module->functions, *next; function; function = next) {
    next = function->next;
    sim_delete(function);
  }
  dlclose(module->library);
  sim_delete(module);
  return status;
}

sim_status sim_module_function(sim_function **out, sim_module *module, const char *name) {
  SIM_TRY(sim_check(module, SIM_MODULE));
  for (*out = module->functions; *out; *out = (*out)->next)
    if (strcmp((*out)->name, name) == 0) return SIM_OK;
  char symbol[256];
  snprintf(symbol, sizeof symbol, "__sim_kernel_%s", name);
  const struct sim_kernel *kernel = dlsym(module->library, symbol);
  if (!kernel) return sim_fail(SIM_NOT_FOUND, "the source has no line \"// entry: %s\"", name);

  // Shared variables can be charged to a kernel only when it is alone in its module.
  const bool known = module->kernel_count == 1 && module->segment_bytes > POINTER_SLOT;
  const size_t static_shared = known ? module->segment_bytes - POINTER_SLOT : 0;
  if (static_shared > sim_machine.default_shared)
    return sim_fail(SIM_BAD_IMAGE, "%s has %zu bytes of static shared memory", name, static_shared);

  const size_t name_bytes = strlen(name) + 1;
  sim_function *function = sim_new(SIM_FUNCTION, sizeof *function + name_bytes);
  function->device = module->device;
  function->kernel = kernel;
  function->port = dlsym(module->library, "__sim_port");
  function->segment_bytes = module->segment_bytes;
  function->static_shared = static_shared;
  function->max_dynamic_shared = sim_machine.default_shared - static_shared;
  function->next = module->functions;
  memcpy(function->name, name, name_bytes);
  *out = module->functions = function;
  return SIM_OK;
}

sim_status sim_allow_shared(sim_function *function, int bytes) {
  SIM_TRY(sim_check(function, SIM_FUNCTION));
  if (bytes < 0 || bytes + function->static_shared > sim_machine.max_shared)
    return sim_fail(SIM_BAD_VALUE, "%s cannot have %d bytes of dynamic shared memory", function->name, bytes);
  function->max_dynamic_shared = bytes;
  return SIM_OK;
}

sim_status sim_function_attribute(int *value, int attribute, const sim_function *function) {
  enum { STATIC_SHARED = 1 };
  SIM_TRY(sim_check(function, SIM_FUNCTION));
  return sim_find_attribute(&(sim_attribute){STATIC_SHARED, (int)function->static_shared}, 1, attribute, value);
}

static bool within(struct sim_index size, struct sim_index limit) {
  return size.x && size.y && size.z && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

sim_status sim_check_launch(const sim_launch *launch) {
  const sim_function *function = launch->function;
  SIM_TRY(sim_check(function, SIM_FUNCTION));
  const struct sim_index grid = launch->grid, block = launch->block;
  const unsigned bound = function->kernel->max_threads;
  const unsigned max_threads = bound && bound < SIM_MAX_THREADS ? bound : SIM_MAX_THREADS;
  if (!within(block, sim_machine.max_block) || block.x * block.y * block.z > max_threads)
    return sim_fail(SIM_BAD_VALUE, "%s cannot have blocks of %u x %u x %u; its limit is %u threads", function->name,
                    block.x, block.y, block.z, max_threads);
  const uint64_t most = sim_machine.max_grid_threads;
  if (!within(grid, sim_machine.max_grid) || grid.x > most / block.x || grid.y > most / block.y ||
      grid.z > most / block.z)
    return sim_fail(SIM_BAD_VALUE, "%s cannot have a grid of %u x %u x %u", function->name, grid.x, grid.y, grid.z);
  if (launch->shared_bytes > function->max_dynamic_shared)
    return sim_fail(SIM_BAD_VALUE, "%s is allowed %zu bytes of dynamic shared memory, not %zu", function->name,
                    function->max_dynamic_shared, launch->shared_bytes);
  return SIM_OK;
}
