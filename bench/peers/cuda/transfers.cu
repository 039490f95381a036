// The driver's own copies between ordinary host memory and the GPU.
#include "support.cuh"

namespace {

void transfer(const Sizes &size, cudaMemcpyKind timed) {
  const auto device = waves<double>(size.n / 2);
  std::vector<double> host(device.size());
  const auto copy = [&](cudaMemcpyKind kind) {
    const bool up = kind == cudaMemcpyHostToDevice;
    must(cudaMemcpy(up ? device.data() : host.data(), up ? host.data() : device.data(), 8 * host.size(), kind));
  };
  // The waves go down, are wiped from the GPU, and come back up. One of the two copies is timed.
  double seconds = 0;
  for (const cudaMemcpyKind kind : {cudaMemcpyDeviceToHost, cudaMemcpyHostToDevice}) {
    if (kind == cudaMemcpyHostToDevice) device.clear();
    if (kind == timed)
      seconds = slow_median_time([&] { copy(kind); });
    else
      copy(kind);
  }
  const auto expected = FORMULA { return wave(i); };
  report("cudaMemcpy", seconds, check_close(device.data(), device.size(), expected));
}

} // namespace

Rows transfer_rows() {
  return {
      {"upload", [](const Sizes &size) { transfer(size, cudaMemcpyHostToDevice); }},
      {"download", [](const Sizes &size) { transfer(size, cudaMemcpyDeviceToHost); }},
  };
}
