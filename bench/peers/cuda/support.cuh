// Memory, error checks and loops that the CUDA peer's rows share.
#pragma once

#include "../common/checks.hpp"
#include "../rows/families.hpp"

#include <cuda_runtime.h>

Rows core_rows(), seven_point_rows(), nbody_rows(), latency_rows(), model_rows(), algorithm_rows(), transfer_rows();

// The names that rows report: for a loop, and for an algorithm that a library would have.
constexpr const char *hand_written = "CUDA", *from_library = "CUB";

// For the work of one item, where the OpenMP peer has the same code.
#define INLINED __device__ __forceinline__
#define UNROLL _Pragma("unroll")

inline void must(cudaError_t status) {
  if (status != cudaSuccess) require(false, cudaGetErrorString(status));
}

inline unsigned blocks_for(int64_t n, int per_block) { return unsigned((n + per_block - 1) / per_block); }

inline int multiprocessors() {
  static int count = 0;
  if (count == 0) must(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

template <class T, class Item> __global__ void generate(T *items, int64_t n, Item item) {
  const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) items[i] = T(item(i));
}

// An array in device memory.
template <class T> class Array {
public:
  explicit Array(int64_t n) : count(n) {
    must(cudaMalloc(&items, n * sizeof(T)));
    clear();
  }
  template <class Item> Array(int64_t n, Item item) : Array(n) { fill(item); }
  Array(const Array &) = delete;
  Array &operator=(const Array &) = delete;
  ~Array() { cudaFree(items); }

  T *data() const { return items; }
  int64_t size() const { return count; }
  template <class Item> void fill(Item item) const { generate<<<blocks_for(count, 256), 256>>>(items, count, item); }
  void clear() const { must(cudaMemset(items, 0, count * sizeof(T))); }

private:
  T *items;
  int64_t count;
};

using Doubles = Array<double>;
using Ints = Array<int32_t>;

// For loads and stores of 16 bytes.
inline double2 *pairs(const Doubles &array) { return reinterpret_cast<double2 *>(array.data()); }

// The calling thread's number in a 1-D grid.
__device__ inline int my_item() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Times kernel(args...) on n threads, with the fastest size of block. It writes `out`.
template <class Out, class Kernel, class... Args>
double time_kernel(const Out &out, int64_t n, Kernel kernel, Args... args) {
  return tuned_time(out, {32, 64, 128, 256, 512, 1024},
                    [&](int threads) { kernel<<<blocks_for(n, threads), threads>>>(args...); });
}

template <class T> Array<T> waves(int64_t n, int offset = 0) {
  return Array<T>(
      n, FORMULA { return wave(i + offset); });
}

// One value in mapped host memory, so that a result reaches the host with no copy.
template <class T> class Result {
public:
  Result() {
    must(cudaMallocHost(&slot, sizeof(T)));
    *slot = T{};
  }
  Result(const Result &) = delete;
  Result &operator=(const Result &) = delete;
  ~Result() { cudaFreeHost(slot); }

  T *data() const { return slot; }
  T value() const { return *slot; }

private:
  T *slot;
};

// The kernels that record(stream) launches, ready to replay.
class Graph {
public:
  template <class Record> explicit Graph(Record record) {
    cudaStream_t stream;
    cudaGraph_t recorded;
    must(cudaStreamCreate(&stream));
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    record(stream);
    must(cudaStreamEndCapture(stream, &recorded));
    must(cudaGraphInstantiate(&replay, recorded, 0));
    must(cudaGraphDestroy(recorded));
    must(cudaStreamDestroy(stream));
  }
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph() { cudaGraphExecDestroy(replay); }

  void launch() const { must(cudaGraphLaunch(replay, nullptr)); }

private:
  cudaGraphExec_t replay;
};

template <class Term> __global__ void add_terms(double *sum, int64_t n, Term term) {
  double mine = 0;
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += term(i);
  atomicAdd(sum, mine);
}

template <class Term> double total(int64_t n, Term term) {
  const Array<double> sum(1);
  add_terms<<<1024, 256>>>(sum.data(), n, term);
  finish();
  double result;
  must(cudaMemcpy(&result, sum.data(), sizeof result, cudaMemcpyDeviceToHost));
  return result;
}

// Times call(workspace, bytes), a CUB algorithm. Its workspace is allocated beforehand, untimed.
template <class Call, class Restore> double median_cub_time(Call call, Restore restore) {
  size_t bytes = 0;
  must(call(nullptr, bytes));
  const Array<char> workspace(bytes + 1);
  return median_time([&] { must(call(workspace.data(), bytes)); }, restore);
}

template <class Call> double median_cub_time(Call call) {
  return median_cub_time(call, [] {});
}
