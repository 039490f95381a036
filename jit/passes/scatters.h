// Turns the body's additions to scatters into the macros of builtins/scatter.h and exact_scatter.h.
#ifndef KPL_JIT_PASSES_SCATTERS_H
#define KPL_JIT_PASSES_SCATTERS_H

#include "jit/writer.h"

// Defines KPL_BLOCK_COPIES(X), if there is a scatter. Returns whether any has a copy in a GPU's shared memory.
bool declare_block_copies(writer *writer);
void edit_scatters(writer *writer);
// Makes any += or its kin a call. `opening` is all of it before the target, such as "KPL_SCATTER_PLAINLY(&".
void edit_addition(writer *writer, const node *update, const char *opening);

#endif
