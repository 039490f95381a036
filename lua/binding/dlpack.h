// Trading arrays with other libraries.
#ifndef KPL_LUA_BINDING_DLPACK_H
#define KPL_LUA_BINDING_DLPACK_H

#include "lua/binding/binding.h"

int view_to_dlpack(lua_State *L);
int from_dlpack(lua_State *L);

// Releases the views that other libraries have given back; or, before the engine goes, lets go of them all.
void collect_loans(lua_State *L);
void cancel_loans(binding *binding);

#endif
