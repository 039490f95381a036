// One kpl engine for a program and the scripts in its Lua states: the same settings, listeners and views.
//
// Link to kpl-lua5.4 or kpl-luajit, and after it to your own Lua.
//
// Errors.    None of these raises a Lua error. One that returns a status pushes the words of its failure. Each needs
//            four free slots on the stack; and on LuaJIT, the memory to push a C function.
// Lifetimes. Close states and destroy the engine in any order. Closing a state releases what its scripts held, and
//            closes their listeners; kpl.finalize() does the same, and never destroys an engine that the host can
//            reach. Once the engine is destroyed, a script's calls raise errors.
// Threads.   An engine, together with all of its states, is for one thread at a time.
#ifndef KPL_LUA_H
#define KPL_LUA_H

#include "kpl.h"

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

// Lets scripts `require` kpl and its submodules, with no search path, and makes them use `engine`. With NULL, the state
// makes an engine of its own, which lua_close destroys. It refuses a state that already has another engine.
KPL_API kpl_status kpl_lua_open(struct lua_State *L, kpl_engine *engine);
// The state's engine, which it makes now if need be. NULL if that fails, or if the host has destroyed it.
KPL_API kpl_engine *kpl_lua_engine(struct lua_State *L);
// Pushes a view of the state's engine. The script gets a reference of its own, so v:free() leaves yours.
KPL_API kpl_status kpl_lua_push_view(struct lua_State *L, kpl_view *view);
// The view at a stack index; NULL for any other value, and for a view that was freed. It hands out no reference: call
// kpl_retain() to keep the view once its value leaves the stack, or a script runs.
KPL_API kpl_view *kpl_lua_to_view(struct lua_State *L, int index);

#ifdef __cplusplus
}
#endif

#endif
