// The body that does a tree's levels above the branches on a GPU; tree.c has the terms. Its piece folds kpl_item into
// kpl_sum. A team copies a window of one level into scratch memory, where each thread folds one node's children.
//
// A launch takes `kpl_ups` steps up from `kpl_level`, and then `kpl_downs` steps down to it. These levels are small, so
// launches are most of their cost: once a level fits one window, a single team takes every remaining step, and keeps
// the levels above in scratch memory too. It leaves their root in kpl_root.
typedef kpl_typeof(kpl_nodes) kpl_total;
#define KPL_NEAR(offset) kpl_window((offset) + (uint32_t)(offset) / kpl_fan) // with gaps, for the banks
const int kpl_node = (int)team_rank, kpl_capacity = kpl_fan * KPL_TEAM_SIZE;
const int64_t kpl_base = (int64_t)kpl_starts[kpl_level], kpl_above = (int64_t)kpl_starts[kpl_level + 1];
const int64_t kpl_from = kpl_base + league_rank * kpl_capacity;
const int64_t kpl_parent = kpl_above + league_rank * KPL_TEAM_SIZE + kpl_node;
const int kpl_length = (int)kpl_min(kpl_above - kpl_from, (int64_t)kpl_capacity);
const bool kpl_is_alone = kpl_above - kpl_base <= kpl_capacity;

kpl_total kpl_read[kpl_fan];
KPL_UNROLL
for (int kpl_k = 0; kpl_k < kpl_fan; kpl_k++)
  kpl_read[kpl_k] = kpl_nodes(kpl_from + kpl_min(kpl_node + kpl_k * KPL_TEAM_SIZE, kpl_length - 1));
kpl_total kpl_sum = kpl_read[0];
if (!kpl_ups && kpl_parent > kpl_above && kpl_fan * kpl_node < kpl_length) kpl_sum = kpl_nodes(kpl_parent - 1);
KPL_UNROLL
for (int kpl_k = 0; kpl_k < kpl_fan; kpl_k++) KPL_NEAR(kpl_node + kpl_k * KPL_TEAM_SIZE) = kpl_read[kpl_k];
kpl_team_barrier();

KPL_NO_UNROLL
for (int kpl_step = 0; kpl_step < (int)(kpl_ups + kpl_downs); kpl_step++) {
  const bool kpl_down = kpl_step >= kpl_ups;
  const int kpl_below = (int)(kpl_level + (kpl_down ? kpl_ups + kpl_downs - 1 - kpl_step : kpl_step));
  const int kpl_children = (int)((int64_t)kpl_starts[kpl_below] - kpl_base);
  const int kpl_stop = kpl_is_alone ? (int)((int64_t)kpl_starts[kpl_below + 1] - kpl_base) : kpl_length;
  const int kpl_lanes = !kpl_is_alone || kpl_stop - kpl_children > kpl_fan * kpl_spread ? kpl_spread : 1;
  int kpl_child = kpl_children + (kpl_node & -kpl_lanes) * kpl_fan + (kpl_node & (kpl_lanes - 1));
  const int kpl_limit = kpl_min(kpl_stop, kpl_child + kpl_fan * kpl_lanes);
  if (kpl_child < kpl_limit) {
    if (!kpl_down || kpl_parent == kpl_above) {
      kpl_sum = KPL_NEAR(kpl_child);
      kpl_child += kpl_lanes;
    } else if (kpl_is_alone) {
      kpl_sum = KPL_NEAR(kpl_stop + kpl_node - 1);
    }
#pragma unroll 2
    for (; kpl_child < kpl_limit; kpl_child += kpl_lanes) {
      const kpl_total kpl_item = KPL_NEAR(kpl_child);
      { $2; }
      if (kpl_down) KPL_NEAR(kpl_child) = kpl_sum;
    }
    if (!kpl_down && !kpl_is_alone) kpl_nodes(kpl_parent) = kpl_sum;
    if (!kpl_down && kpl_is_alone) KPL_NEAR(kpl_stop + kpl_node) = kpl_sum;
    if (kpl_is_alone && kpl_step == kpl_ups - 1) kpl_root(0) = kpl_sum;
  }
  kpl_team_barrier();
}

#pragma unroll 4
for (int kpl_k = kpl_node; kpl_downs && kpl_k < kpl_length; kpl_k += KPL_TEAM_SIZE)
  kpl_nodes(kpl_from + kpl_k) = KPL_NEAR(kpl_k);
