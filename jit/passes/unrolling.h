// Unrolls short loops whole, and a GPU's long loops in part.
#ifndef KPL_JIT_PASSES_UNROLLING_H
#define KPL_JIT_PASSES_UNROLLING_H

#include "jit/writer.h"

void edit_short_loops(writer *writer, const node *root);
bool has_loop_to_unroll(const effects *effects);
void edit_unrolled_loops(writer *writer);

#endif
