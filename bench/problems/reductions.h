// Answers for the rows on sums. A matrix holds the wave, in C order.
#pragma once

#include "basics.h"

// Sum number k over [0, n), where x is the wave and y the shifted wave: x, y, x x, y y, x y, or |x|.
SHARED double moment(int64_t k, int64_t n) {
  double sum = 0;
  for (int i = 0; i < period; i++) {
    const double x = wave(i), y = wave(i + shift), terms[6] = {x, y, x * x, y * y, x * y, fabs(x)};
    sum += terms[k] * (n / period + (i < n % period));
  }
  return sum;
}

SHARED double row_sum(int64_t row, int side) { return wave_sum((row + 1) * side) - wave_sum(row * side); }

SHARED double column_sum(int64_t column, int side) {
  double sum = 0;
  for (int64_t row = 0; row < side; row++) sum += wave(row * side + column);
  return sum;
}

// The sum of element p and those before it in its row.
SHARED double row_prefix(uint32_t p, uint32_t side) { return wave_sum(p + 1) - wave_sum(p - p % side); }

// Element i of a x, followed by the transpose of a times x. x is the shifted wave.
SHARED double both_products(int64_t i, int side) {
  return i < side ? wave_dot(side, i * side, 1, shift, 1) : wave_dot(side, i - side, side, shift, 1);
}
