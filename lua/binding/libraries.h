// Strings of C, and libraries, as Lua values.
#ifndef KPL_LUA_BINDING_LIBRARIES_H
#define KPL_LUA_BINDING_LIBRARIES_H

#include "lua/binding/binding.h"

// A string of C. Costs one table look-up after the first time, unless it includes a file.
const kpl_source *check_source(lua_State *L, int at, const char *what);
// The same for a launch. `at` is not negative, and it leaves two values on the stack.
const kpl_source *find_source(lua_State *L, binding *binding, int at, const char *what);

enum { MAX_LIBRARIES = 64 };
// A list of what kpl.library made. Returns how many.
int check_libraries(lua_State *L, int at, const kpl_source *libraries[MAX_LIBRARIES]);

// Adds its part to the kpl table, which is on top of the stack.
void open_libraries(lua_State *L);

#endif
