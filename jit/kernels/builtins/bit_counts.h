// Counts of the bits of an integer, within the width of its own type.
// provides: kpl_popcount kpl_clz kpl_ctz

#define KPL_BIT_COUNT_WORDS "kpl_popcount, kpl_clz and kpl_ctz take an integer"

// `x` is 0 above its `width`.
#if KPL_ON_GPU
KPL_INLINE int kpl_ones(uint64_t x, int width) { return width <= 32 ? __popc((unsigned)x) : __popcll(x); }
KPL_INLINE int kpl_leading_zeros(uint64_t x, int width) {
  return width <= 32 ? __clz((int)x) - (32 - width) : __clzll((long long)x);
}
KPL_INLINE int kpl_trailing_zeros(uint64_t x, int width) {
  return !x ? width : (width <= 32 ? __ffs((int)x) : __ffsll((long long)x)) - 1;
}

template <int (*count)(uint64_t, int), class T> KPL_INLINE int kpl_count_bits(T x) {
  static_assert(!kpl_is_real<T> && !kpl_is_complex<T>, KPL_BIT_COUNT_WORDS);
  return count((uint64_t)x & UINT64_MAX >> (64 - 8 * sizeof x), 8 * sizeof x);
}
#define KPL_COUNT_BITS(count, x) kpl_count_bits<count>(x)

#else
KPL_INLINE int kpl_ones(uint64_t x, int width) {
  return width <= 32 ? __builtin_popcount((unsigned)x) : __builtin_popcountll(x);
}
KPL_INLINE int kpl_leading_zeros(uint64_t x, int width) { return x ? __builtin_clzll(x) - (64 - width) : width; }
KPL_INLINE int kpl_trailing_zeros(uint64_t x, int width) { return x ? __builtin_ctzll(x) : width; }

#define KPL_COUNT_BITS(count, x)                                                                                       \
  ({                                                                                                                   \
    const auto kpl_counted = ((void)0, (x));                                                                           \
    static_assert(_Generic(kpl_counted, KPL_IF_COMPLEX(0), default : !KPL_IS_REAL(kpl_counted)), KPL_BIT_COUNT_WORDS); \
    count((uint64_t)kpl_counted &UINT64_MAX >> (64 - 8 * sizeof kpl_counted), 8 * sizeof kpl_counted);                 \
  })
#endif

#define kpl_popcount(x) KPL_COUNT_BITS(kpl_ones, x)
#define kpl_clz(x) KPL_COUNT_BITS(kpl_leading_zeros, x)
#define kpl_ctz(x) KPL_COUNT_BITS(kpl_trailing_zeros, x)
