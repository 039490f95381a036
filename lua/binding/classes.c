// Functions that carry the state and their own name, and classes of userdata.
#include "lua/binding/classes.h"
#include "lua/binding/module.h"
#include "lua/binding/sharing.h"

// Where a metatable keeps the address of its class.
enum { CLASS_INDEX = 1 };

// The fourth upvalue of a named function. It repeats the first, so that a call costs one look-up more and not two.
typedef struct callee {
  const binding *binding;
  lua_CFunction function;
} callee;

// Before and after the function runs, it holds no pointer to an object.
static int run_between_catch_ups(lua_State *L) {
  const callee *callee = lua_touserdata(L, lua_upvalueindex(4));
  const binding *binding = callee->binding;
  if (UNLIKELY(binding->unsettled)) catch_up(L);
  const int results = callee->function(L);
  if (UNLIKELY(binding->unsettled)) catch_up(L);
  return results;
}

// Metamethods have no name. They run bare, since element access is among them and finalizers are too.
void push_function(lua_State *L, const char *name, lua_CFunction function, const void *data) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushstring(L, name);
  lua_pushlightuserdata(L, (void *)data);
  callee *made = lua_newbuffer(L, sizeof *made);
  *made = (callee){binding_of(L), function};
  lua_pushcclosure(L, name ? run_between_catch_ups : function, 4);
}

void set_functions(lua_State *L, const char *prefix, const luaL_Reg *functions) {
  for (; functions->name; functions++) {
    push_function(L, lua_pushfstring(L, "%s%s", prefix, functions->name), functions->func, NULL);
    lua_setfield(L, -3, functions->name);
    lua_pop(L, 1);
  }
}

void set_family(lua_State *L, const char *const *names, int count, lua_CFunction function) {
  for (int n = 0; n < count; n++) {
    push_function(L, lua_pushfstring(L, "kpl.%s", names[n]), function, names[n]);
    lua_setfield(L, -3, names[n]);
    lua_pop(L, 1);
  }
}

// Leaves the methods in private.classes too, for help and completion.
static void publish_methods(lua_State *L, const char *name, int methods) {
  push_private(L);
  lua_getfield(L, -1, "classes");
  lua_pushvalue(L, methods);
  lua_setfield(L, -2, name);
  lua_pop(L, 2);
}

void define_class(lua_State *L, const handle_class *class) {
  luaL_checkstack(L, 10, NULL);
  lua_pushlightuserdata(L, (void *)class);
  lua_newtable(L);
  lua_newtable(L);
  const int methods = lua_gettop(L), metatable = methods - 1;
  lua_pushlightuserdata(L, (void *)class);
  lua_rawseti(L, metatable, CLASS_INDEX);
  lua_pushfstring(L, "kpl.%s", class->name);
  lua_setfield(L, metatable, "__name");
  lua_pushvalue(L, methods);
  lua_setfield(L, metatable, "__index");
  for (const luaL_Reg *method = class->methods; method->name; method++) {
    const bool meta = starts_with(method->name, "__");
    const char *name = lua_pushfstring(L, "%s:%s", class->name, method->name);
    push_function(L, meta ? NULL : name, method->func, class);
    lua_setfield(L, meta ? metatable : methods, method->name);
    lua_pop(L, 1);
  }
  publish_methods(L, class->name, methods);
  lua_pop(L, 1);
  lua_rawset(L, LUA_REGISTRYINDEX);
}

void push_metatable(lua_State *L, const handle_class *class) {
  lua_pushlightuserdata(L, (void *)class);
  lua_rawget(L, LUA_REGISTRYINDEX);
}

void *push_handle(lua_State *L, const handle_class *class, size_t size) {
  handle *handle = memset(lua_newuserdata(L, size), 0, size);
  binding *binding = binding_of(L);
  note_caller(binding, L); // a finalizer may have called from another coroutine
  handle->generation = binding->generation;
  push_metatable(L, class);
  lua_setmetatable(L, -2);
  if (UNLIKELY(binding->is_shared)) list_handle(L);
  return handle;
}

bool push_shared(lua_State *L, const handle_class *class, const void *object) {
  push_slot(L, SLOT_SHARED);
  lua_pushlightuserdata(L, (void *)object);
  const bool is_new = lua_rawget(L, -2) == LUA_TNIL || !is_current(L, lua_touserdata(L, -1));
  if (is_new) {
    lua_pop(L, 1);
    handle *handle = push_handle(L, class, sizeof *handle);
    lua_pushlightuserdata(L, (void *)object);
    lua_pushvalue(L, -2);
    lua_rawset(L, -4);
    handle->object = (void *)object;
  }
  lua_remove(L, -2);
  return is_new;
}

const void *class_of(lua_State *L, int at) {
  if (lua_type(L, at) != LUA_TUSERDATA || !lua_getmetatable(L, at)) return NULL;
  lua_rawgeti(L, -1, CLASS_INDEX);
  const void *class = lua_touserdata(L, -1);
  lua_pop(L, 2);
  return class;
}

void *to_handle(lua_State *L, int at, const handle_class *class) {
  return class_of(L, at) == class ? lua_touserdata(L, at) : NULL;
}

void check_current(lua_State *L, const handle *handle, const char *name) {
  if (is_current(L, handle)) return;
  if (handle->generation == COLLECTED) raise_error(L, "this %s was collected", name);
  if (handle->generation < binding_of(L)->first_generation)
    raise_error(L, "this %s belonged to an engine that the host has destroyed", name);
  raise_error(L, "this %s was made before kpl.finalize(), which released it", name);
}

void *check_handle(lua_State *L, int at, const handle_class *class, const char *what) {
  handle *handle = to_handle(L, at, class);
  if (!handle) {
    char expected[64] = "a ";
    raise_expected(L, at, what, strncat(expected, class->name, sizeof expected - 3));
  }
  check_current(L, handle, class->name);
  return handle;
}
