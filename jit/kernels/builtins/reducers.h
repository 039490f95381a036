// The built-in reducers: for each, how to set `a` to the identity, given its type's extremes, and how to fold `b` in.

#define KPL_INIT_sum(a, least, most) a = kpl_zero
#define KPL_JOIN_sum(a, b, least, most) a += b
#define KPL_INIT_exact_sum(a, least, most) a = 0
#define KPL_JOIN_exact_sum(a, b, least, most) // its terms go elsewhere: see skeletons/exact_sums.h
#define KPL_INIT_prod(a, least, most) a = 1
#define KPL_JOIN_prod(a, b, least, most) a = KPL_TIMES(a, b)
#define KPL_INIT_min(a, least, most) a = most
#define KPL_JOIN_min(a, b, least, most) a = kpl_min(a, b)
#define KPL_INIT_max(a, least, most) a = least
#define KPL_JOIN_max(a, b, least, most) a = kpl_max(a, b)
#define KPL_INIT_land(a, least, most) a = 1
#define KPL_JOIN_land(a, b, least, most) a = (a != 0) & (b != 0)
#define KPL_INIT_lor(a, least, most) a = 0
#define KPL_JOIN_lor(a, b, least, most) a = (a != 0) | (b != 0)
#define KPL_INIT_band(a, least, most) a = (KPL_TYPEOF(a))(-1)
#define KPL_JOIN_band(a, b, least, most) a &= b
#define KPL_INIT_bor(a, least, most) a = 0
#define KPL_JOIN_bor(a, b, least, most) a |= b
#define KPL_INIT_minmax(a, least, most) a.min = most, a.max = least
#define KPL_JOIN_minmax(a, b, least, most) a.min = kpl_min(a.min, b.min), a.max = kpl_max(a.max, b.max)

// The identity stands for no item, so it loses even to an item of its own value. So does a NaN.
#define KPL_IS_NO_ITEM(x, worst) ((x.val == worst && x.loc == -1) || x.val != x.val)
#define KPL_KEEP_BETTER(a, b, worst, beats)                                                 \
  if (!KPL_IS_NO_ITEM(b, worst) &&                                                          \
      (KPL_IS_NO_ITEM(a, worst) || b.val beats a.val || (b.val == a.val && b.loc < a.loc))) \
  a = b
#define KPL_INIT_minloc(a, least, most) a.val = most, a.loc = -1
#define KPL_JOIN_minloc(a, b, least, most) KPL_KEEP_BETTER(a, b, most, <)
#define KPL_INIT_maxloc(a, least, most) a.val = least, a.loc = -1
#define KPL_JOIN_maxloc(a, b, least, most) KPL_KEEP_BETTER(a, b, least, >)
