// Cuts a launch into units and submits its steps. For inexact types, the sizes of chunks and tiles here decide the bits
// of every result: they depend on the item count and the accumulator's size alone, and may never change.
#include "src/launch/plan.h"
#include "src/data/view.h"
#include "src/launch/reducer.h"

enum { MAX_CHUNKS = 1 << 16, MAX_WIDE_SCAN_CHUNKS = 1024, WIDE_WORKSPACE = 64 << 20 };

bool is_wide(pattern pattern, size_t acc_bytes) {
  return pattern != PATTERN_FOR && acc_bytes > (pattern == PATTERN_SCAN ? 64 : 128);
}

// Odd, so that a GPU's threads meet different banks of shared memory; and few enough for a tile to fit 48 KiB.
int scan_items(size_t acc_bytes, bool exact, const device *device) {
  // Exact types may take larger tiles, where there is room for three.
  if (exact && acc_bytes <= 4 && device->backend->compiler->is_gpu && device->shared_memory >= 200 << 10) return 63;
  static const int most_bytes[] = {4, 8, 16, 24, 32, 48}, items[] = {43, 23, 11, 7, 5, 3};
  for (int n = 0; n < COUNT_OF(items); n++)
    if (acc_bytes <= (size_t)most_bytes[n]) return items[n];
  return 1;
}

static int64_t items_per_lane(int64_t count) {
  return max64(min64(power_of_two_below(count >> 17), 128), divide_up(count, (int64_t)KPL_LANES * MAX_CHUNKS));
}

// Enough items in each to repay its accumulator, but 4 MiB of them anyway, since items may be heavy.
static int64_t wide_chunks(int64_t count, int64_t acc_bytes, int64_t most) {
  return clamp64(max64(count / (16 * acc_bytes), (4 << 20) / acc_bytes), 1, min64(most, WIDE_WORKSPACE / acc_bytes));
}

static void cut_by_size(kpl_plan *plan, int64_t each) {
  plan->each = max64(each, 1);
  plan->slots = plan->units = max64(divide_up(plan->count, plan->each), 1);
}

static void cut_into(kpl_plan *plan, int64_t units) { cut_by_size(plan, divide_up(plan->count, max64(units, 1))); }

static void set_radix(kpl_plan *plan, int n, int64_t radix) {
  plan->radix[n] = radix = max64(radix, 1);
  if (radix >> 31) return;
  const uint64_t power = power_of_two_above(radix);
  plan->divisor[n] = (kpl_divisor){(uint32_t)(((power - radix) << 32) / radix + 1), __builtin_ctzll(power)};
}

static bool on_gpu(const flight *flight) { return flight->call->space->facts.is_gpu; }
static int64_t acc_bytes(const flight *flight) { return (int64_t)flight->call->reducer->type->size; }

static status reserve(flight *flight, workspace_role role, int64_t bytes, void *pointer) {
  return space_workspace(flight->call->space, role, bytes, pointer);
}

// `grain` as the back end takes it.
static status submit_to_host(flight *flight, int64_t grain) {
  const kpl_policy *policy = flight->call->policy;
  const int64_t units = flight->plan->units, threads = flight->call->space->facts.concurrency;
  command *command = &flight->command;
  if (policy->dynamic && !grain)
    grain = max64(policy->chunk ? policy->chunk / max64(flight->plan->count / units, 1) : units / (64 * threads), 1);
  command->dispatch.host.end = units;
  command->dispatch.host.grain = min64(grain, units);
  command->dispatch.host.threads = (int)threads;
  command->items = flight->plan->count;
  // To hand out single items is to say that they are heavy.
  command->pace = policy->dynamic && policy->chunk == 1 && units > 1 ? NULL : &flight->kernel->pace;
  return command_submit(flight->call->space, command);
}

static status submit_blocks(flight *flight, int64_t blocks, int64_t threads) {
  dispatch *dispatch = &flight->command.dispatch;
  dispatch->gpu.blocks = (uint32_t)blocks;
  if (threads) dispatch->gpu.block[0] = (uint32_t)threads, dispatch->gpu.block[1] = dispatch->gpu.block[2] = 1;
  return command_submit(flight->call->space, &flight->command);
}

static int64_t most_blocks(const flight *flight) {
  return min64(INT32_MAX, flight->call->space->device->max_blocks_by_size / flight->kernel->layout.threads);
}

// A block for each unit, in as many launches as it takes.
static status submit_grid(flight *flight, int64_t most, int64_t threads) {
  kpl_plan *plan = flight->plan;
  for (plan->first = 0; plan->first < plan->units; plan->first += most)
    TRY(submit_blocks(flight, min64(most, plan->units - plan->first), threads));
  return OK;
}

// A thread for each unit.
static status submit_threads(flight *flight) {
  const int threads = flight->kernel->layout.threads;
  return on_gpu(flight) ? submit_blocks(flight, divide_up(flight->plan->units, threads), threads)
                        : submit_to_host(flight, 0);
}

static status submit_finish(flight *flight, int64_t units, bool in_parallel) {
  command *command = &flight->command;
  command->dispatch.function = flight->kernel->finish;
  command->pace = NULL;
  status result;
  if (on_gpu(flight)) {
    flight->plan->units = units;
    command->dispatch.gpu.shared_bytes = 0;
    result = submit_threads(flight);
  } else {
    command->dispatch.host.end = units;
    command->dispatch.host.grain = 0;
    command->dispatch.host.threads = in_parallel ? (int)flight->call->space->facts.concurrency : 1;
    result = command_submit(flight->call->space, command);
  }
  command->dispatch.function = flight->kernel->main;
  return result;
}

static status submit_result(flight *flight, int64_t slot) {
  const int64_t bytes = acc_bytes(flight);
  const char *from = (const char *)flight->plan->partials + slot * bytes;
  return command_submit(flight->call->space,
                        &(command){.kind = DO_COPY, .to = flight->plan->result, .from = from, .bytes = bytes});
}

// Joins the partial results. For narrow ones, a GPU's kernel has done it already.
static status join_partials(flight *flight) {
  kpl_plan *plan = flight->plan;
  if (!flight->kernel->wide) return on_gpu(flight) || plan->units == 1 ? OK : submit_finish(flight, 1, false);
  for (plan->step = 1; plan->step < plan->slots; plan->step *= KPL_FOLD) {
    const int64_t folds = divide_up(plan->slots, plan->step * KPL_FOLD);
    TRY(submit_finish(flight, folds * (on_gpu(flight) ? flight->kernel->parts : 1), folds > 1));
  }
  return submit_result(flight, 0);
}

static status run_tiles(flight *flight) {
  const call *call = flight->call;
  kpl_plan *plan = flight->plan;
  const int rank = call->form.rank, batch = flight->kernel->layout.batch;
  int64_t *tile = plan->tile;
  if (on_gpu(flight)) {
    tile_for_gpu(call, batch, tile, &plan->skew);
    for (int n = 0; n < 3; n++) flight->command.dispatch.gpu.block[n] = (uint32_t)tile[n];
    tile[rank == 2 ? 1 : 2] = tile[2] * batch;
  } else {
    tile_for_host(call, is_light(call->space, &flight->kernel->pace, plan->count), tile);
  }
  plan->units = 1;
  for (int n = 0; n < rank; n++) {
    const int64_t extent = plan->extent[call->form.order >> 4 * n & 7] + (n ? 0 : plan->skew);
    set_radix(plan, n, n < 3 ? divide_up(extent, tile[n]) : extent);
    plan->units *= plan->radix[n];
  }
  return on_gpu(flight) ? submit_grid(flight, most_blocks(flight), 0) : submit_to_host(flight, 0);
}

static status run_range(flight *flight) {
  cut_by_size(flight->plan, on_gpu(flight) ? KPL_LANES * flight->kernel->layout.batch : 1);
  return on_gpu(flight) ? submit_grid(flight, most_blocks(flight), KPL_LANES) : submit_to_host(flight, 0);
}

static status run_reduce(flight *flight) {
  kpl_plan *plan = flight->plan;
  const kernel *kernel = flight->kernel;
  const kpl_space *space = flight->call->space;
  const bool shared = !on_gpu(flight) && !is_light(space, &kernel->pace, plan->count);
  const int64_t threads = space->facts.concurrency;
  if (!on_gpu(flight) && kernel->exact) {
    const int64_t units = threads * (flight->call->policy->dynamic ? 16 : 1);
    cut_into(plan, shared ? min64(units, WIDE_WORKSPACE / acc_bytes(flight)) : 1);
  } else if (kernel->wide) {
    cut_into(plan, wide_chunks(plan->count, acc_bytes(flight), MAX_CHUNKS));
  } else {
    // Threads split chunks whose items are too few to share otherwise, and heavy enough to repay a result each.
    enum { HEAVY_NS = 40 };
    cut_by_size(plan, KPL_LANES * items_per_lane(plan->count));
    plan->stage = shared && plan->each == KPL_LANES && plan->units < 8 * threads &&
                  (kernel->pace.item_ns == 0 || kernel->pace.item_ns > HEAVY_NS);
    if (plan->stage) cut_by_size(plan, 1);
  }
  if (plan->units > 1 || kernel->wide)
    TRY(reserve(flight, WORK_PARTIALS, plan->units * acc_bytes(flight), &plan->partials));
  TRY(on_gpu(flight) && !kernel->wide ? submit_blocks(flight, plan->units, KPL_LANES) : submit_threads(flight));
  return join_partials(flight);
}

static status run_wide_scan(flight *flight) {
  kpl_plan *plan = flight->plan;
  cut_into(plan, wide_chunks(plan->count, acc_bytes(flight), MAX_WIDE_SCAN_CHUNKS));
  TRY(reserve(flight, WORK_PARTIALS, (2 * plan->slots + 1) * acc_bytes(flight), &plan->partials));
  TRY(submit_threads(flight));
  TRY(submit_finish(flight, 1, false));
  plan->units = plan->slots;
  plan->stage = 1;
  TRY(submit_threads(flight));
  return submit_result(flight, 2 * plan->slots);
}

static status run_scan(flight *flight) {
  kpl_plan *plan = flight->plan;
  const int64_t tile = KPL_LANES * flight->kernel->scan_items, bytes = acc_bytes(flight);
  cut_by_size(plan, on_gpu(flight) ? tile : KPL_SCAN_TILES * tile);
  if (!on_gpu(flight)) {
    plan->step = plan->each * flight->call->space->facts.concurrency;
    TRY(reserve(flight, WORK_PARTIALS, bytes, &plan->partials));
    return submit_to_host(flight, 1);
  }
  if (plan->units > most_blocks(flight))
    return REFUSE(flight->call->engine, "the scan has too many items for this GPU");
  if (plan->units > 1) {
    const int64_t news_bytes = (2 + plan->units * divide_up(bytes, 4)) * 8;
    TRY(reserve(flight, WORK_PARTIALS, news_bytes, &plan->partials));
    TRY(command_submit(flight->call->space, &(command){.kind = DO_ZERO, .to = plan->partials, .bytes = news_bytes}));
  }
  flight->command.dispatch.gpu.shared_bytes = (uint32_t)((tile + KPL_LANES) * bytes);
  return submit_blocks(flight, plan->units, KPL_LANES);
}

static status run_teams(flight *flight) {
  enum { SCRATCH_WORKSPACE = 1 << 30 };
  kpl_plan *plan = flight->plan;
  const kernel *kernel = flight->kernel;
  const layout *layout = &kernel->layout;
  const kpl_space *space = flight->call->space;
  const bool reduces = kernel->form.pattern == PATTERN_REDUCE;
  const int64_t slots_each = kernel->wide ? layout->team_size : 1;
  if (reduces) {
    const int64_t most = kernel->wide ? min64(MAX_CHUNKS, WIDE_WORKSPACE / acc_bytes(flight)) : MAX_CHUNKS;
    cut_into(plan, most / slots_each);
    plan->slots *= slots_each;
    // Every vector lane needs an accumulator, though only the first one's counts.
    const int64_t copies = kernel->wide ? layout->vector_lanes : 1;
    TRY(reserve(flight, WORK_PARTIALS, plan->slots * copies * acc_bytes(flight), &plan->partials));
  } else {
    cut_by_size(plan, 1);
  }

  const int64_t each = plan->scratch_bytes[1] + (on_gpu(flight) ? 0 : plan->scratch_bytes[0]);
  int64_t holders = on_gpu(flight) ? min64(plan->units, most_blocks(flight)) : space->facts.concurrency;
  if (each && on_gpu(flight))
    holders = clamp64(SCRATCH_WORKSPACE / each, 1, min64(holders, 4 * space->facts.concurrency / layout->threads));
  if (each) TRY(reserve(flight, WORK_SCRATCH, holders * each, &plan->scratch));
  if (!on_gpu(flight)) {
    TRY(submit_to_host(flight, 0));
  } else {
    flight->command.dispatch.gpu.shared_bytes = (uint32_t)plan->scratch_bytes[0];
    TRY(reduces ? submit_blocks(flight, holders, layout->threads) : submit_grid(flight, holders, layout->threads));
  }
  return reduces ? join_partials(flight) : OK;
}

status plan_and_submit(flight *flight) {
  const call *call = flight->call;
  const form *form = &call->form;
  kpl_plan *plan = flight->plan;
  plan->count = call->count;
  if (form->pattern == PATTERN_FOR && call->count == 0) return OK;
  if (form->team_size) return run_teams(flight);
  for (int d = 0; d < form->rank; d++) {
    plan->lo[d] = call->policy->lo[d];
    plan->extent[d] = call->policy->hi[d] - plan->lo[d];
  }
  if (form->pattern == PATTERN_FOR) return form->rank == 1 ? run_range(flight) : run_tiles(flight);
  if (form->pattern == PATTERN_SCAN) return flight->kernel->wide ? run_wide_scan(flight) : run_scan(flight);
  for (int n = 0; n < form->rank - 1; n++) set_radix(plan, n, plan->extent[form->rank - 1 - n]);
  return run_reduce(flight);
}
