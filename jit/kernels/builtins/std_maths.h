// The names of <math.h> that are too rare for builtins/maths.h.
// provides: kpl_std_MAXFLOAT kpl_std_FP_ILOGB0 kpl_std_FP_ILOGBNAN kpl_std_FP_NAN kpl_std_FP_INFINITE kpl_std_FP_ZERO
// provides: kpl_std_FP_SUBNORMAL kpl_std_FP_NORMAL kpl_std_fpclassify kpl_std_isgreater kpl_std_isgreaterequal
// provides: kpl_std_isless kpl_std_islessequal kpl_std_islessgreater kpl_std_isunordered kpl_std_remquo kpl_std_remquof
// provides: kpl_std_scalbln kpl_std_scalblnf kpl_std_float_t kpl_std_double_t
// needs: builtins/std_define.h

typedef float kpl_std_float_t;
typedef double kpl_std_double_t;
#define kpl_std_MAXFLOAT FLT_MAX

// Processors differ in these.
#define kpl_std_FP_ILOGB0 KPL_MATH1(ilogb, 0.0)
#define kpl_std_FP_ILOGBNAN KPL_MATH1(ilogb, KPL_NAN)

#define kpl_std_FP_NAN 0
#define kpl_std_FP_INFINITE 1
#define kpl_std_FP_ZERO 2
#define kpl_std_FP_SUBNORMAL 3
#define kpl_std_FP_NORMAL 4
#define KPL_CLASS_OF_X(T, name) int name(T x)
KPL_OWN_MATHS(fpclassify, KPL_CLASS_OF_X,
              isnormal(x) ? kpl_std_FP_NORMAL
              : isnan(x)  ? kpl_std_FP_NAN
              : isinf(x)  ? kpl_std_FP_INFINITE
              : x == 0    ? kpl_std_FP_ZERO
                          : kpl_std_FP_SUBNORMAL);
#define kpl_std_fpclassify(x) KPL_FOLLOW1(fpclassify, x)

#define KPL_TEST_OF_XY(T, name) int name(T x, T y)
KPL_OWN_MATHS(isgreater, KPL_TEST_OF_XY, x > y);
KPL_OWN_MATHS(isgreaterequal, KPL_TEST_OF_XY, x >= y);
KPL_OWN_MATHS(isless, KPL_TEST_OF_XY, x < y);
KPL_OWN_MATHS(islessequal, KPL_TEST_OF_XY, x <= y);
KPL_OWN_MATHS(islessgreater, KPL_TEST_OF_XY, x<y || x> y);
KPL_OWN_MATHS(isunordered, KPL_TEST_OF_XY, isnan(x) || isnan(y));
#define kpl_std_isgreater(x, y) KPL_FOLLOW2(isgreater, x, y)
#define kpl_std_isgreaterequal(x, y) KPL_FOLLOW2(isgreaterequal, x, y)
#define kpl_std_isless(x, y) KPL_FOLLOW2(isless, x, y)
#define kpl_std_islessequal(x, y) KPL_FOLLOW2(islessequal, x, y)
#define kpl_std_islessgreater(x, y) KPL_FOLLOW2(islessgreater, x, y)
#define kpl_std_isunordered(x, y) KPL_FOLLOW2(isunordered, x, y)

#define KPL_XY_QUOTIENT(T, name) T name(T x, T y, int *quotient)
#define KPL_XY_QUOTIENT_ARGUMENTS (x, y, quotient)
KPL_VENDOR_MATHS(remquo, KPL_XY_QUOTIENT, __builtin_remquol(x, y, quotient));
#define kpl_std_remquo(x, y, quotient) \
  KPL_FOLLOW(remquo, KPL_REAL(x) + KPL_REAL(y))(KPL_ARGUMENT(x), KPL_ARGUMENT(y), quotient)

#define KPL_X_EXPONENT(T, name) T name(T x, long n)
KPL_OWN_MATHS(scalbln, KPL_X_EXPONENT, scalbn(x, (int)(n<INT_MIN ? INT_MIN : n> INT_MAX ? INT_MAX : n)));
#define kpl_std_scalbln(x, n) KPL_FOLLOW(scalbln, (x))(KPL_ARGUMENT(x), (long)(n))
