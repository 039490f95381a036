// The functions of <complex.h> that need only + - * / and sqrt. Each works on doubles, and rounds its result to its
// argument's width. docs/same-bits.md states them: they are frozen.
// provides: kpl_std_creal kpl_std_cimag kpl_std_conj kpl_std_cabs kpl_std_csqrt

KPL_INLINE double kpl_larger_part(double x, double y) { return fabs(x) < fabs(y) ? fabs(y) : fabs(x); }

// Scaled by a power of two, so that the squares neither overflow nor lose digits.
KPL_INLINE double kpl_modulus(double x, double y) {
  if (fabs(x) == INFINITY || fabs(y) == INFINITY) return INFINITY;
  const double larger = kpl_larger_part(x, y);
  const double scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
  const double back = larger > 0x1p500 ? 0x1p600 : larger < 0x1p-500 ? 0x1p-600 : 1;
  x *= scale, y *= scale;
  return sqrt(x * x + y * y) * back;
}

// The larger part of the root comes from a sum that cannot cancel, and the smaller from their product, y / 2.
KPL_BRANCHY kpl_complex128 kpl_complex_root(double x, double y) {
  if (fabs(y) == INFINITY) return kpl_complex(HUGE_VAL, y);
  if (x == 0 && y == 0) return kpl_complex(0.0, y);
  const double larger = kpl_larger_part(x, y);
  const double scale = larger > 0x1p1020 ? 0.25 : larger < 0x1p-1000 ? 0x1p108 : 1;
  const double back = larger > 0x1p1020 ? 2 : larger < 0x1p-1000 ? 0x1p-54 : 1;
  const double t = sqrt((fabs(x * scale) + kpl_modulus(x * scale, y * scale)) * 0.5) * back, u = fabs(y) / (2 * t);
  return x >= 0 ? kpl_complex(t, copysign(u, y)) : kpl_complex(u, copysign(t, y));
}

#define KPL_DEFINE_FUNCTIONS(Z, T)                                                \
  KPL_INLINE T kpl_creal_##T(Z z) { return KPL_RE(z); }                           \
  KPL_INLINE T kpl_cimag_##T(Z z) { return KPL_IM(z); }                           \
  KPL_INLINE T kpl_cabs_##T(Z z) { return (T)kpl_modulus(KPL_RE(z), KPL_IM(z)); } \
  KPL_INLINE Z kpl_conj_##T(Z z) { return kpl_complex(KPL_RE(z), -KPL_IM(z)); }   \
  KPL_INLINE Z kpl_csqrt_##T(Z z) { return kpl_complex_root(KPL_RE(z), KPL_IM(z)); }
KPL_DEFINE_FUNCTIONS(kpl_complex64, float)
KPL_DEFINE_FUNCTIONS(kpl_complex128, double)

#define kpl_std_creal(z) KPL_BY_WIDTH(kpl_creal, z)
#define kpl_std_cimag(z) KPL_BY_WIDTH(kpl_cimag, z)
#define kpl_std_cabs(z) KPL_BY_WIDTH(kpl_cabs, z)
#define kpl_std_conj(z) KPL_BY_WIDTH(kpl_conj, z)
#define kpl_std_csqrt(z) KPL_BY_WIDTH(kpl_csqrt, z)
