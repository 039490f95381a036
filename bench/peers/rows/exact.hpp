// The plain work that kpl does exactly: a dot product, and a scatter by atomics. Both may be off by their rounding.
#pragma once

#include "../../problems/exact.h"

namespace {

double time_plain_dot(double &result, const Doubles &x, const Doubles &y);

// Adds each term to the cell that `places` names. The cells are cleared untimed.
double time_atomic_scatter(const Doubles &sums, const Ints &places, const Doubles &terms);

template <int spread> void plain_dot(const Sizes &size) {
  const int64_t half = size.n / 2;
  const auto left = FORMULA { return left_factor(i, half); };
  const auto right = FORMULA { return right_factor(i, half, spread); };
  const Doubles x(size.n, left), y(size.n, right);
  double result = 0;
  const double seconds = time_plain_dot(result, x, y), answer = true_dot(half, spread);
  require(fabs(result - answer) < ldexp(1e-6, spread), "the result is wrong");
  report(from_library, seconds, answer);
}

void atomic_scatter(const Sizes &size) {
  constexpr int cells = 1 << 21;
  const int64_t half = size.items() / 2;
  const auto place = FORMULA { return place_of(i % half, cells); };
  const auto term = FORMULA { return deposit(i, half); };
  const Ints places(size.items(), place);
  const Doubles terms(size.items(), term), out(cells);
  const double seconds = time_atomic_scatter(out, places, terms), *sums = out.data();
  const auto of_place = FORMULA { return rint(sums[i]) * weight_of(i); };
  const auto of_pair = FORMULA { return 2 * wave(i) * weight_of(place_of(i, cells)); };
  report(hand_written, seconds, check_value(total(cells, of_place), total(half, of_pair)));
}

} // namespace

Rows exact_rows() {
  return {{"exact_dot", plain_dot<0>}, {"exact_dot_wide", plain_dot<300>}, {"scatter_exact", atomic_scatter}};
}
