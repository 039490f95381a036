// Hand-written OpenMP for the scan, random and team rows.
#include "support.hpp"

namespace {

// Two passes: each thread totals its part, then scans it from the total of the parts before.
template <class T> void scan_loop(T *__restrict y, const T *__restrict x, int64_t n) {
  std::vector<T> totals(omp_get_max_threads());
#pragma omp parallel
  {
    const Part part = my_part(n);
    totals[omp_get_thread_num()] = simd_sum<T>(part, [x](int64_t i) { return x[i]; });
#pragma omp barrier
    T prefix = 0;
    for (int thread = 0; thread < omp_get_thread_num(); thread++) prefix += totals[thread];
    for (int64_t i = part.begin; i < part.end; i++) y[i] = prefix += x[i];
  }
}

template <class T> void scan(const Sizes &size) {
  const auto x = waves<T>(size.n);
  const Array<T> y(size.n);
  report("plain copy", median_time([&] { copy_items(y.data(), x.data(), size.n); }));
  check_wave(y.data(), size.n);
  const double seconds = median_time([&] { scan_loop(y.data(), x.data(), size.n); });
  report("OpenMP", seconds, check_scan(y.data(), size.n));
}

// Setting the exponent and subtracting 1 needs no conversion from a 64-bit integer, which AVX2 lacks.
inline double unit_interval(uint32_t high, uint32_t low) {
  const uint64_t bits = uint64_t(0x3ff) << 52 | uint64_t(high) << 20 | low >> 12;
  return __builtin_bit_cast(double, bits) - 1;
}

// Philox4x32-10, which gives two doubles a block. n is even.
void philox_fill(double *__restrict x, int64_t n, uint32_t seed) {
#pragma omp parallel for simd schedule(static)
  for (int64_t block = 0; block < n / 2; block++) {
    uint32_t a = block, b = 0, c = 0, d = 0;
#pragma GCC unroll 10
    for (uint32_t round = 0; round < 10; round++) {
      const uint64_t first = uint64_t(a) * 0xd2511f53u, second = uint64_t(c) * 0xcd9e8d57u;
      a = uint32_t(second >> 32) ^ b ^ (seed + round * 0x9e3779b9u);
      b = uint32_t(second);
      c = uint32_t(first >> 32) ^ d ^ round * 0xbb67ae85u;
      d = uint32_t(first);
    }
    x[2 * block] = unit_interval(a, b);
    x[2 * block + 1] = unit_interval(c, d);
  }
}

void fill_random(const Sizes &size) {
  const Array<double> x(size.n);
  const double seconds = median_time([&] { philox_fill(x.data(), size.n, 42); });
  report("OpenMP Philox", seconds, check_uniform(x.data(), size.n));
}

// Sum is the type that a row is added up in.
template <class Sum, class Out, class T, class Term>
void reduce_rows(Out *out, const T *a, int64_t rows, int columns, Term term) {
#pragma omp parallel for schedule(static)
  for (int64_t row = 0; row < rows; row++)
    out[row] = simd_sum<Sum>({row * columns, (row + 1) * columns}, [=](int64_t i) { return term(a[i]); });
}

void team_sum(const Sizes &size) {
  const int64_t rows = size.n / sum_columns;
  const auto a = waves<double>(rows * sum_columns);
  const Array<double> sums(rows);
  const auto itself = [](double x) { return x; };
  const double seconds = median_time([&] { reduce_rows<double>(sums.data(), a.data(), rows, sum_columns, itself); });
  report("OpenMP", seconds, check_row_sums(sums.data(), rows));
}

void team_count(const Sizes &size) {
  const int64_t rows = size.n / count_columns;
  const auto a = waves<int32_t>(rows * count_columns);
  const Array<int64_t> counts(rows);
  const auto matches = [](int32_t x) { return x == wanted; };
  const double seconds = median_time([&] { reduce_rows<int>(counts.data(), a.data(), rows, count_columns, matches); });
  report("OpenMP", seconds, check_row_counts(counts.data(), rows));
}

} // namespace

Rows model_rows() {
  return {
      {"scan_i32", scan<int32_t>}, {"scan_f64", scan<double>}, {"fill_random", fill_random},
      {"team_sum", team_sum},      {"team_count", team_count}, {"team_reduce", team_sum},
  };
}
