// Puts a kernel's effects and its schedule into words. Each topic is a heading with a list, and is left out if empty.
#include "jit/explain.h"
#include "jit/accumulator.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"
#include "jit/passes/locality.h"
#include "jit/passes/staging.h"
#include "jit/passes/streaming.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct explainer {
  const signature *signature;
  const effects *effects;
  const schedule *schedule;
  const provenance *provenance;
  text *out;
  const char *heading; // until it has been written
  arena arena;
} explainer;

__attribute__((format(printf, 2, 3))) static void say(explainer *explainer, const char *format, ...) {
  char line[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  text_printf(explainer->out, "  %-10s %s\n", explainer->heading, line);
  explainer->heading = "";
}

// "script.lua:12: "
static const char *place_of(explainer *explainer, remark remark) {
  text place = {0};
  put_remarks_place(explainer->provenance, &remark, &place);
  const char *kept = arena_copy(&explainer->arena, text_string(&place), place.length);
  text_free(&place);
  return kept;
}

static const char *place_of_node(explainer *explainer, const node *node) {
  return place_of(explainer, remark_at(&explainer->effects->syntax->tokens.items[node->at], NULL));
}

// ---- Reads and writes ----

// Such as "i - 1", "2 * i + j", "i + (-1 to 1)" or "?".
static const char *spell_index(explainer *explainer, const affine *index) {
  arena *arena = &explainer->arena;
  const char *spelled = "";
  int64_t least, most;
  if (!offset_range(index, NULL, &least, &most)) return "?";
  for (int d = 0; d < explainer->signature->traits.rank; d++) {
    const int64_t scale = scale_of(index, NULL, d);
    const char *sign = scale < 0 ? (*spelled ? " - " : "-") : *spelled ? " + " : "";
    const char *factor = abs64(scale) == 1 ? "" : arena_printf(arena, "%" PRId64 " * ", abs64(scale));
    if (scale) spelled = arena_printf(arena, "%s%s%s%s", spelled, sign, factor, explainer->signature->indices[d]);
  }
  if (least != most)
    return arena_printf(arena, "%s%s(%" PRId64 " to %" PRId64 ")", spelled, *spelled ? " + " : "", least, most);
  if (!*spelled) return arena_printf(arena, "%" PRId64, least);
  return least ? arena_printf(arena, "%s %c %" PRId64, spelled, least < 0 ? '-' : '+', abs64(least)) : spelled;
}

static const char *spell_access(explainer *explainer, const element_access *access) {
  const char *spelled = arena_printf(&explainer->arena, "%s(", access->view->name);
  for (int d = 0; d < access->view->traits.rank; d++)
    spelled =
        arena_printf(&explainer->arena, "%s%s%s", spelled, d ? ", " : "", spell_index(explainer, &access->indices[d]));
  return arena_printf(&explainer->arena, "%s)", spelled);
}

static void list_uses(explainer *explainer, const parameter *parameter, bool of_writes) {
  enum { LONGEST_LINE = 200 };
  const argument_effect *effect = &explainer->effects->arguments[parameter->number];
  if (!parameter->type || (!of_writes && has_role(parameter, SCATTER_ROLE)) ||
      !(of_writes ? effect->is_written : effect->is_read))
    return;
  const char *line = "";
  FOR_EACH (access, explainer->effects->accesses) {
    const usage usage = access->node->usage;
    if (access->view != parameter || !(of_writes ? may_change(usage) : usage != WRITTEN)) continue;
    if (strlen(line) > LONGEST_LINE) return say(explainer, "%s, and more", line);
    const char *spelled = spell_access(explainer, access);
    if (!strstr(line, spelled)) line = arena_printf(&explainer->arena, "%s%s%s", line, *line ? ", " : "", spelled);
  }
  if (effect->escapes) return say(explainer, "perhaps any of %s, through a span, a ref or a pointer", parameter->name);
  say(explainer, "%s", *line ? line : parameter->name);
}

// ---- How it runs ----

static void explain_threads(explainer *explainer) {
  const kernel_traits *traits = &explainer->signature->traits;
  const schedule *schedule = explainer->schedule;
  if (traits->team_size)
    say(explainer, "teams of %d, with %d vector lane%s for each member", schedule->team_size, schedule->vector_lanes,
        schedule->vector_lanes > 1 ? "s" : "");
  else if (schedule->is_gpu && traits->pattern != PATTERN_SCAN && !schedule->wide)
    say(explainer, "blocks of %d threads, each with a batch of %d item%s", schedule->threads, schedule->batch,
        schedule->batch > 1 ? "s" : "");
  else if (schedule->is_gpu)
    say(explainer, "blocks of %d threads", schedule->threads);
  else
    say(explainer, "a loop that threads share, with %s innermost",
        explainer->signature->indices[nth_fastest_dimension(schedule->loop_order, 0)]);
  if (schedule->sums) say(explainer, "adds the terms of exact sums as integers, in any order");
  if (traits->pattern != PATTERN_FOR && schedule->sums < count_parts(explainer->signature))
    say(explainer, "joins %s", schedule->exact ? "in any order, which cannot change the result" : "in the fixed order");
}

static void explain_optimisations(explainer *explainer) {
  const schedule *schedule = explainer->schedule;
  FOR_EACH (view, explainer->signature->parameters) {
    if (is_streamed(schedule, view))
      say(explainer, "writes %s past the caches", view->name);
    else if (schedule->streaming && schedule->streaming->views[view->number].is_near)
      say(explainer, "fetches %s early", view->name);
  }
  static const char *const methods[] = {[SCATTER_PLAINLY] = "with a copy for each thread but the first",
                                        [SCATTER_ATOMICALLY] = "by atomics",
                                        [SCATTER_IN_BLOCK] = "with a copy in each block's shared memory",
                                        [SCATTER_IN_SEGMENTS] = "with a sparse copy for each thread"};
  FOR_EACH (scatter, explainer->signature->parameters) {
    if (has_role(scatter, SCATTER_ROLE))
      say(explainer, "adds to %s %s%s", scatter->name, scatter->traits.has_max ? "exactly, " : "",
          methods[scatter->traits.method]);
  }
  if (explainer->effects->unrolled_words && !explainer->signature->traits.checked)
    say(explainer, "unrolls its short loops");
  if (schedule->jam) say(explainer, "takes up to %d items through its loops together", schedule->jam_width);
  if (schedule->bins) say(explainer, "adds to an accumulator that threads share");
  if (schedule->unrolls_loops) say(explainer, "unrolls its long loops");
  if (!schedule->staging) return;
  const char *place = place_of_node(explainer, schedule->staging->loop->node);
  FOR_EACH (staged, schedule->staging->views)
    say(explainer, "%sstages %s through shared memory", place, staged->view->name);
}

// ---- What slows it ----

static const char *cure_for_stride(const explainer *explainer, const element_access *access) {
  const argument_traits *traits = &access->view->traits;
  const loop *loop = loop_around(access->node);
  if (traits->unit < 0 || traits->rank == 1) return "copy it to a view without gaps";
  if (explainer->schedule->transposes) return "kpl goes through it in tiles, which is the best that a transpose allows";
  if (loop && !loop->turns)
    return "give it the other layout, or give each row to a team, with KPL_TEAM_REDUCE or KPL_TEAM_FOR";
  return "give it the other layout, or swap its dimensions";
}

static void explain_layout(explainer *explainer, const parameter *view) {
  const schedule *schedule = explainer->schedule;
  if (explainer->signature->traits.team_size) return;
  const element_access *access = first_strided_access(explainer->effects, view, schedule->loop_order);
  // It suits a CPU that each item's loop has a row to itself.
  if (!access || (!schedule->is_gpu && loop_around(access->node))) return;
  say(explainer, "%sneighbouring items use elements of %s that lie far apart: %s",
      place_of_node(explainer, access->node), view->name, cure_for_stride(explainer, access));
}

static void explain_costs(explainer *explainer) {
  const kernel_traits *traits = &explainer->signature->traits;
  const effects *effects = explainer->effects;
  const schedule *schedule = explainer->schedule;
  if (!is_understood(effects))
    say(explainer, "%snothing is optimised, since kpl does not read %s", place_of(explainer, effects->doubt),
        effects->doubt.words);
  if (traits->checked) say(explainer, "checked mode tests every index");
  if (traits->checked & WATCHING_CHECKS)
    say(explainer, "it watches every access too%s", schedule->is_gpu ? "" : ", on one thread");
  if (schedule->fibres)
    say(explainer, "members meet, so a CPU runs each on a stack of its own; an AUTO team is faster");
  if (schedule->wide && !schedule->bins)
    say(explainer, "the accumulator is too large for registers; to add into bins, use kpl.scatter");
  if (schedule->has_few_items) say(explainer, "too few items to fill a GPU: share each one's loop among a team");
  if (reaches(effects, "kpl_atomic_*"))
    say(explainer, "atomics, which keep the compiler from reusing what it has loaded; for sums, use kpl.scatter");
  if (is_understood(effects) && explainer->signature->joins_exactly && !schedule->exact && !traits->team_size)
    say(explainer, "acc is not only folded with whole numbers, so the order matters");
  FOR_EACH (view, explainer->signature->parameters) {
    if (!is_view(view)) continue;
    if (!view->traits.exclusive) say(explainer, "%s overlaps another argument", view->name);
    explain_layout(explainer, view);
  }
}

// ---- The same bits ----

static const char *objection_to_call(const node *call) {
  const char *name = built_in_called(call);
  if (is_inexact_maths(call) && !(call->must_be_constant && call->value.is_known))
    return *name ? "the last bits of %s differ between targets, on a long double"
                 : "the last bits of %s differ between targets";
  if (same_string(name, "kpl_push")) return "the items of %s land in the order of threads";
  if (same_string(name, "kpl_map_insert"))
    return "which caller of %s adds a key, and in which slot, depends on the order of threads";
  if (!starts_with(name, "kpl_atomic_")) return NULL;
  if (call->usage != USED_FOR_EFFECT) return "what %s returns depends on the order of threads";
  const bool rounds =
      real_type(call->type)->kind == C_FLOATING && is_among("kpl_atomic_add kpl_atomic_sub kpl_atomic_mul", name);
  if (!rounds) return NULL;
  if (same_string(name, "kpl_atomic_mul")) return "%s rounds in the order of threads: use a reduction, with kpl.prod";
  return "%s rounds in the order of threads: add to a kpl.scatter(view, {max = M}) instead";
}

static void explain_calls(explainer *explainer, const node *root, const char **named) {
  WALK (at, root) {
    const char *objection = objection_to_call(at);
    const char *name = at->kind == NODE_NAME ? at->op : built_in_called(at);
    if (!objection || at->is_unevaluated || is_among(*named, name)) continue;
    *named = arena_printf(&explainer->arena, "%s %s", *named, name);
    say(explainer, "%s%s", place_of_node(explainer, at), arena_printf(&explainer->arena, objection, name));
  }
}

// Whether one member of a team runs it, or each member for its own share of a loop.
static bool is_shared_out(const node *statement) {
  for (const node *around = statement->parent; around; around = around->parent)
    if ((around->kind == NODE_TEAM_FOR || around->kind == NODE_SINGLE) && !starts_with(around->op, "KPL_VECTOR") &&
        !starts_with(around->op, "KPL_MEMBER"))
      return true;
  return false;
}

// Loops, singles and the reductions and scans of KPL_TEAM_REDUCE's kind give the same in a team of any shape.
static bool may_show_team_shape(const explainer *explainer) {
  const signature *signature = explainer->signature;
  if (explainer->schedule->sums < count_parts(signature) || !explainer->effects->syntax) return true;
  FOR_EACH (fold, explainer->effects->folds) {
    if (!is_shared_out(fold->node)) return true;
  }
  FOR_EACH (name, explainer->effects->built_ins) {
    const bool is_collective = starts_with(*name, "kpl_team_") || starts_with(*name, "kpl_vector_");
    if ((is_collective && !same_string(*name, "kpl_team_barrier")) || starts_with(*name, "kpl_rand_")) return true;
  }
  WALK (at, explainer->effects->syntax->body) {
    if (at->kind == NODE_NAME && is_among("team_rank team_size", at->op)) return true;
  }
  return false;
}

static void explain_promise(explainer *explainer) {
  const kernel_traits *traits = &explainer->signature->traits;
  const syntax *syntax = explainer->effects->syntax;
  const char *named = "";
  if (traits->math != MATH_STRICT)
    say(explainer, "math = \"%s\" lets compilers differ", traits->math == MATH_FAST ? "fast" : "contract");
  FOR_EACH (scatter, explainer->signature->parameters) {
    if (has_role(scatter, SCATTER_ROLE) && !is_c_integer(scatter->type) && !scatter->traits.has_max)
      say(explainer, "scatter %s rounds in the order of threads: give it {max = M}, a bound on its terms",
          scatter->name);
  }
  if ((traits->team_size < 0 || traits->vector_length > 1) && may_show_team_shape(explainer))
    say(explainer, "the team's size or its lanes depend on the space");
  if (explainer->effects->depends_on_target) say(explainer, "the code asks KPL_ON_GPU");
  if (explainer->effects->needs_library_maths)
    say(explainer, "exp and its kin are the target's own, since kpl cannot work out a constant or see every call");
  if (!syntax) return say(explainer, "not known, since the code was not read");
  FOR_EACH (function, syntax->functions) explain_calls(explainer, *function, &named);
  FOR_EACH (declaration, syntax->declarations) {
    if ((*declaration)->is_reached) explain_calls(explainer, *declaration, &named);
  }
}

void explain_kernel(const signature *signature, const effects *effects, const schedule *schedule,
                    const provenance *provenance, text *out) {
  explainer explainer = {
      .signature = signature, .effects = effects, .schedule = schedule, .provenance = provenance, .out = out};
  for (int of_writes = 0; of_writes < 2; of_writes++) {
    explainer.heading = of_writes ? "writes:" : "reads:";
    if (!effects->syntax) say(&explainer, "perhaps any argument");
    for (int n = 0; effects->syntax && n < signature->parameters.count; n++)
      list_uses(&explainer, &signature->parameters.items[n], of_writes);
  }
  explainer.heading = "runs as:";
  explain_threads(&explainer);
  explain_optimisations(&explainer);
  explainer.heading = "slowed by:";
  explain_costs(&explainer);
  explainer.heading = "bits vary:";
  explain_promise(&explainer);
  out->failed |= explainer.arena.failed;
  arena_free(&explainer.arena);
}
