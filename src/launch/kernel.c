// Takes a launch that has no kernel yet along the whole chain: signature, effects, schedule, source, binary, and last
// the loaded kernel. All but that last one are made in an arena, and dropped together.
#include "src/launch/kernel.h"
#include "base/files.h"
#include "jit/accumulator.h"
#include "jit/cache.h"
#include "jit/generate.h"
#include "src/events.h"
#include "src/launch/report.h"
#include "src/launch/signature.h"
#include "src/launch/unloading.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct compilation {
  launch_state *state;
  arena arena;
  signature signature;
  target target;
  bool is_extra; // the target is one of also_compile
  const effects *effects;
  schedule schedule;
  text source, binary;
  bool was_cached;
} compilation;

static status dump_source(const compilation *compilation) {
  kpl_engine *engine = compilation->state->engine;
  const compiler *compiler = compilation->target.compiler;
  const text *source = &compilation->source;
  const char *folder = engine->settings.dump_source;
  const char *label = launch_label(compilation->state), *slash = strrchr(label, '/');
  const char *extension = !compiler->is_gpu ? "c" : compiler == cuda_backend.compiler ? "cu" : "hip";
  char name[128], path[PATH_MAX];
  const int length = snprintf(name, 64, "%.60s", slash ? slash + 1 : label);
  for (int n = 0; n < length; n++)
    if (!is_letter(name[n]) && !is_digit(name[n])) name[n] = '_';
  snprintf(name + length, 64, "-%012" PRIx64 ".%s", digest_of(source->data, source->length).low >> 16, extension);
  if (folder_make(folder, 0777) && path_join(path, folder, name) && file_write(path, source->data, source->length))
    return OK;
  return FAIL(&engine->error, IO_FAILED, "cannot keep the generated source in %s: %s", folder, strerror(errno));
}

// From the signature to a binary, for the compilation's target.
static status compile(compilation *compilation) {
  launch_state *state = compilation->state;
  kpl_engine *engine = state->engine;
  const signature *signature = &compilation->signature;
  const compiler *compiler = compilation->target.compiler;
  const int64_t shared_memory = on_gpu(state) ? state->space->device->shared_memory : 0;
  text_truncate(&compilation->source, 0);
  text_truncate(&compilation->binary, 0);

  compilation->effects = effects_of(signature, compiler->is_gpu, &compilation->arena);
  if (compilation->arena.failed) return NO_MEMORY_IN(engine);
  if (compilation->effects->is_refused) return report_limit(state, signature, compilation->effects);
  compilation->schedule = choose_schedule(signature, compilation->effects, state->traversal, compiler->is_gpu,
                                          shared_memory, &compilation->arena);
  if (compilation->arena.failed) return NO_MEMORY_IN(engine);
  generate_source(signature, compilation->effects, &compilation->schedule, compiler, &compilation->source);
  if (compilation->source.failed) return NO_MEMORY_IN(engine);
  if (engine->settings.dump_source) TRY(dump_source(compilation));

  text log = {0};
  status result =
      cache_compile(engine->settings.cache_dir, &compilation->target, compilation->schedule.math,
                    compilation->source.data, &compilation->binary, &compilation->was_cached, &log, &engine->error);
  const target *extra = compilation->is_extra ? &compilation->target : NULL;
  if (result == BAD_SOURCE)
    result =
        report_compile_error(state, signature, compilation->effects, extra, text_string(&log), &compilation->arena);
  text_free(&log);
  return result == OK ? check_scatters_are_read(state, signature, compilation->effects, &compilation->arena) : result;
}

static void *copy_of(const void *items, size_t bytes) {
  void *copy = malloc(bytes + 1);
  return copy && bytes ? memcpy(copy, items, bytes) : copy;
}

// Copies what launches need out of the arena.
static status keep_facts(compilation *compilation, kernel *kernel) {
  const effects *effects = compilation->effects;
  kernel->schedule = compilation->schedule;
  kernel->schedule.streaming = NULL;
  kernel->schedule.staging = NULL;
  kernel->schedule.jam = NULL;
  kernel->prints = effects->prints;
  kernel->erases = reaches(effects, "kpl_map_erase");
  for (int n = 0; effects->syntax && n < compilation->signature.parameters.count; n++)
    kernel->assigns[n] = effects->arguments[n].is_assigned;
  bounds *bounds = &kernel->bounds;
  if (is_understood(effects)) *bounds = find_bounds(&compilation->signature, effects, &compilation->arena);
  bounds->accesses.items = copy_of(bounds->accesses.items, bounds->accesses.count * sizeof *bounds->accesses.items);
  bounds->reaches.items = copy_of(bounds->reaches.items, bounds->reaches.count * sizeof *bounds->reaches.items);
  bounds->entries.items = copy_of(bounds->entries.items, bounds->entries.count * sizeof *bounds->entries.items);
  const bool has_all =
      bounds->entries.items && bounds->accesses.items && bounds->reaches.items && !compilation->arena.failed;
  return has_all ? OK : NO_MEMORY_IN(compilation->state->engine);
}

static status load(const compilation *compilation, kernel *kernel) {
  launch_state *state = compilation->state;
  const backend *backend = state->space->backend;
  error *error = &state->engine->error;
  void *module = NULL;
  TRY(space_explain(state->space, backend->load(kernel->device, &compilation->binary, &module, error)));
  kernel->module = module;
  kernel->main = backend->find(kernel->device, module, "kpl_main");
  if (kernel->schedule.concludes) kernel->finish = backend->find(kernel->device, module, "kpl_finish");
  if (!kernel->main || (!kernel->finish && kernel->schedule.concludes))
    return FAIL(error, DEVICE_FAILED, "kernel '%s' was compiled, but has no entry point", launch_label(state));
  return on_gpu(state) ? backend->static_shared_bytes(kernel->device, kernel->main, &kernel->static_shared_bytes, error)
                       : OK;
}

static status compile_and_load(compilation *compilation, kernel *kernel, bool *was_cached) {
  const kpl_engine *engine = compilation->state->engine;
  const compiler *compiler = kernel->device->backend->compiler;
  compilation->target =
      (target){compiler, compiler->is_gpu ? kernel->device->architecture : host_compiler_command(engine)};
  TRY(compile(compilation));
  *was_cached = compilation->was_cached;
  TRY(keep_facts(compilation, kernel));
  TRY(load(compilation, kernel));
  TRY(report_findings(compilation->state, &compilation->signature, compilation->effects, &compilation->schedule,
                      &compilation->arena));
  compilation->is_extra = true;
  for (int n = 0; n < engine->settings.also_count; n++) {
    compilation->target = (target){engine->settings.also[n].compiler, engine->settings.also[n].machine};
    TRY(compile(compilation));
  }
  return OK;
}

void kernel_free(void *pointer) {
  kernel *kernel = pointer;
  if (!kernel) return;
  if (kernel->module) kernel->device->backend->unload(kernel->device, kernel->module);
  table_free(&kernel->origins, free);
  free(kernel->bounds.accesses.items);
  free(kernel->bounds.reaches.items);
  free(kernel->bounds.entries.items);
  free(kernel);
}

// After a failure, the caller frees `*result`.
static status build(compilation *compilation, kernel **result) {
  launch_state *state = compilation->state;
  const signature *signature = &compilation->signature;
  TRY(make_signature(state, &compilation->arena, &compilation->signature));
  kernel *kernel = calloc(1, sizeof *kernel + signature->pieces.count * sizeof *kernel->pieces);
  if (!kernel) return NO_MEMORY_IN(state->engine);
  *result = kernel;
  kernel->device = state->space->device;
  kernel->traits = state->traits;
  kernel->parts = count_parts(signature);
  snprintf(kernel->first_label, sizeof kernel->first_label, "%.127s", launch_label(state));
  FOR_EACH (piece, signature->pieces) kernel->pieces[kernel->piece_count++] = *piece;

  kpl_event event = {.kind = KPL_BEGIN_COMPILE, .name = launch_label(state)};
  event_begin(state->engine, &event);
  const status made = compile_and_load(compilation, kernel, &event.cached);
  event_end(state->engine, &event);
  return made;
}

// Takes over `made`. A listener may have launched this very kernel while it was being compiled.
static status keep(launch_state *state, digest key, kernel *made) {
  table *kernels = &state->engine->kernels;
  state->kernel = table_find(kernels, key);
  if (!state->kernel && table_insert(kernels, key, made)) {
    state->kernel = made;
    return OK;
  }
  kernel_free(made);
  return state->kernel ? OK : NO_MEMORY_IN(state->engine);
}

static status make_kernel(launch_state *state, digest key) {
  TRY(unload_idle_kernels(state->engine));
  compilation compilation = {.state = state};
  kernel *made = NULL;
  const status result = build(&compilation, &made);
  text_free(&compilation.source);
  text_free(&compilation.binary);
  arena_free(&compilation.arena);
  if (result == OK) return keep(state, key, made);
  kernel_free(made);
  return result;
}

status find_kernel(launch_state *state) {
  const digest key = kernel_key(state);
  state->kernel = table_find(&state->engine->kernels, key);
  if (!state->kernel) TRY(make_kernel(state, key));
  state->kernel->last_used = ++state->engine->clock;
  return OK;
}
