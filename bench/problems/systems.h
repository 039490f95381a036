// Inputs for the batches of linear systems. A right-hand side is made from its solution, which is the wave.
#pragma once

#include "basics.h"

enum { line_length = 250 }; // The unknowns in one tridiagonal system.

// Element p of a batch of 5 × 5 matrices, whose diagonals are large enough to need no pivoting.
SHARED double small_matrix(uint32_t p) { return ripple(p) + (p % 25 % 6 == 0 ? 8 : 0); }

SHARED double small_right_side(int64_t p) {
  double sum = 0;
  for (int column = 0; column < 5; column++) sum += small_matrix(5 * p + column) * wave(p - p % 5 + column);
  return sum;
}

// Element p of four arrays of shape (line_length, lines), laid end to end: the lower, main and upper diagonals, and the
// right-hand side.
SHARED double line_system(uint32_t p, uint32_t lines) {
  const uint32_t count = line_length * lines, at = p % count;
  const double lower = at < lines ? 0 : -ripple(at), upper = at >= count - lines ? 0 : -ripple(at + shift);
  const double diagonal = 3 + ripple(at + 2 * shift);
  if (p < 3 * count) return p < count ? lower : p < 2 * count ? diagonal : upper;
  return lower * wave(at - lines) + diagonal * wave(at) + upper * wave(at + lines);
}
