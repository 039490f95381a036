// Checks a peer's answers against problem.hpp. Each check_* ends the program if the answer is wrong, and otherwise
// returns the value that the driver compares with kpl's. Pointers are to the memory that the peer computes in.
#pragma once

#include "harness.hpp"
#include "problem.hpp"

#include <cmath>

#define FORMULA [=] ANYWHERE(int64_t i) -> double

// Defined by each peer: the sum of term(i) over [0, n), evaluated where its data lives.
template <class Term> double total(int64_t n, Term term);

// Weights make the digest depend on order. It stays below 2^53, and so is exact.
template <class Item> double digest(int64_t n, Item item) {
  return total(
      n, FORMULA { return item(i) * (1 + uint32_t(i) % 61); });
}

template <class T, class Expected> double check_items(const T *items, int64_t n, Expected expected) {
  require(total(
              n, FORMULA { return items[i] != expected(i); }) == 0,
          "some items are wrong");
  return digest(
      n, FORMULA { return items[i]; });
}

// For answers that are rounded. It checks one item in `every`, where the answer is costly, and digests them all.
template <class T, class Expected> double check_close(const T *items, int64_t n, Expected expected, int every = 1) {
  const auto is_wrong = FORMULA {
    const double answer = expected(i * every);
    return !(fabs(items[i * every] - answer) <= 1e-9 * (1 + fabs(answer)));
  };
  require(total((n + every - 1) / every, is_wrong) == 0, "some items are wrong");
  return digest(
      n, FORMULA { return fabs(double(items[i])); });
}

inline double check_value(double value, double expected) {
  require(value == expected, "the result is wrong");
  return value;
}

template <class T> double check_wave(const T *items, int64_t n, double added = 0) {
  require(total(
              n, FORMULA { return items[i] != wave(i) + added; }) == 0,
          "some items are wrong");
  return digest(
      n, FORMULA { return items[i] - added; });
}

// Checks that the items are the wave times `factor`, and digests the wave.
inline double check_multiple(const double *items, int64_t n, double factor) {
  const auto multiple = FORMULA { return factor * wave(i); };
  return check_items(items, n, multiple) / factor;
}

inline double check_triad(const double *z, int64_t n) {
  return check_items(
      z, n, FORMULA { return wave(i) + 3 * wave(i + shift); });
}

inline double check_dot(double dot, int64_t n) {
  double expected = 0;
  for (int i = 0; i < period; i++) expected += double(n / period + (i < n % period)) * wave(i) * wave(i + shift);
  return check_value(dot, expected);
}

inline double check_stencil(const double *out, int side) {
  return check_items(
      out, int64_t(side) * side * side, FORMULA { return relaxed_wave(i, side); });
}

template <class T> double check_scan(const T *prefixes, int64_t n) {
  return check_items(
      prefixes, n, FORMULA { return wave_sum(i + 1); });
}

// Generators differ, so the check is statistical: the mean of x + x^2 is 5/6, with a deviation of 0.6 / sqrt(n).
inline double check_uniform(const double *x, int64_t n) {
  require(total(
              n, FORMULA { return !(x[i] >= 0 && x[i] <= 1); }) == 0,
          "some items are outside [0, 1]");
  const double mean = total(
                          n, FORMULA { return x[i] + x[i] * x[i]; }) /
                      n;
  require(std::fabs(mean - 5.0 / 6) < 4 / std::sqrt(n), "the items are not uniform");
  return mean;
}

inline double check_row_sums(const double *sums, int64_t rows) {
  return check_items(
      sums, rows, FORMULA { return wave_sum((i + 1) * sum_columns) - wave_sum(i * sum_columns); });
}

inline double check_row_counts(const int64_t *counts, int64_t rows) {
  return check_items(
      counts, rows, FORMULA { return wave_count((i + 1) * count_columns) - wave_count(i * count_columns); });
}

inline double check_positives(const int32_t *kept, int64_t count, int64_t n) {
  require(count == total(
                       n, FORMULA { return int32_t(noise(i)) > 0; }),
          "the number of items kept is wrong");
  const double expected = total(
      n, FORMULA { return int32_t(noise(i)) > 0 ? residue(noise(i)) : 0; });
  require(total(
              count, FORMULA { return residue(kept[i]); }) == expected,
          "the wrong items were kept");
  return digest(
      count, FORMULA { return residue(kept[i]); });
}

inline double check_sorted(const uint32_t *keys, int64_t n) {
  require(total(
              n - 1, FORMULA { return keys[i] > keys[i + 1]; }) == 0,
          "the keys are out of order");
  require(total(
              n, FORMULA { return residue(keys[i]) - residue(noise(i)); }) == 0,
          "the keys have changed");
  return digest(
      n, FORMULA { return residue(keys[i]); });
}

// Forces come in opposite pairs, so they must cancel.
inline double check_forces(Bodies b) {
  const double net = total(
      b.count, FORMULA { return b.mass[i] * (b.ax[i] + b.ay[i] + b.az[i]); });
  const double gross = total(
      b.count, FORMULA { return fabsf(b.ax[i]) + fabsf(b.ay[i]) + fabsf(b.az[i]); });
  require(std::fabs(net) < 1e-4 * gross, "the forces do not cancel");
  return gross;
}
