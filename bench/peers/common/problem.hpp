// The inputs that every peer works on, as closed formulas of the index. lib/problem.lua has the same ones for kpl.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

constexpr int period = 1021;        // A prime, so that no tile or vector width lines up with the data.
constexpr int shift = 7;            // A second operand is the first, this many items on.
constexpr int wanted = 7;           // The value that counts look for.
constexpr int sum_columns = 4096;   // Row length in team_sum.
constexpr int count_columns = 8153; // Row length in team_count: odd, so that most rows start unaligned.
constexpr int tiny = 64;            // Items in the rows that measure latency.
constexpr int batch = 500;          // Calls in one sample of those rows.
constexpr float softening = 0.01f;  // Added to a squared distance in nbody.

// A sawtooth of non-zero whole numbers that gains 1 a period. Partial sums stay small, so they are exact in any order,
// even in single precision, and checks need no tolerance.
ANYWHERE inline int wave(int64_t i) {
  const int value = int(uint32_t(i) % period) - period / 2;
  return value + (value == 0);
}

// The sum of wave over [0, n).
ANYWHERE inline int64_t wave_sum(int64_t n) {
  const int64_t rest = n % period;
  return n / period + rest * (rest - period) / 2 + (rest > period / 2);
}

// How often wave equals wanted over [0, n).
ANYWHERE inline int64_t wave_count(int64_t n) { return n / period + (n % period > period / 2 + wanted); }

// Scrambled bits, for work whose speed depends on how predictable its data is.
ANYWHERE inline uint32_t noise(int64_t i) {
  uint32_t bits = uint32_t(i + 1) * 2654435761u;
  bits = (bits ^ bits >> 15) * 2654435761u;
  return bits ^ bits >> 13;
}

// In (0, 1]. Fields 0 to 2 are a body's position and field 3 is its mass.
ANYWHERE inline float body_field(int64_t body, int field) { return float(noise(4 * body + field) % 4096 + 1) / 4096; }

struct Bodies {
  int count;
  const float *x, *y, *z, *mass;
  float *ax, *ay, *az;
};

// Lays the seven arrays of the n-body problem end to end in one block, which holds body_item.
inline Bodies bodies_in(float *block, int n) {
  return {n, block, block + n, block + 2 * n, block + 3 * n, block + 4 * n, block + 5 * n, block + 6 * n};
}

ANYWHERE inline float body_item(int64_t i, int n) { return i < 4 * n ? body_field(i % n, int(i / n)) : 0; }
