// Kokkos on the rows that need only views, parallel_for and parallel_reduce.
#include "support.hpp"

#include <Kokkos_OffsetView.hpp>

namespace {

using Kokkos::Iterate, Kokkos::LayoutLeft, Kokkos::LayoutRight;

template <class Layout> using Cube = Kokkos::View<double ***, Layout>;
template <Iterate Order> using Box = Kokkos::MDRangePolicy<Kokkos::Rank<3, Order, Order>>;

void copy(const Sizes &size) {
  const Vector<double> x = waves<double>(size.n), y("y", size.n);
  const double seconds = median_time([&] { Kokkos::deep_copy(y, x); });
  report("Kokkos", seconds, check_wave(y.data(), size.n));
}

void triad(const Sizes &size) {
  const Vector<double> x = waves<double>(size.n), y = waves<double>(size.n, shift), z("z", size.n);
  const auto body = KOKKOS_LAMBDA(int64_t i) { z(i) = x(i) + 3 * y(i); };
  const double seconds = median_time([&] { Kokkos::parallel_for("triad", size.n, body); });
  report("Kokkos", seconds, check_triad(z.data(), size.n));
}

void dot(const Sizes &size) {
  const Vector<double> x = waves<double>(size.n), y = waves<double>(size.n, shift);
  const auto body = KOKKOS_LAMBDA(int64_t i, double &acc) { acc += x(i) * y(i); };
  double result = 0;
  const double seconds = median_time([&] { Kokkos::parallel_reduce("dot", size.n, body, result); });
  report("Kokkos", seconds, check_dot(result, size.n));
}

void sum(const Sizes &size) {
  const Vector<float> x = waves<float>(size.n);
  const auto body = KOKKOS_LAMBDA(int64_t i, float &acc) { acc += x(i); };
  float result = 0;
  const double seconds = median_time([&] { Kokkos::parallel_reduce("sum", size.n, body, result); });
  report("Kokkos", seconds, check_value(result, wave_sum(size.n)));
}

// In the space's own layout and loop order, which are the ones that Kokkos is tuned for.
void mdrange_sum(const Sizes &size) {
  const int side = size.cube;
  const auto u = with_waves(Cube<Space::array_layout>("u", side, side, side));
  const Box<Iterate::Default> all({0, 0, 0}, {side, side, side});
  const auto body = KOKKOS_LAMBDA(int64_t i, int64_t j, int64_t k, double &acc) { acc += u(i, j, k); };
  double result = 0;
  const double seconds = median_time([&] { Kokkos::parallel_reduce("mdrange sum", all, body, result); });
  report("Kokkos", seconds, check_value(result, wave_sum(u.size())));
}

template <Iterate Order, class Field> void stencil(Field out, Field u, int lo, int hi) {
  const Box<Order> interior({lo, lo, lo}, {hi, hi, hi});
  const auto body = KOKKOS_LAMBDA(int64_t i, int64_t j, int64_t k) {
    out(i, j, k) = 0.25 * u(i, j, k) + 0.125 * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                                u(i, j, k - 1) + u(i, j, k + 1));
  };
  const double seconds = median_time([&] { Kokkos::parallel_for("stencil", interior, body); });
  report("Kokkos", seconds, check_stencil(out.data(), hi - lo + 2));
}

template <class Layout, Iterate Order> void plain_stencil(const Sizes &size) {
  const int side = size.cube;
  stencil<Order>(Cube<Layout>("out", side, side, side), with_waves(Cube<Layout>("u", side, side, side)), 1, side - 1);
}

// In the space's own layout and loop order too.
void ghost_stencil(const Sizes &size) {
  using Field = Cube<Space::array_layout>;
  using Offset = Kokkos::Experimental::OffsetView<double ***, Space::array_layout>;
  const int side = size.cube + 2;
  const Field out("out", side, side, side), u = with_waves(Field("u", side, side, side));
  stencil<Iterate::Default>(Offset(out, {-1, -1, -1}), Offset(u, {-1, -1, -1}), 0, size.cube);
}

void transpose(const Sizes &size) {
  const int64_t side = std::llround(std::sqrt(size.n));
  const auto x = with_waves(Matrix<double>("x", side, side));
  const Kokkos::View<double **, LayoutLeft> y("y", side, side);
  const double seconds = median_time([&] { Kokkos::deep_copy(y, x); });
  const Matrix<double> back("back", side, side);
  Kokkos::deep_copy(back, y);
  report("Kokkos", seconds, check_wave(back.data(), size.n));
}

void launch(const Sizes &) {
  const Vector<double> x = waves<double>(tiny);
  const auto body = KOKKOS_LAMBDA(int64_t i) { x(i) += 1; };
  double launches = 0;
  const double seconds = median_time_of_each(batch, [&] {
    Kokkos::parallel_for("launch", tiny, body);
    launches++;
  });
  report("Kokkos", seconds, check_wave(x.data(), tiny, launches));
}

void tiny_reduce(const Sizes &) {
  const Vector<double> x = waves<double>(tiny);
  const auto body = KOKKOS_LAMBDA(int64_t i, double &acc) { acc += x(i); };
  double result = 0;
  const double seconds = median_time_of_each(batch, [&] { Kokkos::parallel_reduce("tiny", tiny, body, result); });
  report("Kokkos", seconds, check_value(result, wave_sum(tiny)));
}

} // namespace

Rows core_rows() {
  return {
      {"copy", copy},
      {"triad", triad},
      {"dot", dot},
      {"sum", sum},
      {"mdrange_sum", mdrange_sum},
      {"stencil_right", plain_stencil<LayoutRight, Iterate::Right>},
      {"stencil_left", plain_stencil<LayoutLeft, Iterate::Left>},
      {"stencil_ghost", ghost_stencil},
      {"transpose", transpose},
      {"launch", launch},
      {"tiny_reduce", tiny_reduce},
  };
}
