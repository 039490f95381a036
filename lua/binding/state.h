// The engine of a Lua state, the errors that its failures become, and its calls back into Lua.
#ifndef KPL_LUA_BINDING_STATE_H
#define KPL_LUA_BINDING_STATE_H

#include "base/util.h"
#include "kpl.h"
#include "lua/binding/compat.h"

enum { MESSAGE_BYTES = 8192 };

// Lua values that the binding keeps. Those before SLOT_ERROR are tables that each engine gets afresh.
enum {
  SLOT_ENGINE,
  SLOT_SOURCES,
  SLOT_SHARED,
  SLOT_DEFERRED,
  SLOT_LISTENERS,
  SLOT_ERROR,
  SLOT_CALLER,
  SLOT_PRIVATE,
  SLOT_DIRECT,
  SLOT_HANDLES, // this and the next two serve a shared engine: see sharing.c
  SLOT_THREAD,
  SLOT_SPARE_THREAD,
  SLOT_COUNT
};

// One for each Lua state, at a fixed address.
typedef struct binding {
  kpl_engine *engine;                      // NULL before the first call, and after kpl.finalize()
  lua_State *L;                            // the coroutine that is calling the engine
  uint32_t generation;                     // see engine.c
  uint32_t first_generation;               // handles from before this one went with a host's engine
  int callback_depth;                      // above 0 while a call of ours runs a listener or a metamethod
  bool unsettled;                          // an error, a release or kpl.finalize() is waiting
  bool finalize_wanted;                    // by a finalizer
  kpl_checking checking;                   // what the launch in progress asked for, for the report of a crash
  bool closing;                            // the engine is being destroyed, or the Lua state is
  bool is_shared;                          // a host uses the engine too
  bool is_borrowed;                        // the host made it. This stays set once the host has destroyed it
  bool is_recording;                       // a graph of the script's
  lua_State *spare_thread;                 // runs the callbacks that a host's own calls cause
  const kpl_type *double_type, *bool_type; // of plain Lua values
  const void *view_metatable;
  int slots[SLOT_COUNT];       // references into the registry
  const char *const *settings; // NULL, or keys and values for every new engine, and then NULL
  int *exit_status;            // the command's, which a kernel that fails at the very end must still change; or NULL
  struct loan *loans;          // views that other libraries hold
  unsigned loans_seen;
} binding;

static inline binding *binding_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

// Pushes the state's userdata, which the first call makes. It needs no upvalue.
binding *push_binding(lua_State *L);
static inline int push_slot(lua_State *L, int slot) {
  return lua_rawgeti(L, LUA_REGISTRYINDEX, binding_of(L)->slots[slot]);
}

static inline void set_slot(lua_State *L, int slot) { lua_rawseti(L, LUA_REGISTRYINDEX, binding_of(L)->slots[slot]); }

// Tells the hooks which coroutine is calling. The first is the slow path of the second.
void hold_thread(binding *binding, lua_State *L);
static inline void note_caller(binding *binding, lua_State *L) {
  if (UNLIKELY(binding->L != L)) hold_thread(binding, L);
}

// Makes the engine. A failure leaves its words on the stack.
kpl_status start_engine(lua_State *L);
// Takes up the host's engine in place of that, and fails in the same way.
kpl_status join_engine(lua_State *L, kpl_engine *engine);
// Destroys the engine, or leaves it to its host, if there is one; and so ages every handle.
void stop_engine(lua_State *L);
// What kpl.finalize() does: the same, unless a host shares the engine.
void finalize_engine(lua_State *L);
// Starts the engine if need be. Call it in every function that uses the engine: it tells the hooks who is calling.
kpl_engine *engine_in(lua_State *L, binding *binding);
static inline kpl_engine *engine_of(lua_State *L) { return engine_in(L, binding_of(L)); }
// Pushes a table that lives as long as the present engine, and through its last event. Use string keys.
void push_engine_table(lua_State *L);
void push_weak_table(lua_State *L, const char *mode);

// The chunk names of embedded files start with this.
#define OUR_CHUNK "=kpl:"
// As the hook `locate`.
int locate_script(lua_State *L, char *file, size_t capacity);
// Pushes "file:line: " for the script's line, or "".
void push_where(lua_State *L);
// Raises "file:line: kpl.name: message" at the script's line. The format is printf's.
_Noreturn void raise_error(lua_State *L, const char *format, ...) __attribute__((format(printf, 2, 3)));
// For an error in the user's C, which may start with a line of its own.
_Noreturn void raise_about_kernel(lua_State *L, const char *message);
// Wrap every call of the engine in this. It raises the engine's error, or the first error of a callback.
void check_status(lua_State *L, kpl_status status);

// For callbacks from the engine: calls `function` with the light userdata `data`, and never unwinds. Its error is kept
// for check_status(). Meanwhile, releases wait and kpl.finalize() is refused.
void binding_call(binding *binding, lua_CFunction function, void *data);
// As lua_getfield, but an __index counts as a callback.
int push_field(lua_State *L, int at, const char *key);
// The same, but if __index raises, this pushes nil.
int try_field(lua_State *L, int at, const char *key);
// kpl_release(); or, if a call of ours may be in progress beneath this one, once that is over.
void release_object(lua_State *L, void *object);
// Does the releases that waited.
void release_deferred(lua_State *L);
// finalize_engine(), which may have to wait in the same way.
void request_stop(lua_State *L);
// Does what had to wait, if it need wait no longer. Call it only where the function holds no object of the engine's.
void catch_up(lua_State *L);
// Whether the engine's setting asks for checks. Safe in a signal handler.
bool is_checked_by_default(const binding *binding);

#endif
