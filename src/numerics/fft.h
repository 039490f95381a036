// The user's plan for Fourier transforms, and the two ways to carry one out.
#ifndef KPL_SRC_NUMERICS_FFT_H
#define KPL_SRC_NUMERICS_FFT_H

#include "src/numerics/call.h"

// A chirp squares an index, in 64 bits.
#define MAX_SAME_BITS_POINTS (INT64_C(1) << 32)

struct kpl_fft {
  object object;
  kpl_fft_facts facts;
  int axes[MAX_FFT_AXES], axis_count;
  bool estimates, has_same_bits;
  table kept; // references, by device and purpose: the library's plans, or the kernels' tables
};

bool fft_has_axis(const kpl_fft *fft, int d);

typedef struct fft_request {
  kpl_fft *fft;
  bool is_inverse;
} fft_request;

// Work for run_call(). `data` is an fft_request, and the operands are the result and the source.
status transform_by_library(maths_call *call, void *data);
status transform_by_kernels(maths_call *call, void *data);

#endif
