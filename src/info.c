// The report of what works on this machine, and why the rest does not.
#include "backends/maths.h"
#include "jit/cache.h"
#include "src/io/io.h"
#include "src/space.h"

#include <inttypes.h>

static void describe_space(kpl_engine *engine, const backend *backend, text *report) {
  kpl_space *space;
  text_printf(report, "  %-8s", backend->name);
  if (space_working(engine, backend, &space) != OK)
    text_printf(report, "not available: %s\n", engine->error.message);
  else if (space->facts.is_gpu)
    text_printf(report, "%s, %s, %d multiprocessors\n", space->device->model, space->device->architecture,
                space->device->processors);
  else
    text_printf(report, "%s, %" PRId64 " thread%s\n", space->device->model, space->facts.concurrency,
                space->facts.concurrency == 1 ? "" : "s");
}

static void describe_compiler(kpl_engine *engine, const compiler *compiler, text *report) {
  text_printf(report, "  %-8s", compiler->name);
  if (compiler->identify(compiler->is_gpu ? "" : host_compiler_command(engine), report, &engine->error) != OK)
    text_printf(report, "not available: %s", engine->error.message);
  text_put(report, "\n");
}

static void describe_library(kpl_engine *engine, library *library, text *report) {
  text_printf(report, "  %-10s", library->title);
  if (library_open(library, &engine->error) == OK)
    text_printf(report, "%s\n", library_path(library));
  else
    text_printf(report, "not available: %s\n", engine->error.message);
}

// A GPU's libraries are large, so they are opened only where the GPU works.
static void describe_libraries(kpl_engine *engine, text *report) {
  text_put(report, "Libraries:\n");
  describe_library(engine, &hdf5_library, report);
  describe_library(engine, &zip_library, report);
  for (int n = 1; n < BACKEND_COUNT; n++) {
    const backend *backend = all_backends[n];
    if (space_working(engine, backend, &(kpl_space *){NULL}) != OK) continue;
    describe_library(engine, backend->fft->library, report);
    describe_library(engine, backend->blas->library, report);
  }
}

kpl_status kpl_info(kpl_engine *engine, const char **result) {
  text *report = &engine->reply;
  text_free(report);
  kpl_space *space = NULL;
  const bool has_default = space_or_default(engine, &space) == OK;
  text_printf(report, "kpl %s\nDefault space: %s\nSpaces:\n", kpl_version(),
              has_default ? space->name : engine->error.message);
  for (int n = 0; n < BACKEND_COUNT; n++) describe_space(engine, all_backends[n], report);
  text_put(report, "          HIP is compiled and simulated, but has not run on AMD hardware.\nCompilers:\n");
  for (int n = 1; n < BACKEND_COUNT; n++) describe_compiler(engine, all_backends[n]->compiler, report);
  describe_libraries(engine, report);
  text_put(report, "Cache: ");
  cache_describe(engine->settings.cache_dir, report);
  if (report->failed) return NO_MEMORY_IN(engine);
  if (report->data[report->length - 1] != '\n') text_put(report, "\n");
  *result = report->data;
  return OK;
}
