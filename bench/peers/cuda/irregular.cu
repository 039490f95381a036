// Hand-written CUDA for the uneven loops.
#include "support.cuh"

#include "../rows/irregular.hpp"

namespace {

// A thread's items are a block apart, and all are loaded before any is stored. Blocks divide the items evenly.
template <bool Gathers, int Each>
__global__ void move_items(double *__restrict__ y, const double *__restrict__ x, const int *__restrict__ index) {
  const int first = blockIdx.x * 256 * Each + threadIdx.x;
  int places[Each];
  double items[Each];
  UNROLL for (int n = 0; n < Each; n++) places[n] = index[first + 256 * n];
  UNROLL for (int n = 0; n < Each; n++) items[n] = x[Gathers ? places[n] : first + 256 * n];
  UNROLL for (int n = 0; n < Each; n++) y[Gathers ? first + 256 * n : places[n]] = items[n];
}

template <bool Gathers> double time_moves(const Doubles &y, const Doubles &x, const Ints &index) {
  void (*const kernels[])(double *, const double *, const int *) = {move_items<Gathers, 1>, move_items<Gathers, 2>,
                                                                    move_items<Gathers, 4>};
  return tuned_time(y, {0, 1, 2}, [&](int choice) {
    kernels[choice]<<<y.size() / (256 << choice), 256>>>(y.data(), x.data(), index.data());
  });
}

double time_gather(const Doubles &y, const Doubles &x, const Ints &index) { return time_moves<true>(y, x, index); }
double time_permute(const Doubles &y, const Doubles &x, const Ints &index) { return time_moves<false>(y, x, index); }

__global__ void find_forces(double *__restrict__ forces, const double *__restrict__ places,
                            const int *__restrict__ start, int side, int n) {
  if (my_item() < n) find_force<InOrder>(my_item(), forces, places, start, side, n);
}

double time_cell_forces(const Doubles &forces, const Doubles &places, const Ints &start, int side) {
  const int n = forces.size() / 3;
  return time_kernel(forces, n, find_forces, forces.data(), places.data(), start.data(), side, n);
}

__global__ void draw(int *counts, int side, double step) {
  const int column = my_item(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < side && column < side) counts[row * side + column] = iterate(row, column, step);
}

// The pixels of a squarer warp are more alike.
double time_mandelbrot(const Ints &counts, int side) {
  return tuned_time(counts, {8, 16, 32}, [&](int across) {
    const dim3 block(across, 128 / across), grid(blocks_for(side, block.x), blocks_for(side, block.y));
    draw<<<grid, block>>>(counts.data(), side, 1.25 / side);
  });
}

} // namespace
