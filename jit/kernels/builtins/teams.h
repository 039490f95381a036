// The team built-ins that are the same everywhere, over what a skeleton's members.h gives.

#define KPL_STRIDED_FOR(name, lo, hi, rank, size)                                                                \
  for (int64_t name = KPL_INDEX(lo) + (rank), kpl_end_named_##name = KPL_INDEX(hi); name < kpl_end_named_##name; \
       name += (size))
#define KPL_TEAM_FOR(name, lo, hi) KPL_STRIDED_FOR(name, lo, hi, KPL_MEMBER, KPL_TEAM_SIZE)
#define KPL_VECTOR_FOR(name, lo, hi) KPL_STRIDED_FOR(name, lo, hi, KPL_VECTOR_LANE, KPL_VECTOR_LANES)
#define KPL_TEAM_VECTOR_FOR(name, lo, hi) \
  KPL_STRIDED_FOR(name, lo, hi, KPL_MEMBER *KPL_VECTOR_LANES + KPL_VECTOR_LANE, KPL_TEAM_SIZE * KPL_VECTOR_LANES)
// The same between constants, so that each thread's turns can be unrolled. jit/passes/unrolling.c writes these.
#define KPL_SHORT_FOR(who, turns, name, lo, hi)                                          \
  KPL_UNROLL                                                                             \
  for (int kpl_turn = 0; kpl_turn < turns; kpl_turn++)                                   \
    if (int64_t name = (int)(lo) + KPL_RANK_AMONG_##who + kpl_turn * KPL_COUNT_OF_##who; \
        ((int)(hi) - (int)(lo)) % KPL_COUNT_OF_##who && name >= (int)(hi)) {             \
    } else
#define KPL_RANK_AMONG_MEMBERS KPL_MEMBER
#define KPL_COUNT_OF_MEMBERS KPL_TEAM_SIZE
#define KPL_RANK_AMONG_LANES KPL_VECTOR_LANE
#define KPL_COUNT_OF_LANES KPL_VECTOR_LANES
#define KPL_RANK_AMONG_THREADS (int)threadIdx.x
#define KPL_COUNT_OF_THREADS KPL_THREADS

// These end in `else`, so that they cannot take an `else` of the user's.
// clang-format off
#define KPL_SINGLE if (KPL_MEMBER != 0 || KPL_VECTOR_LANE != 0) {} else
#define KPL_MEMBER_SINGLE if (KPL_VECTOR_LANE != 0) {} else
// clang-format on

#define kpl_league_rank() (+KPL_CURRENT(0))
#define kpl_team_rank() ((int64_t)KPL_MEMBER)
#define kpl_team_size() ((int64_t)KPL_TEAM_SIZE)

#define KPL_CHECK_MEMBER(rank) kpl_assert((uint64_t)(rank) < KPL_TEAM_SIZE)

#define kpl_team_sum(x) kpl_team_fold(+(x), kpl_left, kpl_right, kpl_left + kpl_right)
#define kpl_team_prod(x) kpl_team_fold(+(x), kpl_left, kpl_right, KPL_TIMES(kpl_left, kpl_right))
#define kpl_team_min(x) kpl_team_fold(+(x), kpl_left, kpl_right, kpl_min(kpl_left, kpl_right))
#define kpl_team_max(x) kpl_team_fold(+(x), kpl_left, kpl_right, kpl_max(kpl_left, kpl_right))
#define kpl_team_all(x) kpl_team_fold(((x) ? 1 : 0), kpl_left, kpl_right, kpl_left &kpl_right)
#define kpl_team_any(x) kpl_team_fold(((x) ? 1 : 0), kpl_left, kpl_right, kpl_left | kpl_right)
#define kpl_vector_sum(x) KPL_VECTOR_FOLD(+(x), kpl_left + kpl_right)
#define kpl_vector_prod(x) KPL_VECTOR_FOLD(+(x), KPL_TIMES(kpl_left, kpl_right))
#define kpl_vector_min(x) KPL_VECTOR_FOLD(+(x), kpl_min(kpl_left, kpl_right))
#define kpl_vector_max(x) KPL_VECTOR_FOLD(+(x), kpl_max(kpl_left, kpl_right))
#define kpl_vector_broadcast(x, lane) KPL_FROM_LANE(x, (uint64_t)KPL_INDEX(lane))
