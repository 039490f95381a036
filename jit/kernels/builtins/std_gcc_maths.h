// gcc's names for the maths functions. Each has one fixed type, as in plain C. They are macros, so that a constant
// table may call them wherever it may call the plain ones.
// provides: kpl_std___builtin_sqrt kpl_std___builtin_exp10 kpl_std___builtin_sin kpl_std___builtin_cos
// provides: kpl_std___builtin_tan kpl_std___builtin_asin kpl_std___builtin_acos kpl_std___builtin_atan
// provides: kpl_std___builtin_sinh kpl_std___builtin_cosh kpl_std___builtin_tanh kpl_std___builtin_asinh
// provides: kpl_std___builtin_acosh kpl_std___builtin_atanh kpl_std___builtin_exp kpl_std___builtin_exp2
// provides: kpl_std___builtin_expm1 kpl_std___builtin_log kpl_std___builtin_log2 kpl_std___builtin_log10
// provides: kpl_std___builtin_log1p kpl_std___builtin_logb kpl_std___builtin_ilogb kpl_std___builtin_cbrt
// provides: kpl_std___builtin_erf kpl_std___builtin_erfc kpl_std___builtin_tgamma kpl_std___builtin_lgamma
// provides: kpl_std___builtin_fabs kpl_std___builtin_floor kpl_std___builtin_ceil kpl_std___builtin_trunc
// provides: kpl_std___builtin_round kpl_std___builtin_rint kpl_std___builtin_nearbyint kpl_std___builtin_lround
// provides: kpl_std___builtin_llround kpl_std___builtin_lrint kpl_std___builtin_llrint kpl_std___builtin_pow
// provides: kpl_std___builtin_atan2 kpl_std___builtin_hypot kpl_std___builtin_fmod kpl_std___builtin_remainder
// provides: kpl_std___builtin_copysign kpl_std___builtin_fdim kpl_std___builtin_nextafter kpl_std___builtin_ldexp
// provides: kpl_std___builtin_scalbn kpl_std___builtin_frexp kpl_std___builtin_modf kpl_std___builtin_fmin
// provides: kpl_std___builtin_fmax kpl_std___builtin_fma kpl_std___builtin_inf kpl_std___builtin_huge_val
// provides: kpl_std___builtin_nan kpl_std___builtin_sqrtf kpl_std___builtin_exp10f kpl_std___builtin_sinf
// provides: kpl_std___builtin_cosf kpl_std___builtin_tanf kpl_std___builtin_asinf kpl_std___builtin_acosf
// provides: kpl_std___builtin_atanf kpl_std___builtin_sinhf kpl_std___builtin_coshf kpl_std___builtin_tanhf
// provides: kpl_std___builtin_asinhf kpl_std___builtin_acoshf kpl_std___builtin_atanhf kpl_std___builtin_expf
// provides: kpl_std___builtin_exp2f kpl_std___builtin_expm1f kpl_std___builtin_logf kpl_std___builtin_log2f
// provides: kpl_std___builtin_log10f kpl_std___builtin_log1pf kpl_std___builtin_logbf kpl_std___builtin_ilogbf
// provides: kpl_std___builtin_cbrtf kpl_std___builtin_erff kpl_std___builtin_erfcf kpl_std___builtin_tgammaf
// provides: kpl_std___builtin_lgammaf kpl_std___builtin_fabsf kpl_std___builtin_floorf kpl_std___builtin_ceilf
// provides: kpl_std___builtin_truncf kpl_std___builtin_roundf kpl_std___builtin_rintf kpl_std___builtin_nearbyintf
// provides: kpl_std___builtin_lroundf kpl_std___builtin_llroundf kpl_std___builtin_lrintf kpl_std___builtin_llrintf
// provides: kpl_std___builtin_powf kpl_std___builtin_atan2f kpl_std___builtin_hypotf kpl_std___builtin_fmodf
// provides: kpl_std___builtin_remainderf kpl_std___builtin_copysignf kpl_std___builtin_fdimf
// provides: kpl_std___builtin_nextafterf kpl_std___builtin_ldexpf kpl_std___builtin_scalbnf kpl_std___builtin_frexpf
// provides: kpl_std___builtin_modff kpl_std___builtin_fminf kpl_std___builtin_fmaxf kpl_std___builtin_fmaf
// provides: kpl_std___builtin_inff kpl_std___builtin_huge_valf kpl_std___builtin_nanf kpl_std___builtin_isnan
// provides: kpl_std___builtin_isinf kpl_std___builtin_isfinite kpl_std___builtin_signbit kpl_std___builtin_isnormal
// provides: kpl_std___builtin_abs kpl_std___builtin_labs kpl_std___builtin_llabs

#define kpl_std___builtin_sqrt(x) KPL_SQRT((double)(x))
#define kpl_std___builtin_exp10(x) KPL_ROUNDED_EXP10((double)(x))
#define kpl_std___builtin_sin(x) KPL_ROUNDED1(sin, (double)(x))
#define kpl_std___builtin_cos(x) KPL_ROUNDED1(cos, (double)(x))
#define kpl_std___builtin_tan(x) KPL_ROUNDED1(tan, (double)(x))
#define kpl_std___builtin_asin(x) KPL_ROUNDED1(asin, (double)(x))
#define kpl_std___builtin_acos(x) KPL_ROUNDED1(acos, (double)(x))
#define kpl_std___builtin_atan(x) KPL_ROUNDED1(atan, (double)(x))
#define kpl_std___builtin_sinh(x) KPL_ROUNDED1(sinh, (double)(x))
#define kpl_std___builtin_cosh(x) KPL_ROUNDED1(cosh, (double)(x))
#define kpl_std___builtin_tanh(x) KPL_ROUNDED1(tanh, (double)(x))
#define kpl_std___builtin_asinh(x) KPL_ROUNDED1(asinh, (double)(x))
#define kpl_std___builtin_acosh(x) KPL_ROUNDED1(acosh, (double)(x))
#define kpl_std___builtin_atanh(x) KPL_ROUNDED1(atanh, (double)(x))
#define kpl_std___builtin_exp(x) KPL_ROUNDED1(exp, (double)(x))
#define kpl_std___builtin_exp2(x) KPL_ROUNDED1(exp2, (double)(x))
#define kpl_std___builtin_expm1(x) KPL_ROUNDED1(expm1, (double)(x))
#define kpl_std___builtin_log(x) KPL_ROUNDED1(log, (double)(x))
#define kpl_std___builtin_log2(x) KPL_ROUNDED1(log2, (double)(x))
#define kpl_std___builtin_log10(x) KPL_ROUNDED1(log10, (double)(x))
#define kpl_std___builtin_log1p(x) KPL_ROUNDED1(log1p, (double)(x))
#define kpl_std___builtin_logb(x) KPL_MATH1(logb, (double)(x))
#define kpl_std___builtin_ilogb(x) KPL_MATH1(ilogb, (double)(x))
#define kpl_std___builtin_cbrt(x) KPL_ROUNDED1(cbrt, (double)(x))
#define kpl_std___builtin_erf(x) KPL_ROUNDED1(erf, (double)(x))
#define kpl_std___builtin_erfc(x) KPL_ROUNDED1(erfc, (double)(x))
#define kpl_std___builtin_tgamma(x) KPL_ROUNDED1(tgamma, (double)(x))
#define kpl_std___builtin_lgamma(x) KPL_ROUNDED1(lgamma, (double)(x))
#define kpl_std___builtin_fabs(x) KPL_MATH1(fabs, (double)(x))
#define kpl_std___builtin_floor(x) KPL_MATH1(floor, (double)(x))
#define kpl_std___builtin_ceil(x) KPL_MATH1(ceil, (double)(x))
#define kpl_std___builtin_trunc(x) KPL_MATH1(trunc, (double)(x))
#define kpl_std___builtin_round(x) KPL_MATH1(round, (double)(x))
#define kpl_std___builtin_rint(x) KPL_MATH1(rint, (double)(x))
#define kpl_std___builtin_nearbyint(x) KPL_MATH1(nearbyint, (double)(x))
#define kpl_std___builtin_lround(x) KPL_MATH1(lround, (double)(x))
#define kpl_std___builtin_llround(x) KPL_MATH1(llround, (double)(x))
#define kpl_std___builtin_lrint(x) KPL_MATH1(lrint, (double)(x))
#define kpl_std___builtin_llrint(x) KPL_MATH1(llrint, (double)(x))
#define kpl_std___builtin_pow(x, y) KPL_ROUNDED2(pow, (double)(x), (double)(y))
#define kpl_std___builtin_atan2(x, y) KPL_ROUNDED2(atan2, (double)(x), (double)(y))
#define kpl_std___builtin_hypot(x, y) KPL_ROUNDED2(hypot, (double)(x), (double)(y))
#define kpl_std___builtin_fmod(x, y) KPL_MATH2(fmod, (double)(x), (double)(y))
#define kpl_std___builtin_remainder(x, y) KPL_MATH2(remainder, (double)(x), (double)(y))
#define kpl_std___builtin_copysign(x, y) KPL_MATH2(copysign, (double)(x), (double)(y))
#define kpl_std___builtin_fdim(x, y) KPL_MATH2(fdim, (double)(x), (double)(y))
#define kpl_std___builtin_nextafter(x, y) KPL_MATH2(nextafter, (double)(x), (double)(y))
#define kpl_std___builtin_ldexp(x, other) KPL_MATH1_WITH(ldexp, (double)(x), other)
#define kpl_std___builtin_scalbn(x, other) KPL_MATH1_WITH(scalbn, (double)(x), other)
#define kpl_std___builtin_frexp(x, other) KPL_MATH1_WITH(frexp, (double)(x), other)
#define kpl_std___builtin_modf(x, other) KPL_MATH1_WITH(modf, (double)(x), other)
#define kpl_std___builtin_fmin(x, y) kpl_min_double(x, y)
#define kpl_std___builtin_fmax(x, y) kpl_max_double(x, y)
#define kpl_std___builtin_fma(x, y, z) KPL_FMA((double)(x), (double)(y), (double)(z))
#define kpl_std___builtin_inf() ((double)KPL_INFINITY)
#define kpl_std___builtin_huge_val() ((double)KPL_INFINITY)
#define kpl_std___builtin_nan(payload) ((double)KPL_NAN)

#define kpl_std___builtin_sqrtf(x) KPL_SQRT((float)(x))
#define kpl_std___builtin_exp10f(x) KPL_ROUNDED_EXP10((float)(x))
#define kpl_std___builtin_sinf(x) KPL_ROUNDED1(sin, (float)(x))
#define kpl_std___builtin_cosf(x) KPL_ROUNDED1(cos, (float)(x))
#define kpl_std___builtin_tanf(x) KPL_ROUNDED1(tan, (float)(x))
#define kpl_std___builtin_asinf(x) KPL_ROUNDED1(asin, (float)(x))
#define kpl_std___builtin_acosf(x) KPL_ROUNDED1(acos, (float)(x))
#define kpl_std___builtin_atanf(x) KPL_ROUNDED1(atan, (float)(x))
#define kpl_std___builtin_sinhf(x) KPL_ROUNDED1(sinh, (float)(x))
#define kpl_std___builtin_coshf(x) KPL_ROUNDED1(cosh, (float)(x))
#define kpl_std___builtin_tanhf(x) KPL_ROUNDED1(tanh, (float)(x))
#define kpl_std___builtin_asinhf(x) KPL_ROUNDED1(asinh, (float)(x))
#define kpl_std___builtin_acoshf(x) KPL_ROUNDED1(acosh, (float)(x))
#define kpl_std___builtin_atanhf(x) KPL_ROUNDED1(atanh, (float)(x))
#define kpl_std___builtin_expf(x) KPL_ROUNDED1(exp, (float)(x))
#define kpl_std___builtin_exp2f(x) KPL_ROUNDED1(exp2, (float)(x))
#define kpl_std___builtin_expm1f(x) KPL_ROUNDED1(expm1, (float)(x))
#define kpl_std___builtin_logf(x) KPL_ROUNDED1(log, (float)(x))
#define kpl_std___builtin_log2f(x) KPL_ROUNDED1(log2, (float)(x))
#define kpl_std___builtin_log10f(x) KPL_ROUNDED1(log10, (float)(x))
#define kpl_std___builtin_log1pf(x) KPL_ROUNDED1(log1p, (float)(x))
#define kpl_std___builtin_logbf(x) KPL_MATH1(logb, (float)(x))
#define kpl_std___builtin_ilogbf(x) KPL_MATH1(ilogb, (float)(x))
#define kpl_std___builtin_cbrtf(x) KPL_ROUNDED1(cbrt, (float)(x))
#define kpl_std___builtin_erff(x) KPL_ROUNDED1(erf, (float)(x))
#define kpl_std___builtin_erfcf(x) KPL_ROUNDED1(erfc, (float)(x))
#define kpl_std___builtin_tgammaf(x) KPL_ROUNDED1(tgamma, (float)(x))
#define kpl_std___builtin_lgammaf(x) KPL_ROUNDED1(lgamma, (float)(x))
#define kpl_std___builtin_fabsf(x) KPL_MATH1(fabs, (float)(x))
#define kpl_std___builtin_floorf(x) KPL_MATH1(floor, (float)(x))
#define kpl_std___builtin_ceilf(x) KPL_MATH1(ceil, (float)(x))
#define kpl_std___builtin_truncf(x) KPL_MATH1(trunc, (float)(x))
#define kpl_std___builtin_roundf(x) KPL_MATH1(round, (float)(x))
#define kpl_std___builtin_rintf(x) KPL_MATH1(rint, (float)(x))
#define kpl_std___builtin_nearbyintf(x) KPL_MATH1(nearbyint, (float)(x))
#define kpl_std___builtin_lroundf(x) KPL_MATH1(lround, (float)(x))
#define kpl_std___builtin_llroundf(x) KPL_MATH1(llround, (float)(x))
#define kpl_std___builtin_lrintf(x) KPL_MATH1(lrint, (float)(x))
#define kpl_std___builtin_llrintf(x) KPL_MATH1(llrint, (float)(x))
#define kpl_std___builtin_powf(x, y) KPL_ROUNDED2(pow, (float)(x), (float)(y))
#define kpl_std___builtin_atan2f(x, y) KPL_ROUNDED2(atan2, (float)(x), (float)(y))
#define kpl_std___builtin_hypotf(x, y) KPL_ROUNDED2(hypot, (float)(x), (float)(y))
#define kpl_std___builtin_fmodf(x, y) KPL_MATH2(fmod, (float)(x), (float)(y))
#define kpl_std___builtin_remainderf(x, y) KPL_MATH2(remainder, (float)(x), (float)(y))
#define kpl_std___builtin_copysignf(x, y) KPL_MATH2(copysign, (float)(x), (float)(y))
#define kpl_std___builtin_fdimf(x, y) KPL_MATH2(fdim, (float)(x), (float)(y))
#define kpl_std___builtin_nextafterf(x, y) KPL_MATH2(nextafter, (float)(x), (float)(y))
#define kpl_std___builtin_ldexpf(x, other) KPL_MATH1_WITH(ldexp, (float)(x), other)
#define kpl_std___builtin_scalbnf(x, other) KPL_MATH1_WITH(scalbn, (float)(x), other)
#define kpl_std___builtin_frexpf(x, other) KPL_MATH1_WITH(frexp, (float)(x), other)
#define kpl_std___builtin_modff(x, other) KPL_MATH1_WITH(modf, (float)(x), other)
#define kpl_std___builtin_fminf(x, y) kpl_min_float(x, y)
#define kpl_std___builtin_fmaxf(x, y) kpl_max_float(x, y)
#define kpl_std___builtin_fmaf(x, y, z) KPL_FMA((float)(x), (float)(y), (float)(z))
#define kpl_std___builtin_inff() ((float)KPL_INFINITY)
#define kpl_std___builtin_huge_valf() ((float)KPL_INFINITY)
#define kpl_std___builtin_nanf(payload) ((float)KPL_NAN)

#define kpl_std___builtin_isnan(x) KPL_CLASSIFY(isnan, x)
#define kpl_std___builtin_isinf(x) KPL_CLASSIFY(isinf, x)
#define kpl_std___builtin_isfinite(x) KPL_CLASSIFY(isfinite, x)
#define kpl_std___builtin_signbit(x) KPL_CLASSIFY(signbit, x)
#define kpl_std___builtin_isnormal(x) KPL_IS_NORMAL(x)

#if KPL_ON_GPU
#define kpl_std___builtin_abs(x) kpl_abs((int)(x))
#define kpl_std___builtin_labs(x) kpl_abs((long)(x))
#define kpl_std___builtin_llabs(x) kpl_abs((long long)(x))
#else
#define kpl_std___builtin_abs __builtin_abs
#define kpl_std___builtin_labs __builtin_labs
#define kpl_std___builtin_llabs __builtin_llabs
#endif
