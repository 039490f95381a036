// Hand-written OpenMP for complex multiply-add.
#include "support.hpp"

#include "../rows/numbers.hpp"

namespace {

void multiply_add(double *__restrict z, double re, double im, const double *__restrict x, const double *__restrict y,
                  int64_t n) {
#pragma omp parallel for simd schedule(static)
  for (int64_t i = 0; i < n; i++) {
    z[2 * i] = re * x[2 * i] - im * x[2 * i + 1] + y[2 * i];
    z[2 * i + 1] = re * x[2 * i + 1] + im * x[2 * i] + y[2 * i + 1];
  }
}

double time_complex_madd(const Doubles &z, double re, double im, const Doubles &x, const Doubles &y) {
  return median_time([&] { multiply_add(z.data(), re, im, x.data(), y.data(), z.size() / 2); });
}

} // namespace
