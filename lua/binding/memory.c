// Making views and raw memory, and copying between them and to and from Lua lists.
#include "lua/binding/memory.h"
#include "lua/binding/cdata.h"
#include "lua/binding/scalars.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"
#include "lua/binding/whole.h"

#include <limits.h>

// ---- Options ----

static const int64_t *check_per_dimension(lua_State *L, const char *what, int64_t *values, int *rank) {
  const int count = check_integers(L, -1, what, values);
  if (*rank >= 0 && count != *rank) raise_error(L, "%s has %d entries, but the rank is %d", what, count, *rank);
  *rank = count;
  return values;
}

void check_view_options(lua_State *L, int at, int rank, view_options *view) {
  check_options(L, at, (const char *const[]){"space", "layout", "strides", "begins", "init", NULL});
  read_view_options(L, at, rank, view);
}

void read_view_options(lua_State *L, int at, int rank, view_options *view) {
  kpl_view_options *options = &view->options;
  *options = (kpl_view_options){.size = sizeof *options};
  view->rank = rank;
  if (push_option(L, at, "space")) check_place(L, -1, "option space", &options->space, &options->memory);
  static const kpl_layout layouts[] = {KPL_LAYOUT_RIGHT, KPL_LAYOUT_LEFT, KPL_LAYOUT_NATIVE};
  if (push_option(L, at, "layout"))
    options->layout =
        layouts[check_choice(L, -1, "option layout", (const char *const[]){"right", "left", "native", NULL})];
  if (push_option(L, at, "strides")) {
    if (options->layout != KPL_LAYOUT_DEFAULT) raise_error(L, "give the option layout or strides, not both");
    options->strides = check_per_dimension(L, "option strides", view->strides, &view->rank);
  }
  if (push_option(L, at, "begins"))
    options->begins = check_per_dimension(L, "option begins", view->begins, &view->rank);
  if (push_option(L, at, "init")) options->uninitialized = !check_boolean(L, -1, "option init");
}

// ---- New views ----

typedef struct new_view {
  const char *label;
  const kpl_type *type;
  int rank;
  int64_t extents[KPL_MAX_RANK];
  view_options given;
} new_view;

// Reads `[label,] type`, and returns the index of the next argument, which the options follow.
static int check_label_and_type(lua_State *L, new_view *view) {
  const int at = take_label(L, lua_type(L, 2) == LUA_TSTRING || to_handle(L, 2, &type_class), &view->label);
  take_arguments(L, at + 2);
  view->type = check_type(L, at, "the type");
  return at + 1;
}

static kpl_view *create(lua_State *L, new_view *view) {
  view->given.options.label = view->label;
  kpl_view **made = push_view(L);
  check_status(L, kpl_view_create(engine_of(L), view->type, view->rank, view->extents, &view->given.options, made));
  return *made;
}

static int make_view(lua_State *L) {
  new_view view;
  const int at = check_label_and_type(L, &view);
  view.rank = check_integers(L, at, "the shape", view.extents);
  check_view_options(L, at + 1, view.rank, &view.given);
  create(L, &view);
  return 1;
}

static int make_offset_view(lua_State *L) {
  if (to_view(L, 1)) return view_rebase(L);
  new_view view;
  const int at = check_label_and_type(L, &view);
  const int64_t rank = check_list(L, at, "the bounds");
  if (rank > KPL_MAX_RANK) raise_error(L, "the rank is at most %d, not %lld", KPL_MAX_RANK, (long long)rank);
  view.rank = (int)rank;
  check_view_options(L, at + 1, view.rank, &view.given);
  if (view.given.options.begins) raise_error(L, "the bounds give the begins, so leave out the option begins");
  for (int d = 0; d < view.rank; d++) {
    int64_t pair[KPL_MAX_RANK], span;
    if (lua_rawgeti(L, at, d + 1) != LUA_TTABLE || check_integers(L, -1, "a pair of bounds", pair) != 2)
      raise_error(L, "the bounds of dimension %d must be a pair {first, last}", d);
    const bool overflows = __builtin_sub_overflow(pair[1], pair[0], &span) || span == INT64_MAX;
    if (overflows || span < -1)
      raise_error(L, "the bounds of dimension %d, {%lld, %lld}, %s", d, (long long)pair[0], (long long)pair[1],
                  pair[1] < pair[0] ? "have last before first" : "are too large");
    view.given.begins[d] = pair[0];
    view.extents[d] = span + 1;
    lua_pop(L, 1);
  }
  view.given.options.begins = view.given.begins;
  create(L, &view);
  return 1;
}

// ---- Nested lists ----

static void *push_room(lua_State *L, const kpl_type *type, int rank, const int64_t *extents) {
  int64_t bytes = (int64_t)type->size;
  for (int d = 0; d < rank; d++)
    if (__builtin_mul_overflow(bytes, extents[d], &bytes)) raise_error(L, "the size overflows");
  return lua_newbuffer(L, (size_t)bytes);
}

// A table with named fields is a struct's or a complex number's value, and no list.
static bool is_nesting(lua_State *L, const kpl_type *type) {
  if (!lua_istable(L, -1)) return false;
  if (!type->fields || lua_rawlen(L, -1) > 0) return true;
  lua_pushnil(L);
  if (!lua_next(L, -2)) return true;
  lua_pop(L, 2);
  return false;
}

static void measure_nested(lua_State *L, int at, new_view *view) {
  lua_pushvalue(L, at);
  for (view->rank = 0; is_nesting(L, view->type); view->rank++) {
    if (view->rank == KPL_MAX_RANK) raise_error(L, "the lists nest deeper than the greatest rank, %d", KPL_MAX_RANK);
    view->extents[view->rank] = (int64_t)lua_rawlen(L, -1);
    lua_rawgeti(L, -1, 1);
    lua_remove(L, -2);
  }
  lua_pop(L, 1);
}

// Pops the nested lists, and returns the end of what it wrote.
static char *read_nested(lua_State *L, const new_view *view, int d, char *bytes) {
  if (d == view->rank) {
    check_value(L, -1, view->type, bytes, "each element");
    lua_pop(L, 1);
    return bytes + view->type->size;
  }
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  const int64_t length = lua_istable(L, -1) ? check_list(L, -1, "each table") : -1;
  if (length != view->extents[d])
    raise_error(L, "the lists are ragged: dimension %d has length %lld at first, and later %s", d,
                (long long)view->extents[d], length < 0 ? "is no list" : lua_pushfstring(L, "%d", (int)length));
  for (int n = 1; n <= length; n++) {
    lua_rawgeti(L, -1, n);
    bytes = read_nested(L, view, d + 1, bytes);
  }
  lua_pop(L, 1);
  return bytes;
}

static int from_table(lua_State *L) {
  new_view view;
  const int at = check_label_and_type(L, &view);
  measure_nested(L, at, &view);
  check_view_options(L, at + 1, view.rank, &view.given);
  char *bytes = push_room(L, view.type, view.rank, view.extents);
  lua_pushvalue(L, at);
  read_nested(L, &view, 0, bytes);
  view.given.options.uninitialized = true;
  kpl_view *made = create(L, &view);
  check_status(L, kpl_view_write(engine_of(L), made, bytes));
  return 1;
}

void *push_elements(lua_State *L, kpl_view *view) {
  const kpl_view_facts *facts = kpl_view_describe(view);
  void *bytes = push_room(L, facts->type, 1, &facts->size);
  check_status(L, kpl_view_read(engine_of(L), view, bytes));
  return bytes;
}

static const char *push_nested(lua_State *L, const kpl_view_facts *facts, int d, const char *bytes) {
  if (d == facts->rank) {
    push_value(L, facts->type, bytes);
    return bytes + facts->type->size;
  }
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_createtable(L, (int)facts->extents[d], 0);
  for (int n = 1; n <= facts->extents[d]; n++) {
    bytes = push_nested(L, facts, d + 1, bytes);
    lua_rawseti(L, -2, n);
  }
  return bytes;
}

int view_to_table(lua_State *L) {
  take_arguments(L, 1);
  kpl_view *view = check_view(L, 1, "self");
  const kpl_view_facts *facts = kpl_view_describe(view);
  for (int d = 0; d < facts->rank; d++)
    if (facts->extents[d] >= INT_MAX) raise_error(L, "view '%s' is too large for Lua lists", facts->label);
  push_nested(L, facts, 0, push_elements(L, view));
  return 1;
}

// ---- Copies and mirrors ----

// The destination is at `at`, and the source follows it.
static void copy_or_fill(lua_State *L, kpl_space *space, int at) {
  kpl_view *to = check_view(L, at, "the destination"), *from = to_view(L, at + 1);
  if (from) {
    check_status(L, kpl_deep_copy(engine_of(L), space, to, from));
    return;
  }
  if (to_handle(L, at + 1, &expression_class)) return copy_expression(L, space, at);
  const kpl_view_facts *facts = kpl_view_describe(to);
  small_value small;
  void *value = value_room(L, facts->type, &small);
  check_value(L, at + 1, facts->type, value,
              lua_pushfstring(L, "the source for view '%s', if not a view,", facts->label));
  check_status(L, kpl_deep_fill(engine_of(L), space, to, value));
}

static int deep_copy(lua_State *L) {
  kpl_space *space = to_space(L, 1);
  const int at = space || (lua_isnil(L, 1) && lua_gettop(L) > 2) ? 2 : 1;
  if (lua_type(L, 1) == LUA_TSTRING && lua_gettop(L) > 2)
    raise_expected(L, 1, "a leading space", "an object, as kpl.space(name) gives");
  take_arguments(L, at + 1);
  copy_or_fill(L, space, at);
  return 0;
}

int view_fill(lua_State *L) {
  take_arguments(L, 2);
  check_view(L, 1, "self");
  copy_or_fill(L, NULL, 1);
  lua_settop(L, 1);
  return 1;
}

static int mirror(lua_State *L, int flags) {
  take_arguments(L, flags & KPL_MIRROR_COPY ? 2 : 1);
  kpl_view *view = check_view(L, 1, "the view");
  kpl_space *space = NULL;
  kpl_memory memory = KPL_MEMORY_HOST;
  if (!lua_isnoneornil(L, 2)) check_place(L, 2, "the memory", &space, &memory);
  kpl_view **made = push_view(L);
  check_status(L, kpl_view_mirror(engine_of(L), view, space, memory, flags, made));
  // A handle of its own even then, so that freeing a mirror does the same on every space.
  if (*made == view) {
    push_view_tag(L, 1);
    set_view_tag(L, -2);
  }
  return 1;
}

static int create_mirror(lua_State *L) { return mirror(L, 0); }
static int create_mirror_view(lua_State *L) { return mirror(L, KPL_MIRROR_REUSE); }
static int create_mirror_view_and_copy(lua_State *L) { return mirror(L, KPL_MIRROR_REUSE | KPL_MIRROR_COPY); }

static int resize(lua_State *L) {
  take_arguments(L, 2);
  kpl_view *view = check_view(L, 1, "the view");
  int64_t extents[KPL_MAX_RANK];
  const int rank = check_integers(L, 2, "the shape", extents);
  check_status(L, kpl_view_resize(engine_of(L), view, rank, extents, push_view(L)));
  return 1;
}

// ---- Raw memory ----

static int allocate(lua_State *L) {
  take_arguments(L, 3);
  const char *label = optional_string(L, 1, "the label");
  const int64_t bytes = check_integer(L, 2, "the size");
  if (bytes < 0) raise_expected(L, 2, "the size", "at least 0");
  kpl_space *space = NULL;
  kpl_memory memory = KPL_MEMORY_DEVICE;
  if (!lua_isnil(L, 3)) check_place(L, 3, "the memory", &space, &memory);
  void *pointer = NULL;
  check_status(L, kpl_malloc(engine_of(L), label, (uint64_t)bytes, space, memory, &pointer));
  lua_pushlightuserdata(L, pointer);
  return 1;
}

static int deallocate(lua_State *L) {
  take_arguments(L, 1);
  void *pointer = check_pointer(L, 1, "the pointer");
  check_status(L, kpl_free(engine_of(L), pointer));
  return 0;
}

static int wrap(lua_State *L) {
  new_view view;
  // The second argument is the type, unless a label comes first.
  const bool has_label = lua_type(L, 2) != LUA_TSTRING && !to_handle(L, 2, &type_class) && lua_isstring(L, 1);
  view.label = has_label ? check_string(L, 1, "the label") : NULL;
  const int at = has_label || (lua_isnil(L, 1) && lua_gettop(L) > 4) ? 2 : 1;
  take_arguments(L, at + 3);
  void *data = check_pointer(L, at, "the pointer");
  view.type = check_type(L, at + 1, "the type");
  view.rank = check_integers(L, at + 2, "the shape", view.extents);
  check_view_options(L, at + 3, view.rank, &view.given);
  view.given.options.label = view.label;
  if (!push_option(L, at + 3, "space")) raise_error(L, "the option space is required: it says where the memory is");
  if (lua_type(L, at) == LUA_TYPE_CDATA)
    wrap_cdata(L, at, view.type, view.rank, view.extents, &view.given.options);
  else
    check_status(
        L, kpl_view_wrap(engine_of(L), data, view.type, view.rank, view.extents, &view.given.options, push_view(L)));
  return 1;
}

void open_memory(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"view", make_view},
      {"offset_view", make_offset_view},
      {"from_table", from_table},
      {"deep_copy", deep_copy},
      {"create_mirror", create_mirror},
      {"create_mirror_view", create_mirror_view},
      {"create_mirror_view_and_copy", create_mirror_view_and_copy},
      {"resize", resize},
      {"malloc", allocate},
      {"free", deallocate},
      {"wrap", wrap},
      {NULL, NULL},
  };
  set_functions(L, "kpl.", functions);
}
