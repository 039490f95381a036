// Reads how a body folds its item into `acc`.
#ifndef KPL_JIT_FRONT_FOLDS_H
#define KPL_JIT_FRONT_FOLDS_H

#include "jit/front/tree.h"

typedef enum fold_kind {
  FOLD_OTHER,
  FOLD_OVERWRITE, // acc = x
  FOLD_SUM,
  FOLD_PRODUCT,
  FOLD_MIN,
  FOLD_MAX,
  FOLD_AND,
  FOLD_OR,
  FOLD_XOR,
} fold_kind;

// One assignment to `acc`, or to a part of it.
typedef struct fold {
  const node *node;
  fold_kind kind;
  const char *operation; // of the built-in reducer that joins that part: "min" for a minmax's `.min`; or NULL
  bool agrees;           // it does what that reducer does
  bool is_exact;         // and with a term that no order of items could round or cut differently
  bool is_extreme;       // it agrees, by kpl_min or kpl_max in the part's own type, which order zeros and NaNs too
  int mentions;          // of `acc`, that are part of this way to fold
  const reducer_leaf *exact_sum; // if that part is one
} fold;

// `assignment` is a NODE_ASSIGN or a NODE_STEP. False if its target is not in the accumulator.
bool read_fold(const signature *signature, const syntax *syntax, const node *assignment, fold *fold);
// `name` is `acc`. Returns all that its members and subscripts make of it, as in acc.energy[2].
const node *part_around(const node *name);
// The leaf of an exact sum that such a part is, or holds; or NULL.
const reducer_leaf *exact_sum_in(const signature *signature, const syntax *syntax, const node *part);

#endif
