// Takes a launch that has no kernel yet along the whole chain: signature, effects, schedule, source, binary, and last
// the loaded kernel. All but that last one are made in an arena, and dropped together.
//
// Compiling is most of a first run. So on a machine with spare cores, a small launch does not wait for the optimiser.
// It runs a quick build, which compiles sooner and gives the same bits, while a background job makes the
// optimised binary. A later launch swaps that in when it is ready, or waits for it if a quick build will not do. A
// quick build is never cached, and never reports a mistake: if it fails, the launch waits for the job, and reports what
// that found.
#include "src/launch/kernel.h"
#include "base/files.h"
#include "jit/accumulator.h"
#include "jit/cache.h"
#include "jit/generate.h"
#include "jit/passes/brevity.h"
#include "jit/passes/places.h"
#include "jit/prebuilt/variants.h"
#include "src/events.h"
#include "src/launch/report.h"
#include "src/launch/signature.h"
#include "src/launch/unloading.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// So many brief items take a quick build a few milliseconds at most, which is far less than the wait that it saves.
enum { MOST_QUICK_ITEMS = 1 << 16 };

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
  background_job *job; // set if `binary` is a quick build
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

// A graph keeps its kernels for good, and a tool times them.
static bool quick_build_will_do(const launch_state *state) {
  return state->count <= MOST_QUICK_ITEMS && !state->engine->recording && !state->engine->listened;
}

static bool wants_quick_build(const compilation *compilation) {
  const launch_state *state = compilation->state;
  const schedule *schedule = &compilation->schedule;
  if (!compilation->target.compiler->compile_quickly || compilation->is_extra || !quick_build_will_do(state))
    return false;
  return schedule->math == MATH_STRICT && !state->traits.team_size && !schedule->wide && is_brief(compilation->effects);
}

static bool compile_quickly(compilation *compilation) {
  const target *target = &compilation->target;
  text source = {0};
  generate_quick_source(&compilation->signature, compilation->effects, &compilation->schedule, target->compiler,
                        &source);
  const bool made =
      !source.failed && target->compiler->compile_quickly(target->machine, source.data, &compilation->binary);
  text_free(&source);
  return made;
}

// From the source to a binary, which may be a quick build.
static status obtain_binary(compilation *compilation, text *log) {
  kpl_engine *engine = compilation->state->engine;
  const char *folder = engine->settings.cache_dir, *source = compilation->source.data;
  const target *target = &compilation->target;
  const math_mode math = compilation->schedule.math;
  const bool hurries =
      background_is_allowed() && wants_quick_build(compilation) && cache_lacks(folder, target, math, source);
  background_job *job = hurries ? background_start(folder, target, math, source) : NULL;
  if (!job)
    return cache_compile(folder, target, math, source, &compilation->binary, &compilation->was_cached, log,
                         &engine->error);
  if (compile_quickly(compilation)) {
    compilation->job = job;
    return OK;
  }
  const status result = background_collect(job, &compilation->binary, log, &engine->error);
  background_free(job);
  return result;
}

// From the signature to the source, for the compilation's target.
static status write_source(compilation *compilation) {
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
  return compilation->source.failed ? NO_MEMORY_IN(engine) : OK;
}

// And on to a binary.
static status compile(compilation *compilation) {
  launch_state *state = compilation->state;
  kpl_engine *engine = state->engine;
  const signature *signature = &compilation->signature;
  TRY(write_source(compilation));
  if (engine->settings.dump_source) TRY(dump_source(compilation));

  text log = {0};
  status result = obtain_binary(compilation, &log);
  const target *extra = compilation->is_extra ? &compilation->target : NULL;
  if (result == BAD_SOURCE)
    result =
        report_compile_error(state, signature, compilation->effects, extra, text_string(&log), &compilation->arena);
  text_free(&log);
  return result == OK ? check_additions_are_read(state, signature, compilation->effects, &compilation->arena) : result;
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
  find_writes(&compilation->signature, effects, kernel->may_write);
  kernel->has_unseen_accesses = has_unseen_accesses(effects);
  bounds *bounds = &kernel->bounds;
  if (is_understood(effects)) *bounds = find_bounds(&compilation->signature, effects, &compilation->arena);
  bounds->accesses.items = copy_of(bounds->accesses.items, bounds->accesses.count * sizeof *bounds->accesses.items);
  bounds->reaches.items = copy_of(bounds->reaches.items, bounds->reaches.count * sizeof *bounds->reaches.items);
  bounds->entries.items = copy_of(bounds->entries.items, bounds->entries.count * sizeof *bounds->entries.items);
  const bool has_all =
      bounds->entries.items && bounds->accesses.items && bounds->reaches.items && !compilation->arena.failed;
  return has_all ? OK : NO_MEMORY_IN(compilation->state->engine);
}

static void hand_over_job(compilation *compilation, kernel *kernel) {
  kernel->job = compilation->job;
  compilation->job = NULL;
  kernel->optimised_batch = kernel->schedule.batch;
  kernel->schedule.batch = 1; // as in generate_quick_source
}

// A CPU's kernel has slots for each prebuilt function that it may call.
static void fill_slots(device *device, void *module) {
  for (const prebuilt_function *function = prebuilt_functions; function->slots; function++) {
    void *slots = device->backend->find(device, module, function->slots);
    if (slots) memcpy(slots, function->variants, sizeof function->variants);
  }
}

// A failure leaves the kernel as it was.
static status load(kernel *kernel, const text *binary, error *error) {
  device *device = kernel->device;
  const backend *backend = device->backend;
  void *module = NULL;
  TRY(backend->load(device, binary, &module, error));
  void *entry = backend->find(device, module, "kpl_main");
  void *finish = kernel->schedule.concludes ? backend->find(device, module, "kpl_finish") : NULL;
  void *round = kernel->schedule.sums ? backend->find(device, module, "kpl_round") : NULL;
  status result = OK;
  if (!entry || (!finish && kernel->schedule.concludes) || (!round && kernel->schedule.sums))
    result = FAIL(error, DEVICE_FAILED, "kernel '%s' was compiled, but has no entry point", kernel->first_label);
  else if (kernel->schedule.is_gpu)
    result = backend->static_shared_bytes(device, entry, &kernel->static_shared_bytes, error);
  if (result != OK) {
    backend->unload(device, module);
    return result;
  }
  if (!kernel->schedule.is_gpu) fill_slots(device, module);
  kernel->module = module;
  kernel->main = entry;
  kernel->finish = finish;
  kernel->round = round;
  return OK;
}

static target own_target(const launch_state *state) {
  const device *device = state->space->device;
  const compiler *compiler = device->backend->compiler;
  return (target){compiler, compiler->is_gpu ? device->architecture : host_compiler_command(state->engine)};
}

status write_kernel_source(launch_state *state, target *target, text *source) {
  compilation compilation = {.state = state, .target = own_target(state)};
  *target = compilation.target;
  if (table_find(&state->engine->kernels, kernel_key(state))) return OK;
  status result = make_signature(state, &compilation.arena, &compilation.signature);
  if (result == OK) result = write_source(&compilation);
  *source = compilation.source;
  arena_free(&compilation.arena);
  return result;
}

static status compile_and_load(compilation *compilation, kernel *kernel, bool *was_cached) {
  const kpl_engine *engine = compilation->state->engine;
  compilation->target = own_target(compilation->state);
  TRY(compile(compilation));
  *was_cached = compilation->was_cached;
  TRY(keep_facts(compilation, kernel));
  if (compilation->job) hand_over_job(compilation, kernel);
  TRY(space_explain(compilation->state->space, load(kernel, &compilation->binary, &compilation->state->engine->error)));
  if (!compilation->state->is_joined)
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
  if (kernel->old_module) kernel->device->backend->unload(kernel->device, kernel->old_module);
  background_free(kernel->job);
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
  if (!state->is_joined) event_begin(state->engine, &event);
  const status made = compile_and_load(compilation, kernel, &event.cached);
  if (!state->is_joined) event_end(state->engine, &event);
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
  background_free(compilation.job);
  text_free(&compilation.source);
  text_free(&compilation.binary);
  arena_free(&compilation.arena);
  if (result == OK) return keep(state, key, made);
  kernel_free(made);
  return result;
}

// Swaps a kernel's quick build for its optimised binary, and waits for that if it must.
static status finish_kernel(kernel *kernel, error *error) {
  void *quick = kernel->module;
  text binary = {0}, log = {0};
  status result = background_collect(kernel->job, &binary, &log, error);
  if (result == BAD_SOURCE)
    error_write(error, "cannot optimise kernel '%s':\n%s", kernel->first_label, text_string(&log));
  if (result == OK) result = load(kernel, &binary, error);
  text_free(&binary);
  text_free(&log);
  TRY(result);
  background_free(kernel->job);
  kernel->job = NULL;
  kernel->schedule.batch = kernel->optimised_batch;
  if (kernel->schedule.is_gpu)
    kernel->old_module = quick;
  else
    kernel->device->backend->unload(kernel->device, quick);
  return OK;
}

void finish_kernels(kpl_engine *engine) {
  if (!background_has_jobs()) return;
  error ignored;
  for (size_t n = 0; n < engine->kernels.capacity; n++) {
    kernel *kernel = engine->kernels.entries[n].value;
    if (kernel && kernel->job && !kernel->holds) finish_kernel(kernel, &ignored);
  }
}

status find_kernel(launch_state *state) {
  const digest key = kernel_key(state);
  state->kernel = table_find(&state->engine->kernels, key);
  if (!state->kernel) TRY(make_kernel(state, key));
  if (UNLIKELY(state->kernel->job) && (background_is_done(state->kernel->job) || !quick_build_will_do(state)))
    TRY(space_explain(state->space, finish_kernel(state->kernel, &state->engine->error)));
  state->kernel->last_used = ++state->engine->clock;
  return OK;
}
