// Finds the loops that are short enough to unroll whole.
#ifndef KPL_JIT_FRONT_SHORT_LOOPS_H
#define KPL_JIT_FRONT_SHORT_LOOPS_H

#include "jit/front/flow.h"

// Sets the `turns` of each such loop under `root`, whose flow has been traced. `*extra_words` grows by what unrolling
// them adds to the code, and limits that.
void find_short_loops(const syntax *syntax, const node *root, int64_t *extra_words);

#endif
