// CUB on the algorithm rows.
#include "support.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

namespace {

struct Matches {
  __device__ int operator()(int32_t x) const { return x == wanted; }
};

void count(const Sizes &size) {
  const auto x = waves<int32_t>(size.n);
  const Result<int> found;
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceReduce::TransformReduce(workspace, bytes, x.data(), found.data(), int(size.n),
                                              cuda::std::plus<>{}, Matches{}, 0);
  });
  report("CUB", seconds, check_value(found.value(), wave_count(size.n)));
}

struct Positive {
  __device__ bool operator()(int32_t x) const { return x > 0; }
};

void copy_if(const Sizes &size) {
  const Array<int32_t> x(
      size.n, FORMULA { return int32_t(noise(i)); }),
      kept(size.n);
  const Result<int64_t> found;
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceSelect::If(workspace, bytes, x.data(), kept.data(), found.data(), int(size.n), Positive{});
  });
  report("CUB", seconds, check_positives(kept.data(), found.value(), size.n));
}

void sort(const Sizes &size) {
  const Array<uint32_t> unsorted(
      size.keys, FORMULA { return noise(i); }),
      first(size.keys), second(size.keys);
  cub::DoubleBuffer<uint32_t> keys(first.data(), second.data());
  const auto call = [&](void *workspace, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, keys, int(size.keys));
  };
  const auto restore = [&] {
    must(cudaMemcpy(keys.Current(), unsorted.data(), size.keys * sizeof(uint32_t), cudaMemcpyDeviceToDevice));
  };
  const double seconds = median_cub_time(call, restore);
  report("CUB", seconds, check_sorted(keys.Current(), size.keys));
}

} // namespace

Rows algorithm_rows() { return {{"count", count}, {"copy_if", copy_if}, {"sort", sort}}; }
