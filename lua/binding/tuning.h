// What kpl.tools shares with its tuning half.
#ifndef KPL_LUA_TUNING_H
#define KPL_LUA_TUNING_H

#include "lua/binding/binding.h"

// Adds the tuning functions to the table on top of the stack.
void open_tuning(lua_State *L);
// As declare_input_type takes it.
void push_tuning_info(lua_State *L, const kpl_tuning_info *info);
// A list of {id, value, info}.
void push_tuning_values(lua_State *L, const kpl_tuning_value *values, size_t count);
// Reads back the values of such a list, which a listener may have changed.
void read_tuning_answers(lua_State *L, int at, kpl_tuning_value *values, size_t count);

// A section or a tuning context.
typedef struct scope_handle {
  handle handle;
  uint64_t id;
  bool closed;
} scope_handle;

typedef kpl_status scope_call(kpl_engine *engine, uint64_t id);
// Ends the scope in argument 1. As __close, which is `lenient`, it accepts one that has ended already.
int end_scope(lua_State *L, const handle_class *class, scope_call *end, bool lenient);

#endif
