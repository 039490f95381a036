// What the binding keeps for a Lua state: how the engine's failures become Lua errors, and how it calls back into Lua.
//
// The engine calls back into Lua for listeners, and to ask for a collection. Lua may raise there, but nothing may
// unwind through the engine. So binding_call keeps the first error in a slot, and check_status raises it once the
// engine has returned.
//
// Other Lua code can run in the middle of any call of ours: a listener, a metamethod, or a finalizer, which any
// allocation may start. The call holds plain pointers to the engine's objects, so such code must not destroy them. If
// it frees a view, the handle is emptied at once and the release goes on a list; if a finalizer calls kpl.finalize(),
// that is only noted. catch_up does both at the edge of the outermost call.
#include "lua/binding/state.h"
#include "lua/binding/sharing.h"

#include <stdarg.h>
#include <stdio.h>

// ---- Errors ----

// The innermost frame that is the user's Lua. It allocates nothing, so it cannot raise.
static bool find_script(lua_State *L, lua_Debug *frame) {
  for (int level = 0; lua_getstack(L, level, frame); level++) {
    lua_getinfo(L, "Sl", frame);
    if (frame->currentline > 0 && !starts_with(frame->source, OUR_CHUNK)) return true;
  }
  return false;
}

static const char *script_path(const lua_Debug *frame) {
  return frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
}

int locate_script(lua_State *L, char *file, size_t capacity) {
  lua_Debug frame;
  if (!find_script(L, &frame)) return 0;
  snprintf(file, capacity, "%s", script_path(&frame));
  return frame.currentline;
}

void push_where(lua_State *L) {
  lua_Debug frame;
  if (find_script(L, &frame))
    lua_pushfstring(L, "%s:%d: ", script_path(&frame), frame.currentline);
  else
    lua_pushliteral(L, "");
}

static _Noreturn void throw(lua_State * L) {
  lua_error(L);
  __builtin_unreachable();
}

void raise_error(lua_State *L, const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  luaL_checkstack(L, 2, NULL);
  push_where(L);
  const char *name = lua_tostring(L, lua_upvalueindex(2));
  lua_pushfstring(L, "%s%s%s", name ? name : "", name ? ": " : "", message);
  lua_concat(L, 2);
  throw(L);
}

// An error in the user's C comes with a line of its own, which is better than the launch's.
void raise_about_kernel(lua_State *L, const char *message) {
  lua_Debug frame;
  const bool placed = find_script(L, &frame) && starts_with(message, lua_pushfstring(L, "%s:", script_path(&frame)));
  if (!placed) push_where(L);
  lua_pushstring(L, message);
  lua_concat(L, placed ? 1 : 2);
  throw(L);
}

// Raises the first error of the callbacks, once they are over.
static void raise_kept_error(lua_State *L) {
  if (binding_of(L)->callback_depth > 0) return;
  push_slot(L, SLOT_ERROR);
  if (lua_toboolean(L, -1)) {
    lua_pushboolean(L, false);
    set_slot(L, SLOT_ERROR);
    throw(L);
  }
  lua_pop(L, 1);
}

static _Noreturn __attribute__((noinline)) void raise_status(lua_State *L, kpl_status status) {
  // Listeners and finalizers may call the engine before the words are used.
  char message[MESSAGE_BYTES];
  snprintf(message, sizeof message, "%s", kpl_error(binding_of(L)->engine));
  luaL_checkstack(L, 4, NULL);
  raise_kept_error(L);
  if (status == KPL_ERROR_SOURCE || status == KPL_ERROR_KERNEL) raise_about_kernel(L, message);
  raise_error(L, "%s", message);
}

void check_status(lua_State *L, kpl_status status) {
  if (UNLIKELY(status != KPL_OK)) raise_status(L, status);
  binding *binding = binding_of(L);
  note_caller(binding, L); // a finalizer may have called from another coroutine
  if (UNLIKELY(binding->unsettled)) {
    luaL_checkstack(L, 4, NULL);
    raise_kept_error(L);
  }
}

// ---- Callbacks ----

// Made once, since making a closure can raise.
static int caller(lua_State *L) {
  const lua_CFunction *function = lua_touserdata(L, 2);
  lua_settop(L, 1);
  (*function)(L);
  return 0;
}

void binding_call(binding *binding, lua_CFunction function, void *data) {
  const bool is_for_host = is_host_calling(binding);
  lua_State *L = is_for_host ? binding->spare_thread : binding->L;
  if (!binding->engine || !lua_checkstack(L, 4)) return;
  const int top = lua_gettop(L);
  lua_rawgeti(L, LUA_REGISTRYINDEX, binding->slots[SLOT_CALLER]);
  lua_pushlightuserdata(L, data);
  lua_pushlightuserdata(L, (void *)&function);
  binding->callback_depth++;
  const bool failed = lua_pcall(L, 2, 0, 0) != LUA_OK;
  if (failed && is_for_host) { // no script is waiting for the error
    fflush(stdout);
    fprintf(stderr, "kpl: a listener failed: %s\n", lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "?");
  } else if (failed) {
    binding->unsettled = true;
    lua_rawgeti(L, LUA_REGISTRYINDEX, binding->slots[SLOT_ERROR]);
    if (!lua_toboolean(L, -1) && lua_toboolean(L, -2)) {
      lua_pop(L, 1);
      lua_rawseti(L, LUA_REGISTRYINDEX, binding->slots[SLOT_ERROR]);
    }
  }
  binding->callback_depth--;
  note_caller(binding, L);
  lua_settop(L, top);
}

static int get_field(lua_State *L) {
  lua_gettable(L, 1);
  return 1;
}

// If it fails, it pushes the error.
static bool fetch_field(lua_State *L, int at, const char *key) {
  if (!lua_getmetatable(L, at)) {
    lua_getfield(L, at, key);
    return true;
  }
  lua_pop(L, 1);
  at = lua_absindex(L, at);
  luaL_checkstack(L, 3, NULL);
  lua_pushcfunction(L, get_field);
  lua_pushvalue(L, at);
  lua_pushstring(L, key);
  binding *binding = binding_of(L);
  binding->callback_depth++;
  const bool failed = lua_pcall(L, 2, 1, 0) != LUA_OK;
  binding->callback_depth--;
  note_caller(binding, L);
  return !failed;
}

int push_field(lua_State *L, int at, const char *key) {
  if (!fetch_field(L, at, key)) throw(L);
  return lua_type(L, -1);
}

int try_field(lua_State *L, int at, const char *key) {
  if (fetch_field(L, at, key)) return lua_type(L, -1);
  lua_pop(L, 1);
  lua_pushnil(L);
  return LUA_TNIL;
}

// ---- Releases ----

static bool may_interrupt_a_call(lua_State *L) { return binding_of(L)->callback_depth > 0 || lua_in_finalizer(L); }

static void release_now(lua_State *L, void *object) {
  binding *binding = binding_of(L);
  lua_State *outer = binding->L;
  push_slot(L, SLOT_THREAD);
  note_caller(binding, L);
  kpl_release(object);
  set_slot(L, SLOT_THREAD);
  binding->L = outer;
}

static void release_later(lua_State *L, void *object) {
  push_slot(L, SLOT_DEFERRED);
  lua_pushlightuserdata(L, object);
  lua_rawseti(L, -2, (int)lua_rawlen(L, -2) + 1);
  lua_pop(L, 1);
  binding_of(L)->unsettled = true;
}

void release_object(lua_State *L, void *object) {
  if (may_interrupt_a_call(L))
    release_later(L, object);
  else
    release_now(L, object);
}

void request_stop(lua_State *L) {
  binding *binding = binding_of(L);
  if (lua_in_finalizer(L)) {
    binding->finalize_wanted = binding->engine != NULL;
    binding->unsettled = true;
    return;
  }
  if (binding->callback_depth > 0) raise_error(L, "cannot finalize inside a listener, or a metamethod that kpl calls");
  finalize_engine(L);
}

void release_deferred(lua_State *L) {
  const bool any = push_slot(L, SLOT_DEFERRED) == LUA_TTABLE;
  while (any && lua_rawlen(L, -1) > 0) {
    const int last = (int)lua_rawlen(L, -1);
    lua_rawgeti(L, -1, last);
    void *object = lua_touserdata(L, -1);
    lua_pushnil(L);
    lua_rawseti(L, -3, last);
    lua_pop(L, 1);
    release_now(L, object);
  }
  lua_pop(L, 1);
}

void catch_up(lua_State *L) {
  binding *binding = binding_of(L);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (may_interrupt_a_call(L)) return;
  release_deferred(L);
  if (binding->finalize_wanted) finalize_engine(L);
  push_slot(L, SLOT_ERROR);
  binding->unsettled = lua_toboolean(L, -1);
  lua_pop(L, 1);
}

// A handle that awaits its finalizer can still be passed to a call, if another finalizer has stored it away. The call
// is then one of the frames just below ours: under our own Lua helpers, or under the collection that it asked for.
static bool is_in_use(lua_State *L, const handle *handle) {
  enum { DEEPEST = ON_LUAJIT ? 4 : 2 };
  lua_Debug frame;
  for (int level = 1; level <= DEEPEST && lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "f", &frame);
    const bool in_c = lua_iscfunction(L, -1);
    lua_pop(L, 1);
    for (int slot = 1; in_c && lua_getlocal(L, &frame, slot); slot++) {
      const bool found = lua_touserdata(L, -1) == handle;
      lua_pop(L, 1);
      if (found) return true;
    }
  }
  return false;
}

// An allocation may be waiting for this memory, so the release waits only if it must.
int collect_handle(lua_State *L) {
  handle *handle = to_handle(L, 1, function_data(L));
  if (!handle || !is_current(L, handle)) return 0;
  handle->generation = COLLECTED;
  if (is_in_use(L, handle))
    release_later(L, handle->object);
  else
    release_now(L, handle->object);
  return 0;
}

// ---- The state ----

void push_weak_table(lua_State *L, const char *mode) {
  lua_newtable(L);
  lua_newtable(L);
  lua_pushstring(L, mode);
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
}

// Finalizers that run after this one must not start an engine that nobody would destroy.
static int close_binding(lua_State *L) {
  stop_engine(L);
  binding_of(L)->closing = true;
  return 0;
}

binding *push_binding(lua_State *L) {
  static const char key[] = "kpl.binding";
  if (lua_getfield(L, LUA_REGISTRYINDEX, key) == LUA_TUSERDATA) return lua_touserdata(L, -1);
  lua_pop(L, 1);
  binding *made = lua_newbuffer(L, sizeof *made);
  *made = (binding){.L = L};
  const int at = lua_gettop(L);
  for (int slot = 0; slot < SLOT_COUNT; slot++) {
    if (slot == SLOT_CALLER) {
      lua_pushvalue(L, at);
      lua_pushcclosure(L, caller, 1);
    } else if (slot == SLOT_PRIVATE) {
      lua_newtable(L);
    } else {
      lua_pushboolean(L, false);
    }
    made->slots[slot] = luaL_ref(L, LUA_REGISTRYINDEX);
  }
  lua_newtable(L);
  lua_pushvalue(L, at);
  lua_pushcclosure(L, close_binding, 1);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, at);
  lua_pushvalue(L, at);
  lua_setfield(L, LUA_REGISTRYINDEX, key);
  return made;
}
