// Launches, and graphs of them. A warm launch allocates nothing.
#include "lua/binding/launch.h"
#include "lua/binding/cdata.h"
#include "lua/binding/policies.h"
#include "lua/binding/reducers.h"
#include "lua/binding/views.h"

// ---- Launches ----

typedef struct pattern {
  const char *name;
  kpl_status (*run)(kpl_engine *, const kpl_launch *);
  bool folds, returns; // whether it takes a reducer, and gives the result unasked
  const char *options[6];
} pattern;

static const pattern patterns[] = {
    {"kpl.parallel_for", kpl_parallel_for, false, false, {"use", "math", "checked"}},
    {"kpl.parallel_reduce", kpl_parallel_reduce, true, true, {"use", "math", "checked", "into"}},
    {"kpl.parallel_scan", kpl_parallel_scan, true, false, {"use", "math", "checked", "into", "total"}},
};

enum { MAX_INTO_DEPTH = 16 };

// Reads the view or table on top of the stack. Views and paths stay on the stack, which keeps them alive.
static void read_into(lua_State *L, const char *path, int depth, kpl_launch *launch, kpl_into *into) {
  const int at = lua_gettop(L), before = launch->into_count;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (!lua_istable(L, at)) {
    if (!to_view(L, at)) raise_expected(L, at, "option into", "a view, or a table of views");
    if (before == MAX_INTO) raise_error(L, "option into takes at most %d views", MAX_INTO);
    into[launch->into_count++] = (kpl_into){path, to_view(L, at)};
    return;
  }
  if (depth == MAX_INTO_DEPTH) raise_error(L, "option into nests too deeply");
  for (lua_pushnil(L); lua_next(L, at);) {
    const int key = lua_gettop(L) - 1;
    const char *field = check_string(L, key, "each key of option into");
    if (path) {
      field = lua_pushfstring(L, "%s.%s", path, field);
      lua_insert(L, -2);
    }
    read_into(L, field, depth + 1, launch, into);
    lua_pushvalue(L, key);
  }
  if (launch->into_count == before) raise_error(L, "option into holds an empty table");
}

static void read_options(lua_State *L, int at, launch_call *call) {
  kpl_launch *launch = &call->launch;
  if (push_option(L, at, "use")) launch->use_count = check_libraries(L, -1, call->use);
  if (push_option(L, at, "math"))
    launch->math = check_choice(L, -1, "option math", (const char *const[]){"strict", "contract", "fast", NULL});
  if (push_option(L, at, "checked")) {
    if (lua_type(L, -1) == LUA_TSTRING) launch->checks = lua_tostring(L, -1);
    launch->checking = launch->checks || check_boolean(L, -1, "option checked") ? KPL_CHECK_ON : KPL_CHECK_OFF;
  }
  if (push_option(L, at, "into")) {
    read_into(L, NULL, 0, launch, call->into);
    call->returns = false;
  }
  if (push_option(L, at, "total")) call->returns = check_boolean(L, -1, "option total");
  launch->use = call->use;
  launch->into = call->into;
}

static inline void read_call(lua_State *L, binding *binding, const pattern *pattern, launch_call *call) {
  kpl_launch *launch = &call->launch;
  clear(launch, sizeof *launch);
  launch->size = sizeof *launch;
  const int first = take_label(L, lua_type(L, 1) == LUA_TSTRING, &launch->label);
  int last = first + 3;
  if (pattern->folds && !lua_istable(L, last)) {
    if (!lua_isnoneornil(L, last)) launch->reducer = check_reducer(L, last, "the reducer");
    last++;
  }
  take_arguments(L, last);

  launch->policy = check_policy(L, first, &call->range);
  read_own_args(L, binding, first + 1, &call->args);
  launch->body = find_source(L, binding, first + 2, "the body");
  call->returns = pattern->returns;
  if (check_options(L, last, pattern->options)) read_options(L, last, call);
  if (call->args.needs_search) search_args(L, launch, "", &call->args);
  launch->args = call->args.items;
  launch->arg_count = call->args.count;
  call->type = launch->reducer ? kpl_reducer_type(launch->reducer) : binding->double_type;
}

static inline void check_launch(lua_State *L, binding *binding, const launch_call *call, kpl_status status) {
  binding->checking = KPL_CHECK_DEFAULT;
  if (UNLIKELY(status == KPL_ERROR_SOURCE)) suggest_missing_arg(L, &call->args);
  if (UNLIKELY(status != KPL_OK || binding->unsettled)) check_status(L, status);
}

static int run_pattern(lua_State *L) {
  const pattern *pattern = function_data(L);
  binding *binding = binding_of(L);
  launch_call call;
  read_call(L, binding, pattern, &call);
  small_value small;
  if (call.returns) call.launch.result = value_room(L, call.type, &small);
  binding->checking = call.launch.checking;
  check_launch(L, binding, &call, pattern->run(engine_in(L, binding), &call.launch));
  if (call.returns) push_value(L, call.type, call.launch.result);
  return call.returns;
}

void *reduce_partially(lua_State *L, launch_call *call, int count) {
  binding *binding = binding_of(L);
  read_call(L, binding, &patterns[1], call);
  void *partials = lua_newbuffer(L, count * kpl_partial_size(call->launch.reducer));
  binding->checking = call->launch.checking;
  check_launch(L, binding, call, kpl_partial_reduce(engine_in(L, binding), &call->launch, partials));
  return partials;
}

// ---- Graphs ----

static const handle_class graph_class;

// The list of views lives on the stack.
static kpl_graph_options read_graph_options(lua_State *L, int at) {
  kpl_graph_options options = {.size = sizeof options};
  if (!check_options(L, at, (const char *const[]){"discard", "optimize", NULL})) return options;
  if (push_option(L, at, "optimize")) {
    check_type_of(L, -1, LUA_TBOOLEAN, "optimize");
    options.optimize = lua_toboolean(L, -1) ? KPL_OPTIMIZE_AT_ONCE : KPL_OPTIMIZE_NEVER;
  }
  if (!push_option(L, at, "discard")) return options;
  const int list = lua_gettop(L);
  options.discard_count = check_list(L, list, "discard");
  kpl_view **views = lua_newuserdata(L, options.discard_count * sizeof(kpl_view *));
  for (int n = 0; n < options.discard_count; n++) {
    lua_rawgeti(L, list, n + 1);
    views[n] = check_view(L, -1, "each item of discard");
    lua_pop(L, 1);
  }
  options.discard = views;
  return options;
}

static int record_graph(lua_State *L) {
  take_arguments(L, 2);
  check_type_of(L, 1, LUA_TFUNCTION, "the argument");
  lua_hasten_collector(L);
  handle *owner = push_handle(L, &graph_class, sizeof *owner);
  forget_direct_access(L, 0);
  check_status(L, KPL_OK);
  const kpl_graph_options options = read_graph_options(L, 2);
  check_status(L, kpl_graph_begin_with(engine_of(L), &options));
  lua_settop(L, 3);
  lua_pushvalue(L, 1);
  binding *binding = binding_of(L);
  const bool was_recording = binding->is_recording; // a listener may record a graph of its own
  binding->is_recording = true;
  const bool recorded = lua_pcall(L, 0, 0, 0) == LUA_OK;
  binding->is_recording = was_recording;
  if (!is_current(L, owner)) raise_error(L, "kpl.finalize() was called while recording");
  kpl_graph *graph = NULL;
  const kpl_status status = kpl_graph_end(engine_of(L), recorded ? &graph : NULL);
  if (!recorded) return lua_error(L);
  if (status == KPL_OK) owner->object = graph;
  check_status(L, status);
  return 1;
}

static int launch_graph(lua_State *L) {
  take_arguments(L, 2);
  kpl_graph *graph = ((handle *)check_handle(L, 1, &graph_class, "self"))->object;
  const int64_t times = lua_isnil(L, 2) ? 1 : check_integer(L, 2, "the number of times");
  check_status(L, kpl_graph_launch(engine_of(L), graph, times));
  return 0;
}

static int explain_graph(lua_State *L) {
  take_arguments(L, 1);
  kpl_graph *graph = ((handle *)check_handle(L, 1, &graph_class, "self"))->object;
  const char *text = NULL;
  check_status(L, kpl_graph_explain(engine_of(L), graph, &text));
  lua_pushstring(L, text);
  return 1;
}

static int show_graph(lua_State *L) {
  lua_pushliteral(L, "graph of launches");
  return 1;
}

static const handle_class graph_class = {
    "graph",
    (const luaL_Reg[]){{"launch", launch_graph},
                       {"explain", explain_graph},
                       {"__tostring", show_graph},
                       {"__gc", collect_handle},
                       {NULL, NULL}},
};

void open_launches(lua_State *L) {
  static const luaL_Reg functions[] = {{"graph", record_graph}, {NULL, NULL}};
  define_class(L, &graph_class);
  set_functions(L, "kpl.", functions);
  for (int n = 0; n < COUNT_OF(patterns); n++) {
    push_function(L, patterns[n].name, run_pattern, &patterns[n]);
    lua_setfield(L, -2, patterns[n].name + strlen("kpl."));
  }
}
