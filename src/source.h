// Sources: the user's C, and C of the engine's own with the user's pieces set into it.
#ifndef KPL_SOURCE_H
#define KPL_SOURCE_H

#include "src/engine.h"

enum { MAX_USES = 256 };

struct kpl_source {
  digest key;
  snippet snippet;   // of a composed source, only `code` is set
  bool composed;     // a launch of a composed body may bind names that start with kpl_
  bool never_aborts; // as check_never_aborts() has found
  int use_count, part_count, struct_count;
  const kpl_source *const *use, *const *parts;
  const kpl_type *const *structs; // that a library brings
  struct program *latest_program; // of a body: a shortcut for src/launch/program.c
};

// Our own `pattern`, with each $0 to $9 replaced by that one of `parts`, on lines of its own: so not inside a macro's
// arguments or definition. Errors in a part point at the user's line. Equal input gives the same source, for one hash.
status source_compose(kpl_engine *engine, const char *pattern, const kpl_source *const *parts, int part_count,
                      const kpl_source **source);
// Our own `prelude`, which may be empty, and then the user's text. The options are of this release's size.
status source_create(kpl_engine *engine, const char *prelude, const char *text, size_t length,
                     const kpl_library_options *options, const kpl_source **source);
// Checks a list of libraries that a caller gave.
status sources_check(kpl_engine *engine, const kpl_source *const *use, int count);
void source_free(void *source);

#endif
