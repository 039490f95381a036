// Digests: a line for each view that a launch wrote, with a hash of its elements.
#ifndef KPL_SRC_CHECK_DIGESTS_H
#define KPL_SRC_CHECK_DIGESTS_H

#include "src/launch/state.h"

// The setting. NULL closes the file.
status set_digests(kpl_engine *engine, const char *path);
// After one of the user's launches.
status digest_launch(launch_state *state);
// After partial results have been joined, which counts as a launch of its own.
status digest_joined_results(kpl_engine *engine, const kpl_launch *launch);
// After a call whose own launches differ between spaces, and which counts as one. `views` are those that it wrote.
status digest_call(kpl_space *space, const char *label, kpl_view *const *views, int count);

#endif
