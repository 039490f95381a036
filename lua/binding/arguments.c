// Checks of plain Lua arguments. None coerces: "3" is not a number, and 3 is not a string.
#include "lua/binding/arguments.h"
#include "lua/binding/cdata.h"
#include "lua/binding/show.h"

#include <math.h>
#include <stdio.h>

const char *push_description(lua_State *L, int at) {
  char words[96];
  whole value;
  if (to_whole(L, at, &value)) return push_whole_text(L, value);
  if (lua_type(L, at) == LUA_TNUMBER) {
    const double number = lua_tonumber(L, at);
    snprintf(words, sizeof words, "%.15g", isnan(number) ? NAN : number);
  } else if (lua_type(L, at) == LUA_TSTRING) {
    snprintf(words, sizeof words, "\"%.60s%s\"", lua_tostring(L, at), lua_rawlen(L, at) > 60 ? "..." : "");
  } else if (lua_isboolean(L, at)) {
    snprintf(words, sizeof words, "%s", lua_toboolean(L, at) ? "true" : "false");
  } else if (lua_isnoneornil(L, at)) {
    snprintf(words, sizeof words, "nil");
  } else {
    const bool ours = class_of(L, at) && luaL_getmetafield(L, at, "__name") && lua_type(L, -1) == LUA_TSTRING;
    const char *name = ours ? lua_tostring(L, -1) : luaL_typename(L, at);
    if (same_string(name, "kpl.expression")) return lua_pushfstring(L, "an expression (whose :eval() is a view)");
    snprintf(words, sizeof words, "a %s", starts_with(name, "kpl.") ? name + strlen("kpl.") : name);
  }
  return lua_pushfstring(L, "%s", words);
}

void raise_expected(lua_State *L, int at, const char *what, const char *expected) {
  luaL_checkstack(L, 8, NULL);
  raise_error(L, "%s must be %s, not %s", what, expected, push_description(L, lua_absindex(L, at)));
}

// ---- Single values ----

bool to_whole(lua_State *L, int at, whole *value) {
  if (lua_isinteger(L, at)) {
    const int64_t integer = lua_tointeger(L, at);
    *value = (whole){(uint64_t)integer, integer < 0};
    return true;
  }
  if (lua_type(L, at) != LUA_TNUMBER) return lua_type(L, at) == LUA_TYPE_CDATA && cdata_to_whole(L, at, value);
  const double number = lua_tonumber(L, at);
  if (!(number >= -0x1p63 && number < 0x1p64)) return false;
  *value = (whole){number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number, number < 0};
  return number == (value->negative ? (double)(int64_t)value->bits : (double)value->bits);
}

bool to_integer(lua_State *L, int at, int64_t *value) {
  whole given;
  if (!to_whole(L, at, &given) || (!given.negative && given.bits > INT64_MAX)) return false;
  *value = (int64_t)given.bits;
  return true;
}

int64_t check_integer(lua_State *L, int at, const char *what) {
  int64_t value;
  if (to_integer(L, at, &value)) return value;
  const bool too_large = lua_type(L, at) == LUA_TNUMBER && fabs(lua_tonumber(L, at)) >= 0x1p63;
  raise_expected(L, at, what, too_large ? "a whole number that fits 64 bits" : "a whole number");
}

int64_t check_positive(lua_State *L, int at, const char *what) {
  const int64_t value = check_integer(L, at, what);
  if (value < 1) raise_expected(L, at, what, "at least 1");
  return value;
}

double check_number(lua_State *L, int at, const char *what) {
  if (lua_type(L, at) == LUA_TNUMBER) return lua_tonumber(L, at);
  whole value;
  if (!to_whole(L, at, &value)) raise_expected(L, at, what, "a number");
  return value.negative ? (double)(int64_t)value.bits : (double)value.bits;
}

void check_type_of(lua_State *L, int at, int type, const char *what) {
  if (lua_type(L, at) == type) return;
  char expected[32];
  snprintf(expected, sizeof expected, "a %s", lua_typename(L, type));
  raise_expected(L, at, what, expected);
}

bool check_boolean(lua_State *L, int at, const char *what) {
  check_type_of(L, at, LUA_TBOOLEAN, what);
  return lua_toboolean(L, at);
}

const char *check_string(lua_State *L, int at, const char *what) {
  check_type_of(L, at, LUA_TSTRING, what);
  size_t length;
  const char *string = lua_tolstring(L, at, &length);
  if (strlen(string) != length) raise_error(L, "%s holds a NUL byte", what);
  return string;
}

const char *optional_string(lua_State *L, int at, const char *what) {
  return lua_isnoneornil(L, at) ? NULL : check_string(L, at, what);
}

static int find_choice(lua_State *L, int at, const char *const *choices) {
  if (lua_type(L, at) != LUA_TSTRING) return -1;
  size_t length;
  const char *string = lua_tolstring(L, at, &length);
  for (int n = 0; choices[n]; n++)
    if (same_string(string, choices[n]) && strlen(string) == length) return n;
  return -1;
}

static const char *push_choices(lua_State *L, const char *const *choices, const char *last_joint) {
  lua_pushliteral(L, "");
  for (int n = 0; choices[n]; n++) {
    lua_pushfstring(L, "%s\"%s\"", n == 0 ? "" : choices[n + 1] ? ", " : last_joint, choices[n]);
    lua_concat(L, 2);
  }
  return lua_tostring(L, -1);
}

int check_choice(lua_State *L, int at, const char *what, const char *const *choices) {
  const int found = find_choice(L, at, choices);
  if (found >= 0) return found;
  at = lua_absindex(L, at);
  if (lua_isnone(L, at)) lua_settop(L, at);
  raise_expected(L, at, what, push_choices(L, choices, " or "));
}

void *check_pointer(lua_State *L, int at, const char *what) {
  if (lua_islightuserdata(L, at)) return lua_touserdata(L, at);
  void *pointer;
  int64_t bytes;
  if (lua_type(L, at) != LUA_TYPE_CDATA || !cdata_to_pointer(L, at, &pointer, &bytes))
    raise_expected(L, at, what, ON_LUAJIT ? "a light userdata, or a pointer or array in cdata" : "a light userdata");
  return pointer;
}

// ---- Lists ----

int64_t check_list(lua_State *L, int at, const char *what) {
  if (!lua_istable(L, at)) raise_expected(L, at, what, "a list");
  at = lua_absindex(L, at);
  const int64_t length = (int64_t)lua_rawlen(L, at);
  int64_t count = 0, key;
  for (lua_pushnil(L); lua_next(L, at); count++) {
    lua_pop(L, 1);
    if (!to_integer(L, -1, &key) || key < 1 || key > length)
      raise_error(L, "%s must be a list from 1, but it has the key %s", what, push_description(L, lua_gettop(L)));
  }
  if (count != length) raise_error(L, "%s must be a list with no nil in it", what);
  return length;
}

int check_integers(lua_State *L, int at, const char *what, int64_t values[KPL_MAX_RANK]) {
  if (!lua_istable(L, at)) {
    if (lua_type(L, at) != LUA_TNUMBER && lua_type(L, at) != LUA_TYPE_CDATA)
      raise_expected(L, at, what, "a whole number or a list of them");
    values[0] = check_integer(L, at, what);
    return 1;
  }
  const int64_t count = check_list(L, at, what);
  if (count > KPL_MAX_RANK)
    raise_error(L, "%s has %lld entries, but the rank is at most %d", what, (long long)count, KPL_MAX_RANK);
  for (int n = 0; n < count; n++) {
    lua_rawgeti(L, at, n + 1);
    if (!to_integer(L, -1, &values[n])) check_integer(L, -2, lua_pushfstring(L, "entry %d of %s", n + 1, what));
    lua_pop(L, 1);
  }
  return (int)count;
}

// ---- The arguments as a whole ----

void check_no_more(lua_State *L, int count) {
  for (int at = lua_gettop(L); at > count; at--)
    if (!lua_isnil(L, at)) raise_error(L, "too many arguments: the last is %s", push_description(L, at));
}

void take_arguments(lua_State *L, int count) {
  check_no_more(L, count);
  lua_settop(L, count);
}

int take_label(lua_State *L, bool present, const char **label) {
  *label = present ? optional_string(L, 1, "the label") : NULL;
  return present || lua_isnil(L, 1) ? 2 : 1;
}

bool check_options(lua_State *L, int at, const char *const *keys) {
  if (lua_isnoneornil(L, at)) return false;
  check_type_of(L, at, LUA_TTABLE, "the options");
  at = lua_absindex(L, at);
  for (lua_pushnil(L); lua_next(L, at);) {
    lua_pop(L, 1);
    if (find_choice(L, -1, keys) >= 0) continue;
    const char *key = push_description(L, lua_gettop(L));
    raise_error(L, "unknown option %s; the options are %s", key, push_choices(L, keys, " and "));
  }
  return true;
}

bool push_option(lua_State *L, int at, const char *key) {
  if (!lua_istable(L, at)) return false;
  if (push_field(L, at, key) != LUA_TNIL) return true;
  lua_pop(L, 1);
  return false;
}
