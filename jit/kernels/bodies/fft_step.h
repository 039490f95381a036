// What starts the body of every step of a Fourier transform. src/numerics/fft_kernels.c defines the other names in
// capitals. FROM(at) and TO(at) are elements of the item's line.

// The signs are 1 or -1, so one kernel serves both directions.
#if FROM_REAL
#define LOAD(at) kpl_complex(FROM(at), (kpl_typeof(from))0)
#else
#define LOAD(at) kpl_complex(creal(FROM(at)), cimag(FROM(at)) * from_sign)
#endif

#if TO_REAL
#define STORE(at, z) TO(at) = scale * creal(z)
#else
#define STORE(at, z) TO(at) = kpl_complex(scale * creal(z), imaginary_scale * cimag(z))
#endif

#define TIMES_MINUS_I(z) kpl_complex(cimag(z), -creal(z))

const auto imaginary_scale = scale * to_sign;
const auto zero = kpl_complex(0 * scale, 0 * scale);
