// Checks policies, and reads their traits.
#ifndef KPL_LAUNCH_POLICY_H
#define KPL_LAUNCH_POLICY_H

#include "src/launch/state.h"

// Checks all but the names, which need checking only once.
status policy_count(kpl_engine *engine, const kpl_policy *policy, int64_t *count);
status policy_check_names(kpl_engine *engine, const kpl_policy *policy);
// A team's "indices" are league_rank and team_rank. NULL if the policy lacks the name.
const char *policy_index_name(const kpl_policy *policy, int d);
// Sets the kernel's traits that come from the launch's policy.
status read_policy(launch_state *state);

#endif
