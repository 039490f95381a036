// A team's members on a CPU. They share one thread: one after another, or as fibres if they ever meet. At a meeting
// each leaves the address of its value, and member 0, which goes on first, works out everybody's answer.
// needs: builtins/teams.h

#define KPL_VECTOR_LANE 0
#define KPL_VECTOR_FOLD(x, expression) (x)
#define KPL_FROM_LANE(x, lane) ((void)(lane), (x))

#if KPL_TEAM_SIZE == 1
#define KPL_MEMBER 0
#define kpl_team_barrier() ((void)0)
#define kpl_team_fold(x, a, b, expression) (x)
#define kpl_team_scan(x) ((void)(x), (__typeof__(+(x)))0)
#define kpl_team_broadcast(x, rank) (KPL_CHECK_MEMBER(KPL_INDEX(rank)), (x))

#else
enum { KPL_SITES = 256 };
static __thread struct kpl_crew {
  int kpl_rank; // bodies name it, and a user's macro may be called `rank`
  void (*wait)(int site);
  void *values[KPL_TEAM_SIZE];
  struct kpl_site {
    const char *file;
    int line;
  } sites[KPL_SITES];
} kpl_crew;
#define KPL_MEMBER kpl_crew.kpl_rank

static __attribute__((noinline, unused)) void **kpl_meet(void *value, int site, const char *file, int line) {
  struct kpl_crew *crew = &kpl_crew;
  const int rank = crew->kpl_rank;
  crew->values[rank] = value;
  crew->sites[site % KPL_SITES] = (struct kpl_site){file, line};
  crew->wait(site);
  crew->kpl_rank = rank;
#if KPL_KEEPS_CURRENT
  KPL_CURRENT(1) = rank;
#endif
  return rank ? NULL : crew->values;
}

#define KPL_MEET(value) kpl_meet(value, __COUNTER__ + 1, __FILE__, __LINE__)
#define KPL_EACH_MEMBER(m) for (int m = 0; m < KPL_TEAM_SIZE; m++)
#define KPL_COLLECTIVE(x, ...)                                             \
  ({                                                                       \
    KPL_TYPEOF(x) kpl_mine = (x), **kpl_all = (void *)KPL_MEET(&kpl_mine); \
    if (kpl_all) {                                                         \
      __VA_ARGS__;                                                         \
    }                                                                      \
    kpl_mine;                                                              \
  })

#define kpl_team_barrier() ((void)KPL_MEET(NULL))

#define kpl_team_fold(x, a, b, expression)                                                \
  KPL_COLLECTIVE(                                                                         \
      x,                                                                                  \
      for (int kpl_step = 1; kpl_step < KPL_TEAM_SIZE; kpl_step *= 2) {                   \
        for (int kpl_m = 0; kpl_m + kpl_step < KPL_TEAM_SIZE; kpl_m += 2 * kpl_step) {    \
          const __typeof__(kpl_mine) a = *kpl_all[kpl_m], b = *kpl_all[kpl_m + kpl_step]; \
          *kpl_all[kpl_m] = (expression);                                                 \
        }                                                                                 \
      } KPL_EACH_MEMBER(kpl_m) *                                                          \
          kpl_all[kpl_m] = kpl_mine)

// In the order of a GPU's shuffles: within groups of 32, and then the groups from left to right.
#define kpl_team_scan(x)                                                                                    \
  KPL_COLLECTIVE(                                                                                           \
      +(x),                                                                                                 \
      for (int kpl_step = 1; kpl_step < 32; kpl_step *= 2) {                                                \
        KPL_EACH_MEMBER(kpl_m) if (kpl_m & kpl_step) * kpl_all[kpl_m] += *kpl_all[(kpl_m & -kpl_step) - 1]; \
      } __typeof__(kpl_mine) kpl_start = 0,                                                                 \
      kpl_before = 0;                                                                                       \
      KPL_EACH_MEMBER(kpl_m) {                                                                              \
        const __typeof__(kpl_mine) kpl_through = *kpl_all[kpl_m];                                           \
        if (kpl_m % 32 == 0) kpl_start += kpl_before;                                                       \
        *kpl_all[kpl_m] = kpl_m % 32 ? kpl_start + kpl_before : kpl_start;                                  \
        kpl_before = kpl_through;                                                                           \
      })

#define kpl_team_broadcast(x, rank)                                                                              \
  ({                                                                                                             \
    const int64_t kpl_source = KPL_INDEX(rank);                                                                  \
    KPL_CHECK_MEMBER(kpl_source);                                                                                \
    KPL_COLLECTIVE(x, KPL_EACH_MEMBER(kpl_m) * kpl_all[kpl_m] = *kpl_all[(uint64_t)kpl_source % KPL_TEAM_SIZE]); \
  })
#endif
