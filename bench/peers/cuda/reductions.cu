// Hand-written CUDA for several sums at once, a minimum with its location, and sums along a matrix's lines.
#include "support.cuh"

#include "../rows/reductions.hpp"

#include <cub/block/block_reduce.cuh>

namespace {

constexpr int threads = 256;

// A Fold has a Value, its `identity`, a call that joins two values, and `add`, which takes in pair number i.
struct AddMoments {
  using Value = Moments;
  const double2 *x, *y;

  __device__ static Moments identity() { return {}; }
  __device__ static Moments of(double a, double b) { return {{a, b, a * a, b * b, a * b, fabs(a)}}; }
  __device__ Moments operator()(Moments a, const Moments &b) const {
    UNROLL for (int k = 0; k < 6; k++) a.sums[k] += b.sums[k];
    return a;
  }
  __device__ void add(Moments &acc, int i) const {
    const double2 a = __ldg(x + i), b = __ldg(y + i);
    acc = (*this)((*this)(acc, of(a.x, b.x)), of(a.y, b.y));
  }
};

struct KeepLeast {
  using Value = Least;
  const double2 *x;

  __device__ static Least identity() { return {INFINITY, -1}; }
  __device__ Least operator()(Least a, Least b) const { return lesser(a, b); }
  __device__ void add(Least &acc, int i) const {
    const double2 pair = __ldg(x + i);
    if (pair.x < acc.value) acc = {pair.x, 2 * i};
    if (pair.y < acc.value) acc = {pair.y, 2 * i + 1};
  }
};

template <class Fold, class Value> __device__ void store_block_total(Value *totals, Value mine, Fold fold) {
  __shared__ typename cub::BlockReduce<Value, threads>::TempStorage storage;
  mine = cub::BlockReduce<Value, threads>(storage).Reduce(mine, fold);
  if (threadIdx.x == 0) totals[blockIdx.x] = mine;
}

template <class Fold, class Value>
__global__ void __launch_bounds__(threads) fold_pairs(Value *totals, int n, Fold fold) {
  Value mine = Fold::identity();
#pragma unroll 4
  for (int i = my_item(); i < n; i += gridDim.x * threads) fold.add(mine, i);
  store_block_total(totals, mine, fold);
}

template <class Fold, class Value> __global__ void fold_totals(Value *result, const Value *totals, int n, Fold fold) {
  Value mine = Fold::identity();
  for (int i = threadIdx.x; i < n; i += threads) mine = fold(mine, totals[i]);
  store_block_total(result, mine, fold);
}

template <class Fold> double time_fold(typename Fold::Value &result, int pair_count, Fold fold) {
  const Array<typename Fold::Value> totals(24 * multiprocessors());
  const Result<typename Fold::Value> slot;
  const double seconds = tuned_time(totals, {4, 8, 24}, [&](int blocks_each) {
    fold_pairs<<<blocks_each * multiprocessors(), threads>>>(totals.data(), pair_count, fold);
    fold_totals<<<1, threads>>>(slot.data(), totals.data(), blocks_each * multiprocessors(), fold);
  });
  result = slot.value();
  return seconds;
}

double time_six_sums(Moments &result, const Doubles &x, const Doubles &y) {
  return time_fold(result, x.size() / 2, AddMoments{pairs(x), pairs(y)});
}

double time_minloc(Least &result, const Doubles &x) { return time_fold(result, x.size() / 2, KeepLeast{pairs(x)}); }

// With a thread for each line there are few threads, so each must keep many loads in flight. The bounds let it
// have the registers for that.
template <bool Weighted>
__global__ void __launch_bounds__(128, 1)
    add_along(double *__restrict__ out, const double2 *__restrict__ a, const double2 *__restrict__ x, int side) {
  const int i = my_item(), half = side / 2;
  if (i >= side) return;
  double sum = 0;
#pragma unroll 16
  for (int j = 0; j < half; j++) {
    const double2 pair = a[i * half + j], weight = Weighted ? x[j] : double2{1, 1};
    sum += pair.x * weight.x;
    sum += pair.y * weight.y;
  }
  out[i] = sum;
}

template <bool Weighted>
__global__ void __launch_bounds__(128, 1)
    add_down(double *__restrict__ out, const double *__restrict__ a, const double *__restrict__ x, int side) {
  const int i = my_item();
  if (i >= side) return;
  double sum = 0;
#pragma unroll 32
  for (int j = 0; j < side; j++) sum += a[j * side + i] * (Weighted ? x[j] : 1);
  out[i] = sum;
}

template <class Kernel, class... Args> double time_lines(const Doubles &out, int side, Kernel kernel, Args... args) {
  return tuned_time(out, {32, 64, 128}, [&](int block) { kernel<<<blocks_for(side, block), block>>>(args...); });
}

double time_row_sums(const Doubles &out, const Doubles &a, int side) {
  return time_lines(out, side, add_along<false>, out.data(), pairs(a), nullptr, side);
}

double time_column_sums(const Doubles &out, const Doubles &a, int side) {
  return time_lines(out, side, add_down<false>, out.data(), a.data(), nullptr, side);
}

__global__ void __launch_bounds__(128, 1)
    scan_along(double2 *__restrict__ out, const double2 *__restrict__ a, int side) {
  const int i = my_item(), half = side / 2;
  if (i >= side) return;
  double sum = 0;
#pragma unroll 16
  for (int j = 0; j < half; j++) {
    double2 pair = a[i * half + j];
    pair.x = sum += pair.x;
    pair.y = sum += pair.y;
    out[i * half + j] = pair;
  }
}

double time_row_prefixes(const Doubles &out, const Doubles &a, int side) {
  return time_lines(out, side, scan_along, pairs(out), pairs(a), side);
}

double time_mvt(const Doubles &out, const Doubles &a, const Doubles &x, int side) {
  return tuned_time(out, {32, 64, 128}, [&](int block) {
    add_along<true><<<blocks_for(side, block), block>>>(out.data(), pairs(a), pairs(x), side);
    add_down<true><<<blocks_for(side, block), block>>>(out.data() + side, a.data(), x.data(), side);
  });
}

} // namespace
