// A program that shares an engine with its Lua states, through kpl_lua.h. The argument names one of its cases.
#include "check.h"
#include "kpl_lua.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#define MUST(call) CHECK((call) == KPL_OK, "%s", kpl_error(engine))

static kpl_engine *engine;
static int live_allocations;

// ---- Helpers ----

static void count_allocation(void *data, const kpl_event *event) {
  (void)data;
  live_allocations += event->kind == KPL_ALLOCATE ? 1 : -1;
}

static void make_engine(void) {
  kpl_listener *listener;
  MUST(kpl_engine_create(NULL, &engine));
  MUST(kpl_listen(engine, KPL_ALLOCS, count_allocation, NULL, &listener));
}

static kpl_view *make_view(kpl_engine *maker, const char *label, int64_t n) {
  const kpl_type *real;
  kpl_view *view;
  MUST(kpl_type_get(maker, "double", &real));
  MUST(kpl_view_create(maker, real, 1, &n, &(kpl_view_options){sizeof(kpl_view_options), .label = label}, &view));
  return view;
}

static double element(kpl_view *view, int64_t index) {
  double value;
  MUST(kpl_view_get(kpl_engine_of(view), view, &index, 1, &value));
  return value;
}

static void run(lua_State *L, const char *script) {
  const bool failed = luaL_loadbuffer(L, script, strlen(script), "@script.lua") || lua_pcall(L, 0, 0, 0);
  CHECK(!failed, "%s", lua_tostring(L, -1));
}

static lua_State *plain_state(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  run(L, "function raises(words, f, ...)\n"
         "  local ok, message = pcall(f, ...)\n"
         "  assert(not ok and message:find(words, 1, true), ok and 'no error' or tostring(message))\n"
         "end");
  return L;
}

static lua_State *open_state(kpl_engine *lent) {
  lua_State *L = plain_state();
  CHECK(kpl_lua_open(L, lent) == KPL_OK, "%s", lua_tostring(L, -1));
  CHECK(lua_gettop(L) == 0, "the stack has changed");
  run(L, "kpl = require 'kpl'");
  return L;
}

static void give(lua_State *L, const char *name, kpl_view *view) {
  CHECK(kpl_lua_push_view(L, view) == KPL_OK, "%s", lua_tostring(L, -1));
  lua_setglobal(L, name);
}

static kpl_view *take(lua_State *L, const char *name) {
  lua_getglobal(L, name);
  kpl_view *view = kpl_lua_to_view(L, -1);
  lua_pop(L, 1);
  return view;
}

static void check_refusal(lua_State *L, kpl_status status, const char *words) {
  CHECK(status == KPL_ERROR_ARGUMENT && strstr(lua_tostring(L, -1), words), "%s", lua_tostring(L, -1));
  lua_pop(L, 1);
}

static void finish(lua_State *L) {
  lua_close(L);
  kpl_engine_destroy(engine);
}

// One of each thing that holds memory, and a listener.
static const char hoard[] = "v = kpl.view('v', 'double', 4); part = v:sub { 0, 2 }; scatter = kpl.scatter(v)\n"
                            "list = kpl.list('int', 4); map = kpl.hash_map('int', 'int', 4)\n"
                            "pool = kpl.random_pool(1); instance = kpl.space():new_instance()\n"
                            "graph = kpl.graph(function() kpl.deep_copy(v, 0) end)\n"
                            "kpl.from_dlpack(v:to_dlpack())\n"
                            "marks = 0; kpl.tools.listen(function() marks = marks + 1 end, { 'marks' })";

// ---- Cases ----

static void settings(void) {
  make_engine();
  MUST(kpl_configure(engine, "memory_limit", "1M"));
  lua_State *L = open_state(engine);
  CHECK(kpl_lua_engine(L) == engine, "it has another engine");
  run(L, "raises('the memory limit is 1', kpl.view, 'double', 1e6)\n"
         "raises('cannot also compile', kpl.configure, { memory_limit = '1G', also_compile = 'x' })\n"
         "raises('the memory limit is 1', kpl.view, 'double', 1e6)\n"
         "kpl.configure { threads = 1 }\n"
         "collectgarbage 'stop'; kpl.view('double', 100000)");
  CHECK(!strcmp(kpl_setting(engine, "threads"), "1") && !kpl_setting(engine, "cc"), "the settings differ");
  make_view(engine, "only fits once the script's garbage has gone", 100000);
  finish(L);
}

static void views(void) {
  make_engine();
  lua_State *L = open_state(engine);
  kpl_view *x = make_view(engine, "x", 3);
  give(L, "x", x);
  run(L, "x[1] = 7; y = kpl.from_table('double', { 4, 5 }); x:free()\n"
         "assert(y:label() == 'script.lua:1'); number, space, expression = 1, kpl.space(), y + 1");
  CHECK(element(x, 1) == 7 && element(take(L, "y"), 1) == 5, "the elements differ");
  CHECK(!strcmp(kpl_view_describe(make_view(engine, NULL, 1))->label, "unnamed"),
        "the script labelled the host's view");
  const char *const others[] = {"x", "number", "space", "expression", "nothing"};
  for (int n = 0; n < 5; n++) CHECK(!take(L, others[n]), "%s is a view", others[n]);
  CHECK(!kpl_lua_to_view(L, 3) && lua_gettop(L) == 0, "the stack has changed");

  kpl_engine *other;
  MUST(kpl_engine_create(NULL, &other));
  check_refusal(L, kpl_lua_push_view(L, make_view(other, "alien", 1)), "view 'alien' belongs to an engine that");
  check_refusal(L, kpl_lua_push_view(L, NULL), "NULL");
  check_refusal(L, kpl_lua_open(L, other), "already has another engine");
  CHECK(kpl_lua_open(L, engine) == KPL_OK, "it cannot be opened twice");
  kpl_engine_destroy(other);
  finish(L);
}

static void listeners(void) {
  make_engine();
  lua_State *L = open_state(engine);
  run(L, "coroutine.wrap(function() kpl.tools.listen(function(e) heard = e.name end, { 'marks' }) end)()");
  const char *const last_callers[] = {"", "coroutine.wrap(function() kpl.fence(); coroutine.yield() end)()",
                                      "coroutine.resume(coroutine.create(function() kpl.space 'none' end))"};
  for (int n = 0; n < 3; n++) {
    run(L, last_callers[n]);
    run(L, "heard = nil; collectgarbage(); collectgarbage()");
    MUST(kpl_mark(engine, "from the host"));
    run(L, "assert(heard == 'from the host')");
  }
  run(L, "kpl.tools.listen(function() error 'deaf' end, { 'marks' })");
  MUST(kpl_mark(engine, "again"));
  run(L, "kpl.fence(); raises('deaf', kpl.tools.mark, 'own')");
  finish(L);
}

static void state_first(void) {
  make_engine();
  lua_State *L = open_state(engine);
  run(L, hoard);
  run(L, "kept = kpl.from_table('double', { 3 })\n"
         "if jit then wrapped = kpl.wrap(require('ffi').new 'double[1]', 'double', 1, { space = 'host' }) end");
  kpl_view *kept = take(L, "kept"), *wrapped = take(L, "wrapped");
  kpl_retain(kept);
  kpl_retain(wrapped);
  lua_close(L);
  MUST(kpl_mark(engine, "nobody hears this"));
  CHECK(live_allocations == 1 && element(kept, 0) == 3, "%d allocations are left", live_allocations);
  kpl_release(wrapped);
  kpl_engine_destroy(engine);
}

static int destroy_engine(lua_State *L) {
  (void)L;
  kpl_engine_destroy(engine);
  return 0;
}

static void engine_first(void) {
  make_engine();
  lua_State *L = open_state(engine);
  run(L, hoard);
  run(L, "host_view = kpl.view('double', 1, { space = 'host' }); host_view[0] = 1");
  kpl_engine_destroy(engine);
  CHECK(!kpl_lua_engine(L) && !take(L, "v"), "the engine is still there");
  run(L, "raises('the host has destroyed the engine', kpl.view, 'double', 1)\n"
         "raises('the host has destroyed', function() return host_view[0] end)\n"
         "raises('the host has destroyed', graph.launch, graph)\n"
         "kpl.finalize(); part = nil; collectgarbage()");

  make_engine();
  CHECK(kpl_lua_open(L, engine) == KPL_OK, "%s", lua_tostring(L, -1));
  lua_register(L, "destroy_engine", destroy_engine);
  run(L, "assert(kpl.view('double', 2)[1] == 0); raises('the host has destroyed', v.size, v)\n"
         "assert(not pcall(kpl.graph, destroy_engine))");
  lua_close(L);
}

static void finalize(void) {
  make_engine();
  lua_State *L = open_state(engine);
  kpl_view *x = make_view(engine, "x", 1);
  for (int round = 0; round < 2; round++) {
    give(L, "x", x);
    run(L, hoard);
    run(L, round ? "x[0] = x[0] + 1; raises('while recording', kpl.graph, kpl.finalize)" : "x[0] = 1; kpl.finalize()");
    CHECK(live_allocations == 1 && !kpl_graph_recording(engine), "%d allocations are left", live_allocations);
    CHECK(kpl_lua_engine(L) == engine && element(x, 0) == round + 1 && !take(L, "x"), "the host's view has changed");
    run(L, "kpl.tools.mark 'unheard'; assert(marks == 0); collectgarbage()\n"
           "raises('made before kpl.finalize()', x.size, x); raises('made before kpl.finalize()', list.size, list)");
  }
  finish(L);
}

static void two_states(void) {
  make_engine();
  lua_State *states[] = {open_state(engine), open_state(engine)};
  run(states[0], hoard);
  give(states[1], "x", take(states[0], "v"));
  run(states[1], "x[2] = 9; kpl.tools.mark 'hello'\n"
                 "assert(kpl.view('int', 1):label() == 'script.lua:2')");
  run(states[0], "assert(v[2] == 9 and marks == 1); kpl.finalize()\n\n"
                 "assert(kpl.view('int', 1):label() == 'script.lua:3')");
  lua_close(states[0]);
  run(states[1], "kpl.tools.mark 'alone'; assert(x[2] == 9)");
  finish(states[1]);
}

// The first state has kpl from kpl.so, which is another copy of the binding than the one that is linked here.
static void scripts_engine(void) {
  lua_State *owner = plain_state();
  run(owner, "kpl = require 'kpl'; v = kpl.from_table('double', { 6 })");
  kpl_view *view = take(owner, "v");
  engine = kpl_lua_engine(owner);
  CHECK(view && kpl_engine_of(view) == engine, "the view has another engine");
  kpl_retain(view);
  lua_State *guest = open_state(engine);
  run(owner, "kpl.finalize(); raises('kpl.finalize', v.size, v)");
  give(guest, "v", view);
  give(owner, "v", view);
  run(guest, "v[0] = v[0] + 1");
  run(owner, "assert(v[0] == 7)");
  lua_close(owner);
  run(guest, "raises('the host has destroyed', v.size, v)");
  lua_close(guest);
}

static void submodules(void) {
  make_engine();
  lua_State *L = open_state(engine);
  run(L, "package.cpath, package.path, package.loaded.kpl = '', '', nil\n"
         "assert(require 'kpl' == kpl and require('kpl.fft').plan and require('kpl.blas').gemm)\n"
         "kpl.parallel_reduce(2, {}, 'acc = fmax(acc, i);')");
  finish(L);
}

static void mpi(void) {
  make_engine();
  lua_State *L = open_state(engine);
  run(L, "package.cpath = ''; assert(require('kpl.mpi').parallel_reduce(4, {}, 'acc += i;') == 12)");
  finish(L);
}

// The simulated GPU runs a stream's work as late as it may, so a sum that did not follow the fill would be 0.
static void instance(void) {
  make_engine();
  lua_State *L = open_state(engine);
  kpl_view *x = make_view(engine, "x", 8);
  give(L, "x", x);
  kpl_policy all = kpl_indices_of(x);
  MUST(kpl_instance_create(engine, NULL, NULL, &all.space));
  MUST(KPL_PARALLEL_FOR(engine, "fill", all, "x(i) = 2;", KPL_ARG(x)));
  run(L, "assert((x * x):sum() == 32); kpl.deep_copy(x, x + 1)");
  double sum;
  MUST(KPL_PARALLEL_REDUCE(engine, "sum", all, "acc += x(i);", "sum", &sum, KPL_ARG(x)));
  CHECK(sum == 24, "the sum is %g", sum);
  finish(L);
}

static int allowance;

static void *allocate_within_allowance(void *data, void *block, size_t old_size, size_t size) {
  (void)data;
  if (size > (block ? old_size : 0) && --allowance < 0) return NULL;
  if (size) return realloc(block, size);
  free(block);
  return NULL;
}

// Lua's memory runs out at each point in turn, and stays out until the state or the engine has gone.
static void no_memory(void) {
  for (int limit = 0, failed = true; failed; limit += 3) {
    make_engine();
    allowance = INT32_MAX;
    lua_State *L = lua_newstate(allocate_within_allowance, NULL);
    luaL_openlibs(L);
    CHECK(!luaL_loadstring(L, "kpl = require 'kpl'") && !luaL_loadstring(L, hoard), "the scripts do not load");
    lua_insert(L, 1);
    allowance = limit;
    failed = kpl_lua_open(L, engine) || lua_pcall(L, 0, 0, 0) || lua_pcall(L, 0, 0, 0);
    if (limit % 2) kpl_engine_destroy(engine);
    lua_close(L);
    if (limit % 2) continue;
    MUST(kpl_mark(engine, "nobody hears this"));
    kpl_engine_destroy(engine);
  }
}

// Finalizers, in lua_close and before it, finalize kpl and destroy the engine.
static void finalizers(void) {
  for (int early = 0; early < 2; early++) {
    make_engine();
    lua_State *L = plain_state();
    lua_register(L, "destroy_engine", destroy_engine);
    run(L, "function on_collection(f)\n"
           "  if not newproxy then return setmetatable({}, { __gc = f }) end\n"
           "  local proxy = newproxy(true); getmetatable(proxy).__gc = f; return proxy\n"
           "end");
    if (early) run(L, "owner = on_collection(destroy_engine)");
    CHECK(kpl_lua_open(L, engine) == KPL_OK, "%s", lua_tostring(L, -1));
    run(L, "kpl = require 'kpl'");
    run(L, hoard);
    run(L, "on_collection(function() kpl.finalize() end); collectgarbage(); kpl.fence()");
    CHECK(live_allocations == 0, "%d allocations are left", live_allocations);
    run(L, hoard);
    run(L, "kpl.tools.listen(function() pcall(kpl.view, 'int', 1); pcall(tostring, list); pcall(v.free, v) end)");
    if (!early) run(L, "owner = on_collection(destroy_engine)");
    run(L, "late = on_collection(function() kpl.view('int', 1) end)");
    lua_close(L);
  }
}

static void cycle(void) {
  lua_State *L = open_state(engine);
  run(L, hoard);
  lua_close(L);
}

static void cycles(void) {
  make_engine();
  check_cycles_are_flat(cycle);
  kpl_engine_destroy(engine);
}

int main(int count, char **words) {
#define CASE(name) \
  { #name, name }
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {CASE(settings), CASE(views),      CASE(listeners),      CASE(state_first), CASE(engine_first),
               CASE(finalize), CASE(two_states), CASE(scripts_engine), CASE(submodules),  CASE(mpi),
               CASE(instance), CASE(cycles),     CASE(no_memory),      CASE(finalizers)};
  for (size_t n = 0; count == 2 && n < sizeof cases / sizeof *cases; n++) {
    if (strcmp(words[1], cases[n].name) != 0) continue;
    cases[n].run();
    return 0;
  }
  return 2;
}
