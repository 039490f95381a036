// Loads an HDF5 file's datasets and attributes. Both are named by their paths, with no slash in front.
#include "src/io/hdf5_session.h"

#include <inttypes.h>
#include <stdlib.h>

// HDF5 takes some kilobytes for each chunk that a read touches.
enum { MOST_CHUNKS_A_PIECE = 1024 };

typedef struct hdf5_reader {
  hdf5_session session;
  loading *loading;
  hid file;
  const char *owner; // the path of the object whose attributes are being visited
  text *names;       // if set, a visit only lists what there is
  status result;     // of a visit
} hdf5_reader;

// A dataset or an attribute.
typedef struct item {
  const char *name;
  hid object, type, space;
  bool is_attribute;
  kpl_view_facts shape;    // of what is loaded
  int64_t start[MAX_RANK]; // of that, in a dataset
} item;

// ---- One item ----

static status read_whole(hdf5_session *session, const item *item, hid type, void *buffer) {
  called(session, item->is_attribute
                      ? hdf5.attribute_read(item->object, type, buffer)
                      : hdf5.dataset_read(item->object, type, HDF5_WHOLE, HDF5_WHOLE, HDF5_DEFAULT, buffer));
  return session->failure;
}

static status read_string(hdf5_reader *reader, const item *item) {
  hdf5_session *session = &reader->session;
  const bool varies = hdf5.type_is_varying(item->type) > 0;
  const size_t size = hdf5.type_size(item->type);
  if (size > (size_t)reader->loading->length)
    return FAIL_IO(session->engine, "it is damaged: it is larger than the file");
  char *string = varies ? NULL : arena_allocate(&session->arena, size + 1);
  if (!varies && !string) return NO_MEMORY_IN(session->engine);
  TRY(read_whole(session, item, item->type, varies ? (void *)&string : string));
  const status result = add_value(reader->loading, (kpl_entry){.name = item->name, .string = string ? string : ""});
  if (varies) hdf5.free(string);
  return result;
}

// An attribute is read whole.
static status read_attribute(hdf5_reader *reader, const item *item) {
  hdf5_session *session = &reader->session;
  const kpl_view_facts *shape = &item->shape;
  TRY(check_length(session->engine, shape->rank, shape->extents, hdf5.type_size(item->type), reader->loading->length));
  char *elements = calloc(max64(shape->size, 1), shape->type->size);
  if (!elements) return NO_MEMORY_IN(session->engine);
  status result = read_whole(session, item, hdf5_type_of(session, shape->type), elements);
  mend_bools(shape->type, elements, shape->size);
  if (result == OK && shape->rank == 0 && !reader->loading->options.into) {
    result = add_value(reader->loading, (kpl_entry){.name = item->name, .type = shape->type, .value = elements});
  } else if (result == OK) {
    kpl_view *view;
    result = add_view(reader->loading, item->name, shape, &view);
    if (result == OK) result = kpl_view_write(session->engine, view, elements);
  }
  free(elements);
  return result;
}

static status read_begins(hdf5_session *session, item *item) {
  if (called(session, hdf5.attribute_exists(item->object, BEGINS_ATTRIBUTE)) <= 0) return session->failure;
  const hid attribute = kept(session, hdf5.attribute_open(item->object, BEGINS_ATTRIBUTE, HDF5_DEFAULT));
  const int64_t count = hdf5.space_size(kept(session, hdf5.attribute_space(attribute)));
  TRY(session->failure);
  if (count != item->shape.rank) return FAIL_IO(session->engine, "its " BEGINS_ATTRIBUTE " are not for its rank");
  called(session, hdf5.attribute_read(attribute, *hdf5.int64, item->shape.begins));
  return session->failure;
}

// Pieces are whole chunks, so that none is decompressed twice. A dataset that was never written takes no room in the
// file, and nor do missing chunks.
static status cut_dataset(hdf5_reader *reader, const item *item, pieces *pieces) {
  hdf5_session *session = &reader->session;
  const kpl_view_facts *shape = &item->shape;
  const hid settings = kept(session, hdf5.dataset_settings(item->object));
  const int layout = called(session, hdf5.get_layout(settings));
  const int64_t bytes = (int64_t)hdf5.dataset_bytes(item->object);
  int64_t chunk[MAX_RANK] = {0}, limit = PIECE_BYTES / (int64_t)shape->type->size;
  if (layout == HDF5_CHUNKED) called(session, hdf5.get_chunk(settings, shape->rank, chunk));
  TRY(session->failure);
  if (layout == HDF5_CHUNKED) {
    const int64_t chunk_size = pieces_of(shape->rank, shape->extents, chunk, 1).capacity;
    limit = min64(limit, min64(chunk_size, limit) * MOST_CHUNKS_A_PIECE);
  } else if (layout <= HDF5_CONTIGUOUS && bytes && hdf5.count_external(settings) == 0) {
    TRY(check_length(session->engine, shape->rank, shape->extents, hdf5.type_size(item->type),
                     min64(bytes, reader->loading->length)));
  }
  *pieces = pieces_of(shape->rank, shape->extents, chunk, limit);
  return OK;
}

// With no `view`, it only checks that they can be read.
static status read_pieces(hdf5_session *session, const item *item, pieces pieces, kpl_view *view) {
  const kpl_type *type = item->shape.type;
  const hid in_memory = hdf5_type_of(session, type);
  char *buffer = calloc(pieces.capacity, type->size); // zeroed, for the padding of structs
  status result = buffer ? OK : NO_MEMORY_IN(session->engine);
  while (result == OK && next_piece(&pieces)) {
    struct pieces stored = pieces;
    for (int d = 0; d < pieces.rank; d++) stored.start[d] += item->start[d];
    result = hdf5_move_piece(session, item->object, in_memory, &stored, buffer, false);
    if (result != OK || !view) continue;
    mend_bools(type, buffer, pieces.size);
    result = piece_write(&pieces, view, buffer);
  }
  free(buffer);
  return result;
}

static status narrow_to_part(kpl_engine *engine, const kpl_load_options *options, item *item) {
  kpl_view_facts *shape = &item->shape;
  if (options->part_rank > shape->rank)
    return REFUSE(engine, "its rank is %d, but that of the part is %d", shape->rank, options->part_rank);
  for (int d = 0; d < options->part_rank; d++) {
    const int64_t lo = options->part_lo[d], hi = options->part_hi[d];
    if (lo < 0 || lo > hi || hi > shape->extents[d])
      return REFUSE(engine, "its shape is %s, so it has no part from %" PRId64 " to %" PRId64 " in dimension %d",
                    phrase_of_list(shape->extents, shape->rank).text, lo, hi, d);
  }
  for (int d = 0; d < options->part_rank; d++) {
    item->start[d] = options->part_lo[d];
    shape->extents[d] = options->part_hi[d] - options->part_lo[d];
    shape->begins[d] = (int64_t)((uint64_t)shape->begins[d] + options->part_lo[d]); // making the view checks it
  }
  return OK;
}

static status add_outline(loading *loading, const item *item) {
  const kpl_view_facts *shape = &item->shape;
  const kpl_view_options options = {.size = sizeof options,
                                    .label = item->name,
                                    .memory = KPL_MEMORY_HOST,
                                    .strides = (int64_t[MAX_RANK]){0},
                                    .begins = shape->begins};
  kpl_view *view;
  TRY(kpl_view_create(loading->engine, shape->type, shape->rank, shape->extents, &options, &view));
  const status result = add_value(loading, (kpl_entry){.name = item->name, .view = view});
  kpl_release(view);
  return result;
}

static status read_dataset(hdf5_reader *reader, item *item) {
  pieces pieces;
  kpl_view *view;
  TRY(read_begins(&reader->session, item));
  TRY(narrow_to_part(reader->session.engine, &reader->loading->options, item));
  TRY(cut_dataset(reader, item, &pieces));
  if (reader->loading->options.outline) return add_outline(reader->loading, item);
  TRY(add_view(reader->loading, item->name, &item->shape, &view));
  if (reader->loading->options.into) TRY(read_pieces(&reader->session, item, pieces, NULL));
  return read_pieces(&reader->session, item, pieces, view);
}

static status read_item(hdf5_reader *reader, const char *name, hid object, bool is_attribute) {
  hdf5_session *session = &reader->session;
  kpl_engine *engine = session->engine;
  item item = {.name = name, .object = object, .is_attribute = is_attribute};
  kpl_view_facts *shape = &item.shape;
  item.type = kept(session, is_attribute ? hdf5.attribute_type(object) : hdf5.dataset_type(object));
  item.space = kept(session, is_attribute ? hdf5.attribute_space(object) : hdf5.dataset_space(object));
  shape->rank = called(session, hdf5.space_rank(item.space));
  shape->size = hdf5.space_size(item.space);
  TRY(session->failure);
  if (shape->rank > MAX_RANK) return REFUSE(engine, "its rank is over the limit of %d", MAX_RANK);
  if (shape->rank == 0 && shape->size == 0) return REFUSE(engine, "it has neither a shape nor a value");
  if (is_attribute && reader->loading->options.part_rank)
    return REFUSE(engine, "it is an attribute, and only a dataset can be loaded in part");
  if (shape->size == 1 && hdf5.type_class(item.type) == HDF5_STRING) return read_string(reader, &item);
  called(session, hdf5.space_extents(item.space, shape->extents, NULL));
  TRY(type_of_hdf5(session, item.type, &shape->type));
  if (shape_check(engine, name, shape->type, shape->rank, shape->extents) != OK) return IO_FAILED;
  return is_attribute ? read_attribute(reader, &item) : read_dataset(reader, &item);
}

// ---- The whole file ----

static status visit_item(hdf5_reader *reader, const char *name, hid object, bool is_attribute) {
  if (!reader->names) return settle_entry(reader->loading, name, read_item(reader, name, object, is_attribute));
  list_name(reader->names, name, strlen(name));
  return OK;
}

static int visit_attribute(hid owner, const char *name, const void *facts, void *data) {
  (void)facts;
  hdf5_reader *reader = data;
  hdf5_session *session = &reader->session;
  if (same_string(name, BEGINS_ATTRIBUTE)) return 0;
  const int mark = session->objects.count;
  const char *path = arena_printf(&session->arena, "%s%s%s", reader->owner, *reader->owner ? "/" : "", name);
  reader->result = visit_item(reader, path, kept(session, hdf5.attribute_open(owner, name, HDF5_DEFAULT)), true);
  close_objects(session, mark);
  return reader->result != OK;
}

static status visit_object(hdf5_reader *reader, const char *path, hid object) {
  TRY(reader->session.failure);
  if (hdf5.kind_of(object) == HDF5_DATASET) TRY(visit_item(reader, path, object, false));
  reader->owner = path;
  called(&reader->session, hdf5.visit_attributes(object, HDF5_BY_NAME, HDF5_ASCENDING, NULL, visit_attribute, reader));
  return reader->result != OK ? reader->result : reader->session.failure;
}

static int visit_link(hid file, const char *path, const void *facts, void *data) {
  hdf5_reader *reader = data;
  const int mark = reader->session.objects.count;
  const hid object = hdf5.object_open(file, path, HDF5_DEFAULT);
  if (object >= 0 || *(const int *)facts == HDF5_HARD_LINK)
    reader->result = visit_object(reader, path, kept(&reader->session, object));
  else if (!reader->names)
    reader->result = settle_entry(reader->loading, path, REFUSE(reader->session.engine, "it is a link to nothing"));
  close_objects(&reader->session, mark);
  return reader->result != OK;
}

static status visit_file(hdf5_reader *reader) {
  hdf5_session *session = &reader->session;
  TRY(visit_object(reader, "", kept(session, hdf5.object_open(reader->file, "/", HDF5_DEFAULT))));
  called(session, hdf5.visit_links(reader->file, HDF5_BY_NAME, HDF5_ASCENDING, visit_link, reader));
  return reader->result != OK ? reader->result : session->failure;
}

static status read_named(hdf5_reader *reader, const char *name) {
  hdf5_session *session = &reader->session;
  hid object = hdf5.object_open(reader->file, name, HDF5_DEFAULT);
  if (object >= 0 && hdf5.kind_of(kept(session, object)) == HDF5_DATASET)
    return visit_item(reader, name, object, false);
  const char *slash = strrchr(name, '/'), *attribute = slash ? slash + 1 : name;
  const char *owner = arena_printf(&session->arena, "/%.*s", (int)(attribute - name), name);
  object = hdf5.object_open(reader->file, owner, HDF5_DEFAULT);
  if (object >= 0 && hdf5.attribute_exists(kept(session, object), attribute) > 0)
    return visit_item(reader, name, kept(session, hdf5.attribute_open(object, attribute, HDF5_DEFAULT)), true);
  text names = {0};
  reader->names = &names;
  status result = visit_file(reader);
  reader->names = NULL;
  if (result == OK) result = refuse_name(reader->loading, &names);
  text_free(&names);
  return result;
}

status load_hdf5(loading *loading) {
  kpl_engine *engine = loading->engine;
  hdf5_reader reader = {.loading = loading};
  TRY(hdf5_begin(engine, &reader.session));
  reader.file = kept(&reader.session, hdf5.file_open(loading->path, HDF5_READ, HDF5_DEFAULT));
  const char *name = loading->options.name;
  const status result = reader.file < 0 ? FAIL_IO(engine, "it does not open as an HDF5 file: %s", engine->error.message)
                        : name          ? read_named(&reader, name)
                                        : visit_file(&reader);
  return hdf5_end(&reader.session, result);
}
