// Saves a view as a CSV file, with commas between the cells and enough digits to give back every bit.
#include "src/data/type.h"
#include "src/io/csv_cells.h"
#include "src/io/io.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct csv_request {
  kpl_view *view;
  const char *const *names;
  int count;
} csv_request;

static void put_name(text *out, const char *name) {
  const bool is_quoted = !is_letter(*name) || name[strcspn(name, ",;|\"\r\n\t #")];
  text_printf(out, "%s%s", is_quoted ? "\"" : "", csv_needs_apostrophe(name) ? "'" : "");
  for (; *name; name++) text_append(out, *name == '"' ? "\"\"" : name, *name == '"' ? 2 : 1);
  if (is_quoted) text_put(out, "\"");
}

// 0.1 comes out as that, and not with all 17 digits.
static void put_real(text *out, const number_format *format, const char *element) {
  const double x = format->to_double(element);
  if (isnan(x)) return text_put(out, "nan");
  char spelling[48], again[8];
  for (int digits = format->size == 8 ? 15 : format->size == 4 ? 6 : 3;; digits++) {
    snprintf(spelling, sizeof spelling, "%.*g", digits, x);
    if (digits == 17) break;
    format->from_double(strtod(spelling, NULL), again);
    if (memcmp(again, element, format->size) == 0) break;
  }
  text_put(out, spelling);
}

static void put_number(text *out, const kpl_type *type, const char *element) {
  if (type->kind == KPL_FLOATING) return put_real(out, format_of(type), element);
  int64_t whole;
  if (type->size == sizeof whole)
    memcpy(&whole, element, sizeof whole);
  else
    whole = (int64_t)format_of(type)->to_double(element);
  text_printf(out, type->kind == KPL_SIGNED ? "%" PRId64 : "%" PRIu64, whole);
}

static status write_rows(kpl_engine *engine, const draft *draft, kpl_view *view, int64_t columns, text *out) {
  const kpl_type *type = view->facts.type;
  pieces pieces = pieces_of(view->facts.rank, view->facts.extents, NULL, PIECE_BYTES / sizeof(double));
  char *buffer = malloc(pieces.capacity * type->size);
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  status result = buffer && plain ? write_text(engine, draft, out) : NO_MEMORY_IN(engine);
  for (int64_t written = 0; result == OK && next_piece(&pieces);) {
    result = piece_read(&pieces, view, buffer);
    if (result != OK) break;
    const locale_t theirs = uselocale(plain);
    for (int64_t n = 0; n < pieces.size; n++) {
      put_number(out, type, buffer + n * type->size);
      text_put(out, ++written % columns ? "," : "\n");
    }
    uselocale(theirs);
    result = write_text(engine, draft, out);
  }
  if (plain) freelocale(plain);
  free(buffer);
  return result;
}

static status write_csv(kpl_engine *engine, draft *draft, const void *data) {
  const csv_request *request = data;
  const kpl_view_facts *facts = &request->view->facts;
  if (facts->rank != 1 && facts->rank != 2) return REFUSE(engine, "its rank is %d, and not 1 or 2", facts->rank);
  if (!is_number(facts->type))
    return REFUSE(engine, "it holds %s, and not real numbers; save one field at a time", facts->type->name);
  const int64_t columns = facts->rank == 2 ? facts->extents[1] : 1;
  if (request->names && request->count != columns)
    return REFUSE(engine, "it has %" PRId64 " columns, but there are %d names", columns, request->count);
  for (int n = 0; request->names && n < request->count; n++)
    if (!request->names[n] || strlen(request->names[n]) >= MAX_CELL_BYTES)
      return REFUSE(engine, "name %d is missing, or is over the limit of %d bytes", n + 1, MAX_CELL_BYTES - 1);
  text out = {0};
  for (int n = 0; request->names && n < request->count; n++) {
    put_name(&out, request->names[n]);
    text_put(&out, n + 1 < request->count ? "," : "\n");
  }
  const status result = write_rows(engine, draft, request->view, columns, &out);
  text_free(&out);
  return result;
}

kpl_status kpl_save_csv(kpl_engine *engine, const char *path, kpl_view *view, const char *const *names, int count) {
  if (!view) return REFUSE(engine, "saving needs a path and a view");
  return save_file(engine, path, view, write_csv, &(csv_request){view, names, count});
}
