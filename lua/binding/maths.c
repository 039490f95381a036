// kpl.fft and kpl.blas.
#include "base/text.h"
#include "lua/binding/module.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

// An optional space at `at`, which is followed by so many arguments. Returns the index of the first of those.
static int take_space(lua_State *L, int at, int count, kpl_space **space) {
  *space = to_space(L, at);
  at += *space != NULL;
  take_arguments(L, at + count - 1);
  return at;
}

// ---- kpl.fft ----

static const handle_class plan_class;

static kpl_fft *check_plan(lua_State *L) { return ((handle *)check_handle(L, 1, &plan_class, "self"))->object; }

static int make_plan(lua_State *L) {
  take_arguments(L, 2);
  kpl_view *like = check_view(L, 1, "the first argument");
  check_options(L, 2, (const char *const[]){"axes", "estimate", "same_bits", NULL});
  int64_t axes[KPL_MAX_RANK];
  kpl_fft_options options = {.size = sizeof options};
  if (push_option(L, 2, "axes")) {
    options.axis_count = check_integers(L, -1, "option axes", axes);
    options.axes = axes;
  }
  if (push_option(L, 2, "estimate")) options.estimate = check_boolean(L, -1, "option estimate");
  if (push_option(L, 2, "same_bits") && check_boolean(L, -1, "option same_bits")) options.flags = KPL_FFT_SAME_BITS;
  lua_hasten_collector(L);
  handle *owner = push_handle(L, &plan_class, sizeof *owner);
  kpl_fft *fft = NULL;
  const kpl_status status = kpl_fft_create(engine_of(L), like, &options, &fft);
  if (status == KPL_OK) owner->object = fft;
  check_status(L, status);
  return 1;
}

// In the memory of `from`.
static void push_result(lua_State *L, const kpl_fft_facts *plan, const kpl_view *from, bool is_inverse) {
  const kpl_view_facts *facts = kpl_view_describe(from);
  const kpl_view_options options = {
      .size = sizeof options, .space = facts->space, .memory = facts->memory, .uninitialized = true};
  check_status(L, kpl_view_create(engine_of(L), is_inverse ? plan->type : plan->spectrum_type, plan->rank,
                                  is_inverse ? plan->extents : plan->spectrum_extents, &options, push_view(L)));
}

static int transform(lua_State *L, bool is_inverse) {
  kpl_fft *fft = check_plan(L);
  kpl_space *space;
  const int at = take_space(L, 2, 2, &space);
  kpl_view *from = check_view(L, at, "the source");
  if (lua_isnil(L, at + 1)) push_result(L, kpl_fft_describe(fft), from, is_inverse);
  kpl_view *to = check_view(L, lua_gettop(L), "the destination");
  check_status(L, (is_inverse ? kpl_fft_inverse : kpl_fft_forward)(engine_of(L), space, fft, from, to));
  return 1;
}

static int forward(lua_State *L) { return transform(L, false); }
static int inverse(lua_State *L) { return transform(L, true); }

static int show_plan(lua_State *L) {
  const kpl_fft_facts facts = *kpl_fft_describe(check_plan(L));
  lua_pushfstring(L, "FFT plan: %s %s to %s %s", facts.type->name, phrase_of_list(facts.extents, facts.rank).text,
                  facts.spectrum_type->name, phrase_of_list(facts.spectrum_extents, facts.rank).text);
  return 1;
}

static const handle_class plan_class = {
    "plan",
    (const luaL_Reg[]){
        {"forward", forward},
        {"inverse", inverse},
        {"__tostring", show_plan},
        {"__gc", collect_handle},
        {NULL, NULL},
    },
};

// ---- kpl.blas ----

static const void *check_factor(lua_State *L, int at, const char *key, const char *what, const kpl_type *type,
                                void *room) {
  const bool is_usable = type->kind == KPL_FLOATING || type->kind == KPL_COMPLEX; // the engine refuses the others
  if (!is_usable || !push_option(L, at, key)) return NULL;
  check_value(L, -1, type, room, what);
  return room;
}

static int multiply(lua_State *L, __typeof__(kpl_gemm) *product) {
  kpl_space *space;
  const int at = take_space(L, 1, 4, &space);
  kpl_view *result = check_view(L, at, "the result"), *left = check_view(L, at + 1, "the first factor");
  kpl_view *right = check_view(L, at + 2, "the second factor");
  check_options(L, at + 3, (const char *const[]){"alpha", "beta", NULL});
  const kpl_type *type = kpl_view_describe(result)->type;
  double rooms[2][2];
  const void *alpha = check_factor(L, at + 3, "alpha", "option alpha", type, rooms[0]);
  const void *beta = check_factor(L, at + 3, "beta", "option beta", type, rooms[1]);
  check_status(L, product(engine_of(L), space, result, left, right, alpha, beta));
  lua_pushvalue(L, at);
  return 1;
}

static int gemm(lua_State *L) { return multiply(L, kpl_gemm); }
static int gemv(lua_State *L) { return multiply(L, kpl_gemv); }

// ---- The modules ----

static void add_module(lua_State *L, const char *name, const char *prefix, const luaL_Reg *functions) {
  push_private(L);
  lua_getfield(L, -1, "imported");
  lua_newtable(L);
  set_functions(L, prefix, functions);
  lua_setfield(L, -2, name);
  lua_pop(L, 2);
}

void open_maths(lua_State *L) {
  define_class(L, &plan_class);
  add_module(L, "fft", "fft.", (const luaL_Reg[]){{"plan", make_plan}, {NULL, NULL}});
  add_module(L, "blas", "blas.", (const luaL_Reg[]){{"gemm", gemm}, {"gemv", gemv}, {NULL, NULL}});
}
