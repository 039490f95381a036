// Finds the optimisations of gcc's that change a result, and the options that prevent them.
#ifndef KPL_BACKENDS_HOST_MISCOMPILES_H
#define KPL_BACKENDS_HOST_MISCOMPILES_H

#include "backends/backend.h"

// gcc writes its intermediate code after a pass to a file, given DUMP_OPTION "PASS=FILE". Other compilers refuse that.
#define DUMP_OPTION "-fdump-tree-"
// The first comes before any vectorising; the others vectorise functions with loops, and those without.
#define DUMPED_PASSES "pre", "slp1", "slp2"

// Appends to `options` each cure that the dumps call for, unless it is there. Returns whether it appended any.
bool add_cures(const char *scalar_code, const char *vector_code, math_mode math, text *options);

#endif
