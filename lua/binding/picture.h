// Pictures of views.
#ifndef KPL_LUA_BINDING_PICTURE_H
#define KPL_LUA_BINDING_PICTURE_H

#include "lua/binding/binding.h"

int save_png(lua_State *L);

#endif
