// Selecting without a branch, and arithmetic on pairs. A pair is a sum that is left undone, so it has about twice the
// digits of one number. It is tidy if `lo` is no more than a few roundings of `hi`.
// needs: maths/basis.h
// types: double float

// gcc would make a branch of ?:, and cannot always undo that when it comes to vectorise.
KPL_INLINE KPL_T KPL_SELECT(bool is_first, KPL_T first, KPL_T second) {
#if KPL_ON_GPU
  return is_first ? first : second;
#else
  const KPL_BITS mask = -(KPL_BITS)is_first;
  return KPL_FROM_BITS((KPL_TO_BITS(first) & mask) | (KPL_TO_BITS(second) & ~mask));
#endif
}

// Flips the sign of x if the top bit of `bits` is set.
KPL_INLINE KPL_T KPL_OWN(flip)(KPL_T x, KPL_BITS bits) { return KPL_FROM_BITS(KPL_TO_BITS(x) ^ (bits & KPL_SIGN_BIT)); }

// The whole number nearest to a, which is not negative.
KPL_INLINE KPL_T KPL_OWN(nearest)(KPL_T a) {
  return KPL_SELECT(a < KPL_C(WHOLE), KPL_MINUS(KPL_PLUS(a, KPL_C(WHOLE)), KPL_C(WHOLE)), a);
}

typedef struct KPL_T2 {
  KPL_T hi, lo;
} KPL_T2;

KPL_INLINE KPL_T2 KPL_PAIR_OF(KPL_T hi, KPL_T lo) {
  const KPL_T2 pair = {hi, lo};
  return pair;
}

KPL_INLINE KPL_T2 KPL_OWN(select_pair)(bool is_first, KPL_T2 first, KPL_T2 second) {
  return KPL_PAIR_OF(KPL_SELECT(is_first, first.hi, second.hi), KPL_SELECT(is_first, first.lo, second.lo));
}

// Exact if a is 0, or has no digit below the last of b's.
KPL_INLINE KPL_T2 KPL_OWN(quick_sum)(KPL_T a, KPL_T b) {
  const KPL_T hi = KPL_PLUS(a, b);
  return KPL_PAIR_OF(hi, KPL_PLUS(KPL_MINUS(a, hi), b));
}

// Always exact.
KPL_INLINE KPL_T2 KPL_OWN(sum)(KPL_T a, KPL_T b) {
  const KPL_T hi = KPL_PLUS(a, b), of_b = KPL_MINUS(hi, a);
  return KPL_PAIR_OF(hi, KPL_MINUS(a, KPL_MINUS(hi, of_b)) + KPL_MINUS(b, of_b));
}

KPL_INLINE KPL_T2 KPL_OWN(tidy)(KPL_T2 a) { return KPL_OWN(quick_sum)(a.hi, a.lo); }

KPL_INLINE KPL_T2 KPL_OWN(plus)(KPL_T2 a, KPL_T b) {
  const KPL_T2 sum = KPL_OWN(sum)(a.hi, b);
  return KPL_PAIR_OF(sum.hi, sum.lo + a.lo);
}

KPL_INLINE KPL_T2 KPL_OWN(add)(KPL_T2 a, KPL_T2 b) { return KPL_OWN(plus)(KPL_PAIR_OF(a.hi, a.lo + b.lo), b.hi); }

KPL_INLINE KPL_T2 KPL_OWN(times)(KPL_T2 a, KPL_T b) {
  const KPL_T hi = KPL_SCALED(a.hi, b);
  return KPL_PAIR_OF(hi, KPL_MADD(a.lo, b, KPL_MADD(a.hi, b, -hi)));
}

// b must be tidy, here and in a quotient.
KPL_INLINE KPL_T2 KPL_OWN(multiply)(KPL_T2 a, KPL_T2 b) {
  const KPL_T2 product = KPL_OWN(times)(a, b.hi);
  return KPL_PAIR_OF(product.hi, KPL_MADD(a.hi, b.lo, product.lo));
}

KPL_INLINE KPL_T2 KPL_OWN(divide)(KPL_T2 a, KPL_T2 b) {
  const KPL_T inverse = 1 / b.hi, hi = KPL_SCALED(a.hi, inverse);
  return KPL_PAIR_OF(hi, (KPL_MADD(-hi, b.hi, a.hi) + KPL_MADD(-hi, b.lo, a.lo)) * inverse);
}

KPL_INLINE KPL_T KPL_OWN(total)(KPL_T2 a) { return KPL_PLUS(a.hi, a.lo); }
