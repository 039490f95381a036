// Tries every float in the functions of one argument, and prints each one's worst error.
//
//   ninja -C build kpl-every-float && build/spec/maths/kpl-every-float [NAME...]
//
// The function for doubles gives each error to about eight digits. MPFR then judges each result that seems the worst
// so far, or that the two functions disagree about in kind.
#include "spec/maths/oracle.h"
#include "spec/maths/own_functions.h"

#include <stdio.h>
#include <string.h>

enum { RUN = 2048 };

typedef struct function {
  const char *name;
  void (*narrow)(const float *restrict, float *restrict);
  void (*wide)(const float *restrict, double *restrict);
} function;

#define DEFINE_LOOPS(f)                                                \
  static void narrow_##f(const float *restrict x, float *restrict y) { \
    for (int n = 0; n < RUN; n++) y[n] = kpl_own_##f##_float(x[n]);    \
  }                                                                    \
  static void wide_##f(const float *restrict x, double *restrict y) {  \
    for (int n = 0; n < RUN; n++) y[n] = kpl_own_##f##_double(x[n]);   \
  }
#define ROW(f) {#f, narrow_##f, wide_##f},
// clang-format off
#define FUNCTIONS(X)                                                                                                \
  X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(cbrt) X(sin) X(cos) X(tan) X(asin) X(acos)    \
  X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(lgamma) X(tgamma)
FUNCTIONS(DEFINE_LOOPS)
// clang-format on
static const function functions[] = {FUNCTIONS(ROW)};

typedef struct record {
  double error;
  float x;
} record;

static void judge(const function *function, float x, float got, record *worst) {
  const double error = error_of(function->name, true, x, 0, got);
  if (error > worst->error) *worst = (record){error, x};
}

static uint32_t bits_of(float x) { return KPL_RECAST(float, uint32_t, x); }

// An infinity, a NaN or a sign that the two disagree about counts as a huge error.
KPL_INLINE float estimate(float got, double truth, float least) {
  const float rounded = (float)truth, binade = KPL_RECAST(uint32_t, float, (bits_of(rounded) - 1) & 0x7f800000);
  const float error = (float)(fabs(got - truth) * 0x1p23 / kpl_own_select_float(binade > least, binade, least));
  const bool agree = (bits_of(got) == bits_of(rounded)) | ((got != got) & (rounded != rounded));
  return kpl_own_select_float(agree, 0, kpl_own_select_float((error < 1e9f) & (got != rounded), error, 1e9f));
}

static void try_run(const function *function, uint32_t first, record *worst) {
  float x[RUN], got[RUN], errors[RUN];
  double truth[RUN];
  for (uint32_t n = 0; n < RUN; n++) x[n] = KPL_RECAST(uint32_t, float, first + n);
  function->narrow(x, got);

  function->wide(x, truth);
  const float least = strcmp(function->name, "lgamma") == 0 && is_among_lgammas_zeros(x[RUN / 2], true) ? 1 : 0x1p-126f;
  int suspects = 0;
  for (int n = 0; n < RUN; n++) errors[n] = estimate(got[n], truth[n], least);
  for (int n = 0; n < RUN; n++) suspects += errors[n] > (float)worst->error;
  for (int n = 0; suspects && n < RUN; n++)
    if (errors[n] > worst->error) judge(function, x[n], got[n], worst);
}

int main(int count, char **names) {
  for (const function *function = functions; function < functions + sizeof functions / sizeof *functions; function++) {
    bool is_wanted = count == 1;
    for (int n = 1; n < count; n++) is_wanted |= strcmp(names[n], function->name) == 0;
    if (!is_wanted) continue;
    record worst = {0.5, 0};
    for (uint64_t first = 0; first <= UINT32_MAX; first += RUN) try_run(function, (uint32_t)first, &worst);
    printf("%s %.3f at %a\n", function->name, worst.error, worst.x);
    fflush(stdout);
  }
  return 0;
}
