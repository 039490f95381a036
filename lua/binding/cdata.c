// LuaJIT's cdata, which its C interface cannot see into: lua/kpl/cdata.lua does that part.
#include "lua/binding/cdata.h"
#include "lua/binding/module.h"
#include "lua/binding/views.h"

#include <dlfcn.h>
#include <stdlib.h>

static void push_helper(lua_State *L, const char *name) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  push_import(L, "cdata");
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
}

// The helper writes eight bytes to `out`. Leaves its result, and returns whether that is a success.
static bool convert(lua_State *L, const char *name, int at, void *out) {
  at = lua_absindex(L, at);
  push_helper(L, name);
  lua_pushvalue(L, at);
  lua_pushlightuserdata(L, out);
  lua_call(L, 2, 1);
  return !lua_isnil(L, -1);
}

bool cdata_to_whole(lua_State *L, int at, whole *value) {
  const bool converted = convert(L, "write_integer", at, &value->bits);
  value->negative = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return converted;
}

bool cdata_to_pointer(lua_State *L, int at, void **pointer, int64_t *bytes) {
  const bool converted = convert(L, "write_pointer", at, (void *)pointer);
  *bytes = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return converted;
}

void push_cdata_whole(lua_State *L, whole value, bool is_signed) {
  push_helper(L, "read_integer");
  lua_pushlightuserdata(L, &value.bits);
  lua_pushboolean(L, is_signed);
  lua_call(L, 2, 1);
}

// ---- Typed pointers ----

static bool is_half(const kpl_type *type) { return type->kind == KPL_FLOATING && type->size == sizeof(kpl_half); }

// Pushes the C declaration of `name`. LuaJIT has no half, and cannot assign to a part of its own complex numbers.
static const char *push_declaration(lua_State *L, const kpl_type *type, const char *name) {
  luaL_checkstack(L, 4, NULL);
  if (type->kind == KPL_ARRAY) {
    push_declaration(L, type->element, lua_pushfstring(L, "%s[%d]", name, (int)type->count));
    lua_remove(L, -2);
  } else if (is_half(type)) {
    lua_pushfstring(L, "uint16_t %s", name);
  } else if (type->fields) {
    lua_pushliteral(L, "struct { ");
    for (int n = 0; n < type->count; n++) {
      push_declaration(L, type->fields[n].type, type->fields[n].name);
      lua_pushliteral(L, "; ");
      lua_concat(L, 3);
    }
    lua_pushfstring(L, "} %s", name);
    lua_concat(L, 2);
  } else {
    lua_pushfstring(L, type->kind == KPL_SIGNED || type->kind == KPL_UNSIGNED ? "%s_t %s" : "%s %s", type->name, name);
  }
  return lua_tostring(L, -1);
}

static void push_typed_pointer(lua_State *L, const kpl_view_facts *facts) {
  push_helper(L, "cast");
  push_declaration(L, facts->type, facts->read_only ? "const *" : "*");
  lua_pushlightuserdata(L, facts->data);
  lua_call(L, 2, 1);
}

int view_cdata(lua_State *L) {
  take_arguments(L, 1);
  if (!ON_LUAJIT) raise_error(L, "cdata needs LuaJIT; view:data() gives a light userdata");
  kpl_view *view = check_view(L, 1, "self");
  const kpl_view_facts facts = *kpl_view_describe(view);
  if (facts.memory == KPL_MEMORY_DEVICE)
    raise_error(L, "view '%s' is in device memory, which Lua cannot reach; see kpl.create_mirror_view", facts.label);
  check_status(L, kpl_view_wait(engine_of(L), view));
  push_typed_pointer(L, &facts);
  return 1;
}

// ---- Views over cdata ----

// The engine's table maps the address of one of these to the cdata. A host may hold the view for longer than the Lua
// state lasts, so it is not in Lua's memory.
typedef struct keeper {
  binding *binding; // NULL once the state has let go of it
} keeper;

static int drop_keeper(lua_State *L) {
  push_slot(L, SLOT_ENGINE);
  lua_pushvalue(L, 1);
  lua_pushnil(L);
  lua_rawset(L, -3);
  return 0;
}

static void release_keeper(void *owner) {
  keeper *keeper = owner;
  if (keeper->binding) binding_call(keeper->binding, drop_keeper, keeper);
  free(keeper);
}

void abandon_cdata(lua_State *L) {
  push_slot(L, SLOT_ENGINE);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
    if (lua_islightuserdata(L, -2)) ((keeper *)lua_touserdata(L, -2))->binding = NULL;
  lua_pop(L, 1);
}

static bool fits(const kpl_view_facts *facts, int64_t bytes) {
  int64_t last = 0;
  for (int d = 0; d < facts->rank && facts->size > 0; d++) {
    if (facts->strides[d] < 0 && facts->extents[d] > 1) return false;
    last += (facts->extents[d] - 1) * facts->strides[d];
  }
  return facts->size == 0 || last < bytes / (int64_t)facts->type->size;
}

void wrap_cdata(lua_State *L, int at, const kpl_type *type, int rank, const int64_t *extents,
                kpl_view_options *options) {
  void *data;
  int64_t bytes;
  cdata_to_pointer(L, at, &data, &bytes);
  push_engine_table(L);
  kpl_view **view = push_view(L);
  keeper *owner = malloc(sizeof *owner);
  if (!owner) raise_error(L, "out of memory");
  owner->binding = binding_of(L);
  lua_pushlightuserdata(L, owner);
  lua_pushvalue(L, at);
  lua_rawset(L, -4);
  options->owner = owner;
  options->release = release_keeper;
  const kpl_status status = kpl_view_wrap(engine_of(L), data, type, rank, extents, options, view);
  if (status != KPL_OK) release_keeper(owner);
  check_status(L, status);
  if (bytes >= 0 && !fits(kpl_view_describe(*view), bytes))
    raise_error(L, "the view does not fit in the array, which has %lld bytes", (long long)bytes);
}

// ---- Compiled element access ----

// Gives the pointer and the facts of a view whose elements Lua may touch directly. Otherwise gives false; or nothing,
// if that may change.
static int describe_access(lua_State *L) {
  kpl_view *view = live_view(L, 1);
  if (!view || kpl_graph_recording(engine_of(L))) return 0;
  const kpl_view_facts *facts = kpl_view_describe(view);
  if ((facts->memory != KPL_MEMORY_HOST && facts->memory != KPL_MEMORY_PINNED) || facts->type->fields ||
      is_half(facts->type) || facts->read_only) {
    lua_pushboolean(L, false);
    return 1;
  }
  push_typed_pointer(L, facts);
  lua_pushlightuserdata(L, (void *)facts->pending);
  lua_pushstring(L, facts->type->name);
  push_integers(L, facts->begins, facts->rank);
  push_integers(L, facts->extents, facts->rank);
  push_integers(L, facts->strides, facts->rank);
  return 6;
}

void forget_direct_access(lua_State *L, int at) {
  if (!ON_LUAJIT) return;
  if (push_slot(L, SLOT_DIRECT) == LUA_TTABLE) {
    if (at != 0) {
      lua_pushvalue(L, at);
      const bool known = lua_rawget(L, -2) != LUA_TNIL;
      lua_pop(L, 1);
      if (known) {
        lua_pushvalue(L, at);
        lua_pushnil(L);
        lua_rawset(L, -3);
      }
    } else {
      for (lua_pushnil(L); lua_next(L, -2); lua_rawset(L, -4)) {
        lua_pushvalue(L, -2);
        lua_replace(L, -2);
        lua_pushnil(L);
      }
    }
  }
  lua_pop(L, 1);
}

// The file of the libkpl that this module uses.
static int library_path(lua_State *L) {
  Dl_info info;
  lua_pushstring(L, dladdr(kpl_version(), &info) ? info.dli_fname : "kpl");
  return 1;
}

void open_cdata(lua_State *L) {
  if (!ON_LUAJIT) return;
  push_private(L);
  set_functions(L, "", (const luaL_Reg[]){{"library_path", library_path}, {NULL, NULL}});
  push_import(L, "access");
  push_metatable(L, &view_class);
  push_function(L, NULL, describe_access, NULL);
  lua_call(L, 2, 1);
  lua_rawseti(L, LUA_REGISTRYINDEX, binding_of(L)->slots[SLOT_DIRECT]);
  lua_pop(L, 1);
}
