// The body of the step between the spectrum of a real line and the transform of its pairs, each taken as one complex
// number. Wave k and the conjugate of wave `pairs` - k give the transforms of the even and of the odd points.

#if MERGES
const int64_t pairs = kpl_extent(to, 1);
auto wave = LOAD(k);
auto mirrored = conj(LOAD(pairs - k));
if (k == 0) { // a real signal's first and last waves are real
  wave = kpl_complex(creal(wave), cimag(zero));
  mirrored = kpl_complex(creal(mirrored), cimag(zero));
}
#else
const int64_t pairs = kpl_extent(from, 1);
const auto wave = LOAD(k == pairs ? 0 : k);
const auto mirrored = conj(LOAD(k == 0 ? 0 : pairs - k));
#endif

const auto even = wave + mirrored;
const auto odd = (wave - mirrored) * table(0, k);
const auto z = MERGES ? even - TIMES_MINUS_I(odd) : even + TIMES_MINUS_I(odd);
STORE(k, z);
