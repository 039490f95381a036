// Gives complex numbers and halves the same meaning on every target.
#ifndef KPL_JIT_PASSES_NUMBER_TYPES_H
#define KPL_JIT_PASSES_NUMBER_TYPES_H

#include "jit/writer.h"

// Call it after the other passes, so that its edits end up inside theirs.
void edit_number_types(writer *writer, const node *root);

#endif
