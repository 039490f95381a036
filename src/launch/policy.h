// Checks policies, and reads their traits.
#ifndef KPL_LAUNCH_POLICY_H
#define KPL_LAUNCH_POLICY_H

#include "src/launch/state.h"

// Checks all but the names, which need checking only once.
status policy_count(kpl_engine *engine, const kpl_policy *policy, int64_t *count);
status policy_check_names(kpl_engine *engine, const kpl_policy *policy);
// A team's "indices" are league_rank and team_rank. NULL if the policy lacks the name.
const char *policy_index_name(const kpl_policy *policy, int d);
// Whether the body has the name already: as an index, or as `acc` or one of its kin.
bool is_bodys_own_name(const launch_state *state, const char *name);
// Sets the kernel's traits that come from the launch's policy.
status read_policy(launch_state *state);
// For a policy that leaves it to kpl, once the program is known.
void choose_vector_length(launch_state *state);

#endif
