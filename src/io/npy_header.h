// The header of NumPy's .npy format: what kind of array follows it, and how each element is stored.
#ifndef KPL_SRC_IO_NPY_HEADER_H
#define KPL_SRC_IO_NPY_HEADER_H

#include "base/arena.h"
#include "src/engine.h"

enum { MAX_NPY_HEADER_BYTES = 1 << 20 };

// One number of an element. A file may pad a struct in another way than we do, or not at all.
typedef struct npy_number {
  uint32_t in_file, in_memory; // offsets
  uint8_t size;
  bool swapped, is_bool;
} npy_number;

// Starts as all zeros, and is given back with arena_free(&arena).
typedef struct npy_header {
  const kpl_type *type;
  size_t stored_size;        // of an element
  ARRAY(npy_number) numbers; // in the sequence of the file
  arena arena;
  bool fortran_order;
  int rank;
  int64_t extents[KPL_MAX_RANK];
} npy_header;

// Reads the header's Python dictionary.
status npy_parse(kpl_engine *engine, const char *dictionary, npy_header *header);
// Appends the dictionary for a header's type, order and shape. Structs are packed.
void npy_format(const npy_header *header, text *dictionary);

#endif
