#include "spec/maths/oracle.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <string.h>

static int mpfr_log_of_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign;
  return mpfr_lgamma(result, &sign, x, rounding);
}

// clang-format off
#define ONE(name) {#name, mpfr_##name, NULL}
#define TWO(name) {#name, NULL, mpfr_##name}
static const struct {
  const char *name;
  int (*of_one)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), (*of_two)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} functions[] = {
    ONE(exp),   ONE(exp2),  ONE(exp10), ONE(expm1), ONE(log),  ONE(log2),  ONE(log10), ONE(log1p), ONE(cbrt),
    ONE(sin),   ONE(cos),   ONE(tan),   ONE(asin),  ONE(acos), ONE(atan),  ONE(sinh),  ONE(cosh),  ONE(tanh),
    ONE(asinh), ONE(acosh), ONE(atanh), ONE(erf),   ONE(erfc), TWO(pow),   TWO(atan2), TWO(hypot),
    {"lgamma", mpfr_log_of_gamma, NULL}, {"tgamma", mpfr_gamma, NULL}, {NULL, NULL, NULL},
};
// clang-format on

enum { PRECISION = 80 };

// Returns whether the result is exact.
static bool work_out(const char *name, double x, double y, mpfr_ptr result) {
  MPFR_DECL_INIT(first, DBL_MANT_DIG);
  MPFR_DECL_INIT(second, DBL_MANT_DIG);
  mpfr_set_d(first, x, MPFR_RNDN);
  mpfr_set_d(second, y, MPFR_RNDN);
  int n = 0;
  while (functions[n].name && strcmp(functions[n].name, name) != 0) n++;
  assert(functions[n].name);
  if (functions[n].of_one) return functions[n].of_one(result, first, MPFR_RNDN) == 0;
  return functions[n].of_two(result, first, second, MPFR_RNDN) == 0;
}

double error_of(const char *name, bool is_float, double x, double y, double got) {
  MPFR_DECL_INIT(truth, PRECISION);
  const bool is_exact = work_out(name, x, y, truth);
  const double nearest = is_float ? mpfr_get_flt(truth, MPFR_RNDN) : mpfr_get_d(truth, MPFR_RNDN);
  if (isnan(nearest) || isnan(got)) return isnan(nearest) && isnan(got) ? 0 : INFINITY;
  const bool has_zeros = strcmp(name, "lgamma") == 0 && is_among_lgammas_zeros(x, is_float);
  if (!signbit(nearest) != !signbit(got) && !has_zeros) return INFINITY;
  if (isinf(nearest) || !mpfr_regular_p(truth) || (is_exact && mpfr_cmp_d(truth, nearest) == 0))
    return got == nearest ? 0 : INFINITY;

  const long least = has_zeros ? 1 : is_float ? FLT_MIN_EXP : DBL_MIN_EXP, exponent = mpfr_get_exp(truth);
  mpfr_sub_d(truth, truth, got, MPFR_RNDN);
  mpfr_mul_2si(truth, truth, (is_float ? FLT_MANT_DIG : DBL_MANT_DIG) - (exponent > least ? exponent : least),
               MPFR_RNDN);
  return fabs(mpfr_get_d(truth, MPFR_RNDN));
}
