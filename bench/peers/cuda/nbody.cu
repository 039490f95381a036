// A hand-written CUDA all-pairs n-body kernel. It stands alone because it alone is compiled with fast maths.
#include "support.cuh"

namespace {

constexpr int threads = 256;

// Sources pass through shared memory a tile at a time, and each one read serves Targets bodies. The number of bodies is
// a multiple of threads * Targets.
template <int Targets> __global__ void __launch_bounds__(threads) accelerate(const Bodies b) {
  __shared__ float4 tile[threads];
  const int first = blockIdx.x * threads * Targets + threadIdx.x;
  float3 at[Targets], sum[Targets] = {};
#pragma unroll
  for (int t = 0; t < Targets; t++) {
    const int i = first + t * threads;
    at[t] = {b.x[i], b.y[i], b.z[i]};
  }
  for (int j = threadIdx.x; j < b.count; j += threads) {
    tile[threadIdx.x] = {b.x[j], b.y[j], b.z[j], b.mass[j]};
    __syncthreads();
#pragma unroll 16
    for (int s = 0; s < threads; s++) {
      const float4 source = tile[s];
#pragma unroll
      for (int t = 0; t < Targets; t++) {
        const float dx = source.x - at[t].x, dy = source.y - at[t].y, dz = source.z - at[t].z;
        const float inverse = rsqrtf(softening + dx * dx + dy * dy + dz * dz);
        const float pull = source.w * inverse * inverse * inverse;
        sum[t].x += pull * dx;
        sum[t].y += pull * dy;
        sum[t].z += pull * dz;
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int t = 0; t < Targets; t++) {
    const int i = first + t * threads;
    b.ax[i] = sum[t].x;
    b.ay[i] = sum[t].y;
    b.az[i] = sum[t].z;
  }
}

struct Tuning {
  int targets;
  void (*kernel)(Bodies);
};

void nbody(const Sizes &size) {
  const int n = size.bodies;
  require(n % (4 * threads) == 0, "the number of bodies must be a multiple of 1024");
  const Array<float> block(
      7 * n, FORMULA { return body_item(i, n); });
  const Bodies bodies = bodies_in(block.data(), n);
  const auto run = [&](const Tuning &t) { t.kernel<<<n / (threads * t.targets), threads>>>(bodies); };
  const Tuning best = fastest<Tuning>({{1, accelerate<1>}, {2, accelerate<2>}, {4, accelerate<4>}}, run);
  must(cudaMemset(bodies.ax, 0, 3 * n * sizeof(float))); // The winner alone must produce the answer.
  const double seconds = median_time([&] { run(best); });
  report("CUDA", seconds, check_forces(bodies));
}

} // namespace

Rows nbody_rows() { return {{"nbody", nbody}}; }
