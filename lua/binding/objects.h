// The objects that a launch takes.
#ifndef KPL_LUA_BINDING_OBJECTS_H
#define KPL_LUA_BINDING_OBJECTS_H

#include "lua/binding/cdata.h"
#include "lua/binding/launch.h"
#include "lua/binding/policies.h"
#include "lua/binding/random.h"
#include "lua/binding/reducers.h"
#include "lua/binding/scalars.h"
#include "lua/binding/views.h"

#endif
