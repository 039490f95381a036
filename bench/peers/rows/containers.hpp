// Scatters into few bins and into many cells. The hash map's only peer is Kokkos.
#pragma once

#include "../../problems/containers.h"

namespace {

constexpr int bins = 256, cells = 1 << 21;

// Counts how often each bin is named in `places`, in each way that the peer has, and reports them with check_bins.
void report_bins(const Ints &counts, const Ints &places);

// Adds each term to the cell that `places` names. The cells are cleared untimed.
double time_scatter_cells(const Doubles &sums, const Ints &places, const Doubles &terms);

template <class T, class Term> double check_scatter(const Array<T> &out, int64_t n, Term term) {
  const T *sums = out.data();
  const uint32_t places = out.size();
  const auto of_place = FORMULA { return sums[i] * weight_of(i); };
  const auto of_item = FORMULA { return term(i) * weight_of(place_of(i, places)); };
  return check_value(total(places, of_place), total(n, of_item));
}

double check_bins(const Ints &counts, int64_t n) {
  const auto one = [] ANYWHERE(int64_t) { return 1.0; };
  return check_scatter(counts, n, one);
}

void count_bins(const Sizes &size) {
  const auto place = FORMULA { return place_of(i, bins); };
  const Ints places(int64_t(2) * size.cube * size.cube * size.cube, place), counts(bins);
  report_bins(counts, places);
}

void scatter_cells(const Sizes &size) {
  const auto place = FORMULA { return place_of(i, cells); };
  const auto term = FORMULA { return wave(i); };
  const Ints places(size.items(), place);
  const Doubles terms(size.items(), term), sums(cells);
  const double seconds = time_scatter_cells(sums, places, terms);
  report(hand_written, seconds, check_scatter(sums, size.items(), term));
}

} // namespace

// kpl has two ways to count, a scatter and an array of sums, so two rows share these peers.
Rows container_rows() {
  return {{"scatter_bins", count_bins}, {"histogram", count_bins}, {"scatter_cells", scatter_cells}};
}
