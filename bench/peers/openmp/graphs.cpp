// Hand-written OpenMP for whole time steps. A sample is one parallel region, with a barrier only where a kernel depends
// on an earlier one.
#include "support.hpp"

#include "../rows/graphs.hpp"

namespace {

// Each method does the calling thread's share.
struct Launcher {
  int band; // A cube's planes are swept once for each band of so many rows, so that the three in use fit in cache.

  template <class T, class Cell> static INLINED void line(T *out, int first, int end, const Cell &cell) {
#pragma GCC ivdep
    for (int p = first; p < end; p++) out[p] = cell(p);
  }

  template <class T, class Cell> void cells(T *out, Box<2> box, Cell cell) const {
#pragma omp for schedule(static) nowait
    for (int i = box.first[0]; i < box.end; i++) line(out, i * box.side + box.first[1], i * box.side + box.end, cell);
  }

  template <class T, class Cell> void cells(T *out, Box<3> box, Cell cell) const {
    for (int first = box.first[1]; first < box.end; first += band) {
#pragma omp for schedule(static) nowait
      for (int i = box.first[0]; i < box.end; i++)
        for (int j = first; j < std::min(first + band, box.end); j++) {
          const int row = (i * box.side + j) * box.side;
          line(out, row + box.first[2], row + box.end, cell);
        }
    }
  }

  template <class Item> void wall(int count, Item item) const {
#pragma omp for schedule(static) nowait
    for (int n = 1; n <= count; n++) item(n);
  }

  void wait() const {
#pragma omp barrier
  }
};

template <class Step> void replay(const Step &step, int band, int replays) {
#pragma omp parallel
  for (int done = 0; done < replays; done++) step(Launcher{band});
}

template <class Step> std::vector<int> bands(const Step &) { return {0}; }
std::vector<int> bands(const Swaps<Heat, double, 3> &step) { return {16, 32, 64, step.box.side}; }

template <class Step> Work tuned_replays(Step step, int replays, int trial_replays) {
  const int band = fastest(bands(step), [&](int choice) { replay(step, choice, trial_replays); });
  return [=] { replay(step, band, replays); };
}

Work tuned_chain(const Doubles &dot, const Doubles &x, const Doubles &y) {
  const auto term = [x = x.data(), y = y.data()](int64_t i) { return chain_term(x[i], y[i]); };
  return [term, n = x.size(), dot = dot.data()] { *dot = parallel_sum<double>(n, term); };
}

} // namespace
