// Takes the whole quarter turns out of a huge angle, by Payne and Hanek's method. The angle is a whole number times a
// power of two. So the early bits of 2 / pi add only whole turns to their product, and the next 192 are enough.
// needs: maths/basis.h

#if KPL_ON_GPU
#define KPL_HIGH_PRODUCT(a, b) ((uint64_t)::__umul64hi(a, b))
#else
#define KPL_HIGH_PRODUCT(a, b) ((uint64_t)((unsigned __int128)(a) * (b) >> 64))
#endif

// The angle is quarters + (hi + lo) 2^-64 quarter turns, less whole turns.
typedef struct kpl_turns {
  double hi, lo;
  unsigned quarters;
} kpl_turns;

// For an angle of at least 1.
KPL_INLINE kpl_turns kpl_turns_of(double angle) {
  static const uint64_t words[] = {KPL_TWO_OVER_PI_WORDS};
  const uint64_t bits = KPL_RECAST(double, uint64_t, angle), whole = (bits << 12 >> 12) | (uint64_t)1 << 52;
  const unsigned first = (unsigned)(bits >> 52) - 1013, shift = first % 64;
  const uint64_t *const at = words + first / 64;
  const uint64_t high = at[0] << shift | at[1] >> 1 >> (63 - shift);
  const uint64_t middle = at[1] << shift | at[2] >> 1 >> (63 - shift);
  const uint64_t low = at[2] << shift | at[3] >> 1 >> (63 - shift);
  const uint64_t part = whole * middle, bottom = part + KPL_HIGH_PRODUCT(whole, low);
  const uint64_t top = whole * high + KPL_HIGH_PRODUCT(whole, middle) + (bottom < part);

  // The top two bits count quarters. The rest, as a signed number, fit three doubles exactly.
  const double a = (double)(int64_t)(top >> 9 << 11);
  const double b = (double)(int64_t)((top & 0x1ff) << 44 | bottom >> 20) * 0x1p-42;
  const double c = (double)(int64_t)(bottom & 0xfffff) * 0x1p-62;
  const double hi = KPL_PRIMITIVE_double(fma)(a, 1.0, b), rest = KPL_PRIMITIVE_double(fma)(hi, -1.0, a);
  const kpl_turns turns = {hi, KPL_PRIMITIVE_double(fma)(rest, 1.0, b) + c, (unsigned)(((top >> 61) + 1) >> 1)};
  return turns;
}

// A loop with a branch to a call cannot be vectorised. So gcc is given a function that it always calls, once for each
// vector, and that tests the lanes one by one.
#if !KPL_ON_GPU && !defined(__clang__) && defined(__OPTIMIZE__) && (defined(__AVX2__) || defined(__aarch64__))
#define KPL_LANE_BY_LANE static __attribute__((simd("notinbranch"), const, noinline, unused))
#else
#define KPL_LANE_BY_LANE KPL_INLINE
#endif
// A build with no optimiser compiles even the unused functions, unless they are inline.
#if KPL_ON_GPU || defined(__OPTIMIZE__)
#define KPL_FAR KPL_COLD
#else
#define KPL_FAR static inline
#endif
