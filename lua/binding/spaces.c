// Spaces, their instances, and fences.
#include "lua/binding/spaces.h"

const char *const memory_names[] = {"device", "host", "pinned", "managed", NULL};

static const handle_class space_class;

kpl_space *to_space(lua_State *L, int at) {
  return to_handle(L, at, &space_class) ? ((handle *)check_handle(L, at, &space_class, "the space"))->object : NULL;
}

static kpl_space *space_named(lua_State *L, const char *name) {
  kpl_space *space = NULL;
  check_status(L, kpl_space_get(engine_of(L), name, &space));
  return space;
}

kpl_space *check_space(lua_State *L, int at, const char *what) {
  if (lua_type(L, at) == LUA_TSTRING) return space_named(L, check_string(L, at, what));
  kpl_space *space = to_space(L, at);
  if (!space) raise_expected(L, at, what, "a space or the name of one");
  return space;
}

void push_space(lua_State *L, kpl_space *space) {
  if (push_shared(L, &space_class, space)) kpl_retain(space);
}

void check_place(lua_State *L, int at, const char *what, kpl_space **space, kpl_memory *memory) {
  *space = NULL;
  *memory = KPL_MEMORY_DEVICE;
  if (lua_type(L, at) != LUA_TSTRING) {
    *space = to_space(L, at);
    if (!*space) raise_expected(L, at, what, "a memory kind or a space");
    return;
  }
  const char *name = check_string(L, at, what);
  for (int kind = 0; memory_names[kind]; kind++) {
    if (!same_string(name, memory_names[kind])) continue;
    *memory = (kpl_memory)kind;
    return;
  }
  kpl_engine *engine = engine_of(L);
  const kpl_status status = kpl_space_get(engine, name, space);
  if (status == KPL_ERROR_ARGUMENT)
    raise_error(L, "%s (the memory kinds are device, host, pinned and managed)", kpl_error(engine));
  check_status(L, status);
}

static int get_space(lua_State *L) {
  take_arguments(L, 1);
  push_space(L, lua_isnil(L, 1) ? space_named(L, NULL) : check_space(L, 1, "the name"));
  return 1;
}

static int list_spaces(lua_State *L) {
  take_arguments(L, 0);
  kpl_space *const *spaces = NULL;
  int count = 0;
  check_status(L, kpl_space_list(engine_of(L), &spaces, &count));
  lua_createtable(L, count, 0);
  for (int n = 0; n < count; n++) {
    lua_pushstring(L, kpl_space_describe(spaces[n])->name);
    lua_rawseti(L, -2, n + 1);
  }
  return 1;
}

static int fence_all(lua_State *L) {
  take_arguments(L, 1);
  const char *label = optional_string(L, 1, "the label");
  check_status(L, kpl_fence(engine_of(L), NULL, label));
  return 0;
}

// ---- Methods ----

static kpl_space *self(lua_State *L, int argument_count) {
  take_arguments(L, argument_count);
  return ((handle *)check_handle(L, 1, &space_class, "self"))->object;
}

#define FACT(method, push, member)                   \
  static int method(lua_State *L) {                  \
    push(L, kpl_space_describe(self(L, 1))->member); \
    return 1;                                        \
  }
FACT(space_name, lua_pushstring, name)
FACT(space_is_gpu, lua_pushboolean, is_gpu)
FACT(space_concurrency, push_int64, concurrency)
FACT(space_device_id, push_int64, device_id)
FACT(space_instance_id, push_int64, instance_id)

static int space_stream(lua_State *L) {
  const kpl_space_facts *facts = kpl_space_describe(self(L, 1));
  if (facts->is_gpu)
    lua_pushlightuserdata(L, facts->stream);
  else
    lua_pushnil(L);
  return 1;
}

static int space_fence(lua_State *L) {
  kpl_space *space = self(L, 2);
  const char *label = optional_string(L, 2, "the label");
  check_status(L, kpl_fence(engine_of(L), space, label));
  return 0;
}

static int space_new_instance(lua_State *L) {
  kpl_space *like = self(L, 2), *made = NULL;
  check_options(L, 2, (const char *const[]){"stream", NULL});
  const bool lent = push_option(L, 2, "stream");
  void *stream = lent ? check_pointer(L, -1, "option stream") : NULL;
  handle *owner = push_handle(L, &space_class, sizeof *owner);
  const kpl_status status = kpl_instance_create(engine_of(L), like, lent ? &stream : NULL, &made);
  if (status == KPL_OK) owner->object = made;
  check_status(L, status);
  push_space(L, made);
  return 1;
}

static int show_space(lua_State *L) {
  const kpl_space_facts *facts = kpl_space_describe(self(L, 1));
  lua_pushfstring(L, facts->instance_id == 1 ? "space %s" : "space %s, instance %d", facts->name,
                  (int)facts->instance_id);
  return 1;
}

static const handle_class space_class = {
    "space",
    (const luaL_Reg[]){
        {"name", space_name},
        {"is_gpu", space_is_gpu},
        {"concurrency", space_concurrency},
        {"device_id", space_device_id},
        {"instance_id", space_instance_id},
        {"new_instance", space_new_instance},
        {"stream", space_stream},
        {"fence", space_fence},
        {"__tostring", show_space},
        {"__gc", collect_handle},
        {NULL, NULL},
    },
};

void open_spaces(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"space", get_space}, {"spaces", list_spaces}, {"fence", fence_all}, {NULL, NULL}};
  define_class(L, &space_class);
  set_functions(L, "kpl.", functions);
}
