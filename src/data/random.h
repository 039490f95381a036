// Random pools. A pool is only a seed and a count, from which each launch gets a key of its own.
#ifndef KPL_RANDOM_H
#define KPL_RANDOM_H

#include "src/space.h"

#define KEY_STEP UINT64_C(0xd1342543de82ef95) // odd, so that no two launches share a key

struct kpl_pool {
  object object;
  uint64_t seed, launches;
  int generator; // as jit/kernels/builtins/random.h numbers them
};

// The key of the next launch.
uint64_t pool_key(const kpl_pool *pool);
// Counts a launch at `*count`. Its key is `*key`, plus the word at `*base` if a graph is being recorded.
status pool_draw(kpl_pool *pool, kpl_space *space, uint64_t **count, uint64_t *key, void **base);

#endif
