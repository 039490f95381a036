// Complex numbers on a CPU: C's own, whose arithmetic jit/passes/number_types.c turns into calls of our formulas.
// needs: builtins/complex_arithmetic.h

typedef float _Complex kpl_complex64;
typedef double _Complex kpl_complex128;

#define kpl_complex(re, im) \
  __builtin_complex((__typeof__(KPL_REAL(re) + KPL_REAL(im)))(re), (__typeof__(KPL_REAL(re) + KPL_REAL(im)))(im))

// gcc keeps the `const` of a complex value, even for `auto`.
#undef KPL_TYPEOF
#define KPL_TYPEOF(x)                                    \
  __typeof__(_Generic((x), kpl_complex64                 \
                      : (kpl_complex64)0, kpl_complex128 \
                      : (kpl_complex128)0, default       \
                      : ((void)0, (x))))
#define KPL_UNQUALIFIED(x)                                     \
  ({                                                           \
    const auto kpl_qualified = x;                              \
    KPL_TYPEOF(kpl_qualified) kpl_unqualified = kpl_qualified; \
    kpl_unqualified;                                           \
  })

// These take a number of any type.
#define KPL_IS_COMPLEX(x) _Generic((x), KPL_IF_COMPLEX(1), default : 0)
#define KPL_PART_TYPE(T) __typeof__(_Generic((T)0, kpl_complex64 : 0.0f, kpl_complex128 : 0.0, default : (T)0))
// Calls name_float or name_double, as <tgmath.h> would.
#define KPL_BY_WIDTH(name, z) \
  _Generic((z), float : name##_float, kpl_complex64 : name##_float, default : name##_double)(z)
#define KPL_RE(z) (__real__(z))
#define KPL_IM(z) (__imag__(z))

#define KPL_DEFINE_OPERATION(formula, Z, T)                                                            \
  KPL_INLINE Z kpl_##formula##_of_##Z(Z x, bool x_is_real, Z y, bool y_is_real) {                      \
    const kpl_parts_##T z = kpl_##formula##_of_##T(kpl_parts_of_##T(KPL_RE(x), KPL_IM(x), x_is_real),  \
                                                   kpl_parts_of_##T(KPL_RE(y), KPL_IM(y), y_is_real)); \
    return __builtin_complex(z.re, z.im);                                                              \
  }
#define KPL_DEFINE_OPERATIONS(formula) \
  KPL_DEFINE_OPERATION(formula, kpl_complex64, float) KPL_DEFINE_OPERATION(formula, kpl_complex128, double)
KPL_DEFINE_OPERATIONS(sum)
KPL_DEFINE_OPERATIONS(difference)
KPL_DEFINE_OPERATIONS(product)
KPL_DEFINE_OPERATIONS(quotient)

// `a op b`, by our formula if it is complex. The operands are variables of any type, even pointers, and every branch of
// a _Generic must compile.
// clang-format off
#define KPL_OPERAND(x, whole) _Generic(whole, KPL_IF_COMPLEX(x), default: 0), !KPL_IS_COMPLEX(x)
#define KPL_RESULT(op, formula, a, b)                                                                           \
  _Generic(a op b,                                                                                              \
           kpl_complex64: kpl_##formula##_of_kpl_complex64(KPL_OPERAND(a, a op b), KPL_OPERAND(b, a op b)),     \
           kpl_complex128: kpl_##formula##_of_kpl_complex128(KPL_OPERAND(a, a op b), KPL_OPERAND(b, a op b)),   \
           default: a op b)
// clang-format on

// The comma lets `auto` take a bit-field.
#define KPL_OPERATE(op, formula, a, b)                    \
  ({                                                      \
    const auto kpl_before_op = ((void)0, a);              \
    const auto kpl_after_op = ((void)0, b);               \
    KPL_RESULT(op, formula, kpl_before_op, kpl_after_op); \
  })
#define KPL_OPERATE_ON(op, formula, a, b)                               \
  ({                                                                    \
    const auto kpl_after_op = ((void)0, b);                             \
    const auto kpl_updated = &a;                                        \
    *kpl_updated = KPL_RESULT(op, formula, *kpl_updated, kpl_after_op); \
  })

#undef KPL_TIMES
#define KPL_TIMES(a, b) KPL_OPERATE(*, product, (a), (b))
