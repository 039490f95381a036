// Exact sums on a CPU. Each thread has long sums of its own.
// needs: skeletons/exact_sums.h

KPL_INLINE void kpl_add_at(uint64_t *words, unsigned position, uint64_t magnitude) {
  uint64_t *word = words + position / 64;
  const uint64_t low = magnitude << position % 64;
  const uint64_t high = (magnitude >> 1 >> (63 - position % 64)) + __builtin_add_overflow(word[0], low, &word[0]);
  if (__builtin_expect(__builtin_add_overflow(word[1], high, &word[1]), 0))
    for (word += 2; !++*word;) word++;
}

KPL_INLINE void kpl_add_term(void *sums, int number, double x) {
  kpl_long_sum *const sum = (kpl_long_sum *)sums + number;
  const kpl_term term = kpl_take_apart(KPL_BIT_CAST(uint64_t, x), 8);
  if (__builtin_expect(!term.is_finite, 0)) return kpl_add_infinite(sum, term);
  kpl_add_at(sum->by_sign[term.is_negative], term.position, term.mantissa);
}

#if KPL_HELD_TERMS
// These take a row of terms as vectors of their bits. Compilers make poor work of such loops if left to themselves.
enum { KPL_WIDTH = sizeof(kpl_vector) / 8, KPL_SPAN = 55 };
typedef kpl_vector kpl_terms __attribute__((aligned(8)));
typedef int32_t kpl_halves __attribute__((vector_size(sizeof(kpl_vector))));
#define KPL_EXPONENTS(bits) ((bits) << 1 >> 53)
#define KPL_MANTISSAS(bits, are_normal) (((bits) & ((1ul << 52) - 1)) | ((are_normal)&1ul << 52))

KPL_INLINE void kpl_add_signed(kpl_long_sum *sum, unsigned position, int64_t x) {
  kpl_add_at(sum->by_sign[x < 0], position, __builtin_labs(x));
}

// The least and the greatest exponent field, zeros aside. The least may be 1 too low.
KPL_INLINE void kpl_find_exponents(const kpl_terms *terms, int vectors, int *least, int *most) {
  kpl_halves low = (kpl_halves){0} + INT32_MAX, high = {0}; // the upper half of each word counts
  for (int n = 0; n < vectors; n++) {
    const kpl_halves size = (kpl_halves)(terms[n] & INT64_MAX), below = (kpl_halves)((terms[n] - 1) & INT64_MAX);
    low ^= (low ^ below) & (below < low);
    high ^= (high ^ size) & (size > high);
  }
  *least = 2047, *most = 0;
  for (int k = 1; k < 2 * KPL_WIDTH; k += 2) {
    if (low[k] >> 20 < *least) *least = low[k] >> 20;
    if (high[k] >> 20 > *most) *most = high[k] >> 20;
  }
}

// For normal numbers whose exponents are at most KPL_SPAN above the least, and zeros. Each is cut in two at one
// position, and 256 such parts fit a word.
KPL_INLINE void kpl_add_close_terms(kpl_long_sum *sum, const kpl_terms *terms, int vectors, uint64_t least) {
  kpl_vector parts[2] = {{0}}, flips = {0};
  for (int n = 0; n < vectors; n++) {
    const kpl_vector exponents = KPL_EXPONENTS(terms[n]), flip = -(terms[n] >> 63), shifts = (exponents - least) & 63;
    const kpl_vector mantissas = KPL_MANTISSAS(terms[n], (kpl_vector)(exponents != 0));
    parts[0] += (mantissas << shifts & ((1ul << KPL_SPAN) - 1)) ^ flip;
    parts[1] += (mantissas << (63 - KPL_SPAN) >> (shifts ^ 63)) ^ flip;
    flips += flip;
  }
  for (int part = 0; part < 2; part++) {
    int64_t total = 0;
    for (int k = 0; k < KPL_WIDTH; k++) total += parts[part][k] - flips[k];
    kpl_add_signed(sum, least - 1 + part * KPL_SPAN, total);
  }
}

// For any finite terms. Each is cut in two at a multiple of 32 positions, and goes to the pair of bins for that.
KPL_INLINE void kpl_add_spread_terms(kpl_long_sum *sum, const kpl_terms *terms, int vectors, int least, int most) {
  kpl_vector places[KPL_LANES / KPL_WIDTH], lows[KPL_LANES / KPL_WIDTH], highs[KPL_LANES / KPL_WIDTH];
  for (int n = 0; n < vectors; n++) {
    const kpl_vector exponents = KPL_EXPONENTS(terms[n]), are_normal = (kpl_vector)(exponents != 0);
    const kpl_vector flip = -(terms[n] >> 63);
    const kpl_vector mantissas = KPL_MANTISSAS(terms[n], are_normal), positions = exponents + are_normal;
    places[n] = positions / 32;
    lows[n] = ((mantissas << (positions & 31) & UINT32_MAX) ^ flip) - flip;
    highs[n] = (mantissas >> (32 - (positions & 31)) ^ flip) - flip;
  }
  int64_t bins[2][64] = {{0}};
#pragma GCC unroll 4
  for (int n = 0; n < vectors * KPL_WIDTH; n++) {
    const uint64_t place = ((uint64_t *)places)[n];
    bins[0][place] += ((int64_t *)lows)[n];
    bins[1][place] += ((int64_t *)highs)[n];
  }
  for (int place = (least - 1) / 32; place <= (most - 1) / 32 + 1; place++)
    kpl_add_signed(sum, 32 * place, (place < 64 ? bins[0][place] : 0) + (place ? bins[1][place - 1] : 0));
}

static __attribute__((noinline)) void kpl_add_row(kpl_long_sum *sum, double *row, int count) {
  for (; count % KPL_WIDTH; count++) ((uint64_t *)row)[count] = 0;
  int least, most;
  kpl_find_exponents((kpl_terms *)row, count / KPL_WIDTH, &least, &most);
  if (most == 2047)
    for (int n = 0; n < count; n++) kpl_add_term(sum, 0, row[n]);
  else if (least > 0 && most - least <= KPL_SPAN)
    kpl_add_close_terms(sum, (kpl_terms *)row, count / KPL_WIDTH, least);
  else
    kpl_add_spread_terms(sum, (kpl_terms *)row, count / KPL_WIDTH, least, most);
}

KPL_INLINE void kpl_add_held_terms(void *sums, double *terms, int count) {
#define KPL_ADD_ROW(row, sum) kpl_add_row((kpl_long_sum *)sums + sum, terms + row * KPL_LANES, count);
  KPL_ROWS_OF_TERMS(KPL_ADD_ROW)
}
#endif

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE);
KPL_INLINE void kpl_run_with_sums(KPL_CONTEXT KPL_SHARE) {
  kpl_sums = (kpl_long_sum *)kpl_sums + worker * KPL_SUMS;
  kpl_run(KPL_PASS, begin, end, worker);
}
