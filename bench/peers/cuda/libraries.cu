// cuBLAS and cuFFT, called directly.
#include "support.cuh"

#include <cublas_v2.h>
#include <cufft.h>

constexpr const char *blas_name = "cuBLAS", *fft_name = "cuFFT";

#include "../rows/libraries.hpp"

namespace {

double time_gemm(const Doubles &c, const Doubles &a, const Doubles &b, int side) {
  cublasHandle_t handle;
  require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cuBLAS did not start");
  const double one = 1, zero = 0;
  const double seconds = median_time([&] {
    cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b.data(), side, a.data(), side, &zero,
                c.data(), side);
  });
  cublasDestroy(handle);
  return seconds;
}

template <class Fill>
double time_fft(const Doubles &spectrum, const Doubles &signal, int side, bool is_real, Fill fill) {
  cufftHandle plan;
  require(cufftPlan2d(&plan, side, side, is_real ? CUFFT_D2Z : CUFFT_Z2Z) == CUFFT_SUCCESS, "cuFFT made no plan");
  fill();
  const double seconds = median_time([&] {
    if (is_real)
      cufftExecD2Z(plan, signal.data(), pairs(spectrum));
    else
      cufftExecZ2Z(plan, pairs(signal), pairs(spectrum), CUFFT_FORWARD);
  });
  cufftDestroy(plan);
  return seconds;
}

} // namespace
