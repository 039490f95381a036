// A program with a Lua state of its own. It lends a script an array and, with CUDA, the stream that the array is in use
// on; the script works in place, and hands back a new view. Nothing is copied, and only the host waits.
#include <lauxlib.h>
#include <lualib.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] =
    "local pointer, n, stream = ...\n"
    "local kpl = require 'kpl'\n"
    "local space = stream and kpl.space('cuda'):new_instance { stream = stream } or kpl.space 'openmp'\n"
    "local x = kpl.wrap(pointer, 'double', n, { space = space })\n"
    "local squares = kpl.view('squares', 'double', n, { space = space, init = false })\n"
    "kpl.parallel_for(kpl.range(0, n, { space = space }), { x = x, squares = squares }, [[\n"
    "  x(i) += 1;\n"
    "  squares(i) = x(i) * x(i);\n"
    "]])\n"
    "return squares, squares:data()\n";

// A real host links to CUDA. This one looks for the driver, so that it also runs without.
static struct {
  int (*init)(unsigned), (*retain)(void **, int), (*push)(void *), (*create_stream)(void **, unsigned);
  int (*allocate)(void **, size_t), (*copy)(void *, const void *, size_t, void *), (*wait)(void *);
} cuda;

static void *open_stream(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context, *stream = NULL;
  if (!driver) return NULL;
  cuda.init = dlsym(driver, "cuInit");
  cuda.retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
  cuda.push = dlsym(driver, "cuCtxPushCurrent_v2");
  cuda.create_stream = dlsym(driver, "cuStreamCreate");
  cuda.allocate = dlsym(driver, "cuMemAlloc_v2");
  cuda.copy = dlsym(driver, "cuMemcpyAsync");
  cuda.wait = dlsym(driver, "cuStreamSynchronize");
  // kpl works in the primary context, as the CUDA runtime does.
  return cuda.init(0) || cuda.retain(&context, 0) || cuda.push(context) || cuda.create_stream(&stream, 1) ? NULL
                                                                                                          : stream;
}

static void check(int failed, const char *words) {
  if (!failed) return;
  fprintf(stderr, "lua_host: %s\n", words);
  exit(1);
}

int main(void) {
  enum { N = 1000 };
  static double x[N], copied_squares[N];
  for (int i = 0; i < N; i++) x[i] = i;
  void *stream = open_stream(), *lent = x;
  if (stream) check(cuda.allocate(&lent, sizeof x) || cuda.copy(lent, x, sizeof x, stream), "cannot fill the GPU");

  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  lua_getglobal(L, "package");
  lua_pushstring(L, KPL_MODULES);
  lua_setfield(L, -2, "cpath");

  check(luaL_loadstring(L, script), "the script does not compile");
  lua_pushlightuserdata(L, lent);
  lua_pushinteger(L, N);
  if (stream) lua_pushlightuserdata(L, stream);
  if (lua_pcall(L, stream ? 3 : 2, 2, 0) != LUA_OK) check(1, lua_tostring(L, -1));

  // The view is on the stack, which keeps its memory alive. Work on the stream follows the script's kernel.
  const double *squares = lua_touserdata(L, -1);
  if (stream) {
    check(cuda.copy(x, lent, sizeof x, stream) || cuda.copy(copied_squares, squares, sizeof x, stream) ||
              cuda.wait(stream),
          "cannot read the GPU");
    squares = copied_squares;
  }
  for (int i = 0; i < N; i++) check(x[i] != i + 1 || squares[i] != x[i] * x[i], "the answer is wrong");
  printf("the last square is %.0f, from %s\n", squares[N - 1], stream ? "a lent CUDA stream" : "the CPU");
  lua_close(L);
}
