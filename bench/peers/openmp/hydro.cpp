// Hand-written OpenMP for the fragments of a fluid code.
#include "support.hpp"

#include "../rows/hydro.hpp"

namespace {

void convert_all(double *__restrict out, const double *__restrict in, int64_t n) {
#pragma omp parallel for simd schedule(static)
  for (int64_t i = 0; i < n; i++) convert(out + i, in + i, n);
}

double time_eos(const Doubles &primitives, const Doubles &conserved) {
  return median_time([&] { convert_all(primitives.data(), conserved.data(), primitives.size() / 5); });
}

// The calling thread's share of a kernel.
template <Stage stage> void sweep(double *__restrict out, const double *__restrict a, const double *__restrict b) {
#pragma omp for schedule(static) nowait
  for (int i = first_index<stage>; i < step_side - 1; i++) {
#pragma omp simd
    for (int j = first_index<stage>; j < step_side - 1; j++)
      out[i * step_side + j] = stage_value<stage>(a, b, i * step_side + j);
  }
}

struct RegionEach {
  template <Stage stage> void run(double *out, const double *a, const double *b) const {
#pragma omp parallel
    sweep<stage>(out, a, b);
  }
};

struct BarrierEach {
  template <Stage stage> void run(double *out, const double *a, const double *b) const {
    sweep<stage>(out, a, b);
#pragma omp barrier
  }
};

// What stands for a graph is one parallel region around the whole step.
double time_step(const Doubles &fresh, const Doubles &old, const Doubles &work, bool as_graph) {
  if (!as_graph) return median_time_of_each(steps, [&] { step(RegionEach{}, fresh, old, work); });
  return median_time_of_each(steps, [&] {
#pragma omp parallel
    step(BarrierEach{}, fresh, old, work);
  });
}

} // namespace
