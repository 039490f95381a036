// Reading the REPL's lines.
#ifndef KPL_LUA_COMMAND_EDITOR_H
#define KPL_LUA_COMMAND_EDITOR_H

#include "lua/binding/binding.h"

// Adds read_line and remember to the table on top of the stack.
void open_editor(lua_State *L);

#endif
