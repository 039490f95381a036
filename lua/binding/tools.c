// kpl.tools: listeners, regions, sections, marks and device ids.
#include "lua/binding/module.h"
#include "lua/binding/spaces.h"
#include "lua/binding/tuning.h"

// In the order of the KPL_KERNELS... bits.
static const char *const category_names[] = {"kernels", "fences",   "allocs", "copies",   "regions", "sections",
                                             "marks",   "metadata", "tuning", "compiles", NULL};
static const handle_class listener_class, section_class;

// ---- Events as tables ----

static void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

static void set_integer(lua_State *L, const char *key, uint64_t value) {
  push_int64(L, (int64_t)value);
  lua_setfield(L, -2, key);
}

enum { NAME = 1, ID = 2, DEVICE = 4, CONTEXT = 8, BLOCK = 16, COPY = 32, PAIR = 64, INFO = 128, CACHED = 256 };
static const int fields[] = {
    [KPL_BEGIN_PARALLEL_FOR] = NAME | DEVICE | ID,
    [KPL_END_PARALLEL_FOR] = ID,
    [KPL_BEGIN_PARALLEL_REDUCE] = NAME | DEVICE | ID,
    [KPL_END_PARALLEL_REDUCE] = ID,
    [KPL_BEGIN_PARALLEL_SCAN] = NAME | DEVICE | ID,
    [KPL_END_PARALLEL_SCAN] = ID,
    [KPL_BEGIN_FENCE] = NAME | DEVICE | ID,
    [KPL_END_FENCE] = ID,
    [KPL_ALLOCATE] = BLOCK,
    [KPL_DEALLOCATE] = BLOCK,
    [KPL_BEGIN_DEEP_COPY] = COPY,
    [KPL_PUSH_REGION] = NAME,
    [KPL_CREATE_SECTION] = NAME | ID,
    [KPL_START_SECTION] = ID,
    [KPL_STOP_SECTION] = ID,
    [KPL_DESTROY_SECTION] = ID,
    [KPL_MARK] = NAME,
    [KPL_DECLARE_METADATA] = PAIR,
    [KPL_DECLARE_INPUT_TYPE] = NAME | ID | INFO,
    [KPL_DECLARE_OUTPUT_TYPE] = NAME | ID | INFO,
    [KPL_BEGIN_CONTEXT] = CONTEXT,
    [KPL_END_CONTEXT] = CONTEXT,
    [KPL_REQUEST_VALUES] = CONTEXT,
    [KPL_BEGIN_COMPILE] = NAME,
    [KPL_END_COMPILE] = NAME | CACHED,
};

static void push_event(lua_State *L, const kpl_event *event) {
  const int has = fields[event->kind];
  lua_createtable(L, 0, 4);
  set_string(L, "kind", kpl_event_name(event->kind));
  if (has & (NAME | PAIR)) set_string(L, has & NAME ? "name" : "key", event->name);
  if (has & (ID | CONTEXT)) set_integer(L, has & ID ? "id" : "context", event->id);
  if (has & DEVICE) set_integer(L, "device_id", event->device_id);
  if (has & PAIR) set_string(L, "value", event->value);
  if (has & (BLOCK | COPY)) {
    set_string(L, has & BLOCK ? "name" : "dst_name", event->to.name);
    set_string(L, has & BLOCK ? "memory" : "dst_memory", memory_names[event->to.memory]);
    set_integer(L, "size", event->bytes);
  }
  if (has & COPY) {
    set_string(L, "src_name", event->from.name);
    set_string(L, "src_memory", memory_names[event->from.memory]);
  }
  if (has & BLOCK) lua_pushlightuserdata(L, (void *)event->to.pointer);
  if (has & INFO) push_tuning_info(L, event->info);
  if (has & CACHED) lua_pushboolean(L, event->cached);
  if (has & (BLOCK | INFO | CACHED)) lua_setfield(L, -2, has & BLOCK ? "ptr" : has & INFO ? "info" : "cached");
  if (event->kind != KPL_REQUEST_VALUES) return;
  push_tuning_values(L, event->inputs, event->input_count);
  lua_setfield(L, -2, "inputs");
  push_tuning_values(L, event->outputs, event->output_count);
  lua_setfield(L, -2, "outputs");
}

// ---- Listeners ----

// Its handle's object is the kpl_listener, or NULL once it is closed.
typedef struct listener {
  handle handle;
  binding *binding;
} listener;

typedef struct delivery {
  listener *listener;
  const kpl_event *event;
} delivery;

// Maps the address of each open listener to {target, handle}, which keeps both alive.
static void push_listeners(lua_State *L) { push_slot(L, SLOT_LISTENERS); }

// The target is a function to call, or a list to add to.
static int deliver(lua_State *L) {
  const delivery *delivery = lua_touserdata(L, 1);
  const kpl_event *event = delivery->event;
  push_listeners(L);
  lua_pushlightuserdata(L, delivery->listener);
  if (lua_rawget(L, -2) != LUA_TTABLE) return 0;
  push_event(L, event);
  const int table = lua_gettop(L);
  const bool calls = lua_rawgeti(L, table - 1, 1) == LUA_TFUNCTION;
  lua_pushvalue(L, table);
  if (!calls) {
    lua_rawseti(L, -2, (int)lua_rawlen(L, -2) + 1);
    return 0;
  }
  lua_call(L, 1, 0);
  if (event->kind != KPL_REQUEST_VALUES) return 0;
  lua_getfield(L, table, "outputs");
  check_type_of(L, -1, LUA_TTABLE, "the event's outputs");
  read_tuning_answers(L, -1, event->outputs, event->output_count);
  return 0;
}

static void hear(void *data, const kpl_event *event) {
  listener *listener = data;
  binding_call(listener->binding, deliver, &(delivery){listener, event});
}

static uint32_t check_categories(lua_State *L, int at) {
  if (lua_isnoneornil(L, at)) return KPL_ALL_EVENTS;
  uint32_t categories = 0;
  for (int64_t n = check_list(L, at, "the categories"); n > 0; n--) {
    lua_rawgeti(L, at, (int)n);
    categories |= 1u << check_choice(L, -1, "a category", category_names);
    lua_pop(L, 1);
  }
  return categories;
}

// For listen and record, whose arguments are a function and categories. Pushes the handle.
static listener *push_listener(lua_State *L, int target) {
  const uint32_t categories = check_categories(L, 2);
  kpl_engine *engine = engine_of(L);
  check_status(L, KPL_OK); // an earlier listener's error must not cost this one its handle
  listener *listener = push_handle(L, &listener_class, sizeof *listener);
  listener->binding = binding_of(L);
  if (!categories) return listener;
  push_listeners(L);
  lua_pushlightuserdata(L, listener);
  lua_createtable(L, 2, 0);
  lua_pushvalue(L, target);
  lua_rawseti(L, -2, 1);
  lua_pushvalue(L, -4);
  lua_rawseti(L, -2, 2);
  lua_rawset(L, -3);
  lua_pop(L, 1);
  check_status(L, kpl_listen(engine, categories, hear, listener, (kpl_listener **)&listener->handle.object));
  return listener;
}

static void close_listener(lua_State *L, listener *listener) {
  if (!listener->handle.object || !is_current(L, &listener->handle)) return;
  kpl_listener_close(engine_of(L), listener->handle.object);
  listener->handle.object = NULL;
  push_listeners(L);
  lua_pushlightuserdata(L, listener);
  lua_pushnil(L);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}

void close_listeners(lua_State *L) {
  push_listeners(L);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
    kpl_listener_close(binding_of(L)->engine, ((listener *)lua_touserdata(L, -2))->handle.object);
  lua_pop(L, 1);
}

static int listener_close(lua_State *L) {
  listener *listener = to_handle(L, 1, &listener_class);
  if (!listener) raise_expected(L, 1, "the listener", "a listener");
  close_listener(L, listener);
  return 0;
}

static int tools_listen(lua_State *L) {
  check_type_of(L, 1, LUA_TFUNCTION, "the listener");
  check_no_more(L, 2);
  lua_settop(L, 2);
  push_listener(L, 1);
  return 1;
}

static int tools_record(lua_State *L) {
  check_type_of(L, 1, LUA_TFUNCTION, "the work");
  check_no_more(L, 2);
  lua_settop(L, 2);
  lua_newtable(L);
  listener *listener = push_listener(L, 3);
  lua_pushvalue(L, 1);
  const bool failed = lua_pcall(L, 0, 0, 0) != 0;
  close_listener(L, listener);
  if (failed) return lua_error(L);
  lua_settop(L, 3);
  return 1;
}

// ---- Regions, sections and marks ----

// How many regions Lua has open, after `change`.
static int count_regions(lua_State *L, int change) {
  push_engine_table(L);
  lua_getfield(L, -1, "regions");
  const int count = (int)lua_tointeger(L, -1) + change;
  lua_pushinteger(L, count);
  lua_setfield(L, -3, "regions");
  lua_pop(L, 2);
  return count;
}

static int counted(lua_State *L, kpl_status status, int change) {
  if (status == KPL_OK) count_regions(L, change);
  check_status(L, status);
  return 0;
}

static const char *check_name(lua_State *L, int argument_count) {
  check_no_more(L, argument_count);
  return check_string(L, 1, "the name");
}

static int tools_push_region(lua_State *L) {
  const char *name = check_name(L, 1);
  return counted(L, kpl_region_push(engine_of(L), name), 1);
}

static int tools_pop_region(lua_State *L) {
  check_no_more(L, 0);
  return counted(L, kpl_region_pop(engine_of(L)), -1);
}

static int run_in_region(lua_State *L) {
  counted(L, kpl_region_push(engine_of(L), lua_tostring(L, 1)), 1);
  lua_call(L, 0, LUA_MULTRET);
  return lua_gettop(L) - 1;
}

// Whatever raises, the work or a listener, every region opened inside is popped. The first error is the one shown.
static int tools_region(lua_State *L) {
  check_name(L, 2);
  check_type_of(L, 2, LUA_TFUNCTION, "the work");
  lua_settop(L, 2);
  engine_of(L);
  const int outside = count_regions(L, 0);
  const uint32_t generation = binding_of(L)->generation;
  push_function(L, "kpl.tools.region", run_in_region, NULL);
  lua_insert(L, 1);
  bool failed = lua_pcall(L, 2, LUA_MULTRET, 0) != 0;
  luaL_checkstack(L, LUA_MINSTACK, "too many results");
  for (int open = binding_of(L)->generation == generation ? count_regions(L, 0) : 0; open > outside; open--) {
    push_function(L, "kpl.tools.region", tools_pop_region, NULL);
    if (lua_pcall(L, 0, 0, 0) != 0) {
      if (failed) lua_pop(L, 1);
      failed = true;
    }
  }
  return failed ? lua_error(L) : lua_gettop(L);
}

static int tools_section(lua_State *L) {
  const char *name = check_name(L, 1);
  kpl_engine *engine = engine_of(L);
  scope_handle *section = push_handle(L, &section_class, sizeof *section);
  check_status(L, kpl_section_create(engine, name, &section->id));
  return 1;
}

int end_scope(lua_State *L, const handle_class *class, scope_call *end, bool lenient) {
  scope_handle *scope = to_handle(L, 1, class);
  if (lenient && scope && (scope->closed || !is_current(L, &scope->handle))) return 0;
  scope = check_handle(L, 1, class, "self");
  const kpl_status status = end(engine_of(L), scope->id);
  scope->closed |= status == KPL_OK;
  check_status(L, status);
  return 0;
}

static int call_section(lua_State *L, scope_call *call) {
  const scope_handle *section = check_handle(L, 1, &section_class, "the section");
  check_status(L, call(engine_of(L), section->id));
  return 0;
}

static int section_start(lua_State *L) { return call_section(L, kpl_section_start); }
static int section_stop(lua_State *L) { return call_section(L, kpl_section_stop); }
static int section_destroy(lua_State *L) { return end_scope(L, &section_class, kpl_section_destroy, false); }
static int section_leave(lua_State *L) { return end_scope(L, &section_class, kpl_section_destroy, true); }

static int tools_mark(lua_State *L) {
  const char *name = check_name(L, 1);
  check_status(L, kpl_mark(engine_of(L), name));
  return 0;
}

static int tools_metadata(lua_State *L) {
  const char *key = check_string(L, 1, "the key"), *value = check_string(L, 2, "the value");
  check_no_more(L, 2);
  check_status(L, kpl_metadata(engine_of(L), key, value));
  return 0;
}

// ---- Device ids ----

enum { TYPE_SHIFT = 24, DEVICE_SHIFT = 17 };

static int tools_device_id_root(lua_State *L) {
  check_no_more(L, 1);
  push_int64(L, kpl_space_describe(check_space(L, 1, "the space"))->device_id >> TYPE_SHIFT << TYPE_SHIFT);
  return 1;
}

static int tools_identifier(lua_State *L) {
  static const char *const types[] = {"serial", "openmp", "cuda", "hip"};
  const int64_t id = check_integer(L, 1, "the device id");
  check_no_more(L, 1);
  if (id < 0 || id >> TYPE_SHIFT >= COUNT_OF(types)) raise_error(L, "%lld is not a device id", (long long)id);
  lua_createtable(L, 0, 3);
  set_string(L, "type", types[id >> TYPE_SHIFT]);
  set_integer(L, "device", id % (1 << TYPE_SHIFT) >> DEVICE_SHIFT);
  set_integer(L, "instance", id % (1 << DEVICE_SHIFT));
  return 1;
}

static const luaL_Reg listener_methods[] = {{"close", listener_close}, {"__close", listener_close}, {NULL, NULL}};
static const luaL_Reg section_methods[] = {{"start", section_start},
                                           {"stop", section_stop},
                                           {"destroy", section_destroy},
                                           {"__close", section_leave},
                                           {NULL, NULL}};
static const handle_class listener_class = {"listener", listener_methods}, section_class = {"section", section_methods};

void open_tools(lua_State *L) {
  static const luaL_Reg functions[] = {{"listen", tools_listen},
                                       {"record", tools_record},
                                       {"push_region", tools_push_region},
                                       {"pop_region", tools_pop_region},
                                       {"region", tools_region},
                                       {"section", tools_section},
                                       {"mark", tools_mark},
                                       {"metadata", tools_metadata},
                                       {"device_id_root", tools_device_id_root},
                                       {"identifier", tools_identifier},
                                       {NULL, NULL}};
  define_class(L, &listener_class);
  define_class(L, &section_class);
  lua_newtable(L);
  set_functions(L, "kpl.tools.", functions);
  open_tuning(L);
  lua_setfield(L, -2, "tools");
}
