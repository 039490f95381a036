// kpl.algo, kpl.system and kpl.retag. Each algorithm is the same function, which reads its operands as the engine's
// table says, unless a system takes the call.
#include "lua/binding/launch_args.h"
#include "lua/binding/libraries.h"
#include "lua/binding/module.h"
#include "lua/binding/scalars.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

#include <stdio.h>

static int show_system(lua_State *L) {
  lua_pushliteral(L, "system of algorithms");
  return 1;
}

// A system is a handle. Its user value is a table of its overrides and its base.
static const handle_class system_class = {"system", (const luaL_Reg[]){{"__tostring", show_system}, {NULL, NULL}}};

static bool is_system(lua_State *L, int at) { return class_of(L, at) == &system_class; }

static bool is_algorithm(const char *name) {
  const kpl_algorithm_facts *form;
  for (int n = 0; (form = kpl_algorithm_describe(n)); n++)
    if (same_string(form->name, name)) return true;
  return false;
}

static int make_system(lua_State *L) {
  take_arguments(L, 1);
  check_type_of(L, 1, LUA_TTABLE, "the overrides");
  push_handle(L, &system_class, sizeof(handle));
  lua_newtable(L);
  for (lua_pushnil(L); lua_next(L, 1);) {
    const char *name = check_string(L, -2, "each key");
    if (same_string(name, "base")) {
      if (!is_system(L, -1)) {
        push_space(L, check_space(L, -1, "the base"));
        lua_replace(L, -2);
      }
    } else if (!is_algorithm(name)) {
      raise_error(L, "there is no algorithm named \"%s\"", name);
    } else {
      check_type_of(L, -1, LUA_TFUNCTION, name);
    }
    lua_setfield(L, 3, name);
  }
  lua_setuservalue(L, 2);
  return 1;
}

static int retag(lua_State *L) {
  take_arguments(L, 2);
  kpl_view *view = check_view(L, 1, "the first argument");
  if (!lua_isnoneornil(L, 2)) check_handle(L, 2, &system_class, "the second argument");
  *push_view(L) = view;
  kpl_retain(view);
  lua_pushvalue(L, 2);
  set_view_tag(L, 3);
  return 1;
}

// Puts the space or system that the call goes to, or nil, at index 1, before the operands.
static void take_where(lua_State *L) {
  if (lua_type(L, 1) == LUA_TSTRING)
    raise_error(L, "the first argument must be a view, a space or a system, not a name: use kpl.space(\"%s\")",
                lua_tostring(L, 1));
  const bool placed = is_system(L, 1) || to_space(L, 1);
  if (!placed && !(lua_isnil(L, 1) && to_view(L, 2))) {
    lua_pushnil(L);
    lua_insert(L, 1);
  }
  const int top = lua_gettop(L);
  for (int at = 2, first = 0; at <= top; at++) {
    if (!to_view(L, at)) continue;
    const bool tagged = push_view_tag(L, at);
    if (tagged && !first) {
      first = at;
      continue;
    }
    if (tagged && !lua_rawequal(L, -1, -2))
      raise_error(L, "views \"%s\" and \"%s\" have the tags of two different systems",
                  kpl_view_describe(to_view(L, first))->label, kpl_view_describe(to_view(L, at))->label);
    lua_pop(L, 1);
  }
  if (!placed && lua_gettop(L) > top) lua_replace(L, 1);
  lua_settop(L, top);
}

// Pushes the nearest override; or else returns false, with the last base at index 1.
static bool push_override(lua_State *L, const char *name) {
  lua_pushvalue(L, 1);
  while (is_system(L, -1)) {
    check_handle(L, -1, &system_class, "the system");
    lua_getuservalue(L, -1);
    lua_getfield(L, -1, name);
    const bool found = !lua_isnil(L, -1);
    if (!found) {
      lua_pop(L, 1);
      lua_getfield(L, -1, "base");
    }
    lua_replace(L, -3);
    lua_pop(L, 1);
    if (found) return true;
  }
  lua_replace(L, 1);
  return false;
}

static const kpl_algorithm_facts *choose_form(lua_State *L, int first) {
  int views = 0;
  for (int at = 2; at <= lua_gettop(L); at++) views += to_view(L, at) != NULL;
  const kpl_algorithm_facts *usual = kpl_algorithm_describe(first), *form;
  for (int n = first; (form = kpl_algorithm_describe(n)) && same_string(form->name, usual->name); n++) {
    int wanted = 0;
    for (const char *letter = form->operands; *letter; letter++) wanted += strchr("rwRW", *letter) != NULL;
    if (wanted == views) return form;
  }
  return usual;
}

// The type that a reduction's starting value gives it. A plain number must not make a sum of integers wrap, nor
// truncate the terms of a transform.
static const kpl_type *total_type(lua_State *L, int at, const char *name, const kpl_type *element) {
  if (to_handle(L, at, &scalar_class)) return ((scalar_handle *)check_handle(L, at, &scalar_class, "the value"))->type;
  const char *wider = lua_type(L, at) == LUA_TBOOLEAN ? "bool"
                      : lua_istable(L, at)            ? NULL
                      : !same_string(name, "reduce")  ? "double"
                      : element->kind == KPL_UNSIGNED ? "uint64"
                      : element->kind < KPL_FLOATING  ? "int64"
                                                      : NULL;
  return wider ? type_named(L, wider) : element;
}

// Returns the index of the first argument that is not an operand. Values stay on the stack, above `top`.
static int read_operands(lua_State *L, const kpl_algorithm_facts *form, int top, kpl_algorithm_call *call) {
  int at = 2, views = 0, values = 0, expressions = 0;
  bool optional = false;
  for (const char *letter = form->operands; *letter; letter++) {
    if (*letter == '[') {
      optional = true;
      continue;
    }
    const int here = at <= top ? at : top + 1; // which is nil
    const bool left_out = optional && lua_isnil(L, here);
    char what[32];
    if (strchr("rwRW", *letter)) {
      snprintf(what, sizeof what, "argument %d", at - 1);
      call->views[views++] = check_view(L, here, what);
    } else if (strchr("ni", *letter)) {
      call->number = check_integer(L, here, *letter == 'n' ? "the count" : "the index");
    } else if (strchr("vot", *letter)) {
      const kpl_type *type = kpl_view_describe(call->views[*letter == 'o' ? views - 1 : 0])->type;
      if (optional && expressions && lua_istable(L, here) && !type->fields) break; // the names
      if (*letter == 't') {
        type = total_type(L, here, form->name, type);
        call->type = type;
      }
      void *value = left_out ? NULL : lua_newbuffer(L, type->size);
      if (value) check_value(L, here, type, value, "the value");
      call->values[values++] = value;
    } else {
      if (optional && expressions && lua_istable(L, here)) break;
      call->expressions[expressions++] = left_out ? NULL : check_source(L, here, "the expression");
    }
    at++;
  }
  return at;
}

static int push_result(lua_State *L, const char *letters, const kpl_algorithm_call *call) {
  const int64_t *numbers = call->result;
  if (*letters && !strchr("t?", *letters) && numbers[0] == KPL_NOT_FOUND) {
    lua_pushnil(L);
    return 1;
  }
  if (*letters == 't')
    push_value(L, call->type, call->result);
  else if (*letters == '?')
    lua_pushboolean(L, *(const bool *)call->result);
  else
    for (int n = 0; letters[n]; n++) push_int64(L, numbers[n]);
  return (int)strlen(letters);
}

// An expression reaches names as a body does, but x, y and i are its own.
static void search_for_expressions(lua_State *L, const kpl_algorithm_facts *form, const kpl_algorithm_call *call,
                                   launch_args *names) {
  const kpl_policy range = {.size = sizeof range, .kind = KPL_RANGE, .rank = 1};
  for (int n = 0; n < COUNT_OF(call->expressions); n++) {
    const kpl_launch launch = {.size = sizeof launch, .policy = &range, .body = call->expressions[n]};
    if (launch.body) search_args(L, &launch, strpbrk(form->operands, "b=<+-*") ? " x y " : " x ", names);
  }
}

static int run_algorithm(lua_State *L) {
  kpl_engine *engine = engine_of(L);
  const int first = (int)(intptr_t)function_data(L);
  take_where(L);
  if (push_override(L, kpl_algorithm_describe(first)->name)) {
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
  }

  const kpl_algorithm_facts *form = choose_form(L, first);
  int top = lua_gettop(L);
  while (top > 1 && lua_isnil(L, top)) top--;
  lua_settop(L, top + 1);
  int64_t numbers[2];
  kpl_algorithm_call call = {.size = sizeof call, .name = form->name, .space = to_space(L, 1), .result = numbers};
  int next = read_operands(L, form, top, &call);
  launch_args names;
  if (next <= top && strpbrk(form->operands, "ub=<+-*")) {
    read_own_args(L, binding_of(L), next++, &names);
    if (names.needs_search) search_for_expressions(L, form, &call, &names);
    call.args = names.items;
    call.arg_count = names.count;
  }
  if (next <= top) raise_error(L, "there are too many arguments: %d, and at most %d are taken", top - 1, next - 2);
  if (call.type) call.result = lua_newbuffer(L, call.type->size);
  check_status(L, kpl_algorithm(engine, &call));
  return push_result(L, form->result, &call);
}

void open_algo(lua_State *L) {
  define_class(L, &system_class);
  set_functions(L, "kpl.", (const luaL_Reg[]){{"system", make_system}, {"retag", retag}, {NULL, NULL}});
  lua_newtable(L);
  const kpl_algorithm_facts *form;
  for (int n = 0; (form = kpl_algorithm_describe(n)); n++) {
    if (n > 0 && same_string(form->name, kpl_algorithm_describe(n - 1)->name)) continue;
    char name[64];
    snprintf(name, sizeof name, "kpl.algo.%s", form->name);
    push_function(L, name, run_algorithm, (const void *)(intptr_t)n);
    lua_setfield(L, -2, form->name);
  }
  lua_setfield(L, -2, "algo");
}
