// Loads a CSV file in two passes. The first checks every cell and finds the shape, and the second fills the view.
#include "src/data/type.h"
#include "src/io/csv_table.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CHOSEN_COLUMNS = 1024 };

// The first number with a decimal point, or with a decimal comma.
typedef struct mark_use {
  int64_t line;
  char cell[32];
  bool is_sure; // some such number cannot be thousands
} mark_use;

typedef struct csv_loader {
  loading *loading;
  const kpl_type *type;
  locale_t locale;
  csv_reader reader;
  csv_number number;
  csv_table table;
  mark_use point, comma;
  csv_row narrowest, widest; // the row with the fewest cells, and the one whose last value is furthest right
  int64_t first_column, rows;
  kpl_view *view;
  pieces pieces;
  char *buffer;
  int64_t filled;
} csv_loader;

// ---- Numbers ----

// False if the type cannot hold it. Whole numbers are read as such, since a double has too few bits.
static bool store_number(const csv_loader *loader, void *element) {
  const kpl_type *type = loader->type;
  const char *spelling = loader->number.spelling;
  if (type->kind == KPL_FLOATING) {
    const double real = strtod_l(spelling, NULL, loader->locale);
    format_of(type)->from_double(real, element);
    return isinf(real) || !isinf(format_of(type)->to_double(element));
  }
  const bool is_negative = *spelling == '-';
  char *end;
  errno = 0;
  uint64_t size = strtoull(spelling + is_negative, &end, 10);
  if (errno) return false;
  if (end[*end == '.' ? 1 + strspn(end + 1, "0") : 0]) {
    const double real = fabs(strtod_l(spelling, NULL, loader->locale));
    if (!(real < 0x1p53) || real != floor(real)) return false;
    size = (uint64_t)real;
  }
  const int bits = type->kind == KPL_BOOL ? 1 : 8 * (int)type->size - (type->kind == KPL_SIGNED);
  const uint64_t most = UINT64_MAX >> (64 - bits);
  if (size > (!is_negative ? most : type->kind == KPL_SIGNED ? most + 1 : 0)) return false;
  const uint64_t value = is_negative ? -size : size;
  memcpy(element, (const char *)&value + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - type->size : 0), type->size);
  return true;
}

static status note_mark(csv_loader *loader, int64_t line) {
  const char mark = loader->number.mark, given = loader->loading->options.decimal;
  mark_use *use = mark == '.' ? &loader->point : &loader->comma;
  const mark_use *other = mark == '.' ? &loader->comma : &loader->point;
  if (given && mark != given)
    return FAIL_AT(loader->loading->engine, line, ": \"%.60s\" is not a number with decimal = \"%c\"",
                   loader->reader.cell, given);
  if (other->line)
    return FAIL_AT(loader->loading->engine, line,
                   " has \"%.60s\", and line %" PRId64 " has \"%s\": use one decimal mark, and none for thousands",
                   loader->reader.cell, other->line, other->cell);
  if (!use->line) {
    use->line = line;
    snprintf(use->cell, sizeof use->cell, "%.30s", loader->reader.cell);
  }
  use->is_sure |= given || !loader->number.is_doubtful;
  return OK;
}

// Semicolons go with decimal commas, and other delimiters with points. The unusual mark must prove itself.
static status check_marks(const csv_loader *loader) {
  const bool expects_commas = loader->reader.delimiter == ';';
  const mark_use *unusual = expects_commas ? &loader->point : &loader->comma;
  if (!unusual->line || unusual->is_sure) return OK;
  return FAIL_AT(loader->loading->engine, unusual->line,
                 ": \"%s\" may be a fraction or thousands; give decimal = \"%c\", or remove the marks for thousands",
                 unusual->cell, expects_commas ? '.' : ',');
}

// ---- Rows ----

static bool find_row(csv_reader *reader) {
  while (csv_take_comment_mark(reader)) csv_skip_line(reader);
  return csv_peek(reader, 0) != EOF;
}

static bool is_left_out(const csv_loader *loader, int64_t column) {
  return loader->table.slots && (column >= loader->table.header.cells || loader->table.slots[column] < 0);
}

static status check_width(csv_loader *loader, const csv_row *row) {
  if (!loader->narrowest.cells || row->cells < loader->narrowest.cells) loader->narrowest = *row;
  if (row->past > loader->widest.past) loader->widest = *row;
  loader->first_column = min64(loader->first_column, row->first);
  if (loader->narrowest.cells >= loader->widest.past) return OK;
  const bool is_short = loader->narrowest.start.line == row->start.line;
  const int64_t cells = is_short ? row->cells : row->past;
  return FAIL_AT(loader->loading->engine, row->start.line, " has %" PRId64 " cell%s, but line %" PRId64 " has %" PRId64,
                 cells, cells == 1 ? "" : "s", (is_short ? loader->widest : loader->narrowest).start.line,
                 is_short ? loader->widest.past : loader->narrowest.cells);
}

static status refuse_cell(const csv_loader *loader, const csv_row *row) {
  kpl_engine *engine = loader->loading->engine;
  const status result = csv_refuse_cell(engine, &loader->reader, row->start.line, row->cells);
  if (!loader->table.slots || loader->rows || row->numbers || loader->reader.flaw) return result;
  return FAIL(&engine->error, result, "%s. If that line gives units, give skip = %" PRId64, engine->error.message,
              row->start.line);
}

static status survey_rows(csv_loader *loader) {
  csv_reader *reader = &loader->reader;
  if (loader->table.header.cells) TRY(check_width(loader, &loader->table.header));
  for (reader->at = loader->table.start; find_row(reader);) {
    csv_row row = {.start = reader->at};
    do {
      csv_next_cell(reader);
      const cell_kind kind = csv_classify(reader->cell, &loader->number);
      const bool is_wanted = !is_left_out(loader, row.cells);
      if ((kind == CELL_TEXT && is_wanted) || reader->flaw) return refuse_cell(loader, &row);
      if (loader->number.mark && is_wanted) TRY(note_mark(loader, row.start.line));
      csv_count_cell(&row, reader, kind);
    } while (!reader->row_has_ended);
    if (!row.past) continue;
    TRY(check_width(loader, &row));
    loader->rows++;
  }
  return check_marks(loader);
}

static status put_number(csv_loader *loader, int64_t line, int64_t column) {
  const int64_t place = loader->filled + (loader->table.slots ? loader->table.slots[column] : 0);
  if (csv_classify(loader->reader.cell, &loader->number) == CELL_TEXT ||
      !store_number(loader, loader->buffer + place * loader->type->size))
    return FAIL_AT(loader->loading->engine, line, ", column %" PRId64 ": %s cannot hold \"%.60s\"", column + 1,
                   loader->type->name, loader->reader.cell);
  return OK;
}

// Counts numbers that have been put in the buffer, and writes each piece that they complete.
static status advance(csv_loader *loader, int count) {
  if (!loader->view) return OK;
  loader->filled += count;
  if (loader->filled < loader->pieces.size) return OK;
  loader->filled = 0;
  TRY(piece_write(&loader->pieces, loader->view, loader->buffer));
  if (!next_piece(&loader->pieces)) loader->view = NULL;
  return OK;
}

static bool skip_blank_row(csv_reader *reader) {
  const csv_place start = reader->at;
  do csv_next_cell(reader);
  while (!reader->cell[strspn(reader->cell, " \t")] && !reader->row_has_ended);
  if (!reader->cell[strspn(reader->cell, " \t")]) return true;
  reader->at = start;
  return false;
}

// With no view, it only checks that the type can hold the numbers.
static status read_rows(csv_loader *loader) {
  csv_reader *reader = &loader->reader;
  for (reader->at = loader->table.start; find_row(reader);) {
    if (skip_blank_row(reader)) continue;
    const int64_t line = reader->at.line;
    reader->row_has_ended = false;
    for (int64_t column = 0; !reader->row_has_ended; column++) {
      csv_next_cell(reader);
      if (column < loader->first_column || column >= loader->widest.past || is_left_out(loader, column)) continue;
      TRY(put_number(loader, line, column));
      if (!loader->table.slots) TRY(advance(loader, 1));
    }
    // Chosen columns come in any order. They are so few that a piece is whole rows.
    if (loader->table.slots) TRY(advance(loader, loader->loading->options.column_count));
  }
  return OK;
}

static status add_names(csv_loader *loader) {
  csv_reader *reader = &loader->reader;
  const kpl_load_options *options = &loader->loading->options;
  for (int n = 0; options->columns && n < options->column_count; n++)
    TRY(add_value(loader->loading, (kpl_entry){.string = options->columns[n]}));
  reader->at = loader->table.header.start;
  for (int64_t column = 0; !options->columns && column < loader->widest.past; column++) {
    csv_next_cell(reader);
    if (column >= loader->first_column) TRY(add_value(loader->loading, (kpl_entry){.string = csv_name(reader)}));
  }
  return OK;
}

static status load(csv_loader *loader) {
  loading *loading = loader->loading;
  TRY(csv_find_table(loading, &loader->reader, &loader->table));
  TRY(survey_rows(loader));
  if (loader->reader.failure) return IO_FAILED;
  const kpl_view *into = loading->options.into;
  kpl_view_facts stored = {
      .type = loader->type, .rank = 2, .extents = {loader->rows, loader->widest.past - loader->first_column}};
  if (loading->options.columns) stored.extents[1] = loading->options.column_count;
  if (into && into->facts.rank == 1 && stored.extents[1] == 1) stored.rank = 1;
  if (loader->type != TYPE_DOUBLE) TRY(read_rows(loader));
  TRY(add_view(loading, NULL, &stored, &loader->view));
  loader->pieces = pieces_of(stored.rank, stored.extents, NULL, PIECE_BYTES / (int64_t)loader->type->size);
  if (!next_piece(&loader->pieces)) loader->view = NULL;
  TRY(read_rows(loader));
  if (loader->view) return FAIL_IO(loading->engine, "it changed while it was being read");
  return loader->table.header.cells ? add_names(loader) : OK;
}

static status check_options(kpl_engine *engine, const kpl_load_options *options, const kpl_type *type) {
  if (!is_number(type)) return REFUSE(engine, "a CSV file holds real numbers, not %s", type->name);
  if (!strchr(",;\t |", options->delimiter))
    return REFUSE(engine, "the delimiter must be a comma, a semicolon, a tab, a space or a bar");
  if (options->columns && (options->column_count < 1 || options->column_count > MOST_CHOSEN_COLUMNS))
    return REFUSE(engine, "choose 1 to %d columns, not %d", MOST_CHOSEN_COLUMNS, options->column_count);
  for (int n = 0; options->columns && n < options->column_count; n++)
    if (!options->columns[n] || !*options->columns[n]) return REFUSE(engine, "a chosen column has no name");
  if (!strchr(".,", options->decimal)) return REFUSE(engine, "the decimal mark must be a point or a comma");
  return (unsigned)options->header > KPL_HEADER_ABSENT ? REFUSE(engine, "the option header is unknown") : OK;
}

status load_csv(loading *loading) {
  kpl_engine *engine = loading->engine;
  const kpl_load_options *options = &loading->options;
  const kpl_type *type = options->type ? options->type : options->into ? options->into->facts.type : TYPE_DOUBLE;
  TRY(check_options(engine, options, type));
  csv_loader *loader = calloc(1, sizeof *loader);
  if (!loader) return NO_MEMORY_IN(engine);
  loader->loading = loading;
  loader->type = type;
  loader->reader.file = loading->file;
  loader->reader.at.line = 1;
  loader->first_column = INT64_MAX;
  loader->locale = newlocale(LC_ALL_MASK, "C", NULL);
  loader->buffer = malloc(PIECE_BYTES);
  status result = loader->locale && loader->buffer ? load(loader) : NO_MEMORY_IN(engine);
  if (loader->reader.failure) result = FAIL_IO(engine, "%s", strerror(loader->reader.failure));
  if (loader->locale) freelocale(loader->locale);
  free(loader->table.slots);
  free(loader->buffer);
  free(loader);
  return result;
}
