// Inputs and answers for the rows whose accesses, or whose work for each item, are uneven.
#pragma once

#include "basics.h"

enum { most_iterations = 256 };

// A permutation that shuffles each 65,536 items among themselves, as a mesh's numbering might.
SHARED int32_t shuffled(int64_t i) { return (i & ~65535) | (i * 40503 & 65535); }

// Particles are sorted by cell, in a cube of side³ unit cells, and each cell's are a run. This is element p of their x,
// y and z, laid end to end.
SHARED double coordinate(uint32_t p, uint32_t side) {
  const uint32_t cells = side * side * side, d = p / (16 * cells), cell = run_of(p % (16 * cells), cells);
  return (d == 0 ? cell / (side * side) : d == 1 ? cell / side % side : cell % side) + noise(p) % 4096 / 4096.0;
}

// Element p of the forces, in the same order: a softened Lennard-Jones force, cut off at a distance of 1.
SHARED double force(int64_t p, int side) {
  const int64_t cells = side * side * side, n = 16 * cells, i = p % n, home = run_of(i, cells);
  double sum = 0;
  // A cell that these offsets reach across the cube's edge is too far away to count.
  for (int near = 0; near < 27; near++) {
    const int64_t cell = home + ((near / 9 - 1) * side + near / 3 % 3 - 1) * side + near % 3 - 1;
    if (cell < 0 || cell >= cells) continue;
    for (int64_t j = run_start(cell, cells); j < run_start(cell + 1, cells); j++) {
      double apart[3], square = 0;
      for (int d = 0; d < 3; d++) {
        apart[d] = coordinate(d * n + i, side) - coordinate(d * n + j, side);
        square += apart[d] * apart[d];
      }
      const double s = 1 / (square + 0.5);
      if (square < 1) sum += apart[p / n] * s * s * s * s * (2 * s * s * s - 1);
    }
  }
  return sum;
}

// Pixel p of the Mandelbrot set's upper half, whose first lines take far longer than its last.
SHARED int escape_time(uint32_t p, uint32_t side) {
  const double step = 1.25 / side, re = -2 + p % side * (2 * step), im = p / side * step;
  double x = 0, y = 0;
  int count = 0;
  for (; count < most_iterations && x * x + y * y <= 4; count++) {
    const double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  return count;
}
