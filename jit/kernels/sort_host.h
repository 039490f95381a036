// The body of a CPU's radix pass, for part i of the keys. It counts their digits; or else, when the counts have become
// places, it moves them.
const int64_t lo = i * each, hi = kpl_min(lo + each, kpl_n);
int64_t places[256];
if (counting) {
  // Neighbours with the same digit would otherwise wait for each other's stores.
  int64_t tallies[4][256] = {{0}};
  int64_t j = lo;
  for (; j + 4 <= hi; j += 4)
    for (int k = 0; k < 4; k++) tallies[k][kpl_sort_digit(kpl_from(j + k), shift)]++;
  for (; j < hi; j++) tallies[0][kpl_sort_digit(kpl_from(j), shift)]++;
  for (int d = 0; d < 256; d++) counts(256 * i + d) = tallies[0][d] + tallies[1][d] + tallies[2][d] + tallies[3][d];
  return;
}

for (int d = 0; d < 256; d++) places[d] = counts(256 * i + d);
for (int64_t j = lo; j < hi; j++) {
  const auto key = kpl_from(j);
  const int64_t place = places[kpl_sort_digit(key, shift)]++;
  kpl_to(place) = key;
  if (kpl_pairs) kpl_values_to(place) = kpl_values_from(j);
}
