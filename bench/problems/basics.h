// The inputs that most rows work on, as closed formulas of the index.
//
// The files in this folder are C that kpl and the peers both compile, so that all have the same inputs and are held to
// the same answers. An answer is worked out from the formulas alone, in the plainest way, and never from an array.
#pragma once

// What a function needs in front of it. A peer defines this, and kpl needs nothing.
#ifndef SHARED
#define SHARED
#endif

enum {
  period = 1021, // A prime, so that no tile or vector width lines up with the data.
  shift = 7,     // A second operand is the first, this many items on.
  wanted = 7,    // The value that counts look for.
};

// A sawtooth of non-zero whole numbers that gains 1 a period. Partial sums stay small, so they are exact in any order,
// even in single precision, and checks need no tolerance.
SHARED int wave(int64_t i) {
  const int value = (int)((uint32_t)i % period) - period / 2;
  return value + (value == 0);
}

// The sum of wave over [0, n).
SHARED int64_t wave_sum(int64_t n) {
  const int64_t rest = n % period;
  return n / period + rest * (rest - period) / 2 + (rest > period / 2);
}

// How often wave equals wanted over [0, n).
SHARED int64_t wave_count(int64_t n) { return n / period + (n % period > period / 2 + wanted); }

// The wave, moved to between 0.5 and 1.5.
SHARED double ripple(int64_t i) { return 1 + wave(i) / 1024.0; }

// The sum of n products of two waves, which start at a and b and move in the given steps.
SHARED double wave_dot(int64_t n, int64_t a, int64_t a_step, int64_t b, int64_t b_step) {
  double sum = 0;
  for (int64_t k = 0; k < n; k++) sum += wave(a + k * a_step) * wave(b + k * b_step);
  return sum;
}

// Scrambled bits, for work whose speed depends on how predictable its data is. No two indices give the same bits.
SHARED uint32_t noise(int64_t i) {
  uint32_t bits = (uint32_t)(i + 1) * 2654435761u;
  bits = (bits ^ bits >> 15) * 2654435761u;
  return bits ^ bits >> 13;
}

// Shrinks 32 bits far enough for sums of them to be exact.
SHARED double residue(uint32_t bits) { return bits % 65521; }

// In (0, 1]. Fields 0 to 2 are a body's position and field 3 is its mass.
SHARED float body_field(int64_t body, int field) { return (float)(noise(4 * body + field) % 4096 + 1) / 4096; }

// Cuts 16 * runs items into uneven runs, of 16 items on average. The run after the last starts at their end.
SHARED int64_t run_start(int64_t run, int64_t runs) { return 16 * run + (run > 0 && run < runs ? noise(run) % 15 : 0); }

// The run that holds item i.
SHARED int64_t run_of(int64_t i, int64_t runs) { return i / 16 - (i < run_start(i / 16, runs)); }

// Whether cell p, of a square with `side` cells along each edge, is in its outer layer.
SHARED bool on_edge(uint32_t p, uint32_t side) { return p % side - 1 >= side - 2 || p / side - 1 >= side - 2; }

// Whether cell p, of a cube with `side` cells along each edge, is in its outer layer.
SHARED bool on_surface(uint32_t p, uint32_t side) {
  return p % side - 1 >= side - 2 || p / side % side - 1 >= side - 2 || p / (side * side) - 1 >= side - 2;
}

// A cube of the wave after one sweep of the 7-point stencil. The stencil is symmetric, so its image in memory is the
// same in both layouts.
SHARED double relaxed_wave(uint32_t p, uint32_t side) {
  if (on_surface(p, side)) return 0;
  const uint32_t plane = side * side;
  const int around = wave(p - plane) + wave(p + plane) + wave(p - side) + wave(p + side) + wave(p - 1) + wave(p + 1);
  return 0.25 * wave(p) + 0.125 * around;
}
