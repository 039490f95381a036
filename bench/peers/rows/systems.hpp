// Batches of small linear systems.
#pragma once

#include "../../problems/systems.h"

namespace {

// Each system's 25 and 5 numbers are consecutive.
double time_solve_5x5(const Doubles &x, const Doubles &matrix, const Doubles &right);

// `system` is as line_system describes it, and `ratio` is work space of the same shape as x.
double time_tridiagonal(const Doubles &x, const Doubles &ratio, const Doubles &system, int lines);

// Gaussian elimination, which leaves the solution in b. T is a number, or a vector that holds several systems.
template <class T> INLINED void eliminate(T (&a)[5][5], T (&b)[5]) {
  UNROLL for (int p = 0; p < 5; p++) {
    const T inverse = 1 / a[p][p];
    b[p] *= inverse;
    UNROLL for (int c = p + 1; c < 5; c++) a[p][c] *= inverse;
    UNROLL for (int r = p + 1; r < 5; r++) {
      b[r] -= a[r][p] * b[p];
      UNROLL for (int c = p + 1; c < 5; c++) a[r][c] -= a[r][p] * a[p][c];
    }
  }
  UNROLL for (int r = 4; r >= 0; r--) { UNROLL for (int c = r + 1; c < 5; c++) b[r] -= a[r][c] * b[c]; }
}

INLINED void solve_one(int64_t system, double *__restrict x, const double *__restrict matrix,
                       const double *__restrict right) {
  double a[5][5], b[5];
  UNROLL for (int p = 0; p < 25; p++) a[p / 5][p % 5] = matrix[25 * system + p];
  UNROLL for (int r = 0; r < 5; r++) b[r] = right[5 * system + r];
  eliminate(a, b);
  UNROLL for (int r = 0; r < 5; r++) x[5 * system + r] = b[r];
}

double check_solution(const Doubles &x) {
  const auto expected = FORMULA { return wave(i); };
  return check_close(x.data(), x.size(), expected);
}

void solve_5x5(const Sizes &size) {
  const int n = size.items() / 32;
  const auto matrix = FORMULA { return small_matrix(i); };
  const auto right = FORMULA { return small_right_side(i); };
  const Doubles x(5 * n);
  const double seconds = time_solve_5x5(x, Doubles(25 * n, matrix), Doubles(5 * n, right));
  report(hand_written, seconds, check_solution(x));
}

void tridiagonal(const Sizes &size) {
  const int lines = size.items() / 1024 - 24;
  const auto system = FORMULA { return line_system(i, lines); };
  const Doubles x(line_length * lines), ratio(x.size());
  const double seconds = time_tridiagonal(x, ratio, Doubles(4 * x.size(), system), lines);
  report(hand_written, seconds, check_solution(x));
}

} // namespace

Rows system_rows() { return {{"solve_5x5", solve_5x5, also_strict}, {"tridiagonal", tridiagonal, also_strict}}; }
