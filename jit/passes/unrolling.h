// Unrolls a GPU's long loops over views, under fast maths, so that it has many loads to schedule.
#ifndef KPL_JIT_PASSES_UNROLLING_H
#define KPL_JIT_PASSES_UNROLLING_H

#include "jit/writer.h"

bool has_loop_to_unroll(const effects *effects);
void edit_unrolled_loops(writer *writer);

#endif
