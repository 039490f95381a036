// The matrix-vector product. The row team_reduce has the same peers as team_sum.
#pragma once

namespace {

// y = a x, where a has sum_columns columns.
double time_team_matvec(const Doubles &y, const Doubles &a, const Doubles &x);

void team_matvec(const Sizes &size) {
  const auto a = waves<double>(size.n), x = waves<double>(sum_columns, shift);
  const Doubles y(size.n / sum_columns);
  const double seconds = time_team_matvec(y, a, x);
  const auto expected = FORMULA { return wave_dot(sum_columns, i * sum_columns, 1, shift, 1); };
  report(hand_written, seconds, check_close(y.data(), y.size(), expected, 7));
}

} // namespace

Rows team_rows() { return {{"team_matvec", team_matvec}}; }
