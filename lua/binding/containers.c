// kpl.scatter, kpl.list and kpl.hash_map. kpl.dual_view is in Lua.
#include "lua/binding/containers.h"
#include "lua/binding/module.h"
#include "lua/binding/show.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

#include <math.h>

// ---- Scatters ----

// 0 if there is none.
static double check_max_option(lua_State *L, int at, const kpl_type *type) {
  if (!check_options(L, at, (const char *const[]){"max", NULL}) || !push_option(L, at, "max")) return 0;
  const double max = check_number(L, -1, "option max");
  if (!(max > 0) || isinf(max)) raise_expected(L, -1, "option max", "a positive, finite number");
  if (type->kind != KPL_FLOATING && type->kind != KPL_COMPLEX)
    raise_error(L, "option max is for floating point: sums of %s are exact already", type->name);
  lua_pop(L, 1);
  return max;
}

static int make_scatter(lua_State *L) {
  take_arguments(L, 2);
  scatter_handle *made = push_handle(L, &scatter_class, sizeof *made);
  kpl_view *view = check_view(L, 1, "the view");
  const kpl_type *type = kpl_view_describe(view)->type;
  if (type->kind == KPL_BOOL || type->kind == KPL_STRUCT)
    raise_error(L, "the view must be of numbers, not of %s", type->name);
  const double max = check_max_option(L, 2, type);
  kpl_retain(view);
  made->handle.object = view;
  made->scatter = (kpl_scatter){sizeof made->scatter, view, max};
  return 1;
}

static int show_scatter(lua_State *L) {
  const scatter_handle *held = check_handle(L, 1, &scatter_class, "self");
  lua_pushfstring(L, "scatter into view '%s'", kpl_view_describe(held->scatter.view)->label);
  return 1;
}

const handle_class scatter_class = {
    "scatter", (const luaL_Reg[]){{"__tostring", show_scatter}, {"__gc", collect_handle}, {NULL, NULL}}};

// ---- Making lists and maps ----

static kpl_space *check_space_option(lua_State *L, int at) {
  check_options(L, at, (const char *const[]){"space", NULL});
  return push_option(L, at, "space") ? check_space(L, -1, "option space") : NULL;
}

// Whether there is a label shows by where the capacity is.
static int take_optional_label(lua_State *L, int types, const char **label) {
  const int type = lua_type(L, types + 1);
  const bool is_capacity = type == LUA_TNUMBER || type == LUA_TYPE_CDATA || lua_gettop(L) <= types + 1;
  return is_capacity ? (*label = NULL, 1) : take_label(L, true, label);
}

static int make_list(lua_State *L) {
  const char *label;
  const int at = take_optional_label(L, 1, &label);
  take_arguments(L, at + 2);
  lua_hasten_collector(L);
  handle *owner = push_handle(L, &list_class, sizeof *owner);
  const kpl_type *type = check_type(L, at, "the type");
  const int64_t capacity = check_integer(L, at + 1, "the capacity");
  kpl_space *space = check_space_option(L, at + 2);
  check_status(L, kpl_list_create(engine_of(L), label, type, capacity, space, (kpl_list **)&owner->object));
  lua_settop(L, at + 3);
  return 1;
}

static int make_map(lua_State *L) {
  const char *label;
  const int at = take_optional_label(L, 2, &label);
  take_arguments(L, at + 3);
  lua_hasten_collector(L);
  handle *owner = push_handle(L, &map_class, sizeof *owner);
  const kpl_type *key = check_type(L, at, "the key's type");
  const kpl_type *value = lua_isnil(L, at + 1) ? NULL : check_type(L, at + 1, "the value's type");
  const int64_t capacity = check_integer(L, at + 2, "the capacity");
  kpl_space *space = check_space_option(L, at + 3);
  check_status(L, kpl_map_create(engine_of(L), label, key, value, capacity, space, (kpl_map **)&owner->object));
  lua_settop(L, at + 4);
  return 1;
}

// ---- Their methods. Each has its class as its data ----

static bool is_list(lua_State *L) { return function_data(L) == &list_class; }
static void *self_of(lua_State *L) { return ((handle *)check_handle(L, 1, function_data(L), "self"))->object; }

static const kpl_container_facts *facts_of(lua_State *L) {
  return is_list(L) ? kpl_list_describe(self_of(L)) : kpl_map_describe(self_of(L));
}

static int get_size(lua_State *L) {
  take_arguments(L, 1);
  void *self = self_of(L);
  int64_t size = 0;
  check_status(L, is_list(L) ? kpl_list_size(engine_of(L), self, &size) : kpl_map_size(engine_of(L), self, &size));
  push_int64(L, size);
  return 1;
}

static int get_capacity(lua_State *L) {
  take_arguments(L, 1);
  push_int64(L, facts_of(L)->capacity);
  return 1;
}

static int clear_all(lua_State *L) {
  take_arguments(L, 1);
  void *self = self_of(L);
  check_status(L, is_list(L) ? kpl_list_clear(engine_of(L), self) : kpl_map_clear(engine_of(L), self));
  return 0;
}

static int reserve(lua_State *L) {
  take_arguments(L, 2);
  void *self = self_of(L);
  const int64_t count = check_integer(L, 2, "the capacity");
  check_status(L,
               is_list(L) ? kpl_list_reserve(engine_of(L), self, count) : kpl_map_reserve(engine_of(L), self, count));
  return 0;
}

static int get_view(lua_State *L) {
  take_arguments(L, 1);
  kpl_view **view = push_view(L);
  check_status(L, kpl_list_view(engine_of(L), self_of(L), view));
  return 1;
}

static int get_keys(lua_State *L) {
  take_arguments(L, 1);
  kpl_view **view = push_view(L);
  check_status(L, kpl_map_entries(engine_of(L), self_of(L), view, NULL));
  return 1;
}

static int get_values(lua_State *L) {
  take_arguments(L, 1);
  kpl_view **view = push_view(L);
  check_status(L, kpl_map_entries(engine_of(L), self_of(L), NULL, view));
  return 1;
}

// It does not wait, so it does not tell the size.
static int show_container(lua_State *L) {
  const kpl_container_facts *facts = facts_of(L);
  const char *room = push_whole_text(L, (whole){(uint64_t)facts->capacity, false});
  const char *noun = is_list(L) ? "list" : facts->type ? "hash map" : "hash set";
  lua_pushfstring(L, "%s '%s': %s%s%s, with room for %s, on %s", noun, facts->label,
                  facts->key_type ? facts->key_type->name : "", facts->key_type && facts->type ? " to " : "",
                  facts->type ? facts->type->name : "", room, kpl_space_describe(facts->space)->name);
  return 1;
}

#define SHARED_METHODS                                                                        \
  {"size", get_size}, {"capacity", get_capacity}, {"clear", clear_all}, {"reserve", reserve}, \
      {"__tostring", show_container}, {                                                       \
    "__gc", collect_handle                                                                    \
  }

const handle_class list_class = {"list", (const luaL_Reg[]){SHARED_METHODS, {"view", get_view}, {NULL, NULL}}};
const handle_class map_class = {
    "hash_map", (const luaL_Reg[]){SHARED_METHODS, {"keys", get_keys}, {"values", get_values}, {NULL, NULL}}};

void open_containers(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"scatter", make_scatter}, {"list", make_list}, {"hash_map", make_map}, {NULL, NULL}};
  define_class(L, &scatter_class);
  define_class(L, &list_class);
  define_class(L, &map_class);
  set_functions(L, "kpl.", functions);
  push_import(L, "dual_view");
  lua_setfield(L, -2, "dual_view");
}
