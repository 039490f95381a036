#include "lua/binding/loads.h"
#include "lua/binding/memory.h"
#include "lua/binding/module.h"
#include "lua/binding/views.h"

#define LOAD_KEYS "into", "space", "layout", "strides", "begins", "init"

// It holds a file's contents while they become Lua values, which may raise.
static const handle_class contents_class = {"contents", (const luaL_Reg[]){{"__gc", collect_handle}, {NULL, NULL}}};

typedef struct load {
  const char *path;
  kpl_load_options options;
  view_options view;
  int into; // its index on the stack, or 0
  handle *owner;
  const kpl_entry *entries;
  int count;
} load;

// `keys` are all that the options at `at` may have.
static void check_load(lua_State *L, kpl_format format, int at, const char *const *keys, load *load) {
  luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
  *load = (struct load){.path = check_string(L, 1, "the path")};
  load->options = (kpl_load_options){.size = sizeof load->options, .format = format, .view = &load->view.options};
  check_options(L, at, keys);
  read_view_options(L, at, -1, &load->view);
  load->options.view_rank = load->view.rank;
  if (!push_option(L, at, "into")) return;
  load->into = lua_gettop(L);
  load->options.into = check_view(L, load->into, "option into");
  static const char *const for_new_views[] = {"space", "strides", "begins", "layout"}; // a raw file has a layout too
  for (int n = 0; n < COUNT_OF(for_new_views) - (format == KPL_RAW); n++)
    if (push_option(L, at, for_new_views[n]))
      raise_error(L, "option %s is for a new view, so leave it out with into", for_new_views[n]);
}

static void run_load(lua_State *L, load *load) {
  load->owner = push_handle(L, &contents_class, sizeof *load->owner);
  kpl_contents *contents = NULL;
  const kpl_status status = kpl_load_file(engine_of(L), load->path, &load->options, &contents);
  if (status == KPL_OK) load->owner->object = contents;
  check_status(L, status);
  load->entries = kpl_contents_entries(contents, &load->count);
}

static void push_entry(lua_State *L, const load *load, const kpl_entry *entry) {
  if (entry->string) {
    lua_pushstring(L, entry->string);
  } else if (!entry->view) {
    push_value(L, entry->type, entry->value);
  } else if (load->into) {
    lua_pushvalue(L, load->into);
  } else {
    *push_view(L) = entry->view;
    kpl_retain(entry->view);
  }
}

// Now, so that a view's memory goes when the view is freed.
static int finish(lua_State *L, const load *load, int results) {
  void *contents = load->owner->object;
  load->owner->object = NULL;
  release_object(L, contents);
  return results;
}

static int load_one(lua_State *L, load *load) {
  run_load(L, load);
  push_entry(L, load, load->entries);
  return finish(L, load, 1);
}

static int load_npy(lua_State *L) {
  take_arguments(L, 2);
  load load;
  check_load(L, KPL_NPY, 2, (const char *const[]){LOAD_KEYS, NULL}, &load);
  return load_one(L, &load);
}

static int load_named(lua_State *L, kpl_format format, bool outline) {
  const int at = lua_istable(L, 2) ? 2 : 3;
  take_arguments(L, at);
  load load;
  check_load(L, format, at, (const char *const[]){LOAD_KEYS, NULL}, &load);
  load.options.outline = outline;
  if (at == 3) load.options.name = optional_string(L, 2, "the name");
  if (load.options.name) return load_one(L, &load);
  run_load(L, &load);
  lua_createtable(L, 0, load.count);
  for (int n = 0; n < load.count; n++) {
    push_entry(L, &load, &load.entries[n]);
    lua_setfield(L, -2, load.entries[n].name);
  }
  return finish(L, &load, 1);
}

static int load_hdf5(lua_State *L) { return load_named(L, KPL_HDF5, false); }
static int load_npz(lua_State *L) { return load_named(L, KPL_NPZ, false); }
static int outline_hdf5(lua_State *L) { return load_named(L, KPL_HDF5, true); }

// load_part_of_hdf5(path, name, opts, lo, hi), with lists that may be empty.
static int load_part_of_hdf5(lua_State *L) {
  take_arguments(L, 5);
  load load;
  check_load(L, KPL_HDF5, 3, (const char *const[]){LOAD_KEYS, NULL}, &load);
  load.options.name = check_string(L, 2, "the name");
  load.options.part_rank = check_integers(L, 4, "lo", load.options.part_lo);
  check_integers(L, 5, "hi", load.options.part_hi);
  return load_one(L, &load);
}

static int load_raw(lua_State *L) {
  take_arguments(L, 4);
  load load;
  check_load(L, KPL_RAW, 4, (const char *const[]){LOAD_KEYS, "offset", NULL}, &load);
  load.options.type = check_type(L, 2, "the type");
  load.options.rank = check_integers(L, 3, "the shape", load.options.extents);
  if (push_option(L, 4, "offset")) load.options.skip = check_integer(L, -1, "option offset");
  return load_one(L, &load);
}

static char check_character(lua_State *L, const char *key, const char *what) {
  if (!push_option(L, 2, key)) return '\0';
  const char *string = check_string(L, -1, what);
  if (strlen(string) != 1) raise_expected(L, -1, what, "one character");
  return *string;
}

const char *const *push_names(lua_State *L, const char *what, int *count) {
  const int list = lua_gettop(L);
  *count = (int)check_list(L, list, what);
  const char **names = lua_newbuffer(L, (*count + 1) * sizeof *names);
  lua_createtable(L, *count, 0);
  for (int n = 0; n < *count; n++) {
    lua_rawgeti(L, list, n + 1);
    names[n] = check_string(L, -1, "each name");
    lua_rawseti(L, -2, n + 1);
  }
  return names;
}

static int load_csv(lua_State *L) {
  take_arguments(L, 2);
  load load;
  check_load(L, KPL_CSV, 2,
             (const char *const[]){LOAD_KEYS, "type", "delimiter", "decimal", "header", "skip", "columns", NULL},
             &load);
  load.options.delimiter = check_character(L, "delimiter", "option delimiter");
  load.options.decimal = check_character(L, "decimal", "option decimal");
  if (push_option(L, 2, "type")) load.options.type = check_type(L, -1, "option type");
  if (push_option(L, 2, "skip")) load.options.skip = check_integer(L, -1, "option skip");
  if (push_option(L, 2, "columns")) load.options.columns = push_names(L, "option columns", &load.options.column_count);
  if (push_option(L, 2, "header"))
    load.options.header = check_boolean(L, -1, "option header") ? KPL_HEADER_PRESENT : KPL_HEADER_ABSENT;
  run_load(L, &load);
  push_entry(L, &load, load.entries);
  if (load.count == 1) return finish(L, &load, 1);
  lua_createtable(L, load.count - 1, 0);
  for (int n = 1; n < load.count; n++) {
    push_entry(L, &load, &load.entries[n]);
    lua_rawseti(L, -2, n);
  }
  return finish(L, &load, 2);
}

void open_loads(lua_State *L) {
  static const luaL_Reg functions[] = {{"load", load_npy},     {"load_hdf5", load_hdf5}, {"load_npz", load_npz},
                                       {"load_csv", load_csv}, {"load_raw", load_raw},   {NULL, NULL}};
  define_class(L, &contents_class);
  set_functions(L, "kpl.io.", functions);
  push_private(L);
  push_function(L, "grid:load_hdf5", outline_hdf5, NULL);
  lua_setfield(L, -2, "outline_hdf5");
  push_function(L, "grid:load_hdf5", load_part_of_hdf5, NULL);
  lua_setfield(L, -2, "load_part_of_hdf5");
  lua_pop(L, 1);
}
