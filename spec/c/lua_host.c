// A program with Lua states of its own, which load the module from LUA_CPATH. Closing the last state unloads it.
//
//   kpl-lua-host cycles|threads
#include "check.h"

#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <string.h>

static void run_kernels(lua_State *L) {
  const char *script = "local kpl, n = require 'kpl', 2 ^ 19\n"
                       "x = x or kpl.view('x', 'double', n)\n"
                       "heard = heard or kpl.tools.listen(function(event) last = event.kind end, { 'kernels' })\n"
                       "kpl.parallel_for(n, { x = x }, 'x(i) += 1;')\n"
                       "runs = (runs or 0) + 1\n"
                       "assert(kpl.parallel_reduce(n, { x = x }, 'acc += x(i);') == runs * n)\n"
                       "assert(last == 'end_parallel_reduce')";
  CHECK(luaL_dostring(L, script) == 0, "%s", lua_tostring(L, -1));
}

static lua_State *open_state(void) {
  lua_State *L = luaL_newstate();
  CHECK(L, "no memory");
  luaL_openlibs(L);
  run_kernels(L);
  return L;
}

static void cycle(void) { lua_close(open_state()); }

// Keeps two states, and closes them in either order.
static void *juggle(void *unused) {
  for (int round = 0; round < 6; round++) {
    lua_State *states[] = {open_state(), open_state()};
    lua_close(states[round % 2]);
    run_kernels(states[1 - round % 2]);
    lua_close(states[1 - round % 2]);
  }
  return unused;
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "cycles") == 0) {
    check_cycles_are_flat(cycle);
    return 0;
  }
  pthread_t threads[3];
  for (int n = 0; n < 3; n++) CHECK(!pthread_create(&threads[n], NULL, juggle, NULL), "no thread");
  for (int n = 0; n < 3; n++) pthread_join(threads[n], NULL);
}
