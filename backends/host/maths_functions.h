// Our own declarations of what we use of FFTW and OpenBLAS, so that a build needs neither's headers.
#ifndef KPL_BACKENDS_HOST_MATHS_FUNCTIONS_H
#define KPL_BACKENDS_HOST_MATHS_FUNCTIONS_H

#include <stddef.h>

typedef struct fft_dimension {
  ptrdiff_t extent, from_stride, to_stride;
} fft_dimension;

// Functions have our name, theirs, the result and the parameters; and constants our name, the value and theirs.
// P is the prefix for one precision.
// clang-format off
#define FFTW_ARRAYS int, const fft_dimension *, int, const fft_dimension *, void *, void *
#define FFTW_FUNCTIONS(X, P) \
  X(start_threads, P##init_threads, int, (void)) \
  X(set_threads, P##plan_with_nthreads, void, (int)) \
  X(plan_complex, P##plan_guru64_dft, void *, (FFTW_ARRAYS, int, unsigned)) \
  X(plan_from_real, P##plan_guru64_dft_r2c, void *, (FFTW_ARRAYS, unsigned)) \
  X(plan_to_real, P##plan_guru64_dft_c2r, void *, (FFTW_ARRAYS, unsigned)) \
  X(run_complex, P##execute_dft, void, (void *, void *, void *)) \
  X(run_from_real, P##execute_dft_r2c, void, (void *, void *, void *)) \
  X(run_to_real, P##execute_dft_c2r, void, (void *, void *, void *)) \
  X(destroy, P##destroy_plan, void, (void *))

#define FFTW_CONSTANTS(X) \
  X(SIGN_FORWARD, -1, FFTW_FORWARD) \
  X(SIGN_INVERSE, 1, FFTW_BACKWARD) \
  X(PLAN_BY_TIMING, 0, FFTW_MEASURE) \
  X(PLAN_BY_GUESS, 64, FFTW_ESTIMATE)

// S is how alpha and beta are passed.
#define CBLAS_GEMM(S) (int, int, int, int, int, int, S, const void *, int, const void *, int, S, void *, int)
#define CBLAS_GEMV(S) (int, int, int, int, S, const void *, int, const void *, int, S, void *, int)
#define OPENBLAS_FUNCTIONS(X) \
  X(get_threads, openblas_get_num_threads, int, (void)) \
  X(set_threads, openblas_set_num_threads, void, (int)) \
  X(sgemm, cblas_sgemm, void, CBLAS_GEMM(float)) \
  X(dgemm, cblas_dgemm, void, CBLAS_GEMM(double)) \
  X(cgemm, cblas_cgemm, void, CBLAS_GEMM(const void *)) \
  X(zgemm, cblas_zgemm, void, CBLAS_GEMM(const void *)) \
  X(sgemv, cblas_sgemv, void, CBLAS_GEMV(float)) \
  X(dgemv, cblas_dgemv, void, CBLAS_GEMV(double)) \
  X(cgemv, cblas_cgemv, void, CBLAS_GEMV(const void *)) \
  X(zgemv, cblas_zgemv, void, CBLAS_GEMV(const void *))

#define OPENBLAS_CONSTANTS(X) \
  X(COLUMN_MAJOR, 102, CblasColMajor) \
  X(AS_IT_IS, 111, CblasNoTrans) \
  X(TRANSPOSED, 112, CblasTrans)
// clang-format on

#endif
