// lgamma and tgamma, from Stirling's series for log a!, where a is |x|. Gamma is a! / a for a positive x, and
// -pi / (a! sin(pi a)) for a negative one. All is done in pairs, so that the factorials come out exact.
// provides: kpl_own_lgamma kpl_own_tgamma
// needs: maths/pow.h maths/trig.h
// types: double float

KPL_INLINE KPL_T2 KPL_OWN(log_of_pair)(KPL_T2 x) {
  const KPL_T2 y = KPL_OWN(fine_log)(x.hi);
  return KPL_PAIR_OF(y.hi, y.lo + x.lo / x.hi);
}

// log z!, for z of at least 8. `hi` is infinite if that overflows.
KPL_INLINE KPL_T2 KPL_OWN(stirling)(KPL_T2 z) {
  const KPL_T2 log_z = KPL_OWN(log_of_pair)(z), most = KPL_OWN(multiply)(KPL_OWN(plus)(log_z, -1), z);
  const KPL_T inverse = 1 / z.hi, square = inverse * inverse;
  const KPL_T2 rest = KPL_OWN(add)(KPL_PAIR_OF(0.5f * log_z.hi, 0.5f * log_z.lo), KPL_CONSTANT_PAIR(LOG_ROOT_2PI));
  return KPL_OWN(add)(most, KPL_OWN(plus)(rest, inverse * KPL_POLYNOMIAL(STIRLING, square)));
}

// (a + 1) (a + 2) ... (a + 8), whose factors pair off as y, y + 6, y + 10 and y + 12.
KPL_INLINE KPL_T2 KPL_OWN(eight_factors)(KPL_T a) {
  const KPL_T2 y = KPL_OWN(multiply)(KPL_OWN(sum)(a, 1), KPL_OWN(sum)(a, 8));
  return KPL_OWN(multiply)(KPL_OWN(multiply)(y, KPL_OWN(plus)(y, 6)),
                           KPL_OWN(multiply)(KPL_OWN(plus)(y, 10), KPL_OWN(plus)(y, 12)));
}

// pi / |sin(pi a)|.
KPL_INLINE KPL_T2 KPL_OWN(reflection)(KPL_T a) {
  const KPL_T2 pi = KPL_PAIR_OF(2 * KPL_C(HALF_PI), 2 * KPL_C(HALF_PI_LO));
  const KPL_T part = KPL_ABS(KPL_MINUS(a, KPL_OWN(nearest)(a)));
  const bool is_steep = part > 0.25f;
  const KPL_T2 r = KPL_OWN(times)(pi, KPL_SELECT(is_steep, KPL_MINUS(0.5f, part), part));
  const KPL_OWN(angle) angle = {r.hi, r.lo, 0};
  return KPL_OWN(divide)(pi,
                         KPL_OWN(tidy)(KPL_OWN(select_pair)(is_steep, KPL_OWN(cosine)(angle), KPL_OWN(sine)(angle))));
}

// log |gamma(x)|, which is tidy, or else has an infinite `hi`. For a tiny x, gamma is 1 / x.
KPL_INLINE KPL_T2 KPL_OWN(log_gamma)(KPL_T x) {
  const KPL_T a = KPL_ABS(x);
  const bool is_shifted = a < 8, is_tiny = a < 0x1p-8f / KPL_C(WHOLE), is_reflected = (x < 0) & !is_tiny;
  const KPL_T2 factorial = KPL_OWN(stirling)(KPL_OWN(sum)(a, KPL_SELECT(is_shifted, 8, 0)));
  const KPL_T2 shift = KPL_OWN(select_pair)(is_shifted & !is_tiny, KPL_OWN(eight_factors)(a), KPL_PAIR_OF(1, 0));
  const KPL_T2 last = KPL_OWN(select_pair)(is_reflected, KPL_OWN(reflection)(a), KPL_PAIR_OF(a, 0));
  const KPL_T2 divisor = KPL_OWN(log_of_pair)(KPL_OWN(multiply)(shift, last));
  const KPL_T2 y = KPL_OWN(tidy)(
      KPL_OWN(add)(KPL_OWN(select_pair)(is_tiny, KPL_PAIR_OF(0, 0), factorial), KPL_PAIR_OF(-divisor.hi, -divisor.lo)));
  const KPL_T sign = KPL_SELECT(is_reflected, -1, 1);
  const bool is_infinite = ((x <= 0) & (KPL_OWN(nearest)(a) == a)) | (a == INFINITY) | (factorial.hi == INFINITY);
  return KPL_PAIR_OF(KPL_SELECT(is_infinite, INFINITY, sign * y.hi), sign * y.lo);
}

// Around its zeros at 1 and 2 it has a polynomial of its own.
KPL_INLINE KPL_T KPL_OWN(lgamma)(KPL_T x) {
  const KPL_T t = KPL_MINUS(x, 1.5f), u = KPL_MINUS(x, 1);
  return KPL_SELECT(KPL_ABS(t) < 0.625f, KPL_MADD(u, u, -u) * KPL_POLYNOMIAL(LGAMMA, t), KPL_OWN(log_gamma)(x).hi);
}

// Below 0 it is negative where a / 2 lies just above a whole number.
KPL_INLINE KPL_T KPL_OWN(tgamma)(KPL_T x) {
  const KPL_T a = KPL_ABS(x), size = KPL_OWN(exp_of_pair)(KPL_OWN(log_gamma)(x));
  const KPL_T reflected = KPL_SELECT(a > 2 * KPL_OWN(nearest)(0.5f * a), -size, size);
  return KPL_SELECT(x < 0, KPL_SELECT(KPL_OWN(nearest)(a) == a, NAN, reflected), KPL_WITH_SIGN(size, x));
}
