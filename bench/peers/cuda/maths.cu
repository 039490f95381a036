// Hand-written CUDA for Black-Scholes.
#include "support.cuh"

#include "../rows/maths.hpp"

namespace {

template <class T> __global__ void price_options(Options<T> options, int n) {
  const int i = my_item();
  if (i < n) price_option(options, i);
}

template <class T> double time_black_scholes(const Array<T> &calls, Options<T> options) {
  const int n = calls.size();
  return time_kernel(calls, n, price_options<T>, options, n);
}

} // namespace
