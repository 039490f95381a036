// Kokkos on the hash map's rows.
#include "support.hpp"

#include "../../problems/containers.h"

#include <Kokkos_UnorderedMap.hpp>

namespace {

using Map = Kokkos::UnorderedMap<int64_t, double>;

uint32_t count_of(const Sizes &size) { return size.items() / 4; }

Vector<int64_t> stored_keys(uint32_t count) {
  const auto key = FORMULA { return key_of(i); };
  return filled(Vector<int64_t>("keys", count), key);
}

void insert_all(const Map &map, const Vector<int64_t> &keys, const Vector<double> &values) {
  const auto body = KOKKOS_LAMBDA(int i) { map.insert(keys(i), values(i)); };
  Kokkos::parallel_for("insert", keys.size(), body);
}

void map_insert(const Sizes &size) {
  const uint32_t count = count_of(size);
  const auto keys = stored_keys(count);
  const auto values = waves<double>(count);
  Map map(2 * count);
  const double seconds = median_time([&] { insert_all(map, keys, values); }, [&] { map.clear(); });
  const auto is_wrong = KOKKOS_LAMBDA(int64_t i) {
    const uint32_t slot = map.find(key_of(i));
    return !map.valid_at(slot) || map.value_at(slot) != wave(i);
  };
  require(total(count, is_wrong) == 0, "some keys are missing or have the wrong value");
  report("Kokkos", seconds, check_value(map.size(), count));
}

void map_find(const Sizes &size) {
  const uint32_t count = count_of(size);
  const Map map(2 * count);
  insert_all(map, stored_keys(count), waves<double>(count));
  const auto key = FORMULA { return key_of(sought(i, count)); };
  const auto keys = filled(Vector<int64_t>("keys", count), key);
  const Vector<double> found("found", count);
  const auto body = KOKKOS_LAMBDA(int i) {
    const uint32_t slot = map.find(keys(i));
    found(i) = slot == UINT32_MAX ? 0 : map.value_at(slot);
  };
  const double seconds = median_time([&] { Kokkos::parallel_for("find", count, body); });
  const auto expected = FORMULA { return found_value(i, count); };
  report("Kokkos", seconds, check_close(found.data(), count, expected));
}

} // namespace

Rows container_rows() { return {{"map_insert", map_insert}, {"map_find", map_find}}; }
