// Saves views as the datasets of an HDF5 file, and numbers and strings as attributes. docs/files.md gives the format,
// which every later release must read.
#include "src/io/hdf5_session.h"

#include <stdlib.h>

typedef struct entry_list {
  const kpl_entry *entries;
  int count;
  kpl_supplier supplier; // zeroed if there is none
} entry_list;

typedef struct hdf5_writer {
  hdf5_session session;
  const kpl_supplier *supplier;
  hid file, links; // the second has settings that make a name's groups
} hdf5_writer;

static void write_attribute(hdf5_session *session, hid owner, const char *name, hid type, int64_t count,
                            const void *value) {
  const hid space = kept(session, hdf5.space_create(count > 0, &count, NULL));
  const hid attribute = kept(session, hdf5.attribute_create(owner, name, type, space, HDF5_DEFAULT, HDF5_DEFAULT));
  called(session, hdf5.attribute_write(attribute, type, value));
}

static status write_dataset(hdf5_writer *writer, const char *name, kpl_view *view) {
  hdf5_session *session = &writer->session;
  const kpl_view_facts *facts = &view->facts;
  const hid type = hdf5_type_of(session, facts->type), stored = kept(session, hdf5.type_copy(type));
  if (facts->type->kind == KPL_STRUCT) called(session, hdf5.type_pack(stored));
  const hid space = kept(session, hdf5.space_create(facts->rank, facts->extents, NULL));
  const hid dataset =
      kept(session, hdf5.dataset_create(writer->file, name, stored, space, writer->links, HDF5_DEFAULT, HDF5_DEFAULT));
  if (memcmp(facts->begins, (int64_t[MAX_RANK]){0}, facts->rank * sizeof(int64_t)) != 0)
    write_attribute(session, dataset, BEGINS_ATTRIBUTE, *hdf5.int64, facts->rank, facts->begins);
  TRY(session->failure);

  pieces pieces = pieces_of(facts->rank, facts->extents, NULL, PIECE_BYTES / (int64_t)facts->type->size);
  void *buffer = malloc(pieces.capacity * facts->type->size);
  status result = buffer ? OK : NO_MEMORY_IN(session->engine);
  while (result == OK && next_piece(&pieces)) {
    result = writer->supplier->supply ? take_supply(writer->supplier, view, pieces.start, pieces.count, buffer)
                                      : piece_read(&pieces, view, buffer);
    if (result == OK) result = hdf5_move_piece(session, dataset, type, &pieces, buffer, true);
  }
  free(buffer);
  return result;
}

// "a/b" is the attribute b of the dataset or group a.
static status write_value(hdf5_writer *writer, const kpl_entry *entry) {
  hdf5_session *session = &writer->session;
  const char *slash = strrchr(entry->name, '/'), *name = slash ? slash + 1 : entry->name;
  if (same_string(name, BEGINS_ATTRIBUTE)) return REFUSE(session->engine, "kpl keeps that name for itself");
  const char *path = arena_printf(&session->arena, "/%.*s", (int)(name - entry->name), entry->name);
  hid owner = hdf5.object_open(writer->file, path, HDF5_DEFAULT);
  if (owner < 0) owner = hdf5.group_create(writer->file, path, writer->links, HDF5_DEFAULT, HDF5_DEFAULT);
  kept(session, owner);
  if (entry->string) {
    const hid type = kept(session, hdf5.type_copy(*hdf5.string));
    called(session, hdf5.set_size(type, SIZE_MAX)); // of varying length
    called(session, hdf5.set_charset(type, HDF5_UTF8));
    write_attribute(session, owner, name, type, 0, &entry->string);
  } else {
    write_attribute(session, owner, name, hdf5_type_of(session, entry->type), 0, entry->value);
  }
  return session->failure;
}

// Such a name would come back as another.
static bool has_empty_part(const char *name) {
  for (const char *part = name + (*name == '/');; part++) {
    const size_t length = strcspn(part, "/");
    if (length == 0 || (length == 1 && *part == '.')) return true;
    part += length;
    if (!*part) return false;
  }
}

static status write_entry(hdf5_writer *writer, const kpl_entry *entry) {
  kpl_engine *engine = writer->session.engine;
  const int mark = writer->session.objects.count;
  const status result = has_empty_part(entry->name) ? REFUSE(engine, "a part of the name is empty, or is a dot")
                        : entry->view               ? write_dataset(writer, entry->name, entry->view)
                                                    : write_value(writer, entry);
  if (result != OK) return FAIL(&engine->error, result, "'%s': %s", entry->name, engine->error.message);
  close_objects(&writer->session, mark);
  return writer->session.failure;
}

static status write_hdf5(kpl_engine *engine, draft *draft, const void *data) {
  const entry_list *list = data;
  TRY(check_entries(engine, list->entries, list->count, true));
  if (!draft->temporary[0]) return FAIL_IO(engine, "it is not a regular file");
  hdf5_writer writer = {.supplier = &list->supplier};
  hdf5_session *session = &writer.session;
  TRY(hdf5_begin(engine, session));
  // This is the oldest format with checksums on its own records.
  const hid access = kept(session, hdf5.list_create(*hdf5.file_access));
  called(session, hdf5.set_versions(access, HDF5_VERSION_1_8, HDF5_VERSION_1_8));
  writer.file = kept(session, hdf5.file_create(draft->temporary, HDF5_TRUNCATE, HDF5_DEFAULT, access));
  writer.links = kept(session, hdf5.list_create(*hdf5.link_creation));
  called(session, hdf5.set_making_groups(writer.links, true));
  status result = session->failure;
  // The datasets come first, since attributes may belong to them.
  for (int wants_views = 1; wants_views >= 0; wants_views--)
    for (int n = 0; n < list->count && result == OK; n++)
      if ((list->entries[n].view != NULL) == wants_views) result = write_entry(&writer, &list->entries[n]);
  return hdf5_end(session, result);
}

kpl_status kpl_save_hdf5_from(kpl_engine *engine, const char *path, const kpl_entry *entries, int count,
                              const kpl_supplier *supplier) {
  entry_list list = {.entries = entries, .count = count};
  TRY(options_read(engine, supplier, &list.supplier, sizeof list.supplier));
  return save_file(engine, path, NULL, write_hdf5, &list);
}

kpl_status kpl_save_hdf5(kpl_engine *engine, const char *path, const kpl_entry *entries, int count) {
  return kpl_save_hdf5_from(engine, path, entries, count, NULL);
}
