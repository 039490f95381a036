// What the files that bind views and launches share among themselves.
#ifndef KPL_LUA_OBJECTS_H
#define KPL_LUA_OBJECTS_H

#include "binding.h"

#define LUA_ENTRY __attribute__((visibility("default")))
LUA_ENTRY int luaopen_kpl(lua_State *L);
LUA_ENTRY int luaopen_kpl_busted(lua_State *L);
LUA_ENTRY int luaopen_kpl_ffi(lua_State *L);
LUA_ENTRY int luaopen_kpl_mpi(lua_State *L);

// The chunk names of embedded files start with this.
#define OUR_CHUNK "=kpl:"
// Pushes "file:line: " for the script's line, or "".
void push_where(lua_State *L);
// A value as errors show it. `at` is not negative.
const char *push_description(lua_State *L, int at);

// Each adds its part to the kpl table, which is on top of the stack.
void open_spaces(lua_State *L);
void open_scalars(lua_State *L);
void open_views(lua_State *L);
void open_memory(lua_State *L);
void open_policies(lua_State *L);
void open_reducers(lua_State *L);
void open_random(lua_State *L);
void open_launches(lua_State *L);
void open_io(lua_State *L);
void open_cdata(lua_State *L);

void push_metatable(lua_State *L, const handle_class *class);
// Adds one function under many names, each with its name as its function_data().
void set_family(lua_State *L, const char *const *names, int count, lua_CFunction function);

// ---- Words with no value of their own ----

typedef enum word { WORD_ALL, WORD_AUTO } word;
bool is_word(lua_State *L, int at, word word);

// ---- Scalars ----

extern const handle_class type_class, scalar_class;

typedef struct scalar_handle {
  handle handle;
  const kpl_type *type;
  bool constant;
  int64_t value[]; // as many bytes as the type has
} scalar_handle;

// A whole number from -2^63 to 2^64 - 1.
typedef struct whole {
  uint64_t bits;
  bool negative;
} whole;

bool to_whole(lua_State *L, int at, whole *value);
const char *push_whole_text(lua_State *L, whole value);
// An element of an integer type.
whole value_as_whole(const kpl_type *type, const void *value);
const kpl_type *type_named(lua_State *L, const char *name);
// Pushes text that reads the same on both interpreters.
void push_value_text(lua_State *L, const kpl_type *type, const void *value);

// ---- Views ----

extern const handle_class view_class;
// The view in a userdata of that class. Raises if there is none any more.
kpl_view *held_view(lua_State *L, const void *userdata);
// NULL for anything but a view that can be used.
kpl_view *live_view(lua_State *L, int at);

typedef struct view_options {
  kpl_view_options options;
  int64_t strides[KPL_MAX_RANK], begins[KPL_MAX_RANK];
  int rank; // that `strides` or `begins` imply, or -1
} view_options;

// `rank` is the view's, or -1 if that is not known yet.
void check_view_options(lua_State *L, int at, int rank, view_options *view);
// A memory kind, or a space for its own memory.
void check_place(lua_State *L, int at, const char *what, kpl_space **space, kpl_memory *memory);
// Pushes a userdata with all the elements, in row-major order.
void *push_elements(lua_State *L, kpl_view *view);
// A view's bounds, as "[0, 4) x [-1, 3)".
const char *push_bounds_text(lua_State *L, int rank, const int64_t *lo, const int64_t *hi);
// Of the first argument.
void push_view_text(lua_State *L);

// Functions and methods that belong to other files than their tables.
int view_rebase(lua_State *L);
int view_to_table(lua_State *L);
int view_to_dlpack(lua_State *L);
int from_dlpack(lua_State *L);
int view_cdata(lua_State *L);
int save_png(lua_State *L);

// Releases the views that other libraries have given back; or, before the engine goes, lets go of them all.
void collect_loans(lua_State *L);
void cancel_loans(binding *binding);

// ---- LuaJIT's FFI ----

bool cdata_to_whole(lua_State *L, int at, whole *value);
void push_cdata_whole(lua_State *L, whole value, bool is_signed);
// `bytes` gets the size of an array, and -1 for a pointer.
bool cdata_to_pointer(lua_State *L, int at, void **pointer, int64_t *bytes);
// Pushes a view over the cdata at `at`, which then lives as long as the engine needs its memory.
void wrap_cdata(lua_State *L, int at, const kpl_type *type, int rank, const int64_t *extents,
                kpl_view_options *options);
// Makes compiled element access ask again about the view at `at`; or, if that is 0, about every view.
void forget_direct_access(lua_State *L, int at);

// ---- Policies and launches ----

extern const handle_class pool_class, scratch_class;

typedef struct scratch_handle {
  handle handle;
  const kpl_type *type;
  kpl_scratch scratch;
} scratch_handle;

// A policy; or a number, whose range is written into `room`.
const kpl_policy *check_policy(lua_State *L, int at, kpl_policy *room);

#endif
