// asin, acos, atan and atan2. Each is some quarter turns, plus or minus the series of a small number.
// provides: kpl_own_asin kpl_own_acos kpl_own_atan kpl_own_atan2
// needs: maths/pairs.h
// types: double float

// quarters pi / 2 + t + t excess, with one rounding that matters.
KPL_INLINE KPL_T KPL_OWN(turned)(KPL_T quarters, KPL_T t, KPL_T excess) {
  const KPL_T2 sum = KPL_OWN(quick_sum)(quarters * KPL_C(HALF_PI), t);
  return sum.hi + KPL_MADD(t, excess, KPL_MADD(quarters, KPL_C(HALF_PI_LO), sum.lo));
}

// Above 1/2, asin a is pi / 2 - 2 asin sqrt((1 - a) / 2).
KPL_INLINE KPL_T KPL_OWN(asin)(KPL_T x) {
  const KPL_T a = KPL_ABS(x);
  const bool is_steep = a > 0.5f;
  const KPL_T z = KPL_SELECT(is_steep, KPL_MADD(a, -0.5f, 0.5f), a * a), t = KPL_SELECT(is_steep, -2 * KPL_SQRT(z), a);
  return KPL_WITH_SIGN(KPL_OWN(turned)(KPL_SELECT(is_steep, 1, 0), t, z * KPL_POLYNOMIAL(ASIN, z)), x);
}

KPL_INLINE KPL_T KPL_OWN(acos)(KPL_T x) {
  const KPL_T a = KPL_ABS(x);
  const bool is_steep = a > 0.5f;
  const KPL_T z = KPL_SELECT(is_steep, KPL_MADD(a, -0.5f, 0.5f), a * a);
  const KPL_T t = KPL_SELECT(is_steep, KPL_WITH_SIGN(2 * KPL_SQRT(z), x), -x);
  return KPL_OWN(turned)(KPL_SELECT(is_steep, KPL_SELECT(x < 0, 2, 0), 1), t, z * KPL_POLYNOMIAL(ASIN, z));
}

// The angle is measured from the nearest axis.
KPL_INLINE KPL_T KPL_OWN(atan2)(KPL_T y, KPL_T x) {
  const KPL_T a = KPL_ABS(y), b = KPL_ABS(x);
  const bool is_steep = a > b;
  const KPL_T ratio = KPL_SELECT(is_steep, b, a) / KPL_SELECT(is_steep, a, b);
  const KPL_T size = KPL_SELECT(a == b, KPL_SELECT(a == 0, 0, 1), ratio),
              z = size * size; // for two zeros or infinities
  const KPL_T t = KPL_OWN(flip)(KPL_SELECT(is_steep, -size, size), KPL_TO_BITS(x));
  const KPL_T quarters = KPL_SELECT(is_steep, 1, 1 - KPL_WITH_SIGN(1, x));
  return KPL_WITH_SIGN(KPL_OWN(turned)(quarters, t, z * KPL_POLYNOMIAL(ATAN, z)), y);
}

KPL_INLINE KPL_T KPL_OWN(atan)(KPL_T x) { return KPL_OWN(atan2)(x, 1); }
