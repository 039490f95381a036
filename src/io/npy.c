// Saves and loads views as NumPy's .npy files. What cannot go straight between the file and the view's memory passes
// through a small buffer, one piece at a time.
#include "base/files.h"
#include "src/data/view.h"
#include "src/io/npy_header.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, HEADER_ALIGNMENT = 64, PIECE_BYTES = 2 << 20 };

typedef struct stream {
  kpl_engine *engine;
  int file;
  bool saving;
  npy_header header;
  char *ours, *stored; // a piece in our form and in the file's: one buffer, if those are the same
} stream;

#define FAIL_IO(stream, ...) FAIL(&(stream)->engine->error, IO_FAILED, __VA_ARGS__)

static status system_failure(const stream *stream) { return FAIL_IO(stream, "%s", strerror(errno)); }

static status move_bytes(const stream *stream, void *bytes, size_t count) {
  if (stream->saving) return write_all(stream->file, bytes, count) ? OK : system_failure(stream);
  const ssize_t got = read_all(stream->file, bytes, count);
  if (got < 0) return system_failure(stream);
  return (size_t)got == count ? OK : FAIL_IO(stream, "the file is truncated");
}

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

static void convert(const stream *stream, int64_t count) {
  const npy_header *header = &stream->header;
  for (int64_t n = 0; n < count; n++)
    FOR_EACH (number, header->numbers) {
      char *ours = stream->ours + n * header->type->size + number->in_memory;
      char *stored = stream->stored + n * header->stored_size + number->in_file;
      char *to = stream->saving ? stored : ours;
      const char *from = stream->saving ? ours : stored;
      const int flip = number->swapped ? number->size - 1 : 0;
      for (int byte = 0; byte < number->size; byte++) to[byte] = from[byte ^ flip];
      if (number->is_bool) *to = (char)(*to != 0);
    }
}

static status move_piece(const stream *stream, kpl_view *piece) {
  const int64_t count = kpl_view_describe(piece)->size;
  const bool differs = stream->ours != stream->stored;
  if (stream->saving) TRY(kpl_view_read(stream->engine, piece, stream->ours));
  if (stream->saving && differs) convert(stream, count);
  TRY(move_bytes(stream, stream->stored, count * stream->header.stored_size));
  if (stream->saving) return OK;
  if (differs) convert(stream, count);
  return kpl_view_write(stream->engine, piece, stream->ours);
}

// In row-major order, at most `limit` elements at a time.
static status move_pieces(const stream *stream, kpl_view *view, int64_t limit) {
  const kpl_view_facts *facts = kpl_view_describe(view);
  if (facts->size <= limit) return move_piece(stream, view);
  const int64_t rows = limit / (facts->size / facts->extents[0]), end = facts->begins[0] + facts->extents[0];
  for (int64_t row = facts->begins[0], next; row < end; row = next) {
    next = row + clamp64(rows, 1, end - row);
    const kpl_pick picks[KPL_MAX_RANK] = {{rows ? KPL_PICK_RANGE : KPL_PICK_INDEX, row, next, 1}};
    kpl_view *part;
    TRY(kpl_view_sub(stream->engine, view, picks, facts->rank, &part));
    const status result = move_pieces(stream, part, limit);
    kpl_release(part);
    TRY(result);
  }
  return OK;
}

static status move_in_row_order(stream *stream, kpl_view *view) {
  const kpl_view_facts *facts = kpl_view_describe(view);
  const size_t size = facts->type->size, stored_size = stream->header.stored_size;
  const bool same = is_stored_as_ours(&stream->header, stream->saving);
  if (facts->size == 0) return OK;
  if (same && facts->layout == KPL_LAYOUT_RIGHT && facts->contiguous && facts->memory != KPL_MEMORY_DEVICE) {
    TRY(stream->saving ? view_wait(stream->engine, view) : kpl_view_wait(stream->engine, view));
    return move_bytes(stream, facts->data, facts->size * size);
  }
  const int64_t each = max64(same ? size : size + stored_size, 1), limit = clamp64(PIECE_BYTES / each, 1, facts->size);
  stream->ours = calloc(limit, each); // zeroed, for the padding of structs
  if (!stream->ours) return NO_MEMORY_IN(stream->engine);
  stream->stored = stream->ours + (same ? 0 : limit * size);
  const status result = move_pieces(stream, view, limit);
  free(stream->ours);
  return result;
}

static status move_elements(stream *stream, kpl_view *view) {
  if (!stream->header.fortran_order) return move_in_row_order(stream, view);
  kpl_view *reversed;
  TRY(kpl_view_transpose(stream->engine, view, NULL, 0, &reversed));
  const status result = move_in_row_order(stream, reversed);
  kpl_release(reversed);
  return result;
}

// ---- Saving ----

// Version 1 has two bytes for the header's length, and later ones four. Only version 3 is in UTF-8.
static int length_bytes(int version) { return version == 1 ? 2 : 4; }

static status write_header(stream *stream, text *dictionary) {
  npy_format(&stream->header, dictionary);
  bool is_ascii = true;
  for (size_t n = 0; n < dictionary->length; n++) is_ascii &= !(dictionary->data[n] & 0x80);
  const int version = !is_ascii ? 3 : dictionary->length + HEADER_ALIGNMENT < UINT16_MAX ? 1 : 2;
  const int start = MAGIC_BYTES + 2 + length_bytes(version);
  text_printf(dictionary, "%*s\n", (int)(HEADER_ALIGNMENT - (start + dictionary->length + 1) % HEADER_ALIGNMENT), "");
  if (dictionary->failed) return NO_MEMORY_IN(stream->engine);
  const size_t length = dictionary->length;
  if (length > MAX_NPY_HEADER_BYTES)
    return REFUSE(stream->engine, "its header would be over the limit of %s",
                  phrase_of_bytes(MAX_NPY_HEADER_BYTES).text);
  // This finds where each number goes, and shows that the file can be loaded.
  TRY(npy_parse(stream->engine, dictionary->data, &stream->header));
  unsigned char lead[] = {[MAGIC_BYTES] = version, 0, length, length >> 8, length >> 16, length >> 24};
  memcpy(lead, magic, MAGIC_BYTES);
  TRY(move_bytes(stream, lead, start));
  return move_bytes(stream, dictionary->data, length);
}

static status save(stream *stream, const char *path, kpl_view *view) {
  const kpl_view_facts *facts = kpl_view_describe(view);
  if (facts->type->kind == KPL_ARRAY) return REFUSE(stream->engine, "its elements are arrays");
  stream->header = (npy_header){
      .type = facts->type, .fortran_order = facts->layout == KPL_LAYOUT_LEFT && facts->rank > 1, .rank = facts->rank};
  memcpy(stream->header.extents, facts->extents, sizeof facts->extents);
  draft draft;
  if (!draft_open(&draft, path, 0666)) return system_failure(stream);
  stream->file = draft.descriptor;
  text dictionary = {0};
  status result = write_header(stream, &dictionary);
  text_free(&dictionary);
  if (result == OK) result = move_elements(stream, view);
  if (result == OK) return draft_publish(&draft, true) ? OK : system_failure(stream);
  draft_abandon(&draft);
  return result;
}

kpl_status kpl_save(kpl_engine *engine, const char *path, kpl_view *view) {
  if (!path || !*path || !view) return REFUSE(engine, "saving needs a path and a view");
  TRY(engine_forbid_recording(engine, "save a view"));
  stream stream = {.engine = engine, .saving = true};
  const status result = save(&stream, path, view);
  arena_free(&stream.header.arena);
  if (result == OK) return OK;
  return FAIL(&engine->error, result, "cannot save view '%s' as %s: %s", kpl_view_describe(view)->label, path,
              engine->error.message);
}

// ---- Loading ----

static status read_header(stream *stream) {
  unsigned char lead[MAGIC_BYTES + 2 + 4] = {0}, *version = lead + MAGIC_BYTES, *bytes = version + 2;
  const ssize_t got = read_all(stream->file, lead, MAGIC_BYTES);
  if (got < 0) return system_failure(stream);
  if (got == 0) return FAIL_IO(stream, "the file is empty or truncated");
  if (memcmp(lead, magic, got) != 0)
    return FAIL_IO(stream, "it is not a .npy file%s",
                   memcmp(lead, "PK", 2) == 0 ? ", but an archive such as .npz; unzip it first" : "");
  TRY(move_bytes(stream, version, 2));
  if (version[0] < 1 || version[0] > 3 || version[1])
    return FAIL_IO(stream, "its format version is %d.%d, and only 1.0, 2.0 and 3.0 are known", version[0], version[1]);
  TRY(move_bytes(stream, bytes, length_bytes(version[0])));
  const uint32_t length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
  if (length > MAX_NPY_HEADER_BYTES)
    return FAIL_IO(stream, "its header of %" PRIu32 " bytes is over the limit of %s", length,
                   phrase_of_bytes(MAX_NPY_HEADER_BYTES).text);
  char *dictionary = calloc(length + 1, 1);
  status result = dictionary ? move_bytes(stream, dictionary, length) : NO_MEMORY_IN(stream->engine);
  if (result == OK) result = npy_parse(stream->engine, dictionary, &stream->header);
  free(dictionary);
  return result;
}

// Before any memory is asked for. The length of a pipe is found only by reading it.
static status check_length(const stream *stream) {
  const npy_header *header = &stream->header;
  const phrase shape = phrase_of_list(header->extents, header->rank);
  int64_t needed = (int64_t)header->stored_size;
  for (int d = 0; d < header->rank; d++)
    if (__builtin_mul_overflow(needed, header->extents[d], &needed))
      return FAIL_IO(stream, "the size of its shape %s overflows", shape.text);
  struct stat facts;
  if (fstat(stream->file, &facts) != 0 || !S_ISREG(facts.st_mode)) return OK;
  const int64_t held = facts.st_size - lseek(stream->file, 0, SEEK_CUR);
  if (held >= needed) return OK;
  return FAIL_IO(stream, "the file is truncated: its shape %s needs %" PRId64 " bytes of data, and it has %" PRId64,
                 shape.text, needed, held);
}

static status load(stream *stream, kpl_view_options *options, int rank, kpl_view **view) {
  const npy_header *header = &stream->header;
  TRY(read_header(stream));
  TRY(check_length(stream));
  if ((options->strides || options->begins) && rank != header->rank)
    return REFUSE(stream->engine, "its rank is %d, but the %s are for rank %d", header->rank,
                  options->begins ? "begins" : "strides", rank);
  if (header->fortran_order && options->layout == KPL_LAYOUT_DEFAULT && !options->strides)
    options->layout = KPL_LAYOUT_LEFT;
  options->uninitialized = true;
  TRY(kpl_view_create(stream->engine, header->type, header->rank, header->extents, options, view));
  return move_elements(stream, *view);
}

kpl_status kpl_load(kpl_engine *engine, const char *path, const kpl_view_options *given, int rank, kpl_view **view) {
  if (!path || !*path) return REFUSE(engine, "loading needs a path");
  TRY(engine_forbid_recording(engine, "load a view"));
  kpl_view_options options;
  TRY(options_read(engine, given, &options, sizeof options));
  options.size = sizeof options;
  if (!options.label) options.label = path;
  kpl_view *loaded = NULL;
  stream stream = {.engine = engine, .file = open(path, O_RDONLY | O_CLOEXEC)};
  const status result = stream.file < 0 ? system_failure(&stream) : load(&stream, &options, rank, &loaded);
  if (stream.file >= 0) close(stream.file);
  arena_free(&stream.header.arena);
  if (result == OK) {
    *view = loaded;
    return OK;
  }
  const error cause = engine->error; // a listener of the release may call the engine
  kpl_release(loaded);
  return FAIL(&engine->error, result, "cannot load %s: %s", path, cause.message);
}
