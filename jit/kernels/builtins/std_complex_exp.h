// The functions of <complex.h> that rest on exp, log and their kin. They too work on doubles, and are frozen.
// provides: kpl_std_carg kpl_std_cexp kpl_std_clog
// needs: builtins/std_complex.h maths/exp.h maths/inverse_trig.h maths/log.h maths/trig.h

// In two steps where exp(x) alone would overflow.
KPL_BRANCHY kpl_complex128 kpl_complex_exponential(double x, double y) {
  if (y == 0) return kpl_complex(exp(x), y);
  const double first = exp(x > 709 ? x / 2 : x), second = x > 709 ? first : 1;
  return kpl_complex(first * cos(y) * second, first * sin(y) * second);
}

// Near the unit circle, the modulus has lost the digits that the logarithm needs.
KPL_BRANCHY kpl_complex128 kpl_complex_logarithm(double x, double y) {
  const double larger = kpl_larger_part(x, y), smaller = fabs(x) < fabs(y) ? x : y;
  if (larger > 0.5 && larger < 2)
    return kpl_complex(log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2, atan2(y, x));
  const double scale = larger > 0x1p1020 ? 0.5 : larger < 0x1p-1000 ? 0x1p54 : 1;
  const double doublings = larger > 0x1p1020 ? 1 : larger < 0x1p-1000 ? -54 : 0;
  return kpl_complex(log(kpl_modulus(x * scale, y * scale)) + doublings * M_LN2, atan2(y, x));
}

#define KPL_DEFINE_EXPONENTIALS(Z, T)                                                       \
  KPL_INLINE T kpl_carg_##T(Z z) { return (T)atan2((double)KPL_IM(z), (double)KPL_RE(z)); } \
  KPL_INLINE Z kpl_cexp_##T(Z z) { return kpl_complex_exponential(KPL_RE(z), KPL_IM(z)); }  \
  KPL_INLINE Z kpl_clog_##T(Z z) { return kpl_complex_logarithm(KPL_RE(z), KPL_IM(z)); }
KPL_DEFINE_EXPONENTIALS(kpl_complex64, float)
KPL_DEFINE_EXPONENTIALS(kpl_complex128, double)

#define kpl_std_carg(z) KPL_BY_WIDTH(kpl_carg, z)
#define kpl_std_cexp(z) KPL_BY_WIDTH(kpl_cexp, z)
#define kpl_std_clog(z) KPL_BY_WIDTH(kpl_clog, z)
