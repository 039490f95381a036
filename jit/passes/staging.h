// A loop of the body whose elements a GPU's block loads together, through shared memory.
#ifndef KPL_JIT_PASSES_STAGING_H
#define KPL_JIT_PASSES_STAGING_H

#include "jit/writer.h"

// The pointers are into the body's code.
typedef struct staging {
  const char *start, *step, *end; // of its header, of the statement that it repeats, and past that
  const char *type;               // of the counter
  phrase counter;
  int bound; // the parameter whose first extent, or value, ends it
  bool is_staged[MAX_POINTERS];
} staging;

// NULL if no loop can be staged.
const staging *find_staging(const signature *signature, const effects *effects, arena *arena);
// Moves past "view(counter)", if that starts at `*at` and is in the loop.
bool take_staged(const staging *loop, const parameter *view, const char **at);
// Writes the macros that skeletons/gpu/staging.h reads.
void declare_staging(writer *writer);

#endif
