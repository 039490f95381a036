// <math.h>, with each function following its arguments' type on every target; and kpl_min and kpl_max.

// Equal numbers can differ only as zeros do, in the sign bit.
#define KPL_ORDERED(name, T, Bits, before, merge)                                 \
  KPL_INLINE T name(T a, T b) {                                                   \
    const Bits both = KPL_BIT_CAST(Bits, a) merge KPL_BIT_CAST(Bits, b);          \
    const T tie = KPL_BIT_CAST(T, both), other = (b before a) | (a != a) ? b : a; \
    return a == b ? tie : other;                                                  \
  }
KPL_ORDERED(kpl_min_float, float, uint32_t, <, |);
KPL_ORDERED(kpl_min_double, double, uint64_t, <, |);
KPL_ORDERED(kpl_max_float, float, uint32_t, >, &);
KPL_ORDERED(kpl_max_double, double, uint64_t, >, &);

// clang-format off
#define KPL_EXTREME(T, a, b, before, for_reals) \
  (!KPL_IS_REAL((T)0) ? ((T)(b) before (T)(a) ? (T)(b) : (T)(a)) : (T)(for_reals))
// clang-format on

#if KPL_ON_GPU
#define KPL_OF_TWO(name, before)                                                                                       \
  template <class A, class B> KPL_INLINE auto name(A a, B b) {                                                         \
    typedef decltype(a + b) T;                                                                                         \
    KPL_CHECK_MATHS_TYPE(T);                                                                                           \
    return KPL_EXTREME(T, a, b, before,                                                                                \
                       sizeof(T) == 4 ? (T)name##_float((float)a, (float)b) : (T)name##_double((double)a, (double)b)); \
  }
KPL_OF_TWO(kpl_min, <);
KPL_OF_TWO(kpl_max, >);
template <class T> KPL_INLINE auto kpl_abs(T x) {
  KPL_CHECK_MATHS_TYPE(T);
  if constexpr (kpl_is_real<T>)
    return ::fabs(x);
  else
    return x > 0 ? +x : -x;
}
#else
KPL_INLINE long double kpl_min_long_double(long double a, long double b) {
  return b < a || a != a || (a == b && __builtin_signbit(b)) ? b : a;
}
KPL_INLINE long double kpl_max_long_double(long double a, long double b) { return -kpl_min_long_double(-a, -b); }

#define KPL_OF_TWO(name, a, b, before)                                                                              \
  ({                                                                                                                \
    auto kpl_first = (a);                                                                                           \
    auto kpl_second = (b);                                                                                          \
    typedef __typeof__(kpl_first + kpl_second) kpl_common;                                                          \
    KPL_REFUSE_COMPLEX((kpl_common)0);                                                                              \
    KPL_EXTREME(kpl_common, kpl_first, kpl_second, before,                                                          \
                KPL_CHOOSE((kpl_common)0, name##_float, name##_double, name##_long_double)(kpl_first, kpl_second)); \
  })
#define kpl_min(a, b) KPL_OF_TWO(kpl_min, a, b, <)
#define kpl_max(a, b) KPL_OF_TWO(kpl_max, a, b, >)
#define kpl_abs(x)                                                                \
  ({                                                                              \
    auto kpl_signed = +(x);                                                       \
    KPL_REFUSE_COMPLEX(kpl_signed);                                               \
    KPL_IS_REAL(kpl_signed) ? (__typeof__(kpl_signed))KPL_MATH1(fabs, kpl_signed) \
    : kpl_signed > 0        ? kpl_signed                                          \
                            : -kpl_signed;                                               \
  })
#endif

// The functions whose results C leaves to each library are kpl's own, from maths/. Under fast maths, clang would
// regroup their steps.
#if KPL_LIBRARY_MATHS || (KPL_FAST && defined(__clang__))
#define KPL_ROUNDED1 KPL_MATH1
#define KPL_ROUNDED2 KPL_MATH2
#define KPL_ROUNDED_EXP10 KPL_EXP10
#else
#define KPL_ROUNDED1 KPL_OWN1
#define KPL_ROUNDED2 KPL_OWN2
#define KPL_ROUNDED_EXP10 KPL_OWN_EXP10
#endif

#define abs(x) kpl_abs(x)
#define labs(x) kpl_abs((long)(x))
#define llabs(x) kpl_abs((long long)(x))
#define fmin(x, y) kpl_min(KPL_AS_REAL(x), KPL_AS_REAL(y))
#define fmax(x, y) kpl_max(KPL_AS_REAL(x), KPL_AS_REAL(y))
#define sqrt(x) KPL_SQRT(x)
#define fma(x, y, z) KPL_FMA(x, y, z)
#define fmaf(x, y, z) fma((float)(x), (float)(y), (float)(z))
#define sin(x) KPL_ROUNDED1(sin, x)
#define cos(x) KPL_ROUNDED1(cos, x)
#define tan(x) KPL_ROUNDED1(tan, x)
#define asin(x) KPL_ROUNDED1(asin, x)
#define acos(x) KPL_ROUNDED1(acos, x)
#define atan(x) KPL_ROUNDED1(atan, x)
#define sinh(x) KPL_ROUNDED1(sinh, x)
#define cosh(x) KPL_ROUNDED1(cosh, x)
#define tanh(x) KPL_ROUNDED1(tanh, x)
#define asinh(x) KPL_ROUNDED1(asinh, x)
#define acosh(x) KPL_ROUNDED1(acosh, x)
#define atanh(x) KPL_ROUNDED1(atanh, x)
#define exp(x) KPL_ROUNDED1(exp, x)
#define exp2(x) KPL_ROUNDED1(exp2, x)
#define exp10(x) KPL_ROUNDED_EXP10(x)
#define expm1(x) KPL_ROUNDED1(expm1, x)
#define log(x) KPL_ROUNDED1(log, x)
#define log2(x) KPL_ROUNDED1(log2, x)
#define log10(x) KPL_ROUNDED1(log10, x)
#define log1p(x) KPL_ROUNDED1(log1p, x)
#define logb(x) KPL_MATH1(logb, x)
#define ilogb(x) KPL_MATH1(ilogb, x)
#define cbrt(x) KPL_ROUNDED1(cbrt, x)
#define erf(x) KPL_ROUNDED1(erf, x)
#define erfc(x) KPL_ROUNDED1(erfc, x)
#define tgamma(x) KPL_ROUNDED1(tgamma, x)
#define lgamma(x) KPL_ROUNDED1(lgamma, x)
#define fabs(x) KPL_MATH1(fabs, x)
#define floor(x) KPL_MATH1(floor, x)
#define ceil(x) KPL_MATH1(ceil, x)
#define trunc(x) KPL_MATH1(trunc, x)
#define round(x) KPL_MATH1(round, x)
#define rint(x) KPL_MATH1(rint, x)
#define nearbyint(x) KPL_MATH1(nearbyint, x)
#define lround(x) KPL_MATH1(lround, x)
#define llround(x) KPL_MATH1(llround, x)
#define lrint(x) KPL_MATH1(lrint, x)
#define llrint(x) KPL_MATH1(llrint, x)
#define pow(x, y) KPL_ROUNDED2(pow, x, y)
#define atan2(x, y) KPL_ROUNDED2(atan2, x, y)
#define hypot(x, y) KPL_ROUNDED2(hypot, x, y)
#define fmod(x, y) KPL_MATH2(fmod, x, y)
#define remainder(x, y) KPL_MATH2(remainder, x, y)
#define copysign(x, y) KPL_MATH2(copysign, x, y)
#define fdim(x, y) KPL_MATH2(fdim, x, y)
#define nextafter(x, y) KPL_MATH2(nextafter, x, y)
#define ldexp(x, other) KPL_MATH1_WITH(ldexp, x, other)
#define scalbn(x, other) KPL_MATH1_WITH(scalbn, x, other)
#define frexp(x, other) KPL_MATH1_WITH(frexp, x, other)
#define modf(x, other) KPL_MATH1_WITH(modf, x, other)
#define isnormal(x) KPL_IS_NORMAL(x)
#define sincos(x, sine, cosine)          \
  KPL_EXPRESSION_BEGIN                   \
  const auto kpl_angle = KPL_AS_REAL(x); \
  *(sine) = sin(kpl_angle);              \
  *(cosine) = cos(kpl_angle);            \
  KPL_EXPRESSION_END((void)0)
#define sincosf(x, sine, cosine) sincos((float)(x), sine, cosine)
#define nan(payload) ((double)NAN)
#define nanf(payload) NAN
#define isnan(x) KPL_CLASSIFY(isnan, x)
#define isinf(x) KPL_CLASSIFY(isinf, x)
#define isfinite(x) KPL_CLASSIFY(isfinite, x)
#define signbit(x) KPL_CLASSIFY(signbit, x)

#define sqrtf(x) sqrt((float)(x))
#define sinf(x) sin((float)(x))
#define cosf(x) cos((float)(x))
#define tanf(x) tan((float)(x))
#define asinf(x) asin((float)(x))
#define acosf(x) acos((float)(x))
#define atanf(x) atan((float)(x))
#define sinhf(x) sinh((float)(x))
#define coshf(x) cosh((float)(x))
#define tanhf(x) tanh((float)(x))
#define asinhf(x) asinh((float)(x))
#define acoshf(x) acosh((float)(x))
#define atanhf(x) atanh((float)(x))
#define expf(x) exp((float)(x))
#define exp2f(x) exp2((float)(x))
#define exp10f(x) exp10((float)(x))
#define expm1f(x) expm1((float)(x))
#define logf(x) log((float)(x))
#define log2f(x) log2((float)(x))
#define log10f(x) log10((float)(x))
#define log1pf(x) log1p((float)(x))
#define logbf(x) logb((float)(x))
#define ilogbf(x) ilogb((float)(x))
#define cbrtf(x) cbrt((float)(x))
#define erff(x) erf((float)(x))
#define erfcf(x) erfc((float)(x))
#define tgammaf(x) tgamma((float)(x))
#define lgammaf(x) lgamma((float)(x))
#define fabsf(x) fabs((float)(x))
#define floorf(x) floor((float)(x))
#define ceilf(x) ceil((float)(x))
#define truncf(x) trunc((float)(x))
#define roundf(x) round((float)(x))
#define rintf(x) rint((float)(x))
#define nearbyintf(x) nearbyint((float)(x))
#define lroundf(x) lround((float)(x))
#define llroundf(x) llround((float)(x))
#define lrintf(x) lrint((float)(x))
#define llrintf(x) llrint((float)(x))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmaxf(x, y) fmax((float)(x), (float)(y))
#define powf(x, y) pow((float)(x), (float)(y))
#define atan2f(x, y) atan2((float)(x), (float)(y))
#define hypotf(x, y) hypot((float)(x), (float)(y))
#define fmodf(x, y) fmod((float)(x), (float)(y))
#define remainderf(x, y) remainder((float)(x), (float)(y))
#define copysignf(x, y) copysign((float)(x), (float)(y))
#define fdimf(x, y) fdim((float)(x), (float)(y))
#define nextafterf(x, y) nextafter((float)(x), (float)(y))
#define ldexpf(x, other) ldexp((float)(x), other)
#define scalbnf(x, other) scalbn((float)(x), other)
#define frexpf(x, other) frexp((float)(x), other)
#define modff(x, other) modf((float)(x), other)
