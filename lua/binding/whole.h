// Whole views: expressions, reductions and plots.
#ifndef KPL_LUA_BINDING_WHOLE_H
#define KPL_LUA_BINDING_WHOLE_H

#include "lua/binding/binding.h"

extern const handle_class expression_class;

// kpl.deep_copy, when its source is an expression. That follows the destination, which is at `at`.
void copy_expression(lua_State *L, kpl_space *space, int at);

// Adds its part to the kpl table, which is on top of the stack, and to the view class.
void open_whole(lua_State *L);

#endif
