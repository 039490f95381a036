// Reads the table of arguments of a launch or an algorithm.
#ifndef KPL_LUA_BINDING_LAUNCH_ARGS_H
#define KPL_LUA_BINDING_LAUNCH_ARGS_H

#include "lua/binding/binding.h"

// What an argument points to, if it is not a userdata.
typedef union plain_value {
  double number;
  bool boolean;
  kpl_arg_list list;
} plain_value;

typedef struct launch_args {
  int table; // its place on the stack
  int count, capacity;
  int own_count; // the first items, which were read before any search
  kpl_arg *items;
  plain_value *plain;
  bool is_whole;     // all its plain values have been read
  bool needs_search; // the table holds more than plain names and values
  bool has_metatable;
  bool has_unread;     // a name of its own has a value that is not among `items`
  bool was_searched;   // for another body, as when an algorithm has two expressions
  const char *missing; // the first name that the body needs and that no table has, or NULL
  int missing_in;      // the place on the stack of the record that lacks it, or 0
  int small_lists_used;

  // Enough for most launches, which then allocate nothing.
  kpl_arg few_items[KPL_MAX_ARGS];
  plain_value few_plain[KPL_MAX_ARGS];
  int64_t small_lists[256];
} launch_args;

// Reads the plain names and values of the table at `at`, which is not negative and may be nil. All that these functions
// read stays on the stack, which keeps it alive.
void read_own_args(lua_State *L, binding *binding, int at, launch_args *args);
// If `args->needs_search`, this must follow: it adds the records, the lists and the searched names that the launch's
// body reaches. It leaves out those among `own_names`, which have spaces around them.
void search_args(lua_State *L, const kpl_launch *launch, const char *own_names, launch_args *args);
// If the engine's error is about a name that was searched for, raises it with the nearest name that the tables have.
void suggest_missing_arg(lua_State *L, const launch_args *args);

// Describes the number, boolean, view, scalar, pool or scratch on top of the stack. False for anything else.
bool read_arg(lua_State *L, const binding *binding, kpl_arg *arg, plain_value *plain);

#endif
