// Views and loops that the Kokkos peer's rows share. The rows use Kokkos as its users do, with default tiles and teams.
#pragma once

#include <Kokkos_Core.hpp>

#include "../common/checks.hpp"

Rows core_rows(), model_rows(), algorithm_rows(), container_rows();

using Space = Kokkos::DefaultExecutionSpace;
template <class T> using Vector = Kokkos::View<T *>;
template <class T> using Matrix = Kokkos::View<T **, Kokkos::LayoutRight>;

template <class Term> double total(int64_t n, Term term) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "check", n, KOKKOS_LAMBDA(int64_t i, double &acc) { acc += term(i); }, sum);
  return sum;
}

// Fills a view of any rank in memory order.
template <class View, class Item> View filled(View view, Item item) {
  typename View::value_type *items = view.data();
  Kokkos::parallel_for(
      "fill", view.size(), KOKKOS_LAMBDA(int64_t i) { items[i] = item(i); });
  return view;
}

template <class View> View with_waves(View view, int offset = 0) {
  return filled(
      view, FORMULA { return wave(i + offset); });
}

template <class T> Vector<T> waves(int64_t n, int offset = 0) { return with_waves(Vector<T>("waves", n), offset); }
