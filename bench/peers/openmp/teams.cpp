// Hand-written OpenMP for the matrix-vector product.
#include "support.hpp"

#include "../rows/teams.hpp"

namespace {

double time_team_matvec(const Doubles &y, const Doubles &a, const Doubles &x) {
  const auto term = [a = a.data(), x = x.data()](int64_t row, int64_t j) { return a[row * sum_columns + j] * x[j]; };
  return median_time([&] { sum_rows(y.data(), y.size(), sum_columns, term); });
}

} // namespace
