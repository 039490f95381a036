// The functions of kpl_lua.h. Each makes a protected call of its namesake in lua/binding/sharing.c.
//
// A state may already have kpl from kpl.so, or from the command, and its values are known only to that copy of the
// binding. So these find their namesakes through the registry, and never call them directly.
#include "lua/host/kpl_lua.h"
#include "lua/binding/module.h"
#include "lua/binding/sharing.h"

typedef struct call {
  const char *name;
  host_request request;
} call;

// Takes a call, and one more value for it.
static int forward(lua_State *L) {
  call *call = lua_touserdata(L, 1);
  if (lua_getfield(L, LUA_REGISTRYINDEX, HOST_FUNCTIONS) != LUA_TTABLE) {
    luaopen_kpl(L);
    lua_getfield(L, LUA_REGISTRYINDEX, HOST_FUNCTIONS);
  }
  lua_getfield(L, -1, call->name);
  lua_pushlightuserdata(L, &call->request);
  lua_pushvalue(L, 2);
  lua_call(L, 2, 1);
  return 1;
}

// Takes the value on top of the stack, and leaves the result or the error in its place.
static kpl_status call_protected(lua_State *L, call *call) {
  lua_pushcfunction(L, forward);
  lua_pushlightuserdata(L, call);
  lua_pushvalue(L, -3);
  const int outcome = lua_pcall(L, 2, 1, 0);
  lua_remove(L, -2);
  if (outcome == LUA_OK || call->request.status != KPL_OK) return call->request.status;
  return outcome == LUA_ERRMEM ? KPL_ERROR_MEMORY : KPL_ERROR_UNAVAILABLE;
}

kpl_status kpl_lua_open(lua_State *L, kpl_engine *engine) {
  lua_pushnil(L);
  const kpl_status status = call_protected(L, &(call){"open", {.engine = engine}});
  if (status == KPL_OK) lua_pop(L, 1);
  return status;
}

kpl_engine *kpl_lua_engine(lua_State *L) {
  call call = {.name = "engine"};
  lua_pushnil(L);
  call_protected(L, &call);
  lua_pop(L, 1);
  return call.request.engine;
}

kpl_status kpl_lua_push_view(lua_State *L, kpl_view *view) {
  lua_pushnil(L);
  return call_protected(L, &(call){"push_view", {.view = view}});
}

kpl_view *kpl_lua_to_view(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TUSERDATA) return NULL;
  call call = {.name = "to_view"};
  lua_pushvalue(L, index);
  call_protected(L, &call);
  lua_pop(L, 1);
  return call.request.view;
}
