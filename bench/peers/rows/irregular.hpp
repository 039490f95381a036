// Loops whose accesses, or whose work for each item, are uneven.
#pragma once

#include "../../problems/irregular.h"

namespace {

// y[i] = x[index[i]], and y[index[i]] = x[i].
double time_gather(const Doubles &y, const Doubles &x, const Ints &index);
double time_permute(const Doubles &y, const Doubles &x, const Ints &index);

// `forces` and `places` hold x, y and z, end to end. `start` has each cell's first particle.
double time_cell_forces(const Doubles &forces, const Doubles &places, const Ints &start, int side);

double time_mandelbrot(const Ints &counts, int side);

// The force between two particles, over their distance.
INLINED double push_at(double square) {
  const double s = 1 / (square + 0.5), cube = s * s * s;
  return s * cube * (2 * cube - 1);
}

struct Force {
  double x, y, z;
};

// Adds the forces on particle i from [first, past), in order.
struct InOrder {
  INLINED void operator()(Force &sum, int i, int first, int past, const double *__restrict x, int n) const {
    const double *y = x + n, *z = y + n;
    for (int j = first; j < past; j++) {
      const double dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j], square = dx * dx + dy * dy + dz * dz;
      if (square >= 1) continue;
      const double push = push_at(square);
      sum = {sum.x + push * dx, sum.y + push * dy, sum.z + push * dz};
    }
  }
};

// The three cells along z are consecutive, so their particles are too.
template <class Add>
INLINED void find_force(int i, double *__restrict forces, const double *__restrict places, const int *__restrict start,
                        int side, int n) {
  const int cx = places[i], cy = places[n + i], cz = places[2 * n + i];
  Force sum = {0, 0, 0};
  for (int a = cx - (cx > 0); a <= cx + (cx < side - 1); a++)
    for (int b = cy - (cy > 0); b <= cy + (cy < side - 1); b++) {
      const int *middle = start + (a * side + b) * side + cz;
      Add{}(sum, i, middle[-(cz > 0)], middle[1 + (cz < side - 1)], places, n);
    }
  forces[i] = sum.x;
  forces[n + i] = sum.y;
  forces[2 * n + i] = sum.z;
}

INLINED int iterate(int row, int column, double step) {
  const double re = -2 + column * (2 * step), im = row * step;
  double x = 0, y = 0;
  int count = 0;
  while (count < most_iterations && x * x + y * y <= 4) {
    const double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    count++;
  }
  return count;
}

Ints shuffled_indices(int64_t n) {
  const auto index = FORMULA { return shuffled(i); };
  return Ints(n, index);
}

void gather(const Sizes &size) {
  const Doubles y(size.items());
  const double seconds = time_gather(y, waves<double>(y.size()), shuffled_indices(y.size()));
  const auto expected = FORMULA { return wave(shuffled(i)); };
  report(hand_written, seconds, check_close(y.data(), y.size(), expected));
}

void permute(const Sizes &size) {
  const auto item = FORMULA { return wave(shuffled(i)); };
  const auto expected = FORMULA { return wave(i); };
  const Doubles y(size.items());
  const double seconds = time_permute(y, Doubles(y.size(), item), shuffled_indices(y.size()));
  report(hand_written, seconds, check_close(y.data(), y.size(), expected));
}

void cell_forces(const Sizes &size) {
  const int side = size.side() / 256 + 1, cells = side * side * side;
  const auto place = FORMULA { return coordinate(i, side); };
  const auto start = FORMULA { return run_start(i, cells); };
  const auto expected = FORMULA { return force(i, side); };
  const Doubles forces(3 * 16 * cells);
  const double seconds = time_cell_forces(forces, Doubles(forces.size(), place), Ints(cells + 1, start), side);
  report(hand_written, seconds, check_close(forces.data(), forces.size(), expected, 61));
}

// Fused multiply-adds give other counts for a few pixels on the set's border.
void mandelbrot(const Sizes &size) {
  const int side = size.side() / 4, samples = side * side / 7;
  const Ints counts(side * side);
  const double seconds = time_mandelbrot(counts, side);
  const int32_t *count = counts.data();
  const auto differs = FORMULA { return count[7 * i] != escape_time(7 * i, side); };
  const auto itself = FORMULA { return count[i]; };
  require(total(samples, differs) <= (strict ? 0 : samples / 200), "too many pixels are wrong");
  report(hand_written, seconds, digest(counts.size(), itself));
}

} // namespace

Rows irregular_rows() {
  return {{"gather", gather},
          {"permute", permute},
          {"cell_forces", cell_forces, also_strict},
          {"mandelbrot", mandelbrot, also_strict}};
}
