// Writes the functions behind KPL_SAME and KPL_CONSTRUCT, of builtins/algo.h, for the structs that a kernel binds.
#ifndef KPL_JIT_STRUCT_HELPERS_H
#define KPL_JIT_STRUCT_HELPERS_H

#include "jit/writer.h"

void write_struct_helpers(writer *writer);
// Statements that return false if `*kpl_x` and `*kpl_y` differ. Start with an empty `path`, at `depth` 0.
void write_comparison(writer *writer, const c_type *type, const char *path, int depth);

#endif
