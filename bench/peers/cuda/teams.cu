// Hand-written CUDA for the matrix-vector product.
#include "support.cuh"

#include "../rows/teams.hpp"

#include <cub/block/block_reduce.cuh>

namespace {

// One block a row.
template <int Threads>
__global__ void __launch_bounds__(Threads)
    multiply(double *__restrict__ y, const double *__restrict__ a, const double *__restrict__ x, int columns) {
  __shared__ typename cub::BlockReduce<double, Threads>::TempStorage storage;
  const double *row = a + int64_t(blockIdx.x) * columns;
  double sum = 0;
#pragma unroll 8
  for (int j = threadIdx.x; j < columns; j += Threads) sum += row[j] * x[j];
  sum = cub::BlockReduce<double, Threads>(storage).Sum(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

double time_team_matvec(const Doubles &y, const Doubles &a, const Doubles &x) {
  const decltype(&multiply<64>) kernels[] = {multiply<64>, multiply<128>, multiply<256>, multiply<512>};
  return tuned_time(y, {0, 1, 2, 3}, [&](int choice) {
    kernels[choice]<<<y.size(), 64 << choice>>>(y.data(), a.data(), x.data(), sum_columns);
  });
}

} // namespace
