// Finds the table in a CSV file: its delimiter, its header, and its first row of numbers.
#ifndef KPL_SRC_IO_CSV_TABLE_H
#define KPL_SRC_IO_CSV_TABLE_H

#include "src/io/csv_cells.h"
#include "src/io/io.h"

#include <inttypes.h>

// What one row holds. Columns count from 0.
typedef struct csv_row {
  csv_place start;
  int64_t cells, first, past; // those from `first` up to `past` hold all that is not empty
  int64_t numbers, texts, first_text;
  int64_t spoiled; // the texts that stand for numbers
  const char *flaw;
} csv_row;

typedef struct csv_table {
  csv_row header; // with no cells, if there is none
  csv_place start;
  int *slots; // if columns are chosen: for each cell of the header, its place among those, or -1. The caller frees it
} csv_table;

// Leaves the delimiter in the reader.
status csv_find_table(const loading *loading, csv_reader *reader, csv_table *table);
// The latest cell as a column's name.
const char *csv_name(const csv_reader *reader);
// Adds the reader's latest cell to a row.
void csv_count_cell(csv_row *row, const csv_reader *reader, cell_kind kind);

// The format starts with what follows the line's number.
#define FAIL_AT(engine, line, format, ...) FAIL_IO(engine, "line %" PRId64 format, line, __VA_ARGS__)
// For the reader's latest cell, which is flawed or is text.
status csv_refuse_cell(kpl_engine *engine, const csv_reader *reader, int64_t line, int64_t column);

#endif
