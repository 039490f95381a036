// A program that shares its engine with a script. It hands over a view and takes another back, and nothing is copied.
// The script works under the program's memory limit, and the program hears of the script's kernels.
//
//   cc lua_host.c $(pkg-config --cflags --libs kpl-lua5.4 lua5.4)
#include <kpl_lua.h>
#include <lauxlib.h>
#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>

static const char script[] = "local kpl, x = require 'kpl', ...\n"
                             "assert(not pcall(kpl.view, 'double', 1e9), 'there is no limit')\n"
                             "return (x * x):eval()\n";

static void check(bool is_good, const char *words) {
  if (is_good) return;
  fprintf(stderr, "lua_host: %s\n", words);
  exit(1);
}

static void count_kernel(void *count, const kpl_event *event) { *(int *)count += event->kind == KPL_END_PARALLEL_FOR; }

int main(void) {
  const int64_t n = 1000;
  const kpl_type *real;
  kpl_engine *engine;
  kpl_view *x;
  kpl_listener *listener;
  int kernels = 0;
  const bool failed = kpl_engine_create(NULL, &engine) || kpl_configure(engine, "memory_limit", "64M") ||
                      kpl_type_get(engine, "double", &real) || kpl_view_create(engine, real, 1, &n, NULL, &x) ||
                      KPL_PARALLEL_FOR(engine, "count", kpl_range(0, n), "x(i) = i + 1;", KPL_ARG(x)) ||
                      kpl_listen(engine, KPL_KERNELS, count_kernel, &kernels, &listener);
  check(!failed, kpl_error(engine));

  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  if (kpl_lua_open(L, engine) || luaL_loadstring(L, script) || kpl_lua_push_view(L, x) || lua_pcall(L, 1, 1, 0))
    check(false, lua_tostring(L, -1));
  kpl_view *squares = kpl_lua_to_view(L, -1);
  check(squares, "the script did not return a view");
  kpl_retain(squares); // to keep it after the state is closed
  lua_close(L);

  double sum;
  if (KPL_PARALLEL_REDUCE(engine, "sum", kpl_range(0, n), "acc += squares(i);", "sum", &sum, KPL_ARG(squares)))
    check(false, kpl_error(engine));
  check(sum == (double)(n * (n + 1) * (2 * n + 1)) / 6 && kernels == 1, "the answer is wrong");
  printf("the squares add up to %.0f on %s\n", sum, kpl_space_describe(kpl_view_describe(x)->space)->name);
  kpl_engine_destroy(engine); // frees both views
}
