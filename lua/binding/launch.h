// Launches and graphs.
#ifndef KPL_LUA_BINDING_LAUNCH_H
#define KPL_LUA_BINDING_LAUNCH_H

#include "lua/binding/binding.h"

// Adds its part to the kpl table, which is on top of the stack.
void open_launches(lua_State *L);

#endif
