// Kokkos on the algorithm rows.
#include "support.hpp"

#include <Kokkos_Sort.hpp>
#include <Kokkos_StdAlgorithms.hpp>

namespace {

namespace algorithms = Kokkos::Experimental;

void count(const Sizes &size) {
  const Vector<int32_t> x = waves<int32_t>(size.n);
  int64_t found = 0;
  const double seconds = median_time([&] { found = algorithms::count(Space(), x, int32_t(wanted)); });
  report("Kokkos", seconds, check_value(found, wave_count(size.n)));
}

struct Positive {
  KOKKOS_FUNCTION bool operator()(int32_t x) const { return x > 0; }
};

void copy_if(const Sizes &size) {
  const auto x = filled(
      Vector<int32_t>("x", size.n), FORMULA { return int32_t(noise(i)); });
  const Vector<int32_t> kept("kept", size.n);
  int64_t found = 0;
  const double seconds =
      median_time([&] { found = algorithms::copy_if(Space(), x, kept, Positive{}) - algorithms::begin(kept); });
  report("Kokkos", seconds, check_positives(kept.data(), found, size.n));
}

void sort(const Sizes &size) {
  // On the host, Kokkos::sort calls std::sort, which the OpenMP peer times already.
  if (std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>) return;
  const auto unsorted = filled(
      Vector<uint32_t>("unsorted", size.keys), FORMULA { return noise(i); });
  const Vector<uint32_t> keys("keys", size.keys);
  const double seconds = median_time([&] { Kokkos::sort(Space(), keys); }, [&] { Kokkos::deep_copy(keys, unsorted); });
  report("Kokkos", seconds, check_sorted(keys.data(), size.keys));
}

} // namespace

Rows algorithm_rows() { return {{"count", count}, {"copy_if", copy_if}, {"sort", sort}}; }
