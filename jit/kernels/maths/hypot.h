// hypot. Scaling by a power of two keeps the squares from overflowing, and from losing digits.
// provides: kpl_own_hypot
// needs: maths/pairs.h
// types: double float

#define KPL_HYPOT_LARGE_double 0x1p400
#define KPL_HYPOT_LARGE_float 0x1p45f
#define KPL_HYPOT_SCALE_double 0x1p700
#define KPL_HYPOT_SCALE_float 0x1p100f

KPL_INLINE KPL_T KPL_OWN(hypot)(KPL_T x, KPL_T y) {
  const KPL_T a = KPL_ABS(x), b = KPL_ABS(y), larger = KPL_SELECT(a < b, b, a), smaller = KPL_SELECT(a < b, a, b);
  const bool is_large = larger > KPL_C(HYPOT_LARGE), is_small = larger < 1 / KPL_C(HYPOT_LARGE);
  const KPL_T up = KPL_C(HYPOT_SCALE), down = 1 / up;
  const KPL_T scale = KPL_SELECT(is_large, down, KPL_SELECT(is_small, up, 1));
  const KPL_T back = KPL_SELECT(is_large, up, KPL_SELECT(is_small, down, 1));
  const KPL_T p = KPL_SCALED(larger, scale), q = KPL_SCALED(smaller, scale);
  return KPL_SELECT((a == INFINITY) | (b == INFINITY), INFINITY, KPL_SQRT(KPL_MADD(p, p, q * q)) * back);
}
