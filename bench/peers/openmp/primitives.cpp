// Hand-written OpenMP for the algorithms by key, and those with a custom join.
#include "support.hpp"

#include "../rows/primitives.hpp"

namespace {

// Two passes: each thread counts the runs that start in its part, and then sums them. Returns the number of runs.
int sum_runs(int32_t *__restrict firsts, double *__restrict totals, const int32_t *__restrict keys,
             const double *__restrict values, int64_t n) {
  std::vector<int> counts(omp_get_max_threads());
  int all = 0;
  const auto next_start = [=](int64_t i) {
    while (i > 0 && i < n && keys[i] == keys[i - 1]) i++;
    return i;
  };
#pragma omp parallel reduction(+ : all)
  {
    const int64_t begin = next_start(my_part(n).begin), end = next_start(my_part(n).end);
    const auto starts_run = [=](int64_t i) { return keys[i] != keys[i - 1]; };
    all += counts[omp_get_thread_num()] = begin < end ? 1 + simd_sum<int>({begin + 1, end}, starts_run) : 0;
#pragma omp barrier
    int64_t run = 0;
    for (int thread = 0; thread < omp_get_thread_num(); thread++) run += counts[thread];
    // Storing at every item, and masking the sum, avoids a branch that cannot be predicted.
    double sum = 0;
    for (int64_t i = begin; i < end; i++) {
      const bool is_last = i + 1 < end && keys[i + 1] != keys[i];
      firsts[run] = keys[i];
      totals[run] = sum += values[i];
      sum = __builtin_bit_cast(double, __builtin_bit_cast(uint64_t, sum) & (uint64_t(is_last) - 1));
      run += is_last;
    }
  }
  return all;
}

double time_reduce_by_key(const Ints &firsts, const Doubles &totals, int &runs, const Ints &keys,
                          const Doubles &values) {
  return median_time([&] { runs = sum_runs(firsts.data(), totals.data(), keys.data(), values.data(), keys.size()); });
}

// One stable pass of a radix sort, on the 8 bits from `bit` up.
void radix_pass(uint32_t *__restrict to_keys, uint32_t *__restrict to_values, const uint32_t *__restrict keys,
                const uint32_t *__restrict values, int64_t n, int bit) {
  std::vector<int> counts(256 * omp_get_max_threads());
#pragma omp parallel
  {
    const Part part = my_part(n);
    int next[256] = {};
    for (int64_t i = part.begin; i < part.end; i++) next[keys[i] >> bit & 255]++;
    std::copy(next, next + 256, &counts[256 * omp_get_thread_num()]);
#pragma omp barrier
    for (int digit = 0, before = 0; digit < 256; digit++)
      for (int thread = 0; thread < omp_get_num_threads(); thread++) {
        if (thread == omp_get_thread_num()) next[digit] = before;
        before += counts[256 * thread + digit];
      }
    for (int64_t i = part.begin; i < part.end; i++) {
      const int to = next[keys[i] >> bit & 255]++;
      __builtin_prefetch(to_keys + to + 16, 1);
      __builtin_prefetch(to_values + to + 16, 1);
      to_keys[to] = keys[i];
      to_values[to] = values[i];
    }
  }
}

double time_sort_by_key(const Keys &keys, const Keys &values) {
  const int64_t n = keys.size();
  const Keys spare_keys(n), spare_values(n);
  const auto sort = [&] {
    for (int bit = 0; bit < 32; bit += 16) {
      radix_pass(spare_keys.data(), spare_values.data(), keys.data(), values.data(), n, bit);
      radix_pass(keys.data(), values.data(), spare_keys.data(), spare_values.data(), n, bit + 8);
    }
  };
  return median_time(sort, [&] { unsort(keys, values); });
}

// The largest item of a part, in lanes as in simd_sum.
double largest(const double *x, Part part) {
  constexpr int width = 32;
  double lanes[width];
  std::fill(lanes, lanes + width, -INFINITY);
  int64_t i = part.begin;
  for (; i + width <= part.end; i += width) {
#pragma omp simd
    for (int lane = 0; lane < width; lane++) lanes[lane] = Larger{}(lanes[lane], x[i + lane]);
  }
  for (; i < part.end; i++) lanes[0] = Larger{}(lanes[0], x[i]);
  return *std::max_element(lanes, lanes + width);
}

double time_custom_reduce(double &highest, const Doubles &x) {
  return median_time([&] {
    double result = 0;
#pragma omp parallel reduction(max : result)
    result = largest(x.data(), my_part(x.size()));
    highest = result;
  });
}

// Two passes: each thread finds the largest of its part, then scans it from the largest of the parts before.
void scan_largest(double *__restrict out, const double *__restrict x, int64_t n) {
  std::vector<double> peaks(omp_get_max_threads());
#pragma omp parallel
  {
    const Part part = my_part(n);
    peaks[omp_get_thread_num()] = largest(x, part);
#pragma omp barrier
    double peak = -INFINITY;
    for (int thread = 0; thread < omp_get_thread_num(); thread++) peak = Larger{}(peak, peaks[thread]);
    for (int64_t i = part.begin; i < part.end; i++) out[i] = peak = Larger{}(peak, x[i]);
  }
}

double time_custom_scan(const Doubles &highest, const Doubles &x) {
  return median_time([&] { scan_largest(highest.data(), x.data(), x.size()); });
}

} // namespace
