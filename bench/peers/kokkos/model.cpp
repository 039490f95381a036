// Kokkos on the scan, random and team rows.
#include "support.hpp"

#include <Kokkos_Random.hpp>
#include <Kokkos_StdAlgorithms.hpp>

namespace {

using Teams = Kokkos::TeamPolicy<>;

template <class T> void scan(const Sizes &size) {
  const Vector<T> x = waves<T>(size.n), y("y", size.n);
  const auto body = KOKKOS_LAMBDA(int64_t i, T & acc, bool final) {
    acc += x(i);
    if (final) y(i) = acc;
  };
  const double seconds = median_time([&] { Kokkos::parallel_scan("scan", size.n, body); });
  report("Kokkos", seconds, check_scan(y.data(), size.n));
}

void fill_random(const Sizes &size) {
  const Vector<double> x("x", size.n);
  const Kokkos::Random_XorShift64_Pool<> pool(42);
  const double seconds = median_time([&] { Kokkos::fill_random(x, pool, 1.0); });
  report("Kokkos", seconds, check_uniform(x.data(), size.n));
}

void team_sum(const Sizes &size) {
  const int rows = size.n / sum_columns;
  const auto a = with_waves(Matrix<double>("a", rows, sum_columns));
  const Vector<double> sums("sums", rows);
  const auto body = KOKKOS_LAMBDA(const Teams::member_type &team) {
    const int row = team.league_rank(), columns = a.extent_int(1);
    double sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, columns), [&](int j, double &acc) { acc += a(row, j); }, sum);
    if (team.team_rank() == 0) sums(row) = sum;
  };
  const double seconds = median_time([&] { Kokkos::parallel_for("team sum", Teams(rows, Kokkos::AUTO), body); });
  report("Kokkos", seconds, check_row_sums(sums.data(), rows));
}

void team_count(const Sizes &size) {
  const int rows = size.n / count_columns;
  const auto a = with_waves(Matrix<int32_t>("a", rows, count_columns));
  const Vector<int64_t> counts("counts", rows);
  const auto body = KOKKOS_LAMBDA(const Teams::member_type &team) {
    const int row = team.league_rank();
    const int64_t found = Kokkos::Experimental::count(team, Kokkos::subview(a, row, Kokkos::ALL), int32_t(wanted));
    if (team.team_rank() == 0) counts(row) = found;
  };
  const double seconds = median_time([&] { Kokkos::parallel_for("team count", Teams(rows, Kokkos::AUTO), body); });
  report("Kokkos", seconds, check_row_counts(counts.data(), rows));
}

} // namespace

Rows model_rows() {
  return {
      {"scan_i32", scan<int32_t>}, {"scan_f64", scan<double>}, {"fill_random", fill_random},
      {"team_sum", team_sum},      {"team_count", team_count}, {"team_reduce", team_sum},
  };
}
