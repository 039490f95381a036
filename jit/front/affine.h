// Reads an index as a constant plus multiples of variables, such as 2 * i + d - 1.
#ifndef KPL_JIT_FRONT_AFFINE_H
#define KPL_JIT_FRONT_AFFINE_H

#include "jit/front/flow.h"

enum { MAX_TERMS = 4 };

// The variable is an index of the policy, or the counter of a loop.
typedef struct term {
  const loop *loop; // NULL for an index
  int dimension;    // of an index
  int64_t scale;
} term;

// The constant and the scales are within 2^30 of 0.
typedef struct affine {
  bool is_known;
  bool is_narrowed; // it holds only while the policy's indices and the counters fit an int
  int64_t constant;
  int count;
  term terms[MAX_TERMS];
} affine;

affine affine_of(const node *index);

// The least and the greatest that its constant and its counters add up to, or false if some counter has no constant
// range. `except` is left out, and may be NULL.
bool offset_range(const affine *index, const loop *except, int64_t *least, int64_t *most);
// The multiple of the policy's index, or of the loop's counter if that is not NULL.
int64_t scale_of(const affine *index, const loop *loop, int dimension);
// The value that a variable always has, if it never changes; or NULL.
const node *only_value(const symbol *variable);

#endif
