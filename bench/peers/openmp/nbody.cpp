// Hand-written OpenMP for the all-pairs n-body row. It stands alone because it alone is compiled with fast maths.
#include "support.hpp"

namespace {

void accelerate(const Bodies b) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < b.count; i++) {
    const float x = b.x[i], y = b.y[i], z = b.z[i];
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < b.count; j++) {
      const float dx = b.x[j] - x, dy = b.y[j] - y, dz = b.z[j] - z;
      const float inverse = 1 / sqrtf(softening + dx * dx + dy * dy + dz * dz);
      const float pull = b.mass[j] * inverse * inverse * inverse;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    b.ax[i] = ax;
    b.ay[i] = ay;
    b.az[i] = az;
  }
}

void nbody(const Sizes &size) {
  const Array<float> block(7 * size.bodies, [&](int64_t i) { return body_item(i, size.bodies); });
  const Bodies bodies = bodies_in(block.data(), size.bodies);
  const double seconds = median_time([&] { accelerate(bodies); });
  report("OpenMP", seconds, check_forces(bodies));
}

} // namespace

Rows nbody_rows() { return {{"nbody", nbody}}; }
