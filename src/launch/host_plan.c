// How a CPU's threads share out a launch. A kernel is a function over a range of units, and each thread calls it on
// its share. pace.c says whether a launch is so light that one thread runs it, or so uneven that it needs many units.
#include "base/tunables.h"
#include "src/launch/plan.h"
#include "src/launch/program.h"
#include "src/launch/same_bits.h"

static bool runs_alone(const launch_state *state) { return is_light(state->space, &state->kernel->pace, state->count); }
static bool needs_pieces(const launch_state *state) { return is_uneven(&state->kernel->pace); }

// The units that a thread claims at a time, or 0 for an equal run each.
static int64_t grain_of(const launch_state *state) {
  const kpl_policy *policy = state->policy;
  const int64_t units = state->plan.units;
  if (!policy->dynamic) return 0;
  if (!policy->chunk) return max64(units / (DYNAMIC_CLAIMS_EACH * thread_count(state)), 1);
  return max64(policy->chunk / max64(state->count / units, 1), 1);
}

static status submit_with_grain(launch_state *state, int64_t grain) {
  const int64_t units = state->plan.units;
  command *command = &state->command;
  command->dispatch.host.end = units;
  command->dispatch.host.grain = min64(grain, units);
  command->dispatch.host.threads = (int)thread_count(state);
  command->items = state->count;
  state->kernel->pace.is_steady = state->program->is_steady;
  state->kernel->pace.least_piece = state->traits.rank == 1 ? state->kernel->schedule.jam_width : 0;
  // To hand out single items is to say that they are heavy.
  const bool is_heavy = state->policy->dynamic && state->policy->chunk == 1 && units > 1;
  command->pace = is_heavy ? NULL : &state->kernel->pace;
  return command_submit(state->space, command);
}

static status submit_units(launch_state *state) { return submit_with_grain(state, grain_of(state)); }

static status submit_finish(launch_state *state, void *function, int64_t units) {
  command finish = state->command;
  finish.pace = NULL;
  finish.dispatch.function = function;
  finish.dispatch.host.end = units;
  finish.dispatch.host.grain = 0;
  finish.dispatch.host.threads = units > 1 ? (int)thread_count(state) : 1;
  return command_submit(state->space, &finish);
}

static status join_partials(launch_state *state) {
  if (state->kernel->schedule.wide) return join_wide_partials(state);
  return state->plan.units == 1 ? OK : submit_finish(state, state->kernel->finish, 1);
}

static status run_range(launch_state *state) {
  cut_by_size(&state->plan, 1);
  return submit_units(state);
}

static void halve_until_enough(const launch_state *state, const int64_t extents[3], int64_t tile[3]) {
  const int64_t enough = (needs_pieces(state) ? PIECES_EACH : HOST_TILES_EACH) * thread_count(state);
  const int64_t boxes = state->count / (extents[0] * extents[1] * extents[2]); // one, up to rank 3
  while (tile[0] * tile[1] * tile[2] > 1) {
    int64_t tiles = boxes;
    for (int n = 0; n < 3; n++) tiles *= divide_up(extents[n], tile[n]);
    if (tiles >= enough) return;
    int side = 0;
    if (tile[1] > 1) side = 1;
    if (tile[2] > 1 && tile[1] <= HOST_TILE_FEW_ROWS) side = 2;
    tile[side] = divide_up(tile[side], 2);
  }
}

// A tile has whole rows, and few enough of them that a stencil's planes stay in the cache from one to the next. Each
// thread gets the slab of planes that it first touched.
static status run_mdrange(launch_state *state) {
  const int64_t plane = state->space->device->cache_bytes / HOST_CACHE_BYTES_AN_ITEM;
  const bool is_alone = runs_alone(state);
  int64_t extents[3], hints[3], *tile = state->plan.tile;
  fastest_three(state, extents, hints);
  if (state->crossed || state->kernel->schedule.transposes) {
    tile[0] = min64(extents[0], HOST_TILE_CROSSED_SIDE);
    tile[1] = min64(extents[1], HOST_TILE_CROSSED_SIDE);
    tile[2] = 1;
  } else {
    tile[0] = min64(extents[0], plane);
    tile[1] = min64(extents[1], plane / tile[0]);
    tile[2] = divide_up(extents[2], is_alone ? 1 : thread_count(state));
    // With one plane, low tiles cost nothing, and give a thread the same rows in ranges that differ by an edge.
    if (extents[2] == 1 && !is_alone) tile[1] = min64(tile[1], divide_up(HOST_TILE_LEAST_ITEMS, tile[0]));
  }
  if (!is_alone) halve_until_enough(state, extents, tile);
  for (int n = 0; n < 3; n++)
    if (hints[n]) tile[n] = min64(hints[n], extents[n]);
  cut_into_tiles(state);
  return submit_units(state);
}

// Threads split chunks whose items are too few to share otherwise, and heavy enough to repay a result each.
static bool shares_single_items(const launch_state *state) {
  const double item_ns = state->kernel->pace.item_ns;
  const bool are_few = state->plan.each == LANES && state->plan.units < FEW_CHUNKS_EACH * thread_count(state);
  return are_few && !runs_alone(state) && (item_ns == 0 || item_ns > HEAVY_ITEM_NS);
}

static status run_reduce(launch_state *state) {
  kpl_plan *plan = &state->plan;
  const schedule *schedule = &state->kernel->schedule;
  if (schedule->exact) {
    const bool wants_many = state->policy->dynamic || (needs_pieces(state) && !schedule->wide);
    const int64_t units = thread_count(state) * (wants_many ? DYNAMIC_EXACT_UNITS_EACH : 1);
    cut_into(plan, runs_alone(state) ? 1 : min64(units, MAX_WIDE_PARTIAL_BYTES / acc_bytes(state)));
  } else if (schedule->wide) {
    cut_into(plan, wide_runs(PATTERN_REDUCE, plan->count, acc_bytes(state)));
  } else {
    cut_by_size(plan, reduction_chunk_items(plan->count));
    plan->stage = shares_single_items(state);
    if (plan->stage) cut_by_size(plan, 1);
  }
  if (plan->units > 1 || schedule->wide) TRY(reserve_partials(state, plan->units * acc_bytes(state)));
  TRY(submit_units(state));
  return join_partials(state);
}

// Threads claim units in turn, and pass one prefix along.
static status run_narrow_scan(launch_state *state) {
  kpl_plan *plan = &state->plan;
  cut_by_size(plan, HOST_SCAN_TILES * LANES * state->kernel->schedule.scan_items);
  plan->step = plan->each * thread_count(state);
  TRY(reserve_partials(state, acc_bytes(state)));
  return submit_with_grain(state, 1);
}

// Each thread has one block of scratch, for both levels.
static status run_teams(launch_state *state) {
  TRY(reserve_scratch(state, thread_count(state) * (state->scratch_bytes[0] + state->scratch_bytes[1])));
  TRY(submit_units(state));
  return state->traits.pattern == PATTERN_REDUCE ? join_partials(state) : OK;
}

const planner host_planner = {run_range, run_mdrange,  run_reduce,   run_narrow_scan,
                              run_teams, submit_units, submit_finish};
