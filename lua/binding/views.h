// Views as Lua values.
#ifndef KPL_LUA_BINDING_VIEWS_H
#define KPL_LUA_BINDING_VIEWS_H

#include "lua/binding/binding.h"

extern const handle_class view_class;

// Both raise for a view that was freed.
kpl_view *to_view(lua_State *L, int at);
kpl_view *check_view(lua_State *L, int at, const char *what);
// Pushes an empty view, and returns the place for its reference: check_status(L, kpl_view_...(..., push_view(L))).
kpl_view **push_view(lua_State *L);
// A view's algorithm system, a table or userdata, which its subviews and other aliases inherit. The first pushes it or
// nil, and returns whether there is one. The second pops it.
bool push_view_tag(lua_State *L, int at);
void set_view_tag(lua_State *L, int at);
// The view in a userdata of that class. Raises if there is none any more.
kpl_view *held_view(lua_State *L, const void *userdata);
// The same for a handle of the present engine, or NULL.
kpl_view *view_unless_freed(const void *userdata);
// NULL for anything but a view that can be used.
kpl_view *live_view(lua_State *L, int at);

// kpl.offset_view, when it is given a view.
int view_rebase(lua_State *L);

// Adds its part to the kpl table, which is on top of the stack.
void open_views(lua_State *L);

#endif
