// What the threads of a block do together, in the fixed orders. `join(a, b)` gives the join of an earlier and a later.

enum { KPL_GROUPS = (KPL_THREADS + 31) / 32 };

template <class T> KPL_INLINE T *kpl_group_slots() {
  __shared__ T slots[KPL_GROUPS];
  return slots;
}

template <int first, int size, class T, class Join> KPL_INLINE T kpl_fold_slots(const T *slots, int used, Join join) {
  if constexpr (size == 1) {
    return slots[first];
  } else {
    const T left = kpl_fold_slots<first, size / 2>(slots, used, join);
    if constexpr (first + size / 2 < KPL_GROUPS)
      if ((first + size / 2) * 32 < used)
        return join(left, kpl_fold_slots<first + size / 2, size / 2>(slots, used, join));
    return left;
  }
}

// Neighbours join, then neighbouring pairs, and so on, over every `spacing`th of the first `used` threads. All get the
// result.
template <int spacing = 1, class T, class Join> KPL_INLINE T kpl_block_fold(T x, int used, Join join) {
  KPL_UNROLL
  for (int step = spacing; step < 32 && step < KPL_THREADS; step *= 2) {
    const T later = kpl_shuffle(x, kpl_lane() + step);
    if ((int)threadIdx.x + step < used) x = join(x, later);
  }
  if (KPL_GROUPS == 1) return kpl_shuffle(x, 0);
  T *slots = kpl_group_slots<T>();
  if (kpl_lane() == 0) slots[threadIdx.x / 32] = x;
  __syncthreads();
  x = kpl_fold_slots<0, 32>(slots, used, join);
  __syncthreads();
  return x;
}

// The join of the group's lanes up to and including this one.
template <class T, class Join> KPL_INLINE T kpl_group_scan(T x, Join join) {
  KPL_UNROLL
  for (int step = 1; step < 32 && step < KPL_THREADS; step *= 2) {
    const T earlier = kpl_shuffle(x, (kpl_lane() & -step) - 1);
    if (kpl_lane() & step) x = join(earlier, x);
  }
  return x;
}

// What precedes this thread: `start`, the totals of the earlier groups from left to right, and its group's earlier
// lanes.
template <class T, class Join> KPL_INLINE T kpl_before_thread(T start, const T *totals, T through, Join join) {
  KPL_UNROLL
  for (unsigned group = 0; group < KPL_GROUPS - 1u; group++)
    if (group < threadIdx.x / 32) start = join(start, totals[group]);
  const T earlier = kpl_shuffle(through, kpl_lane() - 1);
  return kpl_lane() ? join(start, earlier) : start;
}
