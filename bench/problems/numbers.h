// The answer for the row on complex numbers.
#pragma once

#include "basics.h"

// The real (0) or imaginary (1) part of item i of (2 + 3i) x + y. The parts of x are the wave, and so are those of y,
// shifted.
SHARED double multiplied_and_added(int64_t i, int part) {
  const double re = wave(2 * i), im = wave(2 * i + 1);
  return (part == 0 ? 2 * re - 3 * im : 2 * im + 3 * re) + wave(2 * i + part + shift);
}
