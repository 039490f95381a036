// What the formats share: load.c opens a file and makes its views, and save.c replaces one whole or not at all.
//
// A file that is refused must leave `into` as it was, and there is no room for a second copy. So a format that can find
// damage half way through reads the elements twice: first only to check them.
#ifndef KPL_SRC_IO_IO_H
#define KPL_SRC_IO_IO_H

#include "backends/library.h"
#include "base/arena.h"
#include "base/files.h"
#include "src/io/pieces.h"

#include <errno.h>

#define FAIL_IO(engine, ...) FAIL(&(engine)->error, IO_FAILED, __VA_ARGS__)
#define FAIL_BY_ERRNO(engine) FAIL_IO(engine, "%s", strerror(errno))

extern library hdf5_library, zip_library;

// ---- Loading ----

typedef struct loading {
  kpl_engine *engine;
  const char *path;
  int file;
  int64_t length; // of the file; or -1 for a pipe, which only .npy reads as it comes
  kpl_load_options options;
  kpl_view_options view_options;
  kpl_contents *contents;
} loading;

// Adds an entry for an array of the file, and gives the view to fill: `into`, if that fits, or a new one. `name` may
// be NULL. Of `stored`, the type, rank and extents count; and the layout and begins, unless the options have others.
status add_view(loading *loading, const char *name, const kpl_view_facts *stored, kpl_view **view);
// Adds a copy of a string or a number, or a view that is ready.
status add_value(loading *loading, kpl_entry entry);
// Takes the result of reading one entry of several. Unless it was asked for by name, an entry that kpl cannot hold is
// left out with a warning.
status settle_entry(loading *loading, const char *name, status result);
// Before any memory is asked for: refuses an array that needs more than the bytes that are `held`.
status check_length(kpl_engine *engine, int rank, const int64_t *extents, size_t element_size, int64_t held);
// `names` are those that the file has, each after ", ".
status refuse_name(const loading *loading, const text *names);
void list_name(text *names, const char *name, size_t length);

status load_npy(loading *loading), load_npz(loading *loading), load_hdf5(loading *loading);
status load_csv(loading *loading), load_raw(loading *loading);

// ---- Saving ----

typedef status file_writer(kpl_engine *engine, draft *draft, const void *data);
// `view` is for the message, and may be NULL.
status save_file(kpl_engine *engine, const char *path, const kpl_view *view, file_writer *write, const void *data);
status write_bytes(kpl_engine *engine, const draft *draft, const void *bytes, size_t count);
// Writes the text and empties it.
status write_text(kpl_engine *engine, const draft *draft, text *text);
// Each needs a name of its own, in UTF-8; and a view, unless the format `takes_values`.
status check_entries(kpl_engine *engine, const kpl_entry *entries, int count, bool takes_values);
// Packs a box of a view's elements that a supplier gives.
status take_supply(const kpl_supplier *supplier, const kpl_view *view, const int64_t *start, const int64_t *extents,
                   void *elements);
// Whatever its case.
bool has_extension(const char *path, const char *extension);

#endif
