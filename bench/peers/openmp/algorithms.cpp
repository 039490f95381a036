// Hand-written OpenMP, and the standard library's sort, for the algorithm rows.
#include "support.hpp"

namespace {

void count(const Sizes &size) {
  const auto x = waves<int32_t>(size.n);
  const auto matches = [items = x.data()](int64_t i) { return items[i] == wanted; };
  int result = 0;
  const double seconds = median_time([&] { result = parallel_sum<int>(size.n, matches); });
  report("OpenMP", seconds, check_value(result, wave_count(size.n)));
}

// Returns the number of items kept.
int64_t keep_positives(int32_t *__restrict kept, const int32_t *__restrict x, int64_t n) {
  std::vector<int64_t> counts(omp_get_max_threads());
  int64_t all = 0;
#pragma omp parallel reduction(+ : all)
  {
    const Part part = my_part(n);
    const int64_t mine = simd_sum<int>(part, [x](int64_t i) { return x[i] > 0; });
    counts[omp_get_thread_num()] = mine;
    all += mine;
#pragma omp barrier
    int64_t to = 0;
    for (int thread = 0; thread < omp_get_thread_num(); thread++) to += counts[thread];
    // Storing every item avoids a branch that cannot be predicted. Stopping at the last kept one keeps the extra
    // stores out of the next thread's output.
    for (int64_t i = part.begin, end = to + mine; to < end; i++) {
      kept[to] = x[i];
      to += x[i] > 0;
    }
  }
  return all;
}

void copy_if(const Sizes &size) {
  const Array<int32_t> x(size.n, noise), kept(size.n);
  int64_t found = 0;
  const double seconds = median_time([&] { found = keep_positives(kept.data(), x.data(), size.n); });
  report("OpenMP", seconds, check_positives(kept.data(), found, size.n));
}

void sort(const Sizes &size) {
  const Array<uint32_t> unsorted(size.keys, noise), keys(size.keys);
  const double seconds = median_time([&] { std::sort(keys.data(), keys.data() + size.keys); },
                                     [&] { copy_items(keys.data(), unsorted.data(), size.keys); });
  report("std::sort", seconds, check_sorted(keys.data(), size.keys));
}

} // namespace

Rows algorithm_rows() { return {{"count", count}, {"copy_if", copy_if}, {"sort", sort}}; }
