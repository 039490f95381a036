// The body of a step of a Fourier transform that makes a line longer or shorter. An item is element k of the new line.

auto z = zero;
if (k < kpl_extent(from, 1)) {
  z = LOAD(k);
#if HAS_TABLE
  z = z * table(0, k);
#endif
}

// A real signal's mean is real, and its wave -k is the conjugate of its wave k.
#if MIRRORS
if (k == 0) z = kpl_complex(creal(z), cimag(zero));
if (k >= kpl_extent(from, 1)) z = conj(LOAD(kpl_extent(to, 1) - k));
#endif

STORE(k, z);
