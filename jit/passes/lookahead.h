// Has a GPU's thread ask early for the elements that later turns of its loop will read.
#ifndef KPL_JIT_PASSES_LOOKAHEAD_H
#define KPL_JIT_PASSES_LOOKAHEAD_H

#include "jit/writer.h"

void edit_lookahead(writer *writer);

#endif
