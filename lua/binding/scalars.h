// Struct types, and values that carry a type.
#ifndef KPL_LUA_BINDING_SCALARS_H
#define KPL_LUA_BINDING_SCALARS_H

#include "lua/binding/binding.h"

extern const handle_class type_class, scalar_class;

typedef struct scalar_handle {
  handle handle;
  const kpl_type *type;
  bool constant;
  int64_t value[]; // as many bytes as the type has
} scalar_handle;

// Adds its part to the kpl table, which is on top of the stack.
void open_scalars(lua_State *L);

#endif
