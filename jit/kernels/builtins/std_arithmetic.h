// The GPU vendors' arithmetic that names its rounding. Each operation rounds once, under any `math` option.
// provides: kpl_std___frsqrt_rn kpl_std___fadd_rn kpl_std___fadd_rz kpl_std___fadd_rd kpl_std___fadd_ru
// provides: kpl_std___fsub_rn kpl_std___fsub_rz kpl_std___fsub_rd kpl_std___fsub_ru kpl_std___fmul_rn kpl_std___fmul_rz
// provides: kpl_std___fmul_rd kpl_std___fmul_ru kpl_std___fdiv_rn kpl_std___fdiv_rz kpl_std___fdiv_rd kpl_std___fdiv_ru
// provides: kpl_std___frcp_rn kpl_std___frcp_rz kpl_std___frcp_rd kpl_std___frcp_ru kpl_std___fsqrt_rn
// provides: kpl_std___fsqrt_rz kpl_std___fsqrt_rd kpl_std___fsqrt_ru kpl_std___fmaf_rn kpl_std___fmaf_rz
// provides: kpl_std___fmaf_rd kpl_std___fmaf_ru kpl_std___dadd_rn kpl_std___dadd_rz kpl_std___dadd_rd kpl_std___dadd_ru
// provides: kpl_std___dsub_rn kpl_std___dsub_rz kpl_std___dsub_rd kpl_std___dsub_ru kpl_std___dmul_rn kpl_std___dmul_rz
// provides: kpl_std___dmul_rd kpl_std___dmul_ru kpl_std___ddiv_rn kpl_std___ddiv_rz kpl_std___ddiv_rd kpl_std___ddiv_ru
// provides: kpl_std___drcp_rn kpl_std___drcp_rz kpl_std___drcp_rd kpl_std___drcp_ru kpl_std___dsqrt_rn
// provides: kpl_std___dsqrt_rz kpl_std___dsqrt_rd kpl_std___dsqrt_ru kpl_std___fma_rn kpl_std___fma_rz kpl_std___fma_rd
// provides: kpl_std___fma_ru
// needs: builtins/std_rounding.h

#if !KPL_HAS_CUDA_LIBRARY
// The number mantissa * 2^exponent.
typedef struct kpl_exact {
  __int128 kpl_mantissa;
  int kpl_exponent;
} kpl_exact;

KPL_INLINE kpl_exact kpl_exactly(double x) {
  int exponent;
  const int64_t mantissa = (int64_t)(frexp(x, &exponent) * 0x1p53);
  const kpl_exact exact = {mantissa, exponent - 53};
  return exact;
}

KPL_INLINE void kpl_order_by_exponent(kpl_exact *a, kpl_exact *b) {
  const kpl_exact first = *a;
  if (first.kpl_exponent > b->kpl_exponent) *a = *b, *b = first;
}

// The exact sign of x y + z + w, for finite numbers. The terms are added from the least exponent up. Bits that are
// shifted out make a fraction in [0, 1), which matters only if the rest is 0.
static inline int kpl_exact_sign(double x, double y, double z, double w) {
  kpl_exact terms[] = {kpl_exactly(x), kpl_exactly(z), kpl_exactly(w)};
  const kpl_exact factor = kpl_exactly(y);
  terms[0].kpl_mantissa *= factor.kpl_mantissa;
  terms[0].kpl_exponent += factor.kpl_exponent;
  kpl_order_by_exponent(&terms[0], &terms[1]);
  kpl_order_by_exponent(&terms[1], &terms[2]);
  kpl_order_by_exponent(&terms[0], &terms[1]);

  __int128 sum = terms[0].kpl_mantissa;
  bool has_fraction = false;
  for (int n = 1; n < 3; n++) {
    const int shift = kpl_min(terms[n].kpl_exponent - terms[n - 1].kpl_exponent, 120);
    has_fraction |= (sum & (((__int128)1 << shift) - 1)) != 0;
    sum = (sum >> shift) + terms[n].kpl_mantissa;
  }
  return sum ? KPL_COMPARE(sum, 0) : has_fraction;
}

KPL_INLINE int kpl_error_of_fma(double nearest, double x, double y, double z) {
  if (!isfinite(x) || !isfinite(y) || !isfinite(z)) return 0;
  return isinf(nearest) ? KPL_COMPARE(nearest, 0) : -kpl_exact_sign(x, y, z, -nearest);
}

KPL_INLINE int kpl_error_of_quotient(double nearest, double x, double y) {
  if (!isfinite(x) || !isfinite(y) || y == 0) return 0;
  return isinf(nearest) ? KPL_COMPARE(nearest, 0) : kpl_exact_sign(nearest, y, -x, 0) * KPL_COMPARE(y, 0);
}

KPL_INLINE int kpl_error_of_root(double nearest, double x) {
  return isfinite(nearest) ? kpl_exact_sign(nearest, nearest, -x, 0) : 0;
}
#endif

// No compiler fuses or reorders across a volatile.
#define KPL_ALONE(T, x, operation, y)                \
  ({                                                 \
    volatile T a = x, b = y, result = a operation b; \
    (T) result;                                      \
  })

// Terms that cancel give -0 when rounding down, and otherwise +0. Negating the terms and the result does just that.
#define KPL_SUM(T, x, y) (rounding == KPL_DOWN ? -KPL_ALONE(T, -x, -, y) : KPL_ALONE(T, x, +, y))
#define KPL_FUSED(T, x, y, z) (rounding == KPL_DOWN ? KPL_ALONE(T, fma(-x, y, -z), *, -1) : fma(x, y, z))

#define KPL_ARITHMETIC(T, prefix, fused)                                                                          \
  KPL_ROUNDINGS(T, prefix##add, (T x, T y), (x, y), KPL_SUM(T, x, y), kpl_error_of_fma(nearest, x, 1, y));        \
  KPL_ROUNDINGS(T, prefix##sub, (T x, T y), (x, y), KPL_SUM(T, x, (-y)), kpl_error_of_fma(nearest, x, 1, -y));    \
  KPL_ROUNDINGS(T, prefix##mul, (T x, T y), (x, y), KPL_ALONE(T, x, *, y), kpl_error_of_fma(nearest, x, y, 0));   \
  KPL_ROUNDINGS(T, prefix##div, (T x, T y), (x, y), KPL_ALONE(T, x, /, y), kpl_error_of_quotient(nearest, x, y)); \
  KPL_ROUNDINGS(T, prefix##rcp, (T x), (x), KPL_ALONE(T, 1, /, x), kpl_error_of_quotient(nearest, 1, x));         \
  KPL_ROUNDINGS(T, prefix##sqrt, (T x), (x), (T)sqrt((double)x), kpl_error_of_root(nearest, x));                  \
  KPL_ROUNDINGS(T, fused, (T x, T y, T z), (x, y, z), KPL_FUSED(T, x, y, z), kpl_error_of_fma(nearest, x, y, z))
KPL_ARITHMETIC(float, __f, __fmaf);
KPL_ARITHMETIC(double, __d, __fma);

KPL_CUDA_INTRINSIC(float, __frsqrt_rn, (float x), (x), 1 / sqrt((double)x));
