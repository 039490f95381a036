// An engine that a script shares with its host.
#ifndef KPL_LUA_BINDING_SHARING_H
#define KPL_LUA_BINDING_SHARING_H

#include "lua/binding/binding.h"

// Whether the engine is at work for anyone but this state's script.
bool is_host_calling(binding *binding);
// Notes the new handle on top of the stack.
void list_handle(lua_State *L);
// Gives back the reference of every handle that was noted.
void release_handles(lua_State *L);
// Then empties the list. Its handles get a past `generation`, so that an error about one does not blame the collector.
void forget_handles(lua_State *L, uint32_t generation);

// The registry has a table of this name, with the functions behind kpl_lua.h: open, engine, push_view and to_view. Each
// takes a light userdata that points to a host_request, and then any Lua value that it reads.
#define HOST_FUNCTIONS "kpl.host"
typedef struct host_request {
  kpl_engine *engine;
  kpl_view *view;
  kpl_status status; // of a refusal, if the function raises one
} host_request;

void open_sharing(lua_State *L);

#endif
