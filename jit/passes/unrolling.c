// It pays for an innermost loop with a short text, that runs long, and alike for neighbouring threads.
#include "jit/passes/unrolling.h"
#include "base/tunables.h"
#include "jit/edits.h"
#include "jit/front/built_ins.h"
#include "jit/passes/staging.h"
#include "jit/passes/uniform.h"

static bool is_worth_unrolling(const effects *effects, const loop *loop) {
  if (!is_counted(loop) || loop->holds_loop || loop->node->is_dead || is_short_loop(loop)) return false;
  if (count_words(effects->syntax, loop->node) >= STAGED_LOOP_WORDS) return false;
  return asks_shape(loop->bound) || is_uniform(effects, loop->bound);
}

bool has_loop_to_unroll(const effects *effects) {
  FOR_EACH (loop, effects->loops) {
    if (!effects->has_unroll_hint && is_worth_unrolling(effects, *loop)) return true;
  }
  return false;
}

void edit_unrolled_loops(writer *writer) {
  const staging *staging = writer->schedule->staging;
  const char *pragma = arena_printf(&writer->arena, "_Pragma(\"unroll %d\") ", UNSTAGED_UNROLL);
  FOR_EACH (loop, writer->effects->loops) {
    const bool is_staged = staging && staging->loop == *loop;
    if (!is_staged && is_worth_unrolling(writer->effects, *loop)) insert_before(writer, (*loop)->node->first, pragma);
  }
}
