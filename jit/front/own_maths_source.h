// The functions of jit/kernels/maths, for an ordinary C program. Compile it with -ffp-contract=off.
#ifndef KPL_JIT_FRONT_OWN_MATHS_SOURCE_H
#define KPL_JIT_FRONT_OWN_MATHS_SOURCE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define KPL_ON_GPU 0
#ifndef KPL_INLINE
#define KPL_INLINE static inline
#endif
#define KPL_COLD static __attribute__((noinline))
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

// Those of one argument, and those of two.
#define OWN_FUNCTIONS(ONE, TWO) \
  ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(cbrt) \
  ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) \
  ONE(acosh) ONE(atanh) ONE(erf) ONE(erfc) ONE(lgamma) ONE(tgamma) TWO(pow) TWO(atan2) TWO(hypot)
// clang-format on

#endif
