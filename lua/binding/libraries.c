// The engine keeps one source for each text, and the binding remembers which string gave which.
#include "lua/binding/libraries.h"
#include "lua/binding/launch_args.h"
#include "lua/binding/scalars.h"

#include <stdlib.h>

enum { MAX_CONSTANTS = 256 };

static const handle_class library_class;

// What such text means depends on the script that gives it, and on what the file holds now.
static bool includes_file(const char *text) {
  for (const char *at = text; (at = strstr(at, "include"));) {
    at += strlen("include");
    if (at[strspn(at, " \t")] == '"') return true;
  }
  return false;
}

const kpl_source *find_source(lua_State *L, binding *binding, int at, const char *what) {
  if (lua_type(L, at) != LUA_TSTRING) raise_expected(L, at, what, "a string of C");
  kpl_engine *engine = engine_in(L, binding);
  lua_rawgeti(L, LUA_REGISTRYINDEX, binding->slots[SLOT_SOURCES]);
  lua_pushvalue(L, at);
  lua_rawget(L, -2);
  const kpl_source *source = lua_touserdata(L, -1);
  if (source) return source;
  check_status(L, kpl_source_create(engine, lua_tostring(L, at), lua_rawlen(L, at), NULL, 0, &source));
  if (includes_file(lua_tostring(L, at))) return source;
  lua_pushvalue(L, at);
  lua_pushlightuserdata(L, (void *)source);
  lua_rawset(L, -4);
  return source;
}

const kpl_source *check_source(lua_State *L, int at, const char *what) {
  const kpl_source *source = find_source(L, binding_of(L), lua_absindex(L, at), what);
  lua_pop(L, 2);
  return source;
}

// `structs` is NULL where there may be only libraries.
static int read_uses(lua_State *L, int at, const kpl_source **libraries, const kpl_type **structs, int *struct_count) {
  if (!lua_istable(L, at)) raise_expected(L, at, "option use", "a list of libraries");
  const int64_t count = check_list(L, at, "option use");
  if (count > MAX_LIBRARIES) raise_error(L, "option use takes at most %d libraries", MAX_LIBRARIES);
  int library_count = 0;
  for (int n = 0; n < count; n++) {
    lua_rawgeti(L, at, n + 1);
    if (structs && to_handle(L, -1, &type_class))
      structs[(*struct_count)++] = check_type(L, -1, "a struct");
    else
      libraries[library_count++] = ((handle *)check_handle(L, -1, &library_class, "each entry of option use"))->object;
    lua_pop(L, 1);
  }
  return library_count;
}

int check_libraries(lua_State *L, int at, const kpl_source *libraries[MAX_LIBRARIES]) {
  return read_uses(L, at, libraries, NULL, NULL);
}

// ---- kpl.library ----

typedef struct constants {
  kpl_arg items[MAX_CONSTANTS];
  plain_value plain[MAX_CONSTANTS];
  int64_t integers[MAX_CONSTANTS];
} constants;

static int by_name(const void *a, const void *b) {
  return strcmp(((const kpl_arg *)a)->name, ((const kpl_arg *)b)->name);
}

// A whole number is an integer, on both interpreters, so that it can size an array. Unless it is small it has 64 bits,
// so that its square does not overflow. The table is on top of the stack.
static int read_constants(lua_State *L, constants *constants) {
  const int table = lua_gettop(L);
  int count = 0;
  check_type_of(L, table, LUA_TTABLE, "option define");
  for (lua_pushnil(L); lua_next(L, table); lua_pushvalue(L, -2)) {
    if (count == MAX_CONSTANTS) raise_error(L, "option define takes at most %d constants", MAX_CONSTANTS);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    kpl_arg *constant = &constants->items[count];
    int64_t *integer = &constants->integers[count];
    constant->name = check_string(L, -2, "each name in option define");
    if (!read_arg(L, binding_of(L), constant, &constants->plain[count]))
      raise_expected(L, -2, lua_pushfstring(L, "the constant '%s'", constant->name), "a number or a boolean");
    if (to_integer(L, -1, integer)) {
      constant->type = type_named(L, *integer == (int16_t)*integer ? "int32" : "int64");
      constant->value = integer;
    }
    count++;
  }
  qsort(constants->items, count, sizeof *constants->items, by_name);
  return count;
}

static int make_library(lua_State *L) {
  take_arguments(L, 2);
  if (lua_type(L, 1) != LUA_TSTRING) raise_expected(L, 1, "the source", "a string of C");
  check_options(L, 2, (const char *const[]){"use", "define", NULL});
  kpl_engine *engine = engine_of(L);
  const kpl_source *use[MAX_LIBRARIES], *library = NULL;
  const kpl_type *structs[MAX_LIBRARIES];
  constants constants;
  kpl_library_options options = {.size = sizeof options, .use = use, .structs = structs, .constants = constants.items};
  if (push_option(L, 2, "use")) options.use_count = read_uses(L, lua_gettop(L), use, structs, &options.struct_count);
  if (push_option(L, 2, "define")) options.constant_count = read_constants(L, &constants);
  check_status(L, kpl_library_create(engine, lua_tostring(L, 1), lua_rawlen(L, 1), &options, &library));
  push_shared(L, &library_class, library);
  return 1;
}

static int show_library(lua_State *L) {
  lua_pushliteral(L, "library of C");
  return 1;
}

static const handle_class library_class = {"library", (const luaL_Reg[]){{"__tostring", show_library}, {NULL, NULL}}};

void open_libraries(lua_State *L) {
  define_class(L, &library_class);
  set_functions(L, "kpl.", (const luaL_Reg[]){{"library", make_library}, {NULL, NULL}});
}
