// What kpl's own maths functions are written in. They use only operations that IEEE 754 defines to the last bit, so
// every target, and every compiler that works one out early, gives the same result. They are frozen.
//
// A file with a `types:` line is pasted once for each type, as KPL_T. KPL_OWN(exp) is then kpl_own_exp_double or
// kpl_own_exp_float, and KPL_C(LN2) is that type's constant. No function branches, so that a CPU can vectorise it: it
// works out every case, and selects one. What it works out for the others may be nonsense.
// needs: maths/coefficients.h

#define KPL_GLUED(a, b) a##b
#define KPL_GLUE(a, b) KPL_GLUED(a, b)
#define KPL_OWN(name) KPL_GLUE(kpl_own_##name##_, KPL_T)
#define KPL_C(name) KPL_GLUE(KPL_##name##_, KPL_T)

// ---- The formats ----

#define KPL_BITS_TYPE_double uint64_t
#define KPL_BITS_TYPE_float uint32_t
#define KPL_FRACTION_BITS_double 52
#define KPL_FRACTION_BITS_float 23
#define KPL_BIAS_double 1023
#define KPL_BIAS_float 127
#define KPL_LEAST_NORMAL_double 0x1p-1022
#define KPL_LEAST_NORMAL_float 0x1p-126f
// From here on, all numbers are whole. So adding it rounds a smaller one, and leaves the result in the low bits.
#define KPL_WHOLE_double 0x1p52
#define KPL_WHOLE_float 0x1p23f
// The same for a number of either sign.
#define KPL_ROUNDER (1.5f * KPL_C(WHOLE))

#define KPL_BITS KPL_C(BITS_TYPE)
#define KPL_SIGN_BIT ((KPL_BITS)1 << (8 * sizeof(KPL_T) - 1))
// 2^(n - bias), from the low bits of n.
#define KPL_POWER_OF_2(n) KPL_FROM_BITS((n) << KPL_C(FRACTION_BITS))

// ---- Operations ----

#if KPL_ON_GPU
#define KPL_PRIMITIVE_double(name) (::name)
#define KPL_PRIMITIVE_float(name) (::name##f)
#define KPL_RECAST(From, To, x) kpl_bit_cast<To>((From)(x))
#else
#define KPL_PRIMITIVE_double(name) __builtin_##name
#define KPL_PRIMITIVE_float(name) __builtin_##name##f
#define KPL_RECAST(From, To, x) \
  ((union {                     \
    From from;                  \
    To to;                      \
  }){(x)})                      \
      .to
#endif
#define KPL_TO_BITS(x) KPL_RECAST(KPL_T, KPL_BITS, x)
#define KPL_FROM_BITS(bits) KPL_RECAST(KPL_BITS, KPL_T, bits)
#define KPL_MADD(a, b, c) KPL_C(PRIMITIVE)(fma)((KPL_T)(a), (KPL_T)(b), (KPL_T)(c))
#define KPL_ABS(x) KPL_C(PRIMITIVE)(fabs)(x)
#define KPL_WITH_SIGN(x, of) KPL_C(PRIMITIVE)(copysign)((KPL_T)(x), of)

// For the steps that would be ruined if fast maths regrouped them. gcc does not look into an fma.
#ifdef __ASSOCIATIVE_MATH__
#define KPL_PLUS(a, b) KPL_MADD(a, 1, b)
#define KPL_MINUS(a, b) KPL_MADD(b, -1, a)
#define KPL_SCALED(a, b) KPL_MADD(a, b, 0)
#else
#define KPL_PLUS(a, b) ((a) + (b))
#define KPL_MINUS(a, b) ((a) - (b))
#define KPL_SCALED(a, b) ((a) * (b))
#endif

#define KPL_HORNER_OF(x, terms, ...) KPL_HORNER_##terms(x, __VA_ARGS__)
#define KPL_HORNER(x, polynomial) KPL_HORNER_OF(x, polynomial)
#define KPL_POLYNOMIAL(name, x) KPL_HORNER(x, KPL_C(name))

// A GPU gains by a branch around the rare cases. What it skips must not change the result.
#define KPL_SHORTCUT(is_usual) (KPL_ON_GPU && (is_usual))

#define KPL_SELECT KPL_OWN(select)
#define KPL_T2 KPL_OWN(pair)
#define KPL_PAIR_OF KPL_OWN(pair_of)
#define KPL_CONSTANT_PAIR(name) KPL_PAIR_OF(KPL_C(name), KPL_C(name##_LO))
