// C source and a launch's arguments, which algorithms, structs and reducers take too.
#ifndef KPL_LUA_BINDING_LAUNCH_H
#define KPL_LUA_BINDING_LAUNCH_H

#include "lua/binding/binding.h"

// A string of C. Costs one table look-up after the first time.
const kpl_source *check_source(lua_State *L, int at, const char *what);
enum { MAX_LIBRARIES = 64 };
// A list of what kpl.library made. Returns how many.
int check_libraries(lua_State *L, int at, const kpl_source *libraries[MAX_LIBRARIES]);

typedef struct arguments {
  int count;
  kpl_arg items[KPL_MAX_ARGS];
  union {
    double number;
    bool boolean;
  } plain[KPL_MAX_ARGS];
} arguments;

// Reads a launch's table of names and values, or nil. It leaves them on the stack, which keeps them alive.
void check_arguments(lua_State *L, int at, arguments *arguments);

// Adds its part to the kpl table, which is on top of the stack.
void open_launches(lua_State *L);

#endif
