// Random pools as Lua values.
#ifndef KPL_LUA_BINDING_RANDOM_H
#define KPL_LUA_BINDING_RANDOM_H

#include "lua/binding/binding.h"

extern const handle_class pool_class;

kpl_pool *check_pool(lua_State *L, int at, const char *what);

// Adds its part to the kpl table, which is on top of the stack.
void open_random(lua_State *L);

#endif
