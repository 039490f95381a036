// LuaJIT's cdata: 64-bit integers, pointers, and element access that the JIT compiles.
#ifndef KPL_LUA_BINDING_CDATA_H
#define KPL_LUA_BINDING_CDATA_H

#include "lua/binding/binding.h"

bool cdata_to_whole(lua_State *L, int at, whole *value);
void push_cdata_whole(lua_State *L, whole value, bool is_signed);
// `bytes` gets the size of an array, and -1 for a pointer.
bool cdata_to_pointer(lua_State *L, int at, void **pointer, int64_t *bytes);
// Pushes a view over the cdata at `at`, which then lives as long as the engine needs its memory.
void wrap_cdata(lua_State *L, int at, const kpl_type *type, int rank, const int64_t *extents,
                kpl_view_options *options);
// Before the state lets go of an engine that lives on: no view of cdata may call it afterwards.
void abandon_cdata(lua_State *L);
// Makes compiled element access ask again about the view at `at`; or, if that is 0, about every view.
void forget_direct_access(lua_State *L, int at);
int view_cdata(lua_State *L);

// Adds its part to the kpl table, which is on top of the stack.
void open_cdata(lua_State *L);

#endif
