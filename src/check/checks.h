// Checked mode beyond bounds: which checks a launch has, and the commands that go around its kernel.
#ifndef KPL_SRC_CHECK_CHECKS_H
#define KPL_SRC_CHECK_CHECKS_H

#include "src/check/unwritten.h"
#include "src/launch/state.h"

// Reads "all", or a list such as "races,nan", as the CHECK_ flags of jit/signature.h.
status parse_checks(kpl_engine *engine, const char *words, uint8_t *checks);
// Sets the launch's checks from its options and the setting, and refuses those that its space cannot make.
status choose_checks(launch_state *state);

// Whether the next two have anything to do.
static inline bool needs_watching(const launch_state *state) {
  return state->traits.checked & WATCHING_CHECKS || (follows_writes(state->engine) && !state->only_updates);
}
// The first must come before the arguments are packed, and the second after the kernel.
status begin_watching(launch_state *state);
status end_watching(launch_state *state);

#endif
