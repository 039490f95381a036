// Launches that the engine makes for itself, and where a launch's result goes.
#ifndef KPL_LAUNCH_H
#define KPL_LAUNCH_H

#include "src/data/view.h"

// A parallel_for of our own `body`, unchecked and with no kernel events. Its mdrange's indices are i0, i1 and so on.
status launch_own(kpl_engine *engine, kpl_launch *launch, const char *body);
// An mdrange over all of `view`, with those names.
kpl_policy policy_over(const kpl_view *view, kpl_space *space);
// "i0, i1, i2".
phrase own_indices(int rank);

// Checks that the views can take the result. `*whole` is one that a kernel may write as it is, or NULL.
status into_check(kpl_engine *engine, const kpl_launch *launch, const kpl_type *type, kpl_space *space,
                  kpl_view **whole);
// Queues the copies from a result at the start of `total`.
status into_deliver(kpl_engine *engine, const kpl_launch *launch, const kpl_type *type, kpl_space *space,
                    allocation *total);

#endif
