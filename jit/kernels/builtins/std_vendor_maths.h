// The elementary functions that GPU vendors add to <math.h>.
// provides: kpl_std_rsqrt kpl_std_rsqrtf kpl_std_rcbrt kpl_std_rcbrtf kpl_std_powi kpl_std_powif kpl_std_sinpi
// provides: kpl_std_sinpif kpl_std_cospi kpl_std_cospif kpl_std_sincospi kpl_std_sincospif kpl_std_rhypot
// provides: kpl_std_rhypotf kpl_std_norm3d kpl_std_norm3df kpl_std_rnorm3d kpl_std_rnorm3df kpl_std_norm4d
// provides: kpl_std_norm4df kpl_std_rnorm4d kpl_std_rnorm4df kpl_std_norm kpl_std_normf kpl_std_rnorm kpl_std_rnormf
// provides: kpl_std_fdivide kpl_std_fdividef
// needs: builtins/std_define.h

// ---- Roots, powers and quotients ----

KPL_VENDOR_MATHS(rsqrt, KPL_X, 1 / sqrt(x));
KPL_VENDOR_MATHS(rcbrt, KPL_X, 1 / __builtin_cbrtl(x));
#define kpl_std_rsqrt(x) KPL_FOLLOW1(rsqrt, x)
#define kpl_std_rcbrt(x) KPL_FOLLOW1(rcbrt, x)

#define KPL_X_POWER(T, name) T name(T x, int n)
KPL_OWN_MATHS(powi, KPL_X_POWER, KPL_MATH2(pow, x, n));
#define kpl_std_powi(x, n) KPL_FOLLOW(powi, (x))(KPL_ARGUMENT(x), (int)(n))

KPL_GPU_INTRINSIC(float, fdividef, (float x, float y), (x, y), x / y);
KPL_INLINE double kpl_std_fdivide(double x, double y) { return x / y; }

// ---- Angles in half turns ----

#if !KPL_HAS_GPU_LIBRARY
// Both bring the angle within a quarter turn of 0, which is exact, before they multiply by pi, which is not.
#define KPL_TIMES_PI(x) ((KPL_TYPEOF(x))3.14159265358979323846264338327950288L * (x))
#define KPL_SINPI(x)                                                                                         \
  ({                                                                                                         \
    const auto within_one = x - 2 * rint(x / 2);                                                             \
    const auto within_half = 2 * fabs(within_one) > 1 ? (within_one > 0 ? 1 : -1) - within_one : within_one; \
    within_half == 0 ? 0 * x : KPL_MATH1(sin, KPL_TIMES_PI(within_half));                                    \
  })
#define KPL_COSPI(x)                                          \
  ({                                                          \
    const auto complement = 0.5f - fabs(x - 2 * rint(x / 2)); \
    KPL_MATH1(sin, KPL_TIMES_PI(complement));                 \
  })
#endif
KPL_VENDOR_MATHS(sinpi, KPL_X, KPL_SINPI(x));
KPL_VENDOR_MATHS(cospi, KPL_X, KPL_COSPI(x));
#define kpl_std_sinpi(x) KPL_FOLLOW1(sinpi, x)
#define kpl_std_cospi(x) KPL_FOLLOW1(cospi, x)

#define KPL_X_RESULTS(T, name) void name(T x, T *sine, T *cosine)
#define KPL_X_RESULTS_ARGUMENTS (x, sine, cosine)
KPL_VENDOR_MATHS(sincospi, KPL_X_RESULTS, (void)(*sine = kpl_std_sinpi(x), *cosine = kpl_std_cospi(x)));
// As with sincos, the results may be of another type than the angle.
#define kpl_std_sincospi(x, sine, cosine)                             \
  KPL_EXPRESSION_BEGIN                                                \
  const auto kpl_angle = KPL_AS_REAL(x);                              \
  KPL_TYPEOF(kpl_angle) kpl_sine, kpl_cosine;                         \
  KPL_FOLLOW(sincospi, kpl_angle)(kpl_angle, &kpl_sine, &kpl_cosine); \
  *(sine) = kpl_sine;                                                 \
  *(cosine) = kpl_cosine;                                             \
  KPL_EXPRESSION_END((void)0)

// ---- Lengths, and their reciprocals, with no overflow on the way ----

#define KPL_XYZ(T, name) T name(T x, T y, T z)
#define KPL_XYZ_ARGUMENTS (x, y, z)
#define KPL_XYZW(T, name) T name(T x, T y, T z, T w)
#define KPL_XYZW_ARGUMENTS (x, y, z, w)
#define KPL_ARRAY(T, name) T name(int n, const T *p)
#define KPL_ARRAY_ARGUMENTS (n, p)
#define KPL_ARRAY_LENGTH(n, p)                                           \
  ({                                                                     \
    long double length = 0;                                              \
    for (int d = 0; d < n; d++) length = __builtin_hypotl(length, p[d]); \
    length;                                                              \
  })
KPL_VENDOR_MATHS(rhypot, KPL_XY, 1 / __builtin_hypotl(x, y));
KPL_VENDOR_MATHS(norm3d, KPL_XYZ, KPL_MATH2(hypot, KPL_MATH2(hypot, x, y), z));
KPL_VENDOR_MATHS(rnorm3d, KPL_XYZ, 1 / __builtin_hypotl(__builtin_hypotl(x, y), z));
KPL_VENDOR_MATHS(norm4d, KPL_XYZW, KPL_MATH2(hypot, KPL_MATH2(hypot, x, y), KPL_MATH2(hypot, z, w)));
KPL_VENDOR_MATHS(rnorm4d, KPL_XYZW, 1 / __builtin_hypotl(__builtin_hypotl(x, y), __builtin_hypotl(z, w)));
KPL_VENDOR_MATHS(norm, KPL_ARRAY, KPL_ARRAY_LENGTH(n, p));
KPL_VENDOR_MATHS(rnorm, KPL_ARRAY, 1 / KPL_ARRAY_LENGTH(n, p));

#define KPL_FOLLOW3(name, x, y, z) \
  KPL_FOLLOW(name, KPL_REAL(x) + KPL_REAL(y) + KPL_REAL(z))(KPL_ARGUMENT(x), KPL_ARGUMENT(y), KPL_ARGUMENT(z))
#define KPL_FOLLOW4(name, x, y, z, w)                                     \
  KPL_FOLLOW(name, KPL_REAL(x) + KPL_REAL(y) + KPL_REAL(z) + KPL_REAL(w)) \
  (KPL_ARGUMENT(x), KPL_ARGUMENT(y), KPL_ARGUMENT(z), KPL_ARGUMENT(w))
#define kpl_std_rhypot(x, y) KPL_FOLLOW2(rhypot, x, y)
#define kpl_std_norm3d(x, y, z) KPL_FOLLOW3(norm3d, x, y, z)
#define kpl_std_rnorm3d(x, y, z) KPL_FOLLOW3(rnorm3d, x, y, z)
#define kpl_std_norm4d(x, y, z, w) KPL_FOLLOW4(norm4d, x, y, z, w)
#define kpl_std_rnorm4d(x, y, z, w) KPL_FOLLOW4(rnorm4d, x, y, z, w)
#define kpl_std_norm(n, p) KPL_FOLLOW(norm, *(p))((int)(n), p)
#define kpl_std_rnorm(n, p) KPL_FOLLOW(rnorm, *(p))((int)(n), p)
