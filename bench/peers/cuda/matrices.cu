// Hand-written CUDA for products and transposes of matrices.
#include "support.cuh"

#include "../rows/matrices.hpp"

namespace {

// A block for each tile of c. Each thread keeps `Held` rows of one column in registers.
template <int Held>
__global__ void __launch_bounds__(tile / Held * tile)
    multiply(double *__restrict__ c, const double *__restrict__ a, const double *__restrict__ b, int side) {
  __shared__ double ta[tile][tile], tb[tile][tile];
  const int s = threadIdx.x, first = threadIdx.y * Held, top = blockIdx.y * tile, left = blockIdx.x * tile;
  double sums[Held] = {};
  for (int from = 0; from < side; from += tile) {
    UNROLL for (int r = 0; r < Held; r++) {
      ta[first + r][s] = a[(top + first + r) * side + from + s];
      tb[first + r][s] = b[(from + first + r) * side + left + s];
    }
    __syncthreads();
    UNROLL for (int k = 0; k < tile; k++) {
      UNROLL for (int r = 0; r < Held; r++) sums[r] += ta[first + r][k] * tb[k][s];
    }
    __syncthreads();
  }
  UNROLL for (int r = 0; r < Held; r++) c[(top + first + r) * side + left + s] = sums[r];
}

double time_gemm_tiled(const Doubles &c, const Doubles &a, const Doubles &b, int side) {
  const decltype(&multiply<1>) kernels[] = {multiply<1>, multiply<2>, multiply<4>, multiply<8>};
  return tuned_time(c, {0, 1, 2, 3}, [&](int choice) {
    kernels[choice]<<<dim3(side / tile, side / tile), dim3(tile, tile >> choice)>>>(c.data(), a.data(), b.data(), side);
  });
}

__global__ void multiply_sparse(double *__restrict__ y, const int *__restrict__ start, const int *__restrict__ column,
                                const double *__restrict__ value, const double *__restrict__ x, int rows) {
  const int row = my_item();
  if (row < rows) y[row] = sparse_row(row, start, column, value, x);
}

double time_spmv(const Doubles &y, const Ints &start, const Ints &column, const Doubles &value, const Doubles &x) {
  return time_kernel(y, y.size(), multiply_sparse, y.data(), start.data(), column.data(), value.data(), x.data(),
                     int(y.size()));
}

// Through shared memory, so that both the reads and the writes are along rows. A block is `tile` by `Height` threads.
template <int Height> __global__ void transpose_tiles(double *__restrict__ b, const double *__restrict__ a, int side) {
  __shared__ double held[tile][tile + 1];
  const int s = threadIdx.x, top = blockIdx.y * tile, left = blockIdx.x * tile;
  UNROLL for (int step = 0; step < tile; step += Height) {
    const int r = step + threadIdx.y;
    if (left + r < side && top + s < side) held[r][s] = a[(left + r) * side + top + s];
  }
  __syncthreads();
  UNROLL for (int step = 0; step < tile; step += Height) {
    const int r = step + threadIdx.y;
    if (top + r < side && left + s < side) b[(top + r) * side + left + s] = held[s][r];
  }
}

double time_transpose_loop(const Doubles &b, const Doubles &a, int side) {
  const decltype(&transpose_tiles<4>) kernels[] = {transpose_tiles<4>, transpose_tiles<8>, transpose_tiles<16>};
  const dim3 grid(blocks_for(side, tile), blocks_for(side, tile));
  return tuned_time(b, {0, 1, 2},
                    [&](int choice) { kernels[choice]<<<grid, dim3(tile, 4 << choice)>>>(b.data(), a.data(), side); });
}

} // namespace
