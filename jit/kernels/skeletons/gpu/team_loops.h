// A team's reductions and scans on a GPU. Members trade values through shared memory, and vector lanes by shuffles.
// needs: builtins/team_loops.h

#define KPL_METHOD inline __attribute__((always_inline))

// The templates below know a reducer as R.
#define KPL_DESCRIBE_REDUCER(prefix)                                             \
  struct prefix##_rules {                                                        \
    typedef prefix##_acc acc;                                                    \
    enum { lanes = prefix##_lanes };                                             \
    static KPL_METHOD void clear(acc &a) { prefix##_start(&a, 0); }              \
    static KPL_METHOD void join(acc &a, const acc &b) { prefix##_join(&a, &b); } \
  };

// A slot for each member that takes part, and after those a few for what they work out.
template <class R> KPL_INLINE typename R::acc *kpl_slots_for() {
  enum { P = KPL_TAKING_PART(R::lanes, true) };
  __shared__ typename R::acc slots[P + (P > 1) + P / KPL_SCAN_GROUP];
  return slots;
}

// ---- Reductions ----

// The halving tree over a thread's own values, of which the nth stands for virtual lane first + n * step.
template <class R, int size>
KPL_INLINE void kpl_halve(typename R::acc (&own)[size], int first, int step, int64_t count) {
#pragma unroll(size <= 8 ? 3 : 1)
  for (int half = size / 2; half > 0; half /= 2) {
#pragma unroll(size <= 8 ? 4 : 1)
    for (int n = 0; n < size / 2; n++)
      if (n < half && first + (n + half) * step < count) R::join(own[n], own[n + half]);
  }
}

// The same over the first `size` lanes of each aligned `width`. The result is in the first.
template <class R, int size, int width> KPL_INLINE void kpl_halve_lanes(typename R::acc &x, int lane, int64_t count) {
#pragma unroll(sizeof x <= KPL_WIDE_BYTES ? 5 : 1)
  for (int half = size / 2; half > 0; half /= 2) {
    const typename R::acc later = kpl_shuffle(x, lane + half, width);
    if (lane < half && lane + half < count) R::join(x, later);
  }
}

template <class R> KPL_INLINE void kpl_join_members(typename R::acc &x, int64_t count) {
  enum { P = KPL_TAKING_PART(R::lanes, true), WIDTH = KPL_AT_MOST(P, 32), RESULT = P > 1 ? P : 0 };
  typename R::acc *slots = kpl_slots_for<R>();
  if (KPL_MEMBER < P && KPL_VECTOR_LANE == 0) slots[KPL_MEMBER] = x;
  __syncthreads();
  if (P > 1 && threadIdx.x < 32) {
    typename R::acc column[P / WIDTH];
    KPL_UNROLL
    for (int n = 0; n < P / WIDTH; n++) column[n] = slots[threadIdx.x % WIDTH + n * WIDTH];
    kpl_halve<R>(column, threadIdx.x, WIDTH, count);
    kpl_halve_lanes<R, WIDTH, 32>(column[0], threadIdx.x, count);
    if (threadIdx.x == 0) slots[RESULT] = column[0];
  }
  if (P > 1) __syncthreads();
  x = slots[RESULT];
  if (P == 1) __syncthreads();
}

// One thread's part. The user's variable is the lane of the current item, and the thread's other lanes wait here. A few
// wait in a queue, which a compiler can keep in registers.
template <class R, bool of_team> struct kpl_reduction {
  typedef typename R::acc acc;
  enum { V = KPL_VIRTUAL_LANES(R::lanes, of_team), P = KPL_TAKING_PART(R::lanes, of_team), OWN = V / P };
  enum { IS_WIDE = sizeof(acc) > KPL_WIDE_BYTES, QUEUES = OWN <= 8 && !IS_WIDE };
  int64_t lo, count, item;
  int turn;
  acc lanes[OWN];

  KPL_METHOD int64_t first() const { return KPL_PART_RANK(of_team) < P ? KPL_PART_RANK(of_team) : count; }
  KPL_METHOD void kpl_set_range(int64_t from, int64_t to) { lo = from, count = kpl_count_between(from, to); }
  KPL_METHOD int64_t go_to(int64_t next) { return (int64_t)((uint64_t)lo + (item = next)); }

  template <class T> KPL_METHOD int64_t kpl_first_index(T &value) {
    turn = 0;
    R::clear(lanes[0]);
#pragma unroll(QUEUES ? OWN : 1)
    for (int n = 1; n < OWN; n++)
      if (QUEUES || first() + n * P < count) lanes[n] = lanes[0];
    memcpy(&value, &lanes[0], sizeof value);
    return go_to(first());
  }

  template <class T> KPL_METHOD void move_queue(T &value) {
    memcpy(&lanes[0], &value, sizeof value);
    const acc done = lanes[0];
    KPL_UNROLL
    for (int n = 1; n < OWN; n++) lanes[n - 1] = lanes[n];
    lanes[OWN - 1] = done;
    memcpy(&value, &lanes[0], sizeof value);
  }

  // A wide accumulator is too slow to copy for each item, so it finishes one lane before it starts the next.
  template <class T> KPL_METHOD int64_t kpl_next_index(T &value) {
    if constexpr (QUEUES) {
      move_queue(value);
      return go_to(item + P);
    }
    if (IS_WIDE && item + V < count) return go_to(item + V);
    memcpy(&lanes[turn], &value, sizeof value);
    turn = (turn + 1) % OWN;
    const int64_t next = !IS_WIDE ? item + P : turn ? first() + turn * P : count;
    if (next < count) memcpy(&value, &lanes[turn], sizeof value);
    return go_to(next);
  }

  template <class T> KPL_METHOD void conclude(T &value) {
    if constexpr (QUEUES) {
      const int turns = (int)(kpl_steps_below(first(), count, P) % OWN);
      KPL_UNROLL
      for (int n = 1; n < OWN; n++)
        if (turns && n >= turns) move_queue(value);
    }
    if (KPL_PART_RANK(of_team) < P) kpl_halve<R>(lanes, KPL_PART_RANK(of_team), P, count);
    acc total = lanes[0];
    if constexpr (of_team && KPL_TEAM_SIZE > 1) {
      kpl_join_members<R>(total, count);
    } else if constexpr (KPL_VECTOR_LANES > 1) {
      if (!of_team) kpl_halve_lanes<R, P, KPL_VECTOR_LANES>(total, KPL_VECTOR_LANE, count);
      total = kpl_shuffle(total, 0, KPL_VECTOR_LANES);
    }
    KPL_FOLLOW_LEAVERS();
    memcpy(&value, &total, sizeof value);
  }

  template <class T> KPL_METHOD bool kpl_goes_on(T &value) { return item < count || (conclude(value), false); }
};

#define KPL_REDUCE_LOOP(name, R, j, lo, hi, of_team)                                                     \
  kpl_reduction<R##_rules, of_team> kpl_part_named_##name;                                               \
  kpl_part_named_##name.kpl_set_range(KPL_INDEX(lo), KPL_INDEX(hi));                                     \
  R##_type name;                                                                                         \
  for (int64_t j = kpl_part_named_##name.kpl_first_index(name); kpl_part_named_##name.kpl_goes_on(name); \
       j = kpl_part_named_##name.kpl_next_index(name))

// ---- Scans. Every thread follows the running totals ----

// Gives the value that thread `rank` offered. `slots` are used only among members.
template <bool of_team, class T> KPL_INLINE T kpl_offer_of(const T &own, const T *slots, int rank) {
  if constexpr (of_team)
    return slots[rank];
  else
    return KPL_VECTOR_LANES > 1 ? kpl_shuffle(own, rank, KPL_VECTOR_LANES) : own;
}

template <class R, bool of_team, class Scan, class T>
KPL_INLINE void kpl_scan_terms(Scan *scan, T *value, int64_t done, int64_t count) {
  enum { P = KPL_TAKING_PART(R::lanes, of_team), WIDTH = KPL_AT_MOST(P, KPL_SCAN_GROUP), GROUPS = P / WIDTH };
  enum { UNROLLED = sizeof(T) <= 16 ? WIDTH : 1 };
  typedef typename R::acc acc;
  const int rank = KPL_PART_RANK(of_team) % P, first = rank / WIDTH * WIDTH, left = (int)kpl_least(count - done, P);
  const bool offers = of_team && KPL_MEMBER < P && KPL_VECTOR_LANE == 0;
  acc term, *terms = nullptr, *totals = nullptr;
  memcpy(&term, value, sizeof term);
  if constexpr (of_team) {
    terms = kpl_slots_for<R>();
    totals = terms + P + (P > 1);
    if (offers) terms[rank] = term;
    __syncthreads();
  }

  acc within = scan->kpl_own_group;
#pragma unroll UNROLLED
  for (int n = 0; n < WIDTH; n++) {
    const acc offered = kpl_offer_of<of_team>(term, terms, first + n);
    if (first + n == rank) within = scan->kpl_own_group;
    if (first + n < left) R::join(scan->kpl_own_group, offered);
  }
  if (GROUPS > 1 && offers && rank == first) totals[rank / WIDTH] = scan->kpl_own_group;
  if (of_team) __syncthreads();

  acc prefix = scan->kpl_earlier_groups;
  if ((done + P) % KPL_SCAN_GROUP == 0 || done + P >= count) {
#pragma unroll UNROLLED
    for (int group = 0; group < GROUPS; group++) {
      const acc total = GROUPS > 1 ? kpl_offer_of<of_team>(scan->kpl_own_group, totals, of_team ? group : group * WIDTH)
                                   : scan->kpl_own_group;
      if (group * WIDTH == first) prefix = scan->kpl_earlier_groups;
      if (group * WIDTH < left) R::join(scan->kpl_earlier_groups, total);
    }
    R::clear(scan->kpl_own_group);
  }
  R::join(prefix, within);
  KPL_FOLLOW_LEAVERS();
  memcpy(value, &prefix, sizeof prefix);
}

#define KPL_SCAN_TERMS(R, of_team, ...) kpl_scan_terms<R##_rules, of_team>(__VA_ARGS__)
#define KPL_SCAN_TOTAL(R, of_team, scan, value, count) memcpy(value, &(scan)->kpl_earlier_groups, sizeof(R##_acc))
