// The body that fills a Fourier transform's table of roots of unity, or its chirp. src/numerics/fft_steps.h has both.

// The element is exp(-2 pi i power / order).
const uint64_t distance = kpl_min(i1, kpl_extent(table, 1) - i1);
const int64_t order = is_chirp ? 2 * n : n;
const int64_t power = is_chirp ? distance * distance % order : (i0 + 1) * i1;

// Whole quarter turns are taken out exactly, which leaves a small angle with a small error.
const int64_t quarters = (8 * power + order) / (2 * order);
const double angle = (double)(4 * power - quarters * order) / order * M_PI_2;
auto root = kpl_complex(cos(angle), -sin(angle));
if (quarters & 1) root = kpl_complex(cimag(root), -creal(root));
if (quarters & 2) root = -root;
table(i0, i1) = is_chirp && distance >= (uint64_t)n ? kpl_complex(0.0, 0.0) : root;
