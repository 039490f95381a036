// Checks of plain Lua arguments.
#ifndef KPL_LUA_BINDING_ARGUMENTS_H
#define KPL_LUA_BINDING_ARGUMENTS_H

#include "lua/binding/state.h"

// A value as errors show it. `at` is not negative.
const char *push_description(lua_State *L, int at);
// "`what` must be `expected`, not <the value at `at`>".
_Noreturn void raise_expected(lua_State *L, int at, const char *what, const char *expected);

// A whole number from -2^63 to 2^64 - 1.
typedef struct whole {
  uint64_t bits;
  bool negative;
} whole;

bool to_whole(lua_State *L, int at, whole *value);
// Numbers with no fraction, and LuaJIT's 64-bit cdata; never strings.
bool to_integer(lua_State *L, int at, int64_t *value);
int64_t check_integer(lua_State *L, int at, const char *what);
double check_number(lua_State *L, int at, const char *what);
bool check_boolean(lua_State *L, int at, const char *what);
// A real string, with no NUL inside.
const char *check_string(lua_State *L, int at, const char *what);
// The same, or NULL for nil.
const char *optional_string(lua_State *L, int at, const char *what);
// The position of a string in a list that ends with NULL.
int check_choice(lua_State *L, int at, const char *what, const char *const *choices);
// A light userdata, or a pointer or array in cdata.
void *check_pointer(lua_State *L, int at, const char *what);
void check_type_of(lua_State *L, int at, int lua_type, const char *what);
// The length of a table that has only the keys 1 to n.
int64_t check_list(lua_State *L, int at, const char *what);
// A list of at most KPL_MAX_RANK whole numbers, or one number. Returns how many.
int check_integers(lua_State *L, int at, const char *what, int64_t values[KPL_MAX_RANK]);
// Raises if there are more than `count` arguments, nils at the end aside.
void check_no_more(lua_State *L, int count);
// The same, and then sets the top of the stack there, so that what is pushed cannot pass for an argument.
void take_arguments(lua_State *L, int count);
int64_t check_positive(lua_State *L, int at, const char *what);
// A leading label: a string is taken if `present`, and a nil always. Returns the index of the next argument.
int take_label(lua_State *L, bool present, const char **label);

// nil, or a table with no keys but those in the list, which ends with NULL. Returns whether there is a table.
bool check_options(lua_State *L, int at, const char *const *keys);
// If there is a table and it has this key, pushes the value and returns true. Otherwise pushes nothing.
bool push_option(lua_State *L, int at, const char *key);

#endif
