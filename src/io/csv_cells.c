#include "src/io/csv_cells.h"
#include "base/util.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

// ---- Cells ----

int csv_peek(csv_reader *reader, int ahead) {
  int64_t index = reader->at.offset + ahead - reader->buffer_offset;
  if (UNLIKELY(index < 0 || index >= reader->buffer_length)) {
    const ssize_t got = pread(reader->file, reader->buffer, sizeof reader->buffer, reader->at.offset);
    if (got < 0) reader->failure = errno;
    reader->buffer_offset = reader->at.offset;
    reader->buffer_length = max64(got, 0);
    index = ahead;
  }
  return index < reader->buffer_length ? (unsigned char)reader->buffer[index] : EOF;
}

// Any end of a line comes as one \n.
static int take(csv_reader *reader) {
  const int c = csv_peek(reader, 0);
  reader->at.offset += c != EOF;
  if (c != '\n' && c != '\r') return c;
  if (c == '\r' && csv_peek(reader, 0) == '\n') reader->at.offset++;
  reader->at.line++;
  return '\n';
}

static bool ends_line(int c) { return c == '\n' || c == '\r' || c == EOF; }
static bool is_space(int c) { return c == ' ' || c == '\t'; }

void csv_skip_line(csv_reader *reader) {
  while (!ends_line(take(reader))) continue;
}

static void skip_padding(csv_reader *reader) {
  for (int c; is_space(c = csv_peek(reader, 0)) && (c != '\t' || reader->delimiter != '\t');) reader->at.offset++;
}

// A spreadsheet's errors are cells, and not comments.
static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};

static bool is_at_spreadsheet_error(csv_reader *reader) {
  for (int n = 0; n < COUNT_OF(errors); n++) {
    int length = 0;
    while (errors[n][length] && csv_peek(reader, length) == errors[n][length]) length++;
    if (!errors[n][length]) return true;
  }
  return false;
}

bool csv_take_comment_mark(csv_reader *reader) {
  int indent = 0;
  while (indent < MAX_CELL_BYTES && is_space(csv_peek(reader, indent))) indent++;
  const int c = csv_peek(reader, indent);
  const bool is_doubled = c == '/' && csv_peek(reader, indent + 1) == '/';
  if (c != '#' && c != '%' && c != '!' && !is_doubled) return false;
  reader->at.offset += indent;
  if (is_at_spreadsheet_error(reader)) {
    reader->at.offset -= indent;
    return false;
  }
  reader->at.offset += 1 + is_doubled;
  return true;
}

static void append(csv_reader *reader, int *length, int c) {
  if (c == '\0') reader->flaw = "it holds a zero byte, so this is not a text file";
  if (*length < MAX_CELL_BYTES)
    reader->cell[(*length)++] = (char)c;
  else if (!reader->flaw)
    reader->flaw = "the cell is too long, or its quote is not closed";
}

static void read_quoted(csv_reader *reader, int *length) {
  take(reader);
  while (!reader->flaw) {
    const int c = take(reader);
    if (c == '"' && csv_peek(reader, 0) != '"') return;
    if (c == EOF) reader->flaw = "its quote is not closed";
    append(reader, length, c == '"' ? take(reader) : c);
  }
}

// A comment may follow the cells of a line, with a blank on each side of its #.
static bool is_at_end_of_row(csv_reader *reader, bool follows_blank) {
  const int c = csv_peek(reader, 0);
  return ends_line(c) || (c == '#' && follows_blank && is_space(csv_peek(reader, 1)));
}

void csv_next_cell(csv_reader *reader) {
  const bool by_blanks = reader->delimiter == ' ';
  int length = 0;
  reader->flaw = NULL;
  skip_padding(reader);
  if (csv_peek(reader, 0) == '"') read_quoted(reader, &length);
  const int quoted = length;
  bool follows_blank = false;
  while (!reader->flaw && !is_at_end_of_row(reader, follows_blank)) {
    const int c = csv_peek(reader, 0);
    if (by_blanks ? is_space(c) : c == reader->delimiter) break;
    follows_blank = is_space(c);
    append(reader, &length, take(reader));
  }
  while (length > quoted && is_space(reader->cell[length - 1])) length--;
  reader->cell[length] = '\0';
  if (by_blanks) skip_padding(reader);
  reader->row_has_ended = reader->flaw || is_at_end_of_row(reader, follows_blank || by_blanks);
  if (reader->row_has_ended)
    csv_skip_line(reader);
  else if (!by_blanks)
    take(reader);
}

// ---- Numbers ----

static int copy_digits(const char **from, char **to) {
  int count = 0;
  for (; is_digit(**from); count++) *(*to)++ = *(*from)++;
  return count;
}

// Fortran writes D for E, and no letter at all before an exponent of three digits.
static bool copy_exponent(const char *from, char *to, bool has_mark) {
  const bool has_letter = *from && strchr("eEdD", *from);
  from += has_letter;
  *to++ = 'e';
  const bool has_sign = *from == '+' || *from == '-';
  if (has_sign) *to++ = *from++;
  const int digits = copy_digits(&from, &to);
  *to = '\0';
  return !*from && (has_letter ? digits > 0 : has_mark && has_sign && digits == 3);
}

static cell_kind classify_word(const char *word, char *to) {
  static const struct {
    const char *word, *spelling;
    cell_kind kind;
  } words[] = {{"nan", "nan", CELL_NUMBER},  {"inf", "inf", CELL_NUMBER},   {"infinity", "inf", CELL_NUMBER},
               {"true", "1", CELL_NUMBER},   {"false", "0", CELL_NUMBER},   {"na", "nan", CELL_MISSING},
               {"n/a", "nan", CELL_MISSING}, {"#n/a", "nan", CELL_MISSING}, {"null", "nan", CELL_MISSING}};
  for (int n = 0; n < COUNT_OF(words); n++)
    if (strcasecmp(word, words[n].word) == 0 && !same_string(word, "Na")) { // which is sodium
      memcpy(to, words[n].spelling, strlen(words[n].spelling) + 1);
      return words[n].kind;
    }
  return CELL_TEXT;
}

cell_kind csv_classify(const char *cell, csv_number *number) {
  static const char minus[] = "\u2212";
  char *to = number->spelling;
  number->mark = 0;
  number->is_doubtful = false;
  while (is_space(*cell)) cell++;
  if (!*cell) {
    memcpy(to, "nan", sizeof "nan");
    return CELL_EMPTY;
  }
  if (*cell == '-' || starts_with(cell, minus)) *to++ = '-';
  cell += starts_with(cell, minus) ? strlen(minus) : *cell == '-' || *cell == '+';
  if (is_letter(*cell) || *cell == '#') return classify_word(cell, to);
  const bool starts_with_zero = *cell == '0';
  const int whole = copy_digits(&cell, &to);
  if (*cell == '.' || *cell == ',') {
    number->mark = *cell++;
    *to++ = '.';
  }
  const int fraction = copy_digits(&cell, &to);
  *to = '\0';
  if (whole + fraction == 0) return CELL_TEXT;
  if (cell[strspn(cell, " \t")]) return copy_exponent(cell, to, number->mark) ? CELL_NUMBER : CELL_TEXT;
  number->is_doubtful = fraction == 3 && whole >= 1 && whole <= 3 && !starts_with_zero;
  return CELL_NUMBER;
}

bool csv_is_spoiled_number(const char *cell) {
  for (int n = 0; n < COUNT_OF(errors); n++)
    if (same_string(cell, errors[n])) return true;
  if (*cell == '*') return !cell[strspn(cell, "*")];
  const bool is_bound = *cell == '<' || *cell == '>';
  cell += is_bound;
  cell += *cell == '-' || *cell == '+';
  const size_t whole = strspn(cell, "0123456789");
  return whole && (is_bound || ((cell[whole] == '.' || cell[whole] == ',') && is_digit(cell[whole + 1])));
}

bool csv_needs_apostrophe(const char *name) {
  csv_number number;
  name += strspn(name, "'");
  const char first = name[strspn(name, " ")];
  return (first && strchr("=+-@\t\r\n", first)) || csv_classify(name, &number) != CELL_TEXT ||
         csv_is_spoiled_number(name);
}
