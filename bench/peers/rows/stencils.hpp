// Stencils in one, two and three dimensions, and lattice Boltzmann. None writes the outer layer of its result.
#pragma once

#include "../../problems/lattice.h"
#include "../../problems/stencils.h"

namespace {

// Passed by value, so that they stay in registers or in a GPU's constant memory.
struct Weights {
  double at[27];
};

double time_fir(const Doubles &y, const Doubles &x, Weights h);
double time_jacobi_2d(const Doubles &out, const Doubles &u, int side);
double time_stencil_27(const Doubles &out, const Doubles &u, Weights w, int side);
double time_lattice_boltzmann(const Doubles &to, const Doubles &from, int side);

// Each of these takes pointers to its own cell.

INLINED double filter(const double *__restrict x, const Weights &h) {
  double sum = 0;
  UNROLL for (int j = 0; j < taps; j++) sum += h.at[j] * x[j];
  return sum;
}

INLINED double five_points(const double *__restrict u, int64_t side) {
  return 0.2 * (u[0] + u[-1] + u[1] + u[-side] + u[side]);
}

INLINED double all_27_points(const double *__restrict u, const Weights &w, int64_t side) {
  double sum = 0;
  UNROLL for (int n = 0; n < 27; n++) sum += w.at[n] * u[((n / 9 - 1) * side + n / 3 % 3 - 1) * side + n % 3 - 1];
  return sum;
}

// Multiplies by a component of a velocity. A peer at its best leaves out the terms that are 0: adding -0 costs nothing.
INLINED double times(int component, double x) { return strict || component != 0 ? component * x : -0.0; }

INLINED void collide(double *__restrict to, const double *__restrict from, int64_t side) {
  constexpr int cx[19] = {LATTICE_X}, cy[19] = {LATTICE_Y}, cz[19] = {LATTICE_Z};
  const int64_t cells = side * side * side;
  double f[19], density = 0, ux = 0, uy = 0, uz = 0;
  UNROLL for (int q = 0; q < 19; q++) {
    f[q] = from[q * cells - (cx[q] * side + cy[q]) * side - cz[q]];
    density += f[q];
    ux += times(cx[q], f[q]);
    uy += times(cy[q], f[q]);
    uz += times(cz[q], f[q]);
  }
  const double inverse = 1 / density;
  ux *= inverse, uy *= inverse, uz *= inverse;
  const double rest = 1 - 1.5 * (ux * ux + uy * uy + uz * uz);
  UNROLL for (int q = 0; q < 19; q++) {
    const double along = times(cx[q], ux) + times(cy[q], uy) + times(cz[q], uz);
    const double equilibrium = LATTICE_WEIGHT(q) * density * (rest + along * (3 + 4.5 * along));
    to[q * cells] = f[q] + RELAXATION * (equilibrium - f[q]);
  }
}

Weights shifted_wave() {
  Weights weights;
  for (int n = 0; n < 27; n++) weights.at[n] = wave(n + shift);
  return weights;
}

void fir(const Sizes &size) {
  const Doubles y(size.items());
  const double seconds = time_fir(y, waves<double>(y.size() + taps - 1), shifted_wave());
  const auto expected = FORMULA { return filtered(i); };
  report(hand_written, seconds, check_close(y.data(), y.size(), expected, 7));
}

void jacobi_2d(const Sizes &size) {
  const int side = size.side();
  const Doubles out(side * side);
  const double seconds = time_jacobi_2d(out, waves<double>(out.size()), side);
  const auto expected = FORMULA { return after_jacobi(i, side); };
  report(hand_written, seconds, check_close(out.data(), out.size(), expected));
}

void stencil_27(const Sizes &size) {
  const int side = size.cube * 3 / 4;
  const Doubles out(side * side * side);
  const double seconds = time_stencil_27(out, waves<double>(out.size()), shifted_wave(), side);
  const auto expected = FORMULA { return after_27_points(i, side); };
  report(hand_written, seconds, check_close(out.data(), out.size(), expected, 61));
}

void lattice_boltzmann(const Sizes &size) {
  const int side = size.cube / 4 + 2;
  const auto start = FORMULA { return ripple(i); };
  const auto expected = FORMULA { return after_collision(i, side); };
  const Doubles to(19 * side * side * side);
  const double seconds = time_lattice_boltzmann(to, Doubles(to.size(), start), side);
  report(hand_written, seconds, check_close(to.data(), to.size(), expected, 61));
}

} // namespace

Rows stencil_rows() {
  return {{"fir", fir, also_strict},
          {"jacobi_2d", jacobi_2d},
          {"stencil_27", stencil_27, also_strict},
          {"lattice_boltzmann", lattice_boltzmann, also_strict}};
}
