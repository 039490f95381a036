// The quick test is whether each reach stays within its view, as it nearly always does. If one does not, the access may
// still land in the memory around a subview, which unchecked code may rely on. So only then is each access followed
// to its lowest and highest address. An address is linear in the indices, so those are at corners of the range.
#include "src/launch/overrun.h"
#include "src/data/containers.h"
#include "src/launch/fault.h"
#include "src/launch/kernel.h"

typedef __int128 wide;

// The least and the greatest value of each of the policy's indices.
typedef struct corners {
  int rank;
  int64_t first[MAX_RANK], last[MAX_RANK];
} corners;

static void find_corners(const launch_state *state, int64_t count, corners *range) {
  const bool has_teams = state->traits.team_size;
  range->rank = state->traits.rank;
  for (int d = 0; d < range->rank; d++) {
    range->first[d] = has_teams ? 0 : state->policy->lo[d];
    range->last[d] = (has_teams && d ? state->kernel->schedule.team_size : state->policy->hi[d]) - 1;
  }
  if (state->policy->list) {
    range->first[0] = 0;
    range->last[0] = count - 1;
  }
  if (!state->traits.steps) return;
  const int64_t start = state->policy->lo[0], end = start + (count - 1) * state->policy->step;
  range->first[0] = min64(start, end);
  range->last[0] = max64(start, end);
}

static bool stays_within(const corners *range, const reach *reach, const kpl_view_facts *view) {
  wide least = reach->index.least, most = reach->index.most;
  for (int d = 0; d < range->rank; d++) {
    const wide scale = reach->index.scales[d];
    least += scale * (scale < 0 ? range->last[d] : range->first[d]);
    most += scale * (scale < 0 ? range->first[d] : range->last[d]);
  }
  const int64_t begin = view->begins[reach->dimension];
  return least >= begin && most < begin + view->extents[reach->dimension];
}

static bool fits(const corners *range, int64_t furthest) {
  for (int d = 0; d < range->rank; d++)
    if (range->first[d] < -furthest || range->last[d] > furthest) return false;
  return true;
}

// Finds the iteration and the index at which the address is highest, or lowest. False if the numbers are too large to
// follow.
static bool find_extreme(const corners *range, const sure_access *access, const kpl_view_facts *view, bool highest,
                         kpl_fault *fault) {
  for (int n = 0; n < range->rank; n++) {
    wide slope = 0;
    for (int d = 0; d < view->rank; d++) slope += (wide)access->indices[d].scales[n] * view->strides[d];
    fault->iteration[n] = (slope > 0) == highest ? range->last[n] : range->first[n];
  }
  for (int d = 0; d < view->rank; d++) {
    const index_span *span = &access->indices[d];
    wide index = (view->strides[d] > 0) == highest ? span->most : span->least;
    for (int n = 0; n < range->rank; n++) index += (wide)span->scales[n] * fault->iteration[n];
    if (index < -MAX_INDEX || index > MAX_INDEX) return false;
    fault->index[d] = (int64_t)index;
  }
  return true;
}

static bool is_in_allocation(const kpl_view *view, const int64_t *index) {
  const kpl_view_facts *facts = &view->facts;
  const wide size = facts->type->size;
  wide offset = (char *)facts->data - view->allocation->data;
  for (int d = 0; d < facts->rank; d++) offset += ((wide)index[d] - facts->begins[d]) * facts->strides[d] * size;
  return offset >= 0 && offset + size <= view->allocation->bytes;
}

enum { INT_ROOM = 1 << 30 };

// `id` numbers the view as a checked kernel would.
static status refuse_access(launch_state *state, const sure_access *access, const kpl_view_facts *view, int64_t id,
                            kpl_fault *fault) {
  fault->kind = KPL_BAD_INDEX;
  fault->view = id;
  fault->rank = view->rank;
  fault->placed = true;
  memcpy(fault->begin, view->begins, sizeof fault->begin);
  memcpy(fault->extent, view->extents, sizeof fault->extent);
  memcpy(fault->file, access->file, sizeof access->file);
  fault->line = access->line;
  return refuse_for_fault(state, fault);
}

static status check_access(launch_state *state, const corners *range, const sure_access *access, const kpl_view *view,
                           int64_t id) {
  if (view->allocation->lent || (access->is_narrowed && !fits(range, INT_ROOM))) return OK;
  for (int highest = 0; highest < 2; highest++) {
    kpl_fault fault = {0};
    if (find_extreme(range, access, &view->facts, highest, &fault) && !is_in_allocation(view, fault.index))
      return refuse_access(state, access, &view->facts, id, &fault);
  }
  return OK;
}

static status check_entry(launch_state *state, const corners *range, const sure_entry *sure) {
  const int parameter = sure->entry.parameter;
  const kpl_arg_list *list = state->arguments[parameter].given->value;
  const kpl_view_facts shape = {.rank = 1, .extents = {list->count}, .strides = {1}};
  if (sure->entry.is_narrowed && !fits(range, INT_ROOM)) return OK;
  for (int highest = 0; highest < 2; highest++) {
    kpl_fault fault = {0};
    if (find_extreme(range, &sure->entry, &shape, highest, &fault) &&
        (fault.index[0] < 0 || fault.index[0] >= list->count))
      return refuse_access(state, &sure->entry, &shape, parameter, &fault);
  }
  if (!sure->names_element) return OK;
  const int64_t k = sure->entry.indices[0].least;
  const kpl_view *view = ((const kpl_view *const *)list->items)[k];
  return check_access(state, range, &sure->element, view, parameter + (k + 1) * KPL_MAX_ARGS);
}

static status check_writable(const launch_state *state) {
  for (int n = 0; n < state->argument_count; n++)
    if (state->arguments[n].is_read_only && state->kernel->assigns[n])
      return REFUSE(state->engine, "the body assigns to '%s', which is read-only", state->arguments[n].given->name);
  return OK;
}

// A CPU's launches are over when they return, so it knows a list's length. A GPU would have to wait, and a graph learns
// it at each replay.
static int64_t known_count(const launch_state *state) {
  const kpl_list *list = state->policy->list;
  if (!list) return state->count;
  if (on_gpu(state) || state->engine->recording) return 0;
  return min64(*(const int64_t *)list->container.counts->facts.data, state->count);
}

status check_accesses(launch_state *state) {
  const bounds *bounds = &state->kernel->bounds;
  TRY(check_writable(state));
  const int64_t count = known_count(state);
  if (count == 0 || state->traits.checked) return OK; // checked mode has a report of its own
  corners range;
  find_corners(state, count, &range);
  FOR_EACH (entry, bounds->entries) TRY(check_entry(state, &range, entry));
  bool all_within = true;
  FOR_EACH (reach, bounds->reaches)
    all_within &= stays_within(&range, reach, &state->arguments[reach->parameter].view->facts);
  if (all_within) return OK;
  FOR_EACH (access, bounds->accesses)
    TRY(check_access(state, &range, access, state->arguments[access->parameter].view, access->parameter));
  return OK;
}
