// Commands: the single steps that a launch or a copy comes to. Each is either run now or, while a graph is being
// recorded, kept for later.
#ifndef KPL_LAUNCH_COMMAND_H
#define KPL_LAUNCH_COMMAND_H

#include "src/space.h"

#include "jit/kernels/skeletons/plan.h" // which needs <stdint.h> first

// How long a host kernel's items took last time. Zero means unknown.
typedef struct pace {
  double item_ns;
  unsigned launches;
} pace;

typedef enum command_kind { DO_LAUNCH, DO_COPY, DO_ZERO, DO_CHECK } command_kind;

typedef struct command {
  command_kind kind;
  dispatch dispatch; // of a check, only the parameters, which are a fault's context
  pace *pace;        // if set, a host launch of so few `items` that a fork would not repay itself runs on this thread
  int64_t items;
  const int64_t *length; // if set, a host launch has no more units than this says when it starts
  void *to;
  const void *from;
  size_t bytes;
} command;

status command_submit(kpl_space *space, const command *command);
status command_run(kpl_space *space, const command *command);
bool is_light(const kpl_space *space, const pace *pace, int64_t items);

#endif
