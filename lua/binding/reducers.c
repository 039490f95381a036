// Reducers: the built-in ones, their combinations, and the user's own.
#include "lua/binding/reducers.h"
#include "lua/binding/libraries.h"

#include <stdlib.h>

const kpl_reducer *check_reducer(lua_State *L, int at, const char *what) {
  return ((handle *)check_handle(L, at, &reducer_class, what))->object;
}

const kpl_reducer *to_reducer(lua_State *L, int at) {
  return to_handle(L, at, &reducer_class) ? check_reducer(L, at, "the reducer") : NULL;
}

static int make_built_in(lua_State *L) {
  take_arguments(L, 1);
  const kpl_type *type = lua_isnil(L, 1) ? NULL : check_type(L, 1, "the type");
  const kpl_reducer *reducer = NULL;
  check_status(L, kpl_reducer_get(engine_of(L), function_data(L), type, &reducer));
  push_shared(L, &reducer_class, reducer);
  return 1;
}

static int by_name(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

// Lua's order of keys varies from run to run, and the result's layout must not.
static int combine(lua_State *L) {
  take_arguments(L, 1);
  if (!lua_istable(L, 1)) raise_expected(L, 1, "the argument", "a table of names and reducers");
  int count = 0;
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) count++;
  const char **names = lua_newbuffer(L, count * sizeof *names);
  const kpl_reducer **parts = lua_newbuffer(L, count * sizeof *parts);
  int found = 0;
  for (lua_pushnil(L); found < count && lua_next(L, 1); lua_pop(L, 1)) names[found++] = check_string(L, -2, "each key");
  qsort((void *)names, found, sizeof *names, by_name);
  for (int n = 0; n < found; n++) {
    push_field(L, 1, names[n]);
    parts[n] = check_reducer(L, -2, lua_pushfstring(L, "field %s", names[n]));
    lua_pop(L, 2);
  }
  const kpl_reducer *reducer = NULL;
  check_status(L, kpl_reducer_combine(engine_of(L), names, parts, found, &reducer));
  push_shared(L, &reducer_class, reducer);
  return 1;
}

static int make_array(lua_State *L) {
  take_arguments(L, 2);
  const kpl_reducer *element = check_reducer(L, 1, "the element"), *reducer = NULL;
  const int64_t count = check_integer(L, 2, "the length");
  check_status(L, kpl_reducer_array(engine_of(L), element, count, &reducer));
  push_shared(L, &reducer_class, reducer);
  return 1;
}

static int make_own(lua_State *L) {
  take_arguments(L, 1);
  if (!check_options(L, 1, (const char *const[]){"type", "init", "join", "use", NULL}))
    raise_expected(L, 1, "the argument", "a table with type, init and join");
  push_field(L, 1, "type");
  const kpl_type *type = check_type(L, -1, "field type");
  push_field(L, 1, "init");
  const kpl_source *init = check_source(L, -1, "field init");
  push_field(L, 1, "join");
  const kpl_source *join = check_source(L, -1, "field join"), *use[MAX_LIBRARIES];
  const int use_count = push_option(L, 1, "use") ? check_libraries(L, -1, use) : 0;
  const kpl_reducer *reducer = NULL;
  check_status(L, kpl_reducer_create(engine_of(L), type, init, join, use, use_count, &reducer));
  push_shared(L, &reducer_class, reducer);
  return 1;
}

static int show_reducer(lua_State *L) {
  lua_pushstring(L, kpl_reducer_name(check_reducer(L, 1, "self")));
  return 1;
}

const handle_class reducer_class = {"reducer", (const luaL_Reg[]){{"__tostring", show_reducer}, {NULL, NULL}}};

void open_reducers(lua_State *L) {
  static const char *const names[] = {"sum",  "prod", "min",    "max",    "land",   "lor",
                                      "band", "bor",  "minmax", "minloc", "maxloc", "exact_sum"};
  static const luaL_Reg functions[] = {
      {"combine", combine}, {"array", make_array}, {"reducer", make_own}, {NULL, NULL}};
  define_class(L, &reducer_class);
  set_functions(L, "kpl.", functions);
  set_family(L, names, COUNT_OF(names), make_built_in);
}
