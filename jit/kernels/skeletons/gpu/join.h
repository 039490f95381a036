// How a GPU joins narrow partial results in the fixed order: the block that finishes last does it.
// needs: skeletons/gpu/block.h

struct kpl_joiner {
  __attribute__((always_inline)) kpl_acc operator()(kpl_acc a, const kpl_acc &b) const {
    kpl_join(&a, &b);
    return a;
  }
};

// For one thread to call.
KPL_INLINE void kpl_publish(const kpl_plan *plan, const kpl_acc &result) {
  *(kpl_acc *)plan->result = result;
  if (!plan->flag) return;
  __threadfence_system();
  *plan->flag = plan->ticket;
}

// The rest of the GPU waits for this, so every batch's loads fly together, even those of a short last one.
KPL_INLINE kpl_acc kpl_fold_lane(const kpl_acc *partials, int lane, int count) {
  enum { BATCH = KPL_ACC_BYTES <= 8 ? KPL_LAST_FOLD_BATCH : 1 };
  kpl_acc acc = partials[lane];
  KPL_NO_UNROLL
  for (int first = lane + KPL_LANES; first < count; first += BATCH * KPL_LANES) {
    kpl_acc batch[BATCH];
    KPL_UNROLL
    for (int n = 0; n < BATCH; n++) batch[n] = partials[first + n * KPL_LANES < count ? first + n * KPL_LANES : lane];
    KPL_UNROLL
    for (int n = 0; n < BATCH; n++)
      if (first + n * KPL_LANES < count) kpl_join(&acc, &batch[n]);
  }
  return acc;
}

// Call once a block, after it has stored the partial results of all its units.
KPL_INLINE void kpl_conclude(const kpl_plan *plan) {
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = KPL_FETCH(add, &plan->counters->arrived, 1u) == gridDim.x - 1;
  }
  if (!__syncthreads_or(is_last)) return;
  __threadfence();
  kpl_acc *partials = (kpl_acc *)plan->partials, acc;
  const int count = (int)plan->units, used = count < KPL_LANES ? count : (int)KPL_LANES;
  if (KPL_THREADS == KPL_LANES) {
    kpl_init(&acc);
    if ((int)threadIdx.x < used) acc = kpl_fold_lane(partials, threadIdx.x, count);
    acc = kpl_block_fold(acc, used, kpl_joiner());
  } else { // a team of any size, so the tree is walked in memory
    for (int lane = threadIdx.x; lane < used; lane += KPL_THREADS)
      partials[lane] = kpl_fold_lane(partials, lane, count);
    for (int step = 1; __syncthreads(), step < used; step *= 2)
      for (int lane = 2 * step * threadIdx.x; lane + step < used; lane += 2 * step * KPL_THREADS)
        kpl_join(&partials[lane], &partials[lane + step]);
    acc = partials[0];
  }
  if (threadIdx.x) return;
  plan->counters->arrived = 0;
  kpl_publish(plan, acc);
}

KPL_INLINE void kpl_deliver(const kpl_plan *plan, int64_t unit, const kpl_acc &acc) {
  if (threadIdx.x) return;
  if (plan->units == 1)
    kpl_publish(plan, acc);
  else
    ((kpl_acc *)plan->partials)[unit] = acc;
}
