// Hand-written CUDA for the stencils and lattice Boltzmann, tuned at run time over block shapes and rows a thread.
#include "support.cuh"

#include "../rows/stencils.hpp"

namespace {

// A thread's items are a block apart, so that a warp's accesses stay together. Blocks divide the items evenly.
template <int Each> __global__ void filter_all(double *__restrict__ y, const double *__restrict__ x, Weights h) {
  const int first = blockIdx.x * 256 * Each + threadIdx.x;
  double sums[Each];
  UNROLL for (int n = 0; n < Each; n++) sums[n] = filter(x + first + 256 * n, h);
  UNROLL for (int n = 0; n < Each; n++) y[first + 256 * n] = sums[n];
}

double time_fir(const Doubles &y, const Doubles &x, Weights h) {
  const decltype(&filter_all<1>) kernels[] = {filter_all<1>, filter_all<2>, filter_all<4>};
  return tuned_time(y, {0, 1, 2},
                    [&](int choice) { kernels[choice]<<<y.size() / (256 << choice), 256>>>(y.data(), x.data(), h); });
}

// A Cell does one cell's work, and says whether its field is a square or a cube.
struct Jacobi {
  static constexpr bool is_cube = false;
  INLINED void operator()(double *out, const double *u, int side) const { *out = five_points(u, side); }
};

struct Points27 {
  static constexpr bool is_cube = true;
  Weights w;
  INLINED void operator()(double *out, const double *u, int side) const { *out = all_27_points(u, w, side); }
};

struct Collision {
  static constexpr bool is_cube = true;
  INLINED void operator()(double *to, const double *from, int side) const { collide(to, from, side); }
};

// Each thread walks down `Walk` rows. Unrolled with no test inside, the walk reuses the neighbours that it has loaded.
template <int Walk, class Cell>
__global__ void sweep(double *__restrict__ out, const double *__restrict__ u, int side, Cell cell) {
  const int k = 1 + my_item(), j = 1 + (blockIdx.y * blockDim.y + threadIdx.y) * Walk;
  if (k >= side - 1) return;
  const int64_t p = ((Cell::is_cube + blockIdx.z) * side + j) * side + k, row = side;
  if (j + Walk <= side - 1) {
    UNROLL for (int step = 0; step < Walk; step++) cell(out + p + step * row, u + p + step * row, side);
  } else {
#pragma unroll 1
    for (int step = 0; j + step < side - 1; step++) cell(out + p + step * row, u + p + step * row, side);
  }
}

template <int... Walks, class Cell> double time_sweep(const Doubles &out, const Doubles &u, int side, Cell cell) {
  const int walks[] = {Walks...};
  void (*const kernels[])(double *, const double *, int, Cell) = {sweep<Walks, Cell>...};
  const dim3 blocks[] = {{32, 4}, {32, 8}, {64, 2}, {64, 4}, {128, 1}, {128, 2}};
  constexpr int shapes = sizeof blocks / sizeof *blocks;
  std::vector<int> choices;
  for (int choice = 0; choice < shapes * int(sizeof...(Walks)); choice++) choices.push_back(choice);
  return tuned_time(out, choices, [&](int choice) {
    const dim3 block = blocks[choice % shapes];
    const dim3 grid(blocks_for(side - 2, block.x), blocks_for(side - 2, block.y * walks[choice / shapes]),
                    Cell::is_cube ? side - 2 : 1);
    kernels[choice / shapes]<<<grid, block>>>(out.data(), u.data(), side, cell);
  });
}

double time_jacobi_2d(const Doubles &out, const Doubles &u, int side) {
  return time_sweep<2, 4, 8>(out, u, side, Jacobi{});
}

double time_stencil_27(const Doubles &out, const Doubles &u, Weights w, int side) {
  return time_sweep<1, 4, 8>(out, u, side, Points27{w});
}

double time_lattice_boltzmann(const Doubles &to, const Doubles &from, int side) {
  return time_sweep<1>(to, from, side, Collision{});
}

} // namespace
