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
  return address - access->quiet_low < access->quiet_bytes;
}

#define KPL_TOUCH(kind, pointer, is_same)                    \
  static kpl_access kpl_here = {__FILE__, __LINE__, kind};   \
  if (!kpl_is_quiet(&kpl_here, (uintptr_t)pointer)) \
  kpl_tell_watcher(&kpl_here, (uintptr_t)pointer, sizeof *pointer, is_same)

KPL_INLINE void kpl_announce_item(const int64_t *indices, bool final) {
  KPL_WATCHER->begin_item(KPL_WATCHER, indices, final || !KPL_SCANS);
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
#define KPL_TEAM_VECTOR_FOR(name, lo, hi)                                                                \
  for (int64_t name = KPL_INDEX(lo) + KPL_MEMBER * KPL_WATCHED_LANES, kpl_end_named_##name = KPL_INDEX(hi), kpl_turns = 0; \
       name < kpl_end_named_##name; name += ++kpl_turns % KPL_WATCHED_LANES ? 1 : 1 + (KPL_TEAM_SIZE - 1) * KPL_WATCHED_LANES)

#define KPL_AMONG_LANES(x)         \
  ({                               \
    const auto kpl_shared = (x);   \
    kpl_join_lanes();              \
    kpl_shared;                    \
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
