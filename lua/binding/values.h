// Moving the bytes of any type to and from Lua values.
#ifndef KPL_LUA_BINDING_VALUES_H
#define KPL_LUA_BINDING_VALUES_H

#include "base/numbers.h"
#include "lua/binding/arguments.h"

const kpl_type *type_named(lua_State *L, const char *name);
// A name, or what kpl.struct made.
const kpl_type *check_type(lua_State *L, int at, const char *what);
// As v:type() gives it.
void push_type(lua_State *L, const kpl_type *type);
void push_value(lua_State *L, const kpl_type *type, const void *value);
// Fills type->size bytes, or raises if the type cannot hold the value. Accepts kpl.int64(n) and its kin.
void check_value(lua_State *L, int at, const kpl_type *type, void *value, const char *what);
// On LuaJIT, cdata beyond 2^53.
void push_int64(lua_State *L, int64_t value);
void push_integers(lua_State *L, const int64_t *values, int count);

// Room for one value: `small`, or a new userdata on the stack.
typedef struct small_value {
  _Alignas(16) char bytes[256];
} small_value;
void *value_room(lua_State *L, const kpl_type *type, small_value *small);
// NULL for a struct or an array.
static inline const number_format *format_of(const kpl_type *type) { return number_format_of(type->kind, type->size); }
// An element of an integer type.
whole value_as_whole(const kpl_type *type, const void *value);

#endif
