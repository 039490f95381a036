// The dialect for GPUs: C++, over the few names that a vendor's header gives.

#define KPL_ON_GPU 1
#ifdef KPL_NO_RESTRICT // see backends/cuda/stale_loads.c
#define restrict
#else
#define restrict __restrict__
#endif
#define _Bool bool
#define _Static_assert static_assert
#define _Alignof __alignof__
#define register
#define true 1
#define false 0
#undef NULL
#define NULL 0L // as wide as a pointer, which NVRTC's is not

#define KPL_INLINE static inline __attribute__((always_inline))
#define KPL_COLD static __attribute__((noinline))
#define KPL_UNROLL _Pragma("unroll")
#define KPL_NO_UNROLL _Pragma("unroll 1")
template <class T> T kpl_value_of(T);
#define KPL_TYPEOF(x) decltype(kpl_value_of(x))
// clang-format off
#define KPL_EXPRESSION_BEGIN ([&]() __attribute__((always_inline)) {
#define KPL_EXPRESSION_END(value) return value; }())
// clang-format on

// _Alignas takes a type or a number. Unlike C++'s alignas, it may stand anywhere among the specifiers.
template <class T> constexpr size_t kpl_alignment() { return alignof(T); }
template <size_t bytes> constexpr size_t kpl_alignment() { return bytes; }
#define _Alignas(...) __attribute__((aligned(kpl_alignment<__VA_ARGS__>())))

// A value after C's integer promotions, which C++ leaves out of comparisons and ?:. An enum is an int.
// This overloads the comma since no function could take a void expression, which the plain comma passes on.
struct kpl_promoter {
  template <class T> __attribute__((always_inline)) constexpr auto operator,(T x) const {
    if constexpr (__is_class(T) || __is_union(T) || sizeof x > sizeof(int))
      return x;
    else if constexpr (__is_enum(T))
      return (int)x;
    else
      return +x;
  }
};
#define KPL_PROMOTED(...) (kpl_promoter(), (__VA_ARGS__))

template <class T> constexpr bool kpl_is_real = false;
template <> constexpr bool kpl_is_real<float> = true;
template <> constexpr bool kpl_is_real<double> = true;
#define KPL_IS_REAL(x) kpl_is_real<KPL_TYPEOF(x)>

template <class T> KPL_INLINE int64_t kpl_index_of(T x) {
  static_assert(!kpl_is_real<T>, KPL_INDEX_WORDS);
  return (int64_t)x;
}
#define KPL_INDEX(x) kpl_index_of(x)

template <class To, class From> KPL_INLINE To kpl_bit_cast(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
#define KPL_BIT_CAST(type, x) kpl_bit_cast<type>(x)

// A GPU would quietly treat a long double as a double. Only hiprtc has C's own complex numbers.
template <class T> constexpr bool kpl_is_long_double = false;
template <> constexpr bool kpl_is_long_double<long double> = true;
template <class T> constexpr bool kpl_is_complex = false;
#ifdef __HIP__
template <> constexpr bool kpl_is_complex<float _Complex> = true;
template <> constexpr bool kpl_is_complex<double _Complex> = true;
#endif
#define KPL_CHECK_MATHS_TYPE(T)                                                                                        \
  static_assert(!kpl_is_long_double<T>, "a GPU has no long double; cast it to double, or drop the L from a constant"); \
  static_assert(!kpl_is_complex<T>, KPL_COMPLEX_WORDS)

// As in <tgmath.h>: float if every argument is one, and otherwise double.
KPL_INLINE float kpl_real(float x) { return x; }
template <class T> KPL_INLINE double kpl_real(T x) {
  KPL_CHECK_MATHS_TYPE(T);
  return (double)x;
}
#define KPL_AS_REAL(x) kpl_real(x)
// The brackets keep our macro of the same name from expanding.
#define KPL_MATH1(name, x) (::name)(kpl_real(x))
#define KPL_MATH2(name, x, y) kpl_##name(kpl_real(x), kpl_real(y))
template <auto for_floats, auto for_doubles, class... X> KPL_INLINE auto kpl_by_type(X... x) {
  if constexpr (((sizeof x == sizeof(float)) && ...))
    return for_floats(x...);
  else
    return for_doubles(x...);
}
#define KPL_OWN1(name, x) (kpl_by_type<kpl_own_##name##_float, kpl_own_##name##_double>(kpl_real(x)))
#define KPL_OWN2(name, x, y) (kpl_by_type<kpl_own_##name##_float, kpl_own_##name##_double>(kpl_real(x), kpl_real(y)))
#define KPL_OWN_EXP10(x) KPL_OWN1(exp10, x)
#define KPL_MATH1_WITH(name, x, other) (::name)(kpl_real(x), other)
#define KPL_FMA(x, y, z) kpl_fma(kpl_real(x), kpl_real(y), kpl_real(z))
#define KPL_CLASSIFY(name, x) ((int)((::name)(kpl_real(x)) != 0))
template <class T> KPL_INLINE int kpl_is_normal(T x) {
  const T magnitude = ::fabs(x);
  return magnitude < INFINITY && magnitude >= (sizeof x == 4 ? FLT_MIN : DBL_MIN);
}
#define KPL_IS_NORMAL(x) kpl_is_normal(kpl_real(x))
// hiprtc has no overload of exp10 for a float.
KPL_INLINE float kpl_exp10(float x) { return ::exp10f(x); }
KPL_INLINE double kpl_exp10(double x) { return ::exp10(x); }
#define KPL_EXP10(x) kpl_exp10(kpl_real(x))
#define KPL_BINARY(name)                                             \
  template <class X, class Y> KPL_INLINE auto kpl_##name(X x, Y y) { \
    return ::name((decltype(x + y))x, (decltype(x + y))y);           \
  }
// clang-format off
KPL_BINARY(pow) KPL_BINARY(atan2) KPL_BINARY(hypot) KPL_BINARY(fmod) KPL_BINARY(remainder) KPL_BINARY(copysign)
KPL_BINARY(fdim) KPL_BINARY(nextafter)
template <class X, class Y, class Z> KPL_INLINE auto kpl_fma(X x, Y y, Z z) {
  // clang-format on
  typedef decltype(x + y + z) real;
  return ::fma((real)x, (real)y, (real)z);
}

#ifndef KPL_ADDS_REALS
#define KPL_ADDS_REALS 1
#define KPL_ADD_REAL(address, x) atomicAdd(address, x)
#endif

#define kpl_lane() ((int)(threadIdx.x & 31))
#define kpl_memory_fence() __threadfence()

// The `x` of another lane among the same aligned `width`, all of which must call this together.
template <class T> KPL_INLINE T kpl_shuffle(T x, int lane, int width = 32) {
  unsigned words[(sizeof x + 3) / 4] = {};
  memcpy(words, &x, sizeof x);
#pragma unroll(sizeof x <= 256 ? 64 : 1)
  for (unsigned n = 0; n < sizeof words / 4; n++) words[n] = KPL_SHUFFLE_WORD(words[n], lane, width);
  memcpy(&x, words, sizeof x);
  return x;
}

#define KPL_THREAD ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define KPL_SHARE
#define KPL_EACH_UNIT(unit) \
  if (const int64_t unit = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; unit < kpl_p->plan.units)
// Asks for the element that lies `ahead` along dimension d, if the view has one. jit/passes/lookahead.c writes these.
#define KPL_LOOK_AHEAD(view, d, index, ahead, every, address)                                                     \
  ((int64_t)(index) % every ? (void)0                                                                             \
                            : kpl_fetch_early(address, (uint64_t)((int64_t)(index) + ahead - view.kpl_begin[d]) < \
                                                           (uint64_t)view.kpl_extent[d]))

#define KPL_ENTRY(name, run)                                                                              \
  extern "C" __global__ void __launch_bounds__(KPL_BOUNDS) name(const kpl_params kpl_copy KPL_POINTERS) { \
    const kpl_params *const kpl_p = &kpl_copy;                                                            \
    KPL_FOLLOW_EARLIER(kpl_p->plan);                                                                      \
    KPL_BEGIN_BLOCK(kpl_p);                                                                               \
    KPL_BEGIN_CHECKS(kpl_p);                                                                              \
    run(KPL_PASS);                                                                                        \
  }
