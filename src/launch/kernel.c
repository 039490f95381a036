// The cold path of a launch: checks its names, describes it to the generator, and turns the source into a kernel.
#include "src/launch/kernel.h"
#include "base/files.h"
#include "jit/cache.h"
#include "src/algo/structs.h"
#include "src/data/type.h"
#include "src/events.h"
#include "src/launch/hints.h"
#include "src/launch/plan.h"
#include "src/launch/reducer.h"
#include "src/names.h"
#include "src/source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// A recipe and what it points to. The texts serve as growing arrays.
typedef struct plot {
  recipe recipe;
  binding bindings[KPL_MAX_ARGS];
  text libraries, snippets, folds, refs, fields;
} plot;

#define ITEMS_OF(list, type) ((int)((list).length / sizeof(type)))

static void plot_free(plot *plot) {
  for (int n = 0; n < ITEMS_OF(plot->folds, fold); n++) text_free(&((fold *)plot->folds.data)[n].path);
  text *const lists[] = {&plot->libraries, &plot->snippets, &plot->folds, &plot->refs, &plot->fields};
  for (int n = 0; n < COUNT_OF(lists); n++) text_free(lists[n]);
  survey_free(&plot->recipe.survey);
  free(plot);
}

static c_type c_type_of(const kpl_type *type) {
  const char *c_name = type_of(type)->c_name;
  const bool is_integer = type->kind == KPL_SIGNED || type->kind == KPL_UNSIGNED;
  return (c_type){is_number(type) ? type->name : c_name,
                  c_name,
                  type_of(type)->definition,
                  type->size,
                  is_integer,
                  type->kind == KPL_SIGNED};
}

static bool add_once(text *list, const snippet *snippet) {
  for (int n = 0; n < ITEMS_OF(*list, snippet); n++)
    if (((const struct snippet **)list->data)[n] == snippet) return false;
  text_append(list, &snippet, sizeof snippet);
  return !list->failed;
}

static void add_library(plot *plot, const kpl_source *library);

// Notes the user's pieces of a source, and the libraries that they use.
static void add_pieces(plot *plot, const kpl_source *source) {
  if (!source->composed && !add_once(&plot->snippets, &source->snippet)) return;
  for (int n = 0; n < source->part_count; n++) add_pieces(plot, source->parts[n]);
  for (int n = 0; n < source->use_count; n++) add_library(plot, source->use[n]);
}

static void add_source(plot *plot, const kpl_source *source) {
  add_pieces(plot, source);
  survey_add(&plot->recipe.survey, text_string(&source->snippet.code));
}

static void add_library(plot *plot, const kpl_source *library) {
  add_pieces(plot, library);
  if (add_once(&plot->libraries, &library->snippet)) survey_add(&plot->recipe.survey, library->snippet.code.data);
}

// `path` leads to this reducer's result, which stands `count` times in the whole.
static void add_folds(plot *plot, const kpl_reducer *reducer, text *path, int64_t count) {
  const size_t length = path->length;
  for (int n = 0; n < reducer->count; n++) {
    const kpl_type *type = reducer->type;
    if (reducer->kind == REDUCER_CUSTOM) {
      add_library(plot, reducer->members[n]);
    } else if (reducer->kind == REDUCER_ARRAY) {
      text_printf(path, "[kpl_n / %" PRId64 " %% %" PRId64 "]", count, type->count);
      add_folds(plot, reducer->members[n], path, count * type->count);
    } else {
      text_printf(path, ".%s", type->fields[n].name);
      add_folds(plot, reducer->members[n], path, count);
    }
    text_truncate(path, length);
  }
  if (reducer->kind > REDUCER_CUSTOM) return;
  fold leaf = {.count = count, .operation = reducer->operation};
  leaf.type = c_type_of(reducer->operation ? reducer->number : reducer->type);
  if (!reducer->operation) {
    add_source(plot, reducer->init);
    add_source(plot, reducer->join);
    leaf.init = &reducer->init->snippet;
    leaf.join = &reducer->join->snippet;
  }
  text_put(&leaf.path, text_string(path));
  plot->folds.failed |= path->failed || leaf.path.failed;
  text_append(&plot->folds, &leaf, sizeof leaf);
  if (plot->folds.failed) text_free(&leaf.path);
}

// Lists the numbers in `type`. False if an array is too long to be worth taking apart: its index would vary.
static bool add_fields(text *fields, const kpl_type *type, text *path) {
  enum { LONGEST_ARRAY = 4 };
  if (is_number(type)) text_printf(fields, " X(kpl_field%zu, %s)", fields->length, text_string(path));
  if (type->kind == KPL_ARRAY && type->count > LONGEST_ARRAY) return false;
  const size_t length = path->length;
  for (int n = 0; !is_number(type) && n < type->count; n++) {
    if (type->kind == KPL_ARRAY)
      text_printf(path, "[%d]", n);
    else
      text_printf(path, ".%s", type->fields[n].name);
    if (!add_fields(fields, type->kind == KPL_ARRAY ? type->element : type->fields[n].type, path)) return false;
    text_truncate(path, length);
  }
  fields->failed |= path->failed;
  return true;
}

static void describe_reducer(plot *plot, const call *call) {
  recipe *recipe = &plot->recipe;
  const size_t size = call->reducer->type->size;
  text path = {0};
  add_folds(plot, call->reducer, &path, 1);
  recipe->acc = c_type_of(call->reducer->type);
  recipe->exact = call->reducer->exact;
  recipe->wide = is_wide(call->form.pattern, size);
  recipe->scan_items = scan_items(size, recipe->exact, call->space->device);
  if (call->form.pattern == PATTERN_REDUCE && !recipe->wide && add_fields(&plot->fields, call->reducer->type, &path))
    recipe->fields = plot->fields.data;
  text_free(&path);
}

// Finds the words kpl_span_TYPE and kpl_refN_TYPE.
static void add_refs(plot *plot, kpl_engine *engine) {
  const char *at = text_string(&plot->recipe.survey.ours);
  for (ref_name ref = {0}; (at = strstr(at, " kpl_")); at++) {
    snprintf(ref.word, sizeof ref.word, "%.*s", (int)strcspn(at + 1, " "), at + 1);
    const bool is_ref =
        starts_with(ref.word, "kpl_ref") && ref.word[7] >= '1' && ref.word[7] <= '8' && ref.word[8] == '_';
    if (!is_ref && !starts_with(ref.word, "kpl_span_")) continue;
    const char *name = ref.word + strlen("kpl_span_");
    const kpl_type *type = type_named(name);
    for (int n = 0; !type && n < plot->recipe.binding_count; n++)
      if (plot->bindings[n].type.name && same_string(plot->bindings[n].type.name, name))
        ref.element = plot->bindings[n].type;
    if (!type && !(ref.element.name && same_string(ref.element.name, name))) type = struct_named(engine, name);
    if (type) ref.element = c_type_of(type);
    ref.rank = is_ref ? ref.word[7] - '0' : 1;
    if (type || (ref.element.name && same_string(ref.element.name, name))) text_append(&plot->refs, &ref, sizeof ref);
  }
}

static status check_argument_name(const call *call, int n) {
  static const char *const taken[] = {"acc", "final", "league_size", "team_size"};
  kpl_engine *engine = call->engine;
  const char *name = call->args[n]->name;
  if (!call->launch->body->composed || !starts_with(name, "kpl_")) TRY(check_name(engine, "argument", name));
  if (n > 0 && same_string(name, call->args[n - 1]->name)) return REFUSE(engine, "two arguments are named '%s'", name);
  for (int t = 0; t < (call->form.team_size ? 4 : 2); t++)
    if (same_string(name, taken[t]))
      return REFUSE(engine, "an argument cannot be named '%s': the body has its own", name);
  for (int d = 0; d < call->form.rank; d++)
    if (same_string(name, call_index_name(call, d)))
      return REFUSE(engine, "an argument cannot be named '%s': that is an index of the policy", name);
  return OK;
}

static status describe(call *call, plot *plot) {
  kpl_engine *engine = call->engine;
  const kpl_launch *launch = call->launch;
  recipe *recipe = &plot->recipe;
  *recipe = (struct recipe){.form = call->form, .bindings = plot->bindings, .binding_count = call->arg_count};
  TRY(policy_check_names(engine, call->policy));
  for (int d = 0; d < call->form.rank; d++)
    recipe->indices[d] = (c_name){call_index_name(call, d), is_cxx_keyword(call_index_name(call, d))};
  size_t bytes = sizeof(kpl_plan);
  for (int n = 0; n < call->arg_count; n++) {
    const kpl_arg *arg = call->args[n];
    TRY(check_argument_name(call, n));
    binding *binding = &plot->bindings[n];
    *binding = (struct binding){{arg->name, is_cxx_keyword(arg->name)}, call->traits[n], {0}, arg->value};
    if (arg->kind != KPL_ARG_POOL)
      binding->type = c_type_of(arg->kind == KPL_ARG_VIEW ? kpl_view_describe(arg->value)->type : arg->type);
    bytes += argument_bytes(arg, &call->traits[n]) + (arg->kind == KPL_ARG_VIEW ? sizeof(void *) : 0);
  }
  if (bytes > MAX_PARAMS_BYTES)
    return REFUSE(engine, "the arguments take %zu bytes, and the limit is %d; put large values in views", bytes,
                  MAX_PARAMS_BYTES);

  const kpl_source *structs;
  TRY(algo_struct_library(engine, launch->args, launch->arg_count, &structs));
  if (structs) add_once(&plot->libraries, &structs->snippet);
  if (!launch->body->composed) add_once(&plot->snippets, &launch->body->snippet);
  for (int n = 0; n < launch->body->use_count; n++) add_library(plot, launch->body->use[n]);
  for (int n = 0; n < launch->use_count; n++) add_library(plot, launch->use[n]);
  add_source(plot, launch->body);
  if (structs) add_pieces(plot, structs);
  if (call->reducer) describe_reducer(plot, call);
  add_refs(plot, engine);

  recipe->body = &launch->body->snippet;
  recipe->libraries = (const snippet *const *)plot->libraries.data;
  recipe->library_count = ITEMS_OF(plot->libraries, snippet *);
  recipe->folds = (const fold *)plot->folds.data;
  recipe->fold_count = ITEMS_OF(plot->folds, fold);
  recipe->refs = (const ref_name *)plot->refs.data;
  recipe->ref_count = ITEMS_OF(plot->refs, ref_name);
  const bool failed = plot->libraries.failed || plot->snippets.failed || plot->folds.failed || plot->refs.failed ||
                      plot->fields.failed || recipe->survey.failed;
  return failed ? NO_MEMORY_IN(engine) : OK;
}

static status dump(call *call, const compiler *compiler, const text *source) {
  kpl_engine *engine = call->engine;
  const char *folder = engine->settings.dump_source;
  char name[128], path[PATH_MAX];
  const char *label = call_label(call), *slash = strrchr(label, '/');
  const int length = snprintf(name, 64, "%.60s", slash ? slash + 1 : label);
  for (int n = 0; n < length; n++)
    if (!is_letter(name[n]) && !is_digit(name[n])) name[n] = '_';
  snprintf(name + length, 64, "-%012" PRIx64 ".%s", digest_of(source->data, source->length).low >> 16,
           !compiler->is_gpu                   ? "c"
           : compiler == cuda_backend.compiler ? "cu"
                                               : "hip");
  if (folder_make(folder, 0777) && path_join(path, folder, name) && file_write(path, source->data, source->length))
    return OK;
  return FAIL(&engine->error, IO_FAILED, "cannot keep the generated source in %s: %s", folder, strerror(errno));
}

static status report_log(call *call, const plot *plot, const target *target, bool is_extra, const char *log) {
  const place place = engine_locate(call->engine);
  const provenance provenance = {(const snippet *const *)plot->snippets.data, ITEMS_OF(plot->snippets, snippet *),
                                 &place, advise, &plot->recipe};
  text message = {0};
  const bool is_named = !engine_is_default_label(call->engine, call_label(call));
  if (is_named) text_printf(&message, "kernel '%.200s' does not compile", call_label(call));
  if (is_extra)
    text_printf(&message, "%s for %s:%s", is_named ? "" : "the kernel does not compile", target->compiler->name,
                target->machine);
  if (message.length) text_put(&message, ":\n");
  explain_log(&provenance, log, &message);
  error *error = &call->engine->error;
  const status result = message.failed ? OUT_OF_MEMORY(error) : FAIL(error, BAD_SOURCE, "%s", message.data);
  text_free(&message);
  return result;
}

static status compile_for(call *call, const plot *plot, target target, bool is_extra, text *binary, bool *cached) {
  kpl_engine *engine = call->engine;
  text source = {0}, log = {0};
  recipe recipe = plot->recipe;
  if (target.compiler->is_gpu) recipe.form.large = false;
  generate_source(&recipe, target.compiler, &source);
  status result = source.failed ? NO_MEMORY_IN(engine) : OK;
  if (result == OK && engine->settings.dump_source) result = dump(call, target.compiler, &source);
  if (result == OK)
    result = cache_compile(engine->settings.cache_dir, &target, math_of(&plot->recipe, target.compiler->is_gpu),
                           source.data, binary, cached, &log, &engine->error);
  if (result == BAD_SOURCE) result = report_log(call, plot, &target, is_extra, text_string(&log));
  text_free(&source);
  text_free(&log);
  return result;
}

static status compile_and_load(call *call, const plot *plot, kernel *kernel, bool *cached) {
  kpl_engine *engine = call->engine;
  const backend *backend = call->space->backend;
  const char *machine = backend->compiler->is_gpu ? kernel->device->architecture : host_compiler_command(engine);
  text binary = {0};
  status result = compile_for(call, plot, (target){backend->compiler, machine}, false, &binary, cached);
  for (int n = 0; n < engine->settings.also_count && result == OK; n++) {
    const target extra = {engine->settings.also[n].compiler, engine->settings.also[n].machine};
    text unused = {0};
    bool was_cached;
    result = compile_for(call, plot, extra, true, &unused, &was_cached);
    text_free(&unused);
  }
  void *module = NULL;
  if (result == OK)
    result = space_explain(call->space, backend->load(kernel->device, &binary, &module, &engine->error));
  text_free(&binary);
  TRY(result);
  kernel->module = module;
  kernel->main = backend->find(kernel->device, module, "kpl_main");
  if (kernel->layout.concludes) kernel->finish = backend->find(kernel->device, module, "kpl_finish");
  if (kernel->main && (kernel->finish || !kernel->layout.concludes)) return OK;
  return FAIL(&engine->error, DEVICE_FAILED, "kernel '%s' was compiled, but has no entry point", call_label(call));
}

void kernel_free(void *pointer) {
  kernel *kernel = pointer;
  if (kernel && kernel->module) kernel->device->backend->unload(kernel->device, kernel->module);
  free(kernel);
}

static status build(call *call, const plot *plot, kernel **result) {
  const recipe *recipe = &plot->recipe;
  kernel *kernel = *result = malloc(sizeof *kernel + plot->snippets.length);
  if (!kernel) return NO_MEMORY_IN(call->engine);
  *kernel = (struct kernel){.device = call->space->device,
                            .form = call->form,
                            .layout = layout_of(recipe, call->space->facts.is_gpu),
                            .wide = recipe->wide,
                            .exact = recipe->exact,
                            .prints = recipe->survey.prints,
                            .scan_items = recipe->scan_items,
                            .snippet_count = ITEMS_OF(plot->snippets, snippet *)};
  snprintf(kernel->first_label, sizeof kernel->first_label, "%.127s", call_label(call));
  memcpy(kernel->snippets, text_string(&plot->snippets), plot->snippets.length);
  for (int n = 0; n < recipe->fold_count; n++) kernel->parts += recipe->folds[n].count;
  kpl_event event = {.kind = KPL_BEGIN_COMPILE, .name = call_label(call)};
  event_begin(call->engine, &event);
  const status made = compile_and_load(call, plot, kernel, &event.cached);
  event_end(call->engine, &event);
  return made;
}

status kernel_build(call *call, digest key, kernel **result) {
  kpl_engine *engine = call->engine;
  plot *plot = calloc(1, sizeof *plot);
  if (!plot) return NO_MEMORY_IN(engine);
  kernel *made = NULL;
  status outcome = describe(call, plot);
  if (outcome == OK) outcome = build(call, plot, &made);
  plot_free(plot);
  // A listener may have launched this very kernel meanwhile.
  if (outcome == OK && !(*result = table_find(&engine->kernels, key))) {
    if (table_insert(&engine->kernels, key, *result = made)) return OK;
    outcome = NO_MEMORY_IN(engine);
  }
  kernel_free(made);
  return outcome;
}
