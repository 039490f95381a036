// The body of a GPU's radix pass, for one tile: it reads and writes each key once. The tile is sorted in scratch
// memory, and thread d finds where digit d goes by looking back at the earlier tiles.
//
// states(0) hands out the tiles in order, so a tile waits only for tiles that are running. From states(256) on there is
// a word for each tile and digit: 4 × its own count + 1, or 4 × the count so far + 2. `starts` has two halves, which
// the launches of one pass read and write in turn.
//
// Values follow their keys through the scratch memory of `bins`, once that is free. Of a large value only its origin
// does: its place in the unsorted tile.
typedef kpl_typeof(kpl_from) key_type;
const int passes = sizeof(key_type), groups = KPL_TEAM_SIZE / 32, tile_size = KPL_TEAM_SIZE * items;
const int me = (int)team_rank, lane = kpl_lane();
// Each group of 32 lanes has a count, and later a next place, for each digit; and, unless it votes, a set of lanes.
uint32_t *const places = &bins(me / 32 * 256), *const lanes = places + groups * 256;

if (me == 0) bases(256) = kpl_atomic_add(&states(0), 1);
KPL_UNROLL
for (int d = lane; d < 256; d += 32) {
  places[d] = 0;
  if (votes < 4) lanes[d] = 0;
}
kpl_team_barrier();
const int tile = (int)bases(256), mine = me / 32 * 32 * items + lane;
const int64_t first = (first_tile + tile) * tile_size;
const int count = (int)kpl_min(kpl_n - first, (int64_t)tile_size);

// The padding of the last tile sorts to its end, and is not written.
key_type keys[items];
KPL_UNROLL
for (int k = 0; k < items; k++)
  keys[k] = 32 * k < count - mine ? kpl_from(first + mine + 32 * k) : kpl_sort_last_key(key_type);
// `shift` is 8 * pass. A compiler that knew it would keep these digits for later, and run out of registers.
KPL_UNROLL
for (int k = 0; k < items; k++) kpl_atomic_add(&places[kpl_sort_digit(keys[k], 8 * pass)], 1);
kpl_team_barrier();

// Later tiles hear of the counts before the slow part starts.
volatile uint32_t *const state = &states(256 + 256 * tile + me % 256);
uint32_t total = 0;
if (me < 256) {
  KPL_UNROLL
  for (int group = 0; group < groups; group++) total += bins(256 * group + me);
  *state = 4 * total + 1;
}
const uint32_t start = kpl_team_scan(total);
if (me < 256) {
  uint32_t place = start;
  KPL_UNROLL
  for (int group = 0; group < groups; group++) {
    const uint32_t in_group = bins(256 * group + me);
    bins(256 * group + me) = place;
    place += in_group;
  }
}
kpl_team_barrier();

uint32_t moves[(items + 1) / 2] = {}; // where each key has gone, two to a register
if (pass == 0 && !kpl_pairs && !kpl_floating && count == tile_size) {
  // There is no order to keep yet, since equal integers cannot be told apart.
  KPL_UNROLL
  for (int k = 0; k < items; k++) sorted(kpl_atomic_add(&places[kpl_sort_digit(keys[k], 0)], 1)) = keys[k];
} else {
  KPL_UNROLL
  for (int k = 0; k < items; k++) {
    const uint32_t digit = kpl_sort_digit(keys[k], shift);
    uint32_t peers = ~0u; // the lanes with the same digit
    if (k % 4 < votes) {
      KPL_UNROLL
      for (int bit = 0; bit < 8; bit++) {
        const int32_t on_top = (int32_t)(digit << (31 - bit));
        peers &= ~(kpl_ballot(on_top < 0) ^ (uint32_t)(on_top >> 31));
      }
    } else {
      kpl_atomic_or(&lanes[digit], 1u << lane);
      kpl_group_sync();
      peers = lanes[digit];
    }
    const uint32_t place = places[digit] + kpl_popcount(peers & ((1u << lane) - 1));
    kpl_group_sync();
    if (peers >> lane == 1) {
      places[digit] = place + 1;
      if (k % 4 >= votes) lanes[digit] = 0;
    }
    kpl_group_sync();
    sorted(place) = keys[k];
    if (kpl_pairs) moves[k / 2] |= place << k % 2 * 16;
  }
}

if (me < 256) {
  uint32_t before = 0;
  for (int back = 1; back <= tile;) {
    uint32_t words[look_back];
    KPL_UNROLL
    for (int k = 0; k < look_back; k++) words[k] = back + k <= tile ? state[-256 * (back + k)] : 2;
    KPL_UNROLL
    for (int k = 0; k < look_back; k++) {
      if (words[k] == 0) {
        kpl_pause();
        break;
      }
      before += words[k] / 4;
      back = words[k] & 2 ? tile + 1 : back + 1;
      if (words[k] & 2) break;
    }
  }
  *state = 4 * (before + total) + 2;
  const int64_t base = starts(256 * (turn * passes + pass) + me) + before;
  if (tile == league_size - 1) starts(256 * ((1 - turn) * passes + pass) + me) = base + total;
  bases(me) = base - start;
}
// Not sooner: the look back would wait behind these loads, and every later tile with it.
typedef kpl_typeof(kpl_values_from) value_type;
value_type values[stages_values ? items : 1];
KPL_UNROLL
for (int k = 0; k < items && stages_values; k++)
  if (32 * k < count - mine) values[k] = kpl_values_from(first + mine + 32 * k);
kpl_team_barrier();

value_type *const sorted_values = (value_type *)&bins(0);
uint16_t *const origins = (uint16_t *)&bins(0);
if (kpl_pairs) {
  KPL_UNROLL
  for (int k = 0; k < items; k++) {
    const uint32_t place = moves[k / 2] >> k % 2 * 16 & 0xffff;
    if (stages_values)
      sorted_values[place] = values[stages_values ? k : 0];
    else
      origins[place] = (uint16_t)(mine + 32 * k);
  }
  kpl_team_barrier();
}

#define WRITE_OUT(place)                                                \
  do {                                                                  \
    const key_type key = sorted(place);                                 \
    const int64_t target = bases(kpl_sort_digit(key, shift)) + (place); \
    kpl_to(target) = key;                                               \
    if (stages_values)                                                  \
      kpl_values_to(target) = sorted_values[place];                     \
    else if (kpl_pairs)                                                 \
      kpl_values_to(target) = kpl_values_from(first + origins[place]);  \
  } while (false)
if (count == tile_size) {
  KPL_UNROLL
  for (int k = 0; k < items; k++) WRITE_OUT(me + k * KPL_TEAM_SIZE);
} else {
  KPL_NO_UNROLL
  for (int place = me; place < count; place += KPL_TEAM_SIZE) WRITE_OUT(place);
}
