// erf and erfc.
// provides: kpl_own_erf kpl_own_erfc
// needs: maths/pairs.h
// types: double float

// 1 / x, for an x between 2 and 32. These are the steps of NVIDIA's own rounded reciprocal, less its test of the range.
KPL_INLINE KPL_T KPL_OWN(inverse)(KPL_T x) {
#if defined(__CUDA_ARCH__) && !defined(KPL_NO_PTX)
  if constexpr (sizeof x == sizeof(float)) {
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"((float)x));
    return KPL_MADD(guess, -KPL_MADD(x, guess, -1), guess);
  }
#endif
  return 1 / x;
}

// erfc a is exp(-a^2) / (a + pole), times a polynomial in a / (a + pole). The exponential is 2^k e^r, as in exp.h, but
// the square goes into r unrounded. The polynomial holds a factor of 2^-64, so that 2^(k + 64) is always in range.
KPL_INLINE KPL_T KPL_OWN(erfc_of_size)(KPL_T size) {
  const KPL_T a = KPL_SELECT(size > KPL_C(ERFC_END), KPL_C(ERFC_END), size);
  const KPL_T inverse = KPL_OWN(inverse)(a + KPL_C(ERFC_POLE)), q = KPL_MADD(a, inverse, -0.5f);
  const KPL_T factor = KPL_POLYNOMIAL(ERFC, q) * inverse;
  const KPL_T zero = KPL_ROUNDER + KPL_C(BIAS) + 64, tag = KPL_MADD(a * a, -KPL_C(LOG2E), zero);
  const KPL_T k = KPL_MINUS(tag, zero);
  const KPL_T r = KPL_MADD(k, -KPL_C(SHORT_LN2_LO), KPL_MADD(a, -a, k * -KPL_C(SHORT_LN2)));
  return KPL_MADD(KPL_MADD(KPL_POLYNOMIAL(EXP, r), r, 1) * r, factor, factor) * KPL_POWER_OF_2(KPL_TO_BITS(tag));
}

KPL_INLINE KPL_T KPL_OWN(erfc)(KPL_T x) {
  const KPL_T y = KPL_OWN(erfc_of_size)(KPL_ABS(x));
  return KPL_SELECT(x < 0, 2 - y, y);
}

KPL_INLINE KPL_T KPL_OWN(erf)(KPL_T x) {
  const KPL_T a = KPL_ABS(x), z = x * x, small = KPL_MADD(x, KPL_POLYNOMIAL(ERF, z), x);
  if (KPL_SHORTCUT(a < 1)) return small;
  return KPL_SELECT(a < 1, small, KPL_WITH_SIGN(1 - KPL_OWN(erfc_of_size)(a), x));
}
