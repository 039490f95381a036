// The body with which one of a CPU's threads scans tiles, in the order of the tree; tree.c has the terms. Its pieces
// set kpl_item to an element's term, fold that into kpl_sum, and define KPL_BY_KEY.
//
// Threads claim tiles in order. Each reads its tile once, keeps the terms in scratch memory, and totals each branch.
// The tiles then take turns to count their branches into kpl_open, which stands for all the levels above: it has the
// running total and prefix of each level's unfinished node, and carries into the next level as a counter does. That
// gives each branch its prefix. The terms are kept transposed, so that a branch's 16 leaves are the lanes of a vector.
$4;
enum { KPL_CLAIMED, KPL_TURN, KPL_RUNS, KPL_HEADED }; // in kpl_state; the last has a bit for each level
typedef kpl_typeof(kpl_open) kpl_total;
#define KPL_TOTAL_AT(level) kpl_open(2 * (level))
#define KPL_PREFIX_AT(level) kpl_open(2 * (level) + 1)

// While it computes, a thread asks for the inputs of its next tile, so that memory stays busy. It asks for 8 elements
// at a time, since a burst of requests would stall it.
#define KPL_AHEAD(view, j) \
  ((char *)((view).kpl_data + ((j) + (kpl_next - kpl_tile) * kpl_tile_size) * (view).kpl_stride[0]))
#if KPL_ON_GPU // which --also-compile may ask for
#define KPL_FETCH_AHEAD(view, j) (void)0
#else
#define KPL_FETCH_AHEAD(view, j)                                                    \
  for (size_t kpl_byte = 0; kpl_byte < 8 * sizeof *(view).kpl_data; kpl_byte += 64) \
  __builtin_prefetch(KPL_AHEAD(view, j) + kpl_byte, 0, 2)
#endif

#define KPL_CLAIM() kpl_atomic_add(&kpl_state(KPL_CLAIMED), 1)
const int64_t kpl_first_tile = KPL_CLAIM();
for (int64_t kpl_tile = kpl_first_tile, kpl_next; kpl_tile * kpl_tile_size < kpl_n; kpl_tile = kpl_next) {
  // At first the next claim comes later, or this thread would get two tiles in a row, and the others would wait.
  kpl_next = kpl_tile == kpl_first_tile ? kpl_tile : KPL_CLAIM();
  const int64_t kpl_start = kpl_tile * kpl_tile_size;
  const int kpl_tile_length = (int)kpl_min(kpl_n - kpl_start, kpl_tile_size), kpl_used = (kpl_tile_length + 255) / 256;
  kpl_total kpl_totals[kpl_most_branches], kpl_prefixes[kpl_most_branches];
  bool kpl_headed[kpl_most_branches];
  int64_t kpl_runs = 0;

  // ---- Up ----
  for (int kpl_branch = 0; kpl_branch < kpl_used; kpl_branch++) {
    const int64_t kpl_base = kpl_start + 256 * kpl_branch;
    const int kpl_length = kpl_min(kpl_tile_length - 256 * kpl_branch, 256);
    kpl_total kpl_read[256], kpl_sums[16];
    uint16_t kpl_cuts[16] = {0}; // for each leaf: its heads, and the places past the end, where nothing is joined
    for (int64_t kpl_j = kpl_base; kpl_j < kpl_base + kpl_length; kpl_j++) {
      const int64_t i = kpl_first + kpl_j;
      kpl_total kpl_item;
      { $2; }
      kpl_read[kpl_j - kpl_base] = kpl_item;
    }
#if KPL_BY_KEY
    uint8_t kpl_differs[256] = {0};
    for (int64_t kpl_j = kpl_base + (kpl_base == 0); kpl_j < kpl_base + kpl_length; kpl_j++) {
      const int64_t i = kpl_first + kpl_j;
      const auto x = kpl_a(kpl_j - 1);
      const auto y = kpl_a(kpl_j);
      kpl_differs[kpl_j - kpl_base] = !(bool)($0);
    }
    KPL_NO_UNROLL
    for (int kpl_leaf = 0; kpl_leaf < 16; kpl_leaf++) {
      // The product gathers the low bits of eight bytes in its highest.
      uint64_t kpl_bytes[2];
      memcpy(kpl_bytes, &kpl_differs[16 * kpl_leaf], 16);
      kpl_cuts[kpl_leaf] = kpl_bytes[0] * 0x0102040810204080u >> 56 | kpl_bytes[1] * 0x0102040810204080u >> 56 << 8;
      kpl_runs += kpl_popcount(kpl_cuts[kpl_leaf]);
    }
    kpl_runs += kpl_base == 0;
#endif
    if (kpl_base == 0) kpl_cuts[0] |= 1;
    if (kpl_base == 0 && kpl_seeded) {
      kpl_total kpl_sum = kpl_seed;
      const kpl_total kpl_item = kpl_read[0];
      { $3; }
      kpl_read[0] = kpl_sum;
    }
    KPL_NO_UNROLL
    for (int kpl_k = kpl_length; kpl_k < 256; kpl_k++)
      kpl_read[kpl_k] = kpl_seed, kpl_cuts[kpl_k / 16] |= 1 << kpl_k % 16;

    kpl_total *const kpl_kept = &kpl_terms(256 * kpl_branch);
    KPL_NO_UNROLL
    for (int kpl_leaf = 0; kpl_leaf < 16; kpl_leaf++) {
      KPL_UNROLL
      for (int kpl_k = 0; kpl_k < 16; kpl_k++) kpl_kept[16 * kpl_k + kpl_leaf] = kpl_read[16 * kpl_leaf + kpl_k];
    }
    memcpy(kpl_sums, kpl_kept, sizeof kpl_sums);
    KPL_NO_UNROLL
    for (int kpl_k = 0; kpl_k < 16; kpl_k++) {
      KPL_FETCH_AHEAD(kpl_a, kpl_base + 8 * kpl_k);
      if (KPL_BY_KEY) KPL_FETCH_AHEAD(kpl_b, kpl_base + 8 * kpl_k);
      if (kpl_k == 0) continue;
      KPL_NO_UNROLL
      for (int kpl_leaf = 0; kpl_leaf < 16; kpl_leaf++) {
        const kpl_total kpl_item = kpl_kept[16 * kpl_k + kpl_leaf];
        kpl_total kpl_sum = kpl_sums[kpl_leaf];
        if (kpl_cuts[kpl_leaf] & 1 << kpl_k) {
          kpl_sum = kpl_item;
        } else {
          $3;
        }
        kpl_sums[kpl_leaf] = kpl_sum;
      }
    }
    memcpy(&kpl_leaves(16 * kpl_branch), kpl_sums, sizeof kpl_sums);
    memcpy(&kpl_all_cuts(16 * kpl_branch), kpl_cuts, sizeof kpl_cuts);

    // The branch's total starts from its last leaf with a cut.
    uint32_t kpl_any = 0;
    for (int kpl_leaf = 0; kpl_leaf < 16; kpl_leaf++) kpl_any |= (uint32_t)(kpl_cuts[kpl_leaf] != 0) << kpl_leaf;
    int kpl_leaf = 31 - __builtin_clz(kpl_any | 1);
    kpl_total kpl_sum = kpl_sums[kpl_leaf];
    for (kpl_leaf++; kpl_leaf < 16; kpl_leaf++) {
      const kpl_total kpl_item = kpl_sums[kpl_leaf];
      $3;
    }
    kpl_totals[kpl_branch] = kpl_sum, kpl_headed[kpl_branch] = kpl_any;
  }
  if (kpl_next == kpl_tile) kpl_next = KPL_CLAIM();

  // ---- This tile's turn ----
  for (int kpl_tries = 0; kpl_atomic_load(&kpl_state(KPL_TURN)) != kpl_tile; kpl_tries += kpl_tries < kpl_patience) {
    if (KPL_GIVES_UP(kpl_p)) return;
    if (kpl_tries == kpl_patience) kpl_pause();
  }
  kpl_memory_fence();
  kpl_total kpl_carry = kpl_tile > 0 ? KPL_PREFIX_AT(1) : kpl_seed; // the prefix of the leaf before
  int64_t kpl_run = kpl_state(KPL_RUNS), kpl_levels_headed = kpl_state(KPL_HEADED);
  // The last branch goes in leaf by leaf, since the next tile needs its last leaf's prefix.
  for (int kpl_leaf = 0; kpl_leaf < 16 * kpl_used;) {
    const bool kpl_singly = kpl_leaf / 16 == kpl_used - 1;
    if (kpl_leaf % 16 == 0) kpl_prefixes[kpl_leaf / 16] = KPL_PREFIX_AT(2);
    kpl_total kpl_item = kpl_singly ? kpl_leaves(kpl_leaf) : kpl_totals[kpl_leaf / 16];
    bool kpl_head = kpl_singly ? kpl_all_cuts(kpl_leaf) != 0 : kpl_headed[kpl_leaf / 16];
    uint64_t kpl_node = (uint64_t)(kpl_start / 16 + kpl_leaf) >> (kpl_singly ? 0 : 4);
    for (int kpl_level = kpl_singly ? 1 : 2;; kpl_level++, kpl_node /= 16) {
      const bool kpl_is_eldest = kpl_node % 16 == 0;
      kpl_total kpl_sum = kpl_item;
      if (!kpl_head) {
        kpl_sum = KPL_PREFIX_AT(kpl_level + kpl_is_eldest);
        $3;
      }
      KPL_PREFIX_AT(kpl_level) = kpl_sum;
      kpl_sum = kpl_item;
      if (!kpl_head && !kpl_is_eldest) {
        kpl_sum = KPL_TOTAL_AT(kpl_level);
        $3;
      }
      KPL_TOTAL_AT(kpl_level) = kpl_sum;
      kpl_levels_headed = (kpl_levels_headed & ~(kpl_is_eldest << kpl_level)) | kpl_head << kpl_level;
      if (kpl_node % 16 < 15) break;
      kpl_item = kpl_sum, kpl_head = kpl_levels_headed >> kpl_level & 1;
    }
    kpl_leaf += kpl_singly ? 1 : 16;
  }
  kpl_state(KPL_RUNS) = kpl_run + kpl_runs, kpl_state(KPL_HEADED) = kpl_levels_headed;
  kpl_memory_fence();
  kpl_atomic_store(&kpl_state(KPL_TURN), kpl_tile + 1);
  if (!kpl_down) continue;

  // ---- Down ----
  for (int kpl_branch = 0; kpl_branch < kpl_used; kpl_branch++) {
    const int64_t kpl_base = kpl_start + 256 * kpl_branch;
    const int kpl_length = kpl_min(kpl_tile_length - 256 * kpl_branch, 256);
    const uint16_t *const kpl_cuts = &kpl_all_cuts(16 * kpl_branch);
    const kpl_total *const kpl_kept = &kpl_terms(256 * kpl_branch);
    kpl_total kpl_before[17][16]; // [k][leaf] is the prefix before that element, and so [k + 1][leaf] includes it
    kpl_total kpl_sum = kpl_prefixes[kpl_branch];
    for (int kpl_leaf = 0; kpl_leaf < 16; kpl_leaf++) {
      const kpl_total kpl_item = kpl_leaves(16 * kpl_branch + kpl_leaf);
      kpl_before[0][kpl_leaf] = kpl_carry;
      if (kpl_cuts[kpl_leaf]) {
        kpl_sum = kpl_item;
      } else {
        $3;
      }
      kpl_carry = kpl_sum;
    }
    KPL_NO_UNROLL
    for (int kpl_k = 0; kpl_k < 16; kpl_k++) {
      KPL_FETCH_AHEAD(kpl_a, kpl_base + 128 + 8 * kpl_k);
      if (KPL_BY_KEY) KPL_FETCH_AHEAD(kpl_b, kpl_base + 128 + 8 * kpl_k);
      if (KPL_BY_KEY && !kpl_headed[kpl_branch] && kpl_base + 256 < kpl_n) continue; // no run ends here
      KPL_NO_UNROLL
      for (int kpl_leaf = 0; kpl_leaf < 16; kpl_leaf++) {
        const kpl_total kpl_item = kpl_kept[16 * kpl_k + kpl_leaf];
        kpl_total kpl_sum = kpl_before[kpl_k][kpl_leaf];
        if (kpl_cuts[kpl_leaf] & 1 << kpl_k) {
          kpl_sum = kpl_item;
        } else {
          $3;
        }
        kpl_before[kpl_k + 1][kpl_leaf] = kpl_sum;
      }
    }
#if KPL_BY_KEY
    // Each head starts a run, and ends the one before.
    for (int kpl_done = 0; kpl_done < kpl_length; kpl_done += 64) {
      uint64_t kpl_rest;
      memcpy(&kpl_rest, kpl_cuts + kpl_done / 16, sizeof kpl_rest);
      if (kpl_length - kpl_done < 64) kpl_rest &= ((uint64_t)1 << (kpl_length - kpl_done)) - 1;
      for (; kpl_rest; kpl_rest &= kpl_rest - 1, kpl_run++) {
        const unsigned kpl_position = kpl_done + __builtin_ctzll(kpl_rest);
        kpl_c(kpl_run) = kpl_a(kpl_base + kpl_position);
        if (kpl_run > 0) kpl_d(kpl_run - 1) = kpl_before[kpl_position % 16][kpl_position / 16];
      }
    }
    if (kpl_base + kpl_length == kpl_n)
      kpl_d(kpl_run - 1) = kpl_before[(kpl_length - 1) % 16 + 1][(kpl_length - 1) / 16];
#else
    kpl_total kpl_results[256];
    KPL_NO_UNROLL
    for (int kpl_leaf = 0; kpl_leaf < 16; kpl_leaf++) {
      KPL_UNROLL
      for (int kpl_k = 0; kpl_k < 16; kpl_k++)
        kpl_results[16 * kpl_leaf + kpl_k] = kpl_before[kpl_k + !kpl_exclusive][kpl_leaf];
    }
#if !KPL_ON_GPU
    if (kpl_streams && kpl_length == 256) {
      for (size_t kpl_byte = 0; kpl_byte < sizeof kpl_results; kpl_byte += 64)
        kpl_stream_line((char *)&kpl_b(kpl_base) + kpl_byte, (char *)kpl_results + kpl_byte);
      continue;
    }
#endif
    for (int kpl_k = 0; kpl_k < kpl_length; kpl_k++) kpl_b(kpl_base + kpl_k) = kpl_results[kpl_k];
#endif
  }
}
#if !KPL_ON_GPU
if (kpl_streams) kpl_finish_streams();
#endif
