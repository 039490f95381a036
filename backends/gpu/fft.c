// Fourier transforms on a GPU, by cuFFT or hipFFT. A plan is given its stream and its working memory for each call, so
// it can serve any instance, and allocates nothing while a graph is captured.
#include "backends/gpu/gpu.h"
#include "backends/gpu/maths_functions.h"
#include "backends/maths.h"

enum { GPU_FFT_CONSTANTS(DECLARE_CONSTANT) };

// cuFFT's int travels in the low half of a pointer: in a register, or in memory on a little-endian machine.
typedef void *plan_handle;
typedef struct fft_functions {
  GPU_FFT_FUNCTIONS(DECLARE_FUNCTION, plan_handle)
} fft_functions;

static library cufft_library = {
    .title = "cuFFT",
    .files = (const char *const[]){"libcufft.so.12", "libcufft.so.11", "libcufft.so.10", NULL},
    IN_CUDA_TOOLKIT,
    .symbols = (const char *const[]){GPU_FFT_FUNCTIONS(CUDA_SYMBOL, ) NULL},
    .functions = &(fft_functions){0},
    .package = "the CUDA toolkit's libcufft",
};

static library hipfft_library = {
    .title = "hipFFT",
    .files = (const char *const[]){"libhipfft.so.0", "libhipfft.so", NULL},
    IN_ROCM,
    .symbols = (const char *const[]){GPU_FFT_FUNCTIONS(HIP_SYMBOL, ) NULL},
    .functions = &(fft_functions){0},
    .package = "ROCm's hipfft",
};

static status report(const library *library, int code, const char *action, error *error) {
  if (!code) return OK;
  return FAIL(error, code == FFT_OUT_OF_MEMORY ? NO_MEMORY : DEVICE_FAILED, "%s failed to %s (error %d)",
              library->title, action, code);
}

static int kind_of(const fft_problem *problem) {
  if (!problem->is_real) return problem->is_double ? FFT_Z2Z : FFT_C2C;
  if (problem->is_inverse) return problem->is_double ? FFT_Z2D : FFT_C2R;
  return problem->is_double ? FFT_D2Z : FFT_R2C;
}

// The libraries take strides as the extents of a larger array. Dense arrays are given none, for their best methods.
static int make_plan(const fft_functions *f, const fft_problem *problem, void *plan, size_t *work_bytes) {
  const fft_array *from = &problem->from, *to = &problem->to;
  const int last = problem->rank - 1;
  long long extents[MAX_FFT_AXES], around_from[MAX_FFT_AXES], around_to[MAX_FFT_AXES];
  for (int n = 0; n <= last; n++) {
    extents[n] = problem->extents[n];
    around_from[n] = n ? from->strides[n - 1] / from->strides[n] : extents[n];
    around_to[n] = n ? to->strides[n - 1] / to->strides[n] : extents[n];
  }
  if (problem->is_real && last == 0) *(problem->is_inverse ? around_from : around_to) = extents[0] / 2 + 1;
  const bool is_dense = from->is_dense && to->is_dense;
  const int code = f->set_allocating(plan, false);
  if (code) return code;
  return f->make(plan, problem->rank, extents, is_dense ? NULL : around_from, from->strides[last], from->distance,
                 is_dense ? NULL : around_to, to->strides[last], to->distance, kind_of(problem), problem->count,
                 work_bytes);
}

static status create(device *device, const fft_problem *problem, void **plan, size_t *work_bytes, error *error) {
  library *library = device->backend->fft->library;
  const fft_functions *f = library->functions;
  int saved;
  TRY(library_open(library, error));
  TRY(gpu_enter(device, &saved, error));
  *plan = NULL;
  int code = f->create(plan);
  if (!code) {
    code = make_plan(f, problem, *plan, work_bytes);
    if (code) f->destroy(*plan);
  }
  gpu_leave(device, saved);
  return report(library, code, "make a plan", error);
}

static void destroy(device *device, const fft_problem *problem, void *plan) {
  (void)problem;
  const fft_functions *f = device->backend->fft->library->functions;
  int saved;
  if (gpu_enter(device, &saved, &(error){0}) != OK) return;
  f->destroy(plan);
  gpu_leave(device, saved);
}

static int transform(const fft_functions *f, const fft_call *call) {
  const int direction = call->problem->is_inverse ? FFT_INVERSE : FFT_FORWARD;
  switch (kind_of(call->problem)) {
  case FFT_C2C: return f->c2c(call->plan, call->from, call->to, direction);
  case FFT_Z2Z: return f->z2z(call->plan, call->from, call->to, direction);
  case FFT_R2C: return f->r2c(call->plan, call->from, call->to);
  case FFT_D2Z: return f->d2z(call->plan, call->from, call->to);
  case FFT_C2R: return f->c2r(call->plan, call->from, call->to);
  default: return f->z2d(call->plan, call->from, call->to);
  }
}

static status run(queue *queue, const void *params, error *error) {
  const fft_call *call = params;
  const library *library = queue->device->backend->fft->library;
  const fft_functions *f = library->functions;
  int saved;
  TRY(gpu_enter(queue->device, &saved, error));
  int code = f->set_stream(call->plan, queue->stream);
  if (!code && call->work) code = f->set_work(call->plan, call->work);
  if (!code) code = transform(f, call);
  gpu_leave(queue->device, saved);
  return report(library, code, "transform", error);
}

const fft_library cufft = {.library = &cufft_library, .create = create, .destroy = destroy, .run = run};
const fft_library hipfft = {
    .library = &hipfft_library, .spoils_real_input = true, .create = create, .destroy = destroy, .run = run};
