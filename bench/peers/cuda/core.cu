// The CUDA runtime and CUB on the flat rows that memory bandwidth limits: copies, the triad and sums.
#include "support.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace {

void plain_copy(const char *peer, int64_t n) {
  const auto x = waves<double>(n);
  const Array<double> y(n);
  const double seconds =
      median_time([&] { must(cudaMemcpyAsync(y.data(), x.data(), n * sizeof(double), cudaMemcpyDeviceToDevice)); });
  report(peer, seconds, check_wave(y.data(), n));
}

struct Triad {
  __device__ double operator()(double x, double y) const { return x + 3 * y; }
};

void triad(const Sizes &size) {
  const auto x = waves<double>(size.n), y = waves<double>(size.n, shift);
  const Array<double> z(size.n);
  // Promising that Triad does not look at its arguments' addresses lets CUB stage them with bulk copies.
  const auto operation = cuda::proclaim_copyable_arguments(Triad{});
  const auto inputs = cuda::std::make_tuple(x.data(), y.data());
  const double seconds =
      median_time([&] { must(cub::DeviceTransform::Transform(inputs, z.data(), int(size.n), operation)); });
  report("CUB", seconds, check_triad(z.data(), size.n));
}

struct Product {
  const double *x, *y;
  __device__ double operator()(int i) const { return x[i] * y[i]; }
};

void dot(const Sizes &size) {
  const auto x = waves<double>(size.n), y = waves<double>(size.n, shift);
  const Result<double> result;
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceReduce::TransformReduce(workspace, bytes, thrust::counting_iterator<int>(0), result.data(),
                                              int(size.n), cuda::std::plus<>{}, Product{x.data(), y.data()}, 0.0);
  });
  report("CUB", seconds, check_dot(result.value(), size.n));
}

template <class T> void flat_sum(int n) {
  const auto x = waves<T>(n);
  const Result<T> result;
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceReduce::Sum(workspace, bytes, x.data(), result.data(), n);
  });
  report("CUB", seconds, check_value(result.value(), wave_sum(n)));
}

} // namespace

Rows core_rows() {
  return {
      {"copy", [](const Sizes &size) { plain_copy("cudaMemcpy", size.n); }},
      {"triad", triad},
      {"dot", dot},
      {"sum", [](const Sizes &size) { flat_sum<float>(size.n); }},
      {"mdrange_sum", [](const Sizes &size) { flat_sum<double>(size.cube * size.cube * size.cube); }},
      {"transpose", [](const Sizes &size) { plain_copy("plain copy", size.n); }},
  };
}
