// Hand-written OpenMP for a plain dot product, and for a scatter by atomics.
#include "support.hpp"

#include "../rows/exact.hpp"

namespace {

double time_plain_dot(double &result, const Doubles &xs, const Doubles &ys) {
  const auto product = [x = xs.data(), y = ys.data()](int64_t i) { return x[i] * y[i]; };
  return median_time([&] { result = parallel_sum<double>(xs.size(), product); });
}

void add_atomically(double *sums, const int32_t *places, const double *terms, int64_t n) {
#pragma omp parallel for schedule(static)
  for (int64_t i = 0; i < n; i++) {
#pragma omp atomic
    sums[places[i]] += terms[i];
  }
}

double time_atomic_scatter(const Doubles &sums, const Ints &places, const Doubles &terms) {
  return median_time([&] { add_atomically(sums.data(), places.data(), terms.data(), places.size()); },
                     [&] { sums.clear(); });
}

} // namespace
