// The inputs and answers for the rows that call a library.
#pragma once

#include "basics.h"

// Element i of the product of two row-major matrices. The first holds the wave, and the second the wave shifted.
SHARED double product_element(int64_t i, int64_t side) {
  double sum = 0;
  for (int64_t k = 0; k < side; k++) sum += (double)wave(i / side * side + k) * wave(k * side + i % side + shift);
  return sum;
}

// The signal is 2 at (1, 3) and 0 elsewhere. This is a part of element i of its spectrum, whose rows have `columns`.
SHARED double spike(int64_t i, int64_t side) { return i == side + 3 ? 2 : 0; }
SHARED double spike_spectrum(int64_t i, int part, int64_t side, int64_t columns) {
  const double angle = -6.283185307179586 * (double)((i / columns + 3 * (i % columns)) % side) / (double)side;
  return 2 * (part == 0 ? cos(angle) : sin(angle));
}
