// Functions that carry the state and their own name, and classes of userdata.
#ifndef KPL_LUA_BINDING_CLASSES_H
#define KPL_LUA_BINDING_CLASSES_H

#include "lua/binding/state.h"

// Adds functions to the table on top of the stack. With the prefix "kpl.tools.", errors say "kpl.tools.listen: ...".
void set_functions(lua_State *L, const char *prefix, const luaL_Reg *functions);
// Pushes one function, with a light userdata that function_data() gives back. `name` is for errors, and may be NULL.
void push_function(lua_State *L, const char *name, lua_CFunction function, const void *data);
static inline const void *function_data(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(3)); }
// Adds one function under many names, each with its name as its function_data().
void set_family(lua_State *L, const char *const *names, int count, lua_CFunction function);

// A kind of userdata. Methods whose names start with "__" are metamethods.
typedef struct handle_class {
  const char *name; // "view"
  const luaL_Reg *methods;
} handle_class;

// A generation that is never current. Another object's finalizer can still reach a handle after its own has run.
#define COLLECTED UINT32_MAX

// The first member of every such userdata.
typedef struct handle {
  uint32_t generation;
  void *object; // the class's to use
} handle;

void define_class(lua_State *L, const handle_class *class);
void push_metatable(lua_State *L, const handle_class *class);
// Pushes `size` zeroed bytes that start with a handle of the present engine.
void *push_handle(lua_State *L, const handle_class *class, size_t size);
// The same object always gets the same handle. Returns whether it is new.
bool push_shared(lua_State *L, const handle_class *class, const void *object);
// A __gc for handles whose `object` is a counted reference.
int collect_handle(lua_State *L);
// The class of a userdata, to compare with; NULL for other values.
const void *class_of(lua_State *L, int at);
// Whatever its age. For __gc, close and __tostring, with is_current().
void *to_handle(lua_State *L, int at, const handle_class *class);
static inline bool is_current(lua_State *L, const handle *handle) {
  return handle->generation == binding_of(L)->generation;
}
// Raises for one that was collected, or made before kpl.finalize(). `name` is its class's.
void check_current(lua_State *L, const handle *handle, const char *name);
// Raises for those too.
void *check_handle(lua_State *L, int at, const handle_class *class, const char *what);

#endif
