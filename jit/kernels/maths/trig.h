// sin, cos and tan. An angle is a whole number of quarter turns, and a pair within an eighth of a turn of 0.
// provides: kpl_own_sin kpl_own_cos kpl_own_tan kpl_own_sincos
// needs: maths/pairs.h maths/far_angles.h maths/prebuilt.h
// types: double float

// Up to here, three parts of pi / 2 are enough.
#define KPL_FAR_ANGLE_double 0x1p40
#define KPL_FAR_ANGLE_float 0x1p17f

typedef struct KPL_OWN(angle) {
  KPL_T hi, lo;
  KPL_BITS quarters; // in the low bits
} KPL_OWN(angle);

// These two leave out the quarter turns, and are not tidy.
KPL_INLINE KPL_T2 KPL_OWN(sine)(KPL_OWN(angle) r) {
  const KPL_T z = r.hi * r.hi, slope = KPL_MADD(-0.5f * r.hi, r.hi, 1);
  return KPL_PAIR_OF(r.hi, KPL_MADD(z * r.hi, KPL_POLYNOMIAL(SIN, z), r.lo * slope));
}
KPL_INLINE KPL_T2 KPL_OWN(cosine)(KPL_OWN(angle) r) {
  const KPL_T z = r.hi * r.hi, half = -0.5f * r.hi, head = KPL_MADD(half, r.hi, 1);
  const KPL_T lost = KPL_MADD(-r.hi, r.lo, KPL_MADD(half, r.hi, KPL_MINUS(1, head)));
  return KPL_PAIR_OF(head, KPL_MADD(z * z, KPL_POLYNOMIAL(COS, z), lost));
}

#if KPL_HAS_PREBUILT && KPL_CALLS_SIN
KPL_DECLARE_PREBUILT(sin);
KPL_DECLARE_PREBUILT(cos);
KPL_DECLARE_PREBUILT(tan);
#else
KPL_INLINE KPL_OWN(angle) KPL_OWN(near_angle)(KPL_T a) {
  const KPL_T tag = KPL_MADD(a, KPL_C(TWO_OVER_PI), KPL_ROUNDER), back = KPL_MINUS(KPL_ROUNDER, tag);
  const KPL_T2 second = KPL_OWN(times)(KPL_PAIR_OF(KPL_C(HALF_PI_LO), KPL_C(HALF_PI_LOWEST)), back);
  const KPL_T2 rest = KPL_OWN(quick_sum)(KPL_MADD(back, KPL_C(HALF_PI), a), second.hi); // both steps are exact
  const KPL_OWN(angle) angle = {rest.hi, rest.lo + second.lo, KPL_TO_BITS(tag)};
  return angle;
}

KPL_INLINE KPL_OWN(angle) KPL_OWN(far_angle)(KPL_T a) {
  const kpl_turns turns = kpl_turns_of(a);
  const double unit = KPL_HALF_PI_double * 0x1p-64, unit_lo = KPL_HALF_PI_LO_double * 0x1p-64;
  const KPL_T hi = (KPL_T)(turns.hi * unit);
  const double lo = KPL_PRIMITIVE_double(fma)(turns.hi, unit, -(double)hi) + (turns.hi * unit_lo + turns.lo * unit);
  const KPL_OWN(angle) angle = {hi, a < INFINITY ? (KPL_T)lo : NAN, turns.quarters};
  return angle;
}

KPL_INLINE KPL_T KPL_OWN(sin_of)(KPL_OWN(angle) r) {
  const KPL_T y = KPL_SELECT(r.quarters & 1, KPL_OWN(total)(KPL_OWN(cosine)(r)), KPL_OWN(total)(KPL_OWN(sine)(r)));
  return KPL_OWN(flip)(y, r.quarters << (8 * sizeof y - 2));
}

KPL_INLINE KPL_T KPL_OWN(cos_of)(KPL_OWN(angle) r) {
  r.quarters++;
  return KPL_OWN(sin_of)(r);
}

KPL_INLINE KPL_T KPL_OWN(tan_of)(KPL_OWN(angle) r) {
  const KPL_T2 s = KPL_OWN(tidy)(KPL_OWN(sine)(r)), c = KPL_OWN(tidy)(KPL_OWN(cosine)(r));
  const bool is_odd = r.quarters & 1;
  const KPL_T y =
      KPL_OWN(total)(KPL_OWN(divide)(KPL_OWN(select_pair)(is_odd, c, s), KPL_OWN(select_pair)(is_odd, s, c)));
  return KPL_OWN(flip)(y, r.quarters << (8 * sizeof y - 1));
}

// `sign` has the sign that the result for |x| must be multiplied by. Only jit/prebuilt/ uses near_sin and its kin.
#define KPL_DEFINE_CIRCULAR(name, sign)                                                                  \
  KPL_FAR KPL_T KPL_OWN(far_##name)(KPL_T a) { return KPL_OWN(name##_of)(KPL_OWN(far_angle)(a)); }       \
  KPL_LANE_BY_LANE KPL_T KPL_OWN(mend_##name)(KPL_T a, KPL_T y) {                                        \
    return a > KPL_C(FAR_ANGLE) ? KPL_OWN(far_##name)(a) : y;                                            \
  }                                                                                                      \
  KPL_INLINE KPL_T KPL_OWN(near_##name)(KPL_T x) {                                                       \
    return KPL_OWN(flip)(KPL_OWN(name##_of)(KPL_OWN(near_angle)(KPL_ABS(x))), KPL_TO_BITS(sign));        \
  }                                                                                                      \
  KPL_INLINE KPL_T KPL_OWN(name)(KPL_T x) {                                                              \
    const KPL_T a = KPL_ABS(x), y = KPL_OWN(mend_##name)(a, KPL_OWN(name##_of)(KPL_OWN(near_angle)(a))); \
    return KPL_OWN(flip)(y, KPL_TO_BITS(sign));                                                          \
  }
KPL_DEFINE_CIRCULAR(sin, x)
KPL_DEFINE_CIRCULAR(cos, 0)
KPL_DEFINE_CIRCULAR(tan, x)
#endif
