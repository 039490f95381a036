// A process can map only so many libraries. An unloaded kernel comes back from the disk cache if it is wanted again.
#include "src/launch/unloading.h"
#include "src/launch/kernel.h"

#include <stdlib.h>

static int earliest_first(const void *a, const void *b) {
  const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

// The time of use before which idle kernels must go; 0 if there are too few.
static uint64_t find_cutoff(const table *kernels) {
  uint64_t times[MAX_IDLE_KERNELS];
  int count = 0;
  for (size_t n = 0; n < kernels->capacity && count < MAX_IDLE_KERNELS; n++) {
    const kernel *kernel = kernels->entries[n].value;
    if (kernel && !kernel->holds) times[count++] = kernel->last_used;
  }
  if (count < MAX_IDLE_KERNELS) return 0;
  qsort(times, count, sizeof *times, earliest_first);
  return times[count / 2];
}

status unload_idle_kernels(kpl_engine *engine) {
  table *kernels = &engine->kernels;
  const uint64_t cutoff = kernels->count < MAX_IDLE_KERNELS ? 0 : find_cutoff(kernels);
  if (!cutoff) return OK;
  // A GPU may still be running one.
  for (kpl_space *space = engine->instances; space; space = space->next) TRY(space_drain(space, NULL));
  for (size_t n = 0; n < kernels->capacity;) {
    kernel *kernel = kernels->entries[n].value;
    if (!kernel || kernel->holds || kernel->last_used >= cutoff) {
      n++;
      continue;
    }
    kernel_free(kernel);
    table_remove(kernels, &kernels->entries[n]); // another entry may move into its place
  }
  return OK;
}
