// The steps that every load shares, and the contents that it hands out.
#include "src/data/type.h"
#include "src/io/io.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct kpl_contents {
  object object;
  arena arena;
  ARRAY(kpl_entry) entries;
};

static void contents_destroy(void *pointer) {
  kpl_contents *contents = pointer;
  FOR_EACH (entry, contents->entries) kpl_release(entry->view);
  arena_free(&contents->arena);
}

const kpl_entry *kpl_contents_entries(const kpl_contents *contents, int *count) {
  *count = contents->entries.count;
  return contents->entries.items;
}

// ---- Entries ----

static status add_entry(loading *loading, kpl_entry entry) {
  arena *arena = &loading->contents->arena;
  entry.name = entry.name ? arena_copy(arena, entry.name, strlen(entry.name)) : "";
  if (entry.string) entry.string = arena_copy(arena, entry.string, strlen(entry.string));
  if (entry.value) {
    void *copy = arena_allocate(arena, entry.type->size);
    entry.value = copy ? memcpy(copy, entry.value, entry.type->size) : NULL;
  }
  if (!arena->failed) PUSH(arena, &loading->contents->entries, entry);
  if (arena->failed) return NO_MEMORY_IN(loading->engine);
  kpl_retain(entry.view);
  return OK;
}

status add_value(loading *loading, kpl_entry entry) {
  if (loading->options.into && entry.name)
    return REFUSE(loading->engine, "it is one %s, and not an array", entry.string ? "string" : "number");
  return add_entry(loading, entry);
}

static status check_fit(kpl_engine *engine, const kpl_view_facts *into, const kpl_view_facts *stored) {
  if (!same_digest(type_of(into->type)->anatomy, type_of(stored->type)->anatomy))
    return REFUSE(engine, "it holds %s, but view '%s' holds %s", stored->type->name, into->label, into->type->name);
  if (into->rank == stored->rank && memcmp(into->extents, stored->extents, into->rank * sizeof(int64_t)) == 0)
    return OK;
  return REFUSE(engine, "its shape is %s, but that of view '%s' is %s",
                phrase_of_list(stored->extents, stored->rank).text, into->label,
                phrase_of_list(into->extents, into->rank).text);
}

status add_view(loading *loading, const char *name, const kpl_view_facts *stored, kpl_view **view) {
  kpl_engine *engine = loading->engine;
  *view = loading->options.into;
  if (*view) {
    TRY(check_fit(engine, &(*view)->facts, stored));
    return add_entry(loading, (kpl_entry){.name = name, .view = *view});
  }
  kpl_view_options options = loading->view_options;
  if ((options.strides || options.begins) && loading->options.view_rank != stored->rank)
    return REFUSE(engine, "its rank is %d, but the %s are for rank %d", stored->rank,
                  options.begins ? "begins" : "strides", loading->options.view_rank);
  if (options.layout == KPL_LAYOUT_DEFAULT && !options.strides) options.layout = stored->layout;
  if (!options.begins) options.begins = stored->begins;
  if (!options.label) options.label = name ? name : loading->path;
  options.uninitialized = true;
  TRY(kpl_view_create(engine, stored->type, stored->rank, stored->extents, &options, view));
  const status result = add_entry(loading, (kpl_entry){.name = name, .view = *view});
  kpl_release(*view);
  return result;
}

status settle_entry(loading *loading, const char *name, status result) {
  error *error = &loading->engine->error;
  if (result == OK) return OK;
  if (result != BAD_ARGUMENT || loading->options.name) return FAIL(error, result, "'%s': %s", name, error->message);
  engine_warn(loading->engine, "'%s' of %s is left out: %s", name, loading->path, error->message);
  return OK;
}

status check_length(kpl_engine *engine, int rank, const int64_t *extents, size_t element_size, int64_t held) {
  const phrase shape = phrase_of_list(extents, rank);
  int64_t needed = (int64_t)element_size;
  for (int d = 0; d < rank; d++)
    if (__builtin_mul_overflow(needed, extents[d], &needed))
      return FAIL_IO(engine, "the size of its shape %s overflows", shape.text);
  if (held >= needed) return OK;
  return FAIL_IO(engine, "the file is truncated: its shape %s needs %" PRId64 " bytes of data, and it has %" PRId64,
                 shape.text, needed, held);
}

void list_name(text *names, const char *name, size_t length) {
  enum { LONGEST_LIST = 400 };
  if (names->length > LONGEST_LIST) return;
  text_printf(names, ", '%.*s'", (int)min64((int64_t)length, LONGEST_LIST), name);
  if (names->length > LONGEST_LIST) text_put(names, ", ...");
}

status refuse_name(const loading *loading, const text *names) {
  return REFUSE(loading->engine, "it has no '%s'; it has %s", loading->options.name,
                names->length ? names->data + strlen(", ") : "nothing");
}

// ---- Files ----

// Puts a temporary file with the same bytes in the place of a pipe.
static status drain_pipe(loading *loading) {
  FILE *copy = tmpfile();
  if (!copy) return FAIL_BY_ERRNO(loading->engine);
  char bytes[1 << 16];
  ssize_t got;
  loading->length = 0;
  while ((got = read_all(loading->file, bytes, sizeof bytes)) > 0 && write_all(fileno(copy), bytes, got))
    loading->length += got;
  const bool copied =
      got == 0 && dup3(fileno(copy), loading->file, O_CLOEXEC) >= 0 && lseek(loading->file, 0, SEEK_SET) == 0;
  const status result = copied ? OK : FAIL_BY_ERRNO(loading->engine);
  fclose(copy);
  return result;
}

static status read_file(loading *loading) {
  static status (*const readers[])(struct loading *) = {
      [KPL_NPY] = load_npy, [KPL_NPZ] = load_npz, [KPL_HDF5] = load_hdf5, [KPL_CSV] = load_csv, [KPL_RAW] = load_raw};
  const kpl_format format = loading->options.format;
  struct stat facts;
  if (loading->file < 0 || fstat(loading->file, &facts) != 0) return FAIL_BY_ERRNO(loading->engine);
  if (S_ISDIR(facts.st_mode)) return FAIL_IO(loading->engine, "%s", strerror(EISDIR));
  loading->length = S_ISREG(facts.st_mode) ? facts.st_size : -1;
  if (loading->length < 0 && (format != KPL_NPY || loading->options.into)) {
    if (!S_ISFIFO(facts.st_mode) || format == KPL_HDF5) return FAIL_IO(loading->engine, "it is not a regular file");
    TRY(drain_pipe(loading));
  }
  return readers[format](loading);
}

static status read_options(loading *loading, const kpl_load_options *given) {
  kpl_engine *engine = loading->engine;
  const kpl_load_options *options = &loading->options;
  TRY(options_read(engine, given, &loading->options, sizeof loading->options));
  TRY(options_read(engine, options->view, &loading->view_options, sizeof loading->view_options));
  loading->view_options.size = sizeof loading->view_options;
  if ((unsigned)options->format > KPL_RAW) return REFUSE(engine, "unknown file format %d", (int)options->format);
  if (options->skip < 0) return REFUSE(engine, "cannot start at %" PRId64 ", before the file does", options->skip);
  const bool needs_name = options->into || loading->view_options.begins || loading->view_options.strides;
  if ((options->format == KPL_NPZ || options->format == KPL_HDF5) && needs_name && !options->name)
    return REFUSE(engine, "the options into, begins and strides are for one array, so give its name");
  if (options->outline && (options->format != KPL_HDF5 || options->into))
    return REFUSE(engine, "an outline is of an HDF5 file, and goes into no view");
  if (options->part_rank && (options->format != KPL_HDF5 || !options->name || options->part_rank < 0))
    return REFUSE(engine, "a part is of one named dataset of an HDF5 file, and has a rank above 0");
  if (!options->into) return OK;
  if (options->into->object.engine != engine) return REFUSE(engine, "the view to load into belongs to another engine");
  return view_check_writable(options->into);
}

kpl_status kpl_load_file(kpl_engine *engine, const char *path, const kpl_load_options *options,
                         kpl_contents **contents) {
  if (!path || !*path) return REFUSE(engine, "loading needs a path");
  TRY(engine_forbid_recording(engine, "load a view"));
  loading loading = {.engine = engine, .path = path};
  TRY(read_options(&loading, options));
  loading.contents = object_create(engine, sizeof *loading.contents, contents_destroy);
  if (!loading.contents) return NO_MEMORY_IN(engine);
  loading.file = open(path, O_RDONLY | O_CLOEXEC);
  const status result = read_file(&loading);
  if (loading.file >= 0) close(loading.file);
  if (result == OK) {
    *contents = loading.contents;
    return OK;
  }
  const error cause = engine->error; // a listener of the release may call the engine
  kpl_release(loading.contents);
  return FAIL(&engine->error, result, "cannot load %s: %s", path, cause.message);
}

kpl_status kpl_load(kpl_engine *engine, const char *path, const kpl_view_options *given, int rank, kpl_view **view) {
  const kpl_load_options options = {.size = sizeof options, .format = KPL_NPY, .view = given, .view_rank = rank};
  kpl_contents *contents;
  TRY(kpl_load_file(engine, path, &options, &contents));
  *view = contents->entries.items[0].view;
  kpl_retain(*view);
  kpl_release(contents);
  return OK;
}
