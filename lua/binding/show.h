// Values and views as text.
#ifndef KPL_LUA_BINDING_SHOW_H
#define KPL_LUA_BINDING_SHOW_H

#include "lua/binding/binding.h"

const char *push_whole_text(lua_State *L, whole value);
// Pushes text that reads the same on both interpreters.
void push_value_text(lua_State *L, const kpl_type *type, const void *value);
// A view's bounds, as "[0, 4) x [-1, 3)".
const char *push_bounds_text(lua_State *L, int rank, const int64_t *lo, const int64_t *hi);
// Of the first argument.
void push_view_text(lua_State *L);

#endif
