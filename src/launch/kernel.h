// Loaded kernels, which the engine keeps by their keys.
#ifndef KPL_LAUNCH_KERNEL_H
#define KPL_LAUNCH_KERNEL_H

#include "jit/background.h"
#include "jit/passes/bounds.h"
#include "src/launch/state.h"

typedef struct kernel {
  device *device;
  void *module, *main, *finish, *round;
  background_job *job; // is making the optimised binary, while `module` is a quick build; or NULL
  int optimised_batch;
  void *old_module; // the quick build, which a GPU may still be running
  kernel_traits traits;
  schedule schedule;
  int64_t parts; // of a wide accumulator
  bool prints;
  bool assigns[KPL_MAX_ARGS]; // whether the body surely writes to each argument, if it gets there
  bool may_write[KPL_MAX_ARGS];
  bool has_unseen_accesses; // that the checks cannot follow
  bounds bounds;
  int64_t static_shared_bytes; // of a GPU's
  int holds;                   // by graphs, and by launches that are under way. Without any, it may be unloaded
  uint64_t last_used;
  pace pace;
  table origins; // of its launches that may fail late, by label
  bool erases;   // from a map
  char first_label[128];
  int piece_count;
  const snippet *pieces[]; // the user's C
} kernel;

// Sets `state->kernel`. A new one is compiled, or fetched from the cache, and loaded.
status find_kernel(launch_state *state);
// Waits until no kernel is a quick build, so that what follows can be timed. A failure is left to the kernel's next
// launch.
void finish_kernels(kpl_engine *engine);
// Leaves `source` empty if the launch's kernel is loaded already. The caller frees it.
status write_kernel_source(launch_state *state, target *target, text *source);
void kernel_free(void *kernel);

#endif
