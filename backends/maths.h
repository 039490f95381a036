// What the engine asks of a space's libraries for Fourier transforms and for products. Strides count elements.
#ifndef KPL_BACKENDS_MATHS_H
#define KPL_BACKENDS_MATHS_H

#include "backends/backend.h"
#include "backends/library.h"

enum { MAX_FFT_AXES = 3, FFT_ALIGNMENT = 16 };

// Its strides are positive, and each is a multiple of the next. A real array is dense.
typedef struct fft_array {
  int64_t strides[MAX_FFT_AXES], distance; // the second is from one transform to the next
  int64_t span;                            // in bytes
  bool is_dense;                           // in the order of the axes, one transform after another
} fft_array;

// Transforms with no scaling. A real inverse may overwrite its input.
typedef struct fft_problem {
  int rank, threads;
  int64_t extents[MAX_FFT_AXES], count;
  bool is_double, is_real, is_inverse, is_in_place, estimates;
  fft_array from, to;
} fft_problem;

typedef struct fft_call {
  const fft_problem *problem;
  void *plan, *from, *to, *work;
} fft_call;

typedef struct fft_library {
  library *library;
  bool spoils_real_input; // of a forward transform too
  status (*create)(device *device, const fft_problem *problem, void **plan, size_t *work_bytes, error *error);
  void (*destroy)(device *device, const fft_problem *problem, void *plan);
  status (*run)(queue *queue, const void *fft_call, error *error);
} fft_library;

typedef enum blas_type { BLAS_FLOAT, BLAS_DOUBLE, BLAS_COMPLEX64, BLAS_COMPLEX128, BLAS_TYPES } blas_type;

// Column-major. A vector has its stride as `leading`.
typedef struct blas_matrix {
  void *data;
  int leading;
  bool is_transposed;
  int64_t distance; // to the next of a batch
} blas_matrix;

// c = alpha a b + beta c, where c is m by n, and k is above 0. With vectors, `a` is stored as m by n.
typedef struct blas_call {
  void *handle;
  blas_type type;
  bool has_vectors;
  int m, n, k, count, threads;
  blas_matrix a, b, c;
  double alpha[2], beta[2]; // room for one element of any type
} blas_call;

typedef struct blas_library {
  library *library;
  // A GPU's has a handle for each queue, with so much working memory.
  size_t work_bytes;
  status (*create)(queue *queue, void *work, void **handle, error *error);
  void (*destroy)(device *device, void *handle);
  status (*run)(queue *queue, const void *blas_call, error *error);
} blas_library;

extern const fft_library fftw, cufft, hipfft;
extern const blas_library openblas, cublas, hipblas;

#endif
