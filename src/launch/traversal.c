// The part of a schedule that depends on sizes and strides, and so is decided again at every launch.
#include "src/launch/traversal.h"
#include "base/tunables.h"
#include "src/launch/program.h"
#include "src/launch/reducer.h"
#include "src/launch/same_bits.h"
#include "src/source.h"

// Moves `dimension` to the last place but one.
static void make_second_fastest(int *slowest_first, int rank, int dimension) {
  for (int n = 0; n < rank - 2; n++) {
    if (slowest_first[n] != dimension) continue;
    slowest_first[n] = slowest_first[n + 1];
    slowest_first[n + 1] = dimension;
  }
}

// The first view of the policy's rank sets the order. If another's fastest dimension differs, that one comes second.
static void follow_views(launch_state *state, int *slowest_first) {
  const int rank = state->traits.rank;
  for (int n = 0; n < state->argument_count && !state->crossed; n++) {
    const kpl_view *view = state->arguments[n].view;
    if (!view || view->facts.rank != rank) continue;
    if (!state->leading) {
      state->leading = view;
      shape_order(&view->facts, slowest_first);
      continue;
    }
    int theirs[MAX_RANK] = {0};
    shape_order(&view->facts, theirs);
    state->crossed = theirs[rank - 1] != slowest_first[rank - 1];
    if (state->crossed) make_second_fastest(slowest_first, rank, theirs[rank - 1]);
  }
}

// A reduction's items must stay in row-major order.
static loop_order choose_loop_order(launch_state *state) {
  const kernel_traits *traits = &state->traits;
  int slowest_first[MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
  if (traits->pattern == PATTERN_FOR && !traits->team_size && traits->rank > 1) follow_views(state, slowest_first);
  loop_order order = 0;
  for (int n = 0; n < traits->rank; n++) order = (order << 4) | slowest_first[n];
  return order;
}

static bool has_streaming_skeleton(const launch_state *state) {
  const kernel_traits *traits = &state->traits;
  if (on_gpu(state) || traits->checked || traits->team_size) return false;
  if (traits->steps || state->policy->list) return false;
  if (state->reducer && is_wide(traits->pattern, state->reducer->type->size)) return false;
  return !state->program->body_has_loop && !state->launch->body->composed;
}

// Whether it pays to fetch early and to write past the caches. Both assume that the next items' elements come next.
static bool is_large(const launch_state *state, loop_order order) {
  if (state->count < STREAMING_FEWEST_ITEMS || !has_streaming_skeleton(state)) return false;
  const kpl_policy *policy = state->policy;
  const int rank = state->traits.rank, fastest = nth_fastest_dimension(order, 0);
  const int64_t row = policy->hi[fastest] - policy->lo[fastest];
  if (state->crossed || policy->dynamic || policy->tile[fastest] || row < STREAMING_SHORTEST_ROW) return false;
  int64_t bytes = 0;
  for (int n = 0; n < state->argument_count; n++) {
    const kpl_view *view = state->arguments[n].view;
    if (!view || view->facts.rank != rank || view->unit != fastest) continue;
    const bool has_gaps = rank > 1 && abs64(view->facts.strides[nth_fastest_dimension(order, 1)]) > row + row / 4;
    if (has_gaps && row < STREAMING_LONG_ROW) return false;
    bytes += min64(view->facts.size, state->count) * (int64_t)view->facts.type->size;
  }
  return bytes > space_cache_bytes(state->space);
}

static bool is_small(const launch_state *state) {
  const kernel_traits *traits = &state->traits;
  if (!state->program->body_has_loop || !on_gpu(state) || state->launch->body->composed) return false;
  if (traits->pattern != PATTERN_FOR || traits->rank != 1 || traits->checked || traits->loops) return false;
  return state->count < state->space->facts.concurrency / FEW_ITEMS_SHARE;
}

void choose_traversal(launch_state *state) {
  const loop_order order = choose_loop_order(state);
  state->traversal = (traversal){order, is_large(state, order), is_small(state)};
}
