// Whole time steps, with one kernel for each of kpl's launches, and a chain of kernels that is fused by hand.
//
// A Step is called with a peer's launcher, which has:
//
//   cells(out, box, cell)   sets out[p] = cell(p) for each p in the box
//   wall(count, item)       calls item(n) for n from 1 to count
//   wait()                  the kernels after this depend on those before it
#pragma once

#include "../../problems/graphs.h"

#include <functional>

namespace {

// In one sample.
constexpr int steps = 48, water_steps = 50;
#ifdef __CUDACC__
constexpr int heat_steps = steps;
#else
constexpr int heat_steps = steps / 2;
#endif

using Work = std::function<void()>;

// Tunes the kernels of a step, in trials of so many replays. Returns the work of one sample.
template <class Step> Work tuned_replays(Step step, int replays, int trial_replays = 1);

// Tunes the fused kernel. Its work leaves the dot product in dot[0].
Work tuned_chain(const Doubles &dot, const Doubles &x, const Doubles &y);

// Part of a square or a cube with `side` cells along each edge. Every index is below `end`.
template <int Rank> struct Box { int side, first[Rank], end; };

// ---- Two buffers ----

struct Heat {
  const double *u;
  int side;
  INLINED double operator()(int p) const {
    const int plane = side * side;
    const double around = u[p - plane] + u[p + plane] + u[p - side] + u[p + side] + u[p - 1] + u[p + 1];
    return u[p] + HEAT_RATE * (around - 6 * u[p]);
  }
};

template <class T> struct Jacobi {
  const T *u;
  int side;
  INLINED T operator()(int p) const { return T(0.2) * (u[p] + u[p - 1] + u[p + 1] + u[p - side] + u[p + side]); }
};

template <class Cell, class T, int Rank> struct Swaps {
  T *u, *other;
  Box<Rank> box;

  template <class Launcher> void operator()(const Launcher &launcher) const {
    launcher.cells(other, box, Cell{u, box.side});
    launcher.wait();
    launcher.cells(u, box, Cell{other, box.side});
    launcher.wait();
  }
};

// ---- FDTD ----

struct Electric {
  const double *e, *hz;
  int stride;
  INLINED double operator()(int p) const { return e[p] - E_RATE * (hz[p] - hz[p - stride]); }
};

struct Magnetic {
  const double *hz, *ex, *ey;
  int side;
  INLINED double operator()(int p) const { return hz[p] - H_RATE * (ex[p + 1] - ex[p] + ey[p + side] - ey[p]); }
};

struct Fdtd {
  double *ex, *ey, *hz;
  int side;

  template <class Launcher> void operator()(const Launcher &launcher) const {
    launcher.cells(ey, Box<2>{side, {1, 0}, side - 1}, Electric{ey, hz, side});
    launcher.cells(ex, Box<2>{side, {0, 1}, side - 1}, Electric{ex, hz, 1});
    launcher.wait();
    launcher.cells(hz, Box<2>{side, {0, 0}, side - 1}, Magnetic{hz, ex, ey, side});
    launcher.wait();
  }
};

// ---- Shallow water ----

constexpr int water_cells = water_side * water_side, last_cell = water_side - 2;

// The cells of one wall are `along` apart. Its ghost cells start at `ghost`, and the water lies `inward` from them.
struct Wall {
  double *h, *across, *beside;
  int ghost, along, inward;
  INLINED void operator()(int n) const {
    const int p = ghost + n * along;
    h[p] = h[p + inward];
    across[p] = -across[p + inward];
    beside[p] = beside[p + inward];
  }
};

struct DyeWalls {
  double *dye;
  INLINED void operator()(int n) const {
    dye[n] = 2;
    dye[(last_cell + 1) * water_side + n] = dye[last_cell * water_side + n];
    dye[n * water_side] = dye[n * water_side + 1];
    dye[n * water_side + last_cell + 1] = dye[n * water_side + last_cell];
  }
};

struct Velocity {
  const double *momentum, *h;
  INLINED double operator()(int p) const { return momentum[p] / h[p]; }
};

struct WaveSpeed {
  const double *h;
  INLINED double operator()(int p) const { return sqrt(GRAVITY * h[p]); }
};

// Rusanov's flux of q between cells p and p + Stride. Pressure pushes the momentum across that face.
template <int Stride, bool Pushed> struct Flux {
  const double *q, *u, *c, *h;
  INLINED double operator()(int p) const {
    const int next = p + Stride;
    const double left = fabs(u[p]) + c[p], right = fabs(u[next]) + c[next];
    double sum = q[p] * u[p] + q[next] * u[next];
    if (Pushed) sum += 0.5 * GRAVITY * (h[p] * h[p] + h[next] * h[next]);
    return 0.5 * (sum - (left > right ? left : right) * (q[next] - q[p]));
  }
};

struct Update {
  const double *q, *fx, *fy;
  INLINED double operator()(int p) const {
    return q[p] - WATER_RATE * (fx[p] - fx[p - water_side] + fy[p] - fy[p - 1]);
  }
};

// The state holds the depth, two momenta and the dye. The scratch holds three speeds, and two fluxes for each of those.
struct Water {
  static constexpr int fields = 4, scratch_fields = 3 + 2 * fields;
  double *state, *scratch;

  template <class Launcher> void operator()(const Launcher &launcher) const {
    double *h = state, *hu = h + water_cells, *hv = hu + water_cells, *dye = hv + water_cells;
    double *u = scratch, *v = u + water_cells, *c = v + water_cells;
    double *fx = c + water_cells, *fy = fx + fields * water_cells;
    constexpr int side = water_side, end = side - 1;

    launcher.wall(last_cell, Wall{h, hu, hv, 0, 1, side});
    launcher.wall(last_cell, Wall{h, hu, hv, end * side, 1, -side});
    launcher.wall(last_cell, Wall{h, hv, hu, 0, side, 1});
    launcher.wall(last_cell, Wall{h, hv, hu, end, side, -1});
    launcher.wall(last_cell, DyeWalls{dye});
    launcher.wait();

    const Box<2> all{side, {0, 0}, side};
    launcher.cells(u, all, Velocity{hu, h});
    launcher.cells(v, all, Velocity{hv, h});
    launcher.cells(c, all, WaveSpeed{h});
    launcher.wait();

    const Box<2> x_faces{side, {0, 1}, end}, y_faces{side, {1, 0}, end};
    for (int at = 0; at < fields * water_cells; at += water_cells) {
      const double *q = state + at;
      if (q == hu)
        launcher.cells(fx + at, x_faces, Flux<side, true>{q, u, c, h});
      else
        launcher.cells(fx + at, x_faces, Flux<side, false>{q, u, c, h});
      if (q == hv)
        launcher.cells(fy + at, y_faces, Flux<1, true>{q, v, c, h});
      else
        launcher.cells(fy + at, y_faces, Flux<1, false>{q, v, c, h});
    }
    launcher.wait();

    for (int at = 0; at < fields * water_cells; at += water_cells)
      launcher.cells(state + at, Box<2>{side, {1, 1}, end}, Update{state + at, fx + at, fy + at});
    launcher.wait();
  }
};

// ---- The rows ----

// Starts a field at after(0, p), checks one cell in 61 after one sample, and then times further samples.
template <class T, class After>
void follow(const Array<T> &field, After after, const Work &work, int taken, double tolerance) {
  const T *cells = field.data();
  const auto start = FORMULA { return after(0, i); };
  const auto is_wrong = FORMULA { return !(fabs(cells[61 * i] - after(taken, 61 * i)) <= tolerance); };
  const auto magnitude = FORMULA { return fabs(double(cells[i])); };
  field.fill(start);
  work();
  require(total((field.size() + 60) / 61, is_wrong) == 0, "some items are wrong");
  const double check = digest(field.size(), magnitude);
  report(hand_written, slow_median_time(work) / taken, check);
}

template <double (*Formula)(int, uint32_t, uint32_t)> struct OnGrid {
  int side;
  ANYWHERE double operator()(int taken, int64_t p) const { return Formula(taken, p, side); }
};

template <class T> Array<T> ones(int64_t n) {
  const auto one = FORMULA { return (void)i, 1; };
  return Array<T>(n, one);
}

void heat_3d(const Sizes &size) {
  const int side = size.cube + 2;
  const auto u = ones<double>(side * side * side), other = ones<double>(u.size());
  const Swaps<Heat, double, 3> step{u.data(), other.data(), {side, {1, 1, 1}, side - 1}};
  follow(u, OnGrid<heat_after>{side}, tuned_replays(step, heat_steps / 2), heat_steps, 1e-9);
}

template <class T> void jacobi(const Sizes &size) {
  const int side = int(std::sqrt(size.n)) - 24;
  const auto u = ones<T>(side * side), other = ones<T>(u.size());
  const Swaps<Jacobi<T>, T, 2> step{u.data(), other.data(), {side, {1, 1}, side - 1}};
  follow(u, OnGrid<jacobi_after>{side}, tuned_replays(step, steps / 2), steps, sizeof(T) == 4 ? 1e-4 : 1e-9);
}

// Tuning leaves every field at 0, so only hz needs a start.
void fdtd_2d(const Sizes &size) {
  const int side = size.side();
  const Doubles ex(side * side), ey(ex.size()), hz(ex.size());
  follow(hz, OnGrid<hz_after>{side}, tuned_replays(Fdtd{ex.data(), ey.data(), hz.data(), side}, steps), steps, 1e-9);
}

void fused_chain(const Sizes &size) {
  const Doubles dot(1), x = waves<double>(size.n / 2), y = waves<double>(x.size(), shift);
  const Work work = tuned_chain(dot, x, y);
  dot.clear();
  const double seconds = median_time(work), *result = dot.data();
  const auto fetch = FORMULA { return result[i]; };
  report(hand_written, seconds, check_value(total(1, fetch), chain_dot(x.size())));
}

// No formula gives the answer. But no water may be lost, and the flow must be the same along both axes.
double check_water(const double *h) {
  const double *hu = h + water_cells, *hv = hu + water_cells, *dye = hv + water_cells;
  const auto lost = FORMULA { return on_edge(i, water_side) ? 0 : 1 - h[i]; };
  const auto skew = FORMULA {
    return on_edge(i, water_side) ? 0 : fabs(hu[i] - hv[i % water_side * water_side + i / water_side]);
  };
  const auto magnitude = FORMULA { return h[i] + fabs(hu[i]) + fabs(hv[i]) + dye[i]; };
  require(std::fabs(total(water_cells, lost)) < 1e-8, "water was lost");
  require(total(water_cells, skew) < 1e-8, "the flow is skewed");
  return digest(water_cells, magnitude);
}

void small_step(const Sizes &) {
  const auto start = FORMULA { return i < water_cells || i >= 3 * water_cells ? first_depth(i % water_cells) : 0; };
  const Doubles state(Water::fields * water_cells, start), scratch(Water::scratch_fields * water_cells);
  const Work work = tuned_replays(Water{state.data(), scratch.data()}, water_steps, 5);
  state.fill(start);
  work();
  const double check = check_water(state.data());
  report(hand_written, median_time(work) / water_steps, check);
}

} // namespace

Rows graph_rows() {
  return {{"heat_3d", heat_3d}, {"jacobi_f32", jacobi<float>}, {"jacobi_f64", jacobi<double>},
          {"fdtd_2d", fdtd_2d}, {"fused_chain", fused_chain},  {"small_step", small_step}};
}
