// Pools of random numbers, and kpl.fill_random.
#include "lua/binding/random.h"
#include "lua/binding/views.h"

kpl_pool *check_pool(lua_State *L, int at, const char *what) {
  return ((handle *)check_handle(L, at, &pool_class, what))->object;
}

static int make_pool(lua_State *L) {
  take_arguments(L, 2);
  whole seed;
  if (!to_whole(L, 1, &seed)) raise_expected(L, 1, "the seed", "a whole number that fits 64 bits");
  check_options(L, 2, (const char *const[]){"generator", NULL});
  const char *generator = push_option(L, 2, "generator") ? check_string(L, -1, "option generator") : NULL;
  lua_hasten_collector(L);
  handle *owner = push_handle(L, &pool_class, sizeof *owner);
  kpl_pool *pool = NULL;
  const kpl_status status = kpl_pool_create(engine_of(L), seed.bits, generator, &pool);
  if (status == KPL_OK) owner->object = pool;
  check_status(L, status);
  return 1;
}

static int pool_state(lua_State *L) {
  take_arguments(L, 1);
  kpl_pool *pool = check_pool(L, 1, "self");
  char state[KPL_POOL_STATE_SIZE];
  check_status(L, kpl_pool_save(engine_of(L), pool, state));
  lua_pushstring(L, state);
  return 1;
}

static int pool_restore(lua_State *L) {
  take_arguments(L, 2);
  kpl_pool *pool = check_pool(L, 1, "self");
  check_type_of(L, 2, LUA_TSTRING, "the state");
  check_status(L, kpl_pool_restore(engine_of(L), pool, lua_tostring(L, 2), lua_rawlen(L, 2)));
  return 0;
}

static int show_pool(lua_State *L) {
  kpl_pool *pool = check_pool(L, 1, "self");
  char state[KPL_POOL_STATE_SIZE];
  const bool known = kpl_pool_save(engine_of(L), pool, state) == KPL_OK;
  lua_pushfstring(L, known ? "random pool: %s" : "random pool", state);
  return 1;
}

static int fill_random(lua_State *L) {
  take_arguments(L, 4);
  kpl_view *view = check_view(L, 1, "the view");
  kpl_pool *pool = check_pool(L, 2, "the pool");
  const bool bounded = !lua_isnil(L, 3) || !lua_isnil(L, 4);
  int64_t lo, hi; // or doubles
  if (bounded) {
    const kpl_kind kind = kpl_view_describe(view)->type->kind;
    const bool is_real = kind == KPL_FLOATING || kind == KPL_COMPLEX;
    const kpl_type *widest = type_named(L, is_real ? "double" : kind == KPL_UNSIGNED ? "uint64" : "int64");
    check_value(L, 3, widest, &lo, "lo");
    check_value(L, 4, widest, &hi, "hi");
  }
  check_status(L, kpl_fill_random(engine_of(L), NULL, view, pool, bounded ? &lo : NULL, bounded ? &hi : NULL));
  return 0;
}

const handle_class pool_class = {
    "pool",
    (const luaL_Reg[]){
        {"state", pool_state},
        {"restore", pool_restore},
        {"__tostring", show_pool},
        {"__gc", collect_handle},
        {NULL, NULL},
    },
};

void open_random(lua_State *L) {
  static const luaL_Reg functions[] = {{"random_pool", make_pool}, {"fill_random", fill_random}, {NULL, NULL}};
  define_class(L, &pool_class);
  set_functions(L, "kpl.", functions);
}
