// The functions of kpl.io that load views.
#ifndef KPL_LUA_BINDING_LOADS_H
#define KPL_LUA_BINDING_LOADS_H

#include "lua/binding/binding.h"

// Adds them to the table on top of the stack.
void open_loads(lua_State *L);

#endif
