// The constants and inputs that every peer shares. lib/problem.lua has the same constants for kpl.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

#define SHARED ANYWHERE inline
#include "../../problems/basics.h"

constexpr int sum_columns = 4096;   // Row length in team_sum.
constexpr int count_columns = 8153; // Row length in team_count: odd, so that most rows start unaligned.
constexpr int tiny = 64;            // Items in the rows that measure latency.
constexpr int batch = 500;          // Calls in one sample of those rows.
constexpr float softening = 0.01f;  // Added to a squared distance in nbody.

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
