// Loads bare binary: elements as they lie in this machine's memory.
#include "src/io/io.h"

#include <stdlib.h>
#include <unistd.h>

static status read_elements(const loading *loading, kpl_view *view) {
  kpl_engine *engine = loading->engine;
  const kpl_type *type = view->facts.type;
  pieces pieces = pieces_of(view->facts.rank, view->facts.extents, NULL, PIECE_BYTES / (int64_t)type->size);
  char *buffer = malloc(pieces.capacity * type->size);
  status result = buffer ? OK : NO_MEMORY_IN(engine);
  while (result == OK && next_piece(&pieces)) {
    const size_t bytes = pieces.size * type->size;
    const ssize_t got = read_all(loading->file, buffer, bytes);
    if (got != (ssize_t)bytes) result = got < 0 ? FAIL_BY_ERRNO(engine) : FAIL_IO(engine, "the file is truncated");
    if (result == OK) mend_bools(type, buffer, pieces.size);
    if (result == OK) result = piece_write(&pieces, view, buffer);
  }
  free(buffer);
  return result;
}

status load_raw(loading *loading) {
  kpl_engine *engine = loading->engine;
  const kpl_load_options *options = &loading->options;
  TRY(shape_check(engine, loading->path, options->type, options->rank, options->extents));
  TRY(check_length(engine, options->rank, options->extents, options->type->size,
                   max64(loading->length - options->skip, 0)));
  if (lseek(loading->file, options->skip, SEEK_SET) < 0) return FAIL_BY_ERRNO(engine);
  kpl_view_facts stored = {.type = options->type, .rank = options->rank};
  memcpy(stored.extents, options->extents, sizeof stored.extents);
  kpl_view *view, *reversed;
  TRY(add_view(loading, NULL, &stored, &view));
  if (loading->view_options.layout != KPL_LAYOUT_LEFT) return read_elements(loading, view);
  TRY(kpl_view_transpose(engine, view, NULL, 0, &reversed));
  const status result = read_elements(loading, reversed);
  kpl_release(reversed);
  return result;
}
