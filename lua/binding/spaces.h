// Spaces and memory kinds as Lua values.
#ifndef KPL_LUA_BINDING_SPACES_H
#define KPL_LUA_BINDING_SPACES_H

#include "lua/binding/binding.h"

// Only an object; check_space() also takes a name.
kpl_space *to_space(lua_State *L, int at);
kpl_space *check_space(lua_State *L, int at, const char *what);
// Takes a reference of its own.
void push_space(lua_State *L, kpl_space *space);
// "device", "host", "pinned" and "managed", by kpl_memory; then NULL.
extern const char *const memory_names[];
// A memory kind, or a space for its own memory.
void check_place(lua_State *L, int at, const char *what, kpl_space **space, kpl_memory *memory);

// Adds its part to the kpl table, which is on top of the stack.
void open_spaces(lua_State *L);

#endif
