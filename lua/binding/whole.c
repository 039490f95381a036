// The ways into the files of lua/kpl/whole, and what those cannot do in Lua. A file is read at the first call that
// needs it, so a script that has no expressions pays nothing for them.
#include "lua/binding/whole.h"
#include "lua/binding/colours.h"
#include "lua/binding/libraries.h"
#include "lua/binding/module.h"
#include "lua/binding/scalars.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

// Its user value is the root of the expression's tree.
const handle_class expression_class = {"expression", (const luaL_Reg[]){{NULL, NULL}}};

// ---- From a script into Lua ----

typedef struct entry {
  const char *name, *file; // the file's result holds a function of this name
  int most_arguments;
} entry;

static const entry shared_methods[] = {
    {"__add", "whole/methods", 2}, {"__sub", "whole/methods", 2},  {"__mul", "whole/methods", 2},
    {"__div", "whole/methods", 2}, {"__pow", "whole/methods", 2},  {"__unm", "whole/methods", 2},
    {"__lt", "whole/methods", 2},  {"__le", "whole/methods", 2},   {"eval", "whole/methods", 1},
    {"clone", "whole/methods", 1}, {"astype", "whole/methods", 2}, {"items", "whole/methods", 1},
    {"sum", "whole/reduce", 2},    {"min", "whole/reduce", 2},     {"max", "whole/reduce", 2},
    {"mean", "whole/reduce", 2},   {"any", "whole/reduce", 2},     {"all", "whole/reduce", 2},
};

static const entry expression_methods[] = {
    {"type", "whole/methods", 1},    {"rank", "whole/methods", 1},       {"size", "whole/methods", 1},
    {"shape", "whole/methods", 1},   {"__len", "whole/methods", 2},      {"__tostring", "whole/methods", 1},
    {"__index", "whole/methods", 2}, {"__newindex", "whole/methods", 3},
};

static const entry functions[] = {
    {"expr", "whole/methods", 2}, {"arange", "whole/ranges", 3}, {"linspace", "whole/ranges", 3},
    {"plot", "plot/plot", 2},     {"timeit", "timeit", 1},
};

// Pushes a function of a file, and its first argument: the name of the script's call, which errors start with.
static void push_call(lua_State *L, const char *file, const char *name) {
  push_import(L, file);
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
  lua_pushvalue(L, lua_upvalueindex(2));
}

static int forward(lua_State *L) {
  const entry *entry = function_data(L);
  take_arguments(L, entry->most_arguments);
  push_call(L, entry->file, entry->name);
  for (int at = 1; at <= entry->most_arguments; at++) lua_pushvalue(L, at);
  lua_call(L, 1 + entry->most_arguments, 1);
  return !lua_isnil(L, -1);
}

void copy_expression(lua_State *L, kpl_space *space, int at) {
  push_call(L, "whole/methods", "deep_copy");
  lua_pushvalue(L, at);
  lua_pushvalue(L, at + 1);
  if (space) push_space(L, space);
  lua_call(L, space ? 4 : 3, 0);
}

static void add_methods(lua_State *L, const handle_class *class, const entry *entries, int count) {
  push_private(L);
  lua_getfield(L, -1, "classes");
  lua_getfield(L, -1, class->name);
  push_metatable(L, class);
  for (const entry *entry = entries; entry < entries + count; entry++) {
    const bool meta = starts_with(entry->name, "__");
    const char *name = lua_pushfstring(L, "%s:%s", class->name, entry->name);
    push_function(L, meta ? NULL : name, forward, entry);
    lua_setfield(L, meta ? -3 : -4, entry->name);
    lua_pop(L, 1);
  }
  lua_pop(L, 4);
}

// ---- For the Lua files ----

static int expression_of(lua_State *L) {
  push_handle(L, &expression_class, sizeof(handle));
  lua_pushvalue(L, 1);
  lua_setuservalue(L, -2);
  return 1;
}

// Gives "view"; "expression" and its tree; "scalar" and its type; or nothing.
static int classify(lua_State *L) {
  const handle_class *class = class_of(L, 1);
  if (class != &view_class && class != &expression_class && class != &scalar_class) return 0;
  lua_pushstring(L, class->name);
  if (class == &expression_class) lua_getuservalue(L, 1);
  if (class == &scalar_class) push_type(L, ((scalar_handle *)check_handle(L, 1, class, "the value"))->type);
  return class == &view_class ? 1 : 2;
}

// Gives a view's type, lists of its extents and its strides, and whether all its indices start at 0.
static int facts_of(lua_State *L) {
  const kpl_view_facts *facts = kpl_view_describe(check_view(L, 1, "the view"));
  push_type(L, facts->type);
  push_integers(L, facts->extents, facts->rank);
  push_integers(L, facts->strides, facts->rank);
  lua_pushboolean(L, !memcmp(facts->begins, (int64_t[KPL_MAX_RANK]){0}, facts->rank * sizeof(int64_t)));
  return 4;
}

static int overlap(lua_State *L) {
  lua_pushboolean(L, kpl_view_overlaps(check_view(L, 1, "the view"), check_view(L, 2, "the view")));
  return 1;
}

static int is_checked(lua_State *L) {
  lua_pushboolean(L, is_checked_by_default(binding_of(L)));
  return 1;
}

static int has_gpu_instances(lua_State *L) {
  lua_pushboolean(L, kpl_has_gpu_instances(engine_of(L)));
  return 1;
}

static int wait_for(lua_State *L) {
  kpl_view *view = check_view(L, 1, "the view");
  check_status(L, kpl_view_wait(engine_of(L), view));
  return 0;
}

// Gives the instance for work on a list of views; or nil, and why there is none.
static int space_for(lua_State *L) {
  const int count = (int)lua_rawlen(L, 1);
  kpl_view **views = lua_newbuffer(L, count * sizeof(kpl_view *));
  for (int n = 0; n < count; n++) {
    lua_rawgeti(L, 1, n + 1);
    views[n] = check_view(L, -1, "the view");
    lua_pop(L, 1);
  }
  kpl_space *space = NULL;
  const kpl_status status = kpl_space_for_views(engine_of(L), views, count, &space);
  if (status == KPL_ERROR_ARGUMENT && count > 1) {
    lua_pushnil(L);
    lua_pushstring(L, kpl_error(engine_of(L)));
    return 2;
  }
  check_status(L, status);
  push_space(L, space);
  return 1;
}

// Gives our name for a type, which may be spelled in C's way.
static int type_name(lua_State *L) {
  push_type(L, check_type(L, 1, "the type"));
  return 1;
}

// Takes a text, a list of names and a list of their types.
static int expression_type(lua_State *L) {
  const kpl_source *text = check_source(L, 1, "the text");
  const int count = (int)lua_rawlen(L, 2);
  const char *names[KPL_MAX_ARGS];
  const kpl_type *types[KPL_MAX_ARGS], *type = NULL;
  for (int n = 0; n < count && n < KPL_MAX_ARGS; n++) {
    lua_rawgeti(L, 2, n + 1);
    lua_rawgeti(L, 3, n + 1);
    names[n] = lua_tostring(L, -2);
    types[n] = check_type(L, -1, "the type");
    lua_pop(L, 2);
  }
  check_status(L, kpl_expression_type(engine_of(L), text, names, types, count, &type));
  push_type(L, type);
  return 1;
}

static int colour_at(lua_State *L) {
  uint8_t rgba[4];
  heat_colour(lua_tonumber(L, 1), rgba);
  for (int n = 0; n < 3; n++) lua_pushinteger(L, rgba[n]);
  return 3;
}

// The Lua files call these for the script, so an error names the script's own call, or nothing.
static void add_helpers(lua_State *L) {
  static const struct {
    const char *name, *caller;
    lua_CFunction function;
  } helpers[] = {
      {"expression_of", NULL, expression_of}, {"classify", NULL, classify},
      {"facts_of", NULL, facts_of},           {"overlap", NULL, overlap},
      {"is_checked", NULL, is_checked},       {"has_gpu_instances", NULL, has_gpu_instances},
      {"wait_for", NULL, wait_for},           {"space_for", NULL, space_for},
      {"type_name", "astype", type_name},     {"expression_type", "kpl.expr", expression_type},
      {"heat_colour", NULL, colour_at},
  };
  push_private(L);
  for (int n = 0; n < COUNT_OF(helpers); n++) {
    push_function(L, helpers[n].caller, helpers[n].function, NULL);
    lua_setfield(L, -2, helpers[n].name);
  }
  lua_pop(L, 1);
}

void open_whole(lua_State *L) {
  define_class(L, &expression_class);
  add_methods(L, &view_class, shared_methods, COUNT_OF(shared_methods));
  add_methods(L, &expression_class, shared_methods, COUNT_OF(shared_methods));
  add_methods(L, &expression_class, expression_methods, COUNT_OF(expression_methods));
  add_helpers(L);
  for (const entry *entry = functions; entry < functions + COUNT_OF(functions); entry++) {
    push_function(L, lua_pushfstring(L, "kpl.%s", entry->name), forward, entry);
    lua_setfield(L, -3, entry->name);
    lua_pop(L, 1);
  }
}
