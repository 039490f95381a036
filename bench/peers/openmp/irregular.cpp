// Hand-written OpenMP for the uneven loops.
#include "support.hpp"

#include "../rows/irregular.hpp"

namespace {

void gather_all(double *__restrict y, const double *__restrict x, const int32_t *__restrict index, int64_t n) {
#pragma omp parallel for simd schedule(static)
  for (int64_t i = 0; i < n; i++) y[i] = x[index[i]];
}

double time_gather(const Doubles &y, const Doubles &x, const Ints &index) {
  return median_time([&] { gather_all(y.data(), x.data(), index.data(), y.size()); });
}

void permute_all(double *__restrict y, const double *__restrict x, const int32_t *__restrict index, int64_t n) {
#pragma omp parallel for simd schedule(static)
  for (int64_t i = 0; i < n; i++) y[index[i]] = x[i];
}

double time_permute(const Doubles &y, const Doubles &x, const Ints &index) {
  return median_time([&] { permute_all(y.data(), x.data(), index.data(), y.size()); });
}

// As InOrder, but with a neighbour in each lane.
struct InLanes {
  INLINED void operator()(Force &sum, int i, int first, int past, const double *__restrict x, int n) const {
    const double *y = x + n, *z = y + n, xi = x[i], yi = y[i], zi = z[i];
    double sx = 0, sy = 0, sz = 0;
#pragma omp simd reduction(+ : sx, sy, sz)
    for (int j = first; j < past; j++) {
      const double dx = xi - x[j], dy = yi - y[j], dz = zi - z[j], square = dx * dx + dy * dy + dz * dz;
      const double push = square < 1 ? push_at(square) : 0;
      sx += push * dx;
      sy += push * dy;
      sz += push * dz;
    }
    sum = {sum.x + sx, sum.y + sy, sum.z + sz};
  }
};

template <class Add> void find_forces(double *forces, const double *places, const int *start, int side, int n) {
#pragma omp parallel for schedule(dynamic, 128)
  for (int i = 0; i < n; i++) find_force<Add>(i, forces, places, start, side, n);
}

double time_cell_forces(const Doubles &forces, const Doubles &places, const Ints &start, int side) {
  return tuned_time(forces, {false, !strict}, [&](bool in_lanes) {
    const auto find = in_lanes ? find_forces<InLanes> : find_forces<InOrder>;
    find(forces.data(), places.data(), start.data(), side, forces.size() / 3);
  });
}

double time_mandelbrot(const Ints &counts, int side) {
  return median_time([&] {
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < side; row++)
      for (int column = 0; column < side; column++)
        counts.data()[row * side + column] = iterate(row, column, 1.25 / side);
  });
}

} // namespace
