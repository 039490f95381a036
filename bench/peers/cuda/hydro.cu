// Hand-written CUDA for the fragments of a fluid code.
#include "support.cuh"

#include "../rows/hydro.hpp"

namespace {

__global__ void convert_all(double *__restrict__ out, const double *__restrict__ in, int n) {
  const int i = my_item();
  if (i < n) convert(out + i, in + i, n);
}

double time_eos(const Doubles &primitives, const Doubles &conserved) {
  const int n = primitives.size() / 5;
  return time_kernel(primitives, n, convert_all, primitives.data(), conserved.data(), n);
}

template <Stage stage> constexpr int width = step_side - 1 - first_index<stage>;

template <Stage stage>
__global__ void sweep(double *__restrict__ out, const double *__restrict__ a, const double *__restrict__ b) {
  const int i = my_item() / width<stage>, j = my_item() % width<stage>;
  const int p = (first_index<stage> + i) * step_side + first_index<stage> + j;
  if (i < width<stage>) out[p] = stage_value<stage>(a, b, p);
}

struct Launcher {
  int threads;
  cudaStream_t stream;

  template <Stage stage> void run(double *out, const double *a, const double *b) const {
    sweep<stage><<<blocks_for(width<stage> * width<stage>, threads), threads, 0, stream>>>(out, a, b);
  }
};

double time_step(const Doubles &fresh, const Doubles &old, const Doubles &work, bool as_graph) {
  const auto record = [&](int threads) {
    return Graph([&](cudaStream_t stream) { step(Launcher{threads, stream}, fresh, old, work); });
  };
  const Graph graphs[] = {record(128), record(256), record(512)};
  const auto take_steps = [&](int choice) {
    for (int taken = 0; taken < steps; taken++) {
      if (as_graph)
        graphs[choice].launch();
      else
        step(Launcher{128 << choice, nullptr}, fresh, old, work);
    }
  };
  return tuned_time(fresh, {0, 1, 2}, take_steps) / steps;
}

} // namespace
