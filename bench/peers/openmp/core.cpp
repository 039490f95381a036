// Hand-written OpenMP for the rows that memory bandwidth limits: copies, the triad, sums and stencils.
#include "support.hpp"

namespace {

void plain_copy(const char *peer, int64_t n) {
  const auto x = waves<double>(n);
  const Array<double> y(n);
  const double seconds = median_time([&] { copy_items(y.data(), x.data(), n); });
  report(peer, seconds, check_wave(y.data(), n));
}

// The C library may bypass the cache on large blocks, which a compiled loop does not.
void library_copy(int64_t n) {
  const auto x = waves<double>(n);
  const Array<double> y(n);
  const double seconds = median_time([&] {
#pragma omp parallel
    {
      const Part part = my_part(n);
      std::memcpy(y.data() + part.begin, x.data() + part.begin, (part.end - part.begin) * sizeof(double));
    }
  });
  report("OpenMP memcpy", seconds, check_wave(y.data(), n));
}

void copy(const Sizes &size) {
  plain_copy("OpenMP", size.n);
  library_copy(size.n);
}

void triad_loop(double *__restrict z, const double *__restrict x, const double *__restrict y, int64_t n) {
#pragma omp parallel for simd schedule(static)
  for (int64_t i = 0; i < n; i++) z[i] = x[i] + 3 * y[i];
}

void triad(const Sizes &size) {
  const auto x = waves<double>(size.n), y = waves<double>(size.n, shift);
  const Array<double> z(size.n);
  const double seconds = median_time([&] { triad_loop(z.data(), x.data(), y.data(), size.n); });
  report("OpenMP", seconds, check_triad(z.data(), size.n));
}

void dot(const Sizes &size) {
  const auto xs = waves<double>(size.n), ys = waves<double>(size.n, shift);
  const auto product = [x = xs.data(), y = ys.data()](int64_t i) { return x[i] * y[i]; };
  double result = 0;
  const double seconds = median_time([&] { result = parallel_sum<double>(size.n, product); });
  report("OpenMP", seconds, check_dot(result, size.n));
}

template <class T> void flat_sum(int64_t n) {
  const auto xs = waves<T>(n);
  T result = 0;
  const double seconds = median_time([&] { result = parallel_sum<T>(n, [x = xs.data()](int64_t i) { return x[i]; }); });
  report("OpenMP", seconds, check_value(result, wave_sum(n)));
}

// Sweeps the planes once for each band of rows, so that the three planes in use fit in cache.
void stencil_loop(double *__restrict out, const double *__restrict u, int64_t side, int64_t band) {
  const int64_t plane = side * side;
#pragma omp parallel
  for (int64_t first = 1; first < side - 1; first += band) {
#pragma omp for schedule(static) nowait
    for (int64_t i = 1; i < side - 1; i++) {
      for (int64_t j = first; j < std::min(first + band, side - 1); j++) {
        const int64_t row = i * plane + j * side;
#pragma omp simd
        for (int64_t p = row + 1; p < row + side - 1; p++)
          out[p] =
              0.25 * u[p] + 0.125 * (u[p - plane] + u[p + plane] + u[p - side] + u[p + side] + u[p - 1] + u[p + 1]);
      }
    }
  }
}

void stencil(int side) {
  const int64_t n = int64_t(side) * side * side;
  const auto u = waves<double>(n);
  const Array<double> out(n);
  const auto sweep = [&](int band) { stencil_loop(out.data(), u.data(), side, band); };
  const int band = fastest<int>({16, 64, side}, sweep);
  const double seconds = median_time([&] { sweep(band); });
  report("OpenMP", seconds, check_stencil(out.data(), side));
}

int64_t cells(const Sizes &size) { return int64_t(size.cube) * size.cube * size.cube; }

} // namespace

Rows core_rows() {
  return {
      {"copy", copy},
      {"triad", triad},
      {"dot", dot},
      {"sum", [](const Sizes &size) { flat_sum<float>(size.n); }},
      {"mdrange_sum", [](const Sizes &size) { flat_sum<double>(cells(size)); }},
      {"stencil_right", [](const Sizes &size) { stencil(size.cube); }},
      {"stencil_left", [](const Sizes &size) { stencil(size.cube); }},
      {"stencil_ghost", [](const Sizes &size) { stencil(size.cube + 2); }},
      {"transpose", [](const Sizes &size) { plain_copy("plain copy", size.n); }},
  };
}
