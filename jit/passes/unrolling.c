// Unrolling changes no result. A short loop is unrolled whole, so that its arrays can live in registers, and a CPU can
// vectorise across items. A GPU's long loop is unrolled in part, so that a thread has many loads in flight. That pays
// for an innermost loop with a short text, that runs long, and alike for neighbouring threads.
#include "jit/passes/unrolling.h"
#include "base/tunables.h"
#include "jit/edits.h"
#include "jit/front/built_ins.h"
#include "jit/front/types.h"
#include "jit/passes/staging.h"
#include "jit/passes/uniform.h"

#include <inttypes.h>

// ---- Short loops ----

// How many turns each of a GPU's threads takes in a team's loop between constants, or 0.
static int64_t turns_in_team(const writer *writer, const node *loop, const char **threads) {
  const schedule *schedule = writer->schedule;
  const node *lo = loop->child, *hi = lo->next;
  if (!strstr(loop->op, "_FOR") || !is_whole_constant(lo) || !is_whole_constant(hi)) return 0;
  WALK (at, loop->last_child) {
    if (at->kind == NODE_LABEL || (at->symbol == loop->symbol && may_change(at->usage))) return 0;
  }
  const bool of_members = strstr(loop->op, "TEAM"), of_lanes = strstr(loop->op, "VECTOR");
  *threads = !of_lanes ? "MEMBERS" : !of_members ? "LANES" : "THREADS";
  if (abs64(lo->value.integer) >= INT32_MAX / 2 || abs64(hi->value.integer) >= INT32_MAX / 2) return 0;
  const int size = (of_members ? schedule->team_size : 1) * (of_lanes ? schedule->vector_lanes : 1);
  return divide_up(max64(hi->value.integer - lo->value.integer, 0), size);
}

static bool holds_call_or_long_loop(const node *root) {
  WALK (at, root) {
    const bool is_shared_out =
        at->kind == NODE_TEAM_FOR && is_whole_constant(at->child) && is_whole_constant(at->child->next);
    if ((at->loop && !at->loop->turns && !is_shared_out) || (at->kind == NODE_CALL && !asks_shape(at))) return true;
  }
  return false;
}

static void edit_team_loop(writer *writer, const node *loop) {
  const char *threads;
  const int64_t turns = turns_in_team(writer, loop, &threads);
  if (!turns || turns > SHORT_TEAM_TURNS) return;
  if (turns > 1 && (count_words(writer->effects->syntax, loop) > STAGED_LOOP_WORDS || holds_call_or_long_loop(loop)))
    return;
  replace_tokens(writer, loop->at, loop->at + 1,
                 arena_printf(&writer->arena, "KPL_SHORT_FOR(%s, %" PRId64 ", ", threads, turns));
}

void edit_short_loops(writer *writer, const node *root) {
  const bool is_gpu = writer->schedule->is_gpu;
  if (writer->signature->traits.checked) return;
  WALK (at, root) {
    if (at->kind == NODE_TEAM_FOR && is_gpu && writer->signature->traits.team_size) edit_team_loop(writer, at);
    if (!at->loop || !at->loop->turns) continue;
    insert_before(writer, at->first,
                  arena_printf(&writer->arena, "_Pragma(\"%sunroll %d\") ", is_gpu ? "" : "GCC ", at->loop->turns));
  }
}

// ---- Long loops ----

static bool is_worth_unrolling(const effects *effects, const loop *loop) {
  if (!is_counted(loop) || loop->holds_loop || loop->node->is_dead || loop->turns || is_short_loop(loop)) return false;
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
  const schedule *schedule = writer->schedule;
  FOR_EACH (loop, writer->effects->loops) {
    if ((schedule->staging && schedule->staging->loop == *loop) || !is_worth_unrolling(writer->effects, *loop))
      continue;
    const bool is_plain = count_words(writer->effects->syntax, (*loop)->node->last_child) < PLAIN_LOOP_WORDS;
    const int count = is_plain && schedule->has_few_items ? PLAIN_LOOP_UNROLL : LONG_LOOP_UNROLL;
    insert_before(writer, (*loop)->node->first, arena_printf(&writer->arena, "_Pragma(\"unroll %d\") ", count));
  }
}
