// What the files of the Lua binding share: the state, errors, classes, and moving values between Lua and C.
//
// Every helper must be called inside a function that set_functions(), define_class() or binding_call() made, since it
// finds the state in an upvalue. `at` is a stack index, which may be negative. `what` names the value in an error: "the
// shape". A to_*() gives NULL or false for anything else, and a check_*() raises. Check the arguments, make the empty
// userdata, call the engine, and only then raise.
#ifndef KPL_LUA_BINDING_H
#define KPL_LUA_BINDING_H

#include "base/numbers.h"
#include "base/util.h"
#include "compat.h"
#include "kpl.h"

// ---- The state (state.c) ----

// Lua values that the binding keeps. Those before SLOT_ERROR are tables that each engine gets afresh.
enum {
  SLOT_ENGINE,
  SLOT_SOURCES,
  SLOT_SHARED,
  SLOT_DEFERRED,
  SLOT_ERROR,
  SLOT_CALLER,
  SLOT_PRIVATE,
  SLOT_DIRECT,
  SLOT_COUNT
};

// One for each Lua state, at a fixed address.
typedef struct binding {
  kpl_engine *engine;                      // NULL before the first call, and after kpl.finalize()
  lua_State *L;                            // the coroutine that is calling the engine
  uint32_t generation;                     // counts the calls of kpl.finalize()
  int callback_depth;                      // above 0 while the engine is calling Lua
  bool unsettled;                          // a callback left an error or a release for check_status()
  bool closing;                            // the engine is being destroyed, or the Lua state is
  const kpl_type *double_type, *bool_type; // of plain Lua values
  int slots[SLOT_COUNT];                   // references into the registry
  const char *const *settings;             // NULL, or keys and values for every new engine, and then NULL
  struct loan *loans;                      // views that other libraries hold
  unsigned loans_seen;
} binding;

static inline binding *binding_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

// Pushes the state's userdata, which the first call makes. It needs no upvalue.
binding *push_binding(lua_State *L);
static inline int push_slot(lua_State *L, int slot) {
  return lua_rawgeti(L, LUA_REGISTRYINDEX, binding_of(L)->slots[slot]);
}

// Makes the engine. A failure leaves its words on the stack.
kpl_status start_engine(lua_State *L);
// Destroys the engine, if there is one, and so ages every handle.
void stop_engine(lua_State *L);
// Starts the engine if need be. Call it in every function that uses the engine: it tells the hooks who is calling.
kpl_engine *engine_in(lua_State *L, binding *binding);
static inline kpl_engine *engine_of(lua_State *L) { return engine_in(L, binding_of(L)); }
// Pushes a table that lives as long as the present engine, and through its last event. Use string keys.
void push_engine_table(lua_State *L);

// Raises "file:line: kpl.name: message" at the script's line. The format is printf's.
_Noreturn void raise_error(lua_State *L, const char *format, ...) __attribute__((format(printf, 2, 3)));
// "`what` must be `expected`, not <the value at `at`>".
_Noreturn void raise_expected(lua_State *L, int at, const char *what, const char *expected);
// Wrap every call of the engine in this. It raises the engine's error, or the first error of a callback.
void check_status(lua_State *L, kpl_status status);

// For callbacks from the engine: calls `function` with the light userdata `data`, and never unwinds. Its error is kept
// for check_status(). Meanwhile, releases wait and kpl.finalize() is refused.
void binding_call(binding *binding, lua_CFunction function, void *data);
// kpl_release(), now or once the callbacks are over.
void release_object(lua_State *L, void *object);

// ---- Functions and classes (classes.c) ----

// Adds functions to the table on top of the stack. With the prefix "kpl.tools.", errors say "kpl.tools.listen: ...".
void set_functions(lua_State *L, const char *prefix, const luaL_Reg *functions);
// Pushes one function, with a light userdata that function_data() gives back. `name` is for errors, and may be NULL.
void push_function(lua_State *L, const char *name, lua_CFunction function, const void *data);
static inline const void *function_data(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(3)); }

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

// ---- Plain arguments (arguments.c) ----

// Numbers with no fraction, and LuaJIT's 64-bit cdata; never strings.
bool to_integer(lua_State *L, int at, int64_t *value);
int64_t check_integer(lua_State *L, int at, const char *what);
double check_number(lua_State *L, int at, const char *what);
bool check_boolean(lua_State *L, int at, const char *what);
// A real string, with no NUL inside.
const char *check_string(lua_State *L, int at, const char *what);
// The same, or NULL for nil.
const char *optional_string(lua_State *L, int at, const char *what);
// The position of a string in a list that ends with NULL.
int check_choice(lua_State *L, int at, const char *what, const char *const *choices);
// A light userdata, or a pointer or array in cdata.
void *check_pointer(lua_State *L, int at, const char *what);
void check_type_of(lua_State *L, int at, int lua_type, const char *what);
// The length of a table that has only the keys 1 to n.
int64_t check_list(lua_State *L, int at, const char *what);
// A list of at most KPL_MAX_RANK whole numbers, or one number. Returns how many.
int check_integers(lua_State *L, int at, const char *what, int64_t values[KPL_MAX_RANK]);
// Raises if there are more than `count` arguments, nils at the end aside.
void check_no_more(lua_State *L, int count);
// The same, and then sets the top of the stack there, so that what is pushed cannot pass for an argument.
void take_arguments(lua_State *L, int count);
int64_t check_positive(lua_State *L, int at, const char *what);
// A leading label: a string is taken if `present`, and a nil always. Returns the index of the next argument.
int take_label(lua_State *L, bool present, const char **label);

// nil, or a table with no keys but those in the list, which ends with NULL. Returns whether there is a table.
bool check_options(lua_State *L, int at, const char *const *keys);
// If there is a table and it has this key, pushes the value and returns true. Otherwise pushes nothing.
bool push_option(lua_State *L, int at, const char *key);

// ---- Typed values (values.c) ----

// A name, or what kpl.struct made.
const kpl_type *check_type(lua_State *L, int at, const char *what);
// As v:type() gives it.
void push_type(lua_State *L, const kpl_type *type);
void push_value(lua_State *L, const kpl_type *type, const void *value);
// Fills type->size bytes, or raises if the type cannot hold the value. Accepts kpl.int64(n) and its kin.
void check_value(lua_State *L, int at, const kpl_type *type, void *value, const char *what);
// On LuaJIT, cdata beyond 2^53.
void push_int64(lua_State *L, int64_t value);
void push_integers(lua_State *L, const int64_t *values, int count);

// Room for one value: `small`, or a new userdata on the stack.
typedef struct small_value {
  _Alignas(16) char bytes[256];
} small_value;
void *value_room(lua_State *L, const kpl_type *type, small_value *small);
// NULL for a struct or an array.
static inline const number_format *format_of(const kpl_type *type) { return number_format_of(type->kind, type->size); }

// ---- The engine's objects (spaces.c, views.c, reducers.c, random.c, launch.c) ----

// Only an object; check_space() also takes a name.
kpl_space *to_space(lua_State *L, int at);
kpl_space *check_space(lua_State *L, int at, const char *what);
// Takes a reference of its own.
void push_space(lua_State *L, kpl_space *space);
// "device", "host", "pinned" and "managed", by kpl_memory; then NULL.
extern const char *const memory_names[];

// Both raise for a view that was freed.
kpl_view *to_view(lua_State *L, int at);
kpl_view *check_view(lua_State *L, int at, const char *what);
// Pushes an empty view, and returns the place for its reference: check_status(L, kpl_view_...(..., push_view(L))).
kpl_view **push_view(lua_State *L);
// A view's algorithm system, a table or userdata, which its subviews and other aliases inherit. The first pushes it or
// nil, and returns whether there is one. The second pops it.
bool push_view_tag(lua_State *L, int at);
void set_view_tag(lua_State *L, int at);

const kpl_reducer *to_reducer(lua_State *L, int at);
const kpl_reducer *check_reducer(lua_State *L, int at, const char *what);
kpl_pool *check_pool(lua_State *L, int at, const char *what);

// A string of C. Costs one table look-up after the first time.
const kpl_source *check_source(lua_State *L, int at, const char *what);
enum { MAX_LIBRARIES = 64 };
// A list of what kpl.library made. Returns how many.
int check_libraries(lua_State *L, int at, const kpl_source *libraries[MAX_LIBRARIES]);

typedef struct arguments {
  int count;
  kpl_arg items[KPL_MAX_ARGS];
  union {
    double number;
    bool boolean;
  } plain[KPL_MAX_ARGS];
} arguments;

// Reads a launch's table of names and values, or nil. It leaves them on the stack, which keeps them alive.
void check_arguments(lua_State *L, int at, arguments *arguments);

// ---- Opening the module (module.c) ----

// Each adds its part to the kpl table, which is on top of the stack, and leaves the stack as it was.
void open_tools(lua_State *L);
void open_algo(lua_State *L);
void open_mpi(lua_State *L);

// Calls `function` so that the helpers work in it, with the `count` values on top of the stack. Leaves one result.
void call_bound(lua_State *L, lua_CFunction function, int count);

// Pushes the table that only our own Lua files see. Each file in lua/kpl/ gets it as `...`. It has:
//   import(name)     runs lua/kpl/NAME.lua once, and returns its result
//   raise(message)   an error at the script's line, however deep in our files
//   describe(value)  a value as errors show it
//   kpl, classes     the module, and each class's methods by its name
//   on_failure       nil, or a function(message) that the command calls in place of printing an uncaught error
void push_private(lua_State *L);
// Pushes the result of lua/kpl/NAME.lua.
void push_import(lua_State *L, const char *name);
// Runs an embedded file, named by its path in the project, and pushes its result.
void run_embedded(lua_State *L, const char *path);

#endif
