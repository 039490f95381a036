// The functions of kpl.io that load views.
#ifndef KPL_LUA_BINDING_LOADS_H
#define KPL_LUA_BINDING_LOADS_H

#include "lua/binding/binding.h"

// Adds them to the table on top of the stack.
void open_loads(lua_State *L);
// For the list of strings on top of the stack. What it pushes keeps them alive.
const char *const *push_names(lua_State *L, const char *what, int *count);

#endif
