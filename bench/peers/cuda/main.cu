// The entry point of the CUDA peer: CUB, cuRAND, NVRTC and hand-written kernels.
#include "support.cuh"

#include <cub/version.cuh>

void finish() {
  must(cudaGetLastError());
  must(cudaStreamSynchronize(nullptr));
}

int main(int argc, char **argv) {
  cudaDeviceProp device;
  must(cudaGetDeviceProperties(&device, 0));
  std::printf("about\tGPU: %s; CUDA %d.%d, CUB %d.%d\n", device.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
              CUB_MAJOR_VERSION, CUB_MINOR_VERSION);
#ifdef BENCH_STRICT
  return serve(argc, argv, with_shared_families({}));
#else
  return serve(argc, argv,
               with_shared_families({core_rows(), seven_point_rows(), nbody_rows(), latency_rows(), model_rows(),
                                     algorithm_rows(), transfer_rows()}));
#endif
}
