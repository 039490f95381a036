// The module: its entry points, and the Lua files that are built into it.
#ifndef KPL_LUA_BINDING_MODULE_H
#define KPL_LUA_BINDING_MODULE_H

#include "lua/binding/binding.h"

#define LUA_ENTRY __attribute__((visibility("default")))
LUA_ENTRY int luaopen_kpl(lua_State *L);
LUA_ENTRY int luaopen_kpl_blas(lua_State *L);
LUA_ENTRY int luaopen_kpl_busted(lua_State *L);
LUA_ENTRY int luaopen_kpl_ffi(lua_State *L);
LUA_ENTRY int luaopen_kpl_fft(lua_State *L);
LUA_ENTRY int luaopen_kpl_mpi(lua_State *L);
// Lets `require` find those with no search.
void preload_modules(lua_State *L);

// The parts that have no header of their own. Each adds itself to the kpl table, which is on top of the stack.
void open_algo(lua_State *L);
void open_io(lua_State *L);
void open_maths(lua_State *L); // kpl.fft and kpl.blas, which it leaves for import()
void open_mpi(lua_State *L);
void open_tools(lua_State *L);

// Closes every listener of the script's.
void close_listeners(lua_State *L);

// kpl.ALL and kpl.AUTO.
typedef enum word { WORD_ALL, WORD_AUTO } word;
bool is_word(lua_State *L, int at, word word);

// Calls `function` so that the helpers work in it, with the `count` values on top of the stack. Leaves one result.
void call_bound(lua_State *L, lua_CFunction function, int count);

// Pushes the table that only our own Lua files see. Each file in lua/kpl/ gets it as `...`. It has:
//   import(name)     runs lua/kpl/NAME.lua once, and returns its result
//   raise(message)   an error at the script's line, however deep in our files
//   describe(value)  a value as errors show it
//   kpl, classes     the module, and each class's methods by its name
//   classify, facts_of and more, which whole.c adds
//   on_failure       nil, or a function(message) that the command calls in place of printing an uncaught error
void push_private(lua_State *L);
// Pushes the result of lua/kpl/NAME.lua.
void push_import(lua_State *L, const char *name);
// Runs an embedded file, named by its path in the project, and pushes its result.
void run_embedded(lua_State *L, const char *path);

#endif
