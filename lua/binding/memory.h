// Making views, and reading all their elements.
#ifndef KPL_LUA_BINDING_MEMORY_H
#define KPL_LUA_BINDING_MEMORY_H

#include "lua/binding/binding.h"

typedef struct view_options {
  kpl_view_options options;
  int64_t strides[KPL_MAX_RANK], begins[KPL_MAX_RANK];
  int rank; // that `strides` or `begins` imply, or -1
} view_options;

// `rank` is the view's, or -1 if that is not known yet.
void check_view_options(lua_State *L, int at, int rank, view_options *view);
// The same, for a caller that allows other keys and has checked them.
void read_view_options(lua_State *L, int at, int rank, view_options *view);
// Pushes a userdata with all the elements, in row-major order.
void *push_elements(lua_State *L, kpl_view *view);
int view_to_table(lua_State *L);
int view_fill(lua_State *L);

// Adds its part to the kpl table, which is on top of the stack.
void open_memory(lua_State *L);

#endif
