// Lua 5.4's interface on LuaJIT too, as far as the binding uses it. Every test of the version is here.
#ifndef KPL_LUA_COMPAT_H
#define KPL_LUA_COMPAT_H

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdbool.h>

#if LUA_VERSION_NUM >= 504

enum { ON_LUAJIT = 0 };
#define INTERPRETER LUA_RELEASE
#define lua_newbuffer(L, size) lua_newuserdatauv(L, size, 0)

// Call this before making a userdata with a finalizer. The collector counts those that await theirs as alive, and so
// would let each cycle grow longer than the last.
static inline void lua_hasten_collector(lua_State *L) {
  if (lua_gc(L, LUA_GCISRUNNING) == 1) lua_gc(L, LUA_GCSTEP, 1);
}

#else

#include <luajit.h>

enum { ON_LUAJIT = 1 };
#define INTERPRETER LUAJIT_VERSION
#define lua_newbuffer lua_newuserdata
#define lua_hasten_collector(L) ((void)(L))
#define lua_rawlen lua_objlen
#define lua_isinteger(L, index) ((void)(L), (void)(index), 0)
#define luaL_getsubtable(L, at, name) luaL_findtable(L, at, name, 0)
#define lua_pushglobaltable(L) lua_pushvalue(L, LUA_GLOBALSINDEX)
// A user value must be a table here.
#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv

// These return the type of what they push.
#define COMPAT_GETTER(name, key_type)                                   \
  static inline int compat_##name(lua_State *L, int at, key_type key) { \
    lua_##name(L, at, key);                                             \
    return lua_type(L, -1);                                             \
  }
COMPAT_GETTER(getfield, const char *)
COMPAT_GETTER(rawgeti, int)
#define lua_getfield compat_getfield
#define lua_rawgeti compat_rawgeti

static inline int compat_rawget(lua_State *L, int at) {
  lua_rawget(L, at);
  return lua_type(L, -1);
}
#define lua_rawget compat_rawget

static inline int lua_absindex(lua_State *L, int at) {
  return at > 0 || at <= LUA_REGISTRYINDEX ? at : lua_gettop(L) + at + 1;
}

static inline const char *luaL_tolstring(lua_State *L, int at, size_t *length) {
  at = lua_absindex(L, at);
  lua_getglobal(L, "tostring");
  lua_pushvalue(L, at);
  lua_call(L, 1, 1);
  return lua_tolstring(L, -1, length);
}

#endif

static inline void compat_note_call(lua_State *L, lua_Debug *frame) {
  (void)frame;
  lua_sethook(L, NULL, 0, 0);
}

static inline int compat_do_nothing(lua_State *L) {
  (void)L;
  return 0;
}

// Whether a finalizer is running. Lua 5.4.4 and later say so. Others say only that the collector has stopped, which a
// script can do too; but it is only a finalizer that also keeps hooks from being called.
static inline bool lua_in_finalizer(lua_State *L) {
  const int running = lua_gc(L, LUA_GCISRUNNING, 0);
  if (running != 0) return running < 0;
  const lua_Hook hook = lua_gethook(L);
  const int mask = lua_gethookmask(L), count = lua_gethookcount(L);
  lua_pushcfunction(L, compat_do_nothing);
  lua_sethook(L, compat_note_call, LUA_MASKCALL, 0);
  lua_call(L, 0, 0);
  const bool silenced = lua_gethook(L) == compat_note_call;
  lua_sethook(L, hook, mask, count);
  return silenced;
}

// The type that lua_type() gives for LuaJIT's cdata.
enum { LUA_TYPE_CDATA = 10 };

#endif
