// + - * / on complex numbers, part by part. Every target calls these, and docs/same-bits.md states them: they are
// frozen.

// A GPU's constant tables may hold what a CPU's may. A CPU calls a formula with many branches, which its compiler would
// otherwise take seconds to vectorise, for no gain.
#if KPL_ON_GPU
#define KPL_CONSTEXPR __attribute__((always_inline)) constexpr
#define KPL_BRANCHY static inline
#else
#define KPL_CONSTEXPR inline __attribute__((always_inline))
#define KPL_BRANCHY static __attribute__((noinline, unused))
#endif

// An operand or a result. A real operand has no imaginary part, which is not the same as one of 0: there is nothing to
// multiply by an infinity, or to add to a -0.
#define KPL_DECLARE_PARTS(T)                                                      \
  typedef struct kpl_parts_##T {                                                  \
    T re, im;                                                                     \
    bool is_real;                                                                 \
  } kpl_parts_##T;                                                                \
  static KPL_CONSTEXPR kpl_parts_##T kpl_parts_of_##T(T re, T im, bool is_real) { \
    const kpl_parts_##T parts = {re, im, is_real};                                \
    return parts;                                                                 \
  }
KPL_DECLARE_PARTS(float)
KPL_DECLARE_PARTS(double)

// When gcc 12 puts both parts in one vector, it fuses a * c - b * d with a * d + b * c, though told not to. It does not
// see through this negation, so the kernel is spared the slower cure of backends/host/miscompiles.c.
#if KPL_ON_GPU
#define KPL_NEGATED(T, x) (-(x))
#else
#define KPL_DEFINE_NEGATION(T, Bits)                                            \
  KPL_INLINE T kpl_negated_##T(T x) {                                           \
    const Bits flipped = KPL_BIT_CAST(Bits, x) ^ (Bits)1 << (8 * sizeof x - 1); \
    return KPL_BIT_CAST(T, flipped);                                            \
  }
KPL_DEFINE_NEGATION(float, uint32_t)
KPL_DEFINE_NEGATION(double, uint64_t)
#define KPL_NEGATED(T, x) kpl_negated_##T(x)
#endif

#define KPL_DEFINE_FORMULAS(T)                                                                            \
  static KPL_CONSTEXPR kpl_parts_##T kpl_sum_of_##T(kpl_parts_##T x, kpl_parts_##T y) {                   \
    return kpl_parts_of_##T(x.re + y.re, x.is_real ? y.im : y.is_real ? x.im : x.im + y.im, false);       \
  }                                                                                                       \
  static KPL_CONSTEXPR kpl_parts_##T kpl_difference_of_##T(kpl_parts_##T x, kpl_parts_##T y) {            \
    return kpl_parts_of_##T(x.re - y.re, x.is_real ? -y.im : y.is_real ? x.im : x.im - y.im, false);      \
  }                                                                                                       \
  static KPL_CONSTEXPR kpl_parts_##T kpl_product_of_##T(kpl_parts_##T x, kpl_parts_##T y) {               \
    if (x.is_real) return kpl_parts_of_##T(x.re * y.re, x.re * y.im, false);                              \
    if (y.is_real) return kpl_parts_of_##T(x.re * y.re, x.im * y.re, false);                              \
    return kpl_parts_of_##T(x.re * y.re + KPL_NEGATED(T, x.im) * y.im, x.re * y.im + x.im * y.re, false); \
  }
KPL_DEFINE_FORMULAS(float)
KPL_DEFINE_FORMULAS(double)

// (p + q d / c) / t, where r is d / c. It goes round a ratio or a product that would lose its digits to underflow.
KPL_INLINE double kpl_part_of_quotient(double p, double q, double c, double d, double r, double t) {
  if (fabs(r) < DBL_MIN) return (p + d * (q / c)) / t;
  return fabs(q * r) < DBL_MIN ? p / t + q / t * r : (p + q * r) / t;
}

// A power of two that brings both parts well inside the range of doubles.
KPL_INLINE double kpl_scale_for_quotient(double p, double q) {
  const double larger = fabs(p) < fabs(q) ? fabs(q) : fabs(p);
  return larger >= 0x1p1023 ? 0.5 : larger < 0x1p-968 ? 0x1p107 : 1;
}

// Smith's method, with the scaling and the care for underflow of Baudin and Smith (2012).
KPL_BRANCHY kpl_parts_double kpl_divide(kpl_parts_double x, kpl_parts_double y) {
  const bool turns = fabs(y.im) > fabs(y.re); // both by -i, so that |d| <= |c|
  double a = turns ? x.im : x.re, b = turns ? -x.re : x.im, c = turns ? y.im : y.re, d = turns ? -y.re : y.im;
  if (d == 0) return kpl_parts_of_double(a / c, b / c, false);
  const double above = kpl_scale_for_quotient(a, b), below = kpl_scale_for_quotient(c, d), back = below / above;
  a *= above, b *= above, c *= below, d *= below;
  const double r = d / c, t = c + d * r;
  return kpl_parts_of_double(kpl_part_of_quotient(a, b, c, d, r, t) * back,
                             kpl_part_of_quotient(b, -a, c, d, r, t) * back, false);
}

static KPL_CONSTEXPR kpl_parts_double kpl_quotient_of_double(kpl_parts_double x, kpl_parts_double y) {
  return y.is_real ? kpl_parts_of_double(x.re / y.re, x.im / y.re, false) : kpl_divide(x, y);
}

static KPL_CONSTEXPR kpl_parts_float kpl_quotient_of_float(kpl_parts_float x, kpl_parts_float y) {
  if (y.is_real) return kpl_parts_of_float(x.re / y.re, x.im / y.re, false);
  const kpl_parts_double wide =
      kpl_divide(kpl_parts_of_double(x.re, x.im, false), kpl_parts_of_double(y.re, y.im, false));
  return kpl_parts_of_float((float)wide.re, (float)wide.im, false);
}
