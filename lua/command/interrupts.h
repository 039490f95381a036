// What the command does at Ctrl-C, and at other requests to end.
#ifndef KPL_LUA_COMMAND_INTERRUPTS_H
#define KPL_LUA_COMMAND_INTERRUPTS_H

#include "lua/binding/binding.h"

// From now on, such a request ends this state's engine first. Call it on the main thread; and with NULLs before the
// state is closed.
void catch_interrupts(lua_State *L, const binding *binding);
// For the REPL: xpcall(function, handler, ...) on the main thread, where Ctrl-C raises an error.
int call_interruptibly(lua_State *L);
// For the REPL: from now on, and outside the call above, Ctrl-C only makes a read fail with EINTR.
void interrupt_reads(void);

#endif
