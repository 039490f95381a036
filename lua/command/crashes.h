// The command's report of a crash inside a kernel.
#ifndef KPL_LUA_COMMAND_CRASHES_H
#define KPL_LUA_COMMAND_CRASHES_H

#include "lua/binding/binding.h"

// From now on, a crash inside one of this state's kernels is explained. NULL stops that.
void explain_crashes(const binding *binding);

#endif
