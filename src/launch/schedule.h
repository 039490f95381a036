// Chooses how a kernel runs.
#ifndef KPL_LAUNCH_SCHEDULE_H
#define KPL_LAUNCH_SCHEDULE_H

#include "jit/front/effects.h"
#include "jit/schedule.h"

// What a launch's sizes and strides ask of the schedule. With the signature and the device, it is a kernel's key, so it
// has no padding.
typedef struct traversal {
  loop_order loop_order;
  uint16_t is_large; // a CPU runs through more memory than its caches hold, in long rows
  uint16_t is_small; // the items have loops, and are too few to fill a GPU
} traversal;

// `shared_memory` is that of a GPU's block, or 0 if there is no device to ask. The passes' findings go in `arena`.
schedule choose_schedule(const signature *signature, const effects *effects, traversal traversal, bool is_gpu,
                         int64_t shared_memory, arena *arena);
// The members of a team.
int team_size_on(const kernel_traits *traits, bool is_gpu);
// A CPU's automatic team is one member, in which no race could show.
static inline bool has_gpus_teams(const kernel_traits *traits, bool is_gpu) {
  return is_gpu || traits->checked & CHECK_RACES;
}

#endif
