// Launches that the engine makes for itself.
#ifndef KPL_LAUNCH_H
#define KPL_LAUNCH_H

#include "src/launch/state.h"

// A parallel_for of our own `body`, unchecked and with no kernel events. Its mdrange's indices are i0, i1 and so on.
status launch_own(kpl_engine *engine, kpl_launch *launch, const char *body);
// The same for a body that changes only elements that count as written, so that the others stay unwritten.
status launch_own_update(kpl_engine *engine, kpl_launch *launch, const char *body);
// For a graph's optimiser. The first makes a launch with no events, warnings or explanation; each of its pools has the
// words given for that argument. The others only check one, and give its signature, or its kernel's source.
status launch_joined(kpl_engine *engine, pattern pattern, const kpl_launch *launch, const pool_words *pool_words);
status launch_signature(kpl_engine *engine, pattern pattern, const kpl_launch *launch, arena *arena,
                        signature *signature, loop_order *order);
status launch_source(kpl_engine *engine, pattern pattern, const kpl_launch *launch, target *target, text *source);

// An mdrange over all of `view`, with those names.
kpl_policy policy_over(const kpl_view *view, kpl_space *space);
// "i0, i1, i2".
phrase own_indices(int rank);

#endif
