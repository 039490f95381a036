// The maths and bit functions that both vendors predefine. The host's C library computes them, so the last bits of a
// transcendental function are the host's and not a GPU's.

// The vendors' rarer functions are not here. This has kpl use its own definitions of them, as it does on a CPU.
#define KPL_SIMULATED 1

#define __SIM_FUNCTION(name, parameters, ...)          \
  extern "C" double name parameters(double) noexcept;  \
  extern "C" float name##f parameters(float) noexcept; \
  __SIM_INLINE float name parameters(float) { return name##f(__VA_ARGS__); }
#define __SIM_X(T) (T x)
#define __SIM_XY(T) (T x, T y)
#define __SIM_XYZ(T) (T x, T y, T z)
#define __SIM_XN(T) (T x, int n)
#define __SIM_X_EXPONENT(T) (T x, int *n)
#define __SIM_X_WHOLE(T) (T x, T * y)
#define __SIM_XY_QUOTIENT(T) (T x, T y, int *n)
#define __SIM_UNARY(name) __SIM_FUNCTION(name, __SIM_X, x)
#define __SIM_BINARY(name) __SIM_FUNCTION(name, __SIM_XY, x, y)
#define __SIM_TO_INTEGER(T, name)       \
  extern "C" T name(double) noexcept;   \
  extern "C" T name##f(float) noexcept; \
  __SIM_INLINE T name(float x) { return name##f(x); }
#define __SIM_CLASSIFY(name)                                      \
  __SIM_INLINE bool name(float x) { return __builtin_##name(x); } \
  __SIM_INLINE bool name(double x) { return __builtin_##name(x); }
#define __SIM_ORDER(T)                                   \
  __SIM_INLINE T min(T x, T y) { return y < x ? y : x; } \
  __SIM_INLINE T max(T x, T y) { return x < y ? y : x; }

// clang-format off
__SIM_UNARY(sin) __SIM_UNARY(cos) __SIM_UNARY(tan) __SIM_UNARY(asin) __SIM_UNARY(acos) __SIM_UNARY(atan)
__SIM_UNARY(sinh) __SIM_UNARY(cosh) __SIM_UNARY(tanh) __SIM_UNARY(asinh) __SIM_UNARY(acosh) __SIM_UNARY(atanh)
__SIM_UNARY(exp) __SIM_UNARY(exp2) __SIM_UNARY(exp10) __SIM_UNARY(expm1)
__SIM_UNARY(log) __SIM_UNARY(log2) __SIM_UNARY(log10) __SIM_UNARY(log1p) __SIM_UNARY(logb)
__SIM_UNARY(sqrt) __SIM_UNARY(cbrt) __SIM_UNARY(fabs)
__SIM_UNARY(erf) __SIM_UNARY(erfc) __SIM_UNARY(tgamma) __SIM_UNARY(lgamma)
__SIM_UNARY(j0) __SIM_UNARY(j1) __SIM_UNARY(y0) __SIM_UNARY(y1)
__SIM_UNARY(floor) __SIM_UNARY(ceil) __SIM_UNARY(trunc) __SIM_UNARY(round) __SIM_UNARY(rint) __SIM_UNARY(nearbyint)
__SIM_BINARY(pow) __SIM_BINARY(atan2) __SIM_BINARY(hypot) __SIM_BINARY(fmod) __SIM_BINARY(remainder)
__SIM_BINARY(fmin) __SIM_BINARY(fmax) __SIM_BINARY(fdim) __SIM_BINARY(copysign) __SIM_BINARY(nextafter)
__SIM_FUNCTION(fma, __SIM_XYZ, x, y, z) __SIM_FUNCTION(remquo, __SIM_XY_QUOTIENT, x, y, n)
__SIM_FUNCTION(ldexp, __SIM_XN, x, n) __SIM_FUNCTION(scalbn, __SIM_XN, x, n)
__SIM_FUNCTION(frexp, __SIM_X_EXPONENT, x, n) __SIM_FUNCTION(modf, __SIM_X_WHOLE, x, y)
__SIM_TO_INTEGER(long, lround) __SIM_TO_INTEGER(long long, llround) __SIM_TO_INTEGER(int, ilogb)
__SIM_TO_INTEGER(long, lrint) __SIM_TO_INTEGER(long long, llrint)
__SIM_CLASSIFY(isnan) __SIM_CLASSIFY(isinf) __SIM_CLASSIFY(isfinite) __SIM_CLASSIFY(signbit)
__SIM_ORDER(int) __SIM_ORDER(unsigned) __SIM_ORDER(long) __SIM_ORDER(unsigned long)
__SIM_ORDER(long long) __SIM_ORDER(unsigned long long)

extern "C" double nan(const char *) noexcept;
// clang-format on
extern "C" float nanf(const char *) noexcept;
extern "C" void sincos(double, double *, double *) noexcept;
extern "C" void sincosf(float, float *, float *) noexcept;
extern "C" int abs(int) noexcept;
extern "C" long labs(long) noexcept;
extern "C" long long llabs(long long) noexcept;

inline void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline long abs(long x) { return labs(x); }
inline long long abs(long long x) { return llabs(x); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }
inline float min(float x, float y) { return fminf(x, y); }
inline float max(float x, float y) { return fmaxf(x, y); }
inline double min(double x, double y) { return fmin(x, y); }
inline double max(double x, double y) { return fmax(x, y); }

__SIM_INLINE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
__SIM_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned __int128)x * y >> 64;
}
__SIM_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__SIM_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__SIM_INLINE int __ffs(int x) { return __builtin_ffs(x); }
__SIM_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
__SIM_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__SIM_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }

__SIM_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__SIM_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__SIM_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__SIM_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__SIM_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__SIM_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
