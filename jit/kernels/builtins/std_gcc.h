// gcc's common built-ins on integers and memory. clang has them too, and NVRTC has few.
// provides: kpl_std___builtin_clz kpl_std___builtin_clzl kpl_std___builtin_clzll kpl_std___builtin_ctz
// provides: kpl_std___builtin_ctzl kpl_std___builtin_ctzll kpl_std___builtin_clrsb kpl_std___builtin_clrsbl
// provides: kpl_std___builtin_clrsbll kpl_std___builtin_ffs kpl_std___builtin_ffsl kpl_std___builtin_ffsll
// provides: kpl_std___builtin_popcount kpl_std___builtin_popcountl kpl_std___builtin_popcountll
// provides: kpl_std___builtin_parity kpl_std___builtin_parityl kpl_std___builtin_parityll kpl_std___builtin_bswap16
// provides: kpl_std___builtin_bswap32 kpl_std___builtin_bswap64 kpl_std___builtin_add_overflow
// provides: kpl_std___builtin_sub_overflow kpl_std___builtin_mul_overflow kpl_std___builtin_prefetch
// provides: kpl_std___builtin_trap kpl_std___builtin_expect kpl_std___builtin_unreachable kpl_std___builtin_memcpy
// provides: kpl_std___builtin_memset
// needs: builtins/std_define.h

#if KPL_HAS_CUDA_LIBRARY
#define KPL_GCC(name) kpl_gcc_##name

// `ll` is the suffix of the intrinsics for this width.
#define KPL_GCC_BITS(suffix, T, ll)                                                         \
  KPL_INLINE int kpl_gcc_clz##suffix(unsigned T x) { return ::__clz##ll(x); }               \
  KPL_INLINE int kpl_gcc_ctz##suffix(unsigned T x) { return ::__clz##ll(::__brev##ll(x)); } \
  KPL_INLINE int kpl_gcc_clrsb##suffix(T x) { return ::__clz##ll(x < 0 ? ~x : x) - 1; }     \
  KPL_INLINE int kpl_gcc_ffs##suffix(T x) { return ::__ffs##ll(x); }                        \
  KPL_INLINE int kpl_gcc_popcount##suffix(unsigned T x) { return ::__popc##ll(x); }         \
  KPL_INLINE int kpl_gcc_parity##suffix(unsigned T x) { return ::__popc##ll(x) & 1; }
KPL_GCC_BITS(, int, );
KPL_GCC_BITS(l, long, ll);
KPL_GCC_BITS(ll, long long, ll);

KPL_INLINE uint16_t kpl_gcc_bswap16(uint16_t x) { return x << 8 | x >> 8; }
KPL_INLINE uint32_t kpl_gcc_bswap32(uint32_t x) { return ::__byte_perm(x, 0, 0x0123); }
KPL_INLINE uint64_t kpl_gcc_bswap64(uint64_t x) {
  return (uint64_t)kpl_gcc_bswap32(x) << 32 | kpl_gcc_bswap32(x >> 32);
}

// The overflow tests work in 128 bits, as two words, since NVRTC has no such type without an option.
template <class T> KPL_INLINE uint64_t kpl_high_word(T x) { return x < 0 ? ~0ul : 0; }
template <class T> KPL_INLINE bool kpl_overflows(uint64_t high, uint64_t low, T *result) {
  *result = (T)low;
  return (uint64_t)*result != low || kpl_high_word(*result) != high;
}
template <class A, class B, class T> KPL_INLINE bool kpl_gcc_add_overflow(A a, B b, T *result) {
  const uint64_t low = (uint64_t)a + (uint64_t)b, carry = low < (uint64_t)a;
  return kpl_overflows(kpl_high_word(a) + kpl_high_word(b) + carry, low, result);
}
template <class A, class B, class T> KPL_INLINE bool kpl_gcc_sub_overflow(A a, B b, T *result) {
  const uint64_t low = (uint64_t)a - (uint64_t)b, borrow = (uint64_t)a < (uint64_t)b;
  return kpl_overflows(kpl_high_word(a) - kpl_high_word(b) - borrow, low, result);
}
template <class A, class B, class T> KPL_INLINE bool kpl_gcc_mul_overflow(A a, B b, T *result) {
  const uint64_t x = a, y = b;
  return kpl_overflows(::__umul64hi(x, y) + kpl_high_word(a) * y + kpl_high_word(b) * x, x * y, result);
}

template <class... Hints> KPL_INLINE void kpl_gcc_prefetch(const volatile void *, Hints...) {}
KPL_INLINE void kpl_gcc_trap() { ::__trap(); }
#else
#define KPL_GCC(name) __builtin_##name
#endif

#define kpl_std___builtin_clz KPL_GCC(clz)
#define kpl_std___builtin_clzl KPL_GCC(clzl)
#define kpl_std___builtin_clzll KPL_GCC(clzll)
#define kpl_std___builtin_ctz KPL_GCC(ctz)
#define kpl_std___builtin_ctzl KPL_GCC(ctzl)
#define kpl_std___builtin_ctzll KPL_GCC(ctzll)
#define kpl_std___builtin_clrsb KPL_GCC(clrsb)
#define kpl_std___builtin_clrsbl KPL_GCC(clrsbl)
#define kpl_std___builtin_clrsbll KPL_GCC(clrsbll)
#define kpl_std___builtin_ffs KPL_GCC(ffs)
#define kpl_std___builtin_ffsl KPL_GCC(ffsl)
#define kpl_std___builtin_ffsll KPL_GCC(ffsll)
#define kpl_std___builtin_popcount KPL_GCC(popcount)
#define kpl_std___builtin_popcountl KPL_GCC(popcountl)
#define kpl_std___builtin_popcountll KPL_GCC(popcountll)
#define kpl_std___builtin_parity KPL_GCC(parity)
#define kpl_std___builtin_parityl KPL_GCC(parityl)
#define kpl_std___builtin_parityll KPL_GCC(parityll)
#define kpl_std___builtin_bswap16 KPL_GCC(bswap16)
#define kpl_std___builtin_bswap32 KPL_GCC(bswap32)
#define kpl_std___builtin_bswap64 KPL_GCC(bswap64)
#define kpl_std___builtin_add_overflow KPL_GCC(add_overflow)
#define kpl_std___builtin_sub_overflow KPL_GCC(sub_overflow)
#define kpl_std___builtin_mul_overflow KPL_GCC(mul_overflow)
#define kpl_std___builtin_prefetch KPL_GCC(prefetch)
#define kpl_std___builtin_trap KPL_GCC(trap)
#define kpl_std___builtin_expect __builtin_expect
#define kpl_std___builtin_unreachable __builtin_unreachable

#if KPL_ON_GPU
#define kpl_std___builtin_memcpy ::memcpy
#define kpl_std___builtin_memset ::memset
#else
#define kpl_std___builtin_memcpy __builtin_memcpy
#define kpl_std___builtin_memset __builtin_memset
#endif
