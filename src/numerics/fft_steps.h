// A Fourier transform with the same bits, as a list of launches. docs/same-bits.md has the arithmetic, which is frozen.
//
// A *step* reads one dense array and writes another. It sees each as lines along one axis: `outer` × length × `inner`
// numbers, of which the last vary fastest. Every step is part of a forward transform. An inverse is the same but for
// conjugates, which are taken as a step loads and stores.
#ifndef KPL_SRC_NUMERICS_FFT_STEPS_H
#define KPL_SRC_NUMERICS_FFT_STEPS_H

#include "src/numerics/fft.h"

// Constants that steps multiply by. It has no padding, so its bytes can be a key.
typedef struct fft_table {
  enum fft_table_kind {
    NO_TABLE,
    ROOTS,  // element (q, k) is exp(-2 pi i (q + 1) k / n)
    CHIRP,  // element k is exp(-pi i j^2 / n), where j is k or columns - k, if either is below n; and otherwise 0
    FILTER, // the transform of the conjugate of that chirp
  } kind;
  int rows;
  int64_t columns, n;
} fft_table;

typedef enum fft_step_kind {
  PASS,   // joins `radix` transforms of `joined` points into each longer one
  RESIZE, // cuts a line or pads it with zeros, and multiplies by the table if there is one
  MIRROR, // completes the spectrum of a real line
  SPLIT,  // from the transform of a real line's pairs, taken as complex numbers, to its spectrum
  MERGE,  // the other way
} fft_step_kind;

typedef struct fft_step {
  fft_step_kind kind;
  int radix;
  int64_t joined;
  int64_t outer, from_length, to_length, inner;
  bool is_from_real, is_to_real;
  bool conjugates_from, conjugates_to;
  double scale;    // of what it stores
  fft_table table; // of a pass, the twiddles
  fft_table units; // of a pass with an odd radix, the roots of that order
} fft_step;

// An axis of 2^32 points takes at most 20 passes of radix 3; or a chirp's 3 steps, and twice 11 passes. A real signal
// takes 2 more.
enum { MAX_FFT_STEPS = 25 * MAX_FFT_AXES + 2 };

typedef struct fft_steps {
  int count;
  fft_step at[MAX_FFT_STEPS];
} fft_steps;

// `slowest_first` is the order of the dimensions in memory, with a real signal's halved axis last. There is at least
// one step.
void plan_transform(const fft_request *request, const int *slowest_first, fft_steps *steps);
// Those that make a FILTER from its CHIRP. There are at least two.
void plan_filter(int64_t columns, fft_steps *steps);

#endif
