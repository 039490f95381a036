// Algorithms by key, and algorithms with a custom join. The histogram is in containers.hpp.
#pragma once

#include "../../problems/primitives.h"

namespace {

using Keys = Array<uint32_t>;

// The first key and the total of each run of equal keys. Sets `runs` to their number.
double time_reduce_by_key(const Ints &firsts, const Doubles &totals, int &runs, const Ints &keys,
                          const Doubles &values);

// Calls `unsort`, untimed, before each sort.
double time_sort_by_key(const Keys &keys, const Keys &values);

// The largest item, and the largest so far at each item.
double time_custom_reduce(double &highest, const Doubles &x);
double time_custom_scan(const Doubles &highest, const Doubles &x);

struct Larger {
  ANYWHERE double operator()(double x, double y) const { return x > y ? x : y; }
};

void unsort(const Keys &keys, const Keys &values) {
  keys.fill(FORMULA { return noise(i); });
  values.fill(FORMULA { return i; });
}

void reduce_by_key(const Sizes &size) {
  const int64_t n = size.items(), runs = n / 16;
  const auto key = FORMULA { return run_of(i, runs); };
  const auto own_index = FORMULA { return i; };
  const auto expected = FORMULA { return run_total(i, runs); };
  const Ints keys(n, key), firsts(n);
  const Doubles values = waves<double>(n), totals(n);
  int found = 0;
  const double seconds = time_reduce_by_key(firsts, totals, found, keys, values);
  check_value(found, runs);
  check_items(firsts.data(), runs, own_index);
  report(from_library, seconds, check_close(totals.data(), runs, expected));
}

void sort_by_key(const Sizes &size) {
  const int64_t n = size.keys;
  const Keys keys(n), values(n);
  const double seconds = time_sort_by_key(keys, values);
  const uint32_t *key = keys.data(), *value = values.data();
  const auto is_wrong = FORMULA {
    return (i > 0 && key[i - 1] >= key[i]) || value[i] >= n || key[i] != noise(value[i]);
  };
  const auto shrunk = FORMULA { return residue(value[i]); };
  require(total(n, is_wrong) == 0, "the pairs are out of order, or have changed");
  report(from_library, seconds, digest(n, shrunk));
}

Doubles rising_waves(int64_t n) {
  const auto item = FORMULA { return rising_wave(i); };
  return Doubles(n, item);
}

void custom_reduce(const Sizes &size) {
  double highest = 0;
  const double seconds = time_custom_reduce(highest, rising_waves(size.items()));
  report(from_library, seconds, check_value(highest, highest_so_far(size.items() - 1)));
}

void custom_scan(const Sizes &size) {
  const Doubles highest(size.items());
  const double seconds = time_custom_scan(highest, rising_waves(size.items()));
  const auto expected = FORMULA { return highest_so_far(i); };
  report(from_library, seconds, check_close(highest.data(), highest.size(), expected));
}

} // namespace

Rows primitive_rows() {
  return {{"reduce_by_key", reduce_by_key},
          {"sort_by_key", sort_by_key},
          {"custom_reduce", custom_reduce},
          {"custom_scan", custom_scan}};
}
