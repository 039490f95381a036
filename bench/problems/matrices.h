// Inputs and answers for the rows on matrices. A first operand holds the wave, and a second the shifted wave.
#pragma once

#include "basics.h"

// Element p of the product of two square matrices.
SHARED double product_element(int64_t p, int side) { return wave_dot(side, p - p % side, 1, p % side + shift, side); }

SHARED double transposed(uint32_t p, uint32_t side) { return wave(p % side * side + p / side); }

// The column of entry k of a sparse matrix, whose rows are runs: one of the 4096 from the diagonal on.
SHARED int32_t sparse_column(int64_t k, uint32_t rows) { return (uint32_t)(run_of(k, rows) + noise(k) % 4096) % rows; }

SHARED double sparse_product(int64_t row, int rows) {
  double sum = 0;
  for (int64_t k = run_start(row, rows); k < run_start(row + 1, rows); k++)
    sum += wave(k) * wave(sparse_column(k, rows) + shift);
  return sum;
}
