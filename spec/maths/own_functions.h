// The functions of jit/kernels/maths, for an ordinary C program. Compile it with -ffp-contract=off.
#ifndef KPL_SPEC_MATHS_OWN_FUNCTIONS_H
#define KPL_SPEC_MATHS_OWN_FUNCTIONS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define KPL_ON_GPU 0
#define KPL_HAS_PREBUILT 0
#define KPL_INLINE static inline __attribute__((always_inline))
#define KPL_COLD static __attribute__((noinline, unused))
#define KPL_SQRT(x) KPL_C(PRIMITIVE)(sqrt)(x)

// clang-format off
#include "jit/kernels/maths/coefficients.h"
#include "jit/kernels/maths/basis.h"
#include "jit/kernels/maths/far_angles.h"

#define KPL_T double
#include "jit/kernels/maths/pairs.h"
#include "jit/kernels/maths/exp.h"
#include "jit/kernels/maths/fine_exp.h"
#include "jit/kernels/maths/log.h"
#include "jit/kernels/maths/pow.h"
#include "jit/kernels/maths/hypot.h"
#include "jit/kernels/maths/trig.h"
#include "jit/kernels/maths/inverse_trig.h"
#include "jit/kernels/maths/erf.h"
#include "jit/kernels/maths/gamma.h"
#undef KPL_T

#define KPL_T float
#include "jit/kernels/maths/pairs.h"
#include "jit/kernels/maths/exp.h"
#include "jit/kernels/maths/fine_exp.h"
#include "jit/kernels/maths/log.h"
#include "jit/kernels/maths/pow.h"
#include "jit/kernels/maths/hypot.h"
#include "jit/kernels/maths/trig.h"
#include "jit/kernels/maths/inverse_trig.h"
#include "jit/kernels/maths/erf.h"
#include "jit/kernels/maths/gamma.h"
#undef KPL_T
// clang-format on

#endif
