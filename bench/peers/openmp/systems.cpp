// Hand-written OpenMP for batches of small linear systems.
#include "support.hpp"

#include "../rows/systems.hpp"

namespace {

void solve_singly(double *x, const double *matrix, const double *right, int64_t n) {
#pragma omp parallel for schedule(static)
  for (int64_t system = 0; system < n; system++) solve_one(system, x, matrix, right);
}

// A system in each lane.
void solve_in_lanes(double *__restrict x, const double *__restrict matrix, const double *__restrict right, int64_t n) {
#pragma omp parallel for schedule(static)
  for (int64_t first = 0; first < n; first += vector_lanes) {
    Vector a[5][5] = {}, b[5] = {};
    UNROLL for (int lane = 0; lane < vector_lanes; lane++) {
      UNROLL for (int p = 0; p < 25; p++) a[p / 5][p % 5][lane] = matrix[25 * (first + lane) + p];
      UNROLL for (int r = 0; r < 5; r++) b[r][lane] = right[5 * (first + lane) + r];
    }
    eliminate(a, b);
    UNROLL for (int lane = 0; lane < vector_lanes; lane++) {
      UNROLL for (int r = 0; r < 5; r++) x[5 * (first + lane) + r] = b[r][lane];
    }
  }
}

double time_solve_5x5(const Doubles &x, const Doubles &matrix, const Doubles &right) {
  return tuned_time(x, {false, true}, [&](bool in_lanes) {
    (in_lanes ? solve_in_lanes : solve_singly)(x.data(), matrix.data(), right.data(), x.size() / 5);
  });
}

// Thomas's algorithm on strips of lines, with a lane for each.
void solve_lines(double *__restrict x, double *__restrict ratio, const double *__restrict lower, int lines, int strip) {
  const int count = line_length * lines;
  const double *diagonal = lower + count, *upper = diagonal + count, *right = upper + count;
#pragma omp parallel for schedule(static)
  for (int first = 0; first < lines; first += strip) {
    const int past = std::min(first + strip, lines);
#pragma omp simd
    for (int p = first; p < past; p++) {
      const double inverse = 1 / diagonal[p];
      ratio[p] = upper[p] * inverse;
      x[p] = right[p] * inverse;
    }
    for (int row = lines; row < count; row += lines) {
#pragma omp simd
      for (int p = row + first; p < row + past; p++) {
        const double inverse = 1 / (diagonal[p] - lower[p] * ratio[p - lines]);
        ratio[p] = upper[p] * inverse;
        x[p] = (right[p] - lower[p] * x[p - lines]) * inverse;
      }
    }
    for (int row = count - 2 * lines; row >= 0; row -= lines) {
#pragma omp simd
      for (int p = row + first; p < row + past; p++) x[p] -= ratio[p] * x[p + lines];
    }
  }
}

double time_tridiagonal(const Doubles &x, const Doubles &ratio, const Doubles &system, int lines) {
  return tuned_time(x, {64, 256, 1024},
                    [&](int strip) { solve_lines(x.data(), ratio.data(), system.data(), lines, strip); });
}

} // namespace
