// Products on a CPU, by OpenBLAS.
#include "backends/host/maths_functions.h"
#include "backends/maths.h"
#include "base/util.h"

enum { OPENBLAS_CONSTANTS(LIBRARY_CONSTANT) };

static struct { OPENBLAS_FUNCTIONS(LIBRARY_MEMBER) } blas;

static library openblas_library = {
    .title = "OpenBLAS",
    .files = (const char *const[]){"libopenblas.so.0", NULL},
    .symbols = (const char *const[]){OPENBLAS_FUNCTIONS(LIBRARY_SYMBOL) NULL},
    .functions = &blas,
    .package = "Debian's libopenblas-openmp-dev, or the like",
};

static void *member(const blas_call *call, const blas_matrix *matrix, int number) {
  static const int sizes[] = {[BLAS_FLOAT] = 4, [BLAS_DOUBLE] = 8, [BLAS_COMPLEX64] = 8, [BLAS_COMPLEX128] = 16};
  return (char *)matrix->data + number * matrix->distance * sizes[call->type];
}

static float as_float(const void *value) {
  float x;
  memcpy(&x, value, sizeof x);
  return x;
}

static void multiply(const blas_call *call, int number) {
  void *a = member(call, &call->a, number), *b = member(call, &call->b, number), *c = member(call, &call->c, number);
  const int a_is = call->a.is_transposed ? TRANSPOSED : AS_IT_IS, b_is = call->b.is_transposed ? TRANSPOSED : AS_IT_IS;
#define OPERANDS(alpha, beta) alpha, a, call->a.leading, b, call->b.leading, beta, c, call->c.leading
#define MULTIPLY(gemv, gemm, alpha, beta)                                                \
  (call->has_vectors ? gemv(COLUMN_MAJOR, a_is, call->m, call->n, OPERANDS(alpha, beta)) \
                     : gemm(COLUMN_MAJOR, a_is, b_is, call->m, call->n, call->k, OPERANDS(alpha, beta)))
  switch (call->type) {
  case BLAS_FLOAT: return MULTIPLY(blas.sgemv, blas.sgemm, as_float(call->alpha), as_float(call->beta));
  case BLAS_DOUBLE: return MULTIPLY(blas.dgemv, blas.dgemm, call->alpha[0], call->beta[0]);
  case BLAS_COMPLEX64: return MULTIPLY(blas.cgemv, blas.cgemm, call->alpha, call->beta);
  default: return MULTIPLY(blas.zgemv, blas.zgemm, call->alpha, call->beta);
  }
}

// The threads share out a batch that has enough for all of them, and otherwise each product.
static status run(queue *queue, const void *params, error *error) {
  (void)queue, (void)error;
  const blas_call *call = params;
  const bool shares_batch = call->threads > 1 && (call->count % call->threads == 0 || call->count > 4 * call->threads);
  const int theirs = blas.get_threads(), ours = shares_batch ? 1 : call->threads;
  if (ours != theirs) blas.set_threads(ours);
  if (shares_batch) {
#pragma omp parallel for num_threads(call->threads)
    for (int n = 0; n < call->count; n++) multiply(call, n);
  } else {
    for (int n = 0; n < call->count; n++) multiply(call, n);
  }
  if (ours != theirs) blas.set_threads(theirs);
  return OK;
}

const blas_library openblas = {.library = &openblas_library, .run = run};
