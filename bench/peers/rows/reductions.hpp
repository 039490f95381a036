// Several sums at once, a minimum with its location, and sums along the lines of a square matrix.
#pragma once

#include "../../problems/reductions.h"

namespace {

struct Moments {
  double sums[6]; // In the order of `moment`.
};

struct Least {
  double value;
  int64_t location;
};

double time_six_sums(Moments &result, const Doubles &x, const Doubles &y);
double time_minloc(Least &result, const Doubles &x);
double time_row_sums(const Doubles &out, const Doubles &a, int side);
double time_column_sums(const Doubles &out, const Doubles &a, int side);
double time_row_prefixes(const Doubles &out, const Doubles &a, int side);

// `out` is a x, followed by the transpose of a times x.
double time_mvt(const Doubles &out, const Doubles &a, const Doubles &x, int side);

// A tie goes to the lower location.
ANYWHERE inline Least lesser(Least a, Least b) {
  return b.value < a.value || (b.value == a.value && b.location < a.location) ? b : a;
}

void six_sums(const Sizes &size) {
  Moments result = {};
  const double seconds = time_six_sums(result, waves<double>(size.items()), waves<double>(size.items(), shift));
  double check = 0;
  for (int k = 0; k < 6; k++) check += fabs(check_value(result.sums[k], moment(k, size.items()))) * (1 + k);
  report(hand_written, seconds, check);
}

void minloc(const Sizes &size) {
  const auto item = FORMULA { return noise(i); };
  Least least = {};
  const double seconds = time_minloc(least, Doubles(size.items(), item));
  const double value = check_value(least.value, noise(least.location));
  const auto is_below = FORMULA { return noise(i) < value; };
  require(total(size.items(), is_below) == 0, "some items are below the minimum");
  report(hand_written, seconds, least.location);
}

void row_sums(const Sizes &size) {
  const int side = size.side();
  const Doubles out(side);
  const double seconds = time_row_sums(out, waves<double>(side * side), side);
  const auto expected = FORMULA { return row_sum(i, side); };
  report(hand_written, seconds, check_close(out.data(), side, expected));
}

void column_sums(const Sizes &size) {
  const int side = size.side();
  const Doubles out(side);
  const double seconds = time_column_sums(out, waves<double>(side * side), side);
  const auto expected = FORMULA { return column_sum(i, side); };
  report(hand_written, seconds, check_close(out.data(), side, expected));
}

void row_prefixes(const Sizes &size) {
  const int side = size.side();
  const Doubles out(side * side);
  const double seconds = time_row_prefixes(out, waves<double>(side * side), side);
  const auto expected = FORMULA { return row_prefix(i, side); };
  report(hand_written, seconds, check_close(out.data(), out.size(), expected));
}

void mvt(const Sizes &size) {
  const int side = size.side();
  const Doubles out(2 * side);
  const double seconds = time_mvt(out, waves<double>(side * side), waves<double>(side, shift), side);
  const auto expected = FORMULA { return both_products(i, side); };
  report(hand_written, seconds, check_close(out.data(), out.size(), expected));
}

} // namespace

Rows reduction_rows() {
  return {{"six_sums", six_sums, also_strict}, {"minloc", minloc},
          {"row_sums", row_sums, also_strict}, {"column_sums", column_sums},
          {"row_prefixes", row_prefixes},      {"mvt", mvt, also_strict}};
}
