// One array in NumPy's .npy format, whether it is a file or a member of an archive.
#ifndef KPL_SRC_IO_NPY_H
#define KPL_SRC_IO_NPY_H

#include "src/io/io.h"
#include "src/io/npy_header.h"

// Starts as all zeros, and is given back with npy_close.
typedef struct npy_array {
  npy_header header;
  kpl_view *view; // transposed, if need be, so that the file has it in row-major order
  pieces pieces;
  char *ours, *stored; // a piece in our form and in the file's: one buffer, or the view's own memory, if those agree
  char *buffers;
  text head; // the bytes before the elements
} npy_array;

void npy_close(npy_array *array);

// Fills in `head`.
status npy_start_encoding(kpl_engine *engine, kpl_view *view, npy_array *array);
// The next run of elements, which lasts until the next call. At the end `*count` is 0.
status npy_encode(npy_array *array, const char **bytes, size_t *count);

typedef struct byte_source {
  kpl_engine *engine;
  void *from;
  // `*got` is less than `count` only at the end.
  status (*read)(const struct byte_source *source, void *bytes, size_t count, size_t *got);
  int64_t left; // the bytes that it should still hold, or INT64_MAX if that is not known
} byte_source;

// Adds the array to the contents. `name` may be NULL.
status npy_decode(loading *loading, const char *name, byte_source *source);

#endif
