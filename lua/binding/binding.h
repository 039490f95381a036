// What every file of the Lua binding needs: the state, errors, classes, and moving values between Lua and C.
//
// Every helper must be called inside a function that set_functions(), define_class() or binding_call() made, since it
// finds the state in an upvalue. `at` is a stack index, which may be negative. `what` names the value in an error: "the
// shape". A to_*() gives NULL or false for anything else, and a check_*() raises. Check the arguments, make the empty
// userdata, call the engine, and only then raise.
//
// What a check_*() gives stays valid until the function returns, whatever finalizers and listeners do meanwhile, as
// long as its Lua value is on the stack. So read a user's table with push_field(), and run no other Lua code.
#ifndef KPL_LUA_BINDING_H
#define KPL_LUA_BINDING_H

#include "lua/binding/arguments.h"
#include "lua/binding/classes.h"
#include "lua/binding/state.h"
#include "lua/binding/values.h"

#endif
