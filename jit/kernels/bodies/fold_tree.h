// The body that folds one node of a tree from its children. Its pieces set kpl_item to an element's term, fold that
// into kpl_sum, and write a scan's output. Going up, the node gets its children's total. Going down, its level holds
// inclusive prefixes, and the children get theirs.
const int64_t kpl_node = i;
const int64_t kpl_eldest = (kpl_node & -kpl_lanes) * kpl_fan + (kpl_node & (kpl_lanes - 1));
bool kpl_begun = kpl_node > 0 ? kpl_down : kpl_seeded;
auto kpl_sum = kpl_seed;
if (kpl_node > 0 && kpl_down) kpl_sum = kpl_nodes(kpl_parents + kpl_node - 1);

const int64_t kpl_limit = kpl_min(kpl_width, kpl_eldest + kpl_fan * kpl_lanes);
for (int64_t kpl_j = kpl_eldest; kpl_j < kpl_limit; kpl_j += kpl_lanes) {
  const int64_t i = kpl_first + kpl_j;
  const auto kpl_before = kpl_sum;
  auto kpl_item = kpl_sum;
  if (kpl_of_elements) {
    $2;
  } else {
    kpl_item = kpl_nodes(kpl_children + kpl_j);
  }
  if (kpl_begun) {
    $3;
  } else {
    kpl_sum = kpl_item;
  }
  kpl_begun = true;
  if (kpl_down && kpl_of_elements) {
    $4;
  } else if (kpl_down) {
    kpl_nodes(kpl_children + kpl_j) = kpl_sum;
  }
}
if (!kpl_down) kpl_nodes(kpl_parents + kpl_node) = kpl_sum;
