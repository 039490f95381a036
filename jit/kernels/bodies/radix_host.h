// The body of a CPU's radix sort. The keys in [lo, hi) of one side are split by a high digit, each thread taking a
// part; a bucket that then fits the cache is finished by one thread, from its lowest digit up.
enum { COUNT, SPLIT, FINISH, PASSES = sizeof(kpl_typeof(keys0)) };
auto from = side ? keys1 : keys0;
auto to = side ? keys0 : keys1;
auto values_from = side ? values1 : values0;
auto values_to = side ? values0 : values1;

if (step != FINISH) {
  const int64_t each = (hi - lo + parts - 1) / parts, first = lo + i * each, end = kpl_min(first + each, hi);
  // Counting goes four ways, because neighbours with the same digit would wait for each other's stores.
  int64_t counts[4][256] = {{0}}, j = first;
  if (step == COUNT) {
    for (; j + 4 <= end; j += 4)
      for (int k = 0; k < 4; k++) counts[k][kpl_sort_digit(kpl_at(from, j + k), 8 * digit)]++;
    for (; j < end; j++) counts[0][kpl_sort_digit(kpl_at(from, j), 8 * digit)]++;
    for (int d = 0; d < 256; d++) places(256 * i + d) = counts[0][d] + counts[1][d] + counts[2][d] + counts[3][d];
    return;
  }
  for (int d = 0; d < 256; d++) counts[0][d] = places(256 * i + d);
  for (; j < end; j++) {
    const auto key = kpl_at(from, j);
    const int64_t place = counts[0][kpl_sort_digit(key, 8 * digit)]++;
#if !KPL_ON_GPU                                             // which --also-compile may ask for
    __builtin_prefetch((char *)&kpl_at(to, place) + 64, 1); // the hardware cannot follow 256 streams
#endif
    kpl_at(to, place) = key;
    if (kpl_pairs) kpl_at(values_to, place) = kpl_at(values_from, j);
  }
  return;
}

// Bucket i is [places(2i), places(2i + 1)), and is still to be sorted by the digits below `digit`.
const int64_t first = places(2 * i), end = places(2 * i + 1);
uint32_t counts[PASSES][256];
bool in_spare = side;
if (digit > 0 && end - first > 1) {
  memset(counts, 0, digit * sizeof *counts);
  for (int64_t j = first; j < end; j++) {
    const auto key = kpl_at(from, j);
    KPL_UNROLL
    for (int pass = 0; pass < PASSES; pass++)
      if (pass < digit) counts[pass][kpl_sort_digit(key, 8 * pass)]++;
  }
}
for (int pass = 0; pass < digit && end - first > 1; pass++) {
  uint32_t *const next = counts[pass];
  if (next[kpl_sort_digit(kpl_at(from, first), 8 * pass)] == end - first) continue;
  for (uint32_t d = 0, place = 0; d < 256; d++) place += next[d], next[d] = place - next[d];
#pragma GCC unroll 4
  for (int64_t j = first; j < end; j++) {
    const auto key = kpl_at(from, j);
    const int64_t place = first + next[kpl_sort_digit(key, 8 * pass)]++;
    kpl_at(to, place) = key;
    if (kpl_pairs) kpl_at(values_to, place) = kpl_at(values_from, j);
  }
  in_spare = !in_spare;
  from = in_spare ? keys1 : keys0, to = in_spare ? keys0 : keys1;
  values_from = in_spare ? values1 : values0, values_to = in_spare ? values0 : values1;
}
for (int64_t j = first; in_spare && j < end; j++) {
  keys0(j) = keys1(j);
  if (kpl_pairs) values0(j) = values1(j);
}
