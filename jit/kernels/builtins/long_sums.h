// Exact sums of floating-point numbers, as integers. The engine includes this too.
//
// Every finite double is a multiple of 2^-1074. A bit's *position* counts up from there, so that position p is worth
// 2^(p - 1074). All the arithmetic is on integers, which no maths mode and no order of terms can change.

#ifdef KPL_ON_GPU
#define KPL_SUMS_INLINE KPL_INLINE
#else
#define KPL_SUMS_INLINE static inline
#endif
#if defined(KPL_ON_GPU) && KPL_ON_GPU
#define KPL_ZEROS_ABOVE(word) __clzll((long long)(word))
#else
#define KPL_ZEROS_ABOVE(word) __builtin_clzll(word)
#endif

// ---- From floating point, and back. `bytes` is 8, 4 or 2: a double, a float or a half ----

typedef struct kpl_term {
  uint64_t mantissa;
  int position; // of the mantissa's lowest bit
  bool is_negative, is_finite;
} kpl_term;

KPL_SUMS_INLINE int kpl_fraction_bits(int bytes) { return bytes == 8 ? 52 : bytes == 4 ? 23 : 10; }
// The exponent field of an infinity or a NaN.
KPL_SUMS_INLINE int kpl_top_exponent(int bytes) { return bytes == 8 ? 2047 : bytes == 4 ? 255 : 31; }
KPL_SUMS_INLINE int kpl_least_position(int bytes) { return bytes == 8 ? 0 : 1074 - (bytes == 4 ? 149 : 24); }

KPL_SUMS_INLINE kpl_term kpl_take_apart(uint64_t bits, int bytes) {
  const uint64_t one = (uint64_t)1 << kpl_fraction_bits(bytes);
  const int exponent = (int)(bits >> kpl_fraction_bits(bytes)) & kpl_top_exponent(bytes);
  const kpl_term term = {(bits & (one - 1)) | (exponent ? one : 0),
                         kpl_least_position(bytes) + (exponent ? exponent - 1 : 0), bits >> (8 * bytes - 1) != 0,
                         exponent != kpl_top_exponent(bytes)};
  return term;
}

// The bits of the number nearest to an integer in two's complement, whose lowest bit is at `position`. A tie goes to
// the even one, and an integer of 0 gives +0.
KPL_SUMS_INLINE uint64_t kpl_round_words(const uint64_t *words, int count, int position, int bytes) {
  const uint64_t sign = words[count - 1] >> 63;
  uint64_t high = 0, low = 0, rest = 0; // the magnitude's highest word, the next, and all the others together
  uint64_t carry = sign, previous = 0, earlier = 0;
  int top = 0;
  for (int n = 0; n < count; n++) {
    const uint64_t word = (words[n] ^ -sign) + carry;
    carry &= !word;
    if (word) high = word, low = previous, rest = earlier, top = n;
    earlier |= previous;
    previous = word;
  }
  if (!high) return 0;

  const int zeros = KPL_ZEROS_ABOVE(high), fraction = kpl_fraction_bits(bytes);
  const uint64_t leading = high << zeros | low >> 1 >> (63 - zeros) | ((low << zeros | rest) != 0);
  const int above_least = position + 64 * top + 63 - zeros - fraction - kpl_least_position(bytes);
  const int dropped = 63 - fraction + (above_least < 0 ? -above_least : 0);
  const uint64_t half = (uint64_t)1 << 63, infinity = (uint64_t)kpl_top_exponent(bytes) << fraction;
  uint64_t bits = 0;
  if (dropped <= 64) {
    const uint64_t kept = leading >> 1 >> (dropped - 1), lost = leading << (64 - dropped);
    bits = ((uint64_t)(above_least < 0 ? 0 : above_least) << fraction) + kept + ((lost | (kept & 1)) > half);
  }
  return sign << (8 * bytes - 1) | (bits < infinity ? bits : infinity);
}

// ---- Integers of 128 bits, in two's complement ----

typedef struct kpl_word_pair {
  uint64_t low, high;
} kpl_word_pair;

// `shift` is 0 to 63.
KPL_SUMS_INLINE kpl_word_pair kpl_shifted(kpl_term term, int shift) {
  const int64_t flip = -(int64_t)term.is_negative, whole = ((int64_t)term.mantissa ^ flip) - flip; // with no branch
  const kpl_word_pair pair = {(uint64_t)whole << shift, (uint64_t)(whole >> 1 >> (63 - shift))};
  return pair;
}

KPL_SUMS_INLINE void kpl_add_pair(kpl_word_pair *sum, kpl_word_pair x) {
  sum->low += x.low;
  sum->high += x.high + (sum->low < x.low);
}

// ---- Long sums ----

// Two integers, each with room for 2^77 of the largest doubles. Since they only grow, a carry seldom goes far. A
// further word of each is not 0 if there was an infinity of its sign, and a NaN counts as one of both.
enum { KPL_LONG_WORDS = 34 };
typedef struct kpl_long_sum {
  uint64_t by_sign[2][KPL_LONG_WORDS + 1]; // the positive terms, and then the negative ones
} kpl_long_sum;

// For a double that is not finite. Threads may do this at once.
KPL_SUMS_INLINE void kpl_add_infinite(kpl_long_sum *sum, kpl_term term) {
  const bool is_nan = term.mantissa << 12 != 0;
  sum->by_sign[term.is_negative][KPL_LONG_WORDS] = 1;
  if (is_nan) sum->by_sign[!term.is_negative][KPL_LONG_WORDS] = 1;
}

KPL_SUMS_INLINE void kpl_join_long_sums(kpl_long_sum *sum, const kpl_long_sum *other) {
  for (int sign = 0; sign < 2; sign++) {
    uint64_t carry = 0;
    for (int n = 0; n <= KPL_LONG_WORDS; n++) {
      const uint64_t x = other->by_sign[sign][n] + carry;
      sum->by_sign[sign][n] += x;
      carry = (x < carry) | (sum->by_sign[sign][n] < x);
    }
  }
}

// Stores a double or a float.
KPL_SUMS_INLINE void kpl_round_long_sum(const kpl_long_sum *sum, void *result, int bytes) {
  const uint64_t *plus = sum->by_sign[0], *minus = sum->by_sign[1];
  uint64_t difference[KPL_LONG_WORDS], borrow = 0;
  for (int n = 0; n < KPL_LONG_WORDS; n++) {
    difference[n] = plus[n] - minus[n] - borrow;
    borrow = (plus[n] < minus[n]) | ((plus[n] == minus[n]) & borrow);
  }
  uint64_t bits = kpl_round_words(difference, KPL_LONG_WORDS, 0, bytes);
  const uint64_t infinity = (uint64_t)kpl_top_exponent(bytes) << kpl_fraction_bits(bytes);
  if (minus[KPL_LONG_WORDS]) bits = infinity | (uint64_t)1 << (8 * bytes - 1);
  if (plus[KPL_LONG_WORDS]) bits = infinity | (uint64_t)(minus[KPL_LONG_WORDS] != 0) << (kpl_fraction_bits(bytes) - 1);
  if (bytes == 8)
    *(uint64_t *)result = bits;
  else
    *(uint32_t *)result = (uint32_t)bits;
}
