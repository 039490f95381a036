// CUB and hand-written CUDA for the scatters.
#include "support.cuh"

#include "../rows/containers.hpp"

#include <cub/device/device_histogram.cuh>

namespace {

// Each block of `bins` threads counts in shared memory, four items to a load.
__global__ void count_in_blocks(int *counts, const int4 *__restrict__ places, int quads) {
  __shared__ int ours[bins];
  ours[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 4
  for (int i = my_item(); i < quads; i += gridDim.x * bins) {
    const int4 quad = places[i];
    atomicAdd(&ours[quad.x], 1);
    atomicAdd(&ours[quad.y], 1);
    atomicAdd(&ours[quad.z], 1);
    atomicAdd(&ours[quad.w], 1);
  }
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], ours[threadIdx.x]);
}

void report_bins(const Ints &counts, const Ints &places) {
  const int n = places.size();
  double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceHistogram::HistogramEven(workspace, bytes, places.data(), counts.data(), bins + 1, 0, bins, n);
  });
  report("CUB", seconds, check_bins(counts, n));

  seconds = tuned_time(counts, {4, 8, 32}, [&](int blocks_each) {
    must(cudaMemsetAsync(counts.data(), 0, bins * sizeof(int)));
    count_in_blocks<<<blocks_each * multiprocessors(), bins>>>(counts.data(),
                                                               reinterpret_cast<const int4 *>(places.data()), n / 4);
  });
  report(hand_written, seconds, check_bins(counts, n));
}

__global__ void add_to_cells(double *sums, const int *__restrict__ places, const double *__restrict__ terms, int n) {
  const int i = my_item();
  if (i < n) atomicAdd(&sums[places[i]], terms[i]);
}

double time_scatter_cells(const Doubles &sums, const Ints &places, const Doubles &terms) {
  const int n = places.size();
  const auto run = [&](int threads) {
    add_to_cells<<<blocks_for(n, threads), threads>>>(sums.data(), places.data(), terms.data(), n);
  };
  const int threads = fastest<int>({128, 256, 512}, run);
  return median_time([&] { run(threads); }, [&] { sums.clear(); });
}

} // namespace
