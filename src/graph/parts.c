#include "src/graph/parts.h"
#include "backends/host/host.h"
#include "src/launch/state.h"

// The kernel is told of a range that is the part, as one unit.
void run_part(const dispatch *launch, const box *part, int worker) {
  union {
    kpl_plan plan;
    int64_t words[MAX_PARAMS_BYTES / 8];
  } params;
  memcpy(&params, launch->params, launch->params_size);
  params.plan.stays_cached = true;
  for (int d = 0; d < part->rank; d++) {
    params.plan.lo[d] = part->lo[d];
    params.plan.extent[d] = part->hi[d] - part->lo[d];
    params.plan.tile[d] = INT64_MAX;
    params.plan.radix[d] = 1;
  }
  ((host_function *)launch->function)(&params, launch->pointers, 0, part->rank == 1 ? params.plan.extent[0] : 1,
                                      worker);
}
