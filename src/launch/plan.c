// The parts of planning that are the same on every space. For inexact types, how items are cut decides the bits of a
// result, so every such size comes from same_bits.c.
#include "src/launch/plan.h"
#include "src/data/containers.h"
#include "src/data/hazards.h"
#include "src/launch/same_bits.h"

#include "jit/kernels/builtins/long_sums.h" // which needs <stdint.h> first

static const planner *planner_of(const launch_state *state) { return on_gpu(state) ? &gpu_planner : &host_planner; }

void cut_by_size(kpl_plan *plan, int64_t items_each) {
  plan->each = max64(items_each, 1);
  plan->units = max64(divide_up(plan->count, plan->each), 1);
  plan->slots = plan->units;
}

void cut_into(kpl_plan *plan, int64_t units) { cut_by_size(plan, divide_up(plan->count, max64(units, 1))); }

// A GPU divides by multiplying, where the numbers fit 31 bits.
static void set_radix(kpl_plan *plan, int n, int64_t radix) {
  radix = max64(radix, 1);
  plan->radix[n] = radix;
  if (radix > INT32_MAX) return;
  const uint64_t power = power_of_two_above(radix);
  plan->divisor[n].magic = (uint32_t)(((power - radix) << 32) / radix + 1);
  plan->divisor[n].shift = __builtin_ctzll(power);
}

void cut_into_tiles(launch_state *state) {
  kpl_plan *plan = &state->plan;
  plan->units = 1;
  for (int n = 0; n < state->traits.rank; n++) {
    const int64_t extent = plan->extent[nth_fastest_dimension(state->traversal.loop_order, n)] + (n ? 0 : plan->skew);
    set_radix(plan, n, n < 3 ? divide_up(extent, plan->tile[n]) : extent);
    plan->units *= plan->radix[n];
  }
}

void fastest_three(const launch_state *state, int64_t extents[3], int64_t hints[3]) {
  for (int n = 0; n < 3; n++) {
    const int d = nth_fastest_dimension(state->traversal.loop_order, n);
    extents[n] = n < state->traits.rank ? state->plan.extent[d] : 1;
    hints[n] = n < state->traits.rank ? state->policy->tile[d] : 0;
  }
}

status reserve_partials(launch_state *state, int64_t bytes) {
  return space_workspace(state->space, WORK_PARTIALS, bytes, (char **)&state->plan.partials);
}

status reserve_scratch(launch_state *state, int64_t bytes) {
  return bytes ? space_workspace(state->space, WORK_SCRATCH, bytes, &state->plan.scratch) : OK;
}

static status copy_result_from(launch_state *state, int64_t slot) {
  const char *from = (const char *)state->plan.partials + slot * acc_bytes(state);
  const command copy = {.kind = DO_COPY, .to = state->plan.result, .from = from, .bytes = acc_bytes(state)};
  return command_submit(state->space, &copy);
}

// A GPU's threads share out the parts of each fold too.
status join_wide_partials(launch_state *state) {
  kpl_plan *plan = &state->plan;
  for (plan->step = 1; plan->step < plan->slots; plan->step *= FAN_IN) {
    const int64_t folds = divide_up(plan->slots, plan->step * FAN_IN);
    TRY(planner_of(state)->submit_finish(state, state->kernel->finish,
                                         folds * (on_gpu(state) ? state->kernel->parts : 1)));
  }
  return copy_result_from(state, 0);
}

// Three steps: the total of each run, the prefix of each run, and the final pass. The partials hold the totals, then
// the prefixes, and last the grand total.
static status run_wide_scan(launch_state *state) {
  const planner *planner = planner_of(state);
  kpl_plan *plan = &state->plan;
  cut_into(plan, wide_runs(PATTERN_SCAN, plan->count, acc_bytes(state)));
  TRY(reserve_partials(state, (2 * plan->slots + 1) * acc_bytes(state)));
  TRY(planner->submit_units(state));
  TRY(planner->submit_finish(state, state->kernel->finish, 1));
  plan->units = plan->slots;
  plan->stage = 1;
  TRY(planner->submit_units(state));
  return copy_result_from(state, 2 * plan->slots);
}

// A unit is one team; or, in a reduction, a run of them.
static status cut_league(launch_state *state) {
  kpl_plan *plan = &state->plan;
  const schedule *schedule = &state->kernel->schedule;
  if (state->traits.pattern == PATTERN_FOR) {
    cut_by_size(plan, 1);
    return OK;
  }
  cut_into(plan, league_runs(acc_bytes(state), schedule->team_size));
  if (!schedule->wide) return reserve_partials(state, plan->slots * acc_bytes(state));
  // Every vector lane of every member needs an accumulator, though only the first lane's counts.
  plan->slots *= schedule->team_size;
  return reserve_partials(state, plan->slots * schedule->vector_lanes * acc_bytes(state));
}

// The kernel may add to the list, so it goes by a copy of the length.
static status note_length(launch_state *state) {
  const container *list = &state->policy->list->container;
  char *copy;
  TRY(container_use(list, state->space));
  TRY(space_workspace(state->space, WORK_LENGTH, sizeof(int64_t), &copy));
  state->command.length = state->plan.length = (const int64_t *)copy;
  const command note = {.kind = DO_COPY, .to = copy, .from = list->counts->facts.data, .bytes = sizeof(int64_t)};
  return command_submit(state->space, &note);
}

// Skeletons see such a range as one of positions, from 0.
static status number_from_zero(launch_state *state) {
  kpl_plan *plan = &state->plan;
  plan->start = plan->lo[0];
  plan->stride = state->policy->step;
  plan->lo[0] = 0;
  plan->extent[0] = plan->count;
  return state->policy->list ? note_length(state) : OK;
}

status plan_and_submit(launch_state *state) {
  const planner *planner = planner_of(state);
  const kernel_traits *traits = &state->traits;
  kpl_plan *plan = &state->plan;
  plan->count = state->count;
  if (traits->pattern == PATTERN_FOR && state->count == 0) return OK;
  if (traits->team_size) {
    TRY(cut_league(state));
    return planner->teams(state);
  }
  for (int d = 0; d < traits->rank; d++) {
    plan->lo[d] = state->policy->lo[d];
    plan->extent[d] = state->policy->hi[d] - plan->lo[d];
  }
  if (UNLIKELY(traits->steps || state->policy->list)) TRY(number_from_zero(state));
  if (traits->pattern == PATTERN_FOR) return traits->rank == 1 ? planner->range(state) : planner->mdrange(state);
  if (traits->pattern == PATTERN_SCAN)
    return state->kernel->schedule.wide ? run_wide_scan(state) : planner->narrow_scan(state);
  for (int n = 0; n < traits->rank - 1; n++) set_radix(plan, n, plan->extent[traits->rank - 1 - n]);
  return planner->reduce(state);
}

// A GPU has one copy of the long sums, and a CPU has one for each thread.
status plan_and_submit_sums(launch_state *state) {
  const int64_t sums = state->kernel->schedule.sums, copies = on_gpu(state) ? 1 : state->space->facts.concurrency;
  char **place = (char **)&state->pointers[state->command.dispatch.pointer_count++];
  TRY(space_workspace(state->space, WORK_SUMS, copies * sums * sizeof(kpl_long_sum), place));
  TRY(plan_and_submit(state));
  state->plan.slots = copies;
  state->plan.stage = state->is_partial;
  return planner_of(state)->submit_finish(state, state->kernel->round, sums);
}
