// Finds code that runs, but is almost surely wrong.
#ifndef KPL_JIT_PASSES_WARNINGS_H
#define KPL_JIT_PASSES_WARNINGS_H

#include "jit/front/effects.h"

// For a kernel that was parsed. With one item, any way to set `acc` gives the right result.
remark_list find_warnings(const signature *signature, const effects *effects, bool is_gpu, bool has_one_item,
                          arena *arena);

#endif
