// Launches and graphs.
#ifndef KPL_LUA_BINDING_LAUNCH_H
#define KPL_LUA_BINDING_LAUNCH_H

#include "lua/binding/launch_args.h"
#include "lua/binding/libraries.h"

enum { MAX_INTO = 128 };

// A call such as kpl.parallel_for, as the engine takes it. What it points to stays on the stack.
typedef struct launch_call {
  kpl_launch launch;
  const kpl_type *type; // of the result
  bool returns;         // that result
  kpl_policy range;
  launch_args args;
  const kpl_source *use[MAX_LIBRARIES];
  kpl_into into[MAX_INTO];
} launch_call;

// Runs a reduction from the arguments of kpl.parallel_reduce. Pushes and returns room for `count` partial results, of
// which this one's is the first.
void *reduce_partially(lua_State *L, launch_call *call, int count);

// Adds its part to the kpl table, which is on top of the stack.
void open_launches(lua_State *L);

#endif
