// Checks policies.
#include "src/launch/policy.h"
#include "base/tunables.h"
#include "src/data/containers.h"
#include "src/data/type.h"
#include "src/data/view.h"
#include "src/launch/program.h"
#include "src/names.h"

#include <inttypes.h>

enum { MAX_TEAM_THREADS = 1024, MAX_VECTOR_LANES = 32 };

static status check_team(kpl_engine *engine, const kpl_policy *policy) {
  const int64_t members = policy->team_size,
                lanes = policy->vector_length == KPL_AUTO_LANES ? 1 : policy->vector_length;
  if (policy->hi[0] < 0 || policy->hi[0] > MAX_INDEX)
    return REFUSE(engine, "a league size of %" PRId64 " is %s", policy->hi[0],
                  policy->hi[0] < 0 ? "negative" : "too large");
  if (members < 0 || lanes < 0) return REFUSE(engine, "a team size and a vector length must be at least 1");
  if (members > MAX_TEAM_THREADS || lanes > MAX_TEAM_THREADS || max64(members, 1) * max64(lanes, 1) > MAX_TEAM_THREADS)
    return REFUSE(engine, "a team size of %" PRId64 " with a vector length of %" PRId64 " is over the limit of %d",
                  max64(members, 1), max64(lanes, 1), MAX_TEAM_THREADS);
  return OK;
}

static status count_steps(kpl_engine *engine, const kpl_policy *policy, int64_t *count) {
  const int64_t lo = policy->lo[0], hi = policy->hi[0], step = policy->step;
  if (min64(min64(lo, hi), step) < -MAX_INDEX || max64(max64(lo, hi), step) > MAX_INDEX)
    return REFUSE(engine, "the range is too large: its indices or its step overflow");
  if (step < 0 ? hi > lo : hi < lo)
    return REFUSE(engine, "the range from %" PRId64 " to %" PRId64 " ends before it starts: its step is %" PRId64, lo,
                  hi, step);
  *count = divide_up(abs64(hi - lo), abs64(step));
  return *count <= MAX_INDEX ? OK : REFUSE(engine, "the range is too large: its size overflows");
}

static bool has_step(const kpl_policy *policy) { return policy->step != 0 && policy->step != 1; }

// Over a list, the count is the most that there can be.
static status count_unusual_range(kpl_engine *engine, const kpl_policy *policy, int64_t *count) {
  if (policy->kind != KPL_RANGE) return REFUSE(engine, "only a range can have a step or a list");
  if (!policy->list) return count_steps(engine, policy, count);
  if (has_step(policy)) return REFUSE(engine, "a range over a list takes no step");
  *count = policy->list->container.facts.capacity;
  return policy->list->container.object.engine == engine ? OK : REFUSE(engine, "the list belongs to another engine");
}

status policy_count(kpl_engine *engine, const kpl_policy *policy, int64_t *count) {
  if ((unsigned)policy->kind > KPL_TEAM) return REFUSE(engine, "unknown kind of policy");
  if (policy->chunk < 0) return REFUSE(engine, "a chunk must be positive, not %" PRId64, policy->chunk);
  if (UNLIKELY(policy->list || has_step(policy))) return count_unusual_range(engine, policy, count);
  *count = policy->hi[0];
  if (policy->kind == KPL_TEAM) return check_team(engine, policy);
  const int rank = policy->kind == KPL_RANGE ? 1 : policy->rank;
  if (rank < 1 || rank > MAX_RANK) return REFUSE(engine, "an mdrange's rank must be 1 to %d, not %d", MAX_RANK, rank);
  int64_t product = 1;
  bool empty = false;
  for (int d = 0; d < rank; d++) {
    const int64_t lo = policy->lo[d], hi = policy->hi[d];
    if (hi < lo) return REFUSE(engine, "the range [%" PRId64 ", %" PRId64 ") ends before it starts: hi < lo", lo, hi);
    if (policy->tile[d] < 0) return REFUSE(engine, "a tile must be positive, not %" PRId64, policy->tile[d]);
    if (lo < -MAX_INDEX || hi > MAX_INDEX || __builtin_mul_overflow(product, max64(hi - lo, 1), &product) ||
        product > MAX_INDEX)
      return REFUSE(engine, "the range is too large: its size or its indices overflow");
    empty |= hi == lo;
  }
  *count = empty ? 0 : product;
  return OK;
}

const char *policy_index_name(const kpl_policy *policy, int d) {
  static const char *const usual[MAX_RANK] = {"i", "j", "k", "l"};
  if (policy->kind == KPL_TEAM) return d ? "team_rank" : "league_rank";
  return policy->kind == KPL_MDRANGE && policy->names[0] ? policy->names[d] : usual[d];
}

status policy_check_names(kpl_engine *engine, const kpl_policy *policy) {
  for (int d = 0; policy->kind == KPL_MDRANGE && d < policy->rank; d++) {
    const char *name = policy_index_name(policy, d);
    if (!name) return REFUSE(engine, "an mdrange of rank %d needs names for all its indices", policy->rank);
    TRY(check_name(engine, "index", name));
    if (same_string(name, "acc") || same_string(name, "final"))
      return REFUSE(engine, "an index cannot be named '%s'", name);
    for (int other = 0; other < d; other++)
      if (same_string(name, policy_index_name(policy, other)))
        return REFUSE(engine, "two indices are named '%s'", name);
  }
  return OK;
}

kpl_status kpl_policy_check(kpl_engine *engine, const kpl_policy *given) {
  kpl_policy policy;
  int64_t count;
  TRY(options_read(engine, given, &policy, sizeof policy));
  TRY(policy_count(engine, &policy, &count));
  return policy_check_names(engine, &policy);
}

bool is_bodys_own_name(const launch_state *state, const char *name) {
  for (int d = 0; d < state->traits.rank; d++)
    if (same_string(name, policy_index_name(state->policy, d))) return true;
  return is_among(state->traits.team_size ? "acc final league_size team_size" : "acc final", name);
}

// Whether a GPU can do an mdrange's arithmetic in 32 bits.
static bool is_narrow(const kpl_policy *policy, int64_t count) {
  enum { FURTHEST = 1 << 29 }; // leaves room for a tile's overhang
  for (int d = 0; d < policy->rank; d++)
    if (policy->lo[d] <= -FURTHEST || policy->hi[d] >= FURTHEST) return false;
  return count < INT32_MAX - FURTHEST;
}

status read_policy(launch_state *state) {
  const kpl_policy *policy = state->policy;
  kernel_traits *traits = &state->traits;
  traits->rank = 1;
  traits->steps = has_step(policy);
  traits->over_list = traits->loops = policy->list && on_gpu(state);
  if (policy->kind == KPL_TEAM) {
    traits->rank = 2;
    traits->team_size = (int16_t)(policy->team_size == KPL_AUTO ? -1 : policy->team_size);
    traits->vector_length = (uint8_t)min64(power_of_two_below(policy->vector_length), MAX_VECTOR_LANES);
  } else if (policy->kind == KPL_MDRANGE && policy->rank > 1) {
    traits->rank = (uint8_t)policy->rank;
    traits->narrow = !on_gpu(state) || is_narrow(policy, state->count); // a CPU ignores it, so keep to one value
  }
  if (traits->pattern != PATTERN_SCAN || traits->rank == 1) return OK;
  return REFUSE(state->engine, "a scan needs a policy of rank 1, not %s",
                traits->team_size ? "a team policy" : "an mdrange");
}

// Lanes that no loop shares out would only repeat each other's work.
void choose_vector_length(launch_state *state) {
  const int64_t most = power_of_two_below(MAX_TEAM_THREADS / max64(state->policy->team_size, 1));
  state->traits.vector_length = (uint8_t)(state->program->has_vector_loop ? min64(AUTO_VECTOR_LANES, most) : 1);
}
