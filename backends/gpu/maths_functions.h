// Our own declarations of what both vendors' FFT and BLAS libraries have. The columns are those of driver.h.
#ifndef KPL_BACKENDS_GPU_MATHS_FUNCTIONS_H
#define KPL_BACKENDS_GPU_MATHS_FUNCTIONS_H

#include <stddef.h>

// P is the type of a plan: an int for cuFFT, and a pointer for hipFFT.
// clang-format off
#define GPU_FFT_FUNCTIONS(X, P) \
  X(create, cufftCreate, hipfftCreate, (P *)) \
  X(destroy, cufftDestroy, hipfftDestroy, (P)) \
  X(set_allocating, cufftSetAutoAllocation, hipfftSetAutoAllocation, (P, int)) \
  X(make, cufftMakePlanMany64, hipfftMakePlanMany64, \
    (P, int, long long *, long long *, long long, long long, long long *, long long, long long, int, long long, size_t *)) \
  X(set_stream, cufftSetStream, hipfftSetStream, (P, void *)) \
  X(set_work, cufftSetWorkArea, hipfftSetWorkArea, (P, void *)) \
  X(c2c, cufftExecC2C, hipfftExecC2C, (P, void *, void *, int)) \
  X(z2z, cufftExecZ2Z, hipfftExecZ2Z, (P, void *, void *, int)) \
  X(r2c, cufftExecR2C, hipfftExecR2C, (P, void *, void *)) \
  X(d2z, cufftExecD2Z, hipfftExecD2Z, (P, void *, void *)) \
  X(c2r, cufftExecC2R, hipfftExecC2R, (P, void *, void *)) \
  X(z2d, cufftExecZ2D, hipfftExecZ2D, (P, void *, void *))

#define GPU_FFT_CONSTANTS(X) \
  X(FFT_OUT_OF_MEMORY, 2, CUFFT_ALLOC_FAILED, HIPFFT_ALLOC_FAILED) \
  X(FFT_FORWARD, -1, CUFFT_FORWARD, HIPFFT_FORWARD) \
  X(FFT_INVERSE, 1, CUFFT_INVERSE, HIPFFT_BACKWARD) \
  X(FFT_C2C, 0x29, CUFFT_C2C, HIPFFT_C2C) \
  X(FFT_R2C, 0x2a, CUFFT_R2C, HIPFFT_R2C) \
  X(FFT_C2R, 0x2c, CUFFT_C2R, HIPFFT_C2R) \
  X(FFT_Z2Z, 0x69, CUFFT_Z2Z, HIPFFT_Z2Z) \
  X(FFT_D2Z, 0x6a, CUFFT_D2Z, HIPFFT_D2Z) \
  X(FFT_Z2D, 0x6c, CUFFT_Z2D, HIPFFT_Z2D)

#define GPU_BLAS_FUNCTIONS(X) \
  X(create, cublasCreate_v2, hipblasCreate, (void **)) \
  X(destroy, cublasDestroy_v2, hipblasDestroy, (void *)) \
  X(set_stream, cublasSetStream_v2, hipblasSetStream, (void *, void *))

// T is the letter of a type.
#define GPU_BLAS_PRODUCTS(X, T) \
  X(gemv, cublas##T##gemv_v2, hipblas##T##gemv, \
    (void *, int, int, int, const void *, const void *, int, const void *, int, const void *, void *, int)) \
  X(gemm, cublas##T##gemm_v2, hipblas##T##gemm, \
    (void *, int, int, int, int, int, const void *, const void *, int, const void *, int, const void *, void *, int)) \
  X(gemm_batch, cublas##T##gemmStridedBatched, hipblas##T##gemmStridedBatched, \
    (void *, int, int, int, int, int, const void *, const void *, int, long long, const void *, int, long long, \
     const void *, void *, int, long long, int))
#define GPU_BLAS_ALL_PRODUCTS(X) \
  GPU_BLAS_PRODUCTS(X, S) GPU_BLAS_PRODUCTS(X, D) GPU_BLAS_PRODUCTS(X, C) GPU_BLAS_PRODUCTS(X, Z)

// Only recent releases of hipBLAS have this, and it manages without.
#define CUBLAS_FUNCTIONS(X) X(set_work, cublasSetWorkspace_v2, , (void *, void *, size_t))

// The vendors' numbers for these differ.
#define CUBLAS_CONSTANTS(X) X(CUBLAS_AS_IT_IS, 0, CUBLAS_OP_N, ) X(CUBLAS_TRANSPOSED, 1, CUBLAS_OP_T, )
#define HIPBLAS_CONSTANTS(X) X(HIPBLAS_AS_IT_IS, 111, , HIPBLAS_OP_N) X(HIPBLAS_TRANSPOSED, 112, , HIPBLAS_OP_T)
// clang-format on

#define CUDA_SYMBOL(name, cuda, hip, parameters) #cuda,
#define HIP_SYMBOL(name, cuda, hip, parameters) #hip,
// Where a `library` of each vendor's may be.
#define IN_CUDA_TOOLKIT \
  .variables = (const char *const[]){"CUDA_HOME", "CUDA_PATH", NULL}, .usual_root = "/usr/local/cuda"
#define IN_ROCM .variables = (const char *const[]){"ROCM_PATH", "HIP_PATH", NULL}, .usual_root = "/opt/rocm"

#endif
