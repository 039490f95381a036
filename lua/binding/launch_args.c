// Most tables hold only names with plain values, which go to the engine as they are: it drops those that the body does
// not reach. For anything else the engine is asked which names the body does reach, and only those are looked up. So
// what a searched table holds besides costs nothing, and may be of any type.
#include "lua/binding/launch_args.h"
#include "base/spelling.h"
#include "lua/binding/containers.h"
#include "lua/binding/policies.h"
#include "lua/binding/random.h"
#include "lua/binding/reducers.h"
#include "lua/binding/scalars.h"
#include "lua/binding/views.h"

// ---- Plain values ----

static bool read_object(lua_State *L, const binding *binding, kpl_arg *arg) {
  const void *class = class_of(L, -1);
  const handle *handle = lua_touserdata(L, -1);
  if (!class || handle->generation != binding->generation) return false;
  if (class == &view_class) {
    *arg = (kpl_arg){arg->name, KPL_ARG_VIEW, view_unless_freed(handle), NULL};
  } else if (class == &scalar_class) {
    const scalar_handle *scalar = (const scalar_handle *)handle;
    *arg = (kpl_arg){arg->name, scalar->constant ? KPL_ARG_CONSTANT : KPL_ARG_SCALAR, scalar->value, scalar->type};
  } else if (class == &pool_class) {
    *arg = (kpl_arg){arg->name, KPL_ARG_POOL, handle->object, NULL};
  } else if (class == &scratch_class) {
    const scratch_handle *scratch = (const scratch_handle *)handle;
    *arg = (kpl_arg){arg->name, scratch->kind, &scratch->scratch, scratch->type};
  } else if (class == &scatter_class) {
    *arg = (kpl_arg){arg->name, KPL_ARG_SCATTER, &((const scatter_handle *)handle)->scatter, NULL};
  } else if (class == &list_class || class == &map_class) {
    *arg = (kpl_arg){arg->name, class == &list_class ? KPL_ARG_LIST : KPL_ARG_MAP, handle->object, NULL};
  } else if (class == &reducer_class) {
    *arg = (kpl_arg){arg->name, KPL_ARG_REDUCER, handle->object, NULL};
  } else {
    return false;
  }
  return arg->value != NULL;
}

static bool is_number_at(lua_State *L, int at) {
  whole ignored;
  return lua_type(L, at) == LUA_TNUMBER || to_whole(L, at, &ignored);
}

// Most arguments are views, so these take the fewest calls of Lua. On success it leaves one more value on the stack.
static bool read_view(lua_State *L, const binding *binding, kpl_arg *arg) {
  const handle *handle = lua_touserdata(L, -1);
  if (!handle || !lua_getmetatable(L, -1)) return false;
  const bool is_view = lua_topointer(L, -1) == binding->view_metatable && handle->generation == binding->generation;
  *arg = (kpl_arg){arg->name, KPL_ARG_VIEW, is_view ? view_unless_freed(handle) : NULL, NULL};
  if (!arg->value) lua_pop(L, 1);
  return arg->value != NULL;
}

bool read_arg(lua_State *L, const binding *binding, kpl_arg *arg, plain_value *plain) {
  const int type = lua_type(L, -1);
  if (type == LUA_TUSERDATA) return read_object(L, binding, arg);
  *arg = (kpl_arg){arg->name, KPL_ARG_SCALAR, plain, type == LUA_TBOOLEAN ? binding->bool_type : binding->double_type};
  if (type == LUA_TBOOLEAN)
    plain->boolean = lua_toboolean(L, -1);
  else if (type == LUA_TNUMBER)
    plain->number = lua_tonumber(L, -1);
  else if (is_number_at(L, -1))
    plain->number = check_number(L, -1, arg->name);
  else
    return false;
  return true;
}

// The value is on top of the stack.
static _Noreturn void refuse_arg(lua_State *L, const char *name, const char *expected) {
  const handle_class *class = class_of(L, -1);
  if (class == &view_class) held_view(L, lua_touserdata(L, -1));
  const handle_class *const others[] = {&scalar_class,  &pool_class, &scratch_class, &reducer_class,
                                        &scatter_class, &list_class, &map_class};
  for (int n = 0; n < COUNT_OF(others); n++)
    if (class == others[n]) check_handle(L, -1, class, name);
  raise_expected(L, -2, lua_pushfstring(L, "argument '%s'", name), expected);
}

static void check_searched_table(lua_State *L, int table) {
  int64_t place;
  if (!to_integer(L, -2, &place) || place < 1 || place > (int64_t)lua_rawlen(L, table))
    check_string(L, -2, "each argument's name");
  if (!lua_istable(L, -1))
    raise_expected(L, -2, lua_pushfstring(L, "entry %d of the arguments, which has no name,", (int)place),
                   "a table to search");
}

// Returns how many there are, which may be more than fit.
static int read_entries(lua_State *L, const binding *binding, launch_args *args) {
  int entries = 0;
  args->count = 0;
  args->has_unread = false;
  for (lua_pushnil(L); lua_next(L, args->table); entries++) {
    if (args->count % 8 == 7) luaL_checkstack(L, 2 * 8 + LUA_MINSTACK, NULL);
    const bool is_named = lua_type(L, -2) == LUA_TSTRING;
    if (!is_named) check_searched_table(L, args->table);
    if (is_named && args->count < args->capacity) {
      size_t length;
      kpl_arg *arg = &args->items[args->count];
      arg->name = lua_tolstring(L, -2, &length);
      const bool is_c_string = strlen(arg->name) == length;
      if (is_c_string && read_view(L, binding, arg)) {
        args->count++;
        lua_copy(L, -3, -1);
        continue;
      }
      if (is_c_string && read_arg(L, binding, arg, &args->plain[args->count])) {
        args->count++;
        lua_pushvalue(L, -2);
        continue;
      }
    }
    args->needs_search = true;
    args->has_unread |= is_named;
    lua_pop(L, 1);
  }
  args->own_count = args->count;
  return entries;
}

static void make_room(lua_State *L, launch_args *args, int capacity) {
  if (capacity <= args->capacity) return;
  kpl_arg *items = lua_newbuffer(L, capacity * (sizeof *args->items + sizeof *args->plain));
  args->items = memcpy(items, args->items, args->count * sizeof *items);
  args->plain = (plain_value *)(items + capacity);
  args->capacity = capacity;
}

void read_own_args(lua_State *L, binding *binding, int at, launch_args *args) {
  enum { MOST_OWN = 3000 }; // each takes two places on the stack
  args->table = at;
  args->count = args->own_count = args->small_lists_used = args->missing_in = 0;
  args->capacity = KPL_MAX_ARGS;
  args->items = args->few_items;
  args->plain = args->few_plain;
  args->missing = NULL;
  args->needs_search = args->was_searched = args->has_unread = args->has_metatable = false;
  if (!lua_istable(L, at)) {
    if (!lua_isnoneornil(L, at)) raise_expected(L, at, "the arguments", "a table of names and values");
    return;
  }
  engine_in(L, binding);
  luaL_checkstack(L, 2 * 8 + LUA_MINSTACK, NULL);
  args->needs_search = args->has_metatable = lua_getmetatable(L, at);
  const int top = lua_gettop(L), entries = read_entries(L, binding, args);
  args->is_whole = args->count < args->capacity;
  if (args->is_whole || entries > MOST_OWN) return;
  lua_settop(L, top);
  make_room(L, args, entries + 1);
  read_entries(L, binding, args);
  args->is_whole = true;
}

// ---- Lists ----

static void *list_room(lua_State *L, launch_args *args, int count) {
  if (count > COUNT_OF(args->small_lists) - args->small_lists_used) return lua_newbuffer(L, count * sizeof(int64_t));
  args->small_lists_used += count;
  return &args->small_lists[args->small_lists_used - count];
}

static bool read_numbers(lua_State *L, int list, int count, double *numbers) {
  for (int n = 0; n < count; n++) {
    lua_rawgeti(L, list, n + 1);
    if (!is_number_at(L, -1)) return false;
    numbers[n] = check_number(L, -1, "a number");
    lua_pop(L, 1);
  }
  return true;
}

// A listener might take a view out of the list, so each is held here too: on the stack, or in a copy of a long list.
static bool read_views(lua_State *L, int list, int count, const kpl_view **views) {
  enum { FEW = 256 };
  const bool is_long = count > FEW || !lua_checkstack(L, count + LUA_MINSTACK);
  if (is_long) lua_createtable(L, count, 0);
  for (int n = 0; n < count; n++) {
    lua_rawgeti(L, list, n + 1);
    views[n] = live_view(L, -1);
    if (!views[n]) return false;
    if (is_long) lua_rawseti(L, -2, n + 1);
  }
  return true;
}

// As an entry 0 is, or one after a nil.
static bool has_stray_entry(lua_State *L, int list, int count) {
  int numbered = 0;
  for (lua_pushnil(L); lua_next(L, list); lua_pop(L, 1)) numbered += lua_type(L, -2) == LUA_TNUMBER;
  return numbered != count;
}

// The table is at `list`. If it is no list, what is wrong with it is left on top of the stack.
static bool read_list(lua_State *L, int list, launch_args *args, kpl_arg *arg, plain_value *plain) {
  const int count = (int)min64((int64_t)lua_rawlen(L, list), INT32_MAX / 8);
  if (has_stray_entry(L, list, count))
    raise_error(L, "the list '%s' must be numbered from 1 in Lua, with no nil in it; its first entry is [0] in C",
                arg->name);
  lua_pushnil(L);
  if (count == 0 && lua_next(L, list)) {
    lua_pushvalue(L, list);
    return false;
  }
  void *items = list_room(L, args, count);
  lua_rawgeti(L, list, 1);
  arg->kind = class_of(L, -1) == &view_class ? KPL_ARG_VIEWS : KPL_ARG_NUMBERS;
  arg->value = plain;
  plain->list = (kpl_arg_list){count, items};
  return arg->kind == KPL_ARG_VIEWS ? read_views(L, list, count, items) : read_numbers(L, list, count, items);
}

// ---- Searching ----

typedef struct search {
  lua_State *L;
  const binding *binding;
  launch_args *args;
  const kpl_name *names;
  int count;
  int keys;           // on the stack: a list of each name's last part
  int first_searched; // on the stack: the tables of the list part, and then the table itself
  int searched_count;
  bool any_has_metatable;
} search;

static const char *last_part(const char *path) { return strrchr(path, '.') ? strrchr(path, '.') + 1 : path; }

// Making a Lua string costs a hash, so each list of names gets its keys once.
static int push_keys(const search *search) {
  lua_State *L = search->L;
  const kpl_name *names = search->names;
  const int count = search->count;
  lua_rawgeti(L, LUA_REGISTRYINDEX, search->binding->slots[SLOT_SOURCES]);
  lua_pushlightuserdata(L, (void *)names);
  if (lua_rawget(L, -2) == LUA_TTABLE) return lua_gettop(L);
  lua_createtable(L, count, 0);
  for (int n = 0; n < count; n++) {
    lua_pushstring(L, last_part(names[n].path));
    lua_rawseti(L, -2, n + 1);
  }
  lua_pushlightuserdata(L, (void *)names);
  lua_pushvalue(L, -2);
  lua_rawset(L, -5);
  return lua_gettop(L);
}

static int push_raw(const search *search, int table, int n) {
  lua_rawgeti(search->L, search->keys, n + 1);
  return lua_rawget(search->L, table);
}

// A strict table may refuse a name that the body can do without.
static int push_with_index(const search *search, int table, int n) {
  const kpl_name *name = &search->names[n];
  return (name->is_optional ? try_field : push_field)(search->L, table, last_part(name->path));
}

// Pushes nothing if no table has it.
static int push_from_searched(const search *search, int n) {
  for (int t = 0; t < search->searched_count; t++) {
    const int table = search->first_searched + t;
    const int type = search->any_has_metatable ? push_with_index(search, table, n) : push_raw(search, table, n);
    if (type != LUA_TNIL) return type;
    lua_pop(search->L, 1);
  }
  return LUA_TNIL;
}

// The place of the first name after `n` that is not within it.
static int past_fields(const search *search, int n) {
  const char *path = search->names[n].path;
  int end = n + 1;
  if (end == search->count || *search->names[end].path != *path) return end;
  while (end < search->count && starts_with(search->names[end].path, path) &&
         search->names[end].path[strlen(path)] == '.')
    end++;
  return end;
}

static void note_missing(const search *search, int n, int record) {
  if (search->args->missing || search->names[n].is_optional) return;
  search->args->missing = search->names[n].path;
  search->args->missing_in = record;
}

static bool is_bound(const launch_args *args, const char *path) {
  for (int n = 0; n < args->count; n++)
    if (same_string(args->items[n].name, path)) return true;
  return false;
}

static void bind_value(const search *search, int n, int type);

static void bind_record(const search *search, int n, int end) {
  lua_State *L = search->L;
  const int record = lua_gettop(L);
  for (int field = n + 1; field < end; field = past_fields(search, field)) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int type = push_raw(search, record, field);
    if (type == LUA_TNIL) type = push_with_index(search, record, field);
    if (type == LUA_TNIL)
      note_missing(search, field, record);
    else
      bind_value(search, field, type);
  }
}

// The value is on top of the stack. One that cannot be an argument is left out if the name has another meaning.
static void bind_value(const search *search, int n, int type) {
  lua_State *L = search->L;
  launch_args *args = search->args;
  const kpl_name *name = &search->names[n];
  const int at = type == LUA_TTABLE ? lua_gettop(L) : 0;
  if (type == LUA_TTABLE && past_fields(search, n) > n + 1) return bind_record(search, n, past_fields(search, n));
  if (args->was_searched && is_bound(args, name->path)) return;
  kpl_arg *arg = &args->items[args->count];
  plain_value *plain = &args->plain[args->count];
  *arg = (kpl_arg){.name = name->path};
  const bool is_view = type == LUA_TUSERDATA && read_view(L, search->binding, arg);
  if (is_view || (type == LUA_TTABLE ? read_list(L, at, args, arg, plain) : read_arg(L, search->binding, arg, plain))) {
    args->count++;
    return;
  }
  if (name->is_optional) return;
  if (type != LUA_TTABLE)
    refuse_arg(L, name->path,
               "a view, number, boolean, typed scalar, random pool, scratch, reducer, container, record or list");
  if (lua_rawequal(L, at, -1))
    raise_error(L,
                "argument '%s' is a record, and the body must name its fields; to pass it whole, make it a struct (see "
                "kpl.cast)",
                name->path);
  refuse_arg(L, name->path,
             "a list of numbers or of views (for nested lists, see kpl.from_table), and each entry of it one of those");
}

static bool was_read(const search *search, int n, int type) {
  kpl_arg ignored = {.name = search->names[n].path};
  plain_value room;
  if (type == LUA_TTABLE || !read_arg(search->L, search->binding, &ignored, &room)) return false;
  return search->args->is_whole || is_bound(search->args, ignored.name);
}

static void push_searched_tables(search *search) {
  lua_State *L = search->L;
  const int table = search->args->table, count = (int)lua_rawlen(L, table);
  luaL_checkstack(L, count + LUA_MINSTACK, "too many tables to search");
  search->first_searched = lua_gettop(L) + 1;
  search->searched_count = count + search->args->has_metatable;
  search->any_has_metatable = search->args->has_metatable;
  for (int n = 1; n <= count; n++) {
    if (lua_rawgeti(L, table, n) != LUA_TTABLE) raise_error(L, "the tables to search must be a list with no nil in it");
    if (!lua_getmetatable(L, -1)) continue;
    lua_pop(L, 1);
    search->any_has_metatable = true;
  }
  if (search->args->has_metatable) lua_pushvalue(L, table);
}

static bool is_own(const char *own_names, const char *path) {
  const char *found = *own_names ? strstr(own_names, path) : NULL;
  return found && found[-1] == ' ' && found[strlen(path)] == ' ';
}

// Whether the table's own entries have given the name its value, with no need to ask the table again.
static bool is_settled(const search *search, int n) {
  const launch_args *args = search->args;
  for (int own = 0; own < args->own_count; own++)
    if (args->items[own].name[0] == search->names[n].path[0] &&
        same_string(args->items[own].name, search->names[n].path))
      return true;
  return false;
}

static void search_for(const search *search, int n) {
  enum { FEW_OWN = 8 };
  lua_State *L = search->L;
  const launch_args *args = search->args;
  int type = LUA_TNIL;
  if (args->has_unread || args->own_count > FEW_OWN) {
    type = push_raw(search, args->table, n);
    if (type != LUA_TNIL && was_read(search, n, type)) return;
    if (type == LUA_TNIL) lua_pop(L, 1);
  } else if (is_settled(search, n)) {
    return;
  }
  if (type == LUA_TNIL) type = push_from_searched(search, n);
  if (type == LUA_TNIL)
    note_missing(search, n, 0);
  else
    bind_value(search, n, type);
}

void search_args(lua_State *L, const kpl_launch *launch, const char *own_names, launch_args *args) {
  binding *binding = binding_of(L);
  search search = {.L = L, .binding = binding, .args = args};
  const kpl_status status = kpl_launch_names(engine_in(L, binding), launch, &search.names, &search.count);
  if (UNLIKELY(status != KPL_OK || binding->unsettled)) check_status(L, status);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  make_room(L, args, args->count + search.count);
  search.keys = push_keys(&search);
  push_searched_tables(&search);
  for (int n = 0; n < search.count; n = past_fields(&search, n)) {
    if (is_own(own_names, search.names[n].path)) continue;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    search_for(&search, n);
  }
  args->was_searched = true;
}

// ---- A name that is missing ----

// It follows __index as far as that is a table.
static void offer_keys(lua_State *L, int table, spelling *spelling) {
  enum { MOST_LINKS = 8 };
  lua_pushvalue(L, table);
  for (int link = 0; link < MOST_LINKS && lua_istable(L, -1); link++) {
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
      if (lua_type(L, -2) == LUA_TSTRING && !lua_isfunction(L, -1)) spelling_offer(spelling, lua_tostring(L, -2));
    if (!luaL_getmetafield(L, -1, "__index")) break;
    lua_remove(L, -2);
  }
  lua_pop(L, 1);
}

void suggest_missing_arg(lua_State *L, const launch_args *args) {
  static const char verdict[] = "is not among the arguments, and nothing declares it";
  if (!args->missing) return;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  const char *message = lua_pushfstring(L, "%s", kpl_error(engine_of(L)));
  const char *name = strstr(message, lua_pushfstring(L, "'%s", args->missing)),
             *end = name ? strstr(name, verdict) : NULL;
  spelling spelling = {.typed = last_part(args->missing)};
  offer_keys(L, args->missing_in ? args->missing_in : args->table, &spelling);
  for (int n = 1; !args->missing_in && lua_rawgeti(L, args->table, n) == LUA_TTABLE; n++) {
    offer_keys(L, lua_gettop(L), &spelling);
    lua_pop(L, 1);
  }
  if (!end || !spelling.best) return;
  end += strlen(verdict);
  lua_pushlstring(L, message, end - message);
  lua_pushliteral(L, "; did you mean '");
  lua_pushlstring(L, args->missing, spelling.typed - args->missing);
  lua_pushfstring(L, "%s'?%s", spelling.best, end + strcspn(end, "\n"));
  lua_concat(L, 4);
  raise_about_kernel(L, lua_tostring(L, -1));
}
