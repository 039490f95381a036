// A hand-written CUDA 7-point stencil, tuned at run time over block shapes and planes a thread.
#include "support.cuh"

namespace {

__device__ void relax(double *__restrict__ out, const double *__restrict__ u, int p, int side) {
  const int plane = side * side;
  out[p] = 0.25 * u[p] + 0.125 * (u[p - plane] + u[p + plane] + u[p - side] + u[p + side] + u[p - 1] + u[p + 1]);
}

// Each thread walks a column of Planes cells. Unrolled with no test inside, the walk keeps the column in registers and
// has all its loads in flight together.
template <int Planes>
__global__ void sweep(double *__restrict__ out, const double *__restrict__ u, int side, int first) {
  const int k = first + blockIdx.x * blockDim.x + threadIdx.x;
  const int j = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  const int i = 1 + blockIdx.z * Planes;
  if (k < 1 || k >= side - 1 || j >= side - 1) return;
  const int plane = side * side, p = i * plane + j * side + k;
  if (i + Planes <= side - 1) {
#pragma unroll
    for (int step = 0; step < Planes; step++) relax(out, u, p + step * plane, side);
  } else {
    for (int step = 0; i + step < side - 1; step++) relax(out, u, p + step * plane, side);
  }
}

struct Walk {
  int planes;
  void (*kernel)(double *, const double *, int, int);
};

struct Tuning {
  Walk walk;
  dim3 block;
  int first; // The first thread's column: 0 aligns warps with memory, and 1 leaves no thread idle.
};

std::vector<Tuning> tunings() {
  const Walk walks[] = {{1, sweep<1>}, {2, sweep<2>}, {4, sweep<4>}, {6, sweep<6>}, {8, sweep<8>}, {16, sweep<16>}};
  const dim3 blocks[] = {{32, 4}, {32, 8}, {64, 2}, {64, 4}, {64, 8}, {128, 1}, {128, 2}, {128, 4}, {256, 1}, {256, 2}};
  std::vector<Tuning> all;
  for (const Walk &walk : walks)
    for (const dim3 &block : blocks)
      for (const int first : {0, 1}) all.push_back({walk, block, first});
  return all;
}

void stencil(int side) {
  const int64_t n = int64_t(side) * side * side;
  const auto u = waves<double>(n);
  const Array<double> out(n);
  const auto run = [&](const Tuning &t) {
    const dim3 grid(blocks_for(side - 1 - t.first, t.block.x), blocks_for(side - 2, t.block.y),
                    blocks_for(side - 2, t.walk.planes));
    t.walk.kernel<<<grid, t.block>>>(out.data(), u.data(), side, t.first);
  };
  const Tuning best = fastest(tunings(), run);
  must(cudaMemset(out.data(), 0, n * sizeof(double))); // The winner alone must produce the answer.
  const double seconds = median_time([&] { run(best); });
  char peer[64];
  std::snprintf(peer, sizeof peer, "CUDA, %u×%u×%d", best.block.x, best.block.y, best.walk.planes);
  report(peer, seconds, check_stencil(out.data(), side));
}

} // namespace

Rows seven_point_rows() {
  return {
      {"stencil_right", [](const Sizes &size) { stencil(size.cube); }},
      {"stencil_left", [](const Sizes &size) { stencil(size.cube); }},
      {"stencil_ghost", [](const Sizes &size) { stencil(size.cube + 2); }},
  };
}
