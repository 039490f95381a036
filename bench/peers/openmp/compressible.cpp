// Hand-written OpenMP for the step of examples/hydro. A sample is one parallel region, with a barrier only where a
// kernel depends on an earlier one.
#include "support.hpp"

#include "../rows/compressible.hpp"

namespace compressible {

// Each method does the calling thread's share.
struct Launcher {
  template <class Item> __attribute__((noinline)) void cells(Region region, Item item) {
#pragma omp for schedule(static) nowait
    for (int x = region.x_first; x < region.x_past; x++) {
      const int past = x * region.pitch + region.y_past;
#pragma omp simd
      for (int p = x * region.pitch + region.y_first; p < past; p++) item(p);
    }
  }

  template <class Item> __attribute__((noinline)) void greatest(Region region, double *out, Item item) {
    double mine = 0;
#pragma omp for schedule(static) nowait
    for (int x = region.x_first; x < region.x_past; x++) {
      const int past = x * region.pitch + region.y_past;
#pragma omp simd reduction(max : mine)
      for (int p = x * region.pitch + region.y_first; p < past; p++) mine = most(mine, item(p));
    }
#pragma omp critical
    *out = most(*out, mine);
  }

  template <class Item> void wall(int count, Item item) {
#pragma omp for schedule(static) nowait
    for (int n = 0; n < count; n++) item(n);
  }

  template <class Item> void once(Item item) {
#pragma omp master
    item(0);
  }

  void wait() {
#pragma omp barrier
  }
};

std::function<void()> tuned_steps(const Gas &gas, int pairs) {
  return [=] {
#pragma omp parallel
    for (int n = 0; n < pairs; n++) {
      Launcher launcher;
      step<true>(launcher, gas);
      step<false>(launcher, gas);
    }
  };
}

} // namespace compressible
