// pow and cbrt, as exponentials of logarithms.
// provides: kpl_own_pow kpl_own_cbrt
// needs: maths/fine_exp.h maths/log.h
// types: double float

// A power multiplies the logarithm's error by up to 745, so this has 13 bits to spare. With s = f / (2 + f),
// log(1 + f) is 2 s + s^3 (2/3 + s^2 (2/5 + ...)), and only the innermost bracket is not a pair.
KPL_INLINE KPL_T2 KPL_OWN(fine_log)(KPL_T x) {
  const KPL_OWN(factors) of = KPL_OWN(factorise)(x);
  const KPL_T inverse = 1 / (2 + of.f), s = KPL_SCALED(of.f, inverse);
  const KPL_T s_lo = KPL_MADD(-s, of.f, KPL_MADD(s, -2, of.f)) * inverse;
  const KPL_T z = KPL_SCALED(s, s), z_lo = KPL_MADD(s, s, -z), inner = KPL_POLYNOMIAL(FINE_LOG, z);
  const KPL_T outer = KPL_MADD(z, inner, 2 * KPL_C(THIRD));
  const KPL_T outer_lo =
      KPL_MADD(z, inner, KPL_MINUS(2 * KPL_C(THIRD), outer)) + KPL_MADD(z_lo, inner, 2 * KPL_C(THIRD_LO));
  const KPL_T2 tail = KPL_OWN(multiply)(KPL_OWN(times)(KPL_PAIR_OF(z, z_lo), s), KPL_PAIR_OF(outer, outer_lo));
  const KPL_T2 series = KPL_OWN(quick_sum)(2 * s, tail.hi);
  const KPL_T2 sum = KPL_OWN(quick_sum)(of.k * KPL_C(SHORT_LN2), series.hi);
  const KPL_T slope = KPL_MADD(KPL_MADD(z, z, z), 2, 2), lost = KPL_MADD(s_lo, slope, tail.lo) + (series.lo + sum.lo);
  const KPL_T2 y = KPL_OWN(quick_sum)(sum.hi, KPL_MADD(of.k, KPL_C(SHORT_LN2_LO), lost));
  return KPL_PAIR_OF(KPL_OWN(log_or)(x, y.hi), y.lo);
}

// A square is a product, so that nothing else is left of pow(x, 2) once it is compiled.
KPL_INLINE KPL_T KPL_OWN(pow)(KPL_T x, KPL_T y) {
#if __FINITE_MATH_ONLY__ // under fast maths, gcc has products and roots for such powers
  if (__builtin_constant_p(y) && KPL_ABS(y) <= 64 && 2 * y == (int)(2 * y)) return KPL_C(PRIMITIVE)(pow)(x, y);
#endif
  const KPL_T a = KPL_ABS(x), b = KPL_ABS(y);
  const KPL_T size = KPL_SELECT(y == 2, x * x, KPL_OWN(exp_of_pair)(KPL_OWN(times)(KPL_OWN(fine_log)(a), y)));
  if (KPL_SHORTCUT(x > 0 && size == size)) return size;
  const bool is_whole = KPL_OWN(nearest)(b) == b, is_odd = is_whole & (KPL_OWN(nearest)(0.5f * b) != 0.5f * b);
  const bool is_one = (y == 0) | (x == 1) | ((a == 1) & (b == INFINITY));
  const bool is_complex = (x < 0) & (a < INFINITY) & !is_whole;
  return KPL_SELECT(is_one, 1, KPL_SELECT(is_complex, NAN, KPL_SELECT(is_odd, KPL_WITH_SIGN(size, x), size)));
}

KPL_INLINE KPL_T KPL_OWN(cbrt)(KPL_T x) {
  const KPL_T a = KPL_ABS(x), y = KPL_OWN(exp_of_pair)(KPL_OWN(log_times)(a, KPL_CONSTANT_PAIR(THIRD)));
  return KPL_SELECT((a > 0) & (a < INFINITY), KPL_WITH_SIGN(y, x), x);
}
