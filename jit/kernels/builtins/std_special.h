// Error functions, the normal distribution and Bessel functions. A CPU works them out in long double, whose spare
// digits absorb the rounding of simple methods.
// provides: kpl_std_erfinv kpl_std_erfinvf kpl_std_erfcinv kpl_std_erfcinvf kpl_std_erfcx kpl_std_erfcxf
// provides: kpl_std_normcdf kpl_std_normcdff kpl_std_normcdfinv kpl_std_normcdfinvf kpl_std_j0 kpl_std_j0f kpl_std_j1
// provides: kpl_std_j1f kpl_std_jn kpl_std_jnf kpl_std_y0 kpl_std_y0f kpl_std_y1 kpl_std_y1f kpl_std_yn kpl_std_ynf
// provides: kpl_std_cyl_bessel_i0 kpl_std_cyl_bessel_i0f kpl_std_cyl_bessel_i1 kpl_std_cyl_bessel_i1f
// needs: builtins/std_define.h

#if !KPL_HAS_GPU_LIBRARY
#define KPL_ROOT_PI 1.77245385090551602729816748334114518L
#define KPL_ROOT_TWO 1.41421356237309504880168872420969808L

// Improves x, at which erf is too large by `excess`. Each step of Halley's method triples the correct digits.
static inline long double kpl_halley_step(long double x, long double excess) {
  const long double newton_step = excess * (KPL_ROOT_PI / 2) * __builtin_expl(x * x);
  return x - newton_step / (1 + x * newton_step);
}

// erfinv(y) for |y| up to 1/2, starting from the tangent at 0.
static inline long double kpl_erfinv_centre(long double y) {
  long double x = y * (KPL_ROOT_PI / 2);
  for (int step = 0; step < 3; step++) x = kpl_halley_step(x, __builtin_erfl(x) - y);
  return x;
}

// erfcinv(q) for q up to 1/2, starting from erfc(x) ~ exp(-x^2) / (x sqrt(pi)).
static inline long double kpl_erfcinv_tail(long double q) {
  if (q == 0) return INFINITY;
  const long double t = -__builtin_logl(q);
  long double x = __builtin_sqrtl(t - __builtin_logl(M_PI * t) / 2);
  for (int step = 0; step < 3; step++) x = kpl_halley_step(x, q - __builtin_erfcl(x));
  return x;
}

// Every subtraction in these two is exact.
static inline long double kpl_erfinv(long double y) {
  return y > 0.5 ? kpl_erfcinv_tail(1 - y) : y < -0.5 ? -kpl_erfcinv_tail(1 + y) : kpl_erfinv_centre(y);
}
static inline long double kpl_erfcinv(long double q) {
  return q < 0.5 ? kpl_erfcinv_tail(q) : q > 1.5 ? -kpl_erfcinv_tail(2 - q) : kpl_erfinv_centre(1 - q);
}

// exp(x^2) erfc(x). From 25 on, 16 terms of the asymptotic series are enough, and nothing in it overflows.
static inline long double kpl_erfcx(long double x) {
  if (x < 25) return __builtin_expl(x * x) * __builtin_erfcl(x);
  long double sum = 1;
  for (int k = 16; k > 0; k--) sum = 1 - sum * (2 * k - 1) / (2 * x * x);
  return sum / (x * KPL_ROOT_PI);
}

// The power series for order 0 or 1. Its terms have one sign, so nothing cancels.
static inline long double kpl_bessel_i(int order, long double x) {
  long double term = order ? x / 2 : 1, sum = term;
  for (int k = 1; __builtin_fabsl(term) > __builtin_fabsl(sum) * 0x1p-80L; k++) {
    term *= x * x / (4.0L * k * (k + order));
    sum += term;
  }
  return sum;
}

// From the C library, under names that leave its own to the user.
long double kpl_bessel_j(int order, long double x) __asm__("jnl");
long double kpl_bessel_y(int order, long double x) __asm__("ynl");
#endif

KPL_VENDOR_MATHS(erfinv, KPL_X, kpl_erfinv(x));
KPL_VENDOR_MATHS(erfcinv, KPL_X, kpl_erfcinv(x));
KPL_VENDOR_MATHS(erfcx, KPL_X, kpl_erfcx(x));
KPL_VENDOR_MATHS(normcdf, KPL_X, __builtin_erfcl(-x / KPL_ROOT_TWO) / 2);
KPL_VENDOR_MATHS(normcdfinv, KPL_X, 0 - KPL_ROOT_TWO * kpl_erfcinv(2.0L * x));
#define kpl_std_erfinv(x) KPL_FOLLOW1(erfinv, x)
#define kpl_std_erfcinv(x) KPL_FOLLOW1(erfcinv, x)
#define kpl_std_erfcx(x) KPL_FOLLOW1(erfcx, x)
#define kpl_std_normcdf(x) KPL_FOLLOW1(normcdf, x)
#define kpl_std_normcdfinv(x) KPL_FOLLOW1(normcdfinv, x)

#define KPL_ORDER_X(T, name) T name(int n, T x)
#define KPL_ORDER_X_ARGUMENTS (n, x)
KPL_VENDOR_MATHS(j0, KPL_X, kpl_bessel_j(0, x));
KPL_VENDOR_MATHS(j1, KPL_X, kpl_bessel_j(1, x));
KPL_VENDOR_MATHS(jn, KPL_ORDER_X, n < 0 ? NAN : kpl_bessel_j(n, x));
KPL_VENDOR_MATHS(y0, KPL_X, kpl_bessel_y(0, x));
KPL_VENDOR_MATHS(y1, KPL_X, kpl_bessel_y(1, x));
KPL_VENDOR_MATHS(yn, KPL_ORDER_X, n < 0 ? NAN : kpl_bessel_y(n, x));
KPL_VENDOR_MATHS(cyl_bessel_i0, KPL_X, kpl_bessel_i(0, x));
KPL_VENDOR_MATHS(cyl_bessel_i1, KPL_X, kpl_bessel_i(1, x));
#define kpl_std_j0(x) KPL_FOLLOW1(j0, x)
#define kpl_std_j1(x) KPL_FOLLOW1(j1, x)
#define kpl_std_jn(n, x) KPL_FOLLOW(jn, (x))((int)(n), KPL_ARGUMENT(x))
#define kpl_std_y0(x) KPL_FOLLOW1(y0, x)
#define kpl_std_y1(x) KPL_FOLLOW1(y1, x)
#define kpl_std_yn(n, x) KPL_FOLLOW(yn, (x))((int)(n), KPL_ARGUMENT(x))
#define kpl_std_cyl_bessel_i0(x) KPL_FOLLOW1(cyl_bessel_i0, x)
#define kpl_std_cyl_bessel_i1(x) KPL_FOLLOW1(cyl_bessel_i1, x)
