// Hand-written OpenMP for the stencils and lattice Boltzmann.
#include "support.hpp"

#include "../rows/stencils.hpp"

namespace {

// Calls cell(p) inside the outer layer of a cube. gcc's `ivdep`, unlike `omp simd`, lets local arrays become registers.
template <class Cell> void for_interior(int64_t side, Cell cell) {
#pragma omp parallel for collapse(2) schedule(static) firstprivate(cell)
  for (int64_t i = 1; i < side - 1; i++)
    for (int64_t j = 1; j < side - 1; j++) {
      const int64_t line = (i * side + j) * side;
#pragma GCC ivdep
      for (int64_t k = 1; k < side - 1; k++) cell(line + k);
    }
}

void filter_all(double *__restrict y, const double *__restrict x, Weights h, int64_t n) {
#pragma omp parallel firstprivate(h)
  {
    const Part part = my_part(n);
#pragma GCC ivdep
    for (int64_t i = part.begin; i < part.end; i++) y[i] = filter(x + i, h);
  }
}

double time_fir(const Doubles &y, const Doubles &x, Weights h) {
  return median_time([&] { filter_all(y.data(), x.data(), h, y.size()); });
}

void relax(double *__restrict out, const double *__restrict u, int64_t side) {
#pragma omp parallel for schedule(static)
  for (int64_t i = 1; i < side - 1; i++) {
#pragma omp simd
    for (int64_t p = i * side + 1; p < (i + 1) * side - 1; p++) out[p] = five_points(u + p, side);
  }
}

double time_jacobi_2d(const Doubles &out, const Doubles &u, int side) {
  return median_time([&] { relax(out.data(), u.data(), side); });
}

double time_stencil_27(const Doubles &out, const Doubles &u, Weights w, int side) {
  const auto cell = [out = out.data(), u = u.data(), w, side](int64_t p) { out[p] = all_27_points(u + p, w, side); };
  return median_time([&] { for_interior(side, cell); });
}

double time_lattice_boltzmann(const Doubles &to, const Doubles &from, int side) {
  const auto cell = [ to = to.data(), from = from.data(), side ](int64_t p) __attribute__((always_inline)) {
    collide(to + p, from + p, side);
  };
  return median_time([&] { for_interior(side, cell); });
}

} // namespace
