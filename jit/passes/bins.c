// Exact folds never read the accumulator, so where each is a += or a -=, it can be an atomic addition instead.
#include "jit/passes/bins.h"
#include "jit/passes/scatters.h"

int find_bins(const signature *signature, const effects *effects) {
  const size_t bytes = signature->leaves.items[0].type->size;
  if (signature->traits.pattern != PATTERN_REDUCE || signature->traits.team_size || bytes < 4) return 0;
  FOR_EACH (leaf, signature->leaves) {
    if (!same_string(leaf->operation, "sum") || leaf->type->size != bytes) return 0;
  }
  FOR_EACH (fold, effects->folds) {
    if (!strchr("+-", *fold->node->op) || fold->node->parent->kind != NODE_EXPRESSION) return 0;
  }
  return (int)bytes;
}

void edit_bins(writer *writer) {
  FOR_EACH (fold, writer->effects->folds) edit_addition(writer, fold->node, "KPL_SCATTER_IN_BLOCK(&");
}
