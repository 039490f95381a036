// How a GPU's blocks share out a launch. Mostly a block takes one unit: a batch of items for each of its threads, a
// tile, a chunk of a reduction, or a team. The kernel joins narrow partial results itself.
#include "base/tunables.h"
#include "src/launch/plan.h"
#include "src/launch/program.h"
#include "src/launch/same_bits.h"

#include <inttypes.h>

enum { MAX_BLOCK_DEPTH = 64, SECTOR_BYTES = 32, MAX_SCRATCH_WORKSPACE = 1 << 30 };

static int64_t most_blocks(const launch_state *state) {
  return min64(INT32_MAX, state->space->device->max_blocks_by_size / state->kernel->schedule.threads);
}

// A block is one row of the schedule's threads, unless a tile has shaped it.
static status submit_blocks(launch_state *state, command *command, int64_t blocks) {
  uint32_t *block = command->dispatch.gpu.block;
  if (!block[0]) memcpy(block, (uint32_t[]){state->kernel->schedule.threads, 1, 1}, 3 * sizeof *block);
  command->dispatch.gpu.blocks = (uint32_t)blocks;
  state->plan.is_short =
      blocks * state->kernel->schedule.threads <= state->space->facts.concurrency / 2 && !state->program->body_has_loop;
  return command_submit(state->space, command);
}

// A block for each unit, in as many dispatches as it takes; or, if the kernel loops, as many blocks as fill the GPU.
static status submit_grid(launch_state *state, int64_t most) {
  kpl_plan *plan = &state->plan;
  if (UNLIKELY(state->traits.loops)) {
    const int64_t resident = state->space->facts.concurrency / state->kernel->schedule.threads;
    return submit_blocks(state, &state->command, min64(plan->units, LOOPING_BLOCKS_PER_RESIDENT * resident));
  }
  for (plan->first = 0; plan->first < plan->units; plan->first += most)
    TRY(submit_blocks(state, &state->command, min64(most, plan->units - plan->first)));
  return OK;
}

static status submit_units(launch_state *state) {
  return submit_blocks(state, &state->command, divide_up(state->plan.units, state->kernel->schedule.threads));
}

static status submit_finish(launch_state *state, void *function, int64_t units) {
  command finish = state->command;
  finish.dispatch.function = function;
  finish.dispatch.gpu.shared_bytes = 0;
  state->plan.units = units;
  return submit_blocks(state, &finish, divide_up(units, state->kernel->schedule.threads));
}

// The items that each thread takes. A short launch would rather have more threads.
static int batch_of(const launch_state *state) {
  const schedule *schedule = &state->kernel->schedule;
  const int64_t enough = (int64_t)UNBATCHED_BLOCKS_EACH * state->space->device->processors * schedule->threads;
  return state->count < enough && !state->traits.loops ? 1 : schedule->batch;
}

static status run_range(launch_state *state) {
  cut_by_size(&state->plan, state->kernel->schedule.threads * batch_of(state));
  return submit_grid(state, most_blocks(state));
}

// Each thread runs a batch along the block's third side, which at rank 2 stands for the second dimension.
static void shape_block(const launch_state *state, int64_t block[3]) {
  const int threads = state->kernel->schedule.threads, batch = batch_of(state);
  int64_t extents[3], hints[3];
  fastest_three(state, extents, hints);
  if (state->traits.rank == 2) {
    extents[2] = extents[1];
    hints[2] = hints[1];
    extents[1] = 1;
    hints[1] = 0;
  }
  int64_t width = extents[0] <= GPU_TILE_WHOLE_ROW ? GPU_TILE_WHOLE_ROW : GPU_TILE_WIDTH;
  if (state->crossed || state->kernel->schedule.transposes) width = GPU_TILE_CROSSED_WIDTH;
  if (hints[0]) width = hints[0];
  const int64_t height = hints[1] ? min64(hints[1], extents[1]) : extents[1];
  const int64_t depth = divide_up(hints[2] ? min64(hints[2], extents[2]) : extents[2], batch);
  block[0] = min64(min64(width, extents[0]), threads);
  block[1] = min64(height, threads / block[0]);
  block[2] = min64(min64(depth, MAX_BLOCK_DEPTH), threads / (block[0] * block[1]));
}

// How far before the first index tiles should start. An interior that starts one element past an aligned row would
// split a sector at the edge of every warp.
static int32_t skew_of(const launch_state *state, int64_t width) {
  const kpl_view *view = state->leading;
  const int fastest = nth_fastest_dimension(state->traversal.loop_order, 0);
  if (!view || view->unit != fastest || width == state->plan.extent[fastest]) return 0;
  const size_t size = view->facts.type->size;
  if (SECTOR_BYTES % size) return 0;
  for (int d = 0; d < view->facts.rank; d++)
    if (d != fastest && view->facts.strides[d] * size % SECTOR_BYTES) return 0;
  const uintptr_t start = (uintptr_t)view->origin + state->plan.lo[fastest] * size;
  return (int32_t)(start % SECTOR_BYTES / size);
}

static status run_mdrange(launch_state *state) {
  int64_t *tile = state->plan.tile;
  shape_block(state, tile);
  for (int n = 0; n < 3; n++) state->command.dispatch.gpu.block[n] = (uint32_t)tile[n];
  state->plan.skew = skew_of(state, tile[0]);
  const int batched = state->traits.rank == 2 ? 1 : 2;
  state->plan.each = batch_of(state);
  tile[batched] = tile[2] * state->plan.each;
  cut_into_tiles(state);
  return submit_grid(state, most_blocks(state));
}

static status run_into_bins(launch_state *state) {
  kpl_plan *plan = &state->plan;
  const schedule *schedule = &state->kernel->schedule;
  const int64_t bytes = acc_bytes(state), resident = state->space->facts.concurrency / schedule->threads;
  if (bytes <= SCATTER_SHARED_BYTES) state->command.dispatch.gpu.shared_bytes = (uint32_t)bytes;
  cut_by_size(plan, max64(schedule->threads * schedule->batch, state->command.dispatch.gpu.shared_bytes));
  TRY(reserve_partials(state, bytes));
  TRY(command_submit(state->space, &(command){.kind = DO_ZERO, .to = plan->partials, .bytes = bytes}));
  TRY(submit_blocks(state, &state->command, min64(plan->units, LOOPING_BLOCKS_PER_RESIDENT * resident)));
  plan->slots = 1;
  return join_wide_partials(state);
}

static status run_reduce(launch_state *state) {
  kpl_plan *plan = &state->plan;
  if (state->kernel->schedule.bins) return run_into_bins(state);
  if (state->kernel->schedule.wide) {
    cut_into(plan, wide_runs(PATTERN_REDUCE, plan->count, acc_bytes(state)));
    TRY(reserve_partials(state, plan->units * acc_bytes(state)));
    TRY(submit_units(state));
    return join_wide_partials(state);
  }
  cut_by_size(plan, reduction_chunk_items(plan->count));
  if (plan->units > 1) TRY(reserve_partials(state, plan->units * acc_bytes(state)));
  return submit_blocks(state, &state->command, plan->units);
}

// Tiles tell each other their totals through the partials, as skeletons/gpu/scan.h lays them out.
static status run_narrow_scan(launch_state *state) {
  kpl_plan *plan = &state->plan;
  const int64_t tile = LANES * state->kernel->schedule.scan_items;
  cut_by_size(plan, tile);
  if (plan->units > most_blocks(state)) return REFUSE(state->engine, "the scan has too many items for this GPU");
  if (plan->units > 1) {
    const int64_t bytes = (2 + plan->units * divide_up(acc_bytes(state), 4)) * 8;
    TRY(reserve_partials(state, bytes));
    TRY(command_submit(state->space, &(command){.kind = DO_ZERO, .to = plan->partials, .bytes = bytes}));
  }
  state->command.dispatch.gpu.shared_bytes = (uint32_t)((tile + LANES) * acc_bytes(state));
  return submit_blocks(state, &state->command, plan->units);
}

// How much of it the kernel's collectives take is known only once it is loaded.
static status check_shared_memory(const launch_state *state) {
  const int64_t taken = state->kernel->static_shared_bytes, limit = state->space->device->shared_memory - taken;
  if (state->scratch_bytes[0] <= limit) return OK;
  return REFUSE(state->engine,
                "scratch at level 0 takes %" PRId64 " bytes a team, and the limit on %s is %" PRId64
                ", since this kernel's collectives and result take %s; level 1 is larger",
                state->scratch_bytes[0], state->space->name, limit, phrase_of_bytes(taken).text);
}

// Each block has level-1 scratch of its own, which limits how many one dispatch may have.
static status run_teams(launch_state *state) {
  const schedule *schedule = &state->kernel->schedule;
  const int64_t bytes_each = state->scratch_bytes[1];
  int64_t blocks = min64(state->plan.units, most_blocks(state));
  if (bytes_each) {
    const int64_t useful = SCRATCH_HOLDERS_PER_RESIDENT * state->space->facts.concurrency / schedule->threads;
    blocks = clamp64(MAX_SCRATCH_WORKSPACE / bytes_each, 1, min64(blocks, useful));
  }
  TRY(check_shared_memory(state));
  TRY(reserve_scratch(state, blocks * bytes_each));
  state->command.dispatch.gpu.shared_bytes = (uint32_t)state->scratch_bytes[0];
  if (state->traits.pattern == PATTERN_FOR) return submit_grid(state, blocks);
  TRY(submit_blocks(state, &state->command, blocks));
  return schedule->wide ? join_wide_partials(state) : OK;
}

const planner gpu_planner = {run_range, run_mdrange,  run_reduce,   run_narrow_scan,
                             run_teams, submit_units, submit_finish};
