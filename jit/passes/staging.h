// A loop of the body whose elements a GPU's block loads together, through shared memory.
#ifndef KPL_JIT_PASSES_STAGING_H
#define KPL_JIT_PASSES_STAGING_H

#include "jit/writer.h"

// What is staged of one view, for each count of the loop: a box of elements, whose side along the counter is 1.
typedef struct staged_view {
  const parameter *view;
  int along;                               // the dimension that the counter indexes
  int64_t least[MAX_RANK], most[MAX_RANK]; // the corners; along the counter, its offset
} staged_view;

typedef struct staging {
  const loop *loop;
  ARRAY(staged_view) views;
  ARRAY(const element_access *) accesses; // that read the staged copies
} staging;

// Whether it is known to end before a tile would be full.
bool is_short_loop(const loop *loop);
// NULL if no loop can be staged.
const staging *find_staging(const signature *signature, const effects *effects, arena *arena);
// Whether its loop moves through nothing but what is staged.
bool stages_all(const effects *effects, const staging *staging);
// Writes what skeletons/gpu/staging.h needs before it.
void declare_staging(writer *writer);
void edit_staged_loop(writer *writer);

#endif
