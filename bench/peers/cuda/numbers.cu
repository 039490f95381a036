// Hand-written CUDA for complex multiply-add.
#include "support.cuh"

#include "../rows/numbers.hpp"

namespace {

__global__ void multiply_add(double2 *__restrict__ z, double2 a, const double2 *__restrict__ xs,
                             const double2 *__restrict__ ys, int n) {
  const int i = my_item();
  if (i >= n) return;
  const double2 x = xs[i], y = ys[i];
  z[i] = {a.x * x.x - a.y * x.y + y.x, a.x * x.y + a.y * x.x + y.y};
}

double time_complex_madd(const Doubles &z, double re, double im, const Doubles &x, const Doubles &y) {
  const int n = z.size() / 2;
  return time_kernel(z, n, multiply_add, pairs(z), double2{re, im}, pairs(x), pairs(y), n);
}

} // namespace
