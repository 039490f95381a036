// Answers for the rows on stencils. A field holds the wave, weights hold the shifted wave, and the outer layer of a
// result stays 0.
#pragma once

#include "basics.h"

enum { taps = 16 }; // The length of the filter.

SHARED double filtered(int64_t i) { return wave_dot(taps, i, 1, shift, 1); }

SHARED double after_jacobi(uint32_t p, uint32_t side) {
  if (on_edge(p, side)) return 0;
  return 0.2 * (wave(p) + wave(p - 1) + wave(p + 1) + wave(p - side) + wave(p + side));
}

SHARED double after_27_points(int64_t p, int side) {
  if (on_surface(p, side)) return 0;
  double sum = 0;
  for (int line = 0; line < 9; line++)
    sum += wave_dot(3, p + ((line / 3 - 1) * side + line % 3 - 1) * side - 1, 1, 3 * line + shift, 1);
  return sum;
}
