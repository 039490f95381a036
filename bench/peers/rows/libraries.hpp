// A product of matrices and two Fourier transforms, by the libraries that kpl calls. The peer names them in
// `blas_name` and `fft_name`.
#pragma once

#include "../../problems/libraries.h"

namespace {

// The matrices are square and row-major. Complex arrays hold real and imaginary parts in turn.
double time_gemm(const Doubles &c, const Doubles &a, const Doubles &b, int side);
// `fill` makes the signal, and must run after any planning.
template <class Fill>
double time_fft(const Doubles &spectrum, const Doubles &signal, int side, bool is_real, Fill fill);

int side_of(const Sizes &size) { return int(std::sqrt(double(size.items())) / 2); }

void blas_gemm(const Sizes &size) {
  const int64_t side = side_of(size), n = side * side;
  const auto a = waves<double>(n), b = waves<double>(n, shift);
  const Doubles c(n);
  const double seconds = time_gemm(c, a, b, side);
  const auto expected = FORMULA { return product_element(i, side); };
  report(blas_name, seconds, check_close(c.data(), n, expected, 1009));
}

void transform(const Sizes &size, bool is_real) {
  const int64_t side = side_of(size), columns = is_real ? side / 2 + 1 : side;
  const Doubles signal(side * side * (is_real ? 1 : 2)), spectrum(2 * side * columns);
  const auto value = FORMULA { return is_real ? spike(i, side) : i % 2 ? 0 : spike(i / 2, side); };
  const double seconds = time_fft(spectrum, signal, side, is_real, [&] { signal.fill(value); });
  const double *parts = spectrum.data();
  const auto expected = FORMULA { return spike_spectrum(i / 2, i % 2, side, columns); };
  const auto real_size = FORMULA { return fabs(parts[2 * i]); };
  check_close(parts, spectrum.size(), expected);
  report(fft_name, seconds, digest(side * columns, real_size));
}

void fft_complex(const Sizes &size) { transform(size, false); }
void fft_real(const Sizes &size) { transform(size, true); }

} // namespace

Rows library_rows() {
  return {{"blas_gemm", blas_gemm},
          {"fft_complex", fft_complex},
          {"fft_real", fft_real},
          {"fft_complex_same_bits", fft_complex},
          {"fft_real_same_bits", fft_real}};
}
