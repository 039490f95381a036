// What the user is told about a new kernel: its errors, its warnings, and its explanation.
#ifndef KPL_LAUNCH_REPORT_H
#define KPL_LAUNCH_REPORT_H

#include "src/launch/state.h"

// Each of the first two fails with BAD_SOURCE. `extra` is NULL, or the target of also_compile that refused the kernel.
status report_limit(launch_state *state, const signature *signature, const effects *effects);
status report_compile_error(launch_state *state, const signature *signature, const effects *effects,
                            const target *extra, const char *log, arena *arena);
// Gives the hooks the warnings that they have not had yet, and the explanation if that is asked for.
status report_findings(launch_state *state, const signature *signature, const effects *effects,
                       const schedule *schedule, arena *arena);
// For code that has compiled. Only the front end can turn the additions to a scatter or an exact sum into safe ones.
status check_additions_are_read(launch_state *state, const signature *signature, const effects *effects, arena *arena);

#endif
