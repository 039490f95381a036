// The body that takes a reduction two levels up its tree at once, with the pieces of fold_tree.h. A team folds a tile:
// kpl_fan rows, each of kpl_fan × kpl_lanes elements. Lane l of a row folds the elements l, l + kpl_lanes, and so on;
// and then lane l of the tile folds the rows' lanes l. A GPU's thread has one lane, and a CPU's has all, as a vector.
enum { kpl_row_size = kpl_fan * kpl_lanes, kpl_own_lanes = KPL_TEAM_SIZE == 1 ? kpl_lanes : 1 };
enum { kpl_rows_at_once = KPL_TEAM_SIZE * kpl_own_lanes / kpl_lanes };
typedef kpl_typeof(kpl_nodes) kpl_total;
const int64_t kpl_tile_start = league_rank * kpl_fan * kpl_row_size;
const int kpl_first_lane = (int)team_rank % kpl_lanes;

for (int kpl_row = (int)team_rank / kpl_lanes; kpl_row < kpl_fan; kpl_row += kpl_rows_at_once) {
  const int64_t kpl_row_start = kpl_tile_start + kpl_row * kpl_row_size, kpl_eldest = kpl_row_start + kpl_first_lane;
  kpl_total *const kpl_results = &kpl_rows(kpl_row * kpl_lanes + kpl_first_lane);
  if (kpl_row_start > 0 && kpl_row_start + kpl_row_size <= kpl_n) {
    // With no branch between them, a GPU's loads overlap and a CPU's compiler can use vectors.
    kpl_total kpl_sums[kpl_own_lanes];
    KPL_UNROLL
    for (int kpl_k = 0; kpl_k < kpl_fan; kpl_k++) {
      KPL_NO_UNROLL
      for (int kpl_l = 0; kpl_l < kpl_own_lanes; kpl_l++) {
        const int64_t kpl_j = kpl_eldest + kpl_k * kpl_lanes + kpl_l, i = kpl_first + kpl_j;
        kpl_total kpl_item;
        { $2; }
        kpl_total kpl_sum = kpl_k ? kpl_sums[kpl_l] : kpl_item;
        if (kpl_k) {
          $3;
        }
        kpl_sums[kpl_l] = kpl_sum;
      }
    }
    for (int kpl_l = 0; kpl_l < kpl_own_lanes; kpl_l++) kpl_results[kpl_l] = kpl_sums[kpl_l];
    continue;
  }
  // The first row has the seed, and the last may be short.
  KPL_NO_UNROLL
  for (int kpl_l = 0; kpl_l < kpl_own_lanes; kpl_l++) {
    const int64_t kpl_limit = kpl_min(kpl_n, kpl_row_start + kpl_row_size);
    kpl_total kpl_sum = kpl_seed;
    KPL_NO_UNROLL
    for (int64_t kpl_j = kpl_eldest + kpl_l; kpl_j < kpl_limit; kpl_j += kpl_lanes) {
      const int64_t i = kpl_first + kpl_j;
      kpl_total kpl_item;
      { $2; }
      if (kpl_j > kpl_eldest + kpl_l || (kpl_j == 0 && kpl_seeded)) {
        $3;
      } else {
        kpl_sum = kpl_item;
      }
    }
    kpl_results[kpl_l] = kpl_sum;
  }
}
kpl_team_barrier();

const int kpl_tile_length = (int)kpl_min(kpl_n - kpl_tile_start, (int64_t)kpl_fan *kpl_row_size);
for (int kpl_l = (int)team_rank; kpl_l < kpl_lanes && kpl_l < kpl_tile_length; kpl_l += KPL_TEAM_SIZE) {
  kpl_total kpl_sum = kpl_rows(kpl_l);
  for (int kpl_row = 1; kpl_row * kpl_row_size + kpl_l < kpl_tile_length; kpl_row++) {
    const kpl_total kpl_item = kpl_rows(kpl_row * kpl_lanes + kpl_l);
    $3;
  }
  kpl_nodes(league_rank * kpl_lanes + kpl_l) = kpl_sum;
}
