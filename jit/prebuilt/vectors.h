// Builds a function's variants for vectors from the source that kernels use, so the bits are the same. Unlike a
// kernel's loop, a variant can branch: if every lane is near enough to 0, it skips the work for the rest of the range.
#ifndef KPL_JIT_PREBUILT_VECTORS_H
#define KPL_JIT_PREBUILT_VECTORS_H

#include <immintrin.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define KPL_ON_GPU 0
#define KPL_HAS_PREBUILT 0
#define KPL_INLINE static inline __attribute__((always_inline))
#define KPL_COLD static __attribute__((cold, noinline))

// clang-format off
#include "jit/kernels/maths/coefficients.h"
#include "jit/kernels/maths/basis.h"
#include "jit/kernels/maths/far_angles.h"

#define KPL_T double
#include "jit/kernels/maths/pairs.h"
#include "jit/kernels/maths/exp.h"
#include "jit/kernels/maths/trig.h"
#undef KPL_T

#define KPL_T float
#include "jit/kernels/maths/pairs.h"
#include "jit/kernels/maths/exp.h"
#include "jit/kernels/maths/trig.h"
#undef KPL_T
// clang-format on

// Each with the size below which an argument is near.
#define FUNCTIONS_OF(X, T) \
  X(exp, T, KPL_EXP_NORMAL_##T) X(sin, T, KPL_FAR_ANGLE_##T) X(cos, T, KPL_FAR_ANGLE_##T) X(tan, T, KPL_FAR_ANGLE_##T)
#define FUNCTIONS(X) FUNCTIONS_OF(X, double) FUNCTIONS_OF(X, float)

#define VECTOR(T, bytes) T __attribute__((vector_size(bytes)))
#define ALL_16(mask) (_mm_movemask_epi8((__m128i)(mask)) == 0xffff)
#define ALL_32(mask) (_mm256_movemask_epi8((__m256i)(mask)) == -1)
#define ALL_64(mask) (_mm512_test_epi32_mask((__m512i)(mask), (__m512i)(mask)) == 0xffff)

// Compilers vectorise a loop over an array, but not always one over a vector's own lanes.
#define APPLY(function, x)                                                                       \
  do {                                                                                           \
    enum { LANES = sizeof(x) / sizeof(x)[0] };                                                   \
    union {                                                                                      \
      __typeof__(x) vector;                                                                      \
      __typeof__((x)[0]) lanes[LANES];                                                           \
    } both = {x};                                                                                \
    _Pragma("omp simd") for (int n = 0; n < LANES; n++) both.lanes[n] = function(both.lanes[n]); \
    (x) = both.vector;                                                                           \
  } while (0)
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // it takes far angles one at a time
#endif

#define DECLARE_VECTOR_VARIANT(name, T, bytes) VECTOR(T, bytes) prebuilt_##name##_##T##_##bytes(VECTOR(T, bytes) x);
#define DEFINE_VECTOR_VARIANT(name, T, near, bytes)                                                  \
  __attribute__((noinline)) static VECTOR(T, bytes) any_##name##_##T##_##bytes(VECTOR(T, bytes) x) { \
    APPLY(kpl_own_##name##_##T, x);                                                                  \
    return x;                                                                                        \
  }                                                                                                  \
  DECLARE_VECTOR_VARIANT(name, T, bytes)                                                             \
  VECTOR(T, bytes) prebuilt_##name##_##T##_##bytes(VECTOR(T, bytes) x) {                             \
    VECTOR(T, bytes) size = x;                                                                       \
    APPLY(KPL_PRIMITIVE_##T(fabs), size);                                                            \
    if (__builtin_expect(!ALL_##bytes(size < (T)(near)), 0)) return any_##name##_##T##_##bytes(x);   \
    APPLY(kpl_own_near_##name##_##T, x);                                                             \
    return x;                                                                                        \
  }

#endif
