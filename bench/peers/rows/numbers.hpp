// Complex multiply-add.
#pragma once

#include "../../problems/numbers.h"

namespace {

// z = (re + i im) x + y. Each array holds real and imaginary parts in turn.
double time_complex_madd(const Doubles &z, double re, double im, const Doubles &x, const Doubles &y);

void complex_madd(const Sizes &size) {
  const auto x = waves<double>(2 * size.items()), y = waves<double>(2 * size.items(), shift);
  const Doubles z(2 * size.items());
  const double seconds = time_complex_madd(z, 2, 3, x, y);
  const double *parts = z.data();
  const auto expected = FORMULA { return multiplied_and_added(i / 2, i % 2); };
  const auto real_size = FORMULA { return fabs(parts[2 * i]); };
  check_items(parts, z.size(), expected);
  report(hand_written, seconds, digest(size.items(), real_size));
}

} // namespace

Rows number_rows() { return {{"complex_madd", complex_madd}}; }
