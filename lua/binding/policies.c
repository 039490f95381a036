// Ranges, mdranges and teams, and the scratch memory of teams.
#include "lua/binding/policies.h"
#include "lua/binding/containers.h"
#include "lua/binding/module.h"
#include "lua/binding/show.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

typedef struct policy_handle {
  handle handle;
  kpl_policy policy;   // the user value keeps its space, list and names alive
  const handle *space; // if it was given as an object
  const handle *list;
} policy_handle;

static const handle_class policy_class;

static const kpl_policy *held_policy(lua_State *L, const policy_handle *held) {
  check_current(L, &held->handle, policy_class.name);
  if (held->space) check_current(L, held->space, "policy's space");
  if (held->list) check_current(L, held->list, "policy's list");
  return &held->policy;
}

const kpl_policy *check_policy(lua_State *L, int at, kpl_policy *room) {
  const int type = lua_type(L, at);
  if (type == LUA_TNUMBER || type == LUA_TYPE_CDATA) {
    clear(room, sizeof *room);
    room->size = sizeof *room;
    room->kind = KPL_RANGE;
    room->rank = 1;
    room->hi[0] = check_integer(L, at, "the number of iterations");
    if (room->hi[0] < 0) raise_expected(L, at, "the number of iterations", "at least 0");
    return room;
  }
  const policy_handle *held = to_handle(L, at, &policy_class);
  if (!held) raise_expected(L, at, "the policy", "a number, kpl.range, kpl.mdrange or kpl.team");
  return held_policy(L, held);
}

// Pushes the policy, and above it the list for keep(), if there are options.
static kpl_policy *push_policy(lua_State *L, kpl_policy_kind kind, int options, const char *const *keys) {
  const bool has_options = check_options(L, options, keys);
  kpl_policy *policy = &((policy_handle *)push_handle(L, &policy_class, sizeof(policy_handle)))->policy;
  *policy = (kpl_policy){.size = sizeof *policy, .kind = kind, .rank = 1};
  if (has_options) {
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setuservalue(L, -3);
  }
  return policy;
}

// Pops a value that must live as long as the policy.
static void keep(lua_State *L, int options) { lua_rawseti(L, options + 2, (int)lua_rawlen(L, options + 2) + 1); }

static int finish(lua_State *L, kpl_policy *policy, int options) {
  if (push_option(L, options, "space")) {
    policy->space = check_space(L, -1, "option space");
    ((policy_handle *)lua_touserdata(L, options + 1))->space = lua_touserdata(L, -1);
    keep(L, options);
  }
  check_status(L, kpl_policy_check(engine_of(L), policy));
  lua_settop(L, options + 1);
  return 1;
}

static int finish_range(lua_State *L, kpl_policy *policy, int options) {
  if (push_option(L, options, "schedule"))
    policy->dynamic = check_choice(L, -1, "option schedule", (const char *const[]){"static", "dynamic", NULL});
  if (push_option(L, options, "chunk")) policy->chunk = check_positive(L, -1, "option chunk");
  return finish(L, policy, options);
}

static int make_range_over_list(lua_State *L) {
  take_arguments(L, 2);
  if (lua_isnil(L, 2)) { // so that there is a list for keep()
    lua_newtable(L);
    lua_replace(L, 2);
  }
  kpl_policy *policy = push_policy(L, KPL_RANGE, 2, (const char *const[]){"space", "schedule", "chunk", NULL});
  const handle *list = check_handle(L, 1, &list_class, "the list");
  ((policy_handle *)lua_touserdata(L, 3))->list = list;
  policy->list = list->object;
  lua_pushvalue(L, 1);
  keep(L, 2);
  return finish_range(L, policy, 2);
}

static int make_range(lua_State *L) {
  if (to_handle(L, 1, &list_class)) return make_range_over_list(L);
  take_arguments(L, 3);
  kpl_policy *policy = push_policy(L, KPL_RANGE, 3, (const char *const[]){"space", "schedule", "chunk", "step", NULL});
  policy->lo[0] = check_integer(L, 1, "lo");
  policy->hi[0] = check_integer(L, 2, "hi");
  if (push_option(L, 3, "step")) {
    policy->step = check_integer(L, -1, "option step");
    if (!policy->step) raise_error(L, "option step must not be zero");
  }
  return finish_range(L, policy, 3);
}

static void check_rank(lua_State *L, const kpl_policy *policy, const char *what, int64_t count) {
  if (count != policy->rank) raise_error(L, "%s has %d entries, but the rank is %d", what, (int)count, policy->rank);
}

static int make_mdrange(lua_State *L) {
  kpl_view *view = to_view(L, 1);
  const int options = view ? 2 : 3;
  take_arguments(L, options);
  kpl_policy *policy = push_policy(L, KPL_MDRANGE, options, (const char *const[]){"space", "names", "tile", NULL});
  if (view) {
    const kpl_view_facts *facts = kpl_view_describe(view);
    policy->rank = facts->rank;
    for (int d = 0; d < facts->rank; d++) {
      policy->lo[d] = facts->begins[d];
      policy->hi[d] = facts->begins[d] + facts->extents[d];
    }
  } else {
    policy->rank = check_integers(L, 1, "lo", policy->lo);
    check_rank(L, policy, "hi", check_integers(L, 2, "hi", policy->hi));
  }
  if (push_option(L, options, "tile")) {
    check_rank(L, policy, "option tile", check_integers(L, -1, "option tile", policy->tile));
    for (int d = 0; d < policy->rank; d++)
      if (policy->tile[d] < 1) raise_error(L, "each entry of option tile must be at least 1");
  }
  if (push_option(L, options, "names")) {
    check_rank(L, policy, "option names", check_list(L, -1, "option names"));
    for (int d = 0; d < policy->rank; d++) {
      lua_rawgeti(L, -1, d + 1);
      policy->names[d] = check_string(L, -1, "each entry of option names");
      keep(L, options);
    }
  }
  return finish(L, policy, options);
}

static int make_team(lua_State *L) {
  take_arguments(L, 3);
  kpl_policy *policy = push_policy(L, KPL_TEAM, 3, (const char *const[]){"space", "vector_length", NULL});
  policy->hi[0] = check_integer(L, 1, "the league size");
  if (!lua_isnil(L, 2) && !is_word(L, 2, WORD_AUTO)) policy->team_size = check_positive(L, 2, "the team size");
  policy->vector_length = 1;
  if (push_option(L, 3, "vector_length"))
    policy->vector_length = is_word(L, -1, WORD_AUTO) ? KPL_AUTO_LANES : check_positive(L, -1, "option vector_length");
  return finish(L, policy, 3);
}

static const char *push_count(lua_State *L, int64_t count) { return push_whole_text(L, (whole){count, count < 0}); }

static int show_policy(lua_State *L) {
  const kpl_policy *policy = held_policy(L, check_handle(L, 1, &policy_class, "self"));
  if (policy->kind == KPL_TEAM) {
    const char *league = push_count(L, policy->hi[0]);
    const char *members = policy->team_size == KPL_AUTO ? "AUTO" : push_count(L, policy->team_size);
    lua_pushfstring(L, "team: league size %s, team size %s, vector length %s", league, members,
                    policy->vector_length == KPL_AUTO_LANES ? "AUTO" : push_count(L, policy->vector_length));
  } else if (policy->list) {
    lua_pushfstring(L, "range over list '%s'", kpl_list_describe(policy->list)->label);
  } else {
    lua_pushfstring(L, "%s %s", policy->kind == KPL_RANGE ? "range" : "mdrange",
                    push_bounds_text(L, policy->rank, policy->lo, policy->hi));
  }
  if (policy->step) {
    const char *bounds = lua_tostring(L, -1);
    lua_pushfstring(L, "%s in steps of %s", bounds, push_count(L, policy->step));
  }
  if (policy->space) lua_pushfstring(L, "%s on %s", lua_tostring(L, -1), kpl_space_describe(policy->space)->name);
  return 1;
}

static int policy_bounds(lua_State *L) {
  take_arguments(L, 2);
  const kpl_policy *policy = held_policy(L, check_handle(L, 1, &policy_class, "self"));
  if (policy->kind == KPL_TEAM) raise_error(L, "a team policy has no bounds: only ranges and mdranges do");
  if (policy->list) raise_error(L, "a range over a list has no bounds: it follows the list's size");
  const int64_t dimension = check_integer(L, 2, "the dimension");
  if (dimension < 0 || dimension >= policy->rank)
    raise_error(L, "the policy has rank %d, so it has no dimension %lld (they start at 0)", policy->rank,
                (long long)dimension);
  push_int64(L, policy->lo[dimension]);
  push_int64(L, policy->hi[dimension]);
  return 2;
}

// ---- Scratch ----

static int push_scratch(lua_State *L, kpl_arg_kind kind) {
  take_arguments(L, 3);
  scratch_handle *made = push_handle(L, &scratch_class, sizeof *made);
  made->kind = kind;
  made->type = check_type(L, 1, "the type");
  made->scratch.rank = check_integers(L, 2, "the shape", made->scratch.extents);
  for (int d = 0; d < made->scratch.rank; d++)
    if (made->scratch.extents[d] < 0) raise_error(L, "the shape has a negative extent in dimension %d", d);
  const int64_t level = lua_isnil(L, 3) ? 0 : check_integer(L, 3, "the level");
  if (level != 0 && level != 1) raise_expected(L, 3, "the level", "0 or 1");
  made->scratch.level = (int)level;
  return 1;
}

static int make_scratch(lua_State *L) { return push_scratch(L, KPL_ARG_SCRATCH); }
static int make_member_scratch(lua_State *L) { return push_scratch(L, KPL_ARG_MEMBER_SCRATCH); }

static int show_scratch(lua_State *L) {
  const scratch_handle *held = check_handle(L, 1, &scratch_class, "self");
  const int64_t zeros[KPL_MAX_RANK] = {0};
  lua_pushfstring(L, "%sscratch: %s, %s, level %d", held->kind == KPL_ARG_SCRATCH ? "" : "member ", held->type->name,
                  push_bounds_text(L, held->scratch.rank, zeros, held->scratch.extents), held->scratch.level);
  return 1;
}

static const handle_class policy_class = {
    "policy", (const luaL_Reg[]){{"bounds", policy_bounds}, {"__tostring", show_policy}, {NULL, NULL}}};
const handle_class scratch_class = {"scratch", (const luaL_Reg[]){{"__tostring", show_scratch}, {NULL, NULL}}};

void open_policies(lua_State *L) {
  static const luaL_Reg functions[] = {{"range", make_range},
                                       {"mdrange", make_mdrange},
                                       {"team", make_team},
                                       {"scratch", make_scratch},
                                       {"member_scratch", make_member_scratch},
                                       {NULL, NULL}};
  define_class(L, &policy_class);
  define_class(L, &scratch_class);
  set_functions(L, "kpl.", functions);
}
