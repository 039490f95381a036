// Answers for the fragments of a fluid code.
#pragma once

#include "basics.h"

#define GAMMA 1.4
#define PRESSURE_FLOOR 1e-3
#define TIME_STEP 0.125

enum {
  step_side = 258, // 256 cells and a ghost layer.
  step_fields = 5, // Each takes four kernels.
};

// Five arrays of n ripples, end to end, are the density, three momenta and the energy. This is element p of the five
// that follow from them: three velocities, the pressure and the speed of sound.
SHARED double primitive(uint32_t p, uint32_t n) {
  const uint32_t field = p / n, i = p % n;
  const double density = ripple(i);
  if (field < 3) return ripple((field + 1) * n + i) / density;
  double kinetic = 0;
  for (int d = 1; d <= 3; d++) kinetic += ripple(d * n + i) * ripple(d * n + i) / (2 * density);
  const double pressure = fmax((GAMMA - 1) * (ripple(4 * n + i) - kinetic), PRESSURE_FLOOR);
  return field == 3 ? pressure : sqrt(GAMMA * pressure / density);
}

// Element p of the fields, which hold the wave, after a step of diffusion. The ghost cells stay 0.
SHARED double diffused(uint32_t p) {
  if (on_edge(p % (step_side * step_side), step_side)) return 0;
  return wave(p) + TIME_STEP * (wave(p - 1) + wave(p + 1) + wave(p - step_side) + wave(p + step_side) - 4 * wave(p));
}
