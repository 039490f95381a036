// Policies and scratch as Lua values.
#ifndef KPL_LUA_BINDING_POLICIES_H
#define KPL_LUA_BINDING_POLICIES_H

#include "lua/binding/binding.h"

extern const handle_class scratch_class;

typedef struct scratch_handle {
  handle handle;
  const kpl_type *type;
  kpl_arg_kind kind; // for a team, or for each member
  kpl_scratch scratch;
} scratch_handle;

// A policy; or a number, whose range is written into `room`.
const kpl_policy *check_policy(lua_State *L, int at, kpl_policy *room);

// Adds its part to the kpl table, which is on top of the stack.
void open_policies(lua_State *L);

#endif
