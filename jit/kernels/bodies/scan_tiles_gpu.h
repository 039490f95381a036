// The body that does the two lowest levels of a scan's tree on a GPU, going up or going down; tree.c has the terms.
// Its pieces set kpl_item to an element's term, fold that into kpl_sum, and define KPL_BY_KEY.
//
// A group of 32 lanes takes a unit of two branches, and a lane takes a leaf. The terms turn through scratch memory, so
// that neighbouring lanes read and write neighbouring elements. A leaf starts from the prefix of the leaf before it,
// which for a unit's first is in another unit: so the way up leaves the totals of each unit's last 16 leaves in
// kpl_edges.
//
// By key, most of the input is read only once. The way up reads the keys, and of the values only each branch's last
// run. It leaves a bit for each head in kpl_heads and, if a unit has few, their keys in kpl_few_keys. The way down
// reads the values up to a unit's last head.
$4;
typedef kpl_typeof(kpl_edges) kpl_total;
const int kpl_me = kpl_lane(), kpl_group = (int)team_rank / 32;
// The way down starts at the end, which is still in the cache.
const int64_t kpl_unit = (kpl_down ? league_size - 1 - league_rank : league_rank) * (KPL_TEAM_SIZE / 32) + kpl_group;
const int64_t kpl_start = 512 * kpl_unit;
if (kpl_start >= kpl_n) return;
const int kpl_length = (int)kpl_min(kpl_n - kpl_start, (int64_t)512);
// Not a clamp: NVRTC 13.0 gave wrong results on sm_90 when a clamped count was also compared with its bound.
const int kpl_left = kpl_length - 16 * kpl_me; // from this lane's leaf on
const uint32_t kpl_present = kpl_left >= 16 ? 0xffff : kpl_left > 0 ? (1u << kpl_left) - 1 : 0;
const bool kpl_is_first = kpl_unit == 0 && kpl_me == 0;
// An inner unit's loops are unrolled with no branch, so that their loads overlap.
const bool kpl_is_inner = kpl_unit > 0 && kpl_start + 512 < kpl_n;

// Gaps among the terms keep the lanes in different banks. The leaves' totals have the 16 before the unit in front.
#define KPL_SPACED(offset) ((offset) + (uint32_t)(offset) / (sizeof(kpl_total) > 4 ? 16 : 32))
#define KPL_HIGHEST_BIT(bits) (31 - __builtin_clz((bits) | 1))
kpl_total *const kpl_terms = &kpl_all_terms(544 * kpl_group), *const kpl_leaves = &kpl_all_leaves(48 * kpl_group) + 16;
kpl_total *const kpl_own = kpl_terms + KPL_SPACED(16 * kpl_me), *const kpl_column = kpl_terms + KPL_SPACED(kpl_me);

// On the way down, a lane needs the prefix of the leaf before its own. On the way up, a branch's last lane totals it.
const int kpl_last = kpl_me - kpl_down, kpl_eldest = kpl_last & -16;
const int64_t kpl_branch = 2 * kpl_unit + kpl_eldest / 16;
#if KPL_BY_KEY
#define KPL_TOTAL_OF(node) (node).total
#else
#define KPL_TOTAL_OF(node) (node)
#endif
kpl_total kpl_carry = kpl_seed, kpl_edge = kpl_seed;
if (kpl_down && kpl_branch > 0) kpl_carry = KPL_TOTAL_OF(kpl_nodes(kpl_branch - 1));
if (kpl_down && kpl_unit > 0) kpl_edge = kpl_edges(16 * (kpl_unit - 1) + kpl_me % 16);

// ---- The heads in this lane's leaf ----
uint32_t kpl_own_heads = kpl_is_first, kpl_earlier_headed = 0;
#if KPL_BY_KEY
const int64_t kpl_earlier_runs = kpl_down && kpl_unit > 0 ? kpl_nodes(2 * kpl_unit - 1).runs : 0;
if (kpl_down) {
  kpl_own_heads = kpl_heads(32 * kpl_unit + kpl_me);
  kpl_earlier_headed = kpl_ballot(kpl_unit > 0 && kpl_heads(32 * kpl_unit - 16 + kpl_me) != 0) & 0xffff;
} else {
  uint32_t kpl_votes = 0; // of the row of 32 that holds this lane's leaf
  if (kpl_is_inner) {
    bool kpl_differs[16];
    KPL_UNROLL
    for (int kpl_k = 0; kpl_k < 16; kpl_k++) {
      const int64_t kpl_j = kpl_start + kpl_me + 32 * kpl_k, i = kpl_first + kpl_j;
      const auto x = kpl_a(kpl_j - 1);
      const auto y = kpl_a(kpl_j);
      kpl_differs[kpl_k] = !(bool)($0);
    }
    KPL_UNROLL
    for (int kpl_k = 0; kpl_k < 16; kpl_k++) {
      const uint32_t kpl_row = kpl_ballot(kpl_differs[kpl_k]);
      if (kpl_me / 2 == kpl_k) kpl_votes = kpl_row;
    }
    kpl_own_heads = kpl_votes >> kpl_me % 2 * 16 & 0xffff;
  } else {
    KPL_NO_UNROLL
    for (int kpl_k = kpl_is_first; kpl_present >> kpl_k & 1; kpl_k++) {
      const int64_t kpl_j = kpl_start + 16 * kpl_me + kpl_k, i = kpl_first + kpl_j;
      const auto x = kpl_a(kpl_j - 1);
      const auto y = kpl_a(kpl_j);
      kpl_own_heads |= (uint32_t) !(bool)($0) << kpl_k;
    }
  }
  kpl_heads(32 * kpl_unit + kpl_me) = (uint16_t)kpl_own_heads;
}
#endif
const uint32_t kpl_headed = kpl_ballot(kpl_own_heads != 0); // the leaves with a head
if (KPL_BY_KEY && kpl_down && kpl_is_inner && !kpl_headed) return;

// ---- The terms of the leaves that matter: from some leaf in each branch, or up to some leaf in the unit ----
const bool kpl_skips = KPL_BY_KEY && !kpl_down;
const int kpl_from[2] = {kpl_skips ? KPL_HIGHEST_BIT(kpl_headed & 0xffff) : 0,
                         kpl_skips ? 16 + KPL_HIGHEST_BIT(kpl_headed >> 16) : 0};
const int kpl_to = KPL_BY_KEY && kpl_down && kpl_is_inner ? KPL_HIGHEST_BIT(kpl_headed) : 31;
const bool kpl_matters = kpl_me >= (kpl_me < 16 ? kpl_from[0] : kpl_from[1]) && kpl_me <= kpl_to;
kpl_total kpl_read[16] = {};
KPL_UNROLL
for (int kpl_k = 0; kpl_k < 16 && kpl_is_inner; kpl_k++) {
  if (kpl_skips && 32 * kpl_k < 16 * kpl_from[kpl_k / 8] - kpl_me) continue;
  if (KPL_BY_KEY && kpl_down && 32 * kpl_k >= 16 * (kpl_to + 1) - kpl_me) continue;
  const int64_t kpl_j = kpl_start + kpl_me + 32 * kpl_k, i = kpl_first + kpl_j;
  kpl_total kpl_item;
  { $2; }
  kpl_read[kpl_k] = kpl_item;
}

#if KPL_BY_KEY
// Meanwhile, list the heads.
int kpl_runs = kpl_popcount(kpl_own_heads); // up to the end of this leaf
KPL_UNROLL
for (int kpl_step = 1; kpl_step < 32; kpl_step *= 2) {
  const int kpl_earlier = kpl_shuffle(kpl_runs, (kpl_me - kpl_step) & 31);
  if (kpl_me >= kpl_step) kpl_runs += kpl_earlier;
}
const int kpl_first_runs = kpl_shuffle(kpl_runs, 15), kpl_all_runs = kpl_shuffle(kpl_runs, 31);
const bool kpl_has_few = kpl_all_runs <= kpl_few;
uint16_t *const kpl_offsets = &kpl_all_offsets((kpl_down ? 512 : kpl_few) * kpl_group);
kpl_typeof(kpl_a) kpl_keys[kpl_few / 32];
KPL_UNROLL
for (int kpl_k = 0; kpl_k < kpl_few / 32 && kpl_down; kpl_k++)
  if (kpl_has_few && 32 * kpl_k + kpl_me < kpl_all_runs)
    kpl_keys[kpl_k] = kpl_few_keys(kpl_few * kpl_unit + 32 * kpl_k + kpl_me);
uint32_t kpl_rest = kpl_down || kpl_has_few ? kpl_own_heads : 0;
KPL_NO_UNROLL
for (int kpl_run = kpl_runs - 1; kpl_rest; kpl_run--) {
  const int kpl_bit = 31 - __builtin_clz(kpl_rest);
  kpl_offsets[kpl_run] = (uint16_t)(16 * kpl_me + kpl_bit);
  kpl_rest ^= 1u << kpl_bit;
}
if (!kpl_down) {
  kpl_group_sync();
  KPL_NO_UNROLL
  for (int kpl_run = kpl_me; kpl_has_few && kpl_run < kpl_all_runs; kpl_run += 32)
    kpl_few_keys(kpl_few * kpl_unit + kpl_run) = kpl_a(kpl_start + kpl_offsets[kpl_run]);
}
#endif

if (kpl_is_inner) {
  KPL_UNROLL
  for (int kpl_k = 0; kpl_k < 16; kpl_k++) kpl_column[KPL_SPACED(32 * kpl_k)] = kpl_read[kpl_k];
} else {
  KPL_NO_UNROLL
  for (int kpl_position = kpl_me; kpl_position < kpl_length; kpl_position += 32) {
    const int64_t kpl_j = kpl_start + kpl_position, i = kpl_first + kpl_j;
    kpl_total kpl_item;
    { $2; }
    kpl_total kpl_sum = kpl_item;
    if (kpl_j == 0 && kpl_seeded) {
      kpl_sum = kpl_seed;
      $3;
    }
    kpl_terms[KPL_SPACED(kpl_position)] = kpl_sum;
  }
}
kpl_group_sync();

// ---- Each leaf's total. Nothing is joined at a cut: a head, or a place that has no term ----
const uint32_t kpl_cuts = kpl_matters ? kpl_own_heads | ~kpl_present : ~0u;
kpl_total kpl_sum = kpl_own[0];
KPL_UNROLL
for (int kpl_k = 1; kpl_k < 16; kpl_k++) {
  const kpl_total kpl_item = kpl_own[kpl_k];
  if (kpl_cuts >> kpl_k & 1) {
    kpl_sum = kpl_item;
  } else {
    $3;
  }
}
kpl_leaves[kpl_me] = kpl_sum;
if (kpl_down && kpl_me < 16) kpl_leaves[kpl_me - 16] = kpl_edge;
if (!kpl_down && kpl_me >= 16) kpl_edges(16 * kpl_unit + kpl_me - 16) = kpl_sum;
kpl_group_sync();

// ---- The leaves of a branch up to kpl_last, from the last that has a head ----
const uint32_t kpl_in_branch = kpl_eldest < 0 ? kpl_earlier_headed : kpl_headed >> kpl_eldest;
const uint32_t kpl_restarts = kpl_in_branch & ((2u << (kpl_last - kpl_eldest)) - 1);
kpl_sum = kpl_carry;
const bool kpl_is_whole = 256 * (kpl_branch + 1) <= kpl_n;
if (kpl_down ? kpl_matters && kpl_left > 0 && !kpl_is_first : kpl_is_whole && kpl_me % 16 == 15) {
  int kpl_leaf = kpl_eldest + KPL_HIGHEST_BIT(kpl_restarts);
  if (kpl_restarts || !kpl_down) kpl_sum = kpl_leaves[kpl_leaf++];
  KPL_NO_UNROLL
  for (; kpl_leaf <= kpl_last; kpl_leaf++) {
    const kpl_total kpl_item = kpl_leaves[kpl_leaf];
    $3;
  }
}
if (!kpl_down) {
  // No prefix depends on the total of a short last branch, but the levels above do join it: give them a real term.
  if (kpl_me % 16 < 15 || 16 * kpl_eldest >= kpl_length) return;
  KPL_TOTAL_OF(kpl_nodes(kpl_branch)) = kpl_is_whole ? kpl_sum : kpl_terms[KPL_SPACED(kpl_length - 1)];
#if KPL_BY_KEY
  kpl_nodes(kpl_branch).runs = kpl_runs - (kpl_me < 16 ? 0 : kpl_first_runs);
#endif
  return;
}

// ---- The elements' prefixes, and the output ----
KPL_UNROLL
for (int kpl_k = 0; kpl_k < 16; kpl_k++) {
  const kpl_total kpl_item = kpl_own[kpl_k], kpl_before = kpl_sum;
  if (kpl_cuts >> kpl_k & 1) {
    kpl_sum = kpl_item;
  } else {
    $3;
  }
  kpl_own[kpl_k] = kpl_exclusive ? kpl_before : kpl_sum;
}
kpl_group_sync();
#if KPL_BY_KEY
// Each head starts a run, and ends the one before.
KPL_NO_UNROLL
for (int kpl_done = kpl_me; kpl_done < kpl_all_runs; kpl_done += kpl_few) {
  KPL_UNROLL
  for (int kpl_k = 0; kpl_k < kpl_few / 32; kpl_k++)
    if (!kpl_has_few && kpl_done + 32 * kpl_k < kpl_all_runs)
      kpl_keys[kpl_k] = kpl_a(kpl_start + kpl_offsets[kpl_done + 32 * kpl_k]);
  KPL_UNROLL
  for (int kpl_k = 0; kpl_k < kpl_few / 32 && kpl_done + 32 * kpl_k < kpl_all_runs; kpl_k++) {
    const int64_t kpl_run = kpl_earlier_runs + kpl_done + 32 * kpl_k;
    kpl_c(kpl_run) = kpl_keys[kpl_k];
    if (kpl_run > 0) kpl_d(kpl_run - 1) = kpl_terms[KPL_SPACED(kpl_offsets[kpl_done + 32 * kpl_k])];
  }
}
if (kpl_start + 512 >= kpl_n && kpl_me == (kpl_length - 1) / 16)
  kpl_d(kpl_earlier_runs + kpl_all_runs - 1) = kpl_length % 16 ? kpl_own[kpl_length % 16] : kpl_sum;
#else
KPL_UNROLL
for (int kpl_k = 0; kpl_k < 16; kpl_k++)
  if (32 * kpl_k < kpl_length - kpl_me) kpl_b(kpl_start + kpl_me + 32 * kpl_k) = kpl_column[KPL_SPACED(32 * kpl_k)];
#endif
