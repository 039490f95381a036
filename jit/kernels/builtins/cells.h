// Additions to a cell of a scatter with `max`, which is an integer of 128 bits. No machine adds that atomically, so it
// goes a word at a time, with the carry. The cell is right once every addition has ended.
// needs: builtins/cell_words.h builtins/long_sums.h

KPL_INLINE void kpl_add_to_cell_PLAINLY(kpl_word_pair *cell, kpl_word_pair x) { kpl_add_pair(cell, x); }

#ifdef kpl_lanes_here
// What counts is the number of requests to the L2 cache, and an instruction's additions to one cell are one request. So
// two lanes take their cells in turn: the owner adds the low word while its partner adds the high one. A lane with no
// partner does both. The high word cannot wait for the carry, so it brings a guess, which is mended if it was wrong.
KPL_INLINE void kpl_add_to_cell_ATOMICALLY(kpl_word_pair *cell, kpl_word_pair x) {
  enum { APART = 2 }; // so that lanes with neighbouring cells share a request too
  const kpl_mask here = kpl_lanes_here();
  const int lane = KPL_THREAD % 32, partner = here >> (lane ^ APART) & 1 ? lane ^ APART : lane;
  const uint64_t guess = x.low >> 63, high = __shfl_sync(here, x.high + guess, partner);
  uint64_t *const high_word = (uint64_t *)__shfl_sync(here, (uint64_t)&cell->high, partner);
  uint64_t old[2] = {0, 0};
  const bool is_second = lane & APART;
  KPL_UNROLL
  for (int turn = 0; turn < 2; turn++) {
    const bool is_own = turn == is_second;
    if (is_own ? x.low : high) old[turn] = kpl_add_to_word(is_own ? &cell->low : high_word, is_own ? x.low : high);
  }
  const uint64_t carry = (is_second ? old[1] : old[0]) + x.low < x.low;
  if (carry != guess) kpl_add_to_word_unseen(&cell->high, carry - guess);
}
#else
KPL_INLINE void kpl_add_to_cell_ATOMICALLY(kpl_word_pair *cell, kpl_word_pair x) {
  if (x.low) x.high += kpl_add_to_word(&cell->low, x.low) + x.low < x.low;
  if (x.high) kpl_add_to_word_unseen(&cell->high, x.high);
}
#endif

#if KPL_ON_GPU
// Shared memory adds only 32 bits in one step.
KPL_INLINE void kpl_add_to_cell_IN_BLOCK(kpl_word_pair *cell, kpl_word_pair x) {
  unsigned carry = 0;
  KPL_UNROLL
  for (int n = 0; n < 4; n++) {
    const unsigned digit = (unsigned)((n < 2 ? x.low : x.high) >> n % 2 * 32) + carry;
    carry = digit ? KPL_FETCH(add, (unsigned *)cell + n, digit) + digit < digit : carry;
  }
}
#endif
