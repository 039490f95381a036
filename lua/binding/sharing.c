// An engine that a script shares with its host: one that the host lent to the state, or took from it.
//
// Two things then change. The engine calls our hooks and listeners when no script is running, and the coroutine that
// called last may by then be suspended or dead. So we keep that coroutine from being collected, look at it to see who
// is calling, and run the host's callbacks on a spare one.
//
// And the engine outlives kpl.finalize(), which therefore cannot leave it to free what the script holds. So we keep a
// weak list of the script's handles, and finalize them.
#include "lua/binding/sharing.h"
#include "lua/binding/module.h"
#include "lua/binding/views.h"

// ---- Who is calling ----

void hold_thread(binding *binding, lua_State *L) {
  binding->L = L;
  if (!binding->is_shared) return;
  lua_pushthread(L);
  lua_rawseti(L, LUA_REGISTRYINDEX, binding->slots[SLOT_THREAD]);
}

// Every function of ours has the binding as its first upvalue.
bool is_host_calling(binding *binding) {
  if (!binding->is_shared) return false;
  lua_State *L = binding->L;
  lua_Debug frame;
  if (lua_status(L) != LUA_OK || !lua_getstack(L, 0, &frame) || !lua_checkstack(L, 2)) return true;
  const int top = lua_gettop(L);
  lua_getinfo(L, "f", &frame);
  const bool is_ours = lua_getupvalue(L, -1, 1) && lua_touserdata(L, -1) == binding;
  lua_settop(L, top);
  return !is_ours;
}

// ---- The script's handles ----

// Nothing may join the list while release_handles walks it.
void list_handle(lua_State *L) {
  luaL_checkstack(L, 3, NULL);
  const int at = lua_gettop(L);
  if (binding_of(L)->closing) return;
  push_slot(L, SLOT_HANDLES);
  lua_pushvalue(L, at);
  if (luaL_getmetafield(L, at, "__gc")) lua_rawset(L, -3);
  lua_settop(L, at);
}

// The list maps each handle to its finalizer.
void release_handles(lua_State *L) {
  push_slot(L, SLOT_HANDLES);
  for (lua_pushnil(L); lua_next(L, -2);) {
    lua_pushvalue(L, -2);
    if (lua_pcall(L, 1, 0, 0) != LUA_OK) lua_pop(L, 1); // out of memory: the object goes with the engine
  }
  lua_pop(L, 1);
}

void forget_handles(lua_State *L, uint32_t generation) {
  push_slot(L, SLOT_HANDLES);
  for (lua_pushnil(L); lua_next(L, -2); lua_rawset(L, -4)) {
    ((handle *)lua_touserdata(L, -2))->generation = generation;
    lua_pop(L, 1);
    lua_pushvalue(L, -1);
    lua_pushnil(L);
  }
  lua_pop(L, 1);
}

static void begin_sharing(lua_State *L) {
  binding *binding = binding_of(L);
  if (binding->is_shared) return;
  binding->spare_thread = lua_newthread(L);
  set_slot(L, SLOT_SPARE_THREAD);
  push_weak_table(L, "k");
  set_slot(L, SLOT_HANDLES);
  binding->is_shared = true;
  hold_thread(binding, L);
}

// ---- What the host calls ----

static _Noreturn void refuse(lua_State *L, kpl_status status, const char *words) {
  ((host_request *)lua_touserdata(L, 1))->status = status;
  raise_error(L, "%s", words);
}

static kpl_engine *shared_engine(lua_State *L) {
  begin_sharing(L);
  const binding *binding = binding_of(L);
  if (binding->closing) refuse(L, KPL_ERROR_UNAVAILABLE, "kpl is shutting down");
  const kpl_status status = binding->engine ? KPL_OK : start_engine(L);
  if (status != KPL_OK) refuse(L, status, lua_tostring(L, -1));
  return engine_of(L);
}

static int host_open(lua_State *L) {
  const host_request *request = lua_touserdata(L, 1);
  binding *binding = binding_of(L);
  if (binding->closing) refuse(L, KPL_ERROR_UNAVAILABLE, "kpl is shutting down");
  if (request->engine && binding->engine && request->engine != binding->engine)
    refuse(L, KPL_ERROR_ARGUMENT, "this Lua state already has another engine; open it before a script uses kpl");
  preload_modules(L);
  begin_sharing(L);
  if (binding->engine) return 0;
  binding->is_borrowed = false;
  if (!request->engine) return 0;
  const kpl_status status = join_engine(L, request->engine);
  if (status != KPL_OK) refuse(L, status, lua_tostring(L, -1));
  return 0;
}

static int host_engine(lua_State *L) {
  ((host_request *)lua_touserdata(L, 1))->engine = shared_engine(L);
  return 0;
}

static int host_push_view(lua_State *L) {
  kpl_view *view = ((host_request *)lua_touserdata(L, 1))->view;
  if (!view) refuse(L, KPL_ERROR_ARGUMENT, "the view is NULL");
  // A state that has no engine yet must stay free to take the view's.
  const binding *binding = binding_of(L);
  if (kpl_engine_of(view) != binding->engine)
    refuse(L, KPL_ERROR_ARGUMENT,
           lua_pushfstring(L, "view '%s' belongs to an engine that this Lua state was not opened with",
                           kpl_view_describe(view)->label));
  shared_engine(L);
  *push_view(L) = view;
  kpl_retain(view);
  return 1;
}

static int host_to_view(lua_State *L) {
  kpl_view *view = live_view(L, 2);
  if (view) begin_sharing(L);
  ((host_request *)lua_touserdata(L, 1))->view = view;
  return 0;
}

void open_sharing(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", host_open},
                                       {"engine", host_engine},
                                       {"push_view", host_push_view},
                                       {"to_view", host_to_view},
                                       {NULL, NULL}};
  lua_newtable(L);
  set_functions(L, "kpl_lua_", functions);
  lua_setfield(L, LUA_REGISTRYINDEX, HOST_FUNCTIONS);
}
