// Starting states and answers for the time steps that are recorded as graphs.
//
// Each large problem starts as one standing wave of its scheme. A step then changes only the wave's amplitude, so the
// answer after any number of steps is a formula.
#pragma once

#include "basics.h"

#define HEAT_RATE 0.125
#define E_RATE 0.5 // Polybench's coefficients for FDTD.
#define H_RATE 0.7
#define GRAVITY 1.0
#define WATER_RATE 0.2 // dt / dx

enum { water_side = 258 }; // 256 cells and a ghost layer.

// The wave's angle from one point to the next, such that whole half-waves, of about 16 points, fit `side` points.
SHARED double wave_angle(int side) { return M_PI * ((side - 1) / 16) / (side - 1); }

// Cell p of a cube, after some steps of the heat equation. The outer layer stays 1, which keeps denormals away.
SHARED double heat_after(int steps, uint32_t p, uint32_t side) {
  const double angle = wave_angle(side);
  const double shape = sin(angle * (p % side)) * sin(angle * (p / side % side)) * sin(angle * (p / side / side));
  return 1 + (steps ? shape * pow(1 - 6 * HEAT_RATE * (1 - cos(angle)), steps) : shape);
}

// Cell p of a square, after some steps that average five points.
SHARED double jacobi_after(int steps, uint32_t p, uint32_t side) {
  const double angle = wave_angle(side), shape = sin(angle * (p % side)) * sin(angle * (p / side));
  return 1 + (steps ? shape * pow(0.2 * (1 + 4 * cos(angle)), steps) : shape);
}

// The magnetic field in cell p of a square with conducting walls. The electric field starts at 0, and the last row and
// column hold no cell.
SHARED double hz_after(int steps, uint32_t p, uint32_t side) {
  if (p % side == side - 1 || p / side == side - 1) return 0;
  const double angle = wave_angle(side);
  double e = 0, h = 1;
  for (int step = 0; step < steps; step++) {
    const double slope = 2 * sin(angle / 2);
    e += E_RATE * slope * h;
    h -= H_RATE * 2 * slope * e;
  }
  return h * cos(angle * (p % side + 0.5)) * cos(angle * (p / side + 0.5));
}

// An item's part of the chain's dot product. Each is a small multiple of a half, so their sum is exact in any order.
SHARED double chain_term(double x, double y) {
  const double a = 2 * x + y, c = 0.5 * fabs(a) - x;
  return ((c > y ? c : y) + a) * x;
}

// The chain's dot product over n items, where x is the wave and y is the wave, shifted.
SHARED double chain_dot(int64_t n) {
  double sum = 0;
  for (int i = 0; i < period; i++) sum += (n / period + (i < n % period)) * chain_term(wave(i), wave(i + shift));
  return sum;
}

// The depth of the water, which starts at rest, in cell p. Its mean over the cells inside the walls is 1, and stays so.
SHARED double first_depth(uint32_t p) {
  const double angle = 4 * M_PI / (water_side - 2);
  return 1 + 0.1 * cos(angle * (p % water_side - 0.5)) * cos(angle * (p / water_side - 0.5));
}
