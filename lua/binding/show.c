// Values and views as text, laid out and abridged as NumPy does it.
#include "lua/binding/show.h"
#include "lua/binding/memory.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

#include <math.h>
#include <stdio.h>

enum { SHOWN_WHOLE = 1000, EDGE = 3, LINE_WIDTH = 75 };

// Appends the top of the stack to the string below it.
static void append(lua_State *L) { lua_concat(L, 2); }

static void append_string(lua_State *L, const char *string) {
  lua_pushstring(L, string);
  append(L);
}

static void push_compound_text(lua_State *L, const kpl_type *type, const char *bytes) {
  luaL_checkstack(L, 4, NULL);
  lua_pushliteral(L, "{");
  for (int64_t n = 0; n < type->count; n++) {
    if (n > 0) append_string(L, ", ");
    if (type->kind == KPL_STRUCT) {
      append_string(L, type->fields[n].name);
      append_string(L, " = ");
      push_value_text(L, type->fields[n].type, bytes + type->fields[n].offset);
    } else if (n == EDGE && type->count > 4 * EDGE) {
      lua_pushliteral(L, "...");
      n = type->count - EDGE - 1;
    } else {
      push_value_text(L, type->element, bytes + n * type->element->size);
    }
    append(L);
  }
  append_string(L, "}");
}

// As 1.5-2i.
static void push_complex_text(lua_State *L, const kpl_type *type, const char *bytes) {
  luaL_checkstack(L, 4, NULL);
  push_value_text(L, type->fields[0].type, bytes);
  push_value_text(L, type->fields[1].type, bytes + type->fields[1].offset);
  const char *imaginary = lua_tostring(L, -1);
  lua_pushfstring(L, *imaginary == '-' ? "%si" : "+%si", imaginary);
  lua_remove(L, -2);
  append(L);
}

void push_value_text(lua_State *L, const kpl_type *type, const void *value) {
  char text[32];
  if (type->kind == KPL_STRUCT || type->kind == KPL_ARRAY) {
    push_compound_text(L, type, value);
    return;
  }
  if (type->kind == KPL_COMPLEX) {
    push_complex_text(L, type, value);
    return;
  }
  if (type->kind == KPL_BOOL) {
    snprintf(text, sizeof text, "%s", *(const char *)value ? "true" : "false");
  } else if (type->kind == KPL_FLOATING) {
    const number_format *format = format_of(type);
    const double number = format->to_double(value);
    snprintf(text, sizeof text, "%.*g", format->digits, isnan(number) ? NAN : number);
  } else {
    push_whole_text(L, value_as_whole(type, value));
    return;
  }
  lua_pushstring(L, text);
}

const char *push_whole_text(lua_State *L, whole value) {
  char text[32];
  snprintf(text, sizeof text, "%s%llu", value.negative ? "-" : "",
           (unsigned long long)(value.negative ? -value.bits : value.bits));
  return lua_pushfstring(L, "%s", text);
}

const char *push_bounds_text(lua_State *L, int rank, const int64_t *lo, const int64_t *hi) {
  lua_pushstring(L, rank == 0 ? "rank 0" : "");
  for (int d = 0; d < rank; d++) {
    char text[64];
    snprintf(text, sizeof text, "%s[%lld, %lld)", d > 0 ? " x " : "", (long long)lo[d], (long long)hi[d]);
    append_string(L, text);
  }
  return lua_tostring(L, -1);
}

// ---- A view's elements ----

typedef struct sheet {
  lua_State *L;
  kpl_view_facts facts;
  int64_t edge; // how many items stay at each end of a long dimension; 0 if all do
  int cells;    // the stack index of the list of the elements' texts
  int count, width;
  luaL_Buffer out;
} sheet;

static bool is_gap(const sheet *sheet, int d, int64_t n) {
  return sheet->edge > 0 && n == sheet->edge && sheet->facts.extents[d] > 2 * sheet->edge;
}

static int64_t next_shown(const sheet *sheet, int d, int64_t n) {
  return is_gap(sheet, d, n) ? sheet->facts.extents[d] - sheet->edge : n + 1;
}

static void add_cell(sheet *sheet, const void *value) {
  push_value_text(sheet->L, sheet->facts.type, value);
  sheet->width = (int)max64(sheet->width, (int64_t)lua_rawlen(sheet->L, -1));
  lua_rawseti(sheet->L, sheet->cells, ++sheet->count);
}

// One transfer for each element that shows, since the view may be huge.
static void fetch_edges(sheet *sheet, int d, int64_t index[KPL_MAX_RANK], void *value) {
  lua_State *L = sheet->L;
  if (d == sheet->facts.rank) {
    check_status(L, kpl_view_get(engine_of(L), check_view(L, 1, "self"), index, d, value));
    add_cell(sheet, value);
    return;
  }
  for (int64_t n = 0; n < sheet->facts.extents[d]; n = next_shown(sheet, d, n)) {
    index[d] = sheet->facts.begins[d] + n;
    if (!is_gap(sheet, d, n)) fetch_edges(sheet, d + 1, index, value);
  }
}

static void repeat(sheet *sheet, char character, int64_t count) {
  for (; count > 0; count--) luaL_addchar(&sheet->out, character);
}

static void write_block(sheet *sheet, int d) {
  const int inner = sheet->facts.rank - d - 1;
  if (inner < 0) {
    lua_rawgeti(sheet->L, sheet->cells, ++sheet->count);
    size_t length;
    const char *text = lua_tolstring(sheet->L, -1, &length);
    lua_pop(sheet->L, 1);
    repeat(sheet, ' ', sheet->width - (int64_t)length);
    luaL_addlstring(&sheet->out, text, length);
    return;
  }
  const int64_t per_line = max64(1, (LINE_WIDTH - 2 * sheet->facts.rank + 1) / (sheet->width + 1));
  luaL_addchar(&sheet->out, '[');
  for (int64_t n = 0, shown = 0; n < sheet->facts.extents[d]; n = next_shown(sheet, d, n), shown++) {
    const int breaks = inner > 0 ? inner : shown % per_line == 0;
    if (n > 0) {
      repeat(sheet, '\n', breaks);
      repeat(sheet, ' ', breaks ? d + 1 : 1);
    }
    if (is_gap(sheet, d, n))
      luaL_addstring(&sheet->out, "...");
    else
      write_block(sheet, d + 1);
  }
  luaL_addchar(&sheet->out, ']');
}

static void push_elements_text(lua_State *L, kpl_view *view) {
  sheet sheet = {.L = L, .facts = *kpl_view_describe(view)};
  const kpl_type *type = sheet.facts.type;
  lua_newtable(L);
  sheet.cells = lua_gettop(L);
  if (sheet.facts.size > SHOWN_WHOLE) {
    // Three at each end of many dimensions would be more than anybody reads.
    sheet.edge = sheet.facts.rank > 4 ? 1 : EDGE;
    int64_t index[KPL_MAX_RANK];
    fetch_edges(&sheet, 0, index, lua_newbuffer(L, type->size));
  } else {
    const char *bytes = push_elements(L, view);
    for (int64_t n = 0; n < sheet.facts.size; n++) add_cell(&sheet, bytes + n * type->size);
  }
  sheet.count = 0;
  luaL_buffinit(L, &sheet.out);
  write_block(&sheet, 0);
  luaL_pushresult(&sheet.out);
  lua_replace(L, sheet.cells);
  lua_settop(L, sheet.cells);
}

void push_view_text(lua_State *L) {
  kpl_view *view = check_view(L, 1, "self");
  const kpl_view_facts *facts = kpl_view_describe(view);
  int64_t ends[KPL_MAX_RANK];
  for (int d = 0; d < facts->rank; d++) ends[d] = facts->begins[d] + facts->extents[d];
  lua_pushfstring(L, "view \"%s\": %s, %s, %s memory", facts->label, facts->type->name,
                  push_bounds_text(L, facts->rank, facts->begins, ends), memory_names[facts->memory]);
  // Values cannot be read while a graph is being recorded.
  if (kpl_graph_recording(engine_of(L))) return;
  append_string(L, "\n");
  if (facts->size == 0)
    lua_pushliteral(L, "[]");
  else
    push_elements_text(L, view);
  append(L);
}
