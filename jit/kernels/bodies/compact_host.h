// The body that compacts one tile on a CPU; its piece tests x. kpl_states(0) hands out the tiles in order, so a tile
// waits only for tiles that are running. Then comes a word for each tile: 4 × its own count + 1, or 4 × the count so
// far + 2. A tile has read all its input before it says anything, which is why the output may be the input.
volatile uint64_t *const kpl_state = &kpl_states(1);
const int64_t kpl_tile = (int64_t)kpl_atomic_add(&kpl_states(0), 1);
const int64_t kpl_limit = kpl_min(kpl_n, (kpl_tile + 1) * kpl_items);

// Storing every element avoids a branch that cannot be predicted.
int64_t kpl_total = 0;
#pragma GCC unroll 4
for (int64_t kpl_j = kpl_tile * kpl_items; kpl_j < kpl_limit; kpl_j++) {
  const int64_t i = kpl_first + kpl_j;
  const auto x = kpl_a(kpl_j);
  bool kpl_hit = false;
  $2;
  kpl_kept(kpl_total) = x;
  kpl_total += kpl_hit != kpl_negated;
}

kpl_memory_fence();
kpl_state[kpl_tile] = 4 * kpl_total + 1;
int64_t kpl_start = 0;
for (int64_t kpl_earlier = kpl_tile - 1; kpl_earlier >= 0; kpl_earlier--) {
  uint64_t kpl_word;
  while (!(kpl_word = kpl_state[kpl_earlier])) {
    if (KPL_GIVES_UP(kpl_p)) return; // after a fault, the earlier tile may never report
    kpl_pause();
  }
  kpl_start += kpl_word / 4;
  if (kpl_word & 2) break;
}
kpl_memory_fence();
kpl_state[kpl_tile] = 4 * (kpl_start + kpl_total) + 2;

kpl_total = kpl_min(kpl_total, kpl_room - kpl_start);
for (int64_t kpl_k = 0; kpl_k < kpl_total; kpl_k++) kpl_b(kpl_start + kpl_k) = kpl_kept(kpl_k);
