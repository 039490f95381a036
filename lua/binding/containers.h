// Scatters, lists and hash maps as Lua values.
#ifndef KPL_LUA_BINDING_CONTAINERS_H
#define KPL_LUA_BINDING_CONTAINERS_H

#include "lua/binding/binding.h"

extern const handle_class scatter_class, list_class, map_class;

// Its `object` is a reference to the view.
typedef struct scatter_handle {
  handle handle;
  kpl_scatter scatter;
} scatter_handle;

// Adds its part to the kpl table, which is on top of the stack.
void open_containers(lua_State *L);

#endif
