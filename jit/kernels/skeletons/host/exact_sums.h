// Exact sums on a CPU. Each thread has long sums of its own.
// needs: skeletons/exact_sums.h

KPL_INLINE void kpl_add_at(uint64_t *words, unsigned position, uint64_t magnitude) {
  uint64_t *word = words + position / 64;
  const uint64_t low = magnitude << position % 64;
  const uint64_t high = (magnitude >> 1 >> (63 - position % 64)) + __builtin_add_overflow(word[0], low, &word[0]);
  if (__builtin_expect(__builtin_add_overflow(word[1], high, &word[1]), 0))
    for (word += 2; !++*word;) word++;
}

KPL_COLD void kpl_add_infinite(kpl_long_sum *sum, uint64_t bits) {
  const kpl_term term = kpl_take_apart(bits, 8);
  sum->by_sign[term.is_negative][KPL_LONG_WORDS] = 1;
  if (kpl_is_nan_term(term)) sum->by_sign[!term.is_negative][KPL_LONG_WORDS] = 1;
}

KPL_INLINE void kpl_add_bits(kpl_long_sum *sum, uint64_t bits) {
  const kpl_term term = kpl_take_apart(bits, 8);
  if (__builtin_expect(term.is_finite, 1))
    kpl_add_at(sum->by_sign[term.is_negative], term.position, term.mantissa);
  else
    kpl_add_infinite(sum, bits);
}

KPL_INLINE void kpl_add_term(void *sums, int sum, double x) {
  kpl_add_bits((kpl_long_sum *)sums + sum, KPL_BIT_CAST(uint64_t, x));
}

#if KPL_HELD_TERMS
KPL_INLINE void kpl_add_signed_at(kpl_long_sum *sum, unsigned position, int64_t x) {
  kpl_add_at(sum->by_sign[x < 0], position, x < 0 ? -x : x);
}

// Mostly a row's terms are normal numbers or zeros, of which none is 2^SPAN times another. Each is then cut in two at
// one position, and vectors add up the parts: 256 of them fit a word.
static __attribute__((noinline)) void kpl_add_row(kpl_long_sum *sum, const uint64_t *terms, int count) {
  enum { SPAN = 55 };
  uint32_t most = 0, least = UINT32_MAX; // of the upper halves without their signs. The second is of numbers, less 1
  for (int n = 0; n < count; n++) {
    const uint32_t upper = (terms[n] << 1) >> 32, below = ((terms[n] << 1) - 1) >> 32;
    most = upper > most ? upper : most;
    least = below < least ? below : least;
  }
  const int64_t highest = most >> 21, lowest = least >> 21; // exponent fields
  if (highest == 2047 || lowest == 0 || highest - lowest > SPAN) {
    for (int n = 0; n < count; n++) kpl_add_bits(sum, terms[n]);
    return;
  }
  int64_t low = 0, high = 0, negatives = 0;
  for (int n = 0; n < count; n++) {
    const int64_t exponent = (terms[n] << 1) >> 53, flip = -(int64_t)(terms[n] >> 63), shift = (exponent - lowest) & 63;
    const uint64_t mantissa = exponent ? (terms[n] & ((1ul << 52) - 1)) | 1ul << 52 : 0;
    low += (mantissa << shift & ((1ul << SPAN) - 1)) ^ flip;
    high += mantissa >> ((SPAN - shift) & 63) ^ flip;
    negatives -= flip;
  }
  kpl_add_signed_at(sum, lowest - 1, low + negatives);
  kpl_add_signed_at(sum, lowest - 1 + SPAN, high + negatives);
}

KPL_INLINE void kpl_add_held_terms(void *sums, const double *terms, int count) {
#define KPL_ADD_ROW(row, sum) kpl_add_row((kpl_long_sum *)sums + sum, (const uint64_t *)terms + row * KPL_LANES, count);
  KPL_ROWS_OF_TERMS(KPL_ADD_ROW)
}
#endif

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE);
KPL_INLINE void kpl_run_with_sums(KPL_CONTEXT KPL_SHARE) {
  kpl_sums = (kpl_long_sum *)kpl_sums + worker * KPL_SUMS;
  kpl_run(KPL_PASS, begin, end, worker);
}
