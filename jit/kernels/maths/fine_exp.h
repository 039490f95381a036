// The exponential of a pair, with digits to spare, and the functions that come straight from it.
// provides: kpl_own_exp2 kpl_own_exp10 kpl_own_expm1 kpl_own_sinh kpl_own_cosh kpl_own_tanh
// needs: maths/exp.h
// types: double float

// Beyond this, 1 is nothing beside e^x.
#define KPL_EXP_HUGE_double 45
#define KPL_EXP_HUGE_float 22

// e^x is 2^k (1 + head + tail), and 1 is 2^k `one`.
typedef struct KPL_OWN(power) {
  KPL_T tag, head, tail, one;
} KPL_OWN(power);

KPL_INLINE KPL_OWN(power) KPL_OWN(power_of_e)(KPL_T x, KPL_T x_lo) {
  const KPL_T tag = KPL_MADD(x, KPL_C(LOG2E), KPL_TAG_OF_ZERO), k = KPL_MINUS(tag, KPL_TAG_OF_ZERO);
  const KPL_T r = KPL_MADD(k, -KPL_C(LN2), x), r_lo = KPL_MADD(k, -KPL_C(LN2_LO), x_lo); // r is exact
  const KPL_T square = r * r, series = KPL_POLYNOMIAL(EXPM1, r);
  const KPL_T tail = KPL_MADD(square, series, KPL_MADD(r_lo, KPL_MADD(square, series, r), r_lo));
  const KPL_T one = KPL_SELECT(x > KPL_C(EXP_HUGE), 0, KPL_POWER_OF_2(3 * KPL_C(BIAS) - KPL_TO_BITS(tag)));
  const KPL_OWN(power) power = {tag, r, tail, one};
  return power;
}

// e^x and e^x - 1, over 2^k.
KPL_INLINE KPL_T2 KPL_OWN(mantissa)(KPL_OWN(power) power) {
  const KPL_T2 sum = KPL_OWN(quick_sum)(1, power.head);
  return KPL_OWN(quick_sum)(sum.hi, sum.lo + power.tail);
}
KPL_INLINE KPL_T2 KPL_OWN(mantissa_less_one)(KPL_OWN(power) power) {
  const KPL_T2 start = KPL_OWN(sum)(1, -power.one), head = KPL_OWN(quick_sum)(start.hi, power.head);
  const KPL_T2 sum = KPL_OWN(quick_sum)(head.hi, power.tail);
  return KPL_PAIR_OF(sum.hi, sum.lo + (head.lo + start.lo));
}

// x must be tidy.
KPL_INLINE KPL_T KPL_OWN(exp_of_pair)(KPL_T2 x) {
  const KPL_OWN(power) power = KPL_OWN(power_of_e)(x.hi, x.lo);
  return KPL_OWN(scale)(KPL_OWN(mantissa)(power).hi, power.tag, x.hi);
}

KPL_INLINE KPL_T KPL_OWN(exp2)(KPL_T x) { return KPL_OWN(exp_of_pair)(KPL_OWN(times)(KPL_CONSTANT_PAIR(LN2), x)); }
KPL_INLINE KPL_T KPL_OWN(exp10)(KPL_T x) { return KPL_OWN(exp_of_pair)(KPL_OWN(times)(KPL_CONSTANT_PAIR(LN10), x)); }

KPL_INLINE KPL_T KPL_OWN(expm1)(KPL_T x) {
  const KPL_OWN(power) power = KPL_OWN(power_of_e)(x, 0);
  const KPL_T y = KPL_OWN(scale)(KPL_OWN(total)(KPL_OWN(mantissa_less_one)(power)), power.tag, x);
  return KPL_WITH_SIGN(KPL_SELECT(x < -KPL_C(EXP_HUGE), 1, y), x);
}

// (a + b 2^-k) 2^k / 2, where a is the larger.
KPL_INLINE KPL_T KPL_OWN(mean)(KPL_T2 a, KPL_T2 b, KPL_OWN(power) power, KPL_T x) {
  const KPL_T2 sum = KPL_OWN(quick_sum)(a.hi, b.hi * power.one);
  return KPL_OWN(scale)(sum.hi + (sum.lo + KPL_MADD(b.lo, power.one, a.lo)), KPL_MINUS(power.tag, 1), x);
}

// The mean of e^a - 1 and (e^a - 1) / e^a, in which nothing cancels.
KPL_INLINE KPL_T KPL_OWN(sinh)(KPL_T x) {
  const KPL_T a = KPL_ABS(x);
  const KPL_OWN(power) power = KPL_OWN(power_of_e)(a, 0);
  const KPL_T2 less = KPL_OWN(mantissa_less_one)(power);
  return KPL_WITH_SIGN(KPL_OWN(mean)(less, KPL_OWN(divide)(less, KPL_OWN(mantissa)(power)), power, a), x);
}

KPL_INLINE KPL_T KPL_OWN(cosh)(KPL_T x) {
  const KPL_T a = KPL_ABS(x);
  const KPL_OWN(power) power = KPL_OWN(power_of_e)(a, 0);
  const KPL_T2 m = KPL_OWN(mantissa)(power);
  return KPL_OWN(mean)(m, KPL_OWN(divide)(KPL_PAIR_OF(power.one, 0), m), power, a);
}

// (e^2a - 1) / (e^2a + 1).
KPL_INLINE KPL_T KPL_OWN(tanh)(KPL_T x) {
  const KPL_T twice = 2 * KPL_ABS(x);
  const KPL_OWN(power) power = KPL_OWN(power_of_e)(twice, 0);
  const KPL_T2 less = KPL_OWN(mantissa_less_one)(power);
  const KPL_T y = KPL_OWN(total)(KPL_OWN(divide)(less, KPL_OWN(plus)(less, 2 * power.one)));
  return KPL_WITH_SIGN(KPL_SELECT(twice > KPL_C(EXP_HUGE), 1, y), x);
}
