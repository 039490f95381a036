// kpl.io: views to and from files.
#include "lua/binding/memory.h"
#include "lua/binding/module.h"
#include "lua/binding/picture.h"
#include "lua/binding/views.h"

static int save(lua_State *L) {
  take_arguments(L, 2);
  const char *path = check_string(L, 1, "the path");
  kpl_view *view = check_view(L, 2, "the second argument");
  check_status(L, kpl_save(engine_of(L), path, view));
  return 0;
}

static int load(lua_State *L) {
  take_arguments(L, 2);
  const char *path = check_string(L, 1, "the path");
  view_options given;
  check_view_options(L, 2, -1, &given);
  check_status(L, kpl_load(engine_of(L), path, &given.options, given.rank, push_view(L)));
  return 1;
}

void open_io(lua_State *L) {
  static const luaL_Reg functions[] = {{"save", save}, {"load", load}, {"save_png", save_png}, {NULL, NULL}};
  lua_newtable(L);
  set_functions(L, "kpl.io.", functions);
  lua_setfield(L, -2, "io");
}
