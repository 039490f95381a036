// Makes code mean on every target what it means in C.
#ifndef KPL_JIT_PASSES_C_MEANING_H
#define KPL_JIT_PASSES_C_MEANING_H

#include "jit/writer.h"

// Adds the edits for all under `root`. It comes after any other pass, whose edits it may replace.
void keep_c_meaning(writer *writer, const node *root);
// A literal of that type, in brackets, with the value's very bits.
const char *spell_constant(arena *arena, constant value, const c_type *type);

#endif
