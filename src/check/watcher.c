// Finds races and unwritten reads, as one thread runs a kernel's items. A race is a fact about logical threads, so it
// shows whatever the values and the order.
//
// Each access leaves a record, with a time, in the cells that it touches. An item of a range has a time of its own.
// Teams run one after another, and take a new time at each meeting of their members or lanes. So the times at which the
// launch, the team, its phase and the lanes' turn began tell whether anything orders a record before the present access.
// Records from before the launch count as empty.
//
// A cell has two records, which is enough since items end in order: of two rival reads, the earlier is a rival to every
// later write that the other is. A scan reruns its items out of order, so only the reads of their last runs are kept.
//
// A fence publishes the accesses that its item has made. Those are in order with any item that has since used an atomic
// and then a fence. That allows locks and flags, but does not check that it was the right flag.
#include "src/check/watcher.h"
#include "src/check/regions.h"
#include "src/check/unwritten.h"

#include <stdlib.h>

// ---- Races ----

static bool is_plain_write(int kind) { return kind == KPL_WRITES || kind == KPL_UPDATES; }
static bool is_atomic_write(int kind) { return is_atomic(kind) && kind != KPL_READS_ATOMICALLY; }
static bool is_read(int kind) { return kind == KPL_READS || kind == KPL_READS_ATOMICALLY; }

enum { IN_ORDER = -1 };

// Whose race it would be, if the two conflict; or IN_ORDER. `earlier` is of this launch, and of this team if in scratch.
static inline int rivalry(const watcher *watcher, const record *earlier, const record *now) {
  if (!watcher->launch.traits.team_size) return earlier->time == now->time ? IN_ORDER : RACE_OF_ITEMS;
  if (earlier->time < watcher->item_start) return RACE_OF_ITEMS;
  if (earlier->time < watcher->phase_start) return IN_ORDER;
  if ((earlier->thread ^ now->thread) >= watcher->lanes) return RACE_OF_MEMBERS;
  if (earlier->time < watcher->turn_start) return IN_ORDER;
  return earlier->thread != now->thread || earlier->by_every_lane || now->by_every_lane ? RACE_OF_LANES : IN_ORDER;
}

static bool conflict(const watcher *watcher, int rivalry, const record *earlier, const record *now, bool is_same) {
  if ((is_read(earlier->kind) && is_read(now->kind)) || (is_atomic(earlier->kind) && is_atomic(now->kind))) return false;
  if (is_read(now->kind) && earlier->kind == WRITES_ALIKE) return false;
  if (is_same && (earlier->kind == KPL_WRITES || earlier->kind == WRITES_ALIKE)) return false;
  // Each lane has made such a write itself, and may read it, or follow it with another of the kind.
  if (rivalry == RACE_OF_LANES && earlier->by_every_lane && earlier->kind == KPL_WRITES &&
      (is_read(now->kind) || (now->by_every_lane && now->kind == KPL_WRITES)))
    return false;
  return !(watcher->has_acquired && (!earlier->access || watcher->numbered[earlier->access]->is_published));
}

static bool find_race(watcher *watcher, int rivalry, const record *earlier, const record *now) {
  watcher->finding = (finding){.problem = rivalry, .earlier = *earlier, .later = *now};
  return false;
}

// Keeps, of the cell's records and the new one, the two that are rivals to the most.
static inline void remember(cell *cell, const record *now, uint32_t since, int with_write, int with_other) {
  const bool has_other = cell->other.time >= since;
  if (is_plain_write(now->kind)) {
    if (with_write != IN_ORDER && with_other == IN_ORDER && cell->write.kind == KPL_WRITES) {
      cell->other = cell->write;
      cell->other.kind = WRITES_ALIKE;
    }
    cell->write = *now;
  } else if (!has_other) {
    cell->other = *now;
  } else if (cell->other.kind == now->kind || (is_atomic_write(cell->other.kind) && is_atomic_write(now->kind))) {
    if (with_other == IN_ORDER) cell->other = *now;
    if (with_other == RACE_OF_LANES) cell->other.by_every_lane = true;
  } else if (now->kind != KPL_READS_ATOMICALLY && (cell->other.kind != WRITES_ALIKE || with_other == IN_ORDER)) {
    // A read and an atomic update are, between them, rivals to all that a write is.
    if (cell->other.kind == KPL_READS || (now->kind == KPL_READS && is_atomic_write(cell->other.kind))) cell->write = cell->other;
    cell->other = *now;
  }
}

static inline bool touch_cell(watcher *watcher, cell *cell, const record *now, uint32_t since, bool is_same) {
  const int with_other = cell->other.time < since ? IN_ORDER : rivalry(watcher, &cell->other, now);
  const int with_write = cell->write.time < since ? IN_ORDER : rivalry(watcher, &cell->write, now);
  if (with_write != IN_ORDER && conflict(watcher, with_write, &cell->write, now, is_same))
    return find_race(watcher, with_write, &cell->write, now);
  if (with_other != IN_ORDER && conflict(watcher, with_other, &cell->other, now, is_same))
    return find_race(watcher, with_other, &cell->other, now);
  if (watcher->keeps_reads || !is_read(now->kind)) remember(cell, now, since, with_write, with_other);
  return true;
}

static inline bool has_no_race(watcher *watcher, kpl_access *access, uintptr_t offset, size_t bytes, bool is_same) {
  const region *region = access->region;
  const int lane = watcher->shared.lane;
  const record now = {.time = watcher->turn_start,
                      .thread = watcher->member * watcher->lanes + (lane == KPL_EVERY_LANE ? 0 : lane),
                      .by_every_lane = lane == KPL_EVERY_LANE,
                      .access = access->number <= MOST_NUMBERED_ACCESSES ? access->number : 0,
                      .kind = access->kind};
  access->item = watcher->item_start;
  watcher->has_atomic |= is_atomic(access->kind);
  if (now.by_every_lane && now.kind == KPL_UPDATES) return find_race(watcher, RACE_OF_LANES, &now, &now);
  const uint32_t since = region->is_scratch ? watcher->item_start : watcher->launch_start;
  cell *const last = &region->cells[(offset + bytes - 1) >> region->shift];
  for (cell *cell = &region->cells[offset >> region->shift]; cell <= last; cell++)
    if (!touch_cell(watcher, cell, &now, since, is_same)) return false;
  return true;
}

// ---- An access ----

// A struct may be read whole once any of it has been written, since it has padding, and fields that may go unused.
static inline bool has_no_unwritten_read(watcher *watcher, const kpl_access *access, uintptr_t address, size_t bytes) {
  const region *region = access->region;
  const size_t first = address - region->first_byte;
  if (access->kind == KPL_WRITES || access->kind == KPL_WRITES_ATOMICALLY) {
    set_bits(region->written, first, bytes);
    return true;
  }
  if (has_any_bit(region->written, first, bytes)) return true;
  watcher->finding.problem = UNWRITTEN_READ;
  return false;
}

// If the address is in no region, the access is told the whole gap, so that it need not ask again.
static __attribute__((noinline)) bool find_region(watcher *watcher, kpl_access *access, uintptr_t address) {
  if (!access->number) {
    access->number = ++watcher->access_count;
    if (access->number <= MOST_NUMBERED_ACCESSES) watcher->numbered[access->number] = access;
    access->next = watcher->accesses;
    watcher->accesses = access;
  }
  region *regions = watcher->regions;
  int64_t above = 0;
  for (int64_t end = watcher->region_count; above < end;) {
    const int64_t middle = (above + end) / 2;
    if (regions[middle].low <= address)
      above = middle + 1;
    else
      end = middle;
  }
  const uintptr_t gap = above ? regions[above - 1].low + regions[above - 1].bytes : 0;
  if (address < gap) {
    access->region = &regions[above - 1];
    return true;
  }
  access->quiet_low = gap;
  access->quiet_bytes = (above < watcher->region_count ? regions[above].low : UINTPTR_MAX) - gap;
  return false;
}

static int touch(kpl_watcher *shared, kpl_access *access, uintptr_t address, size_t bytes, int is_same) {
  watcher *watcher = (struct watcher *)shared;
  const bool is_known = access->region && address - access->region->low < access->region->bytes;
  if (!is_known && !find_region(watcher, access, address)) return true;
  const region *region = access->region;
  const uintptr_t offset = address - region->low;
  if (bytes > region->bytes - offset) bytes = region->bytes - offset; // a pointer's bounds are not checked
  if (UNLIKELY(watcher->clock == UINT32_MAX))
    watcher->finding.problem = OUT_OF_TIME;
  else if ((!region->cells || has_no_race(watcher, access, offset, bytes, is_same)) &&
           (!region->written || has_no_unwritten_read(watcher, access, address, bytes)))
    return true;
  watcher->finding.address = address;
  watcher->finding.bytes = bytes;
  return false;
}

// ---- Time ----

static void join_lanes(kpl_watcher *shared) {
  watcher *watcher = (struct watcher *)shared;
  watcher->clock += watcher->clock < UINT32_MAX;
  watcher->turn_start = watcher->clock;
}

static void begin_phase(watcher *watcher) {
  join_lanes(&watcher->shared);
  watcher->phase_start = watcher->clock;
}

static void begin_team(watcher *watcher) {
  begin_phase(watcher);
  watcher->item_start = watcher->clock;
  text_append(&watcher->team_starts, &watcher->clock, sizeof watcher->clock);
  memset(watcher->scratch_bits.data, 0, watcher->scratch_bits.length);
}

// A range with a step counts its items from 0 here.
static void begin_item(kpl_watcher *shared, const int64_t *indices, int is_last_run) {
  watcher *watcher = (struct watcher *)shared;
  const watched_launch *launch = &watcher->launch;
  watcher->keeps_reads = is_last_run;
  if (launch->traits.team_size) {
    watcher->member = (int)indices[1];
    if (watcher->member) return;
    begin_team(watcher);
  } else {
    int64_t position = launch->traits.steps ? indices[0] : indices[0] - launch->lo[0];
    for (int d = 1; d < launch->traits.rank; d++) position = position * launch->extents[d] + indices[d] - launch->lo[d];
    watcher->item_start = watcher->turn_start = watcher->launch_start + (uint32_t)position;
  }
  watcher->has_atomic = watcher->has_acquired = false;
}

static void fence(kpl_watcher *shared) {
  watcher *watcher = (struct watcher *)shared;
  watcher->has_acquired |= watcher->has_atomic;
  for (kpl_access *access = watcher->accesses; access; access = access->next)
    access->is_published |= access->item == watcher->item_start;
}

static _Thread_local watcher *running;

// Member 0 is the first to go on.
static void meet(int site) {
  watcher *watcher = running;
  const int member = watcher->member, lane = watcher->shared.lane;
  watcher->shared.lane = watcher->lanes > 1 ? KPL_EVERY_LANE : 0; // for a member that has yet to start
  host_fibre_wait(site);
  watcher->member = member;
  watcher->shared.lane = lane;
  if (member == 0) begin_phase(watcher);
}

// ---- A launch ----

static status make_watcher(kpl_engine *engine) {
  if (engine->watcher) return OK;
  engine->watcher = calloc(1, sizeof *engine->watcher);
  if (!engine->watcher) return NO_MEMORY_IN(engine);
  engine->watcher->shared = (kpl_watcher){{host_fibres_run, meet}, touch, begin_item, join_lanes, fence, 0};
  return OK;
}

status find_watchers_fibres(kpl_engine *engine, const kpl_fibres **fibres) {
  TRY(make_watcher(engine));
  *fibres = &engine->watcher->shared.fibres;
  return OK;
}

status start_watch(kpl_space *space, const void *params) {
  kpl_engine *engine = space->object.engine;
  TRY(make_watcher(engine));
  const watched_launch *launch = params;
  const kernel_traits *traits = &launch->traits;
  watcher *watcher = running = engine->watcher;
  watcher->launch = *launch;
  text_free(&watcher->subjects);
  text_free(&watcher->team_starts);
  text_append(&watcher->subjects, launch + 1, launch->subject_count * sizeof(subject));
  if (watcher->subjects.failed) return NO_MEMORY_IN(engine);
  if (!(traits->checked & SHADOW_CHECKS)) return OK;
  TRY(lay_out_regions(engine, watcher));
  watcher->launch_start = watcher->clock + 1;
  if (!traits->team_size && traits->checked & CHECK_RACES) watcher->clock += (uint32_t)launch->count;
  watcher->member = 0;
  watcher->lanes = traits->team_size && traits->checked & CHECK_RACES ? traits->vector_length : 1;
  watcher->shared.lane = watcher->lanes > 1 ? KPL_EVERY_LANE : 0;
  return OK;
}

// The accesses are in the kernel's module, which may be unloaded before the next launch.
status stop_watch(kpl_space *space, const void *nothing) {
  (void)nothing;
  watcher *watcher = space->object.engine->watcher;
  for (kpl_access *access; (access = watcher->accesses);) {
    watcher->accesses = access->next;
    *access = (kpl_access){.file = access->file, .line = access->line, .kind = access->kind};
  }
  watcher->access_count = 0;
  return OK;
}

void watcher_free(watcher *watcher) {
  if (!watcher) return;
  text_free(&watcher->subjects);
  text_free(&watcher->scratch_bits);
  text_free(&watcher->team_starts);
  free(watcher->regions);
  free(watcher->shadow);
  free(watcher);
}
