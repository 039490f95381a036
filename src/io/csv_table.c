// The table starts at the first line that some delimiter cuts into nothing but numbers. The last line of text above
// that is the header, if it fits the table, and all the others are a title. A line that might be a damaged row is never
// dropped or taken for names in silence.
#include "src/io/csv_table.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TITLE_LINES = 1000 };

void csv_count_cell(csv_row *row, const csv_reader *reader, cell_kind kind) {
  if (kind == CELL_TEXT && !row->texts++) row->first_text = row->cells;
  row->numbers += kind == CELL_NUMBER;
  row->spoiled += kind == CELL_TEXT && csv_is_spoiled_number(reader->cell);
  if (kind != CELL_EMPTY && !row->past) row->first = row->cells;
  row->cells++;
  if (kind != CELL_EMPTY) row->past = row->cells;
  row->flaw = reader->flaw;
}

status csv_refuse_cell(kpl_engine *engine, const csv_reader *reader, int64_t line, int64_t column) {
  if (reader->flaw) return FAIL_AT(engine, line, ", column %" PRId64 ": %s", column + 1, reader->flaw);
  return FAIL_AT(engine, line, ", column %" PRId64 ": \"%.60s\" is not a number", column + 1, reader->cell);
}

const char *csv_name(const csv_reader *reader) {
  return reader->cell + (reader->cell[0] == '\'' && csv_needs_apostrophe(reader->cell));
}

static csv_row survey(csv_reader *reader, csv_place start, char delimiter) {
  csv_row row = {.start = start};
  csv_number number;
  reader->at = start;
  reader->delimiter = delimiter;
  do {
    csv_next_cell(reader);
    csv_count_cell(&row, reader, csv_classify(reader->cell, &number));
  } while (!reader->row_has_ended);
  return row;
}

static status refuse_row(kpl_engine *engine, csv_reader *reader, csv_place start, char delimiter) {
  const csv_row row = survey(reader, start, delimiter);
  const int64_t column = row.flaw ? row.cells - 1 : row.first_text;
  reader->at = start;
  for (int64_t n = 0; n <= column; n++) csv_next_cell(reader);
  return csv_refuse_cell(engine, reader, start.line, column);
}

// What lies above the first row of numbers. A line of 0 means that there is none.
typedef struct preamble {
  csv_place text, comment; // the last of each
  csv_place earlier_text;
  csv_row suspect; // the first line that is most like a row, to blame if no table is found
  char suspect_delimiter;
} preamble;

// Whether the line at `start` is a row of numbers. If so, its delimiter is in the reader. If not, it is stepped over.
static bool try_line(csv_reader *reader, const char *delimiters, csv_place start, preamble *above, csv_row *row) {
  csv_place end = start;
  bool is_blank = false;
  for (const char *delimiter = delimiters; *delimiter; delimiter++) {
    *row = survey(reader, start, *delimiter);
    const bool is_clean = !row->flaw && !row->texts;
    if (is_clean && row->past && (row->cells > 1 || !delimiter[1])) return true;
    is_blank |= is_clean && !row->past;
    if (!row->flaw && reader->at.offset > end.offset) end = reader->at;
    if ((row->texts && row->numbers > above->suspect.numbers && *delimiter != ' ') ||
        (!above->suspect.start.line && (row->flaw || (row->texts && row->numbers)))) {
      above->suspect = *row;
      above->suspect_delimiter = *delimiter;
    }
  }
  if (!is_blank) {
    above->earlier_text = above->text;
    above->text = start;
  }
  if (end.offset > start.offset) reader->at = end;
  return false;
}

static status find_first_row(const loading *loading, csv_reader *reader, const char *delimiters, preamble *above,
                             csv_row *row) {
  for (int titles = 0; titles < MOST_TITLE_LINES && csv_peek(reader, 0) != EOF;) {
    const csv_place start = reader->at;
    if (csv_take_comment_mark(reader)) {
      above->comment = reader->at;
      csv_skip_line(reader);
    } else if (try_line(reader, delimiters, start, above, row)) {
      // The name of a lone column may have spaces.
      if (row->cells == 1 && delimiters[1]) reader->delimiter = loading->options.decimal == ',' ? ';' : ',';
      return OK;
    }
    titles += above->text.line == start.line;
  }
  kpl_engine *engine = loading->engine;
  if (!above->suspect.start.line) return FAIL_IO(engine, "it has no row of numbers");
  const status result = refuse_row(engine, reader, above->suspect.start, above->suspect_delimiter);
  if (above->suspect.flaw) return result;
  return FAIL(&engine->error, result, "%s; to leave out a column of text, name the others in the option columns",
              engine->error.message);
}

// Whether the row is one number with a decimal comma, as well as two without.
static bool may_be_one_number(csv_reader *reader, const csv_row *row) {
  csv_number number;
  reader->at = row->start;
  reader->delimiter = ';';
  csv_next_cell(reader);
  reader->delimiter = ',';
  return row->cells == 2 && row->numbers == 2 && csv_classify(reader->cell, &number) == CELL_NUMBER;
}

static status judge_header(const loading *loading, csv_reader *reader, const preamble *above, const csv_row *row,
                           csv_table *table) {
  kpl_engine *engine = loading->engine;
  const char delimiter = reader->delimiter;
  const csv_place start = above->text;
  const csv_row line = survey(reader, start, delimiter);
  if (line.flaw || loading->options.header == KPL_HEADER_ABSENT) return refuse_row(engine, reader, start, delimiter);
  const bool fits = line.cells >= row->past && row->cells >= line.past;
  const bool is_under_header =
      above->earlier_text.line && survey(reader, above->earlier_text, delimiter).past == row->past;
  if (line.numbers && fits && is_under_header && row->past > 1) return refuse_row(engine, reader, start, delimiter);
  const bool is_like_row = (line.numbers && (fits || line.first_text > line.first)) ||
                           (line.spoiled == line.texts && (line.past > 1 || row->past == 1));
  if (is_like_row && loading->options.header == KPL_HEADER_GUESS) {
    const status result = refuse_row(engine, reader, start, delimiter);
    return FAIL(&engine->error, result,
                "%s. If that line has the columns' names, give header = true; if it is a title, give skip = %" PRId64,
                engine->error.message, start.line);
  }
  const bool is_guessed = !loading->options.delimiter && !loading->options.decimal;
  if (line.cells == 1 && delimiter == ',' && is_guessed && may_be_one_number(reader, row))
    return FAIL_AT(engine, row->start.line, ": \"%.60s\" may be one number or two; give decimal = \",\" or \".\"",
                   reader->cell);
  if (delimiter == ' ' && !fits && !loading->options.delimiter) { // a space may be inside a cell, as in 1 000
    const int64_t names = survey(reader, start, '\t').cells;
    if (names > 1 && names < row->cells && survey(reader, row->start, '\t').cells == names)
      return refuse_row(engine, reader, row->start, '\t');
    reader->delimiter = delimiter;
  }
  const bool is_title = delimiter == ' ' ? !fits : line.past == 1 && row->past > 1;
  if (!is_title) table->header = line;
  return OK;
}

// A header may have a line of units under it. A title may have as many cells by chance, but it is prose: it has a space
// after its comma.
static void look_above_units(csv_reader *reader, csv_place start, csv_row *header) {
  const csv_row line = survey(reader, start, reader->delimiter);
  if (line.flaw || reader->at.offset != header->start.offset || reader->delimiter == ' ') return;
  reader->at = start;
  csv_next_cell(reader);
  if (line.texts > 1 && line.texts == line.cells && line.cells == header->cells && csv_peek(reader, 0) != ' ')
    *header = line;
}

// ---- Chosen columns ----

// Returns the first chosen name that the line lacks, or the number of names.
static int match_names(const kpl_load_options *options, csv_reader *reader, const csv_row *line, int *slots) {
  for (int64_t cell = 0; cell < line->cells; cell++) slots[cell] = -1;
  for (int n = 0; n < options->column_count; n++) {
    int64_t cell = 0;
    for (reader->at = line->start; cell < line->cells; cell++) {
      csv_next_cell(reader);
      if (slots[cell] < 0 && same_string(csv_name(reader), options->columns[n])) break;
    }
    if (cell == line->cells) return n;
    slots[cell] = n;
  }
  return options->column_count;
}

// A line that may be the header.
typedef struct candidate {
  csv_row line;
  char delimiter;
  int matched; // of the chosen names
  bool is_comment, fits;
} candidate;

static status try_names(const loading *loading, csv_reader *reader, csv_table *table, candidate *next) {
  next->line = survey(reader, next->line.start, next->delimiter);
  table->start = reader->at;
  free(table->slots);
  table->slots = malloc(next->line.cells * sizeof *table->slots);
  if (!table->slots) return NO_MEMORY_IN(loading->engine);
  next->matched = match_names(&loading->options, reader, &next->line, table->slots);
  return OK;
}

// Whether the header is as wide as the first line with a number, from `below` on.
static bool fits_rows(csv_reader *reader, const candidate *header, csv_place below) {
  reader->at = below;
  for (int lines = 0; lines < MOST_TITLE_LINES && csv_peek(reader, 0) != EOF; lines++) {
    const bool is_comment = csv_take_comment_mark(reader);
    const csv_row row = survey(reader, reader->at, header->delimiter);
    if (row.numbers && !is_comment) return header->line.cells >= row.past && row.cells >= header->line.past;
  }
  return false;
}

// A title or a remark may have all the names among its words. So the header is the last line with them all that fits
// the rows, and a comment only if no other will do.
static bool is_better(const candidate *next, const candidate *best) {
  return next->matched > best->matched || (next->fits && (!best->fits || best->is_comment || !next->is_comment));
}

static status find_names(const loading *loading, csv_reader *reader, const char *delimiters, csv_table *table,
                         candidate *best) {
  const int count = loading->options.column_count;
  for (int lines = 0; lines < MOST_TITLE_LINES && csv_peek(reader, 0) != EOF; lines++) {
    candidate next = {.is_comment = csv_take_comment_mark(reader)};
    const csv_place start = next.line.start = reader->at;
    for (const char *delimiter = delimiters; *delimiter && next.matched < count; delimiter++) {
      next.delimiter = *delimiter;
      TRY(try_names(loading, reader, table, &next));
      next.fits = next.matched == count && fits_rows(reader, &next, table->start);
      if (is_better(&next, best)) *best = next;
    }
    if (next.matched < count && best->matched == count && !next.is_comment) {
      const csv_row row = survey(reader, start, best->delimiter);
      if (row.numbers && row.cells >= best->line.past) break;
    }
    reader->at = start;
    csv_skip_line(reader);
  }
  return OK;
}

// The names may be among the lines that were skipped, which start at `top`.
static status find_columns(const loading *loading, csv_reader *reader, const char *delimiters, csv_place top,
                           csv_table *table) {
  const kpl_load_options *options = &loading->options;
  const csv_place after_skip = reader->at;
  candidate best = {0};
  TRY(find_names(loading, reader, delimiters, table, &best));
  reader->at = top;
  if (best.matched < options->column_count && options->skip) TRY(find_names(loading, reader, delimiters, table, &best));
  if (best.matched < options->column_count)
    return REFUSE(loading->engine, "it has no column '%s'", options->columns[best.matched]);
  TRY(try_names(loading, reader, table, &best));
  table->header = best.line;
  if (table->start.offset < after_skip.offset) table->start = after_skip;
  return OK;
}

status csv_find_table(const loading *loading, csv_reader *reader, csv_table *table) {
  kpl_engine *engine = loading->engine;
  const int first = csv_peek(reader, 0), second = csv_peek(reader, 1);
  if ((first == 0xff && second == 0xfe) || (first == 0xfe && second == 0xff))
    return FAIL_IO(engine, "it is in UTF-16; save it as UTF-8");
  if (first == 0xef && second == 0xbb && csv_peek(reader, 2) == 0xbf) reader->at.offset = 3;
  const csv_place top = reader->at;
  while (reader->at.line <= loading->options.skip && csv_peek(reader, 0) != EOF) csv_skip_line(reader);

  const char given[] = {loading->options.delimiter, '\0'};
  const char *delimiters = *given ? given : loading->options.decimal == ',' ? "\t;| " : "\t;|, ";
  if (loading->options.columns) return find_columns(loading, reader, delimiters, top, table);

  preamble above = {0};
  csv_row row = {0};
  TRY(find_first_row(loading, reader, delimiters, &above, &row));
  *table = (csv_table){.start = row.start};
  const csv_place after_row = reader->at;
  if (above.text.line) TRY(judge_header(loading, reader, &above, &row, table));
  if (table->header.cells && above.earlier_text.line) look_above_units(reader, above.earlier_text, &table->header);
  if (table->header.cells || loading->options.header == KPL_HEADER_ABSENT) return OK;
  if (loading->options.header == KPL_HEADER_PRESENT) {
    *table = (csv_table){.header = row, .start = after_row};
  } else if (above.comment.line == row.start.line - 1 && row.cells > 1) { // as NumPy's savetxt writes names
    const csv_row comment = survey(reader, above.comment, reader->delimiter);
    if (!comment.flaw && comment.texts == row.cells && comment.cells == row.cells) table->header = comment;
  }
  return OK;
}
