// OpenBLAS and FFTW, called directly. A build that did not find them has no such rows.
#include "support.hpp"

#ifndef BENCH_LIBRARIES

Rows library_rows() { return {}; }

#else

#include <cblas.h>
#include <dlfcn.h>
#include <fftw3.h>

constexpr const char *blas_name = "OpenBLAS", *fft_name = "FFTW";

#include "../rows/libraries.hpp"

namespace {

void *find(const char *file, const char *name) {
  void *library = dlopen(file, RTLD_NOW), *function = library ? dlsym(library, name) : nullptr;
  require(function != nullptr, file);
  return function;
}

#define LOAD(file, name) const auto name = reinterpret_cast<decltype(&::name)>(find(file, #name))
#define LOAD_FFTW(name) LOAD("libfftw3_omp.so.3", name)

double time_gemm(const Doubles &c, const Doubles &a, const Doubles &b, int side) {
  LOAD("libopenblas.so.0", cblas_dgemm);
  return median_time([&] {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1, a.data(), side, b.data(), side, 0,
                c.data(), side);
  });
}

template <class Fill>
double time_fft(const Doubles &spectrum, const Doubles &signal, int side, bool is_real, Fill fill) {
  LOAD_FFTW(fftw_init_threads);
  LOAD_FFTW(fftw_plan_with_nthreads);
  LOAD_FFTW(fftw_plan_dft_r2c_2d);
  LOAD_FFTW(fftw_plan_dft_2d);
  LOAD_FFTW(fftw_execute);
  LOAD_FFTW(fftw_destroy_plan);
  fftw_init_threads();
  fftw_plan_with_nthreads(omp_get_max_threads());
  auto *from = reinterpret_cast<fftw_complex *>(signal.data()), *to = reinterpret_cast<fftw_complex *>(spectrum.data());
  const fftw_plan plan = is_real ? fftw_plan_dft_r2c_2d(side, side, signal.data(), to, FFTW_MEASURE)
                                 : fftw_plan_dft_2d(side, side, from, to, FFTW_FORWARD, FFTW_MEASURE);
  fill();
  const double seconds = median_time([&] { fftw_execute(plan); });
  fftw_destroy_plan(plan);
  return seconds;
}

} // namespace

#endif
