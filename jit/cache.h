// The disk cache: from source to a binary, starting a compiler only if no earlier run has.
#ifndef KPL_JIT_CACHE_H
#define KPL_JIT_CACHE_H

#include "backends/backend.h"

// `folder` is NULL for the default one. Trouble with the folder costs only speed. BAD_SOURCE leaves the compiler's
// words in `log`.
status cache_compile(const char *folder, const target *target, math_mode math, const char *source, text *binary,
                     bool *cached, text *log, error *error);
// Whether cache_compile would have to start a compiler. It does not check that an entry is sound.
bool cache_lacks(const char *folder, const target *target, math_mode math, const char *source);
// Removes our entries, and nothing else.
status cache_clear(const char *folder, error *error);
// Appends one line, with no newline: where the cache is and how much it holds, or why it is not used.
void cache_describe(const char *folder, text *line);

#endif
