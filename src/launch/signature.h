// From a launch to the signature of its kernel, and to the key that stands for that signature.
#ifndef KPL_LAUNCH_SIGNATURE_H
#define KPL_LAUNCH_SIGNATURE_H

#include "src/launch/state.h"

// Covers the signature, the traversal and the device. Every launch pays for this, so it allocates nothing.
digest kernel_key(const launch_state *state);
status check_argument_name(const launch_state *state, const char *name);
// Checks the launch's names too. The result lives in `arena`.
status make_signature(const launch_state *state, arena *arena, signature *signature);
// The same with no arguments, for the first reading of a program. A lack of memory sets `arena->failed`.
void sketch_signature(const launch_state *state, arena *arena, signature *signature);
// Of a body that has scalars of these names and types, and no index. A lack of memory sets `arena->failed`.
void sign_with_scalars(const kpl_source *body, const char *const *names, const kpl_type *const *types, int count,
                       arena *arena, signature *signature);
// Refuses an algorithm's expression that can reach kpl_abort. Each source is read only once.
status check_never_aborts(kpl_engine *engine, const kpl_source *expression);

#endif
