// Moves the bytes of any type to and from Lua values. Nothing wraps or truncates silently.
#include "lua/binding/values.h"
#include "lua/binding/cdata.h"
#include "lua/binding/scalars.h"

#include <math.h>
#include <stdio.h>

const kpl_type *type_named(lua_State *L, const char *name) {
  const kpl_type *type = NULL;
  check_status(L, kpl_type_get(engine_of(L), name, &type));
  return type;
}

const kpl_type *check_type(lua_State *L, int at, const char *what) {
  if (lua_type(L, at) == LUA_TSTRING) return type_named(L, check_string(L, at, what));
  if (!to_handle(L, at, &type_class)) raise_expected(L, at, what, "a name such as \"double\", or a kpl.struct");
  return ((handle *)check_handle(L, at, &type_class, what))->object;
}

void push_type(lua_State *L, const kpl_type *type) {
  if (type->kind == KPL_STRUCT || type->kind == KPL_ARRAY)
    push_shared(L, &type_class, type);
  else
    lua_pushstring(L, type->name);
}

void *value_room(lua_State *L, const kpl_type *type, small_value *small) {
  return type->size <= sizeof small->bytes ? small->bytes : lua_newbuffer(L, type->size);
}

// ---- From bytes ----

// Integers are moved by their first bytes.
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "kpl needs a little-endian machine");

whole value_as_whole(const kpl_type *type, const void *value) {
  uint64_t bits = 0;
  memcpy(&bits, value, type->size);
  const uint64_t sign = UINT64_C(1) << (8 * type->size - 1);
  const bool negative = type->kind == KPL_SIGNED && (bits & sign);
  return (whole){negative ? bits | -sign : bits, negative};
}

static void push_whole(lua_State *L, whole value, bool is_signed) {
  if (ON_LUAJIT && (value.negative ? -value.bits : value.bits) > UINT64_C(1) << 53)
    push_cdata_whole(L, value, is_signed);
  else
    lua_pushinteger(L, (lua_Integer)value.bits);
}

void push_int64(lua_State *L, int64_t value) { push_whole(L, (whole){(uint64_t)value, value < 0}, true); }

void push_integers(lua_State *L, const int64_t *values, int count) {
  lua_createtable(L, count, 0);
  for (int n = 0; n < count; n++) {
    push_int64(L, values[n]);
    lua_rawseti(L, -2, n + 1);
  }
}

static void push_compound(lua_State *L, const kpl_type *type, const char *bytes) {
  const int count = (int)type->count;
  const bool is_array = type->kind == KPL_ARRAY;
  luaL_checkstack(L, 8, NULL);
  lua_createtable(L, is_array ? count : 0, is_array ? 0 : count);
  for (int n = 0; n < count; n++) {
    if (is_array) {
      push_value(L, type->element, bytes + n * type->element->size);
      lua_rawseti(L, -2, n + 1);
    } else {
      push_value(L, type->fields[n].type, bytes + type->fields[n].offset);
      lua_setfield(L, -2, type->fields[n].name);
    }
  }
}

void push_value(lua_State *L, const kpl_type *type, const void *value) {
  switch (type->kind) {
  case KPL_BOOL: lua_pushboolean(L, *(const char *)value != 0); break;
  case KPL_FLOATING: lua_pushnumber(L, format_of(type)->to_double(value)); break;
  case KPL_SIGNED:
  case KPL_UNSIGNED: push_whole(L, value_as_whole(type, value), type->kind == KPL_SIGNED); break;
  default: push_compound(L, type, value);
  }
}

// ---- To bytes ----

static bool holds(const kpl_type *type, whole value) {
  const uint64_t most = UINT64_MAX >> (64 - 8 * type->size + (type->kind == KPL_SIGNED));
  return value.negative ? type->kind == KPL_SIGNED && ~value.bits <= most : value.bits <= most;
}

static _Noreturn void refuse_value(lua_State *L, int at, const kpl_type *type, const char *what) {
  char expected[64];
  snprintf(expected, sizeof expected, "a %snumber that fits %s", type->kind == KPL_FLOATING ? "" : "whole ",
           type->name);
  raise_expected(L, at, what, expected);
}

static void store_integer(lua_State *L, int at, const kpl_type *type, void *value, const char *what) {
  whole given;
  // Lua 5.4 has no other way to write the upper half of uint64.
  const bool round_trips = type->size == 8 && lua_isinteger(L, at);
  if (!to_whole(L, at, &given) || !(round_trips || holds(type, given))) refuse_value(L, at, type, what);
  memcpy(value, &given.bits, type->size);
}

static void store_floating(lua_State *L, int at, const kpl_type *type, void *value, const char *what) {
  const double number = check_number(L, at, what);
  const number_format *format = format_of(type);
  format->from_double(number, value);
  if (isinf(format->to_double(value)) && !isinf(number)) refuse_value(L, at, type, what);
}

static void store_array(lua_State *L, int at, const kpl_type *type, char *bytes, const char *what) {
  const int64_t count = check_list(L, at, what);
  if (count != type->count)
    raise_error(L, "%s must have %lld entries, not %lld", what, (long long)type->count, (long long)count);
  for (int n = 0; n < count; n++) {
    lua_rawgeti(L, at, n + 1);
    check_value(L, -1, type->element, bytes + n * type->element->size, what);
    lua_pop(L, 1);
  }
}

static bool has_field(lua_State *L, const kpl_type *type, int key) {
  for (int n = 0; lua_type(L, key) == LUA_TSTRING && n < type->count; n++)
    if (same_string(type->fields[n].name, lua_tostring(L, key))) return true;
  return false;
}

static _Noreturn void refuse_field(lua_State *L, int key, const kpl_type *type) {
  key = lua_absindex(L, key);
  raise_error(L, "%s has no field %s", type->name,
              lua_type(L, key) == LUA_TSTRING ? lua_tostring(L, key) : push_description(L, key));
}

static void store_struct(lua_State *L, int at, const kpl_type *type, char *bytes, const char *what) {
  char name[160];
  if (!lua_istable(L, at)) {
    snprintf(name, sizeof name, "a table with the fields of %s", type->name);
    raise_expected(L, at, what, name);
  }
  for (lua_pushnil(L); lua_next(L, at); lua_pop(L, 1))
    if (!has_field(L, type, -2)) refuse_field(L, -2, type);
  memset(bytes, 0, type->size);
  for (int n = 0; n < type->count; n++) {
    const kpl_field *field = &type->fields[n];
    snprintf(name, sizeof name, "field %s of %s", field->name, type->name);
    push_field(L, at, field->name);
    check_value(L, -1, field->type, bytes + field->offset, name);
    lua_pop(L, 1);
  }
}

// From a real number, or a table with both parts.
static void store_complex(lua_State *L, int at, const kpl_type *type, char *bytes, const char *what) {
  if (lua_istable(L, at)) return store_struct(L, at, type, bytes, what);
  if (lua_type(L, at) != LUA_TNUMBER && lua_type(L, at) != LUA_TYPE_CDATA)
    raise_expected(L, at, what, "a number, or a table with re and im");
  memset(bytes, 0, type->size);
  store_floating(L, at, type->fields[0].type, bytes, what);
}

static void store_scalar(lua_State *L, int at, const kpl_type *type, void *value, const char *what) {
  const scalar_handle *scalar = check_handle(L, at, &scalar_class, what);
  if (scalar->type == type) {
    memcpy(value, scalar->value, type->size);
    return;
  }
  const bool integers = (type->kind == KPL_SIGNED || type->kind == KPL_UNSIGNED) &&
                        (scalar->type->kind == KPL_SIGNED || scalar->type->kind == KPL_UNSIGNED);
  push_value(L, scalar->type, scalar->value);
  if (integers && !holds(type, value_as_whole(scalar->type, scalar->value))) refuse_value(L, -1, type, what);
  check_value(L, -1, type, value, what);
  lua_pop(L, 1);
}

void check_value(lua_State *L, int at, const kpl_type *type, void *value, const char *what) {
  if (to_handle(L, at, &scalar_class)) {
    store_scalar(L, at, type, value, what);
    return;
  }
  switch (type->kind) {
  case KPL_BOOL: *(bool *)value = check_boolean(L, at, what); break;
  case KPL_FLOATING: store_floating(L, at, type, value, what); break;
  case KPL_SIGNED:
  case KPL_UNSIGNED: store_integer(L, at, type, value, what); break;
  case KPL_COMPLEX:
    luaL_checkstack(L, 8, NULL);
    store_complex(L, lua_absindex(L, at), type, value, what);
    break;
  default:
    luaL_checkstack(L, 8, NULL);
    (type->kind == KPL_ARRAY ? store_array : store_struct)(L, lua_absindex(L, at), type, value, what);
  }
}
