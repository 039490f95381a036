// Hand-written OpenMP for the scatters: each thread adds into a private copy, and the copies are then summed.
#include "support.hpp"

#include "../rows/containers.hpp"

namespace {

// The copies are allocated untimed, but clearing and summing them is part of the work.
template <class T, class Term> double time_private_copies(const Array<T> &out, const Ints &places, Term term) {
  const int64_t length = out.size(), stride = length + 64; // The gap keeps threads off each other's cache lines.
  const Array<T> copies(stride * omp_get_max_threads());
  const auto scatter = [&] {
#pragma omp parallel
    {
      T *__restrict mine = copies.data() + stride * omp_get_thread_num();
      const int32_t *__restrict place = places.data();
      const Part items = my_part(places.size()), summed = my_part(length);
      std::fill(mine, mine + length, T(0));
#pragma GCC unroll 4
      for (int64_t i = items.begin; i < items.end; i++) mine[place[i]] += term(i);
#pragma omp barrier
      T *__restrict sums = out.data();
      for (int thread = 0; thread < omp_get_num_threads(); thread++) {
        const T *copy = copies.data() + stride * thread;
#pragma omp simd
        for (int64_t i = summed.begin; i < summed.end; i++) sums[i] += copy[i];
      }
    }
  };
  return median_time(scatter, [&] { out.clear(); });
}

void report_bins(const Ints &counts, const Ints &places) {
  const double seconds = time_private_copies(counts, places, [](int64_t) { return 1; });
  report(hand_written, seconds, check_bins(counts, places.size()));
}

double time_scatter_cells(const Doubles &sums, const Ints &places, const Doubles &terms) {
  return time_private_copies(sums, places, [terms = terms.data()](int64_t i) { return terms[i]; });
}

} // namespace
