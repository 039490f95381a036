// The fixed costs of CUDA and of NVRTC: a launch, a kernel in a graph, a tiny reduction, and compiling a new loop.
#include "support.cuh"

#include <cuda.h>
#include <nvrtc.h>

namespace {

__global__ void increment(double *x) { x[threadIdx.x] += 1; }

void launch(const Sizes &) {
  const auto x = waves<double>(tiny);
  double launches = 0;
  const double seconds = median_time_of_each(batch, [&] {
    increment<<<1, tiny>>>(x.data());
    launches++;
  });
  report("raw launch", seconds, check_wave(x.data(), tiny, launches));
}

__global__ void axpy(double *y, double a, const double *x) { y[threadIdx.x] += a * x[threadIdx.x]; }

void launch_axpy(const Sizes &) {
  const Doubles x = waves<double>(tiny), y(tiny);
  double launches = 0;
  const double seconds = median_time_of_each(batch, [&] {
    axpy<<<1, tiny>>>(y.data(), 2, x.data());
    launches++;
  });
  report("raw launch", seconds, check_multiple(y.data(), tiny, 2 * launches));
}

void graph(const Sizes &) {
  const auto x = waves<double>(tiny);
  const Graph recorded([&](cudaStream_t stream) {
    for (int call = 0; call < batch; call++) increment<<<1, tiny, 0, stream>>>(x.data());
  });
  double launches = 0;
  const double seconds = median_time([&] {
    recorded.launch();
    launches += batch;
  });
  report("CUDA graph", seconds / batch, check_wave(x.data(), tiny, launches));
}

__global__ void warp_sum(double *result, const double *x) {
  double sum = 0;
  for (int i = threadIdx.x; i < tiny; i += 32) sum += x[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x == 0) *result = sum;
}

void tiny_reduce(const Sizes &) {
  const auto x = waves<double>(tiny);
  const Result<double> result;
  const double seconds = median_time_of_each(batch, [&] {
    warp_sum<<<1, 32>>>(result.data(), x.data());
    must(cudaStreamSynchronize(nullptr));
  });
  report("CUDA", seconds, check_value(result.value(), wave_sum(tiny)));
}

void must_compile(nvrtcResult status) { require(status == NVRTC_SUCCESS, nvrtcGetErrorString(status)); }

std::vector<char> compile_loop(double constant, const char *architecture) {
  char source[256];
  std::snprintf(source, sizeof source,
                "extern \"C\" __global__ void loop(double *y, const double *x, long long n) {\n"
                "  long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;\n"
                "  if (i < n) y[i] = x[i] + %.1f;\n"
                "}\n",
                constant);
  const char *options[] = {architecture, "--minimal"};
  nvrtcProgram program;
  must_compile(nvrtcCreateProgram(&program, source, "loop.cu", 0, nullptr, nullptr));
  must_compile(nvrtcCompileProgram(program, 2, options));
  size_t bytes;
  must_compile(nvrtcGetCUBINSize(program, &bytes));
  std::vector<char> binary(bytes);
  must_compile(nvrtcGetCUBIN(program, binary.data()));
  must_compile(nvrtcDestroyProgram(&program));
  return binary;
}

void first_launch(const Sizes &) {
  const auto xs = waves<double>(tiny);
  const Array<double> ys(tiny);
  cudaDeviceProp device;
  must(cudaGetDeviceProperties(&device, 0));
  char architecture[32];
  std::snprintf(architecture, sizeof architecture, "-arch=sm_%d%d", device.major, device.minor);

  double *x = xs.data(), *y = ys.data(), constant = 0;
  long long n = tiny;
  void *arguments[] = {&y, &x, &n};
  const double seconds = median_time([&] {
    const std::vector<char> binary = compile_loop(constant = fresh_constant(), architecture);
    CUmodule module;
    CUfunction loop;
    require(cuModuleLoadData(&module, binary.data()) == CUDA_SUCCESS &&
                cuModuleGetFunction(&loop, module, "loop") == CUDA_SUCCESS &&
                cuLaunchKernel(loop, 1, 1, 1, tiny, 1, 1, 0, nullptr, arguments, nullptr) == CUDA_SUCCESS,
            "cannot load and launch the compiled loop");
  });
  report("bare NVRTC", seconds, check_wave(y, tiny, constant));
}

} // namespace

Rows latency_rows() {
  return {{"launch", launch},
          {"launch_axpy", launch_axpy},
          {"graph", graph},
          {"tiny_reduce", tiny_reduce},
          {"first_launch", first_launch}};
}
