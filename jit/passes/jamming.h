// Takes a CPU's neighbouring items through the body's loops together.
#ifndef KPL_JIT_PASSES_JAMMING_H
#define KPL_JIT_PASSES_JAMMING_H

#include "jit/writer.h"

typedef struct jam {
  int dimension;                 // in which the items are neighbours
  int width;                     // the most that go together
  ARRAY(const node *) shared;    // the statements that they run once between them: loops, and declarations
  ARRAY(const node *) spread;    // the declarations whose variables become arrays, with an element for each item
  ARRAY(const node *) stretches; // the first and the last statement of each run that becomes a loop over the items
} jam;

// The items must be independent. NULL if it cannot be done, or would not pay.
const jam *find_jam(const signature *signature, const effects *effects, int dimension, arena *arena);
// The first goes before the other passes' edits, so that its loops end up outside theirs. The second goes after them.
void open_stretches(writer *writer);
void edit_jam(writer *writer);

#endif
