// Folds by an operation of the user's, through a tree whose shape depends only on the number of elements.
#ifndef KPL_SRC_ALGO_TREE_H
#define KPL_SRC_ALGO_TREE_H

#include "src/algo/job.h"

// The statements of a fold, which may hold the job's expressions.
typedef struct fold {
  const kpl_type *type; // of kpl_item and kpl_sum
  const char *item;     // sets kpl_item to the term of the element at kpl_j
  const char *join;     // folds kpl_item into kpl_sum
  const void *seed;     // what the first term is folded into, or NULL
  kpl_arg extra[2];
} fold;

// It may take the elements in any order. Leaves `total` alone if there are none.
status tree_reduce(job *job, const fold *fold, void *total);
// Writes the prefixes to the job's second view.
status tree_scan(job *job, const fold *fold, bool exclusive);
// Takes the job's four views and two expressions. It writes nothing if an output is too short.
status tree_reduce_by_key(job *job, int64_t *runs);

#endif
