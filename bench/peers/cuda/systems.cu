// Hand-written CUDA for batches of small linear systems, with a thread for each system.
#include "support.cuh"

#include "../rows/systems.hpp"

namespace {

__global__ void solve(double *__restrict__ x, const double *__restrict__ matrix, const double *__restrict__ right,
                      int n) {
  if (my_item() < n) solve_one(my_item(), x, matrix, right);
}

double time_solve_5x5(const Doubles &x, const Doubles &matrix, const Doubles &right) {
  const int n = x.size() / 5;
  return time_kernel(x, n, solve, x.data(), matrix.data(), right.data(), n);
}

// Thomas's algorithm. Each loop loads a batch of rows before it stores any, so that the loads are in flight together.
__global__ void solve_lines(double *__restrict__ x, double *__restrict__ ratio, const double *__restrict__ system,
                            int lines) {
  constexpr int together = 5;
  static_assert(line_length % together == 0);
  const int line = my_item(), count = line_length * lines;
  if (line >= lines) return;
  double c = 0, d = 0;
  for (int first = line; first < count; first += together * lines) {
    double rows[together][4];
    UNROLL for (int n = 0; n < 4 * together; n++) rows[n / 4][n % 4] = system[n % 4 * count + first + n / 4 * lines];
    UNROLL for (int k = 0; k < together; k++) {
      const auto [lower, diagonal, upper, right] = rows[k];
      const double inverse = 1 / (diagonal - lower * c);
      ratio[first + k * lines] = c = upper * inverse;
      x[first + k * lines] = d = (right - lower * d) * inverse;
    }
  }
  d = 0;
  for (int last = count - lines + line; last >= 0; last -= together * lines) {
    double xs[together], ratios[together];
    UNROLL for (int k = 0; k < together; k++) xs[k] = x[last - k * lines], ratios[k] = ratio[last - k * lines];
    UNROLL for (int k = 0; k < together; k++) x[last - k * lines] = d = xs[k] - ratios[k] * d;
  }
}

double time_tridiagonal(const Doubles &x, const Doubles &ratio, const Doubles &system, int lines) {
  return time_kernel(x, lines, solve_lines, x.data(), ratio.data(), system.data(), lines);
}

} // namespace
