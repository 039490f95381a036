// Instances: a queue on a device, with the working memory of its launches.
#ifndef KPL_SPACE_H
#define KPL_SPACE_H

#include "src/engine.h"

// Memory of the engine's own, which grows to the largest request and is reused in the order of the queue.
typedef struct workspace {
  struct allocation *allocation;
  char *data;
  size_t bytes;
} workspace;

typedef enum workspace_role {
  WORK_PARTIALS,       // the results of chunks
  WORK_TOTAL,          // a result on its way into views
  WORK_SCRATCH,        // teams' scratch
  WORK_LENGTH,         // of the list that a range is over
  WORK_STAGING,        // the views that an FFT or a product cannot use in place, and the FFT's own memory
  WORK_BLAS,           // of one size, so that it never moves
  WORK_COUNTERS,       // from here on, they are zero between launches
  WORK_FAULT_COUNTERS, // those of kernels that may fail, and so may leave them in any state
  WORK_COPIES,         // each thread's own copy of the scatters, and the cells of those with `max`
  WORK_SUMS,           // the long sums of exact ones
  WORK_FAULT,          // from here on, the host can reach them
  WORK_MAILBOX,        // where a GPU leaves a result
  WORK_LISTENERS_MAILBOX,
  WORK_PINNED_COPY, // the buffers between ordinary host memory and a GPU
  WORKSPACE_COUNT
} workspace_role;

// How a CPU's threads have fared against other processes; see launch/pace.c.
typedef struct crowding {
  int64_t debt_ns;  // the time that they have lost, less what they have saved since
  int64_t stall_ns; // while they rest, a launch that is shorter than this runs without them; otherwise 0
  int64_t rest_end; // on the monotonic clock
} crowding;

struct kpl_space {
  object object;
  kpl_space_facts facts;
  char name[24];
  const backend *backend;
  device *device;
  queue *queue;
  kpl_space *root; // the default instance of the same device, which owns it
  kpl_space *next;

  // Each piece of queued work takes the next epoch. Work up to `finished` is known to be done.
  uint64_t issued, finished;
  uint32_t ticket; // tells one result in pinned memory from the last
  workspace workspaces[WORKSPACE_COUNT];
  struct allocation *blas; // holds the handle of a GPU's BLAS, once it has one

  // Only a default instance has these.
  crowding crowding;
  struct recent_launches *recent_launches;
};

// `space` itself; or, for NULL, the default space.
status space_or_default(kpl_engine *engine, kpl_space **space);
// The space for work on host memory: the default space if that is a CPU's, or else OpenMP.
status space_for_host(kpl_engine *engine, kpl_space **space);
// This rank's default instance of a back end, if that has a device and a compiler.
status space_working(kpl_engine *engine, const backend *backend, kpl_space **space);
enum { BACKEND_COUNT = 4 };
extern const backend *const all_backends[BACKEND_COUNT];
const backend *backend_named(const char *name, size_t length);
void spaces_refresh(kpl_engine *engine);
// For a CPU, the most data that may stay in the caches from one launch to the next.
int64_t space_cache_bytes(const kpl_space *space);

// Waits for an instance, and raises no event. With a `flag`, it may return once a kernel has stored the ticket there.
// It fails if a kernel has, and no call has said so yet.
status space_wait(kpl_space *space, const volatile uint32_t *flag);
// The same for a caller that can report nothing. A kernel's failure is kept for the next that can.
status space_drain(kpl_space *space, const volatile uint32_t *flag);
// As space_wait, between fence events, as tools see any wait for a result.
status space_fence(kpl_space *space, const char *label, const volatile uint32_t *flag);
// Returns `result`; to a crash on a GPU it adds the kernels that may have caused it.
status space_explain(kpl_space *space, status result);
// Counts as a use by the next piece of work.
status space_workspace(kpl_space *space, workspace_role role, size_t bytes, char **data);
// For one that a failure may have left other than zero.
void space_drop_workspace(kpl_space *space, workspace_role role);

#endif
