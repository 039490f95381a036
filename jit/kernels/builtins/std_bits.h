// The GPU vendors' intrinsics on integers, and on the bits of floating-point numbers.
// provides: kpl_std___ldg kpl_std___popc kpl_std___popcll kpl_std___clz kpl_std___clzll kpl_std___ffs kpl_std___ffsll
// provides: kpl_std___brev kpl_std___brevll kpl_std___byte_perm kpl_std___funnelshift_l kpl_std___funnelshift_lc
// provides: kpl_std___funnelshift_r kpl_std___funnelshift_rc kpl_std___mulhi kpl_std___umulhi kpl_std___mul64hi
// provides: kpl_std___umul64hi kpl_std___mul24 kpl_std___umul24 kpl_std___hadd kpl_std___rhadd kpl_std___uhadd
// provides: kpl_std___urhadd kpl_std___sad kpl_std___usad kpl_std___float_as_int kpl_std___float_as_uint
// provides: kpl_std___int_as_float kpl_std___uint_as_float kpl_std___double_as_longlong kpl_std___longlong_as_double
// provides: kpl_std___double2hiint kpl_std___double2loint kpl_std___hiloint2double
// needs: builtins/std_define.h

#if !KPL_HAS_CUDA_LIBRARY
KPL_INLINE uint64_t kpl_reverse_bits(uint64_t x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(x);
}

// Each hexadecimal digit of the selector picks one of the eight bytes.
KPL_INLINE unsigned kpl_pick_bytes(uint64_t bytes, unsigned selector) {
  unsigned picked = 0;
  for (int n = 0; n < 4; n++) picked |= (unsigned)(bytes >> 8 * (selector >> 4 * n & 7) & 255) << 8 * n;
  return picked;
}

KPL_INLINE uint64_t kpl_join_words(unsigned high, unsigned low) { return (uint64_t)high << 32 | low; }
KPL_INLINE int64_t kpl_low_24_signed(unsigned x) { return (int)(x << 8) >> 8; }
#endif

// Counts and places of bits.
KPL_CUDA_INTRINSIC(int, __popc, (unsigned x), (x), __builtin_popcount(x));
KPL_CUDA_INTRINSIC(int, __popcll, (unsigned long long x), (x), __builtin_popcountll(x));
KPL_CUDA_INTRINSIC(int, __clz, (int x), (x), x ? __builtin_clz(x) : 32);
KPL_CUDA_INTRINSIC(int, __clzll, (long long x), (x), x ? __builtin_clzll(x) : 64);
KPL_CUDA_INTRINSIC(int, __ffs, (int x), (x), __builtin_ffs(x));
KPL_CUDA_INTRINSIC(int, __ffsll, (long long x), (x), __builtin_ffsll(x));

// Bits in another order.
KPL_CUDA_INTRINSIC(unsigned, __brev, (unsigned x), (x), kpl_reverse_bits(x) >> 32);
KPL_CUDA_INTRINSIC(unsigned long long, __brevll, (unsigned long long x), (x), kpl_reverse_bits(x));
KPL_CUDA_INTRINSIC(unsigned, __byte_perm, (unsigned x, unsigned y, unsigned selector), (x, y, selector),
                   kpl_pick_bytes(kpl_join_words(y, x), selector));
KPL_CUDA_INTRINSIC(unsigned, __funnelshift_l, (unsigned low, unsigned high, unsigned by), (low, high, by),
                   kpl_join_words(high, low) << by % 32 >> 32);
KPL_CUDA_INTRINSIC(unsigned, __funnelshift_lc, (unsigned low, unsigned high, unsigned by), (low, high, by),
                   kpl_join_words(high, low) << (by < 32 ? by : 32) >> 32);
KPL_CUDA_INTRINSIC(unsigned, __funnelshift_r, (unsigned low, unsigned high, unsigned by), (low, high, by),
                   kpl_join_words(high, low) >> by % 32);
KPL_CUDA_INTRINSIC(unsigned, __funnelshift_rc, (unsigned low, unsigned high, unsigned by), (low, high, by),
                   kpl_join_words(high, low) >> (by < 32 ? by : 32));

// Parts of products.
KPL_CUDA_INTRINSIC(int, __mulhi, (int x, int y), (x, y), (int64_t)x *y >> 32);
KPL_CUDA_INTRINSIC(unsigned, __umulhi, (unsigned x, unsigned y), (x, y), (uint64_t)x *y >> 32);
KPL_CUDA_INTRINSIC(long long, __mul64hi, (long long x, long long y), (x, y), (__int128)x *y >> 64);
KPL_CUDA_INTRINSIC(unsigned long long, __umul64hi, (unsigned long long x, unsigned long long y), (x, y),
                   (unsigned __int128)x *y >> 64);
KPL_CUDA_INTRINSIC(int, __mul24, (int x, int y), (x, y), kpl_low_24_signed(x) * kpl_low_24_signed(y));
KPL_CUDA_INTRINSIC(unsigned, __umul24, (unsigned x, unsigned y), (x, y), (x & 0xffffff) * (y & 0xffffff));

// Averages that round down or up, and |x - y| + z.
KPL_CUDA_INTRINSIC(int, __hadd, (int x, int y), (x, y), ((int64_t)x + y) >> 1);
KPL_CUDA_INTRINSIC(int, __rhadd, (int x, int y), (x, y), ((int64_t)x + y + 1) >> 1);
KPL_CUDA_INTRINSIC(unsigned, __uhadd, (unsigned x, unsigned y), (x, y), ((uint64_t)x + y) >> 1);
KPL_CUDA_INTRINSIC(unsigned, __urhadd, (unsigned x, unsigned y), (x, y), ((uint64_t)x + y + 1) >> 1);
KPL_CUDA_INTRINSIC(unsigned, __sad, (int x, int y, unsigned z), (x, y, z), kpl_abs((int64_t)x - y) + z);
KPL_CUDA_INTRINSIC(unsigned, __usad, (unsigned x, unsigned y, unsigned z), (x, y, z), kpl_abs((int64_t)x - y) + z);

// The same bits as another type.
KPL_CUDA_INTRINSIC(int, __float_as_int, (float x), (x), KPL_BIT_CAST(int, x));
KPL_CUDA_INTRINSIC(unsigned, __float_as_uint, (float x), (x), KPL_BIT_CAST(unsigned, x));
KPL_CUDA_INTRINSIC(float, __int_as_float, (int x), (x), KPL_BIT_CAST(float, x));
KPL_CUDA_INTRINSIC(float, __uint_as_float, (unsigned x), (x), KPL_BIT_CAST(float, x));
KPL_CUDA_INTRINSIC(long long, __double_as_longlong, (double x), (x), KPL_BIT_CAST(long long, x));
KPL_CUDA_INTRINSIC(double, __longlong_as_double, (long long x), (x), KPL_BIT_CAST(double, x));
KPL_CUDA_INTRINSIC(int, __double2hiint, (double x), (x), kpl_std___double_as_longlong(x) >> 32);
KPL_CUDA_INTRINSIC(int, __double2loint, (double x), (x), kpl_std___double_as_longlong(x));
KPL_CUDA_INTRINSIC(double, __hiloint2double, (int high, int low), (high, low),
                   kpl_std___longlong_as_double(kpl_join_words(high, low)));

// A load, which NVIDIA's GPUs take through the read-only cache.
#if KPL_HAS_CUDA_LIBRARY
#define kpl_std___ldg ::__ldg
#else
#define kpl_std___ldg(p) ((void)0, *(p))
#endif
