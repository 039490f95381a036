// Commands: the single steps that a launch or a copy comes to. Each is either run now or, while a graph is being
// recorded, kept for later.
#ifndef KPL_LAUNCH_COMMAND_H
#define KPL_LAUNCH_COMMAND_H

#include "src/launch/pace.h"

#include "jit/kernels/skeletons/plan.h" // which needs <stdint.h> first

typedef enum command_kind { DO_LAUNCH, DO_COPY, DO_ZERO, DO_CALL, DO_LIBRARY } command_kind;

// Work that the engine does itself, on the calling thread, such as a look for a fault.
typedef status engine_call(kpl_space *space, const void *params);
// Hands work to another library. A GPU's queue may be recording meanwhile.
typedef status library_function(queue *queue, const void *params, error *error);

typedef struct command {
  command_kind kind;
  dispatch dispatch; // of a call, only the parameters; of a library's work, its function too
  pace *pace;        // if set, it decides how threads share a host launch of so many `items`
  int64_t items;
  const int64_t *length; // if set, a host launch has no more units than this says when it starts
  void *to;
  const void *from;
  size_t bytes;
  engine_call *call;
} command;

status command_submit(kpl_space *space, const command *command);
status submit_call(kpl_space *space, engine_call *call, const void *params, size_t bytes);
status command_run(kpl_space *space, const command *command);

#endif
