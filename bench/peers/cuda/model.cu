// CUB, cuRAND and hand-written CUDA for the scan, random and team rows.
#include "support.cuh"

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <curand.h>

namespace {

template <class T> void scan(const Sizes &size) {
  const auto x = waves<T>(size.n);
  const Array<T> y(size.n);
  const double seconds = median_cub_time([&](void *workspace, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(workspace, bytes, x.data(), y.data(), int(size.n));
  });
  report("CUB", seconds, check_scan(y.data(), size.n));
}

void must_draw(curandStatus_t status) { require(status == CURAND_STATUS_SUCCESS, "cuRAND failed"); }

void fill_random(const Sizes &size) {
  const Array<double> x(size.n);
  curandGenerator_t generator;
  must_draw(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  must_draw(curandSetPseudoRandomGeneratorSeed(generator, 42));
  const double seconds = median_time([&] { must_draw(curandGenerateUniformDouble(generator, x.data(), size.n)); });
  must_draw(curandDestroyGenerator(generator));
  report("cuRAND Philox", seconds, check_uniform(x.data(), size.n));
}

struct Itself {
  __device__ double operator()(double x) const { return x; }
};

struct Matches {
  __device__ int operator()(int32_t x) const { return x == wanted; }
};

// One block a row.
template <int Threads, class Term, class Out, class T>
__global__ void __launch_bounds__(Threads) reduce_rows(Out *__restrict__ out, const T *__restrict__ a, int columns) {
  using Sum = decltype(Term{}(T{}));
  __shared__ typename cub::BlockReduce<Sum, Threads>::TempStorage storage;
  const T *row = a + int64_t(blockIdx.x) * columns;
  Sum sum = 0;
#pragma unroll 8
  for (int j = threadIdx.x; j < columns; j += Threads) sum += Term{}(row[j]);
  sum = cub::BlockReduce<Sum, Threads>(storage).Sum(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

template <class Term, class Out, class T> double time_rows(Out *out, const T *a, int rows, int columns) {
  const auto run = [&](int threads) {
    switch (threads) {
    case 64: reduce_rows<64, Term><<<rows, 64>>>(out, a, columns); break;
    case 128: reduce_rows<128, Term><<<rows, 128>>>(out, a, columns); break;
    case 256: reduce_rows<256, Term><<<rows, 256>>>(out, a, columns); break;
    default: reduce_rows<512, Term><<<rows, 512>>>(out, a, columns);
    }
  };
  const int threads = fastest<int>({64, 128, 256, 512}, run);
  must(cudaMemset(out, 0, rows * sizeof(Out))); // The winner alone must produce the answer.
  return median_time([&] { run(threads); });
}

void team_sum(const Sizes &size) {
  const int64_t rows = size.n / sum_columns;
  const auto a = waves<double>(rows * sum_columns);
  const Array<double> sums(rows);
  const double seconds = time_rows<Itself>(sums.data(), a.data(), rows, sum_columns);
  report("CUDA", seconds, check_row_sums(sums.data(), rows));
}

void team_count(const Sizes &size) {
  const int64_t rows = size.n / count_columns;
  const auto a = waves<int32_t>(rows * count_columns);
  const Array<int64_t> counts(rows);
  const double seconds = time_rows<Matches>(counts.data(), a.data(), rows, count_columns);
  report("CUDA", seconds, check_row_counts(counts.data(), rows));
}

} // namespace

Rows model_rows() {
  return {
      {"scan_i32", scan<int32_t>}, {"scan_f64", scan<double>}, {"fill_random", fill_random},
      {"team_sum", team_sum},      {"team_count", team_count}, {"team_reduce", team_sum},
  };
}
