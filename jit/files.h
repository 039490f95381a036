// The files of jit/kernels, which the build embeds. A file's opening comment may list, on lines that start with these
// words, the files that it `needs:` before it and the names that it `provides:`. A name that ends in * is a prefix.
// A file that lists `types:` is pasted once for each, with that as KPL_T.
#ifndef KPL_JIT_FILES_H
#define KPL_JIT_FILES_H

#include "base/arena.h"
#include "base/spelling.h"

// `name` is a path under jit/kernels.
const char *kernel_file(const char *name);

// What follows "#define NAME" in a file, or NULL.
const char *macro_in_file(const char *file, const char *name);
bool any_file_mentions(const char *name);
// NULL if none does.
const char *file_that_provides(const char *name);
// Offers each name that the files define or provide.
void offer_built_ins(spelling *spelling, arena *arena);

struct writer;
// Pastes a file after those that it needs, unless it is there already.
void paste_file(struct writer *writer, const char *name);
// Pastes each file that provides a name which the user's C needs.
void paste_built_ins(struct writer *writer);

#endif
