// parallel_scan on a GPU, for a narrow accumulator, in one pass. A block is a tile. The body runs on coalesced indices,
// and its terms turn through shared memory so that each thread folds consecutive ones.
// needs: skeletons/gpu/join.h

enum { KPL_TILE = KPL_LANES * KPL_ITEMS, KPL_WORDS = (sizeof(kpl_acc) + 3) / 4 };
enum { KPL_NOTHING_YET, KPL_OWN_TOTAL, KPL_RUNNING_TOTAL };

// A tile's news. Each word of the value travels with the state, so no fence is needed between the two. The first two
// words of the workspace count the tiles that have been claimed.
KPL_INLINE volatile unsigned long long *kpl_news_of(const kpl_plan *plan, int64_t tile) {
  return (volatile unsigned long long *)plan->partials + 2 + tile * KPL_WORDS;
}

KPL_INLINE void kpl_post(const kpl_plan *plan, int64_t tile, const kpl_acc &value, unsigned long long state) {
  unsigned words[KPL_WORDS] = {};
  memcpy(words, &value, sizeof value);
  KPL_UNROLL
  for (int n = 0; n < KPL_WORDS; n++) kpl_news_of(plan, tile)[n] = state << 32 | words[n];
}

KPL_INLINE unsigned kpl_peek(const kpl_plan *plan, int64_t tile, kpl_acc *value) {
  unsigned words[KPL_WORDS], state = KPL_OWN_TOTAL | KPL_RUNNING_TOTAL;
  KPL_UNROLL
  for (int n = 0; n < KPL_WORDS; n++) {
    const unsigned long long pair = kpl_news_of(plan, tile)[n];
    words[n] = (unsigned)pair;
    state &= (unsigned)(pair >> 32);
  }
  memcpy(value, words, sizeof *value);
  return state;
}

// The left fold of all earlier tiles' totals: from the nearest running total forward, so that the bits do not depend
// on how near that was. Each thread watches one of the last 256 tiles.
KPL_INLINE kpl_acc kpl_look_back(const kpl_params *p, int64_t tile, kpl_acc *window) {
  __shared__ int nearest_in[KPL_GROUPS];
  const int64_t watched = tile - KPL_LANES + threadIdx.x;
  kpl_acc value;
  kpl_init(&value);
  unsigned state = KPL_NOTHING_YET;
  do {
    while (watched >= 0 && !(state = kpl_peek(&p->plan, watched, &value)) && !KPL_GIVES_UP(p)) kpl_pause();
    if (KPL_GIVES_UP(p)) state = KPL_RUNNING_TOTAL;
    const unsigned running = kpl_ballot(state == KPL_RUNNING_TOTAL);
    if (kpl_lane() == 0) nearest_in[threadIdx.x / 32] = running ? threadIdx.x + 31 - __clz((int)running) : 0;
    if (!KPL_EXACT) window[threadIdx.x] = value;
  } while (!__syncthreads_or(state == KPL_RUNNING_TOTAL));
  int nearest = 0;
  KPL_UNROLL
  for (int group = 0; group < KPL_GROUPS; group++) nearest = kpl_max(nearest, nearest_in[group]);
  if (KPL_EXACT) {
    if ((int)threadIdx.x < nearest) kpl_init(&value);
    return kpl_block_fold(value, KPL_LANES, kpl_joiner());
  }
  if (threadIdx.x == 0) {
    value = window[nearest];
#pragma unroll 8
    for (int n = nearest + 1; n < KPL_LANES; n++) kpl_join(&value, &window[n]);
    window[0] = value;
  }
  __syncthreads();
  return window[0];
}

// Tiles are claimed in the order in which blocks start, so a block never waits for one that cannot run.
KPL_INLINE int64_t kpl_claim_tile(const kpl_plan *plan) {
  __shared__ unsigned claimed;
  if (KPL_BLOCKS_START_IN_ORDER || plan->units == 1) return blockIdx.x;
  if (threadIdx.x == 0) claimed = KPL_FETCH(add, (unsigned *)plan->partials, 1u);
  __syncthreads();
  return claimed;
}

// `whole` tiles, which are all but the last, are unrolled with no branch between items: a thread's loads then fly
// together, and what the first run of the body loaded is still in registers for the final one.
template <bool whole> KPL_INLINE void kpl_scan_tile(KPL_CONTEXT, int64_t tile) {
  const kpl_plan *plan = &kpl_p->plan;
  __shared__ kpl_acc totals[KPL_GROUPS];
  kpl_acc *const terms = (kpl_acc *)kpl_shared, *const own = terms + threadIdx.x * KPL_ITEMS, prefix;
  const int64_t first = tile * KPL_TILE + threadIdx.x;
  const kpl_index index = kpl_locate(plan, first);
  kpl_init(&prefix);
#pragma unroll(whole ? KPL_ITEMS : 1)
  for (int n = 0; n < KPL_ITEMS; n++) {
    kpl_acc term = prefix;
    if (whole || first + n * KPL_LANES < plan->count) kpl_item(KPL_PASS, kpl_along(index, n * KPL_LANES), &term, false);
    terms[threadIdx.x + n * KPL_LANES] = term;
  }
  __syncthreads();
  KPL_FOLLOW_LEAVERS();
  kpl_acc through = own[0];
#pragma unroll(whole ? KPL_ITEMS : 1)
  for (int n = 1; n < KPL_ITEMS; n++) kpl_join(&through, &own[n]);
  through = kpl_group_scan(through, kpl_joiner());
  if (kpl_lane() == 31) totals[threadIdx.x / 32] = through;
  __syncthreads();

  kpl_acc total = totals[0];
  if (threadIdx.x == 0) {
    KPL_UNROLL
    for (int group = 1; group < KPL_GROUPS; group++) kpl_join(&total, &totals[group]);
    if (tile > 0) kpl_post(plan, tile, total, KPL_OWN_TOTAL);
  }

  // Prefixes within the tile need nothing from other tiles, which meanwhile get on.
  kpl_acc acc = kpl_before_thread(prefix, totals, through, kpl_joiner());
#pragma unroll(whole ? KPL_ITEMS : 1)
  for (int n = 0; n < KPL_ITEMS; n++) {
    const kpl_acc term = own[n];
    own[n] = acc;
    kpl_join(&acc, &term);
  }
  if (tile > 0)
    prefix = kpl_look_back(kpl_p, tile, terms + KPL_TILE);
  else
    __syncthreads();
  if (KPL_LEAVES && KPL_GIVES_UP(kpl_p)) return; // the prefix may be rubbish
  if (threadIdx.x == 0) {
    total = kpl_joiner()(prefix, total);
    if (tile + 1 < plan->units)
      kpl_post(plan, tile, total, KPL_RUNNING_TOTAL);
    else
      kpl_publish(plan, total);
  }
#pragma unroll(whole ? KPL_ITEMS : 1)
  for (int n = 0; n < KPL_ITEMS; n++) {
    acc = kpl_joiner()(prefix, terms[threadIdx.x + n * KPL_LANES]);
    if (whole || first + n * KPL_LANES < plan->count) kpl_item(KPL_PASS, kpl_along(index, n * KPL_LANES), &acc, true);
  }
}

KPL_INLINE void kpl_run(KPL_CONTEXT) {
  const int64_t tile = kpl_claim_tile(&kpl_p->plan);
  if (KPL_BATCH > 1 && (tile + 1) * KPL_TILE <= kpl_p->plan.count)
    kpl_scan_tile<true>(KPL_PASS, tile);
  else
    kpl_scan_tile<false>(KPL_PASS, tile);
}
