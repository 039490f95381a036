// How a CPU's kernel reports its accesses to src/check/watcher.c. One thread runs the whole launch.
//
// A member runs once, and not once for each vector lane. So the engine is told which lane a GPU would use for the code
// that is running, and when the lanes would meet.
// needs: checks/host_watcher.h

#define KPL_WATCHER ((kpl_watcher *)kpl_checks.plan->fibres)

static __attribute__((noinline, unused)) void kpl_tell_watcher(kpl_access *access, uintptr_t address, size_t bytes,
                                                               bool is_same) {
  if (KPL_WATCHER->touch(KPL_WATCHER, access, address, bytes, is_same)) return;
  kpl_claim(KPL_BAD_ACCESS, access->file, access->line);
  kpl_abandon();
}

KPL_INLINE bool kpl_is_quiet(const kpl_access *access, uintptr_t address) {
  return __builtin_expect(address - access->quiet_low < access->quiet_bytes, 1);
}

static uint32_t kpl_launch_start, kpl_now;

// With no teams, reruns or atomics, an access that meets no other item's is recorded here, which is far quicker.
KPL_INLINE bool kpl_is_recorded(const kpl_access *access, int kind, uintptr_t address, size_t bytes) {
  if (!KPL_HAS_PLAIN_ITEMS || address - access->plain_low >= access->plain_bytes) return false;
  kpl_shadow *cell = access->cells + (address - access->plain_low) / bytes;
  const uint32_t written = cell->times[KPL_WRITE_RECORD], other = cell->times[KPL_OTHER_RECORD];
  if (written >= kpl_launch_start && written != kpl_now) return false;
  if (other >= kpl_launch_start && (kind == KPL_READS || other != kpl_now)) return kind == KPL_READS;
  kpl_put_record(cell, kind == KPL_READS ? KPL_OTHER_RECORD : KPL_WRITE_RECORD,
                 (kpl_record){kpl_now, 0, false, access->number, kind});
  return true;
}

#define KPL_TOUCH(kind, pointer, is_same)                                     \
  static kpl_access kpl_here = {__FILE__, __LINE__, kind};                    \
  if (!kpl_is_quiet(&kpl_here, (uintptr_t)pointer) &&                         \
      !kpl_is_recorded(&kpl_here, kind, (uintptr_t)pointer, sizeof *pointer)) \
  kpl_tell_watcher(&kpl_here, (uintptr_t)pointer, sizeof *pointer, is_same)

// An item's time is the launch's, plus its position in row-major order.
KPL_INLINE void kpl_announce_item(const kpl_plan *plan, const int64_t *indices, bool final) {
  kpl_watcher *watcher = (kpl_watcher *)plan->fibres;
  if (!KPL_TEAMS) {
    int64_t position = 0;
    KPL_UNROLL
    for (int d = 0; d < KPL_RANK; d++) position = position * plan->extent[d] + indices[d] - plan->lo[d];
    kpl_launch_start = watcher->launch_start;
    kpl_now = watcher->now = kpl_launch_start + (uint32_t)position;
  }
  if (!KPL_HAS_PLAIN_ITEMS) watcher->begin_item(watcher, KPL_TEAMS ? indices[KPL_TEAMS] : 0, final || !KPL_SCANS);
}

KPL_INLINE void kpl_announce_fence(void) { KPL_WATCHER->fence(KPL_WATCHER); }
#undef kpl_memory_fence
#define kpl_memory_fence() kpl_announce_fence()

#if KPL_WATCHED_LANES > 1
KPL_INLINE void kpl_join_lanes(void) { KPL_WATCHER->join_lanes(KPL_WATCHER); }

KPL_INLINE int kpl_take_lane(uint64_t turn) {
  const int before = KPL_WATCHER->lane;
  KPL_WATCHER->lane = turn % KPL_WATCHED_LANES;
  return before;
}
KPL_INLINE void kpl_leave_lane(const int *before) { KPL_WATCHER->lane = *before; }

// The rest of the block is run by the lane that has this turn of a loop.
#define KPL_AS_LANE(turn) __attribute__((__cleanup__(kpl_leave_lane))) const int kpl_lane_before = kpl_take_lane(turn)
#define KPL_AS_FIRST_LANE(...) \
  ({                           \
    KPL_AS_LANE(0);            \
    __VA_ARGS__;               \
  })

static int64_t kpl_first_turn; // of the loop over lanes
#define KPL_FIRST_TURN(lo) (kpl_first_turn = KPL_INDEX(lo))

// Each member takes the turns that its lanes would have on a GPU.
#undef KPL_TEAM_VECTOR_FOR
#define KPL_TEAM_VECTOR_FOR(name, lo, hi)                                                                   \
  for (int64_t name = KPL_INDEX(lo) + KPL_MEMBER * KPL_WATCHED_LANES, kpl_end_named_##name = KPL_INDEX(hi), \
               kpl_turns = 0;                                                                               \
       name < kpl_end_named_##name;                                                                         \
       name += ++kpl_turns % KPL_WATCHED_LANES ? 1 : 1 + (KPL_TEAM_SIZE - 1) * KPL_WATCHED_LANES)

#define KPL_AMONG_LANES(x)       \
  ({                             \
    const auto kpl_shared = (x); \
    kpl_join_lanes();            \
    kpl_shared;                  \
  })
#undef KPL_VECTOR_FOLD
#undef KPL_FROM_LANE
#define KPL_VECTOR_FOLD(x, expression) KPL_AMONG_LANES(x)
#define KPL_FROM_LANE(x, lane) ((void)(lane), KPL_AMONG_LANES(x))

// The engine hears of a larger team's meetings through its fibres.
#if KPL_TEAM_SIZE == 1
#undef kpl_team_barrier
#undef kpl_team_fold
#undef kpl_team_scan
#undef kpl_team_broadcast
#define kpl_team_barrier() kpl_join_lanes()
#define kpl_team_fold(x, a, b, expression) KPL_AMONG_LANES(x)
#define kpl_team_scan(x) ((void)KPL_AMONG_LANES(x), (__typeof__(+(x)))0)
#define kpl_team_broadcast(x, rank) (KPL_CHECK_MEMBER(KPL_INDEX(rank)), KPL_AMONG_LANES(x))
#endif
#endif
