// Finds races and unwritten reads, as one thread runs a kernel's items. A race is a fact about logical threads, so it
// shows whatever the values and the order.
//
// Each access leaves a record, with a time, in the cells that it touches. An item of a range has a time of its own.
// Teams run one after another, and take a new time at each meeting of their members or lanes. So the times at which the
// launch, the team and its phase began, and the present time, tell whether anything orders a record before the present
// access. Records from before the launch count as empty.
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

// Whose race it would be, if the two conflict; or IN_ORDER. `earlier` is of this launch, and of this team if in
// scratch.
static inline int rivalry(const watcher *watcher, kpl_record earlier, kpl_record now) {
  if (!watcher->launch.traits.team_size) return earlier.time == now.time ? IN_ORDER : RACE_OF_ITEMS;
  if (earlier.time < watcher->item_start) return RACE_OF_ITEMS;
  if (earlier.time < watcher->phase_start) return IN_ORDER;
  if ((earlier.thread ^ now.thread) >= watcher->lanes) return RACE_OF_MEMBERS;
  if (earlier.time < watcher->shared.now) return IN_ORDER;
  return earlier.thread != now.thread || earlier.by_every_lane || now.by_every_lane ? RACE_OF_LANES : IN_ORDER;
}

static bool conflict(const watcher *watcher, int rivalry, kpl_record earlier, kpl_record now, bool is_same) {
  if ((is_read(earlier.kind) && is_read(now.kind)) || (is_atomic(earlier.kind) && is_atomic(now.kind))) return false;
  if (is_read(now.kind) && earlier.kind == WRITES_ALIKE) return false;
  if (is_same && (earlier.kind == KPL_WRITES || earlier.kind == WRITES_ALIKE)) return false;
  // Each lane has made such a write itself, and may read it, or follow it with another of the kind.
  if (rivalry == RACE_OF_LANES && earlier.by_every_lane && earlier.kind == KPL_WRITES &&
      (is_read(now.kind) || (now.by_every_lane && now.kind == KPL_WRITES)))
    return false;
  return !(watcher->has_acquired && (!earlier.access || watcher->numbered[earlier.access]->is_published));
}

static bool find_race(watcher *watcher, int rivalry, kpl_record earlier, kpl_record now) {
  watcher->finding = (finding){.problem = rivalry, .earlier = earlier, .later = now};
  return false;
}

// Keeps, of the cell's records and the new one, the two that are rivals to the most.
static void remember(kpl_shadow *cell, kpl_record now, uint32_t since, int with_write, int with_other) {
  kpl_record write = kpl_record_in(cell, KPL_WRITE_RECORD), other = kpl_record_in(cell, KPL_OTHER_RECORD);
  if (is_plain_write(now.kind)) {
    const bool repeats_rival = with_write != IN_ORDER && write.kind == KPL_WRITES;
    write.kind = WRITES_ALIKE;
    if (repeats_rival && with_other == IN_ORDER) kpl_put_record(cell, KPL_OTHER_RECORD, write);
    kpl_put_record(cell, KPL_WRITE_RECORD, now);
  } else if (other.time < since) {
    kpl_put_record(cell, KPL_OTHER_RECORD, now);
  } else if (other.kind == now.kind || (is_atomic_write(other.kind) && is_atomic_write(now.kind))) {
    other.by_every_lane |= with_other == RACE_OF_LANES;
    kpl_put_record(cell, KPL_OTHER_RECORD, with_other == IN_ORDER ? now : other);
  } else if (now.kind != KPL_READS_ATOMICALLY && (other.kind != WRITES_ALIKE || with_other == IN_ORDER)) {
    // A read and an atomic write are, between them, rivals to all that a plain write is.
    if (other.kind == KPL_READS || is_atomic_write(other.kind)) kpl_put_record(cell, KPL_WRITE_RECORD, other);
    kpl_put_record(cell, KPL_OTHER_RECORD, now);
  }
}

static __attribute__((noinline)) bool touch_used_cell(watcher *watcher, kpl_shadow *cell, kpl_record now,
                                                      uint32_t since, bool is_same) {
  int rivalries[2];
  for (int n = KPL_WRITE_RECORD; n <= KPL_OTHER_RECORD; n++) {
    const kpl_record earlier = kpl_record_in(cell, n);
    rivalries[n] = earlier.time < since ? IN_ORDER : rivalry(watcher, earlier, now);
    if (rivalries[n] != IN_ORDER && conflict(watcher, rivalries[n], earlier, now, is_same))
      return find_race(watcher, rivalries[n], earlier, now);
  }
  if (watcher->keeps_reads || !is_read(now.kind))
    remember(cell, now, since, rivalries[KPL_WRITE_RECORD], rivalries[KPL_OTHER_RECORD]);
  return true;
}

// Most accesses are the first to their cell.
static inline bool touch_cell(watcher *watcher, kpl_shadow *cell, kpl_record now, uint32_t since, bool is_same) {
  if (cell->times[KPL_WRITE_RECORD] >= since || cell->times[KPL_OTHER_RECORD] >= since || !watcher->keeps_reads)
    return touch_used_cell(watcher, cell, now, since, is_same);
  kpl_put_record(cell, is_plain_write(now.kind) ? KPL_WRITE_RECORD : KPL_OTHER_RECORD, now);
  return true;
}

static inline bool has_no_race(watcher *watcher, kpl_access *access, uintptr_t offset, size_t bytes, bool is_same) {
  const region *region = access->region;
  const int lane = watcher->shared.lane;
  const kpl_record now = {.time = watcher->shared.now,
                          .thread = watcher->member * watcher->lanes + (lane == KPL_EVERY_LANE ? 0 : lane),
                          .by_every_lane = lane == KPL_EVERY_LANE,
                          .access = access->number,
                          .kind = access->kind};
  access->item = watcher->item_start;
  watcher->has_atomic |= is_atomic(access->kind);
  if (now.by_every_lane && now.kind == KPL_UPDATES) return find_race(watcher, RACE_OF_LANES, now, now);
  const uint32_t since = region->is_scratch ? watcher->item_start : watcher->shared.launch_start;
  kpl_shadow *const last = &region->cells[(offset + bytes - 1) >> region->shift];
  for (kpl_shadow *cell = &region->cells[offset >> region->shift]; cell <= last; cell++)
    if (!touch_cell(watcher, cell, now, since, is_same)) return false;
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
static __attribute__((noinline)) bool find_region(watcher *watcher, kpl_access *access, uintptr_t address,
                                                  size_t bytes) {
  if (!access->has_run) {
    access->has_run = true;
    if (watcher->access_count < MOST_NUMBERED_ACCESSES) access->number = ++watcher->access_count;
    if (access->number) watcher->numbered[access->number] = access;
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
    const region *region = access->region = &regions[above - 1];
    access->plain_low = region->low;
    access->plain_bytes = !region->written && bytes == (size_t)1 << region->shift ? region->bytes : 0;
    access->cells = region->cells;
    return true;
  }
  access->quiet_low = gap;
  access->quiet_bytes = (above < watcher->region_count ? regions[above].low : UINTPTR_MAX) - gap;
  return false;
}

static int touch(kpl_watcher *shared, kpl_access *access, uintptr_t address, size_t bytes, int is_same) {
  watcher *watcher = (struct watcher *)shared;
  const bool is_known = access->region && address - access->region->low < access->region->bytes;
  if (!is_known && !find_region(watcher, access, address, bytes)) return true;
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
  watcher->shared.now = watcher->clock;
}

static void begin_phase(watcher *watcher) {
  join_lanes(&watcher->shared);
  watcher->phase_start = watcher->clock;
}

static void begin_team(watcher *watcher) {
  begin_phase(watcher);
  text_append(&watcher->team_starts, &watcher->clock, sizeof watcher->clock);
  memset(watcher->scratch_bits.data, 0, watcher->scratch_bits.length);
}

static void begin_item(kpl_watcher *shared, int member, int is_last_run) {
  watcher *watcher = (struct watcher *)shared;
  watcher->keeps_reads = is_last_run;
  watcher->member = member;
  if (member) return;
  if (watcher->launch.traits.team_size) begin_team(watcher);
  watcher->item_start = shared->now;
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
  engine->watcher->shared = (kpl_watcher){.fibres = {host_fibres_run, meet}, touch, begin_item, join_lanes, fence};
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
  watcher->shared.launch_start = watcher->clock + 1;
  if (!traits->team_size && traits->checked & CHECK_RACES) watcher->clock += (uint32_t)launch->count;
  watcher->member = 0;
  watcher->keeps_reads = true;
  watcher->has_atomic = watcher->has_acquired = false;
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
