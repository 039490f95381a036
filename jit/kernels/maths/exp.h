// exp. With k the whole number nearest to x / log 2, e^x is 2^k e^r, and r is small enough for a polynomial.
// provides: kpl_own_exp
// needs: maths/pairs.h maths/prebuilt.h
// types: double float

// Up to the first, e^x is a normal number. Beyond the second, it is 0 or infinite.
#define KPL_EXP_NORMAL_double 708
#define KPL_EXP_NORMAL_float 87
#define KPL_EXP_END_double 750
#define KPL_EXP_END_float 105
// A tag is k plus this, so its low bits are the sum of two biased exponents.
#define KPL_TAG_OF_ZERO (KPL_ROUNDER + 2 * KPL_C(BIAS))

// m 2^k, if that is a normal number.
#define KPL_SCALE_NORMAL(m, tag) ((m)*KPL_POWER_OF_2(KPL_TO_BITS(tag) - KPL_C(BIAS)))

// m 2^k, where that is about e^x. It takes two steps, since 2^k itself may be out of range.
KPL_INLINE KPL_T KPL_OWN(scale)(KPL_T m, KPL_T tag, KPL_T x) {
  const KPL_BITS both = KPL_TO_BITS(tag), half = both >> 1;
  if (KPL_SHORTCUT(KPL_ABS(x) < KPL_C(EXP_NORMAL))) return KPL_SCALE_NORMAL(m, tag);
  const KPL_T y = KPL_SCALED(KPL_SCALED(m, KPL_POWER_OF_2(half)), KPL_POWER_OF_2(both - half));
  return KPL_SELECT(x > KPL_C(EXP_END), INFINITY, KPL_SELECT(x < -KPL_C(EXP_END), 0, y));
}

#if KPL_HAS_PREBUILT && KPL_CALLS_EXP
KPL_DECLARE_PREBUILT(exp);
#else
KPL_INLINE KPL_T KPL_OWN(exp_in_range)(KPL_T x, bool is_surely_normal) {
  const KPL_T tag = KPL_MADD(x, KPL_C(LOG2E), KPL_TAG_OF_ZERO), k = KPL_MINUS(tag, KPL_TAG_OF_ZERO);
  const KPL_T r = KPL_MADD(k, -KPL_C(LN2_LO), KPL_MADD(k, -KPL_C(LN2), x));
  const KPL_T m = KPL_MADD(KPL_MADD(KPL_POLYNOMIAL(EXP, r), r, 1), r, 1);
  return is_surely_normal ? KPL_SCALE_NORMAL(m, tag) : KPL_OWN(scale)(m, tag, x);
}
KPL_INLINE KPL_T KPL_OWN(near_exp)(KPL_T x) { return KPL_OWN(exp_in_range)(x, true); }
KPL_INLINE KPL_T KPL_OWN(exp)(KPL_T x) { return KPL_OWN(exp_in_range)(x, false); }
#endif
