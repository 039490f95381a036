// Hand-written OpenMP for several sums at once, a minimum with its location, and sums along a matrix's lines.
#include "support.hpp"

#include "../rows/reductions.hpp"

namespace {

constexpr int width = 8; // Lanes. They divide the number of items.

Moments sum_moments(const double *__restrict x, const double *__restrict y, int64_t n) {
  Moments result = {};
#pragma omp parallel
  {
    double lanes[6][width] = {};
#pragma omp for schedule(static) nowait
    for (int64_t i = 0; i < n; i += width) {
#pragma omp simd
      for (int lane = 0; lane < width; lane++) {
        const double a = x[i + lane], b = y[i + lane];
        lanes[0][lane] += a;
        lanes[1][lane] += b;
        lanes[2][lane] += a * a;
        lanes[3][lane] += b * b;
        lanes[4][lane] += a * b;
        lanes[5][lane] += fabs(a);
      }
    }
#pragma omp critical
    for (int k = 0; k < 6; k++)
      for (int lane = 0; lane < width; lane++) result.sums[k] += lanes[k][lane];
  }
  return result;
}

double time_six_sums(Moments &result, const Doubles &x, const Doubles &y) {
  return median_time([&] { result = sum_moments(x.data(), y.data(), x.size()); });
}

Least find_least(const double *__restrict x, int64_t n) {
  Least result = {INFINITY, -1};
#pragma omp parallel
  {
    double values[width];
    int64_t locations[width] = {};
    std::fill(values, values + width, INFINITY);
#pragma omp for schedule(static) nowait
    for (int64_t i = 0; i < n; i += width) {
#pragma omp simd
      for (int lane = 0; lane < width; lane++) {
        const bool is_less = x[i + lane] < values[lane];
        values[lane] = is_less ? x[i + lane] : values[lane];
        locations[lane] = is_less ? i + lane : locations[lane];
      }
    }
#pragma omp critical
    for (int lane = 0; lane < width; lane++) result = lesser(result, {values[lane], locations[lane]});
  }
  return result;
}

double time_minloc(Least &result, const Doubles &x) {
  return median_time([&] { result = find_least(x.data(), x.size()); });
}

double time_row_sums(const Doubles &out, const Doubles &a, int side) {
  const auto term = [a = a.data(), side](int64_t row, int64_t column) { return a[row * side + column]; };
  return median_time([&] { sum_rows(out.data(), side, side, term); });
}

// Each thread walks down a strip of columns, with a lane for each, so every column is added in order.
template <class Term> void sum_down(double *__restrict out, int side, Term term) {
#pragma omp parallel
  {
    const Part strip = my_part(side);
    std::vector<double> mine(strip.end - strip.begin);
    double *__restrict sums = mine.data();
    for (int64_t row = 0; row < side; row += 4) {
#pragma omp simd
      for (int64_t column = strip.begin; column < strip.end; column++) {
        double &sum = sums[column - strip.begin];
        sum = sum + term(row, column) + term(row + 1, column) + term(row + 2, column) + term(row + 3, column);
      }
    }
    std::copy(mine.begin(), mine.end(), out + strip.begin);
  }
}

double time_column_sums(const Doubles &out, const Doubles &a, int side) {
  const auto term = [a = a.data(), side](int64_t row, int64_t column) { return a[row * side + column]; };
  return median_time([&] { sum_down(out.data(), side, term); });
}

// Several rows together hide the wait between additions.
template <int Together> void scan_rows(double *__restrict out, const double *__restrict a, int64_t side) {
#pragma omp parallel for schedule(static)
  for (int64_t first = 0; first < side; first += Together) {
    double sums[Together] = {};
    for (int64_t p = first * side; p < (first + 1) * side; p++)
      for (int row = 0; row < Together; row++) out[p + row * side] = sums[row] += a[p + row * side];
  }
}

double time_row_prefixes(const Doubles &out, const Doubles &a, int side) {
  const decltype(&scan_rows<1>) loops[] = {scan_rows<1>, scan_rows<2>, scan_rows<4>};
  return tuned_time(out, {0, 1, 2}, [&](int choice) { loops[choice](out.data(), a.data(), side); });
}

double time_mvt(const Doubles &out, const Doubles &matrix, const Doubles &vector, int side) {
  const double *a = matrix.data(), *x = vector.data();
  return median_time([&] {
    sum_rows(out.data(), side, side, [=](int64_t row, int64_t column) { return a[row * side + column] * x[column]; });
    sum_down(out.data() + side, side, [=](int64_t row, int64_t column) { return a[row * side + column] * x[row]; });
  });
}

} // namespace
