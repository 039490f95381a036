// The module: its entry points, its settings, and the Lua files that are built into it.
#include "lua/binding/module.h"
#include "lua/binding/cdata.h"
#include "lua/binding/containers.h"
#include "lua/binding/dlpack.h"
#include "lua/binding/launch.h"
#include "lua/binding/libraries.h"
#include "lua/binding/memory.h"
#include "lua/binding/policies.h"
#include "lua/binding/random.h"
#include "lua/binding/reducers.h"
#include "lua/binding/scalars.h"
#include "lua/binding/sharing.h"
#include "lua/binding/show.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"
#include "lua/binding/whole.h"

#include <sys/ioctl.h>
#include <unistd.h>

// Made by cmake/Embed.cmake.
extern const struct { const char *name, *text; } lua_files[];

// ---- Embedded files ----

void push_private(lua_State *L) { push_slot(L, SLOT_PRIVATE); }

void run_embedded(lua_State *L, const char *path) {
  int n = 0;
  while (lua_files[n].name && !same_string(lua_files[n].name, path)) n++;
  if (!lua_files[n].name) raise_error(L, "this kpl was built without %s", path);
  const char *name = lua_pushfstring(L, OUR_CHUNK "%s", path);
  if (luaL_loadbuffer(L, lua_files[n].text, strlen(lua_files[n].text), name) != LUA_OK) lua_error(L);
  lua_remove(L, -2);
  push_private(L);
  lua_call(L, 1, 1);
}

void push_import(lua_State *L, const char *name) {
  push_private(L);
  lua_getfield(L, -1, "imported");
  if (lua_getfield(L, -1, name) == LUA_TNIL) {
    run_embedded(L, lua_pushfstring(L, "lua/kpl/%s.lua", name));
    lua_replace(L, -3);
    lua_pop(L, 1);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, name);
  }
  lua_replace(L, -3);
  lua_pop(L, 1);
}

static int import(lua_State *L) {
  push_import(L, check_string(L, 1, "the name"));
  return 1;
}

static int list_embedded(lua_State *L) {
  lua_newtable(L);
  for (int n = 0; lua_files[n].name; n++) {
    lua_pushstring(L, lua_files[n].text);
    lua_setfield(L, -2, lua_files[n].name);
  }
  return 1;
}

static int raise_at_script(lua_State *L) {
  push_where(L);
  lua_pushvalue(L, 1);
  lua_concat(L, 2);
  return lua_error(L);
}

static int describe(lua_State *L) {
  push_description(L, 1);
  return 1;
}

// Of standard error; or of standard output, if the argument is true. Gives nothing unless that is a terminal.
static int terminal_width(lua_State *L) {
  const int stream = lua_toboolean(L, 1) ? STDOUT_FILENO : STDERR_FILENO;
  struct winsize size = {0};
  if (!isatty(stream)) return 0;
  lua_pushinteger(L, ioctl(stream, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80);
  return 1;
}

static int is_recording(lua_State *L) {
  lua_pushboolean(L, kpl_graph_recording(engine_of(L)));
  return 1;
}

// ---- Words ----

static const char *const word_names[] = {[WORD_ALL] = "ALL", [WORD_AUTO] = "AUTO"};
static const handle_class word_class;

bool is_word(lua_State *L, int at, word word) {
  const handle *held = to_handle(L, at, &word_class);
  return held && held->object == word_names[word];
}

static int show_word(lua_State *L) {
  lua_pushfstring(L, "kpl.%s", word_names[is_word(L, 1, WORD_AUTO)]);
  return 1;
}

static const handle_class word_class = {"constant", (const luaL_Reg[]){{"__tostring", show_word}, {NULL, NULL}}};

// ---- Settings ----

// Pushes a setting's value as the command line spells it; or nil, for the default.
static void push_setting(lua_State *L, const char *key) {
  const bool is_plain_switch =
      same_string(key, "explain") || (same_string(key, "checked") && lua_type(L, -1) != LUA_TSTRING);
  const bool is_switch = is_plain_switch || same_string(key, "profile");
  const bool is_count = same_string(key, "threads") || same_string(key, "memory_limit");
  const int at = lua_gettop(L);
  const char *what = lua_pushfstring(L, "option %s", key);
  if (is_plain_switch || (is_switch && lua_isboolean(L, at))) {
    lua_pushstring(L, check_boolean(L, at, what) ? "1" : "0");
  } else if (!lua_toboolean(L, at)) {
    lua_pushnil(L);
  } else if (is_count && lua_type(L, at) != LUA_TSTRING) {
    const int64_t count = check_integer(L, at, what);
    push_whole_text(L, (whole){(uint64_t)count, count < 0});
  } else {
    const kpl_space *space = same_string(key, "space") ? to_space(L, at) : NULL;
    lua_pushstring(L, space ? kpl_space_describe(space)->name : check_string(L, at, what));
  }
  lua_replace(L, at);
  lua_pop(L, 1);
}

static int configure(lua_State *L) {
  // Those that are hardest to undo come last.
  static const char *const keys[] = {"space",        "threads", "checked",     "explain",   "memory_limit",
                                     "also_compile", "cc",      "dump_source", "cache_dir", "digests",
                                     "profile",      "tools",   NULL};
  take_arguments(L, 1);
  if (!check_options(L, 1, keys)) raise_expected(L, 1, "the options", "a table");
  luaL_checkstack(L, 2 * COUNT_OF(keys) + LUA_MINSTACK, NULL);
  int count = 0;
  const char *given[COUNT_OF(keys)];
  for (const char *const *key = keys; *key; key++) {
    if (!push_option(L, 1, *key)) continue;
    push_setting(L, *key);
    given[count++] = *key;
  }
  const int earlier = lua_gettop(L) + 1;
  for (int n = 0; n < count; n++) lua_pushstring(L, kpl_setting(engine_of(L), given[n]));
  for (int n = 0; n < count; n++) {
    if (kpl_configure(engine_of(L), given[n], lua_tostring(L, 2 + n)) == KPL_OK) continue;
    const char *reason = lua_pushfstring(L, "%s", kpl_error(engine_of(L)));
    while (n-- > 0) kpl_configure(engine_of(L), given[n], lua_tostring(L, earlier + n));
    raise_error(L, "%s", reason);
  }
  check_status(L, KPL_OK);
  return 0;
}

static int finalize(lua_State *L) {
  take_arguments(L, 0);
  request_stop(L);
  check_status(L, KPL_OK);
  return 0;
}

static int read_clock(lua_State *L) {
  take_arguments(L, 0);
  const binding *binding = binding_of(L);
  if (binding->engine && !binding->closing) kpl_finish_compiling(binding->engine);
  lua_pushnumber(L, (double)monotonic_ns() * 1e-9);
  return 1;
}

// Few scripts have a bar, so its file is read only now.
static int make_progress(lua_State *L) {
  push_import(L, "progress");
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 1);
  return 1;
}

// ---- Entry points ----

static void open_private(lua_State *L) {
  static const luaL_Reg functions[] = {{"import", import},
                                       {"embedded", list_embedded},
                                       {"describe", describe},
                                       {"terminal_width", terminal_width},
                                       {"raise", raise_at_script},
                                       {"is_recording", is_recording},
                                       {NULL, NULL}};
  push_private(L);
  set_functions(L, "", functions);
  lua_newtable(L);
  lua_setfield(L, -2, "imported");
  lua_newtable(L);
  lua_setfield(L, -2, "classes");
  lua_pop(L, 1);
}

static int push_module(lua_State *L) {
  static void (*const parts[])(lua_State *) = {
      open_private,  open_spaces, open_scalars,   open_views,      open_memory, open_policies,
      open_reducers, open_random, open_libraries, open_launches,   open_io,     open_cdata,
      open_tools,    open_algo,   open_mpi,       open_containers, open_whole,  open_sharing};
  static const luaL_Reg functions[] = {{"configure", configure},    {"finalize", finalize},       {"time", read_clock},
                                       {"progress", make_progress}, {"from_dlpack", from_dlpack}, {NULL, NULL}};
  push_private(L);
  if (lua_getfield(L, -1, "kpl") == LUA_TTABLE) return 1;
  lua_pop(L, 1);
  lua_newtable(L);
  for (int n = 0; n < COUNT_OF(parts); n++) parts[n](L);
  open_maths(L);
  set_functions(L, "kpl.", functions);
  define_class(L, &word_class);
  for (int n = 0; n < COUNT_OF(word_names); n++) {
    ((handle *)push_handle(L, &word_class, sizeof(handle)))->object = (void *)word_names[n];
    lua_setfield(L, -2, word_names[n]);
  }
  lua_pushstring(L, kpl_version());
  lua_setfield(L, -2, "version");
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "kpl");
  return 1;
}

void call_bound(lua_State *L, lua_CFunction function, int count) {
  push_binding(L);
  lua_pushcclosure(L, function, 1);
  lua_insert(L, -count - 1);
  lua_call(L, count, 1);
}

// Lua 5.1 loads a module that was built for LuaJIT, and LuaRocks does not tell the two apart.
static void check_interpreter(lua_State *L) {
  if (!ON_LUAJIT) return;
  lua_getglobal(L, "require");
  lua_pushliteral(L, "ffi");
  if (lua_pcall(L, 1, 0, 0) != LUA_OK)
    luaL_error(L, "kpl needs Lua 5.4, or LuaJIT with its FFI; it cannot run on plain Lua 5.1");
}

int luaopen_kpl(lua_State *L) {
  check_interpreter(L);
  call_bound(L, push_module, 0);
  return 1;
}

void preload_modules(lua_State *L) {
  static const luaL_Reg modules[] = {{"kpl", luaopen_kpl},
                                     {"kpl.blas", luaopen_kpl_blas},
                                     {"kpl.busted", luaopen_kpl_busted},
                                     {"kpl.ffi", luaopen_kpl_ffi},
                                     {"kpl.fft", luaopen_kpl_fft},
                                     {"kpl.mpi", luaopen_kpl_mpi},
                                     {NULL, NULL}};
  luaL_getsubtable(L, LUA_REGISTRYINDEX, "_PRELOAD"); // package.preload
  luaL_setfuncs(L, modules, 0);
  lua_pop(L, 1);
}

// Lua finds these in kpl.so too, when it has no file for a submodule.
static int open_submodule(lua_State *L, const char *name) {
  luaopen_kpl(L);
  lua_pushstring(L, name);
  call_bound(L, import, 1);
  return 1;
}

int luaopen_kpl_blas(lua_State *L) { return open_submodule(L, "blas"); }
int luaopen_kpl_busted(lua_State *L) { return open_submodule(L, "busted"); }
int luaopen_kpl_ffi(lua_State *L) { return open_submodule(L, "ffi"); }
int luaopen_kpl_fft(lua_State *L) { return open_submodule(L, "fft"); }
int luaopen_kpl_mpi(lua_State *L) { return open_submodule(L, "mpi"); }
