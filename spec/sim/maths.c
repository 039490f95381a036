// Stand-ins for a vendor's FFT and BLAS libraries, for small arrays. They are built into each face, under that vendor's
// names. Their work is queued on a stream like any other, and they are as unhelpful as the real ones may be: they check
// the documented limits and alignments, and ruin their working memory and whatever input they are allowed to.
#include "queue.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef SIM_HIP
#define FFT(name) hipfft##name
#define BLAS(name) hipblas##name
#define BLAS_V2(name) hipblas##name
enum { AS_IT_IS = 111, IS_HIP = true };
typedef intptr_t plan_number;
#else
#define FFT(name) cufft##name
#define BLAS(name) cublas##name
#define BLAS_V2(name) cublas##name##_v2
enum { AS_IT_IS = 0, IS_HIP = false };
typedef int plan_number;
#endif

enum { REFUSED = 7, MAX_AXES = 3, MAX_PLANS = 4096, WORK_BYTES = 1000 };

typedef double complex number;

// ---- Arrays on the device ----

typedef struct {
  char *data;
  int size; // of an element
  bool is_complex;
} array;

// NULL unless the element is aligned, and in the same live allocation as the first.
static void *locate(array array, long long index) {
  char *element = array.data + index * array.size;
  const sim_allocation *found = sim_find(array.data);
  if (!found || index < 0 || element + array.size > found->start + found->bytes || (uintptr_t)element % array.size)
    return NULL;
  sim_open_memory(found);
  return element;
}

static number read_element(array array, const void *at) {
  if (array.is_complex) return array.size == 8 ? *(const float complex *)at : *(const number *)at;
  return array.size == 4 ? *(const float *)at : *(const double *)at;
}

static bool strayed;

static number get(array array, long long index) {
  const void *at = locate(array, index);
  strayed |= !at;
  return at ? read_element(array, at) : 0;
}

static void put(array array, long long index, number x) {
  void *at = locate(array, index);
  if (!at)
    strayed = true;
  else if (array.is_complex && array.size == 8)
    *(float complex *)at = (float complex)x;
  else if (array.is_complex)
    *(number *)at = x;
  else if (array.size == 4)
    *(float *)at = (float)creal(x);
  else
    *(double *)at = creal(x);
}

static sim_status finish(void *work) {
  for (int n = 0; work && n < WORK_BYTES / 8; n++) put((array){work, 8, false}, n, NAN);
  const bool failed = strayed;
  strayed = false;
  return failed ? sim_fail(SIM_BAD_ADDRESS, "a library was given memory that is misaligned, or is not live") : SIM_OK;
}

static sim_status push(sim_stream *stream, int device, const sim_task *task, size_t bytes) {
  if (device != sim_current_device()) return sim_fail(SIM_BAD_CONTEXT, "a library is used with another device current");
  SIM_TRY(sim_stream_resolve(&stream, device));
  sim_task *copy = sim_task_new(bytes, task->run);
  memcpy(copy + 1, task + 1, bytes - sizeof *task);
  return sim_stream_push(stream, copy);
}

// ---- FFT ----

typedef struct {
  long long strides[MAX_AXES], distance;
} layout;

typedef struct {
  bool is_live, allocates;
  int device, kind;
  long long extents[MAX_AXES], count; // with ones in front, for a lower rank
  layout from, to;
  sim_stream *stream;
  void *work;
} plan;

static plan plans[MAX_PLANS];
static int plan_count;

typedef struct {
  sim_task task;
  const plan *plan;
  array from, to;
  void *work;
  int sign;
} transform_task;

static long long place(const layout *layout, const long long *extents, long long member, long long n) {
  return member * layout->distance + n / extents[2] / extents[1] * layout->strides[0] +
         n / extents[2] % extents[1] * layout->strides[1] + n % extents[2] * layout->strides[2];
}

// Along one axis of a dense array.
static void transform_axis(number *x, long long size, long long extent, long long stride, int sign) {
  number *roots = sim_zeroed(2 * extent * sizeof *roots), *line = roots + extent;
  for (long long k = 0; k < extent; k++) roots[k] = cexp(sign * 2 * M_PI * I * (double)k / (double)extent);
  for (long long first = 0; first < size; first++) {
    if (first / stride % extent) continue;
    for (long long k = 0; k < extent; k++) {
      line[k] = 0;
      for (long long j = 0; j < extent; j++) line[k] += x[first + j * stride] * roots[j * k % extent];
    }
    for (long long k = 0; k < extent; k++) x[first + k * stride] = line[k];
  }
  free(roots);
}

static sim_status run_transform(sim_task *head) {
  const transform_task *task = (transform_task *)head;
  const plan *plan = task->plan;
  if (!plan->is_live) return sim_fail(SIM_BAD_HANDLE, "a plan was destroyed before its work ran");
  const long long *n = plan->extents, size = n[0] * n[1] * n[2];
  const bool is_real = !task->from.is_complex || !task->to.is_complex;
  const long long half[] = {n[0], n[1], is_real ? n[2] / 2 + 1 : n[2]};
  const long long *in = task->from.is_complex ? half : n, *out = task->to.is_complex ? half : n;
  number *x = sim_zeroed(size * sizeof *x);
  for (long long member = 0; member < plan->count; member++) {
    for (long long k = 0; k < in[0] * in[1] * in[2]; k++) {
      x[k / in[2] * n[2] + k % in[2]] = get(task->from, place(&plan->from, in, member, k));
      if (!task->to.is_complex || (is_real && IS_HIP)) put(task->from, place(&plan->from, in, member, k), NAN);
    }
    transform_axis(x, size, n[0], n[1] * n[2], task->sign);
    transform_axis(x, size, n[1], n[2], task->sign);
    for (long long k = 0; k < size; k++)
      if (k % n[2] >= in[2]) x[k] = conj(x[k + n[2] - 2 * (k % n[2])]);
    transform_axis(x, size, n[2], 1, task->sign);
    for (long long k = 0; k < out[0] * out[1] * out[2]; k++)
      put(task->to, place(&plan->to, out, member, k), x[k / out[2] * n[2] + k % out[2]]);
  }
  free(x);
  return finish(task->work);
}

static bool lay_out(layout *layout, const plan *plan, int rank, const long long *around, long long stride,
                    long long distance, bool is_halved) {
  long long step = around ? stride : 1;
  for (int d = MAX_AXES - 1; d >= MAX_AXES - rank; d--) {
    const long long extent = d == MAX_AXES - 1 && is_halved ? plan->extents[d] / 2 + 1 : plan->extents[d];
    const long long outer = around ? around[d - MAX_AXES + rank] : extent;
    if (outer < extent || step < 1) return false;
    layout->strides[d] = step;
    step *= outer;
  }
  layout->distance = around ? distance : step;
  return layout->distance > 0;
}

SIM_EXPORT int FFT(Create)(plan_number *out) {
  if (plan_count == MAX_PLANS - 1 || sim_current_device() < 0) return REFUSED;
  *out = ++plan_count;
  plans[*out] = (plan){.is_live = true, .allocates = true, .device = sim_current_device(), .extents = {1, 1, 1}};
  return 0;
}

SIM_EXPORT int FFT(MakePlanMany64)(plan_number number, int rank, long long *extents, long long *around_from,
                                   long long from_stride, long long from_distance, long long *around_to,
                                   long long to_stride, long long to_distance, int kind, long long count,
                                   size_t *work_bytes) {
  plan *plan = &plans[number];
  if (rank < 1 || rank > MAX_AXES || count < 1 || !around_from != !around_to) return REFUSED;
  memcpy(plan->extents + MAX_AXES - rank, extents, rank * sizeof *extents);
  plan->kind = kind;
  plan->count = count;
  *work_bytes = WORK_BYTES;
  const bool fits = lay_out(&plan->from, plan, rank, around_from, from_stride, from_distance, kind % 16 == 12) &&
                    lay_out(&plan->to, plan, rank, around_to, to_stride, to_distance, kind % 16 == 10);
  return fits ? 0 : REFUSED;
}

SIM_EXPORT int FFT(Destroy)(plan_number number) { return plans[number].is_live = false; }
SIM_EXPORT int FFT(SetAutoAllocation)(plan_number number, int allocates) {
  return plans[number].allocates = allocates, 0;
}
SIM_EXPORT int FFT(SetStream)(plan_number number, sim_stream *stream) { return plans[number].stream = stream, 0; }
SIM_EXPORT int FFT(SetWorkArea)(plan_number number, void *work) { return plans[number].work = work, 0; }

// A real array must be aligned as a complex one is.
static int execute(plan_number number, int kind, array from, array to, int sign) {
  const plan *plan = &plans[number];
  const int alignment = from.size > to.size ? from.size : to.size;
  if (!plan->is_live || plan->kind != kind || (!plan->allocates && !plan->work) || abs(sign) != 1) return REFUSED;
  if (((uintptr_t)from.data | (uintptr_t)to.data) % alignment) return REFUSED;
  const transform_task task = {{.run = run_transform}, plan, from, to, plan->work, sign};
  return SIM_LOCKED(push(plan->stream, plan->device, &task.task, sizeof task));
}

#define TRANSFORMS(C2C, R2C, C2R, base, size)                                                                 \
  SIM_EXPORT int FFT(C2C)(plan_number number, void *from, void *to, int sign) {                               \
    return execute(number, (base) + 9, (array){from, 2 * (size), true}, (array){to, 2 * (size), true}, sign); \
  }                                                                                                           \
  SIM_EXPORT int FFT(R2C)(plan_number number, void *from, void *to) {                                         \
    return execute(number, (base) + 10, (array){from, size, false}, (array){to, 2 * (size), true}, -1);       \
  }                                                                                                           \
  SIM_EXPORT int FFT(C2R)(plan_number number, void *from, void *to) {                                         \
    return execute(number, (base) + 12, (array){from, 2 * (size), true}, (array){to, size, false}, 1);        \
  }
TRANSFORMS(ExecC2C, ExecR2C, ExecC2R, 0x20, 4)
TRANSFORMS(ExecZ2Z, ExecD2Z, ExecZ2D, 0x60, 8)

// ---- BLAS ----

typedef struct {
  int device;
  sim_stream *stream;
  void *work;
} handle;

typedef struct {
  array array;
  long long row_stride, column_stride, distance;
} matrix;

typedef struct {
  sim_task task;
  int m, n, k, count;
  matrix a, b, c;
  double alpha[2], beta[2];
  void *work;
} product_task;

static long long at(const matrix *matrix, int member, int row, int column) {
  return member * matrix->distance + row * matrix->row_stride + column * matrix->column_stride;
}

static sim_status run_product(sim_task *head) {
  const product_task *task = (product_task *)head;
  const number alpha = task->alpha[0] + task->alpha[1] * I, beta = task->beta[0] + task->beta[1] * I;
  for (int member = 0; member < task->count; member++)
    for (int i = 0; i < task->m; i++)
      for (int j = 0; j < task->n; j++) {
        number sum = 0;
        for (int l = 0; l < task->k; l++)
          sum += get(task->a.array, at(&task->a, member, i, l)) * get(task->b.array, at(&task->b, member, l, j));
        const long long index = at(&task->c, member, i, j);
        put(task->c.array, index, alpha * sum + (beta != 0 ? beta * get(task->c.array, index) : 0));
      }
  return finish(task->work);
}

// One that is `rows` by `columns` once it is taken the given `way`. Its size is 0 if the arguments are not allowed.
static matrix matrix_of(array array, int way, int rows, int columns, int leading, long long distance) {
  const bool is_plain = way == AS_IT_IS;
  if ((!is_plain && way != AS_IT_IS + 1) || leading < 1 || leading < (is_plain ? rows : columns)) array.size = 0;
  return (matrix){array, is_plain ? 1 : leading, is_plain ? leading : 1, distance};
}

static int multiply(const handle *handle, product_task task, const void *alpha, const void *beta) {
  const array type = task.c.array;
  if (!task.a.array.size || !task.b.array.size || !type.size || ((uintptr_t)alpha | (uintptr_t)beta) % type.size)
    return REFUSED;
  memcpy(task.alpha, &(number){read_element(type, alpha)}, sizeof task.alpha);
  memcpy(task.beta, &(number){read_element(type, beta)}, sizeof task.beta);
  task.task.run = run_product;
  task.work = handle->work;
  return SIM_LOCKED(push(handle->stream, handle->device, &task.task, sizeof task));
}

SIM_EXPORT int BLAS_V2(Create)(handle **out) {
  if (sim_current_device() < 0) return REFUSED;
  *out = sim_zeroed(sizeof **out);
  (*out)->device = sim_current_device();
  return 0;
}

SIM_EXPORT int BLAS_V2(Destroy)(handle *handle) { return free(handle), 0; }
SIM_EXPORT int BLAS_V2(SetStream)(handle *handle, sim_stream *stream) {
  return handle->stream = stream, handle->work = NULL, 0;
}
SIM_EXPORT int BLAS_V2(SetWorkspace)(handle *handle, void *work, size_t bytes) {
  handle->work = work;
  return bytes < WORK_BYTES ? REFUSED : 0;
}

#define PRODUCTS(gemv, gemm, gemm_batch, ...)                                                                         \
  SIM_EXPORT int BLAS(gemm_batch)(handle * handle, int a_is, int b_is, int m, int n, int k, const void *alpha,        \
                                  void *a, int lda, long long a_step, void *b, int ldb, long long b_step,             \
                                  const void *beta, void *c, int ldc, long long c_step, int count) {                  \
    const product_task task = {.m = m,                                                                                \
                               .n = n,                                                                                \
                               .k = k,                                                                                \
                               .count = count,                                                                        \
                               .a = matrix_of((array){a, __VA_ARGS__}, a_is, m, k, lda, a_step),                      \
                               .b = matrix_of((array){b, __VA_ARGS__}, b_is, k, n, ldb, b_step),                      \
                               .c = matrix_of((array){c, __VA_ARGS__}, AS_IT_IS, m, n, ldc, c_step)};                 \
    return multiply(handle, task, alpha, beta);                                                                       \
  }                                                                                                                   \
  SIM_EXPORT int BLAS_V2(gemm)(handle * handle, int a_is, int b_is, int m, int n, int k, const void *alpha, void *a,  \
                               int lda, void *b, int ldb, const void *beta, void *c, int ldc) {                       \
    return BLAS(gemm_batch)(handle, a_is, b_is, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);            \
  }                                                                                                                   \
  SIM_EXPORT int BLAS_V2(gemv)(handle * handle, int a_is, int m, int n, const void *alpha, void *a, int lda, void *x, \
                               int x_step, const void *beta, void *y, int y_step) {                                   \
    const int rows = a_is == AS_IT_IS ? m : n, columns = m + n - rows;                                                \
    const product_task task = {.m = rows,                                                                             \
                               .n = 1,                                                                                \
                               .k = columns,                                                                          \
                               .count = 1,                                                                            \
                               .a = matrix_of((array){a, __VA_ARGS__}, a_is, rows, columns, lda, 0),                  \
                               .b = matrix_of((array){x, __VA_ARGS__}, AS_IT_IS + 1, columns, 1, x_step, 0),          \
                               .c = matrix_of((array){y, __VA_ARGS__}, AS_IT_IS + 1, rows, 1, y_step, 0)};            \
    return multiply(handle, task, alpha, beta);                                                                       \
  }
PRODUCTS(Sgemv, Sgemm, SgemmStridedBatched, 4, false)
PRODUCTS(Dgemv, Dgemm, DgemmStridedBatched, 8, false)
PRODUCTS(Cgemv, Cgemm, CgemmStridedBatched, 8, true)
PRODUCTS(Zgemv, Zgemm, ZgemmStridedBatched, 16, true)
