// A team's members on a GPU. A team is a block, and a member is a run of vector lanes within one group.
// needs: builtins/teams.h skeletons/gpu/block.h

#define KPL_MEMBER ((int)(threadIdx.x / KPL_VECTOR_LANES))
#define KPL_VECTOR_LANE ((int)(threadIdx.x % KPL_VECTOR_LANES))

template <class T, class Join> KPL_INLINE T kpl_fold_lanes(T x, Join join) {
  KPL_UNROLL
  for (int step = 1; step < KPL_VECTOR_LANES; step *= 2)
    x = join(x, kpl_shuffle(x, KPL_VECTOR_LANE ^ step, KPL_VECTOR_LANES));
  return x;
}

template <class T> KPL_INLINE T kpl_scan_members(T x) {
  const auto add = [](T a, T b) { return a + b; };
  T *totals = kpl_group_slots<T>();
  const T through = kpl_group_scan(KPL_VECTOR_LANE ? (T)0 : x, add);
  if (kpl_lane() == 31) totals[threadIdx.x / 32] = through;
  __syncthreads();
  x = kpl_before_thread((T)0, totals, through, add);
  __syncthreads();
  return KPL_VECTOR_LANES > 1 ? kpl_shuffle(x, 0, KPL_VECTOR_LANES) : x;
}

template <class T> KPL_INLINE T kpl_share(T x, int64_t rank) {
  __shared__ T slot;
  if (threadIdx.x == (uint64_t)rank % KPL_TEAM_SIZE * KPL_VECTOR_LANES) slot = x;
  __syncthreads();
  x = slot;
  __syncthreads();
  return x;
}

template <class T> KPL_INLINE T kpl_outcome(T x) {
  KPL_FOLLOW_LEAVERS();
  return x;
}

#define KPL_JOINER(a, b, ...) [&](const auto a, const auto b) -> KPL_TYPEOF(a) { return __VA_ARGS__; }
#define KPL_VECTOR_FOLD(x, expression) kpl_outcome(kpl_fold_lanes(x, KPL_JOINER(kpl_left, kpl_right, expression)))
#define KPL_FROM_LANE(x, lane) kpl_outcome(kpl_shuffle(x, (int)((lane) % KPL_VECTOR_LANES), KPL_VECTOR_LANES))
#define kpl_team_barrier() (__syncthreads(), KPL_FOLLOW_LEAVERS())
#define kpl_team_fold(x, a, b, expression) \
  kpl_outcome(kpl_block_fold<KPL_VECTOR_LANES>(x, KPL_THREADS, KPL_JOINER(a, b, expression)))
#define kpl_team_scan(x) kpl_outcome(kpl_scan_members(+(x)))
#define kpl_team_broadcast(x, rank)           \
  KPL_EXPRESSION_BEGIN                        \
  const int64_t kpl_source = KPL_INDEX(rank); \
  KPL_CHECK_MEMBER(kpl_source);               \
  KPL_EXPRESSION_END(kpl_outcome(kpl_share(x, kpl_source)))
