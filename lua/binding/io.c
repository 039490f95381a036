// kpl.io, and its functions that save views.
#include "lua/binding/loads.h"
#include "lua/binding/module.h"
#include "lua/binding/picture.h"
#include "lua/binding/scalars.h"
#include "lua/binding/views.h"

#include <stdlib.h>

static int save(lua_State *L) {
  take_arguments(L, 2);
  const char *path = check_string(L, 1, "the path");
  kpl_view *view = check_view(L, 2, "the second argument");
  check_status(L, kpl_save(engine_of(L), path, view));
  return 0;
}

// ---- Tables of views ----

// Pushes a table with the same keys and values, which no finalizer can reach and change. Returns its index.
static int push_private_copy(lua_State *L, int at, int *count) {
  lua_newtable(L);
  const int copy = lua_gettop(L);
  for (*count = 0, lua_pushnil(L); lua_next(L, at); ++*count) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, copy);
  }
  return copy;
}

typedef struct number_room {
  double parts[2];
} number_room;

// Lua 5.4's integers are stored as such.
static const kpl_type *type_of_value(lua_State *L, int at) {
  if (to_handle(L, at, &scalar_class)) return ((scalar_handle *)check_handle(L, at, &scalar_class, "it"))->type;
  if (lua_isboolean(L, at)) return type_named(L, "bool");
  if (lua_type(L, at) == LUA_TNUMBER) return type_named(L, lua_isinteger(L, at) ? "int64" : "double");
  whole value;
  if (!to_whole(L, at, &value)) return NULL;
  return type_named(L, value.negative || value.bits <= INT64_MAX ? "int64" : "uint64");
}

// From a key and its value, on top of the stack.
static kpl_entry check_entry(lua_State *L, bool takes_values, number_room *room) {
  const int at = lua_gettop(L);
  kpl_entry entry = {.name = check_string(L, at - 1, "each name"), .view = to_view(L, at)};
  if (entry.view) return entry;
  const char *what = lua_pushfstring(L, "'%s'", entry.name);
  if (!takes_values) raise_expected(L, at, what, "a view");
  if (lua_type(L, at) == LUA_TSTRING) {
    entry.string = check_string(L, at, what);
    return entry;
  }
  entry.type = type_of_value(L, at);
  if (!entry.type || entry.type->kind == KPL_STRUCT) raise_expected(L, at, what, "a view, a number or a string");
  check_value(L, at, entry.type, room, what);
  entry.value = room;
  return entry;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const kpl_entry *)a)->name, ((const kpl_entry *)b)->name);
}

// They are sorted, so that a table always makes the same file.
static const kpl_entry *push_entries(lua_State *L, int at, const char *what, bool takes_values, int *count) {
  if (!lua_istable(L, at)) raise_expected(L, at, what, "a table such as {name = view}");
  const int copy = push_private_copy(L, at, count);
  kpl_entry *entries = lua_newbuffer(L, *count * (sizeof *entries + sizeof(number_room)));
  number_room *rooms = (number_room *)(entries + *count);
  lua_pushnil(L);
  for (int n = 0; lua_next(L, copy); n++) {
    entries[n] = check_entry(L, takes_values, &rooms[n]);
    lua_settop(L, copy + 2);
  }
  qsort(entries, *count, sizeof *entries, compare_names);
  return entries;
}

// ---- Elements from a function ----
// The private forms of two saves call private.supply(data, start, extents, pointer). That packs a box of the view with
// this `data` at the pointer, and returns whether it could.

static const char is_supplied[] = ""; // the function_data() of those forms

typedef struct supply_call {
  const kpl_view_facts *facts;
  const int64_t *start, *extents;
  void *elements;
  bool has_supplied;
} supply_call;

static int call_supply(lua_State *L) {
  supply_call *call = lua_touserdata(L, 1);
  push_private(L);
  lua_getfield(L, -1, "supply");
  lua_pushlightuserdata(L, call->facts->data);
  push_integers(L, call->start, call->facts->rank);
  push_integers(L, call->extents, call->facts->rank);
  lua_pushlightuserdata(L, call->elements);
  lua_call(L, 4, 1);
  call->has_supplied = lua_toboolean(L, -1);
  return 0;
}

static bool supply(void *data, const kpl_view *view, const int64_t *start, const int64_t *extents, void *elements) {
  supply_call call = {kpl_view_describe(view), start, extents, elements, false};
  binding_call(data, call_supply, &call);
  return call.has_supplied;
}

static kpl_supplier supplier_of(lua_State *L) {
  return (kpl_supplier){sizeof(kpl_supplier), binding_of(L), function_data(L) == is_supplied ? supply : NULL};
}

// ---- Formats ----

static int save_hdf5(lua_State *L) {
  take_arguments(L, 2);
  const char *path = check_string(L, 1, "the path");
  int count;
  const kpl_entry *entries = push_entries(L, 2, "the second argument", true, &count);
  const kpl_supplier supplier = supplier_of(L);
  check_status(L, kpl_save_hdf5_from(engine_of(L), path, entries, count, &supplier));
  return 0;
}

static int save_npz(lua_State *L) {
  take_arguments(L, 3);
  const char *path = check_string(L, 1, "the path");
  check_options(L, 3, (const char *const[]){"compress", NULL});
  const bool compress = push_option(L, 3, "compress") && check_boolean(L, -1, "option compress");
  int count;
  const kpl_entry *entries = push_entries(L, 2, "the second argument", false, &count);
  check_status(L, kpl_save_npz(engine_of(L), path, entries, count, compress));
  return 0;
}

static int save_csv(lua_State *L) {
  take_arguments(L, 3);
  const char *path = check_string(L, 1, "the path");
  kpl_view *view = check_view(L, 2, "the second argument");
  check_options(L, 3, (const char *const[]){"names", NULL});
  int count = 0;
  const char *const *names = push_option(L, 3, "names") ? push_names(L, "option names", &count) : NULL;
  check_status(L, kpl_save_csv(engine_of(L), path, view, names, count));
  return 0;
}

// A list with a number for each axis, which gives the grid's rank; or one number for all.
static const double *check_vector(lua_State *L, const char *key, const char *what, double vector[3], int *rank) {
  if (!push_option(L, 2, key)) return NULL;
  if (!lua_istable(L, -1)) {
    vector[0] = vector[1] = vector[2] = check_number(L, -1, what);
    return vector;
  }
  const int64_t count = check_list(L, -1, what);
  if (count < 1 || count > 3) raise_error(L, "%s must have 1 to 3 numbers, not %lld", what, (long long)count);
  if (*rank && count != *rank) raise_error(L, "origin has %d numbers, but spacing has %d", *rank, (int)count);
  *rank = (int)count;
  for (int n = 0; n < count; n++) {
    lua_rawgeti(L, -1, n + 1);
    vector[n] = check_number(L, -1, what);
    lua_pop(L, 1);
  }
  return vector;
}

static int save_vtk(lua_State *L) {
  take_arguments(L, 2);
  const char *path = check_string(L, 1, "the path");
  if (!check_options(L, 2, (const char *const[]){"cell", "point", "origin", "spacing", "points", NULL}))
    raise_expected(L, 2, "the second argument", "a table such as {cell = {name = view}}");
  luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
  const kpl_supplier supplier = supplier_of(L);
  kpl_vtk vtk = {.size = sizeof vtk, .supplier = &supplier};
  double origin[3], spacing[3];
  if (push_option(L, 2, "cell")) vtk.cell = push_entries(L, lua_gettop(L), "option cell", false, &vtk.cell_count);
  if (push_option(L, 2, "point")) vtk.point = push_entries(L, lua_gettop(L), "option point", false, &vtk.point_count);
  if (push_option(L, 2, "points")) vtk.points = check_view(L, lua_gettop(L), "option points");
  vtk.origin = check_vector(L, "origin", "option origin", origin, &vtk.rank);
  vtk.spacing = check_vector(L, "spacing", "option spacing", spacing, &vtk.rank);
  check_status(L, kpl_save_vtk(engine_of(L), path, &vtk));
  return 0;
}

void open_io(lua_State *L) {
  static const luaL_Reg functions[] = {{"save", save},
                                       {"save_hdf5", save_hdf5},
                                       {"save_npz", save_npz},
                                       {"save_csv", save_csv},
                                       {"save_vtk", save_vtk},
                                       {"save_png", save_png},
                                       {NULL, NULL}};
  lua_newtable(L);
  set_functions(L, "kpl.io.", functions);
  open_loads(L);
  lua_setfield(L, -2, "io");
  push_private(L);
  push_function(L, "grid:save_hdf5", save_hdf5, is_supplied);
  lua_setfield(L, -2, "save_supplied_hdf5");
  push_function(L, "grid:save_vtk", save_vtk, is_supplied);
  lua_setfield(L, -2, "save_supplied_vtk");
  lua_pop(L, 1);
}
