// What every skeleton shares: an item's indices, how to find them from its position, and the call of the body.

// A team's "indices" are its league rank and team rank.
typedef struct kpl_index {
  int64_t kpl_is[KPL_RANK];
  int64_t kpl_league;
  char *kpl_scratch[2];
#if KPL_JAM
  int64_t kpl_jammed; // the items from this one on that the body runs together
#endif
#if KPL_STAGES
  bool kpl_stages; // the block loads a loop's elements together
#endif
#if KPL_STREAMS
  struct kpl_held *kpl_held; // if set, takes the item's stores to streamed views
#endif
#if KPL_HELD_TERMS
  double *kpl_terms; // takes the item's terms for exact sums
#endif
} kpl_index;

KPL_INLINE void kpl_body(KPL_CONTEXT, kpl_index, kpl_acc *, bool);
#if KPL_WATCHES
KPL_INLINE void kpl_before_item(const kpl_plan *plan, const int64_t *indices, bool final);
#endif
#if KPL_REDUCES
KPL_INLINE void kpl_start(kpl_acc *, float zero);
KPL_INLINE void kpl_init(kpl_acc *acc) { kpl_start(acc, 0); }
KPL_INLINE void kpl_join(kpl_acc *, const kpl_acc *);
#endif

KPL_INLINE void kpl_item(KPL_CONTEXT, kpl_index index, kpl_acc *acc, bool final) {
#if KPL_WATCHES
  kpl_before_item(&kpl_p->plan, index.kpl_is, final);
#endif
#if KPL_STEPS
  index.kpl_is[0] = kpl_p->plan.start + index.kpl_is[0] * kpl_p->plan.stride;
#endif
#if KPL_KEEPS_CURRENT
  kpl_keep_current(index.kpl_is);
#endif
  kpl_body(KPL_PASS, index, acc, final);
#if KPL_CHECKED
  kpl_after_item(&kpl_p->plan, index.kpl_is);
#endif
}

#if !KPL_HELD_TERMS // otherwise see skeletons/exact_sums.h
#define kpl_holding_in(terms, index) (index)
#define kpl_add_held_terms(sums, terms, count) (void)0
#endif

KPL_INLINE int64_t kpl_least(int64_t a, int64_t b) { return a < b ? a : b; }

// A GPU multiplies and divides 32-bit numbers several times as fast.
#if KPL_NARROW
typedef uint32_t kpl_digit;
typedef int32_t kpl_coordinate;
#elif KPL_ON_GPU
typedef uint64_t kpl_digit;
typedef int64_t kpl_coordinate;
#else
typedef int64_t kpl_digit, kpl_coordinate; // gcc vectorises no loop whose indices may wrap
#endif

// The dimension that varies nth fastest.
#define KPL_DIMENSION(n) ((int)(KPL_LOOP_ORDER >> 4 * (n)) & 7)

KPL_INLINE void kpl_split(const kpl_plan *plan, kpl_digit number, kpl_digit *digits) {
  KPL_UNROLL
  for (int n = 0; n < KPL_RANK - 1; n++) {
#if KPL_NARROW
    const kpl_digit rest = (number + __umulhi(number, plan->divisor[n].magic)) >> plan->divisor[n].shift;
#else
    const kpl_digit rest = number / (kpl_digit)plan->radix[n];
#endif
    digits[n] = number - rest * (kpl_digit)plan->radix[n];
    number = rest;
  }
  digits[KPL_RANK - 1] = number;
}

// `offsets` count from the policy's lower bounds, fastest dimension first.
KPL_INLINE kpl_index kpl_index_from(const kpl_plan *plan, const kpl_digit *offsets) {
  kpl_index index = {{0}};
  KPL_UNROLL
  for (int n = 0; n < KPL_RANK; n++)
    index.kpl_is[KPL_DIMENSION(n)] = (kpl_coordinate)plan->lo[KPL_DIMENSION(n)] + (kpl_coordinate)offsets[n];
  return index;
}

KPL_INLINE kpl_index kpl_locate(const kpl_plan *plan, int64_t position) {
  kpl_digit offsets[KPL_RANK];
  kpl_split(plan, (kpl_digit)position, offsets);
  return kpl_index_from(plan, offsets);
}

// Walks in row-major order go a run at a time: a stretch of the last dimension.
KPL_INLINE kpl_index kpl_along(kpl_index index, int64_t steps) {
  index.kpl_is[KPL_RANK - 1] += steps;
  return index;
}

KPL_INLINE int64_t kpl_run_length(const kpl_plan *plan, kpl_index index, int64_t most) {
  const int last = KPL_RANK - 1;
  return last ? kpl_least(most, plan->lo[last] + plan->extent[last] - index.kpl_is[last]) : most;
}

KPL_INLINE kpl_index kpl_after_run(const kpl_plan *plan, kpl_index index, int64_t run) {
  index = kpl_along(index, run);
  KPL_UNROLL
  for (int d = KPL_RANK - 1; d > 0; d--)
    if (index.kpl_is[d] == plan->lo[d] + plan->extent[d]) index.kpl_is[d] = plan->lo[d], index.kpl_is[d - 1]++;
  return index;
}

// Folds a unit's items into one accumulator, in order.
KPL_INLINE void kpl_walk(KPL_CONTEXT, int64_t unit, kpl_acc *acc) {
  const kpl_plan *plan = &kpl_p->plan;
  int64_t left = kpl_least(plan->each, plan->count - unit * plan->each);
  for (kpl_index index = kpl_locate(plan, unit * plan->each); left > 0;) {
    const int64_t run = kpl_run_length(plan, index, left);
    for (int64_t n = 0; n < run; n++) kpl_item(KPL_PASS, kpl_along(index, n), acc, false);
    index = kpl_after_run(plan, index, run);
    left -= run;
  }
}
