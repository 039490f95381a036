// Launches that the engine makes for itself.
#ifndef KPL_LAUNCH_H
#define KPL_LAUNCH_H

#include "src/data/view.h"

// A parallel_for of our own `body`, unchecked and with no kernel events. Its mdrange's indices are i0, i1 and so on.
status launch_own(kpl_engine *engine, kpl_launch *launch, const char *body);
// An mdrange over all of `view`, with those names.
kpl_policy policy_over(const kpl_view *view, kpl_space *space);
// "i0, i1, i2".
phrase own_indices(int rank);

#endif
