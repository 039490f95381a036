// Reducers as Lua values.
#ifndef KPL_LUA_BINDING_REDUCERS_H
#define KPL_LUA_BINDING_REDUCERS_H

#include "lua/binding/binding.h"

const kpl_reducer *to_reducer(lua_State *L, int at);
extern const handle_class reducer_class;

const kpl_reducer *check_reducer(lua_State *L, int at, const char *what);

// Adds its part to the kpl table, which is on top of the stack.
void open_reducers(lua_State *L);

#endif
