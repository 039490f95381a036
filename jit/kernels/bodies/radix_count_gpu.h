// The body that counts every digit of every key on a GPU, in one reading. The last team to finish turns the counts in
// `starts` into the first place of each digit in each pass. The final element of `starts` counts the finished teams.
const int passes = sizeof(kpl_typeof(keys)), tile = KPL_TEAM_SIZE * items;
const int me = (int)team_rank;
for (int bin = me; bin < passes * 256; bin += KPL_TEAM_SIZE) counts(bin) = 0;
kpl_team_barrier();

for (int64_t first = league_rank * tile + me; first < kpl_n; first += league_size * tile) {
  const int left = (int)kpl_min(kpl_n - first, (int64_t)tile);
  kpl_typeof(keys) loaded[items];
  KPL_UNROLL
  for (int k = 0; k < items; k++) loaded[k] = k * KPL_TEAM_SIZE < left ? keys(first + k * KPL_TEAM_SIZE) : 0;
  KPL_UNROLL
  for (int k = 0; k < items; k++) {
    if (k * KPL_TEAM_SIZE >= left) break;
    KPL_UNROLL
    for (int pass = 0; pass < passes; pass++)
      kpl_atomic_add(&counts(256 * pass + kpl_sort_digit(loaded[k], 8 * pass)), 1);
  }
}
kpl_team_barrier();

for (int bin = me; bin < passes * 256; bin += KPL_TEAM_SIZE)
  if (counts(bin)) kpl_atomic_add(&starts(bin), counts(bin));
kpl_memory_fence();
kpl_team_barrier();
if (!kpl_team_any(me == 0 && kpl_atomic_add(&starts(2 * passes * 256), 1) == league_size - 1)) return;
kpl_memory_fence();
for (int pass = 0; pass < passes; pass++) {
  const int64_t start = kpl_team_scan(me < 256 ? kpl_atomic_load(&starts(256 * pass + me)) : 0);
  if (me < 256) starts(256 * pass + me) = start;
}
