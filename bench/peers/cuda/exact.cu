// CUB for a plain dot product, and hand-written CUDA for a scatter by atomics.
#include "support.cuh"

#include "../rows/exact.hpp"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace {

struct Product {
  const double *x, *y;
  __device__ double operator()(int i) const { return x[i] * y[i]; }
};

double time_plain_dot(double &dot, const Doubles &x, const Doubles &y) {
  const Result<double> result;
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceReduce::TransformReduce(workspace, bytes, thrust::counting_iterator<int>(0), result.data(),
                                              int(x.size()), cuda::std::plus<>{}, Product{x.data(), y.data()}, 0.0);
  });
  dot = result.value();
  return seconds;
}

__global__ void add_atomically(double *sums, const int *__restrict__ places, const double *__restrict__ terms, int n) {
  const int i = my_item();
  if (i < n) atomicAdd(&sums[places[i]], terms[i]);
}

double time_atomic_scatter(const Doubles &sums, const Ints &places, const Doubles &terms) {
  const int n = places.size();
  const auto run = [&](int threads) {
    add_atomically<<<blocks_for(n, threads), threads>>>(sums.data(), places.data(), terms.data(), n);
  };
  const int threads = fastest<int>({128, 256, 512}, run);
  return median_time([&] { run(threads); }, [&] { sums.clear(); });
}

} // namespace
