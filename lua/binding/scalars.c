// Struct types, and values that carry a type: kpl.struct, kpl.int64 and its kin, kpl.complex, kpl.cast and kpl.const.
#include "lua/binding/scalars.h"
#include "lua/binding/libraries.h"
#include "lua/binding/show.h"

static int make_struct(lua_State *L) {
  take_arguments(L, 3);
  const char *name = check_string(L, 1, "the name"), *fields = check_string(L, 2, "the fields");
  check_options(L, 3, (const char *const[]){"copy", NULL});
  const kpl_source *copy = push_option(L, 3, "copy") ? check_source(L, -1, "option copy") : NULL;
  const kpl_type *type = NULL;
  check_status(L, kpl_struct_create(engine_of(L), name, fields, copy, &type));
  push_type(L, type);
  return 1;
}

static scalar_handle *push_scalar(lua_State *L, const kpl_type *type, int at) {
  scalar_handle *scalar = push_handle(L, &scalar_class, sizeof *scalar + type->size);
  scalar->type = type;
  check_value(L, at, type, scalar->value, "the value");
  return scalar;
}

static int make_named(lua_State *L) {
  take_arguments(L, 1);
  push_scalar(L, type_named(L, function_data(L)), 1);
  return 1;
}

static int make_complex(lua_State *L) {
  take_arguments(L, 2);
  const double parts[] = {check_number(L, 1, "the real part"),
                          lua_isnil(L, 2) ? 0 : check_number(L, 2, "the imaginary part")};
  const kpl_type *type = type_named(L, "complex128");
  scalar_handle *scalar = push_handle(L, &scalar_class, sizeof *scalar + sizeof parts);
  scalar->type = type;
  memcpy(scalar->value, parts, sizeof parts);
  return 1;
}

static int cast(lua_State *L) {
  take_arguments(L, 2);
  push_scalar(L, check_type(L, 1, "the type"), 2);
  return 1;
}

static int make_constant(lua_State *L) {
  take_arguments(L, 1);
  const kpl_type *type;
  if (to_handle(L, 1, &scalar_class))
    type = ((scalar_handle *)check_handle(L, 1, &scalar_class, "the value"))->type;
  else
    type = type_named(L, lua_isboolean(L, 1) ? "bool" : "double");
  push_scalar(L, type, 1)->constant = true;
  return 1;
}

static int show_scalar(lua_State *L) {
  const scalar_handle *scalar = check_handle(L, 1, &scalar_class, "self");
  push_value_text(L, scalar->type, scalar->value);
  lua_pushfstring(L, scalar->constant ? "const(%s(%s))" : "%s(%s)", scalar->type->name, lua_tostring(L, -1));
  return 1;
}

static int show_type(lua_State *L) {
  const kpl_type *type = check_type(L, 1, "self");
  lua_pushfstring(L, "struct %s {", type->name);
  for (int n = 0; type->kind == KPL_STRUCT && n < type->count; n++) {
    const kpl_type *element = type->fields[n].type;
    while (element->kind == KPL_ARRAY) element = element->element;
    lua_pushfstring(L, " %s %s", element->name, type->fields[n].name);
    for (element = type->fields[n].type; element->kind == KPL_ARRAY; element = element->element) {
      lua_pushfstring(L, "[%d]", (int)element->count);
      lua_concat(L, 2);
    }
    lua_pushliteral(L, ";");
    lua_concat(L, 3);
  }
  lua_pushliteral(L, " }");
  lua_concat(L, 2);
  return 1;
}

const handle_class type_class = {"type", (const luaL_Reg[]){{"__tostring", show_type}, {NULL, NULL}}};
const handle_class scalar_class = {"scalar", (const luaL_Reg[]){{"__tostring", show_scalar}, {NULL, NULL}}};

void open_scalars(lua_State *L) {
#define NAME(name, ...) #name,
  static const char *const names[] = {NUMBER_TYPES(NAME)};
  static const luaL_Reg functions[] = {
      {"struct", make_struct}, {"complex", make_complex}, {"cast", cast}, {"const", make_constant}, {NULL, NULL}};
  define_class(L, &type_class);
  define_class(L, &scalar_class);
  set_functions(L, "kpl.", functions);
  set_family(L, names, COUNT_OF(names), make_named);
}
