// Every choice about how a kernel runs is made here, from its signature and its effects. The numbers come from
// base/tunables.h, which may change, and from same_bits.c, which may not. What a single launch can decide without
// compiling, such as a tile's size, is left to host_plan.c and gpu_plan.c.
#include "src/launch/schedule.h"
#include "base/tunables.h"
#include "jit/front/keywords.h"
#include "jit/front/operations.h"
#include "jit/passes/aborts.h"
#include "jit/passes/bins.h"
#include "jit/passes/called_maths.h"
#include "jit/passes/exact_sums.h"
#include "jit/passes/independence.h"
#include "jit/passes/jamming.h"
#include "jit/passes/locality.h"
#include "jit/passes/staging.h"
#include "jit/passes/streaming.h"
#include "jit/passes/unrolling.h"
#include "src/launch/same_bits.h"

// ---- What every kernel needs ----

// Reducers and most built-ins rely on infinities and NaNs.
static math_mode choose_math(const signature *signature, const effects *effects, bool is_gpu) {
  static const char *const relying[] = {
      "kpl_m*",    "kpl_team_*",      "kpl_vector_*",   "kpl_atomic_*",      "kpl_is_*",
      "kpl_abort", "KPL_TEAM_REDUCE", "KPL_TEAM_SCAN",  "KPL_VECTOR_REDUCE", "KPL_VECTOR_SCAN",
      "kpl_sort*", "kpl_lower_bound", "kpl_upper_bound"};
  const math_mode asked = signature->traits.math;
  if (is_gpu || asked != MATH_FAST || signature->accumulator || effects->names_non_finite || !is_understood(effects))
    return asked;
  if (effects->checks_terms || signature->traits.checked & CHECK_NAN) return asked;
  for (int n = 0; n < COUNT_OF(relying); n++)
    if (reaches(effects, relying[n])) return asked;
  return MATH_FINITE;
}

static void choose_joins(const signature *signature, const effects *effects, int64_t shared_memory,
                         schedule *schedule) {
  schedule->lanes = LANES;
  schedule->fan_in = FAN_IN;
  if (!signature->accumulator) return;
  const size_t bytes = signature->accumulator->size;
  schedule->exact = folds_exactly(signature, effects);
  schedule->wide = is_wide(signature->traits.pattern, bytes);
  schedule->concludes = schedule->wide || (!schedule->is_gpu && signature->traits.pattern == PATTERN_REDUCE);
  // Exact types may take larger tiles, where there is room for three.
  const bool has_room = schedule->is_gpu && shared_memory >= EXACT_SCAN_SHARED_BYTES;
  schedule->scan_items = schedule->exact && bytes <= 4 && has_room ? EXACT_SCAN_ITEMS : scan_lane_items(bytes);
}

// Only the skeletons of narrow reductions over ranges hold terms.
static void choose_sums(const signature *signature, const effects *effects, schedule *schedule) {
  if (signature->traits.pattern != PATTERN_REDUCE) return;
  schedule->sums = (int)signature->exact_sums;
  if (!schedule->wide && !signature->traits.team_size) schedule->held_terms = count_held_terms(effects);
}

static bool members_meet(const effects *effects) {
  FOR_EACH (name, effects->built_ins) {
    if (is_among("KPL_TEAM_REDUCE KPL_TEAM_SCAN", *name)) return true;
    if (starts_with(*name, "kpl_team_") && !is_among("kpl_team_rank kpl_team_size", *name)) return true;
  }
  return false;
}

int team_size_on(const kernel_traits *traits, bool is_gpu) {
  if (traits->team_size > 0) return traits->team_size;
  return has_gpus_teams(traits, is_gpu) ? (int)max64(AUTO_TEAM_THREADS / traits->vector_length >> traits->halvings, 1)
                                        : 1;
}

static void choose_threads(const signature *signature, const effects *effects, schedule *schedule) {
  const kernel_traits *traits = &signature->traits;
  schedule->vector_lanes = 1;
  schedule->threads = schedule->wide ? WIDE_ACCUMULATOR_THREADS : LANES;
  if (!traits->team_size) return;
  schedule->team_size = team_size_on(traits, schedule->is_gpu);
  if (schedule->is_gpu) schedule->vector_lanes = traits->vector_length;
  schedule->threads = schedule->team_size * schedule->vector_lanes;
  schedule->fibres = !schedule->is_gpu && schedule->team_size > 1 && members_meet(effects);
}

static void choose_failures(const signature *signature, const effects *effects, schedule *schedule) {
  schedule->may_fail = may_fail(effects);
  schedule->leaves = must_leave(signature, effects);
  schedule->keeps_current = needs_current_item(effects) || (signature->traits.checked && !schedule->is_gpu);
}

// ---- Batches and registers ----

static bool is_light(const signature *signature, const effects *effects) {
  if (signature->traits.checked || !is_understood(effects)) return false;
  if (reaches(effects, "KPL_LIGHT")) return true;
  const int most = signature->traits.pattern == PATTERN_FOR ? LIGHT_UNROLLED_WORDS : LIGHT_BODY_WORDS;
  if (effects->words >= LIGHT_BODY_WORDS || effects->words + effects->unrolled_words >= most) return false;
  return !effects->has_loop && !reaches(effects, "kpl_rand_normal");
}

static int choose_batch_of_for(const signature *signature, const effects *effects) {
  // The fewer places are being written at once, the more stores meet in the cache.
  if (is_indirect(effects, true)) return 1;
  if (effects->unrolled_words) return BATCH_OF_UNROLLED;
  return signature->traits.rank > 2 ? BATCH_OF_VOLUME : BATCH_OF_RANGE;
}

// A scan and a CPU only ask whether it is above 1.
static int choose_batch(const signature *signature, const effects *effects) {
  if (!is_light(signature, effects)) return 1;
  if (signature->traits.pattern == PATTERN_FOR) return choose_batch_of_for(signature, effects);
  const size_t bytes = signature->accumulator->size;
  if (effects->words + effects->unrolled_words > TINY_BODY_WORDS || bytes > 8 || signature->exact_sums)
    return BATCH_OF_REDUCTION;
  return BATCH_BYTES_OF_TINY / (bytes > 4 ? 8 : 4);
}

// Fewer blocks leave each thread more registers, for its batch or its unrolled loop.
static int choose_resident_blocks(const signature *signature, const schedule *schedule) {
  const kernel_traits *traits = &signature->traits;
  if (schedule->unrolls_loops && !schedule->staging) return 1;
  if (traits->team_size || schedule->wide) return 0;
  if (traits->pattern == PATTERN_FOR)
    return traits->rank > 1 && schedule->batch == BATCH_OF_UNROLLED ? STENCIL_RESIDENT_BLOCKS : 0;
  if (traits->pattern == PATTERN_REDUCE) return schedule->batch > BATCH_OF_REDUCTION ? REDUCTION_RESIDENT_BLOCKS : 0;
  const int bytes = (int)signature->accumulator->size;
  if (bytes > 8) return 1;
  return SCAN_RESIDENT_BLOCKS - (bytes * schedule->scan_items >= SCAN_CROWDED_BYTES);
}

// ---- Optimisations, which need the effects ----

static bool calls_library(const node *body) {
  WALK (at, body) {
    if (is_named(at, SYMBOL_FUNCTION)) return true;
  }
  return false;
}

// A call that is not inlined copies a ref or a span through the stack, which takes longer than most functions do.
static bool has_escaping_view(const signature *signature, const effects *effects) {
  for (int n = 0; n < signature->parameters.count; n++)
    if (effects->arguments[n].escapes) return true;
  return false;
}

static void optimise_for_cpu(const signature *signature, const effects *effects, traversal traversal,
                             schedule *schedule, arena *arena) {
  const int fastest = nth_fastest_dimension(traversal.loop_order, 0);
  const bool are_independent = items_are_independent(signature, effects, fastest);
  const node *body = effects->syntax->body;
  schedule->interleaves = are_independent && has_no_hidden_dependence(effects, body, body);
  const bool may_vectorise = are_independent || (signature->traits.pattern == PATTERN_REDUCE && !effects->has_loop);
  schedule->inlines = (may_vectorise || has_escaping_view(signature, effects)) && calls_library(body) &&
                      count_inlined_operations(body, INLINED_OPERATIONS) <= INLINED_OPERATIONS;
  if (are_independent) schedule->jam = find_jam(signature, effects, fastest, arena);
  if (schedule->jam) schedule->jam_width = schedule->jam->width;
  schedule->calls_sin = may_call_sin(effects, fastest);
  schedule->calls_exp = schedule->calls_sin && may_call_exp(effects);
  const bool has_skeleton = signature->traits.pattern != PATTERN_REDUCE || (!schedule->exact && schedule->batch > 1);
  if (traversal.is_large && has_skeleton && !schedule->leaves && !schedule->jam && !schedule->transposes)
    schedule->streaming = find_streaming(signature, effects, traversal.loop_order, arena);
}

// Staging needs large blocks, which a few items can spare only if their loop reads nothing else.
static const staging *choose_staging(const signature *signature, const effects *effects, traversal traversal,
                                     arena *arena) {
  if (may_fail(effects) || signature->traits.loops) return NULL;
  const staging *found = find_staging(signature, effects, arena);
  return found && traversal.is_small && !stages_all(effects, found) ? NULL : found;
}

// Whether the items of a plain range read through indices in a small loop, as a sparse matrix's rows do.
static bool gathers(const signature *signature, const effects *effects) {
  const kernel_traits *traits = &signature->traits;
  if (traits->pattern != PATTERN_FOR || traits->rank != 1 || traits->team_size || traits->loops || traits->checked)
    return false;
  return effects->body_has_loop && effects->words < LIGHT_BODY_WORDS && is_indirect(effects, false);
}

static void optimise_for_gpu(const signature *signature, const effects *effects, traversal traversal,
                             schedule *schedule, arena *arena) {
  const kernel_traits *traits = &signature->traits;
  schedule->staging = choose_staging(signature, effects, traversal, arena);
  if (schedule->staging) {
    schedule->batch = 1;
    schedule->threads = LANES;
  } else if (traversal.is_small && effects->has_loop) {
    schedule->has_few_items = true;
    schedule->threads = FEW_ITEMS_THREADS;
  } else if (gathers(signature, effects)) {
    schedule->threads = GATHERING_THREADS;
  }
  const bool may_unroll = (traits->math == MATH_FAST || schedule->has_few_items) && traits->pattern != PATTERN_SCAN;
  schedule->unrolls_loops = may_unroll && !traits->checked && has_loop_to_unroll(effects);
  if (schedule->wide && schedule->exact) schedule->bins = find_bins(signature, effects);
  if (schedule->bins) {
    schedule->threads = LANES;
    schedule->concludes = false;
  }
}

// Each of these can change a result unless the effects are known.
static void choose_optimisations(const signature *signature, const effects *effects, traversal traversal,
                                 schedule *schedule, arena *arena) {
  // With `restrict`, compilers keep stale values across barriers and atomics. What nothing writes cannot be stale.
  const bool has_barriers = schedule->team_size > (schedule->is_gpu ? 0 : 1);
  schedule->restricts = !has_barriers && !reaches(effects, "kpl_atomic_*") && !reaches(effects, "kpl_memory_fence");
  schedule->restricts_inputs = !reaches(effects, "kpl_memory_fence");
  schedule->transposes = transposes(signature, effects, traversal.loop_order);
  (schedule->is_gpu ? optimise_for_gpu : optimise_for_cpu)(signature, effects, traversal, schedule, arena);
}

schedule choose_schedule(const signature *signature, const effects *effects, traversal traversal, bool is_gpu,
                         int64_t shared_memory, arena *arena) {
  schedule schedule = {.is_gpu = is_gpu, .loop_order = traversal.loop_order};
  schedule.math = choose_math(signature, effects, is_gpu);
  choose_joins(signature, effects, shared_memory, &schedule);
  choose_sums(signature, effects, &schedule);
  choose_threads(signature, effects, &schedule);
  choose_failures(signature, effects, &schedule);
  schedule.batch = choose_batch(signature, effects);
  if (is_understood(effects)) choose_optimisations(signature, effects, traversal, &schedule, arena);
  if (is_gpu) schedule.resident_blocks = choose_resident_blocks(signature, &schedule);
  return schedule;
}
