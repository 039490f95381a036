// Hand-written CUDA for the step of examples/hydro. Each kernel is tuned by itself, over block shapes and rows a
// thread. A sample is one captured graph.
#include "support.cuh"

#include "../rows/compressible.hpp"

#include <memory>

namespace compressible {

struct Tuning {
  int rows; // for each thread
  dim3 block;
};

// The first thread has an aligned column.
__device__ inline int my_column() { return my_item() - first_column; }
__device__ inline int my_row(Region region, int rows) {
  return region.x_first + (blockIdx.y * blockDim.y + threadIdx.y) * rows;
}

template <int Rows, class Item> __global__ void each_cell(Region region, Item item) {
  const int x = my_row(region, Rows), y = my_column();
  if (y < region.y_first || y >= region.y_past) return;
  if (x + Rows <= region.x_past) {
    UNROLL for (int row = 0; row < Rows; row++) item((x + row) * region.pitch + y);
  } else {
#pragma unroll 1
    for (int row = x; row < region.x_past; row++) item(row * region.pitch + y);
  }
}

// Doubles that are not negative have the order of their bits.
template <class Item> __global__ void find_greatest(Region region, int rows, double *out, Item item) {
  __shared__ unsigned long long of_block;
  const bool is_first = threadIdx.x == 0 && threadIdx.y == 0;
  if (is_first) of_block = 0;
  __syncthreads();
  const int x = my_row(region, rows), y = my_column();
  double mine = 0;
  if (y >= region.y_first && y < region.y_past) {
#pragma unroll 2
    for (int row = x; row < min(x + rows, region.x_past); row++) mine = most(mine, item(row * region.pitch + y));
  }
  for (int distance = 16; distance > 0; distance /= 2) mine = most(mine, __shfl_down_sync(~0u, mine, distance));
  if (threadIdx.x % 32 == 0) atomicMax(&of_block, __double_as_longlong(mine));
  __syncthreads();
  if (is_first) atomicMax(reinterpret_cast<unsigned long long *>(out), of_block);
}

template <class Item> __global__ void each_item(int count, Item item) {
  if (my_item() < count) item(my_item());
}

// With no stream it tunes each kernel, which gives the same however often it runs. With one it uses those tunings.
struct Launcher {
  std::vector<Tuning> &tunings;
  cudaStream_t stream;
  int position;

  template <class Launch> void run(const std::vector<int> &row_counts, Launch launch) {
    if (stream) return launch(tunings[position++], stream);
    const dim3 blocks[] = {{32, 4}, {32, 8}, {64, 2}, {64, 4}, {128, 1}, {128, 2}, {128, 4}, {256, 1}};
    std::vector<Tuning> all;
    std::vector<std::unique_ptr<Graph>> trials;
    std::vector<int> choices;
    for (const int rows : row_counts)
      for (const dim3 &block : blocks) {
        choices.push_back(int(all.size()));
        all.push_back({rows, block});
        trials.push_back(std::make_unique<Graph>([&](cudaStream_t recording) {
          for (int n = 0; n < 4; n++) launch(all.back(), recording);
        }));
      }
    tunings.push_back(all[fastest(choices, [&](int choice) { trials[choice]->launch(); })]);
  }

  static dim3 grid_for(Region region, Tuning tuning) {
    return {blocks_for(region.y_past + first_column, tuning.block.x),
            blocks_for(region.x_past - region.x_first, tuning.rows * tuning.block.y)};
  }

  template <class Item> void cells(Region region, Item item) {
    run({1, 2, 4}, [=](Tuning tuning, cudaStream_t on) {
      const auto kernel = tuning.rows == 1   ? each_cell<1, Item>
                          : tuning.rows == 2 ? each_cell<2, Item>
                                             : each_cell<4, Item>;
      kernel<<<grid_for(region, tuning), tuning.block, 0, on>>>(region, item);
    });
  }

  template <class Item> void greatest(Region region, double *out, Item item) {
    run({1, 4, 16}, [=](Tuning tuning, cudaStream_t on) {
      find_greatest<<<grid_for(region, tuning), tuning.block, 0, on>>>(region, tuning.rows, out, item);
    });
  }

  template <class Item> void wall(int count, Item item) {
    each_item<<<blocks_for(count, 64), 64, 0, stream>>>(count, item);
  }
  template <class Item> void once(Item item) { each_item<<<1, 1, 0, stream>>>(1, item); }
  void wait() {} // A stream keeps its kernels in order.
};

std::function<void()> tuned_steps(const Gas &gas, int pairs) {
  std::vector<Tuning> tunings;
  const auto pair_of_steps = [&](cudaStream_t stream) {
    Launcher launcher{tunings, stream, 0};
    step<true>(launcher, gas);
    step<false>(launcher, gas);
  };
  pair_of_steps(nullptr);
  const auto graph = std::make_shared<Graph>([&](cudaStream_t stream) {
    for (int n = 0; n < pairs; n++) pair_of_steps(stream);
  });
  return [graph] { graph->launch(); };
}

} // namespace compressible
