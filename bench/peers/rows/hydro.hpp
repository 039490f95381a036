// Fragments of a fluid code: an equation of state over ten arrays, and a step of twenty small kernels.
#pragma once

#include "../../problems/hydro.h"

namespace {

constexpr int steps = 25; // In one sample.
constexpr int step_cells = step_side * step_side;

// Each holds five arrays, end to end.
double time_eos(const Doubles &primitives, const Doubles &conserved);

// The time of one step, which takes each field of `old` through four kernels. `work` has room for three fields.
double time_step(const Doubles &fresh, const Doubles &old, const Doubles &work, bool as_graph);

// The pointers are to the cell's own element of the first array.
INLINED void convert(double *__restrict out, const double *__restrict in, int64_t n) {
  const double inverse = 1 / in[0], mx = in[n], my = in[2 * n], mz = in[3 * n];
  const double u = mx * inverse, v = my * inverse, w = mz * inverse;
  const double unbounded = (GAMMA - 1) * (in[4 * n] - 0.5 * (mx * u + my * v + mz * w));
  const double pressure = unbounded < PRESSURE_FLOOR ? PRESSURE_FLOOR : unbounded;
  out[0] = u;
  out[n] = v;
  out[2 * n] = w;
  out[3 * n] = pressure;
  out[4 * n] = sqrt(GAMMA * pressure * inverse);
}

enum Stage { x_flux, y_flux, change, advance };

// A stage's indices run from here to before step_side - 1, in both dimensions.
template <Stage stage> constexpr int first_index = stage == x_flux || stage == y_flux ? 0 : 1;

// What a stage gives cell p, from its one or two inputs.
template <Stage stage> INLINED double stage_value(const double *__restrict a, const double *__restrict b, int p) {
  if constexpr (stage == x_flux)
    return a[p + step_side] - a[p];
  else if constexpr (stage == y_flux)
    return a[p + 1] - a[p];
  else if constexpr (stage == change)
    return a[p] - a[p - step_side] + b[p] - b[p - 1];
  else
    return a[p] + TIME_STEP * b[p];
}

// Calls launcher.run<stage>(out, a, b) for each kernel of a step.
template <class Launcher> void step(Launcher launcher, const Doubles &fresh, const Doubles &old, const Doubles &work) {
  double *fx = work.data(), *fy = fx + step_cells, *changes = fy + step_cells;
  for (int field = 0; field < step_fields; field++) {
    const double *u = old.data() + field * step_cells;
    launcher.template run<x_flux>(fx, u, nullptr);
    launcher.template run<y_flux>(fy, u, nullptr);
    launcher.template run<change>(changes, fx, fy);
    launcher.template run<advance>(fresh.data() + field * step_cells, u, changes);
  }
}

void eos(const Sizes &size) {
  const int n = size.side() * size.side() / 4;
  const auto start = FORMULA { return ripple(i); };
  const auto expected = FORMULA { return primitive(i, n); };
  const Doubles primitives(5 * n);
  const double seconds = time_eos(primitives, Doubles(5 * n, start));
  report(hand_written, seconds, check_close(primitives.data(), 5 * n, expected));
}

void diffuse(bool as_graph) {
  const Doubles fresh(step_fields * step_cells);
  const double seconds = time_step(fresh, waves<double>(fresh.size()), Doubles(3 * step_cells), as_graph);
  const auto expected = FORMULA { return diffused(i); };
  report(hand_written, seconds, check_close(fresh.data(), fresh.size(), expected));
}

} // namespace

Rows hydro_rows() {
  return {
      {"eos", eos, also_strict},
      {"step_launched", [](const Sizes &) { diffuse(false); }},
      {"step_graph", [](const Sizes &) { diffuse(true); }},
  };
}
