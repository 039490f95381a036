// Hand-written OpenMP for products and transposes of matrices.
#include "support.hpp"

#include "../rows/matrices.hpp"

namespace {

using Tile = double[tile][tile];

// Keeps `Held` rows of c in registers.
template <int Held> inline void multiply_tiles(Tile &__restrict c, const Tile &a, const Tile &b) {
  constexpr int vectors = tile / vector_lanes;
  for (int top = 0; top < tile; top += Held) {
    Vector sums[Held][vectors];
    std::memcpy(sums, c[top], sizeof sums);
    for (int k = 0; k < tile; k++) {
      UNROLL for (int v = 0; v < vectors; v++) {
        Vector across;
        std::memcpy(&across, &b[k][v * vector_lanes], sizeof across);
        UNROLL for (int r = 0; r < Held; r++) sums[r][v] += a[top + r][k] * across;
      }
    }
    std::memcpy(c[top], sums, sizeof sums);
  }
}

template <int Held> void multiply(double *c, const double *a, const double *b, int side) {
#pragma omp parallel for collapse(2) schedule(static)
  for (int top = 0; top < side; top += tile)
    for (int left = 0; left < side; left += tile) {
      alignas(64) Tile ta, tb, tc = {};
      for (int from = 0; from < side; from += tile) {
        for (int r = 0; r < tile; r++) {
          std::memcpy(ta[r], a + (top + r) * side + from, sizeof ta[r]);
          std::memcpy(tb[r], b + (from + r) * side + left, sizeof tb[r]);
        }
        multiply_tiles<Held>(tc, ta, tb);
      }
      for (int r = 0; r < tile; r++) std::memcpy(c + (top + r) * side + left, tc[r], sizeof tc[r]);
    }
}

double time_gemm_tiled(const Doubles &c, const Doubles &a, const Doubles &b, int side) {
  const decltype(&multiply<1>) loops[] = {multiply<1>, multiply<2>, multiply<4>};
  return tuned_time(c, {0, 1, 2}, [&](int choice) { loops[choice](c.data(), a.data(), b.data(), side); });
}

double time_spmv(const Doubles &y, const Ints &start, const Ints &column, const Doubles &value, const Doubles &x) {
  return median_time([&] {
#pragma omp parallel for schedule(static)
    for (int row = 0; row < y.size(); row++)
      y.data()[row] = sparse_row(row, start.data(), column.data(), value.data(), x.data());
  });
}

// Eight by eight, so that whole cache lines are read and written.
inline void transpose_lines(double *__restrict b, const double *__restrict a, int64_t side) {
  double held[8][8];
  for (int r = 0; r < 8; r++) std::memcpy(held[r], a + r * side, sizeof held[r]);
  for (int r = 0; r < 8; r++)
    for (int s = 0; s < 8; s++) b[r * side + s] = held[s][r];
}

void transpose_blocks(double *b, const double *a, int side, int block) {
#pragma omp parallel for collapse(2) schedule(static)
  for (int top = 0; top < side; top += block)
    for (int left = 0; left < side; left += block)
      for (int64_t i = top; i < std::min(top + block, side); i += 8)
        for (int64_t j = left; j < std::min(left + block, side); j += 8)
          transpose_lines(b + i * side + j, a + j * side + i, side);
}

double time_transpose_loop(const Doubles &b, const Doubles &a, int side) {
  return tuned_time(b, {8, 32, 128, 512}, [&](int block) { transpose_blocks(b.data(), a.data(), side, block); });
}

} // namespace
