// The body of one pass of a Fourier transform. An item takes wave k of RADIX short transforms, turns each by its
// twiddle, and transforms those RADIX numbers.

kpl_typeof(to) x[RADIX];
for (int q = 0; q < RADIX; q++) x[q] = LOAD(q);
#if HAS_TABLE
for (int q = 1; q < RADIX; q++) x[q] = x[q] * table(q - 1, k);
#endif

#if RADIX % 2

// Waves q and RADIX - q share their cosines, and have opposite sines.
kpl_typeof(to) sums[RADIX / 2 + 1], differences[RADIX / 2 + 1], total = x[0];
for (int j = 1; j <= RADIX / 2; j++) {
  sums[j] = x[j] + x[RADIX - j];
  differences[j] = x[j] - x[RADIX - j];
  total = total + sums[j];
}
STORE(0, total);
for (int q = 1; q <= RADIX / 2; q++) {
  auto even = x[0] + sums[1] * creal(units(0, q));
  auto odd = differences[1] * cimag(units(0, q));
  for (int j = 2; j <= RADIX / 2; j++) {
    even = even + sums[j] * creal(units(0, j * q % RADIX));
    odd = odd + differences[j] * cimag(units(0, j * q % RADIX));
  }
  const auto wave = even - TIMES_MINUS_I(odd);
  const auto opposite = even + TIMES_MINUS_I(odd);
  STORE(q, wave);
  STORE(RADIX - q, opposite);
}

#else

#define JOIN(a, b, turned)   \
  {                          \
    const auto odd = turned; \
    x[b] = x[a] - odd;       \
    x[a] = x[a] + odd;       \
  }
#define EIGHTH_TURN(z) (kpl_complex(creal(z) + cimag(z), cimag(z) - creal(z)) * root_of_half)

// Each round joins transforms into ones that are twice as long. Wave q ends at q with its bits reversed.
for (int q = 0; q < RADIX / 2; q++) JOIN(q, q + RADIX / 2, x[q + RADIX / 2]);
#if RADIX >= 4
for (int q = 0; q < RADIX / 4; q++) {
  JOIN(q, q + RADIX / 4, x[q + RADIX / 4]);
  JOIN(q + RADIX / 2, q + 3 * RADIX / 4, TIMES_MINUS_I(x[q + 3 * RADIX / 4]));
}
#endif
#if RADIX == 8
const auto root_of_half = (KPL_TYPEOF(scale))0.70710678118654752;
x[5] = EIGHTH_TURN(x[5]);
x[7] = EIGHTH_TURN(x[7]);
JOIN(0, 1, x[1]);
JOIN(2, 3, TIMES_MINUS_I(x[3]));
JOIN(4, 5, x[5]);
JOIN(6, 7, TIMES_MINUS_I(x[7]));
#endif
for (int q = 0; q < RADIX; q++) STORE(q, x[(4 * (q & 1) + (q & 2) + q / 4) * RADIX / 8]);

#endif
