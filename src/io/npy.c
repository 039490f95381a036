// Saves and loads views as NumPy's .npy files. What cannot go straight between the file and the view's memory passes
// through a small buffer, one piece at a time.
#include "src/io/npy.h"

#include <inttypes.h>
#include <stdlib.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, HEADER_ALIGNMENT = 64 };

// Version 1 has two bytes for the header's length, and later ones four. Only version 3 is in UTF-8.
static int length_bytes(int version) { return version == 1 ? 2 : 4; }

// ---- Elements ----

// A file's bool may be any byte, but C's must be 0 or 1.
static bool is_stored_as_ours(const npy_header *header, bool saving) {
  size_t bytes = 0;
  FOR_EACH (number, header->numbers) {
    if (number->swapped || (number->is_bool && !saving)) return false;
    bytes += number->size;
  }
  return bytes == header->stored_size && bytes == header->type->size;
}

static void convert(const npy_array *array, bool saving) {
  const npy_header *header = &array->header;
  for (int64_t n = 0; n < array->pieces.size; n++)
    FOR_EACH (number, header->numbers) {
      char *ours = array->ours + n * header->type->size + number->in_memory;
      char *stored = array->stored + n * header->stored_size + number->in_file;
      char *to = saving ? stored : ours;
      const char *from = saving ? ours : stored;
      const int flip = number->swapped ? number->size - 1 : 0;
      for (int byte = 0; byte < number->size; byte++) to[byte] = from[byte ^ flip];
      if (number->is_bool) *to = (char)(*to != 0);
    }
}

static status cut_into_pieces(kpl_engine *engine, npy_array *array, kpl_view *view, bool saving) {
  if (array->header.fortran_order) {
    TRY(kpl_view_transpose(engine, view, NULL, 0, &array->view));
  } else {
    kpl_retain(view);
    array->view = view;
  }
  const kpl_view_facts *facts = &array->view->facts;
  const bool same = is_stored_as_ours(&array->header, saving);
  if (same && is_packed_on_host(facts)) {
    array->pieces = pieces_of(facts->rank, facts->extents, NULL, facts->size);
    array->ours = array->stored = facts->data;
    return saving ? view_wait(engine, view) : kpl_view_wait(engine, view);
  }
  const int64_t size = (int64_t)facts->type->size, each = same ? size : size + (int64_t)array->header.stored_size;
  array->pieces = pieces_of(facts->rank, facts->extents, NULL, PIECE_BYTES / each);
  array->ours = array->buffers = calloc(array->pieces.capacity, each); // zeroed, for the padding of structs
  if (!array->buffers) return NO_MEMORY_IN(engine);
  array->stored = array->ours + (same ? 0 : array->pieces.capacity * size);
  return OK;
}

void npy_close(npy_array *array) {
  arena_free(&array->header.arena);
  kpl_release(array->view);
  free(array->buffers);
  text_free(&array->head);
  *array = (npy_array){0};
}

// ---- Saving ----

static status make_head(kpl_engine *engine, npy_array *array, text *dictionary) {
  npy_format(&array->header, dictionary);
  bool is_ascii = true;
  for (size_t n = 0; n < dictionary->length; n++) is_ascii &= !(dictionary->data[n] & 0x80);
  const int version = !is_ascii ? 3 : dictionary->length + HEADER_ALIGNMENT < UINT16_MAX ? 1 : 2;
  const int start = MAGIC_BYTES + 2 + length_bytes(version);
  text_printf(dictionary, "%*s\n", (int)(HEADER_ALIGNMENT - (start + dictionary->length + 1) % HEADER_ALIGNMENT), "");
  if (dictionary->failed) return NO_MEMORY_IN(engine);
  const size_t length = dictionary->length;
  if (length > MAX_NPY_HEADER_BYTES)
    return REFUSE(engine, "its header would be over the limit of %s", phrase_of_bytes(MAX_NPY_HEADER_BYTES).text);
  // This finds where each number goes, and shows that the file can be loaded.
  TRY(npy_parse(engine, dictionary->data, &array->header));
  unsigned char lead[] = {[MAGIC_BYTES] = version, 0, length, length >> 8, length >> 16, length >> 24};
  memcpy(lead, magic, MAGIC_BYTES);
  text_append(&array->head, lead, start);
  text_append(&array->head, dictionary->data, length);
  return array->head.failed ? NO_MEMORY_IN(engine) : OK;
}

status npy_start_encoding(kpl_engine *engine, kpl_view *view, npy_array *array) {
  const kpl_view_facts *facts = &view->facts;
  if (facts->type->kind == KPL_ARRAY) return REFUSE(engine, "its elements are arrays");
  array->header = (npy_header){
      .type = facts->type, .fortran_order = facts->layout == KPL_LAYOUT_LEFT && facts->rank > 1, .rank = facts->rank};
  memcpy(array->header.extents, facts->extents, sizeof facts->extents);
  text dictionary = {0};
  const status result = make_head(engine, array, &dictionary);
  text_free(&dictionary);
  return result == OK ? cut_into_pieces(engine, array, view, true) : result;
}

status npy_encode(npy_array *array, const char **bytes, size_t *count) {
  *count = 0;
  if (!next_piece(&array->pieces)) return OK;
  if (array->buffers) TRY(piece_read(&array->pieces, array->view, array->ours));
  if (array->ours != array->stored) convert(array, true);
  *bytes = array->stored;
  *count = array->pieces.size * array->header.stored_size;
  return OK;
}

static status write_npy(kpl_engine *engine, draft *draft, const void *view) {
  npy_array array = {0};
  status result = npy_start_encoding(engine, (kpl_view *)view, &array);
  const char *bytes = array.head.data;
  for (size_t count = array.head.length; result == OK && count;) {
    result = write_bytes(engine, draft, bytes, count);
    if (result == OK) result = npy_encode(&array, &bytes, &count);
  }
  npy_close(&array);
  return result;
}

static void warn_of_extension(kpl_engine *engine, const char *path) {
  static const char *const others[][2] = {{".h5", "save_hdf5"}, {".hdf5", "save_hdf5"}, {".npz", "save_npz"},
                                          {".vti", "save_vtk"}, {".vtp", "save_vtk"},   {".vtk", "save_vtk"},
                                          {".csv", "save_csv"}, {".png", "save_png"}};
  for (int n = 0; n < COUNT_OF(others); n++)
    if (has_extension(path, others[n][0]))
      engine_warn(engine, "save writes NumPy's .npy format, whatever the name; for a %s file, call %s", others[n][0],
                  others[n][1]);
}

kpl_status kpl_save(kpl_engine *engine, const char *path, kpl_view *view) {
  if (!path || !*path || !view) return REFUSE(engine, "saving needs a path and a view");
  TRY(save_file(engine, path, view, write_npy, view));
  warn_of_extension(engine, path);
  return OK;
}

// ---- Loading ----

static status read_some(byte_source *source, void *bytes, size_t count, size_t *got) {
  TRY(source->read(source, bytes, count, got));
  source->left -= (int64_t)*got;
  return OK;
}

static status read_exactly(byte_source *source, void *bytes, size_t count) {
  size_t got;
  TRY(read_some(source, bytes, count, &got));
  return got == count ? OK : FAIL_IO(source->engine, "the file is truncated");
}

static status read_header(byte_source *source, npy_header *header) {
  kpl_engine *engine = source->engine;
  unsigned char lead[MAGIC_BYTES + 2 + 4] = {0}, *version = lead + MAGIC_BYTES, *bytes = version + 2;
  size_t got;
  TRY(read_some(source, lead, MAGIC_BYTES, &got));
  if (got == 0) return FAIL_IO(engine, "the file is empty or truncated");
  if (memcmp(lead, magic, got) != 0)
    return FAIL_IO(engine, "it is not a .npy file%s",
                   memcmp(lead, "PK", 2) == 0        ? ", but an archive such as .npz; call load_npz"
                   : memcmp(lead, "\x89HDF", 4) == 0 ? ", but an HDF5 file; call load_hdf5"
                                                     : "");
  TRY(read_exactly(source, version, 2));
  if (version[0] < 1 || version[0] > 3 || version[1])
    return FAIL_IO(engine, "its format version is %d.%d, and only 1.0, 2.0 and 3.0 are known", version[0], version[1]);
  TRY(read_exactly(source, bytes, length_bytes(version[0])));
  const uint32_t length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
  if (length > MAX_NPY_HEADER_BYTES)
    return FAIL_IO(engine, "its header of %" PRIu32 " bytes is over the limit of %s", length,
                   phrase_of_bytes(MAX_NPY_HEADER_BYTES).text);
  char *dictionary = calloc(length + 1, 1);
  status result = dictionary ? read_exactly(source, dictionary, length) : NO_MEMORY_IN(engine);
  if (result == OK) result = npy_parse(engine, dictionary, header);
  free(dictionary);
  return result;
}

static status decode(loading *loading, const char *name, byte_source *source, npy_array *array) {
  const npy_header *header = &array->header;
  TRY(read_header(source, &array->header));
  TRY(check_length(loading->engine, header->rank, header->extents, header->stored_size, source->left));
  kpl_view_facts stored = {.type = header->type,
                           .layout = header->fortran_order ? KPL_LAYOUT_LEFT : KPL_LAYOUT_DEFAULT,
                           .rank = header->rank};
  memcpy(stored.extents, header->extents, sizeof stored.extents);
  kpl_view *view;
  TRY(add_view(loading, name, &stored, &view));
  TRY(cut_into_pieces(loading->engine, array, view, false));
  while (next_piece(&array->pieces)) {
    TRY(read_exactly(source, array->stored, array->pieces.size * header->stored_size));
    if (array->ours != array->stored) convert(array, false);
    if (array->buffers) TRY(piece_write(&array->pieces, array->view, array->ours));
  }
  return OK;
}

status npy_decode(loading *loading, const char *name, byte_source *source) {
  npy_array array = {0};
  const status result = decode(loading, name, source, &array);
  npy_close(&array);
  return result;
}

static status read_from_file(const byte_source *source, void *bytes, size_t count, size_t *got) {
  const ssize_t done = read_all(*(const int *)source->from, bytes, count);
  *got = done;
  return done < 0 ? FAIL_BY_ERRNO(source->engine) : OK;
}

status load_npy(loading *loading) {
  const int64_t length = loading->length < 0 ? INT64_MAX : loading->length;
  return npy_decode(loading, NULL, &(byte_source){loading->engine, &loading->file, read_from_file, length});
}
