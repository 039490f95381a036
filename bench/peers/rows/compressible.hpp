// The step of examples/hydro, with one kernel for each of kpl's launches. Rows are padded, so that they are aligned.
//
// The step is given a peer's launcher, which has:
//
//   cells(region, item)             calls item(p) for each cell p. No item writes what another reads
//   greatest(region, out, item)     raises *out to the greatest item(p), which is never negative
//   wall(count, item)               calls item(n) for n below count
//   once(item)                      calls item(0)
//   wait()                          the kernels after this depend on those before it
#pragma once

#include <functional>

#ifdef __CUDACC__
#define ITEM [=] __device__(int p)
#define READ(field, p) __ldg(&(field)[p])
#else
#define ITEM [=](int p) __attribute__((always_inline))
#define READ(field, p) (field)[p]
#endif

namespace compressible {

constexpr int halo = 8, depth = 7, first_column = 16, field_count = 26;
constexpr double gas_gamma = 1.4, most_dt = 0.04;

struct Region {
  int pitch, x_first, x_past, y_first, y_past;
};

struct State {
  double *density, *energy, *u, *v;
};

// Each pointer is to cell (0, 0).
struct Gas {
  int n, pitch;
  double dx;
  State now, moved, half_mapped;
  double *pressure, *viscosity, *half_pressure, *swept_x, *swept_y, *volume_before, *volume_after, *mass_flux;
  double *energy_flux, *cell_mass, *node_flux, *node_mass, *u_flux, *v_flux;
  double *dt, *rate;

  Region grown(int x_below, int x_above, int y_below, int y_above) const {
    return {pitch, -x_below, n + 1 + x_above, -y_below, n + 1 + y_above};
  }
};

// Tunes the kernels, and returns the work of so many pairs of steps.
std::function<void()> tuned_steps(const Gas &gas, int pairs);

INLINED double least(double a, double b) { return a < b ? a : b; }
INLINED double most(double a, double b) { return a > b ? a : b; }
INLINED double pair(const double *f, int p, int step) { return READ(f, p) + READ(f, p + step); }
INLINED double around(const double *f, int p, int pitch) { return pair(f, p - 1, -pitch) + pair(f, p, -pitch); }
INLINED double rise(const double *f, int p, int along, int across) {
  return (READ(f, p) - READ(f, p - along)) + (READ(f, p - across) - READ(f, p - along - across));
}

// The value that a flux carries between p and p + step.
INLINED double carried(double flux, double width, double share, const double *f, int p, int step) {
  const double a = READ(f, p - step), b = READ(f, p), c = READ(f, p + step), d = READ(f, p + 2 * step);
  const double donor = flux > 0 ? b : c, behind = donor - (flux > 0 ? a : d), ahead = (flux > 0 ? c : b) - donor;
  const double third_order = ((1 + width) * fabs(behind) + (2 - width) * fabs(ahead)) * (1.0 / 6);
  const double slope = copysign(least(least(fabs(behind), fabs(ahead)), third_order), ahead);
  return donor + (behind * ahead > 0 ? (1 - share) * slope : 0);
}

// Mirrors the cells and nodes that are k from each end of a line, which starts at `start`.
INLINED void mirror(State s, double *across, double *beside, int start, int step, int n, int k) {
  const int end = start + n * step, far = k * step;
  s.density[start - far] = s.density[start + far - step], s.density[end + far - step] = s.density[end - far];
  s.energy[start - far] = s.energy[start + far - step], s.energy[end + far - step] = s.energy[end - far];
  across[start - far] = -across[start + far], across[end + far] = -across[end - far];
  beside[start - far] = beside[start + far], beside[end + far] = beside[end - far];
}

template <class Launcher> void reflect(Launcher &launcher, Gas g) {
  const State s = g.now;
  const int n = g.n, X = g.pitch;
  launcher.wall(
      depth * (n + 1), ITEM { mirror(s, s.u, s.v, p % (n + 1), X, n, p / (n + 1) + 1); });
  launcher.wait();
  launcher.wall(
      depth * (n + 2 * depth), ITEM { mirror(s, s.v, s.u, (p / depth - depth) * X, 1, n, p % depth + 1); });
  launcher.wait();
}

template <class Launcher> void assess(Launcher &launcher, Gas g) {
  const State s = g.now;
  const int X = g.pitch;
  const double per_dx = 1 / g.dx, half = 0.5 * per_dx;
  launcher.cells(
      g.grown(7, 5, 7, 5), ITEM { g.pressure[p] = (gas_gamma - 1) * READ(s.density, p) * READ(s.energy, p); });
  launcher.wait();
  launcher.cells(
      g.grown(6, 4, 6, 4), ITEM {
        const double du_dx = half * (pair(s.u, p + X, 1) - pair(s.u, p, 1));
        const double dv_dy = half * (pair(s.v, p + 1, X) - pair(s.v, p, X));
        const double shear =
            half * (pair(s.u, p + 1, X) - pair(s.u, p, X)) + half * (pair(s.v, p + X, 1) - pair(s.v, p, 1));
        const double px = half * (READ(g.pressure, p + X) - READ(g.pressure, p - X));
        const double py = half * (READ(g.pressure, p + 1) - READ(g.pressure, p - 1));
        const double squeeze = (du_dx * px * px + dv_dy * py * py + shear * px * py) / most(px * px + py * py, 1e-16);
        const double px2 = most(px * px, 1e-32), py2 = most(py * py, 1e-32);
        const double width2 = (px2 + py2) / (most(px2, py2) * per_dx * per_dx);
        const double q = 2 * READ(s.density, p) * width2 * squeeze * squeeze;
        g.viscosity[p] = (squeeze < 0) & (du_dx + dv_dy < 0) ? q : 0;
      });
  launcher.wait();
  launcher.greatest(
      g.grown(6, 4, 6, 4), g.rate, ITEM {
        const double sound =
            sqrt((gas_gamma * READ(g.pressure, p) + 2 * READ(g.viscosity, p)) / READ(s.density, p)) * per_dx;
        const double west = half * pair(s.u, p, 1), east = half * pair(s.u, p + X, 1);
        const double south = half * pair(s.v, p, X), north = half * pair(s.v, p + 1, X);
        const double flow = most(most(fabs(west), fabs(east)), most(fabs(south), fabs(north)));
        return most(most(sound, (west - east) + (south - north)) * (1 / 0.7), flow * 2);
      });
  launcher.wait();
  launcher.once(ITEM {
    g.dt[p] = least(least(1.5 * g.dt[p], most_dt), 1 / g.rate[p]);
    g.rate[p] = 0;
  });
  launcher.wait();
}

template <class Launcher> void move_mesh(Launcher &launcher, Gas g) {
  const State s = g.now, to = g.moved;
  const int X = g.pitch;
  const double dx = g.dx, per_dx = 1 / dx;
  launcher.cells(
      g.grown(6, 4, 6, 4), ITEM {
        const double spread = (pair(s.u, p + X, 1) - pair(s.u, p, 1)) + (pair(s.v, p + 1, X) - pair(s.v, p, X));
        const double growth = 0.25 * READ(g.dt, 0) * per_dx * spread;
        const double work = (READ(g.pressure, p) + READ(g.viscosity, p)) * growth;
        g.half_pressure[p] = (gas_gamma - 1) * (READ(s.density, p) * READ(s.energy, p) - work) / (1 + growth);
      });
  launcher.wait();
  launcher.cells(
      g.grown(5, 4, 5, 4), ITEM {
        const double push = 2 * READ(g.dt, 0) * per_dx / around(s.density, p, X);
        to.u[p] = READ(s.u, p) - push * (rise(g.half_pressure, p, X, 1) + rise(g.viscosity, p, X, 1));
        to.v[p] = READ(s.v, p) - push * (rise(g.half_pressure, p, 1, X) + rise(g.viscosity, p, 1, X));
      });
  launcher.wait();
  launcher.cells(
      g.grown(5, 4, 5, 3), ITEM { g.swept_x[p] = 0.25 * READ(g.dt, 0) * dx * (pair(s.u, p, 1) + pair(to.u, p, 1)); });
  launcher.cells(
      g.grown(5, 3, 5, 4), ITEM { g.swept_y[p] = 0.25 * READ(g.dt, 0) * dx * (pair(s.v, p, X) + pair(to.v, p, X)); });
  launcher.wait();
  launcher.cells(
      g.grown(5, 3, 5, 3), ITEM {
        const double out =
            (READ(g.swept_x, p + X) - READ(g.swept_x, p)) + (READ(g.swept_y, p + 1) - READ(g.swept_y, p));
        const double growth = out * (per_dx * per_dx), density = READ(s.density, p);
        to.energy[p] = READ(s.energy, p) - (READ(g.half_pressure, p) + READ(g.viscosity, p)) * growth / density;
        to.density[p] = density / (1 + growth);
      });
  launcher.wait();
}

template <bool IsX, bool IsFirst, class Launcher> void map_back(Launcher &launcher, Gas g) {
  const State s = IsFirst ? g.moved : g.half_mapped, to = IsFirst ? g.half_mapped : g.now;
  const double *swept = IsX ? g.swept_x : g.swept_y, *swept_across = IsX ? g.swept_y : g.swept_x;
  const int X = g.pitch;
  const double volume = g.dx * g.dx;
  const auto region = [&](int below, int above, int across_below) {
    const int across_above = IsFirst ? 3 : 0;
    if (IsFirst) below += 1, across_below += 4;
    return IsX ? g.grown(below, above, across_below, across_above) : g.grown(across_below, across_above, below, above);
  };
#define ALONG (IsX ? X : 1)
#define ACROSS (IsX ? 1 : X)
  launcher.cells(
      region(3, 2, 1), ITEM {
        const double after = IsFirst ? volume + (READ(swept_across, p + ACROSS) - READ(swept_across, p)) : volume;
        g.volume_after[p] = after;
        g.volume_before[p] = after + (READ(swept, p + ALONG) - READ(swept, p));
      });
  launcher.wait();
  launcher.cells(
      region(2, 2, 1), ITEM {
        const double flow = READ(swept, p), below = READ(g.volume_before, p - ALONG), above = READ(g.volume_before, p);
        const double density_below = READ(s.density, p - ALONG), density_above = READ(s.density, p);
        const double room = flow > 0 ? below : above, width = fabs(flow) / room;
        const double mass = flow * carried(flow, width, width, s.density, p - ALONG, ALONG);
        const double share = fabs(mass) / (room * (flow > 0 ? density_below : density_above));
        g.energy_flux[p] = mass * carried(flow, width, share, s.energy, p - ALONG, ALONG);
        g.mass_flux[p] = mass;
      });
  launcher.wait();
  launcher.cells(
      region(2, 1, 1), ITEM {
        g.cell_mass[p] =
            READ(s.density, p) * READ(g.volume_before, p) + (READ(g.mass_flux, p) - READ(g.mass_flux, p + ALONG));
      });
  launcher.cells(
      region(2, 1, 0),
      ITEM { g.node_flux[p] = 0.25 * (pair(g.mass_flux, p, -ACROSS) + pair(g.mass_flux, p + ALONG, -ACROSS)); });
  launcher.wait();
  launcher.cells(
      region(0, 0, 0), ITEM {
        const double heat = READ(s.energy, p) * READ(s.density, p) * READ(g.volume_before, p),
                     mass = READ(g.cell_mass, p);
        to.energy[p] = (heat + (READ(g.energy_flux, p) - READ(g.energy_flux, p + ALONG))) / mass;
        to.density[p] = mass / READ(g.volume_after, p);
      });
  launcher.cells(
      region(1, 1, 0), ITEM {
        g.node_mass[p] = 0.25 * around(g.cell_mass, p, X) + (READ(g.node_flux, p) - READ(g.node_flux, p - ALONG));
      });
  launcher.wait();
  launcher.cells(
      region(1, 0, 0), ITEM {
        const double flow = READ(g.node_flux, p), below = READ(g.node_mass, p), above = READ(g.node_mass, p + ALONG);
        const double share = fabs(flow) / (flow > 0 ? below : above);
        g.u_flux[p] = flow * carried(flow, share, share, s.u, p, ALONG);
        g.v_flux[p] = flow * carried(flow, share, share, s.v, p, ALONG);
      });
  launcher.wait();
  launcher.cells(
      region(0, 0, 0), ITEM {
        const double mass = READ(g.node_mass, p);
        const double per_mass = 1 / (mass + (READ(g.node_flux, p - ALONG) - READ(g.node_flux, p)));
        to.u[p] = (READ(s.u, p) * mass + (READ(g.u_flux, p - ALONG) - READ(g.u_flux, p))) * per_mass;
        to.v[p] = (READ(s.v, p) * mass + (READ(g.v_flux, p - ALONG) - READ(g.v_flux, p))) * per_mass;
      });
  launcher.wait();
#undef ALONG
#undef ACROSS
}

template <bool IsOdd, class Launcher> void step(Launcher &launcher, const Gas &gas) {
  reflect(launcher, gas);
  assess(launcher, gas);
  move_mesh(launcher, gas);
  map_back<IsOdd, true>(launcher, gas);
  map_back<!IsOdd, false>(launcher, gas);
}

// ---- The rows ----

// The fields lie end to end in one array, with the step and the rate after them.
inline void time_steps(int n, int pairs) {
  const int pitch = (first_column + n + 1 + halo + 15) / 16 * 16;
  const int64_t cells = int64_t(n + 1 + 2 * halo) * pitch + 48, origin = halo * pitch + first_column;
  const double dx = 10.0 / n;
  const auto start = FORMULA {
    const int64_t field = i / cells, x = i % cells / pitch - halo, y = i % cells % pitch - first_column;
    const bool is_dense = (x + 0.5) * dx < 5 && (y + 0.5) * dx < 2;
    if (i == field_count * cells) return most_dt;
    return field == 0 ? (is_dense ? 1 : 0.2) : field == 1 ? (is_dense ? 2.5 : 1) : 0.0;
  };
  const Doubles all(field_count * cells + 2, start);
  int64_t taken = 0;
  const auto field = [&] { return all.data() + cells * taken++ + origin; };
  const auto state = [&] { return State{field(), field(), field(), field()}; };
  double *const dt = all.data() + field_count * cells;
  const Gas gas{n,       pitch,   dx,      state(), state(), state(), field(), field(), field(), field(), field(),
                field(), field(), field(), field(), field(), field(), field(), field(), field(), dt,      dt + 1};

  const auto work = tuned_steps(gas, pairs);
  all.fill(start);
  work();
  const State s = gas.now;
  const auto mass = FORMULA { return s.density[i / n * pitch + i % n] * dx * dx; };
  const auto motion = FORMULA {
    const int64_t p = i / n * pitch + i % n;
    return s.density[p] * (s.u[p] * s.u[p] + s.v[p] * s.v[p]);
  };
  require(std::fabs(total(int64_t(n) * n, mass) - 28) < 1e-7, "gas was lost");
  const double check = total(int64_t(n) * n, motion);
  report(hand_written, (n > 1000 ? slow_median_time(work) : median_time(work)) / (2 * pairs), check);
}

} // namespace compressible

Rows compressible_rows() {
  return {{"hydro_step", [](const Sizes &size) { compressible::time_steps(size.cube / 2 * 15, 2); }},
          {"hydro_small", [](const Sizes &) { compressible::time_steps(240, 20); }}};
}
