// Logarithms, and the inverse hyperbolic functions. x is 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
// provides: kpl_own_log kpl_own_log2 kpl_own_log10 kpl_own_log1p kpl_own_asinh kpl_own_acosh kpl_own_atanh
// needs: maths/pairs.h
// types: double float

typedef struct KPL_OWN(factors) {
  KPL_T k, f;
} KPL_OWN(factors);

KPL_INLINE KPL_OWN(factors) KPL_OWN(factorise)(KPL_T x) {
  const bool is_subnormal = x < KPL_C(LEAST_NORMAL);
  const KPL_BITS least = KPL_TO_BITS(KPL_C(ROOT_HALF)), fraction = ((KPL_BITS)1 << KPL_C(FRACTION_BITS)) - 1;
  const KPL_BITS bits = KPL_TO_BITS(KPL_SELECT(is_subnormal, x * KPL_C(WHOLE), x)) + (KPL_TO_BITS(1) - least);
  const KPL_T tag = KPL_FROM_BITS((bits >> KPL_C(FRACTION_BITS)) + KPL_TO_BITS(KPL_C(WHOLE)));
  const KPL_T zero = KPL_C(WHOLE) + KPL_C(BIAS);
  const KPL_OWN(factors) factors = {KPL_MINUS(tag, KPL_SELECT(is_subnormal, zero + KPL_C(FRACTION_BITS), zero)),
                                    KPL_MINUS(KPL_FROM_BITS((bits & fraction) + least), 1)};
  return factors;
}

// y, if x is positive and finite; and otherwise the logarithm of x.
KPL_INLINE KPL_T KPL_OWN(log_or)(KPL_T x, KPL_T y) {
  return KPL_SELECT(x > 0, KPL_SELECT(x == INFINITY, x, y), KPL_SELECT(x == 0, -INFINITY, NAN));
}

// log(1 + f) - f + f^2 / 2 + extra. A polynomial in f would be too long for a double, so that has one in f / (2 + f).
KPL_INLINE KPL_T KPL_OWN(log_tail)(KPL_T f, KPL_T extra) {
  if (sizeof f == sizeof(float)) return KPL_MADD(f * f * f, KPL_POLYNOMIAL(LOG, f), extra);
  const KPL_T s = f * (1 / (2 + f)), z = s * s;
  return KPL_MADD(s, KPL_MADD(z, KPL_POLYNOMIAL(LOG, z), 0.5f * f * f), extra);
}

KPL_INLINE KPL_T KPL_OWN(log)(KPL_T x) {
  const KPL_OWN(factors) of = KPL_OWN(factorise)(x);
  const KPL_T rest = KPL_MADD(-0.5f * of.f, of.f, KPL_OWN(log_tail)(of.f, of.k * KPL_C(LN2_LO)));
  return KPL_OWN(log_or)(x, KPL_MADD(of.k, KPL_C(LN2), of.f + rest));
}

// The logarithm plus `extra`, with a few digits to spare. It is not tidy.
KPL_INLINE KPL_T2 KPL_OWN(log_pair)(KPL_OWN(factors) of, KPL_T extra) {
  const KPL_T half = -0.5f * of.f, head = KPL_MADD(half, of.f, of.f);
  const KPL_T2 sum = KPL_OWN(quick_sum)(of.k * KPL_C(SHORT_LN2), head);
  const KPL_T lost = sum.lo + KPL_MADD(half, of.f, KPL_MINUS(of.f, head));
  return KPL_PAIR_OF(sum.hi, KPL_OWN(log_tail)(of.f, KPL_MADD(of.k, KPL_C(SHORT_LN2_LO), lost + extra)));
}

KPL_INLINE KPL_T2 KPL_OWN(log_times)(KPL_T x, KPL_T2 factor) {
  return KPL_OWN(multiply)(KPL_OWN(tidy)(KPL_OWN(log_pair)(KPL_OWN(factorise)(x), 0)), factor);
}

KPL_INLINE KPL_T KPL_OWN(log2)(KPL_T x) {
  return KPL_OWN(log_or)(x, KPL_OWN(total)(KPL_OWN(log_times)(x, KPL_CONSTANT_PAIR(LOG2E))));
}

KPL_INLINE KPL_T KPL_OWN(log10)(KPL_T x) {
  return KPL_OWN(log_or)(x, KPL_OWN(total)(KPL_OWN(log_times)(x, KPL_CONSTANT_PAIR(LOG10E))));
}

// log(1 + x) + doublings log 2.
KPL_INLINE KPL_T KPL_OWN(log1p_doubled)(KPL_T x, KPL_T doublings) {
  const KPL_T2 sum = KPL_OWN(sum)(1, x);
  const KPL_OWN(factors) of_sum = KPL_OWN(factorise)(sum.hi);
  const bool is_small = of_sum.k == 0;
  const KPL_OWN(factors) factors = {of_sum.k + doublings, KPL_SELECT(is_small, x, of_sum.f)};
  return KPL_OWN(log_or)(sum.hi, KPL_OWN(total)(KPL_OWN(log_pair)(factors, KPL_SELECT(is_small, 0, sum.lo / sum.hi))));
}

KPL_INLINE KPL_T KPL_OWN(log1p)(KPL_T x) { return KPL_WITH_SIGN(KPL_OWN(log1p_doubled)(x, 0), x); }

// Where a square might overflow, these two are log 2x.
KPL_INLINE KPL_T KPL_OWN(asinh)(KPL_T x) {
  const KPL_T a = KPL_ABS(x), usual = KPL_MADD(a, a / (1 + KPL_SQRT(KPL_MADD(a, a, 1))), a);
  const bool is_huge = a > KPL_C(WHOLE);
  return KPL_WITH_SIGN(KPL_OWN(log1p_doubled)(KPL_SELECT(is_huge, a, usual), KPL_SELECT(is_huge, 1, 0)), x);
}

KPL_INLINE KPL_T KPL_OWN(acosh)(KPL_T x) {
  const KPL_T t = KPL_MINUS(x, 1), usual = t + KPL_SQRT(KPL_MADD(t, t, 2 * t));
  const bool is_huge = x > KPL_C(WHOLE);
  return KPL_SELECT(x < 1, NAN, KPL_OWN(log1p_doubled)(KPL_SELECT(is_huge, t, usual), KPL_SELECT(is_huge, 1, 0)));
}

KPL_INLINE KPL_T KPL_OWN(atanh)(KPL_T x) {
  const KPL_T a = KPL_ABS(x), y = 0.5f * KPL_OWN(log1p_doubled)(KPL_MADD(2 * a, a / (1 - a), 2 * a), 0);
  return KPL_WITH_SIGN(KPL_SELECT(a > 1, NAN, y), x);
}
