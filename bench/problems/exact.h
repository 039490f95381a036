// Inputs for exact sums and for scatters with `max`. Every bit of a term is in use, and the true sums are known because
// the second half of the items undoes most of the first.
#pragma once

#include "containers.h"

// In (-1, 1).
SHARED double fraction(int64_t i) { return (int32_t)noise(i) / 2147483649.0; }

// The operands of a dot product of 2 * pairs items. They are scaled by up to 2^spread, either way.
SHARED double left_factor(int64_t i, int64_t pairs) { return i > pairs ? -fraction(i - pairs) : fraction(i % pairs); }
SHARED double right_factor(int64_t i, int64_t pairs, int spread) {
  return ldexp(fraction(pairs + i % pairs), (int)(noise(i % pairs) % (2 * spread + 1)) - spread);
}
SHARED double true_dot(int64_t pairs, int spread) { return 2 * left_factor(0, pairs) * right_factor(0, pairs, spread); }

// Two items go to each place. Their terms add up to twice the wave.
SHARED double deposit(int64_t i, int64_t pairs) {
  return wave(i % pairs) + ldexp((double)noise(i % pairs), -43) * (i < pairs ? 1 : -1);
}
