// The watcher hears of each access by a checked kernel, and keeps what it found for the launch's error.
#ifndef KPL_SRC_CHECK_WATCHER_H
#define KPL_SRC_CHECK_WATCHER_H

#include "src/check/subjects.h"

#include "jit/kernels/checks/host_watcher.h" // which needs the plan's types first

// A launch starts before this time, and takes no more than as much again.
enum { MOST_WATCHED_ITEMS = INT32_MAX };

typedef struct watched_launch {
  kernel_traits traits;
  bool has_unseen_accesses;
  int64_t count, lo[MAX_RANK], extents[MAX_RANK], step;
  int64_t subject_count; // they follow this struct
} watched_launch;

enum { MOST_NUMBERED_ACCESSES = 1023 };
// A kind of record: a write whose value a rival has written again.
enum { WRITES_ALIKE = KPL_UPDATES_ATOMICALLY + 1 };
static inline bool is_atomic(int kind) { return kind >= KPL_READS_ATOMICALLY && kind <= KPL_UPDATES_ATOMICALLY; }

typedef enum problem { RACE_OF_ITEMS, RACE_OF_MEMBERS, RACE_OF_LANES, UNWRITTEN_READ, OUT_OF_TIME } problem;

typedef struct finding {
  problem problem;
  uintptr_t address;
  size_t bytes;
  kpl_record earlier, later; // of a race
} finding;

typedef struct watcher {
  kpl_watcher shared;
  watched_launch launch;
  text subjects;
  finding finding;

  struct region *regions; // by address
  int64_t region_count;
  char *shadow; // their cells, which no launch clears
  size_t shadow_bytes;
  text scratch_bits; // which bytes the running team has written
  text team_starts;  // the time of each team so far, as a uint32_t

  // The times at which these began. A phase is a team's work between two meetings.
  uint32_t item_start, phase_start;
  uint32_t clock; // no record is later
  int member, lanes;
  bool keeps_reads;              // false while a scan's item has another run to come
  bool has_atomic, has_acquired; // the item has used an atomic; and then a fence
  kpl_access *accesses;          // that have run, linked
  const kpl_access *numbered[MOST_NUMBERED_ACCESSES + 1];
  int access_count;
} watcher;

// What a watched launch's plan has as its fibres.
status find_watchers_fibres(kpl_engine *engine, const kpl_fibres **fibres);
// The commands before and after the kernel. The first is given a `watched_launch`.
status start_watch(kpl_space *space, const void *launch);
status stop_watch(kpl_space *space, const void *nothing);
void watcher_free(watcher *watcher);

#endif
