// The front end has refused every other use of an exact sum. The sums are numbered leaf by leaf, and within a leaf as
// its path has them: the outermost subscript varies fastest.
#include "jit/passes/exact_sums.h"
#include "base/tunables.h"
#include "jit/edits.h"
#include "jit/front/flow.h"
#include "jit/passes/scatters.h"

#include <inttypes.h>

// Whether an item runs the statement at most once, and always for the same sum.
static bool can_hold(const effects *effects, const fold *fold) {
  const bool may_jump = effects->first_exit == effects->syntax->body->first;
  return fold->exact_sum && fold->exact_sum->count == 1 && !loop_around(fold->node) && !may_jump;
}

int count_held_terms(const effects *effects) {
  int count = 0;
  FOR_EACH (fold, effects->folds) count += can_hold(effects, fold);
  return (int)min64(count, MOST_HELD_TERMS);
}

void declare_held_terms(writer *writer) {
  int row = 0;
  WRITE(writer, "#define KPL_ROWS_OF_TERMS(X)");
  FOR_EACH (fold, writer->effects->folds) {
    if (row < writer->schedule->held_terms && can_hold(writer->effects, fold))
      WRITE(writer, " X(%d, %" PRId64 ")", row++, fold->exact_sum->first_sum);
  }
  WRITE(writer, "\n");
}

// Makes acc.a[i].b[j] a number, such as 3 + 1 * (i) + 4 * (j). Returns the step of a further subscript.
static int64_t edit_target(writer *writer, const node *part, int64_t first) {
  if (part->kind == NODE_NAME) {
    replace_token(writer, part->at, arena_printf(&writer->arena, "%" PRId64, first));
    return 1;
  }
  const int64_t step = edit_target(writer, part->child, first);
  if (part->kind == NODE_MEMBER) {
    replace_tokens(writer, part->at, part->at + 1, "");
    return step;
  }
  replace_token(writer, part->at, arena_printf(&writer->arena, " + %" PRId64 " * KPL_INDEX((", step));
  replace_token(writer, part->last_child->last + 1, "))");
  return step * part->child->type->count;
}

void edit_exact_sums(writer *writer) {
  int row = 0;
  FOR_EACH (fold, writer->effects->folds) {
    if (!fold->exact_sum) continue;
    const bool is_held = row < writer->schedule->held_terms && can_hold(writer->effects, fold);
    const bool is_members = writer->schedule->vector_lanes > 1 && !fold->node->in_vector_for;
    edit_addition(writer, fold->node,
                  is_held      ? "KPL_HOLD_TERM("
                  : is_members ? "KPL_ADD_MEMBERS_TERM("
                               : "KPL_ADD_TERM(");
    edit_target(writer, fold->node->child, is_held ? row++ : fold->exact_sum->first_sum);
  }
}

void write_sum_stores(writer *writer) {
  WRITE(writer, "KPL_INLINE void kpl_store_sum(kpl_acc *kpl_a, const kpl_long_sum *kpl_b, int64_t kpl_n) {\n"
                "  void *kpl_to = 0;\n  int kpl_bytes = 0;\n");
  FOR_EACH (leaf, writer->signature->leaves) {
    if (!is_exact_sum(leaf)) continue;
    WRITE(writer, "  if (kpl_n >= 0) kpl_to = &kpl_a->kpl_v%s, kpl_bytes = %d;\n  kpl_n -= %" PRId64 ";\n", leaf->path,
          (int)leaf->type->size, leaf->count);
  }
  WRITE(writer, "  kpl_round_long_sum(kpl_b, kpl_to, kpl_bytes);\n}\n");
}
