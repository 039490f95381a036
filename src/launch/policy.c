// Checks policies, and cuts mdranges into tiles.
#include "src/data/type.h"
#include "src/data/view.h"
#include "src/launch/plan.h"
#include "src/names.h"

#include <inttypes.h>

enum { MAX_TEAM_THREADS = 1024 };

static status check_team(kpl_engine *engine, const kpl_policy *policy) {
  const int64_t members = policy->team_size, lanes = policy->vector_length;
  if (policy->hi[0] < 0 || policy->hi[0] > MAX_INDEX)
    return REFUSE(engine, "a league size of %" PRId64 " is %s", policy->hi[0],
                  policy->hi[0] < 0 ? "negative" : "too large");
  if (members < 0 || lanes < 0) return REFUSE(engine, "a team size and a vector length must be at least 1");
  if (members > MAX_TEAM_THREADS || lanes > MAX_TEAM_THREADS || max64(members, 1) * max64(lanes, 1) > MAX_TEAM_THREADS)
    return REFUSE(engine, "a team size of %" PRId64 " with a vector length of %" PRId64 " is over the limit of %d",
                  max64(members, 1), max64(lanes, 1), MAX_TEAM_THREADS);
  return OK;
}

status policy_count(kpl_engine *engine, const kpl_policy *policy, int64_t *count) {
  if ((unsigned)policy->kind > KPL_TEAM) return REFUSE(engine, "unknown kind of policy");
  if (policy->chunk < 0) return REFUSE(engine, "a chunk must be positive, not %" PRId64, policy->chunk);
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

static const char *index_name(const kpl_policy *policy, int d) {
  static const char *const usual[MAX_RANK] = {"i", "j", "k", "l"};
  if (policy->kind == KPL_TEAM) return d ? "team_rank" : "league_rank";
  return policy->kind == KPL_MDRANGE && policy->names[0] ? policy->names[d] : usual[d];
}

const char *call_index_name(const call *call, int d) { return index_name(call->policy, d); }

status policy_check_names(kpl_engine *engine, const kpl_policy *policy) {
  for (int d = 0; policy->kind == KPL_MDRANGE && d < policy->rank; d++) {
    const char *name = index_name(policy, d);
    if (!name) return REFUSE(engine, "an mdrange of rank %d needs names for all its indices", policy->rank);
    TRY(check_name(engine, "index", name));
    if (same_string(name, "acc") || same_string(name, "final"))
      return REFUSE(engine, "an index cannot be named '%s'", name);
    for (int other = 0; other < d; other++)
      if (same_string(name, index_name(policy, other))) return REFUSE(engine, "two indices are named '%s'", name);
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

// The extents and the hinted tile of the three fastest dimensions; 1 and 0 beyond the rank.
static void fastest_three(const call *call, int64_t extents[3], int64_t hints[3]) {
  for (int n = 0; n < 3; n++) {
    const int d = (int)(call->form.order >> 4 * n) & 7;
    extents[n] = n < call->form.rank ? call->policy->hi[d] - call->policy->lo[d] : 1;
    hints[n] = n < call->form.rank ? call->policy->tile[d] : 0;
  }
}

// Whole rows, and few enough of them that a stencil's planes stay in the cache from one to the next. Each thread gets
// the slab of planes that it first touched.
void tile_for_host(const call *call, bool light, int64_t tile[3]) {
  enum { CACHE_BYTES_AN_ITEM = 64, CROSSED_SIDE = 32, TILES_EACH = 8, FEW_ROWS = 8 };
  const int64_t threads = call->space->facts.concurrency,
                plane = call->space->device->cache_bytes / CACHE_BYTES_AN_ITEM;
  int64_t extents[3], hints[3];
  fastest_three(call, extents, hints);
  tile[0] = min64(extents[0], call->crossed ? CROSSED_SIDE : plane);
  tile[1] = min64(extents[1], call->crossed ? CROSSED_SIDE : plane / tile[0]);
  tile[2] = call->crossed ? 1 : divide_up(extents[2], light ? 1 : threads);
  while (!light && tile[0] * tile[1] * tile[2] > 1) {
    int64_t tiles = call->count;
    for (int n = 0; n < 3; n++) tiles = tiles / extents[n] * divide_up(extents[n], tile[n]);
    if (tiles >= TILES_EACH * threads) break;
    const int n = tile[1] > FEW_ROWS ? 1 : tile[2] > 1 ? 2 : tile[1] > 1;
    tile[n] = divide_up(tile[n], 2);
  }
  for (int n = 0; n < 3; n++)
    if (hints[n]) tile[n] = min64(hints[n], extents[n]);
}

// `tile` receives a block's threads. Each runs `batch` items along the last of the three, which at rank 2 stands for
// the second dimension.
void tile_for_gpu(const call *call, int batch, int64_t tile[3], int32_t *skew) {
  enum { WIDEST = 128, WIDTH = 64, CROSSED_WIDTH = 16, MOST_DEEP = 64, SECTOR = 32 };
  int64_t extents[3], hints[3];
  fastest_three(call, extents, hints);
  if (call->form.rank == 2) extents[2] = extents[1], hints[2] = hints[1], extents[1] = 1, hints[1] = 0;
  const int64_t width = hints[0] ? hints[0] : call->crossed ? CROSSED_WIDTH : extents[0] <= WIDEST ? WIDEST : WIDTH;
  tile[0] = min64(min64(width, extents[0]), KPL_LANES);
  tile[1] = min64(min64(hints[1] ? hints[1] : KPL_LANES, extents[1]), KPL_LANES / tile[0]);
  const int64_t depth = divide_up(hints[2] ? min64(hints[2], extents[2]) : extents[2], batch);
  tile[2] = min64(min64(depth, MOST_DEEP), KPL_LANES / (tile[0] * tile[1]));

  // An interior that starts one element past an aligned row would split a sector at the edge of every warp.
  const kpl_view *view = call->leading;
  const int fastest = (int)call->form.order & 7;
  *skew = 0;
  if (!view || view->unit != fastest || tile[0] == extents[0] || SECTOR % view->facts.type->size) return;
  uintptr_t start = (uintptr_t)view->origin + call->policy->lo[fastest] * view->facts.type->size;
  for (int d = 0; d < view->facts.rank; d++)
    if (d != fastest && view->facts.strides[d] * view->facts.type->size % SECTOR) return;
  *skew = (int32_t)(start % SECTOR / view->facts.type->size);
}
