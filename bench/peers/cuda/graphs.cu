// Hand-written CUDA for whole time steps, tuned at run time over block shapes and cells a thread. A sample is one
// captured graph, which holds all its replays.
#include "support.cuh"

#include "../rows/graphs.hpp"

#include <memory>

namespace {

struct Tuning {
  int walk; // Cells a thread, along the slowest dimension.
  dim3 block;
  bool is_aligned; // Whether the first thread has column 0, which aligns warps with memory, or the box's first.
};

// A walk loads everything before it stores, so it reuses the neighbours that it has loaded, and has all its loads in
// flight together, even where it updates in place.
template <int Walk, int Rank, class T, class Cell> __global__ void sweep(T *out, Box<Rank> box, int column, Cell cell) {
  const int k = column + my_item(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const int i = box.first[0] + (Rank == 3 ? blockIdx.z : y) * Walk, j = Rank == 3 ? box.first[1] + y : 0;
  if (k < box.first[Rank - 1] || k >= box.end || j >= box.end) return;
  const int stride = Rank == 3 ? box.side * box.side : box.side, p = i * stride + j * box.side + k;
  if (i + Walk <= box.end) {
    T values[Walk];
    UNROLL for (int step = 0; step < Walk; step++) values[step] = cell(p + step * stride);
    UNROLL for (int step = 0; step < Walk; step++) out[p + step * stride] = values[step];
  } else {
#pragma unroll 1
    for (int step = 0; i + step < box.end; step++) out[p + step * stride] = cell(p + step * stride);
  }
}

template <class Item> __global__ void along_wall(int count, Item item) {
  if (my_item() < count) item(1 + my_item());
}

struct Launcher {
  Tuning tuning;
  cudaStream_t stream;

  template <int Walk, int Rank, class T, class Cell> void walk(T *out, Box<Rank> box, Cell cell) const {
    if (tuning.walk != Walk) return;
    const dim3 block = tuning.block;
    const int column = tuning.is_aligned ? 0 : box.first[Rank - 1], walks = blocks_for(box.end - box.first[0], Walk);
    const dim3 grid(blocks_for(box.end - column, block.x),
                    blocks_for(Rank == 3 ? box.end - box.first[1] : walks, block.y), Rank == 3 ? walks : 1);
    sweep<Walk><<<grid, block, 0, stream>>>(out, box, column, cell);
  }

  template <int Rank, class T, class Cell> void cells(T *out, Box<Rank> box, Cell cell) const {
    walk<1>(out, box, cell);
    walk<2>(out, box, cell);
    walk<4>(out, box, cell);
    walk<8>(out, box, cell);
    walk<16>(out, box, cell);
  }

  template <class Item> void wall(int count, Item item) const {
    along_wall<<<blocks_for(count, 64), 64, 0, stream>>>(count, item);
  }

  void wait() const {} // A stream keeps its kernels in order.
};

std::vector<Tuning> tunings() {
  const dim3 blocks[] = {{32, 4}, {32, 8}, {64, 2}, {64, 4}, {128, 1}, {128, 2}, {128, 4}, {256, 1}};
  std::vector<Tuning> all;
  for (const int walk : {1, 2, 4, 8, 16})
    for (const dim3 &block : blocks)
      for (const bool is_aligned : {true, false}) all.push_back({walk, block, is_aligned});
  return all;
}

template <class Record> Work captured(Record record) {
  return [graph = std::make_shared<Graph>(record)] { graph->launch(); };
}

// The position of the fastest trial.
int fastest_of(const std::vector<Work> &trials) {
  std::vector<int> choices;
  for (int choice = 0; choice < int(trials.size()); choice++) choices.push_back(choice);
  return fastest(choices, [&](int choice) { trials[choice](); });
}

template <class Step> Work tuned_replays(Step step, int replays, int trial_replays) {
  const auto record = [&](Tuning tuning, int count) {
    return captured([&](cudaStream_t stream) {
      for (int done = 0; done < count; done++) step(Launcher{tuning, stream});
    });
  };
  const std::vector<Tuning> all = tunings();
  std::vector<Work> trials;
  for (const Tuning &tuning : all) trials.push_back(record(tuning, trial_replays));
  return record(all[fastest_of(trials)], replays);
}

// The sum is exact, so the order of the atomics does not matter.
__global__ void chain(double *dot, const double2 *__restrict__ x, const double2 *__restrict__ y, int pairs) {
  __shared__ double warp_sums[32];
  double sum = 0;
#pragma unroll 4
  for (int i = my_item(); i < pairs; i += gridDim.x * blockDim.x) {
    const double2 xs = x[i], ys = y[i];
    sum += chain_term(xs.x, ys.x) + chain_term(xs.y, ys.y);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < blockDim.x / 32; warp++) sum += warp_sums[warp];
  atomicAdd(dot, sum);
}

Work tuned_chain(const Doubles &dot, const Doubles &x, const Doubles &y) {
  const int processors = multiprocessors();
  std::vector<Work> trials;
  for (const int threads : {256, 512, 1024})
    for (const int blocks_each : {2, 4, 8, 32, 128})
      trials.push_back(captured([&](cudaStream_t stream) {
        must(cudaMemsetAsync(dot.data(), 0, sizeof(double), stream));
        chain<<<blocks_each * processors, threads, 0, stream>>>(dot.data(), pairs(x), pairs(y), x.size() / 2);
      }));
  return trials[fastest_of(trials)];
}

} // namespace
