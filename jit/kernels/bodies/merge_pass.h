// The body of a merge sort's pass, which makes sorted runs of kpl_width elements. Iteration i writes kpl_step of them.
// Its piece sets kpl_less from x and y. A comparison that contradicts itself could lose elements, so the pass that
// finds that out leaves its number in kpl_failure, and later passes do nothing.
const int64_t kpl_lo = i * kpl_step, kpl_hi = kpl_min(kpl_lo + kpl_step, kpl_n);
bool kpl_less;
if (kpl_pass == 1) {
  for (int64_t kpl_j = kpl_lo, kpl_place; kpl_j < kpl_hi; kpl_j++) {
    const auto x = kpl_from(kpl_j);
    for (kpl_place = kpl_j; kpl_place > kpl_lo; kpl_place--) {
      const auto y = kpl_to(kpl_place - 1);
      $2;
      if (!kpl_less) break;
      kpl_to(kpl_place) = y;
      if (kpl_pairs) kpl_values_to(kpl_place) = kpl_values_to(kpl_place - 1);
    }
    kpl_to(kpl_place) = x;
    if (kpl_pairs) kpl_values_to(kpl_place) = kpl_values_from(kpl_j);
  }
  return;
}
if (kpl_atomic_load(&kpl_failure(0))) return;

// Bisect for how far the earlier run has got, where the output reaches kpl_lo and where it reaches kpl_hi.
const int64_t kpl_start = kpl_lo & -kpl_width, kpl_middle = kpl_min(kpl_start + kpl_width / 2, kpl_n);
const int64_t kpl_finish = kpl_min(kpl_start + kpl_width, kpl_n);
int64_t kpl_early = 0, kpl_early_end = 0;
for (int kpl_side = 0; kpl_side < 2; kpl_side++) {
  const int64_t kpl_both = (kpl_side ? kpl_hi : kpl_lo) + kpl_middle; // the sum of the two runs' positions
  kpl_early = kpl_early_end;
  kpl_early_end = kpl_max(kpl_start, kpl_both - kpl_finish);
  for (int64_t kpl_most = kpl_min(kpl_middle, kpl_both - kpl_middle); kpl_early_end < kpl_most;) {
    const int64_t kpl_guess = (kpl_early_end + kpl_most) >> 1;
    const auto x = kpl_from(kpl_both - 1 - kpl_guess);
    const auto y = kpl_from(kpl_guess);
    $2;
    if (kpl_less)
      kpl_most = kpl_guess;
    else
      kpl_early_end = kpl_guess + 1;
  }
}
int64_t kpl_late = kpl_lo + kpl_middle - kpl_early;
const int64_t kpl_late_end = kpl_hi + kpl_middle - kpl_early_end;
if (kpl_early > kpl_early_end || kpl_late > kpl_late_end) {
  kpl_atomic_store(&kpl_failure(0), kpl_pass);
  return;
}

for (int64_t kpl_place = kpl_lo; kpl_place < kpl_hi; kpl_place++) {
  kpl_less = kpl_early == kpl_early_end;
  if (!kpl_less && kpl_late < kpl_late_end) {
    const auto x = kpl_from(kpl_late);
    const auto y = kpl_from(kpl_early);
    $2;
  }
  // Arithmetic, because a branch here cannot be predicted.
  const int64_t kpl_j = kpl_early + ((kpl_late - kpl_early) & -(int64_t)kpl_less);
  kpl_to(kpl_place) = kpl_from(kpl_j);
  if (kpl_pairs) kpl_values_to(kpl_place) = kpl_values_from(kpl_j);
  kpl_late += kpl_less, kpl_early += !kpl_less;
}
