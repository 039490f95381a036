// Makes a kernel report each access, for the checks of races, of unwritten reads and of NaNs.
#ifndef KPL_JIT_PASSES_WATCHING_H
#define KPL_JIT_PASSES_WATCHING_H

#include "jit/writer.h"

// Whether the kernel has any of those checks. Code that was not parsed can have none.
bool is_watched(const signature *signature, const effects *effects, bool is_gpu);
// Writes what the edits below expand to. It goes after the built-ins.
void declare_watches(writer *writer);
// The first goes before the other passes' edits of `root`, and the second after them.
void open_watches(writer *writer, const node *root);
void close_watches(writer *writer, const node *root);

#endif
