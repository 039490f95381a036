// The C library's maths in 128 bits. Its results round correctly to a double, which those in 80 bits may not.
#ifndef KPL_BASE_QUAD_H
#define KPL_BASE_QUAD_H

#include <math.h>

#ifndef __clang__
typedef _Float128 quad;
#elif defined __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif

// <math.h> hides them from clang.
#ifdef __clang__
quad sqrtf128(quad), fabsf128(quad), floorf128(quad), ceilf128(quad), truncf128(quad), roundf128(quad), rintf128(quad),
    nearbyintf128(quad), logbf128(quad), sinf128(quad), cosf128(quad), tanf128(quad), asinf128(quad), acosf128(quad),
    atanf128(quad), sinhf128(quad), coshf128(quad), tanhf128(quad), asinhf128(quad), acoshf128(quad), atanhf128(quad),
    expf128(quad), exp2f128(quad), exp10f128(quad), expm1f128(quad), logf128(quad), log2f128(quad), log10f128(quad),
    log1pf128(quad), cbrtf128(quad), erff128(quad), erfcf128(quad), tgammaf128(quad), lgammaf128(quad);
quad fmodf128(quad, quad), remainderf128(quad, quad), copysignf128(quad, quad), powf128(quad, quad),
    atan2f128(quad, quad), hypotf128(quad, quad);
#endif

#endif
