// Loads a Kokkos Tools plug-in, and translates events into its callbacks.
#include "src/space.h"
#include "src/tools/tools.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

// For each kind of event: the callback's name, and whether a tool that asks for fences gets one before it.
static const struct {
  const char *symbol;
  bool fenced;
} callbacks[] = {
    [KPL_BEGIN_PARALLEL_FOR] = {"begin_parallel_for", true},
    [KPL_END_PARALLEL_FOR] = {"end_parallel_for", true},
    [KPL_BEGIN_PARALLEL_REDUCE] = {"begin_parallel_reduce", true},
    [KPL_END_PARALLEL_REDUCE] = {"end_parallel_reduce", true},
    [KPL_BEGIN_PARALLEL_SCAN] = {"begin_parallel_scan", true},
    [KPL_END_PARALLEL_SCAN] = {"end_parallel_scan", true},
    [KPL_BEGIN_FENCE] = {"begin_fence", false},
    [KPL_END_FENCE] = {"end_fence", false},
    [KPL_ALLOCATE] = {"allocate_data", false},
    [KPL_DEALLOCATE] = {"deallocate_data", false},
    [KPL_BEGIN_DEEP_COPY] = {"begin_deep_copy", false},
    [KPL_END_DEEP_COPY] = {"end_deep_copy", false},
    [KPL_PUSH_REGION] = {"push_profile_region", true},
    [KPL_POP_REGION] = {"pop_profile_region", true},
    [KPL_CREATE_SECTION] = {"create_profile_section", false},
    [KPL_START_SECTION] = {"start_profile_section", true},
    [KPL_STOP_SECTION] = {"stop_profile_section", true},
    [KPL_DESTROY_SECTION] = {"destroy_profile_section", false},
    [KPL_MARK] = {"profile_event", false},
    [KPL_DECLARE_METADATA] = {"declare_metadata", false},
    [KPL_DECLARE_INPUT_TYPE] = {"declare_input_type", false},
    [KPL_DECLARE_OUTPUT_TYPE] = {"declare_output_type", false},
    [KPL_BEGIN_CONTEXT] = {"begin_context", false},
    [KPL_END_CONTEXT] = {"end_context", false},
    [KPL_REQUEST_VALUES] = {"request_values", false},
};

// A symbol, under each signature that the interface has.
typedef union function {
  void *address;
  void (*plain)(void);
  void (*init)(int, uint64_t, uint32_t, void *);
  void (*settings)(uint32_t, kokkos_settings *);
  void (*actions)(uint32_t, kokkos_actions);
  void (*arguments)(int, char **);
  void (*begin)(const char *, uint32_t, uint64_t *);
  void (*id)(uint64_t);
  void (*name)(const char *);
  void (*metadata)(const char *, const char *);
  void (*memory)(kokkos_memory, const char *, const void *, uint64_t);
  void (*copy)(kokkos_memory, const char *, const void *, kokkos_memory, const char *, const void *, uint64_t);
  void (*create)(const char *, uint32_t *);
  void (*section)(uint32_t);
  void (*declare)(const char *, size_t, kokkos_info *);
  void (*request)(size_t, size_t, const kokkos_value *, size_t, kokkos_value *);
  void (*end_context)(size_t, kokkos_value);
} function;

typedef struct plugin {
  kpl_engine *engine;
  kpl_listener *listener;
  void *library; // never closed: tools leave threads and exit handlers behind
  function functions[COUNT_OF(callbacks)];
  kokkos_settings settings;
  uint64_t ids[MAX_NESTING]; // what the tool called the open kernels and fences
  unsigned depth;
  char *arguments, **argv; // tools may keep pointers into these
  char setting[];
} plugin;

// Tools keep their state in globals, and their way back into the host takes no argument to say which engine.
static _Atomic(kpl_engine *) followed;

static function find(const plugin *plugin, const char *name) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, "kokkosp_%s", name);
  return (function){dlsym(plugin->library, symbol)};
}

static const char *label(const char *name) { return name && *name ? name : "(unnamed)"; }

static kokkos_memory memory_of(const kpl_event_memory *side) {
  static const char *const suffixes[][4] = {{"", "", "HostPinned", "UVM"}, {"", "", "HostPinned", "Managed"}};
  kokkos_memory memory = {"Host"};
  if (side->memory == KPL_MEMORY_HOST || !side->space || !side->space->facts.is_gpu) return memory;
  const bool hip = side->space->backend == &hip_backend;
  snprintf(memory.name, sizeof memory.name, "%s%s", hip ? "HIP" : "Cuda", suffixes[hip][side->memory]);
  return memory;
}

static kokkos_info *info_of(const plugin *plugin, uint64_t id) {
  return &((tuning_type *)plugin->engine->tools->types.items[id - 1])->plugin_info;
}

static void request(const plugin *plugin, function call, const kpl_event *event) {
  kokkos_value values[2 * MAX_TUNING_VALUES], *answers = values + event->input_count;
  for (size_t n = 0; n < event->input_count + event->output_count; n++) {
    const kpl_tuning_value *ours = n < event->input_count ? &event->inputs[n] : &event->outputs[n - event->input_count];
    values[n] = (kokkos_value){ours->id, ours->value, info_of(plugin, ours->id)};
  }
  call.request(event->id, event->input_count, values, event->output_count, answers);
  for (size_t n = 0; n < event->output_count; n++) event->outputs[n].value = answers[n].value;
}

static void pass_pair(plugin *plugin, function call, const kpl_event *event) {
  const bool begins = (event->kind - KPL_BEGIN_PARALLEL_FOR) % 2 == 0;
  if (!begins) plugin->depth--;
  uint64_t *id = &plugin->ids[plugin->depth % MAX_NESTING];
  if (begins) plugin->depth++;
  if (begins) *id = 0;
  if (call.address && begins) call.begin(label(event->name), event->device_id, id);
  if (call.address && !begins) call.id(*id);
}

static void hear(void *data, const kpl_event *event) {
  plugin *plugin = data;
  const function call = plugin->functions[event->kind];
  if (event->kind <= KPL_END_FENCE) pass_pair(plugin, call, event);
  if (!call.address) return;
  const tools *tools = plugin->engine->tools;
  const kpl_event_memory *to = &event->to, *from = &event->from;
  switch (event->kind) {
  case KPL_ALLOCATE:
  case KPL_DEALLOCATE: call.memory(memory_of(to), label(to->name), to->pointer, event->bytes); break;
  case KPL_BEGIN_DEEP_COPY:
    call.copy(memory_of(to), label(to->name), to->pointer, memory_of(from), label(from->name), from->pointer,
              event->bytes);
    break;
  case KPL_END_DEEP_COPY: // tools that time copies take them to be done by now
    if (plugin->settings.requires_global_fencing && event->space) space_drain(event->space, NULL);
    call.plain();
    break;
  case KPL_POP_REGION: call.plain(); break;
  case KPL_PUSH_REGION:
  case KPL_MARK: call.name(label(event->name)); break;
  case KPL_CREATE_SECTION: call.create(label(event->name), &scope_find(tools, SECTION, event->id)->plugin_id); break;
  case KPL_START_SECTION:
  case KPL_STOP_SECTION:
  case KPL_DESTROY_SECTION: call.section(scope_find(tools, SECTION, event->id)->plugin_id); break;
  case KPL_DECLARE_METADATA: call.metadata(event->name, event->value); break;
  case KPL_DECLARE_INPUT_TYPE:
  case KPL_DECLARE_OUTPUT_TYPE:
    info_of(plugin, event->id)->tool_data = NULL; // an earlier plug-in's
    call.declare(label(event->name), event->id, info_of(plugin, event->id));
    break;
  case KPL_BEGIN_CONTEXT: call.id(event->id); break;
  case KPL_END_CONTEXT: call.end_context(event->id, (kokkos_value){0}); break;
  case KPL_REQUEST_VALUES: request(plugin, call, event); break;
  default: break;
  }
}

// A device that has failed keeps failing, so the program's own next wait reports what these fences meet.
void plugin_prepare(kpl_engine *engine, kpl_event_kind kind) {
  const plugin *plugin = engine->tools->plugin;
  if ((int)kind < COUNT_OF(callbacks) && callbacks[kind].fenced && plugin->functions[kind].address &&
      plugin->settings.requires_global_fencing && !engine->recording)
    kpl_fence(engine, NULL, "Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
}

// Called from inside a callback, where the engine raises nothing, so the tool is told directly.
static void fence_for_tool(uint32_t device_id) {
  kpl_engine *engine = followed;
  if (!engine || !engine->tools->plugin || !engine->listening_depth || engine->recording) return;
  kpl_event event = {.kind = KPL_BEGIN_FENCE, .name = "Kokkos::Tools: Tool Requested Fence", .device_id = device_id};
  hear(engine->tools->plugin, &event);
  kpl_fence(engine, NULL, event.name);
  event.kind = KPL_END_FENCE;
  hear(engine->tools->plugin, &event);
}

static void plugin_free(plugin *plugin) {
  free(plugin->arguments);
  free(plugin->argv);
  free(plugin);
}

static status open_library(plugin *plugin) {
  kpl_engine *engine = plugin->engine;
  char path[4096];
  const char *first = plugin->setting + strspn(plugin->setting, ";");
  snprintf(path, sizeof path, "%.*s", (int)strcspn(first, ";"), first);
  plugin->library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (!plugin->library)
    return FAIL(&engine->error, UNAVAILABLE, "cannot load the Kokkos Tools plug-in '%s': %s", path, dlerror());

  bool is_tool = find(plugin, "init_library").address || find(plugin, "finalize_library").address;
  for (int kind = 0; kind < COUNT_OF(callbacks); kind++) {
    plugin->functions[kind] = find(plugin, callbacks[kind].symbol);
    is_tool |= plugin->functions[kind].address != NULL;
  }
  return is_tool ? OK : REFUSE(engine, "'%s' is not a Kokkos Tools plug-in: it has no kokkosp_ function", path);
}

// Everything that can fail, and nothing that the tool would notice.
static status plugin_create(kpl_engine *engine, const char *setting, plugin **result) {
  const char *arguments = getenv("KOKKOS_TOOLS_ARGS");
  const size_t setting_size = strlen(setting) + 1;
  plugin *plugin = calloc(1, sizeof *plugin + setting_size);
  if (!plugin) return NO_MEMORY_IN(engine);
  plugin->engine = engine;
  memcpy(plugin->setting, setting, setting_size);
  plugin->arguments = strdup(arguments ? arguments : "");
  if (plugin->arguments) plugin->argv = calloc(strlen(plugin->arguments) / 2 + 3, sizeof *plugin->argv);
  const status made = plugin->argv ? open_library(plugin) : NO_MEMORY_IN(engine);
  if (made == OK)
    *result = plugin;
  else
    plugin_free(plugin);
  return made;
}

static void plugin_start(plugin *plugin) {
  // A tool finds the next in its chain by reading this variable.
  const char *chain = getenv("KOKKOS_TOOLS_LIBS");
  if (strchr(plugin->setting, ';') && !(chain && same_string(chain, plugin->setting)))
    setenv("KOKKOS_TOOLS_LIBS", plugin->setting, true);

  int argc = 0;
  char *rest;
  plugin->argv[argc++] = program_invocation_name;
  for (char *word = strtok_r(plugin->arguments, " \t\n", &rest); word; word = strtok_r(NULL, " \t\n", &rest))
    plugin->argv[argc++] = word;

  const function init = find(plugin, "init_library"), settings = find(plugin, "request_tool_settings");
  const function actions = find(plugin, "provide_tool_programming_interface"), parse = find(plugin, "parse_args");
  plugin->settings.requires_global_fencing = true;
  if (init.address) init.init(0, KOKKOS_INTERFACE_VERSION, 0, NULL);
  if (settings.address) settings.settings(1, &plugin->settings);
  if (actions.address) actions.actions(1, (kokkos_actions){.fence = fence_for_tool});
  if (parse.address) parse.arguments(argc, plugin->argv);
  hear(plugin, &(kpl_event){.kind = KPL_DECLARE_METADATA, .name = "kpl_version", .value = kpl_version()});
}

static void plugin_finish(kpl_engine *engine) {
  plugin *plugin = engine->tools->plugin;
  if (!plugin) return;
  tools_detach(engine, plugin->listener);
  const function call = find(plugin, "finalize_library");
  if (call.address) call.plain();
  plugin_free(plugin);
  engine->tools->plugin = NULL;
  followed = NULL;
}

status tools_set_plugins(kpl_engine *engine, const char *value) {
  const bool wanted = value && value[strspn(value, ";")];
  if (!wanted && !engine->tools) return OK;
  if (engine->listening_depth) return REFUSE(engine, "a listener cannot change the tools");
  TRY(tools_open(engine));
  tools *tools = engine->tools;
  if (wanted && tools->plugin && same_string(tools->plugin->setting, value)) return OK;
  plugin *plugin = NULL;
  if (wanted) TRY(plugin_create(engine, value, &plugin));
  plugin_finish(engine);
  if (!plugin) return OK;

  kpl_engine *nobody = NULL;
  if (!atomic_compare_exchange_strong(&followed, &nobody, engine)) {
    plugin_free(plugin);
    tools_report(engine, "kpl: Kokkos Tools plug-ins follow one engine at a time, and another engine has them\n");
    return OK;
  }
  tools->plugin = plugin;
  plugin_start(plugin);
  const status attached = tools_attach(engine, KPL_ALL_EVENTS & ~KPL_COMPILES, hear, plugin, &plugin->listener);
  if (attached != OK) plugin_finish(engine);
  return attached;
}
