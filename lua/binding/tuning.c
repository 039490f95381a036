// The tuning half of kpl.tools: types, contexts and requests.
#include "lua/binding/tuning.h"

#include <stdlib.h>

static const char *const type_names[] = {"double", "int64", "string", NULL};
static const char *const category_names[] = {"categorical", "ordinal", "interval", "ratio", NULL};
static const handle_class context_class;

static void push_datum(lua_State *L, kpl_tuning_type type, const kpl_tuning_datum *datum) {
  if (type == KPL_TUNE_DOUBLE) lua_pushnumber(L, datum->real);
  if (type == KPL_TUNE_INT64) push_int64(L, datum->integer);
  if (type == KPL_TUNE_STRING) lua_pushlstring(L, datum->string, strnlen(datum->string, sizeof datum->string));
}

// Pops it.
static kpl_tuning_datum take_datum(lua_State *L, kpl_tuning_type type, const char *what) {
  kpl_tuning_datum datum = {.string = ""};
  if (type == KPL_TUNE_DOUBLE) datum.real = check_number(L, -1, what);
  if (type == KPL_TUNE_INT64) datum.integer = check_integer(L, -1, what);
  if (type == KPL_TUNE_STRING) {
    const char *string = check_string(L, -1, what);
    if (strlen(string) >= sizeof datum.string) raise_error(L, "%s is longer than 63 bytes", what);
    memcpy(datum.string, string, strlen(string));
  }
  lua_pop(L, 1);
  return datum;
}

static void set_data(lua_State *L, const char *key, kpl_tuning_type type, const kpl_tuning_datum *data, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t n = 0; n < count; n++) {
    push_datum(L, type, &data[n]);
    lua_rawseti(L, -2, (int)n + 1);
  }
  lua_setfield(L, -2, key);
}

void push_tuning_info(lua_State *L, const kpl_tuning_info *info) {
  lua_createtable(L, 0, 3);
  lua_pushstring(L, type_names[info->type]);
  lua_setfield(L, -2, "type");
  lua_pushstring(L, category_names[info->category]);
  lua_setfield(L, -2, "category");
  if (info->set) set_data(L, "set", info->type, info->set, info->set_count);
  if (info->has_range) set_data(L, "range", info->type, (kpl_tuning_datum[]){info->lo, info->hi, info->step}, 3);
}

void push_tuning_values(lua_State *L, const kpl_tuning_value *values, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t n = 0; n < count; n++) {
    lua_createtable(L, 0, 3);
    push_int64(L, (int64_t)values[n].id);
    lua_setfield(L, -2, "id");
    push_datum(L, values[n].info->type, &values[n].value);
    lua_setfield(L, -2, "value");
    push_tuning_info(L, values[n].info);
    lua_setfield(L, -2, "info");
    lua_rawseti(L, -2, (int)n + 1);
  }
}

void read_tuning_answers(lua_State *L, int at, kpl_tuning_value *values, size_t count) {
  at = lua_absindex(L, at);
  for (size_t n = 0; n < count; n++) {
    lua_rawgeti(L, at, (int)n + 1);
    check_type_of(L, -1, LUA_TTABLE, "each of the event's outputs");
    lua_getfield(L, -1, "value");
    values[n].value = take_datum(L, values[n].info->type, "a listener's answer");
    lua_pop(L, 1);
  }
}

// Replaces the list on top of the stack with a buffer of its values.
static const kpl_tuning_datum *check_data(lua_State *L, kpl_tuning_type type, const char *what, const char *each,
                                          size_t *count) {
  *count = check_list(L, -1, what);
  kpl_tuning_datum *data = lua_newbuffer(L, (*count + 1) * sizeof *data);
  for (size_t n = 0; n < *count; n++) {
    lua_rawgeti(L, -2, (int)n + 1);
    data[n] = take_datum(L, type, each);
  }
  lua_replace(L, -2);
  return data;
}

static int declare(lua_State *L, bool is_output) {
  static const char *const keys[] = {"type", "category", "set", "range", NULL};
  const char *name = check_string(L, 1, "the name");
  check_type_of(L, 2, LUA_TTABLE, "the description");
  check_options(L, 2, keys);
  check_no_more(L, 2);
  kpl_tuning_info info = {.size = sizeof info};
  push_field(L, 2, "type");
  info.type = check_choice(L, -1, "the type", type_names);
  if (push_option(L, 2, "category")) info.category = check_choice(L, -1, "the category", category_names);
  if (push_option(L, 2, "set")) info.set = check_data(L, info.type, "the set", "a value in the set", &info.set_count);
  if (push_option(L, 2, "range")) {
    size_t count;
    const kpl_tuning_datum *range = check_data(L, info.type, "the range", "a value in the range", &count);
    if (count != 2 && count != 3) raise_error(L, "the range must be {lo, hi} or {lo, hi, step}");
    info.has_range = true;
    info.lo = range[0];
    info.hi = range[1];
    info.step = count == 3 ? range[2] : (kpl_tuning_datum){.integer = info.type == KPL_TUNE_INT64};
  }
  uint64_t id = 0;
  check_status(L, kpl_tuning_declare(engine_of(L), name, &info, is_output, &id));
  push_int64(L, (int64_t)id);
  return 1;
}

static int declare_input_type(lua_State *L) { return declare(L, false); }
static int declare_output_type(lua_State *L) { return declare(L, true); }

static int begin_context(lua_State *L) {
  check_no_more(L, 0);
  kpl_engine *engine = engine_of(L);
  scope_handle *context = push_handle(L, &context_class, sizeof *context);
  check_status(L, kpl_tuning_begin(engine, &context->id));
  return 1;
}

static int by_id(const void *left, const void *right) {
  const kpl_tuning_value *a = left, *b = right;
  return (a->id > b->id) - (a->id < b->id);
}

// Reads argument 2, {[id] = value}, into a buffer on the stack, in the order of the ids.
static kpl_tuning_value *check_values(lua_State *L, size_t *count) {
  check_type_of(L, 2, LUA_TTABLE, "the values");
  check_no_more(L, 2);
  size_t room = 0;
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) room++;
  kpl_tuning_value *values = lua_newbuffer(L, (room + 1) * sizeof *values);
  *count = 0;
  for (lua_pushnil(L); *count < room && lua_next(L, 2); ++*count) {
    kpl_tuning_value *value = &values[*count];
    value->id = check_integer(L, -2, "a type's id");
    check_status(L, kpl_tuning_describe(engine_of(L), value->id, &value->info));
    value->value = take_datum(L, value->info->type, "a tuning value");
  }
  qsort(values, *count, sizeof *values, by_id);
  return values;
}

static uint64_t check_context(lua_State *L) {
  return ((const scope_handle *)check_handle(L, 1, &context_class, "the context"))->id;
}

static int context_set_inputs(lua_State *L) {
  const uint64_t context = check_context(L);
  size_t count;
  const kpl_tuning_value *inputs = check_values(L, &count);
  check_status(L, kpl_tuning_set_inputs(engine_of(L), context, inputs, count));
  return 0;
}

static int context_request(lua_State *L) {
  const uint64_t context = check_context(L);
  size_t count;
  kpl_tuning_value *outputs = check_values(L, &count);
  check_status(L, kpl_tuning_request(engine_of(L), context, outputs, count));
  lua_createtable(L, 0, (int)count);
  for (size_t n = 0; n < count; n++) {
    push_datum(L, outputs[n].info->type, &outputs[n].value);
    lua_rawseti(L, -2, (int)outputs[n].id);
  }
  return 1;
}

static int context_close(lua_State *L) { return end_scope(L, &context_class, kpl_tuning_end, false); }
static int context_leave(lua_State *L) { return end_scope(L, &context_class, kpl_tuning_end, true); }

static const luaL_Reg context_methods[] = {{"set_inputs", context_set_inputs},
                                           {"request", context_request},
                                           {"close", context_close},
                                           {"__close", context_leave},
                                           {NULL, NULL}};
static const handle_class context_class = {"tuning context", context_methods};

void open_tuning(lua_State *L) {
  static const luaL_Reg functions[] = {{"declare_input_type", declare_input_type},
                                       {"declare_output_type", declare_output_type},
                                       {"begin_context", begin_context},
                                       {NULL, NULL}};
  define_class(L, &context_class);
  set_functions(L, "kpl.tools.", functions);
}
