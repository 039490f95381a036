// The view class: handles, facts, elements, and other views of the same memory.
#include "lua/binding/views.h"
#include "lua/binding/cdata.h"
#include "lua/binding/dlpack.h"
#include "lua/binding/memory.h"
#include "lua/binding/module.h"
#include "lua/binding/show.h"
#include "lua/binding/spaces.h"

// By kpl_layout.
static const char *const layout_names[] = {"default", "right", "left", "stride"};

typedef struct view_handle {
  handle handle;
  kpl_view *view; // NULL once it is freed
  bool tagged;    // the user value is then a list of the tag
  char label[63]; // set by free(), for errors
} view_handle;

kpl_view *held_view(lua_State *L, const void *userdata) {
  const view_handle *held = userdata;
  check_current(L, &held->handle, view_class.name);
  if (!held->view) raise_error(L, "view '%s' was freed", held->label);
  return held->view;
}

kpl_view *view_unless_freed(const void *userdata) { return ((const view_handle *)userdata)->view; }

kpl_view *check_view(lua_State *L, int at, const char *what) {
  return held_view(L, check_handle(L, at, &view_class, what));
}

kpl_view *to_view(lua_State *L, int at) { return to_handle(L, at, &view_class) ? check_view(L, at, "the view") : NULL; }

kpl_view **push_view(lua_State *L) {
  lua_hasten_collector(L);
  return &((view_handle *)push_handle(L, &view_class, sizeof(view_handle)))->view;
}

bool push_view_tag(lua_State *L, int at) {
  const view_handle *held = to_handle(L, at, &view_class);
  if (!held || !held->tagged) {
    lua_pushnil(L);
    return false;
  }
  lua_getuservalue(L, at);
  lua_rawgeti(L, -1, 1);
  lua_remove(L, -2);
  return true;
}

void set_view_tag(lua_State *L, int at) {
  at = lua_absindex(L, at);
  view_handle *held = lua_touserdata(L, at);
  held->tagged = false;
  if (!lua_isnil(L, -1)) {
    lua_createtable(L, 1, 0);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, 1);
    lua_setuservalue(L, at);
    held->tagged = true;
  }
  lua_pop(L, 1);
}

// An empty view with the tag of the first argument.
static kpl_view **push_alias(lua_State *L) {
  kpl_view **alias = push_view(L);
  push_view_tag(L, 1);
  set_view_tag(L, -2);
  return alias;
}

static kpl_view *self(lua_State *L, int argument_count) {
  take_arguments(L, argument_count);
  return check_view(L, 1, "self");
}

// ---- Facts ----

#define FACT(method, pushing)                                    \
  static int method(lua_State *L) {                              \
    const kpl_view_facts *facts = kpl_view_describe(self(L, 1)); \
    pushing;                                                     \
    return 1;                                                    \
  }
FACT(view_label, lua_pushstring(L, facts->label))
FACT(view_type, push_type(L, facts->type))
FACT(view_rank, lua_pushinteger(L, facts->rank))
FACT(view_size, push_int64(L, facts->size))
FACT(view_shape, push_integers(L, facts->extents, facts->rank))
FACT(view_layout, lua_pushstring(L, layout_names[facts->layout]))
FACT(view_memory, lua_pushstring(L, memory_names[facts->memory]))
FACT(view_is_contiguous, lua_pushboolean(L, facts->contiguous))

// The check for unwritten reads must hear of a pointer to host memory, as it does by a wait.
static int view_data(lua_State *L) {
  kpl_view *view = self(L, 1);
  const kpl_view_facts *facts = kpl_view_describe(view);
  if (facts->memory == KPL_MEMORY_HOST && !kpl_graph_recording(engine_of(L)))
    check_status(L, kpl_view_wait(engine_of(L), view));
  lua_pushlightuserdata(L, facts->data);
  return 1;
}

static int check_dimension(lua_State *L, const kpl_view_facts **facts) {
  *facts = kpl_view_describe(self(L, 2));
  const int64_t dimension = check_integer(L, 2, "the dimension");
  if (dimension < 0 || dimension >= (*facts)->rank)
    raise_error(L, "view '%s' has rank %d, so it has no dimension %lld (they start at 0)", (*facts)->label,
                (*facts)->rank, (long long)dimension);
  return (int)dimension;
}

static int view_extent(lua_State *L) {
  const kpl_view_facts *facts;
  const int d = check_dimension(L, &facts);
  push_int64(L, facts->extents[d]);
  return 1;
}

static int view_stride(lua_State *L) {
  const kpl_view_facts *facts;
  const int d = check_dimension(L, &facts);
  push_int64(L, facts->strides[d]);
  return 1;
}

static int view_bounds(lua_State *L) {
  const kpl_view_facts *facts;
  const int d = check_dimension(L, &facts);
  push_int64(L, facts->begins[d]);
  push_int64(L, facts->begins[d] + facts->extents[d]);
  return 2;
}

static int view_length(lua_State *L) {
  const kpl_view_facts *facts = kpl_view_describe(check_view(L, 1, "self"));
  if (facts->rank == 0) raise_error(L, "view '%s' has rank 0, so it has no length", facts->label);
  push_int64(L, facts->extents[0]);
  return 1;
}

// ---- Elements ----

// Lua 5.4's ipairs takes anything that can be indexed. It skips element 0, and goes on until an index is refused.
static void blame_ipairs(lua_State *L) {
  lua_Debug caller;
  if (!lua_getstack(L, 1, &caller) || !lua_getinfo(L, "Sn", &caller)) return;
  if (same_string(caller.what, "C") && caller.name && same_string(caller.name, "for iterator"))
    raise_error(L, "ipairs cannot go through a view, whose indices start at 0: write 'for i, x in v:items()'");
}

static _Noreturn void refuse_count(lua_State *L, kpl_view *view, int count) {
  blame_ipairs(L);
  const kpl_view_facts *facts = kpl_view_describe(view);
  raise_error(L, "view '%s' has rank %d, but got %d %s", facts->label, facts->rank, count,
              count == 1 ? "index" : "indices");
}

static int64_t check_index(lua_State *L, int at, kpl_view *view) {
  int64_t index;
  if (to_integer(L, at, &index)) return index;
  at = lua_absindex(L, at);
  return check_integer(L, at, lua_pushfstring(L, "an index of view '%s'", kpl_view_describe(view)->label));
}

// The indices follow self.
static void check_indices(lua_State *L, kpl_view *view, int count, int64_t index[KPL_MAX_RANK]) {
  if (count != kpl_view_describe(view)->rank) refuse_count(L, view, count);
  for (int d = 0; d < count; d++) index[d] = check_index(L, 2 + d, view);
}

static int view_get(lua_State *L) {
  kpl_view *view = check_view(L, 1, "self");
  const kpl_type *type = kpl_view_describe(view)->type;
  const int count = lua_gettop(L) - 1;
  int64_t index[KPL_MAX_RANK];
  check_indices(L, view, count, index);
  small_value small;
  void *value = value_room(L, type, &small);
  const kpl_status status = kpl_view_get(engine_of(L), view, index, count, value);
  if (UNLIKELY(status != KPL_OK)) blame_ipairs(L);
  check_status(L, status);
  push_value(L, type, value);
  return 1;
}

static int view_set(lua_State *L) {
  kpl_view *view = check_view(L, 1, "self");
  const kpl_view_facts *facts = kpl_view_describe(view);
  const int count = lua_gettop(L) - 2;
  if (count < 0) raise_error(L, "the value for view '%s' is missing", facts->label);
  int64_t index[KPL_MAX_RANK];
  check_indices(L, view, count, index);
  char what[128];
  char *end = stpcpy(what, "an element of view '"); // snprintf would cost more than the store
  end = mempcpy(end, facts->label, strnlen(facts->label, 100));
  memcpy(end, "'", 2);
  small_value small;
  void *value = value_room(L, facts->type, &small);
  check_value(L, count + 2, facts->type, value, what);
  check_status(L, kpl_view_set(engine_of(L), view, index, count, value));
  return 0;
}

static int view_newindex(lua_State *L) {
  if (lua_type(L, 2) == LUA_TSTRING)
    raise_error(L, "cannot set field '%s': a view takes no fields", lua_tostring(L, 2));
  return view_set(L);
}

// Its fourth upvalue is the table of methods.
static int view_index(lua_State *L) {
  if (lua_type(L, 2) != LUA_TSTRING) return view_get(L);
  lua_rawget(L, lua_upvalueindex(4));
  return 1;
}

// ---- Other views of the same memory ----

static kpl_pick check_pick(lua_State *L, int at, kpl_view *view) {
  if (is_word(L, at, WORD_ALL)) return (kpl_pick){.kind = KPL_PICK_ALL, .step = 1};
  if (lua_type(L, at) == LUA_TNUMBER || lua_type(L, at) == LUA_TYPE_CDATA)
    return (kpl_pick){.kind = KPL_PICK_INDEX, .lo = check_index(L, at, view), .step = 1};
  if (!lua_istable(L, at)) raise_expected(L, at, "each argument", "an index, {lo, hi [, step]} or kpl.ALL");
  int64_t range[KPL_MAX_RANK] = {0, 0, 1};
  const int count = check_integers(L, at, "a range", range);
  if (count < 2 || count > 3) raise_error(L, "a range is {lo, hi} or {lo, hi, step}, not a list of %d", count);
  return (kpl_pick){KPL_PICK_RANGE, range[0], range[1], range[2]};
}

static int view_sub(lua_State *L) {
  kpl_view *view = check_view(L, 1, "self");
  const int count = lua_gettop(L) - 1;
  if (count != kpl_view_describe(view)->rank) refuse_count(L, view, count);
  kpl_pick picks[KPL_MAX_RANK];
  for (int d = 0; d < count; d++) picks[d] = check_pick(L, 2 + d, view);
  check_status(L, kpl_view_sub(engine_of(L), view, picks, count, push_alias(L)));
  return 1;
}

static int view_field(lua_State *L) {
  kpl_view *view = self(L, 2);
  const char *name = check_string(L, 2, "the name");
  check_status(L, kpl_view_field(engine_of(L), view, name, push_alias(L)));
  return 1;
}

static int view_reshape(lua_State *L) {
  kpl_view *view = self(L, 2);
  int64_t extents[KPL_MAX_RANK];
  const int rank = check_integers(L, 2, "the shape", extents);
  check_status(L, kpl_view_reshape(engine_of(L), view, rank, extents, push_alias(L)));
  return 1;
}

static int view_transpose(lua_State *L) {
  kpl_view *view = self(L, 2);
  int64_t order[KPL_MAX_RANK];
  const bool given = !lua_isnil(L, 2);
  const int count = given ? check_integers(L, 2, "the order", order) : kpl_view_describe(view)->rank;
  check_status(L, kpl_view_transpose(engine_of(L), view, given ? order : NULL, count, push_alias(L)));
  return 1;
}

static int view_zero_based(lua_State *L) {
  kpl_view *view = self(L, 1);
  check_status(L, kpl_view_rebase(engine_of(L), view, NULL, kpl_view_describe(view)->rank, push_alias(L)));
  return 1;
}

int view_rebase(lua_State *L) {
  kpl_view *view = self(L, 2);
  int64_t begins[KPL_MAX_RANK];
  const int count = check_integers(L, 2, "the begins", begins);
  check_status(L, kpl_view_rebase(engine_of(L), view, begins, count, push_alias(L)));
  return 1;
}

// ---- The handle ----

kpl_view *live_view(lua_State *L, int at) {
  const view_handle *held = to_handle(L, at, &view_class);
  return held && is_current(L, &held->handle) ? held->view : NULL;
}

// Empties the handle, and returns its reference.
static kpl_view *detach(lua_State *L) {
  kpl_view *view = live_view(L, 1);
  if (!view) return NULL;
  view_handle *held = lua_touserdata(L, 1);
  forget_direct_access(L, 1);
  strncpy(held->label, kpl_view_describe(view)->label, sizeof held->label - 1);
  held->view = NULL;
  return view;
}

static int view_close(lua_State *L) {
  if (!to_handle(L, 1, &view_class)) raise_expected(L, 1, "self", "a view");
  kpl_view *view = detach(L);
  if (view) release_object(L, view);
  check_status(L, KPL_OK);
  return 0;
}

static int view_free(lua_State *L) {
  take_arguments(L, 1);
  return view_close(L);
}

static int view_collect(lua_State *L) {
  view_handle *held = to_handle(L, 1, &view_class);
  if (held && held->view) held->handle.object = held->view;
  detach(L);
  return collect_handle(L);
}

static int view_equal(lua_State *L) {
  const kpl_view *a = live_view(L, 1), *b = live_view(L, 2);
  lua_pushboolean(L, a && b && kpl_view_same(a, b));
  return 1;
}

static int show_view(lua_State *L) {
  const view_handle *held = to_handle(L, 1, &view_class);
  if (held && !held->view)
    lua_pushfstring(L, "view \"%s\" (freed)", held->label);
  else if (held && !is_current(L, &held->handle))
    lua_pushliteral(L, "view (released by kpl.finalize)");
  else
    push_view_text(L);
  return 1;
}

const handle_class view_class = {
    "view",
    (const luaL_Reg[]){
        {"label", view_label},
        {"type", view_type},
        {"rank", view_rank},
        {"size", view_size},
        {"shape", view_shape},
        {"extent", view_extent},
        {"stride", view_stride},
        {"bounds", view_bounds},
        {"layout", view_layout},
        {"memory", view_memory},
        {"is_contiguous", view_is_contiguous},
        {"data", view_data},
        {"cdata", view_cdata},
        {"get", view_get},
        {"set", view_set},
        {"to_table", view_to_table},
        {"to_dlpack", view_to_dlpack},
        {"sub", view_sub},
        {"field", view_field},
        {"reshape", view_reshape},
        {"transpose", view_transpose},
        {"zero_based", view_zero_based},
        {"fill", view_fill},
        {"free", view_free},
        {"__len", view_length},
        {"__newindex", view_newindex},
        {"__eq", view_equal},
        {"__tostring", show_view},
        {"__close", view_close},
        {"__gc", view_collect},
        {NULL, NULL},
    },
};

void open_views(lua_State *L) {
  define_class(L, &view_class);
  push_metatable(L, &view_class);
  binding_of(L)->view_metatable = lua_topointer(L, -1);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushnil(L);
  lua_pushnil(L);
  lua_getfield(L, -4, "__index");
  lua_pushcclosure(L, view_index, 4);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}
