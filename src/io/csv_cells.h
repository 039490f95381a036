// Cuts a CSV file into rows and cells, and reads a cell as a number. Only one cell is in memory at a time.
#ifndef KPL_SRC_IO_CSV_CELLS_H
#define KPL_SRC_IO_CSV_CELLS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_CELL_BYTES = 4095 };

typedef struct csv_place {
  int64_t offset, line;
} csv_place;

typedef struct csv_reader {
  int file, failure; // an errno
  csv_place at;
  char delimiter;     // a space stands for any run of spaces and tabs
  bool row_has_ended; // with the latest cell
  const char *flaw;   // of the latest cell, or NULL
  char cell[MAX_CELL_BYTES + 1];
  int64_t buffer_offset, buffer_length;
  char buffer[1 << 16];
} csv_reader;

// The byte so far ahead, or EOF.
int csv_peek(csv_reader *reader, int ahead);
void csv_skip_line(csv_reader *reader);
// At the start of a line: if it is a comment, steps over the mark and returns true.
bool csv_take_comment_mark(csv_reader *reader);
// Without its quotes, or the blanks around it.
void csv_next_cell(csv_reader *reader);

typedef enum cell_kind { CELL_EMPTY, CELL_MISSING, CELL_NUMBER, CELL_TEXT } cell_kind;

typedef struct csv_number {
  char mark;                         // its decimal point or comma, or 0
  bool is_doubtful;                  // as in 1,234: the mark could also set off thousands
  char spelling[MAX_CELL_BYTES + 2]; // as C has it
} csv_number;

// `number` is filled in for all but text. What is empty or missing is "nan".
cell_kind csv_classify(const char *cell, csv_number *number);
// Whether text stands for a number, as #DIV/0!, Fortran's *****, <0.01 and 1.5V do.
bool csv_is_spoiled_number(const char *cell);
// Whether a column's name needs a ' in front, lest it be taken for a formula or a number.
bool csv_needs_apostrophe(const char *name);

#endif
