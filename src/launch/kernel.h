// Loaded kernels, which the engine keeps by their keys.
#ifndef KPL_LAUNCH_KERNEL_H
#define KPL_LAUNCH_KERNEL_H

#include "src/launch/state.h"

typedef struct kernel {
  device *device;
  void *module, *main, *finish;
  kernel_traits traits;
  schedule schedule;
  int64_t parts; // of a wide accumulator
  bool prints;
  pace pace;
  char first_label[128];
  int piece_count;
  const snippet *pieces[]; // the user's C
} kernel;

// Sets `state->kernel`. A new one is compiled, or fetched from the cache, and loaded.
status find_kernel(launch_state *state);
void kernel_free(void *kernel);

#endif
