// The D3Q19 lattice, and the answer for a step of lattice Boltzmann. The populations start as ripples, in an array of
// shape (19, side, side, side).
#pragma once

#include "basics.h"

// The velocities. They are macros so that each program can keep its tables where it likes.
#define LATTICE_X 0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0
#define LATTICE_Y 0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1
#define LATTICE_Z 0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1
#define LATTICE_WEIGHT(q) ((q) == 0 ? 1.0 / 3 : (q) < 7 ? 1.0 / 18 : 1.0 / 36)
#define RELAXATION 1.25

// Population p, after the cell has pulled from its neighbours and relaxed. The outer layer stays 0.
SHARED double after_collision(int64_t p, int side) {
  const int cx[19] = {LATTICE_X}, cy[19] = {LATTICE_Y}, cz[19] = {LATTICE_Z};
  const int64_t cells = (int64_t)side * side * side, cell = p % cells, own = p / cells;
  if (on_surface(cell, side)) return 0;
  double density = 0, mx = 0, my = 0, mz = 0, pulled = 0;
  for (int q = 0; q < 19; q++) {
    const double f = ripple(q * cells + cell - (cx[q] * side + cy[q]) * side - cz[q]);
    density += f;
    mx += f * cx[q];
    my += f * cy[q];
    mz += f * cz[q];
    if (q == own) pulled = f;
  }
  const double along = (cx[own] * mx + cy[own] * my + cz[own] * mz) / density;
  const double square = (mx * mx + my * my + mz * mz) / (density * density);
  const double equilibrium = LATTICE_WEIGHT(own) * density * (1 + 3 * along + 4.5 * along * along - 1.5 * square);
  return (1 - RELAXATION) * pulled + RELAXATION * equilibrium;
}
