// The body that compacts one tile on a GPU, with the states of compact_host.h. Each group of 32 lanes packs a run
// of the tile into scratch memory; the first group looks back at 32 tiles at a time; and each writes its run out whole.
const int kpl_groups = KPL_TEAM_SIZE / 32, kpl_run = 32 * kpl_items;
const int kpl_me = kpl_lane(), kpl_group = (int)team_rank / 32;
volatile uint64_t *const kpl_state = &kpl_states(1);
if (team_rank == 0) kpl_counts(kpl_groups) = (int64_t)kpl_atomic_add(&kpl_states(0), 1);
kpl_team_barrier();
const int64_t kpl_tile = kpl_counts(kpl_groups), kpl_mine = (kpl_tile * kpl_groups + kpl_group) * kpl_run + kpl_me;
const int kpl_left = (int)kpl_max(kpl_min(kpl_n - kpl_mine, (int64_t)kpl_run), (int64_t)0);
kpl_typeof(kpl_kept) *const kpl_packed = &kpl_kept(kpl_group * kpl_run);

int kpl_total = 0;
KPL_UNROLL
for (int kpl_done = 0; kpl_done < kpl_items; kpl_done += kpl_batch) {
  kpl_typeof(kpl_a) kpl_loaded[kpl_batch] = {};
  KPL_UNROLL
  for (int kpl_k = 0; kpl_k < kpl_batch; kpl_k++)
    if (32 * (kpl_done + kpl_k) < kpl_left) kpl_loaded[kpl_k] = kpl_a(kpl_mine + 32 * (kpl_done + kpl_k));
  KPL_UNROLL
  for (int kpl_k = 0; kpl_k < kpl_batch; kpl_k++) {
    bool kpl_keep = false;
    if (32 * (kpl_done + kpl_k) < kpl_left) {
      const int64_t kpl_j = kpl_mine + 32 * (kpl_done + kpl_k), i = kpl_first + kpl_j;
      const auto x = kpl_loaded[kpl_k];
      bool kpl_hit = false;
      $2;
      kpl_keep = kpl_hit != kpl_negated;
    }
    const uint32_t kpl_keepers = kpl_ballot(kpl_keep);
    const int kpl_place = kpl_total + kpl_popcount(kpl_keepers & ((1u << kpl_me) - 1));
    if (kpl_keep) kpl_packed[kpl_place] = kpl_loaded[kpl_k];
    kpl_total += kpl_popcount(kpl_keepers);
  }
}
if (kpl_me == 0) kpl_counts(kpl_group) = kpl_total;
kpl_team_barrier();

int kpl_in_tile = 0, kpl_before = 0;
KPL_UNROLL
for (int kpl_other = 0; kpl_other < kpl_groups; kpl_other++) {
  if (kpl_other == kpl_group) kpl_before = kpl_in_tile;
  kpl_in_tile += (int)kpl_counts(kpl_other);
}

if (kpl_group == 0) {
  if (kpl_me == 0) kpl_state[kpl_tile] = 4 * kpl_in_tile + 1;
  uint64_t kpl_start = 0;
  for (int64_t kpl_earlier = kpl_tile - 1 - kpl_me;;) {
    const uint64_t kpl_word = kpl_earlier >= 0 ? kpl_state[kpl_earlier] : 2;
    // The lanes that count are those up to the nearest finished tile, or all of them.
    const uint32_t kpl_finished = kpl_ballot(kpl_word & 2), kpl_wanted = kpl_finished ^ (kpl_finished - 1);
    if (kpl_ballot(kpl_word == 0) & kpl_wanted) {
      kpl_pause();
      continue;
    }
    if (kpl_wanted >> kpl_me & 1) kpl_start += kpl_word / 4;
    if (kpl_finished) break;
    kpl_earlier -= 32;
  }
  KPL_UNROLL
  for (int kpl_step = 16; kpl_step > 0; kpl_step /= 2) kpl_start += kpl_shuffle(kpl_start, kpl_me ^ kpl_step);
  if (kpl_me == 0) {
    kpl_state[kpl_tile] = 4 * (kpl_start + kpl_in_tile) + 2;
    kpl_counts(kpl_groups + 1) = (int64_t)kpl_start;
  }
}
kpl_team_barrier();

const int64_t kpl_target = kpl_counts(kpl_groups + 1) + kpl_before;
kpl_total = (int)kpl_max(kpl_min((int64_t)kpl_total, kpl_room - kpl_target), (int64_t)0);
#pragma unroll 4
for (int kpl_k = kpl_me; kpl_k < kpl_total; kpl_k += 32) kpl_b(kpl_target + kpl_k) = kpl_packed[kpl_k];
