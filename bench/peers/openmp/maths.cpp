// Hand-written OpenMP for Black-Scholes.
#include "support.hpp"

#include "../rows/maths.hpp"

namespace {

template <class T> double time_black_scholes(const Array<T> &calls, Options<T> options) {
  const int64_t n = calls.size();
  return median_time([&] {
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < n; i++) price_option(options, i);
  });
}

} // namespace
