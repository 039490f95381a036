// Cuts an array into boxes that are small enough to pass through a buffer.
#ifndef KPL_SRC_IO_PIECES_H
#define KPL_SRC_IO_PIECES_H

#include "src/data/view.h"

enum { PIECE_BYTES = 2 << 20 };

typedef struct pieces {
  int rank;
  int64_t extents[MAX_RANK], box[MAX_RANK], capacity; // the whole; and the largest piece, with its size
  int64_t start[MAX_RANK], count[MAX_RANK], size;     // the present piece, from 0; its size is 0 before the first
} pieces;

// Pieces of at most `limit` elements, in row-major order. With a `grain`, each is whole boxes of that shape, and at
// least one.
pieces pieces_of(int rank, const int64_t *extents, const int64_t *grain, int64_t limit);
// False after the last.
bool next_piece(pieces *pieces);
// Between the present piece of a view and a packed, row-major buffer.
status piece_read(const pieces *pieces, kpl_view *view, void *buffer);
status piece_write(const pieces *pieces, kpl_view *view, const void *buffer);

// Whether the view's memory is itself such a buffer.
static inline bool is_packed_on_host(const kpl_view_facts *facts) {
  return facts->layout == KPL_LAYOUT_RIGHT && facts->contiguous && facts->memory != KPL_MEMORY_DEVICE;
}

// A file's bool may be any byte, but C's must be 0 or 1.
void mend_bools(const kpl_type *type, char *elements, int64_t count);

#endif
