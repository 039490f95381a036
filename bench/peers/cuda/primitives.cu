// CUB on the algorithms by key, and on those with a custom join.
#include "support.cuh"

#include "../rows/primitives.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace {

double time_reduce_by_key(const Ints &firsts, const Doubles &totals, int &runs, const Ints &keys,
                          const Doubles &values) {
  const Result<int> found;
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceReduce::ReduceByKey(workspace, bytes, keys.data(), firsts.data(), values.data(), totals.data(),
                                          found.data(), cuda::std::plus<>{}, int(keys.size()));
  });
  runs = found.value();
  return seconds;
}

double time_sort_by_key(const Keys &keys, const Keys &values) {
  const Keys spare_keys(keys.size()), spare_values(keys.size());
  cub::DoubleBuffer<uint32_t> both_keys, both_values;
  const auto sort = [&](void *workspace, size_t &bytes) {
    both_keys = {keys.data(), spare_keys.data()};
    both_values = {values.data(), spare_values.data()};
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, both_keys, both_values, int(keys.size()));
  };
  const double seconds = median_cub_time(sort, [&] { unsort(keys, values); });
  if (both_keys.Current() != keys.data()) {
    must(cudaMemcpy(keys.data(), both_keys.Current(), 4 * keys.size(), cudaMemcpyDeviceToDevice));
    must(cudaMemcpy(values.data(), both_values.Current(), 4 * keys.size(), cudaMemcpyDeviceToDevice));
  }
  return seconds;
}

double time_custom_reduce(double &highest, const Doubles &x) {
  const Result<double> result;
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceReduce::Reduce(workspace, bytes, x.data(), result.data(), int(x.size()), Larger{}, 0.0);
  });
  highest = result.value();
  return seconds;
}

double time_custom_scan(const Doubles &highest, const Doubles &x) {
  return median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceScan::InclusiveScan(workspace, bytes, x.data(), highest.data(), Larger{}, int(x.size()));
  });
}

} // namespace
