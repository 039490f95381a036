// Products on a GPU, by cuBLAS or hipBLAS. Each queue has a handle of its own, which keeps its stream. cuBLAS's is also
// given working memory, so that it allocates nothing while a graph is captured.
#include "backends/gpu/gpu.h"
#include "backends/gpu/maths_functions.h"
#include "backends/maths.h"

#include <string.h>

enum { CUBLAS_CONSTANTS(DECLARE_CONSTANT) HIPBLAS_CONSTANTS(DECLARE_CONSTANT) };
enum { CUBLAS_WORK_BYTES = 32 << 20 }; // as NVIDIA advises for its largest GPUs

typedef struct blas_functions {
  GPU_BLAS_FUNCTIONS(DECLARE_FUNCTION)
  struct products {
    GPU_BLAS_PRODUCTS(DECLARE_FUNCTION, S)
  } products[BLAS_TYPES];
  CUBLAS_FUNCTIONS(DECLARE_FUNCTION)
  int ways[2]; // the library's numbers for a matrix as it is, and transposed
} blas_functions;

static library cublas_library = {
    .title = "cuBLAS",
    .files = (const char *const[]){"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", NULL},
    IN_CUDA_TOOLKIT,
    .symbols = (const char *const[]){GPU_BLAS_FUNCTIONS(CUDA_SYMBOL) GPU_BLAS_ALL_PRODUCTS(CUDA_SYMBOL)
                                         CUBLAS_FUNCTIONS(CUDA_SYMBOL) NULL},
    .functions = &(blas_functions){.ways = {CUBLAS_AS_IT_IS, CUBLAS_TRANSPOSED}},
    .package = "the CUDA toolkit's libcublas",
};

static library hipblas_library = {
    .title = "hipBLAS",
    .files = (const char *const[]){"libhipblas.so.3", "libhipblas.so.2", "libhipblas.so.1", "libhipblas.so.0", NULL},
    IN_ROCM,
    .symbols = (const char *const[]){GPU_BLAS_FUNCTIONS(HIP_SYMBOL) GPU_BLAS_ALL_PRODUCTS(HIP_SYMBOL) NULL},
    .functions = &(blas_functions){.ways = {HIPBLAS_AS_IT_IS, HIPBLAS_TRANSPOSED}},
    .package = "ROCm's hipblas",
};

static status report(const library *library, int code, const char *action, error *error) {
  return code ? FAIL(error, DEVICE_FAILED, "%s failed to %s (error %d)", library->title, action, code) : OK;
}

// To set the stream resets the working memory, so that comes second.
static status create(queue *queue, void *work, void **handle, error *error) {
  const blas_library *blas = queue->device->backend->blas;
  const blas_functions *f = blas->library->functions;
  int saved;
  TRY(gpu_enter(queue->device, &saved, error));
  int code = f->create(handle);
  if (!code) {
    code = f->set_stream(*handle, queue->stream);
    if (!code && blas->work_bytes) code = f->set_work(*handle, work, blas->work_bytes);
    if (code) f->destroy(*handle);
  }
  gpu_leave(queue->device, saved);
  return report(blas->library, code, "start", error);
}

static void destroy(device *device, void *handle) {
  const blas_functions *f = device->backend->blas->library->functions;
  int saved;
  if (gpu_enter(device, &saved, &(error){0}) != OK) return;
  f->destroy(handle);
  gpu_leave(device, saved);
}

static int multiply(const blas_functions *f, const blas_call *call) {
  const struct products *products = &f->products[call->type];
  const blas_matrix *a = &call->a, *b = &call->b, *c = &call->c;
  const int a_is = f->ways[a->is_transposed], b_is = f->ways[b->is_transposed];
  // The libraries read a complex scalar as an aligned pair, and a graph's copy of the call is not aligned so.
  _Alignas(16) double alpha[2], beta[2];
  memcpy(alpha, call->alpha, sizeof alpha);
  memcpy(beta, call->beta, sizeof beta);
  if (call->has_vectors)
    return products->gemv(call->handle, a_is, call->m, call->n, alpha, a->data, a->leading, b->data, b->leading, beta,
                          c->data, c->leading);
  if (call->count == 1)
    return products->gemm(call->handle, a_is, b_is, call->m, call->n, call->k, alpha, a->data, a->leading, b->data,
                          b->leading, beta, c->data, c->leading);
  return products->gemm_batch(call->handle, a_is, b_is, call->m, call->n, call->k, alpha, a->data, a->leading,
                              a->distance, b->data, b->leading, b->distance, beta, c->data, c->leading, c->distance,
                              call->count);
}

static status run(queue *queue, const void *call, error *error) {
  const library *library = queue->device->backend->blas->library;
  int saved;
  TRY(gpu_enter(queue->device, &saved, error));
  const int code = multiply(library->functions, call);
  gpu_leave(queue->device, saved);
  return report(library, code, "multiply", error);
}

const blas_library cublas = {&cublas_library, CUBLAS_WORK_BYTES, create, destroy, run};
const blas_library hipblas = {&hipblas_library, 0, create, destroy, run};
