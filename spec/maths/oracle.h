// Measures the error of a maths function's result, by MPFR.
#ifndef KPL_SPEC_MATHS_ORACLE_H
#define KPL_SPEC_MATHS_ORACLE_H

#include <stdbool.h>

// How far `got` is from name(x) or name(x, y), in units in the last place. It is infinite for a wrong NaN or sign, and
// for any error where the type can hold the true result.
double error_of(const char *name, bool is_float, double x, double y, double got);

// lgamma has zeros here, so its error is counted in the last place of 1 wherever the result is smaller.
// CUDA's bound leaves out the same intervals.
static inline bool is_among_lgammas_zeros(double x, bool is_float) {
  return (x > (is_float ? -10.001 : -23)) & (x < -2.264);
}

#endif
