// Products and transposes of matrices, dense and sparse.
#pragma once

#include "../../problems/matrices.h"

namespace {

constexpr int tile = 32;

// c = a b, through square tiles.
double time_gemm_tiled(const Doubles &c, const Doubles &a, const Doubles &b, int side);

// y = a x, for a matrix in CSR form, with one item for each row.
double time_spmv(const Doubles &y, const Ints &start, const Ints &column, const Doubles &value, const Doubles &x);

double time_transpose_loop(const Doubles &b, const Doubles &a, int side);

INLINED double sparse_row(int row, const int *__restrict start, const int *__restrict column,
                          const double *__restrict value, const double *__restrict x) {
  double sum = 0;
  for (int k = start[row], end = start[row + 1]; k < end; k++) sum += value[k] * x[column[k]];
  return sum;
}

void gemm_tiled(const Sizes &size) {
  const int side = size.side() / 128 * tile;
  const Doubles c(side * side);
  const double seconds = time_gemm_tiled(c, waves<double>(c.size()), waves<double>(c.size(), shift), side);
  const auto expected = FORMULA { return product_element(i, side); };
  report(hand_written, seconds, check_close(c.data(), c.size(), expected, 61));
}

void spmv(const Sizes &size) {
  const int entries = size.items(), rows = entries / 16;
  const auto start = FORMULA { return run_start(i, rows); };
  const auto column = FORMULA { return sparse_column(i, rows); };
  const auto expected = FORMULA { return sparse_product(i, rows); };
  const Doubles y(rows);
  const double seconds =
      time_spmv(y, Ints(rows + 1, start), Ints(entries, column), waves<double>(entries), waves<double>(rows, shift));
  report(hand_written, seconds, check_close(y.data(), rows, expected, 7));
}

void transpose_loop(const Sizes &size) {
  const int side = size.side();
  const Doubles b(side * side);
  const double seconds = time_transpose_loop(b, waves<double>(b.size()), side);
  const auto expected = FORMULA { return transposed(i, side); };
  report(hand_written, seconds, check_close(b.data(), b.size(), expected));
}

} // namespace

Rows matrix_rows() {
  return {{"gemm_tiled", gemm_tiled, also_strict}, {"spmv", spmv, also_strict}, {"transpose_loop", transpose_loop}};
}
