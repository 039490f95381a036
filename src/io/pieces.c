#include "src/io/pieces.h"

pieces pieces_of(int rank, const int64_t *extents, const int64_t *grain, int64_t limit) {
  pieces made = {.rank = rank, .capacity = 1};
  for (int d = 0; d < rank; d++) {
    made.extents[d] = extents[d];
    made.box[d] = clamp64(grain ? grain[d] : 1, 1, max64(extents[d], 1));
    made.capacity *= made.box[d];
  }
  for (int d = rank - 1; d >= 0; d--) {
    const int64_t others = made.capacity / made.box[d];
    made.box[d] = min64(made.box[d] * max64(limit / made.capacity, 1), max64(extents[d], 1));
    made.capacity = others * made.box[d];
  }
  return made;
}

bool next_piece(pieces *pieces) {
  if (pieces->size) {
    int d = pieces->rank - 1;
    while (d >= 0 && pieces->start[d] + pieces->box[d] >= pieces->extents[d]) d--;
    if (d < 0) return false;
    pieces->start[d] += pieces->box[d];
    while (++d < pieces->rank) pieces->start[d] = 0;
  }
  pieces->size = 1;
  for (int d = 0; d < pieces->rank; d++) {
    pieces->count[d] = min64(pieces->box[d], pieces->extents[d] - pieces->start[d]);
    pieces->size *= pieces->count[d];
  }
  return pieces->size > 0;
}

static status move_piece(const pieces *pieces, kpl_view *view, void *buffer, bool writing) {
  kpl_engine *engine = view->object.engine;
  kpl_view_facts shape = view->facts;
  for (int d = 0; d < shape.rank; d++) {
    shape.data = (char *)shape.data + pieces->start[d] * shape.strides[d] * (int64_t)shape.type->size;
    shape.extents[d] = pieces->count[d];
  }
  kpl_view *part;
  TRY(view_over(view->allocation, &shape, &part));
  const status result = writing ? kpl_view_write(engine, part, buffer) : kpl_view_read(engine, part, buffer);
  kpl_release(part);
  return result;
}

status piece_read(const pieces *pieces, kpl_view *view, void *buffer) {
  return move_piece(pieces, view, buffer, false);
}

status piece_write(const pieces *pieces, kpl_view *view, const void *buffer) {
  return move_piece(pieces, view, (void *)buffer, true);
}

static void mend_part(const kpl_type *type, char *first, int64_t count, size_t step) {
  if (type->kind == KPL_BOOL)
    for (int64_t n = 0; n < count; n++) first[n * step] = (char)(first[n * step] != 0);
  for (int64_t n = 0; n < type->count; n++)
    if (type->element)
      mend_part(type->element, first + n * type->element->size, count, step);
    else
      mend_part(type->fields[n].type, first + type->fields[n].offset, count, step);
}

void mend_bools(const kpl_type *type, char *elements, int64_t count) { mend_part(type, elements, count, type->size); }
