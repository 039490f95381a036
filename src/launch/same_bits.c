// Frozen: see same_bits.h.
#include "src/launch/same_bits.h"

enum { MAX_CHUNKS = 1 << 16, MAX_WIDE_SCAN_RUNS = 1024 };

bool is_wide(pattern pattern, size_t acc_bytes) {
  return pattern != PATTERN_FOR && acc_bytes > (pattern == PATTERN_SCAN ? 64 : NARROW_BYTES);
}

// As many as fit 8 KiB of a GPU's shared memory.
int virtual_lanes(size_t acc_bytes) { return (int)min64(power_of_two_below(8192 / (int64_t)acc_bytes), LANES); }

int64_t reduction_chunk_items(int64_t count) {
  const int64_t usual = min64(power_of_two_below(count >> 17), 128);
  const int64_t fewest = divide_up(count, (int64_t)LANES * MAX_CHUNKS);
  return LANES * max64(usual, fewest);
}

// Odd, so that a GPU's threads meet different banks of shared memory; and few enough for a tile to fit 48 KiB.
int scan_lane_items(size_t acc_bytes) {
  static const struct {
    size_t most_bytes;
    int items;
  } rows[] = {{4, 43}, {8, 23}, {16, 11}, {24, 7}, {32, 5}, {48, 3}};
  for (int n = 0; n < COUNT_OF(rows); n++)
    if (acc_bytes <= rows[n].most_bytes) return rows[n].items;
  return 1;
}

// Enough items in each to repay its accumulator, but 4 MiB of accumulators anyway, since items may be heavy.
int64_t wide_runs(pattern pattern, int64_t count, int64_t acc_bytes) {
  const int64_t wanted = max64(count / (16 * acc_bytes), (4 << 20) / acc_bytes);
  const int64_t most = pattern == PATTERN_SCAN ? MAX_WIDE_SCAN_RUNS : MAX_CHUNKS;
  return clamp64(wanted, 1, min64(most, MAX_WIDE_PARTIAL_BYTES / acc_bytes));
}

// With a wide accumulator, each member keeps a partial result of its own.
int64_t league_runs(int64_t acc_bytes, int team_size) {
  if (!is_wide(PATTERN_REDUCE, acc_bytes)) return MAX_CHUNKS;
  return min64(MAX_CHUNKS, MAX_WIDE_PARTIAL_BYTES / acc_bytes) / team_size;
}
