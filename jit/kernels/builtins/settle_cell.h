// For the engine's own kernel, which ends a scatter with `max`.
// provides: kpl_settle_cell
// needs: builtins/long_sums.h

// The bits of old + sum, rounded once. The sum is not 0, and its lowest bit is at the position `unit`.
KPL_INLINE uint64_t kpl_settle_cell(uint64_t old, int bytes, uint64_t low, uint64_t high, int unit) {
  // The sum takes the third and the fourth word. Below the first only an old value's sign matters, and beside one that
  // is beyond them all, the sum does not.
  enum { WORDS = 5, BELOW = 128, BEYOND = 258 };
  const kpl_term term = kpl_take_apart(old, bytes);
  const int offset = term.position - unit + BELOW, at = offset < 0 || !term.mantissa ? 0 : offset;
  if (!term.is_finite || at >= BEYOND) return old;
  const kpl_word_pair part = kpl_shifted(term, at % 64);
  uint64_t words[WORDS] = {0, 0, low, high, -(high >> 63)}, carry = 0;
  KPL_UNROLL
  for (int n = 0; n < WORDS; n++) {
    const int above = n - at / 64;
    const uint64_t x = (above < 0 ? 0 : above == 0 ? part.low : above == 1 ? part.high : -(part.high >> 63)) + carry;
    words[n] += x;
    carry = (x < carry) | (words[n] < x);
  }
  return kpl_round_words(words, WORDS, unit - BELOW, bytes);
}
