// Fourier transforms on a CPU, by FFTW. It has a library for each precision.
#include "backends/host/maths_functions.h"
#include "backends/maths.h"
#include "base/util.h"

#include <pthread.h>
#include <stdlib.h>

enum { FFTW_CONSTANTS(LIBRARY_CONSTANT) };

// By whether they are for doubles.
static struct fftw_functions { FFTW_FUNCTIONS(LIBRARY_MEMBER, fftw_) } functions[2];

static library libraries[2] = {
    {.title = "FFTW for floats",
     .files = (const char *const[]){"libfftw3f_omp.so.3", "libfftw3f_threads.so.3", NULL},
     .symbols = (const char *const[]){FFTW_FUNCTIONS(LIBRARY_SYMBOL, fftwf_) NULL},
     .functions = &functions[0],
     .package = "Debian's libfftw3-dev, or the like"},
    {.title = "FFTW",
     .files = (const char *const[]){"libfftw3_omp.so.3", "libfftw3_threads.so.3", NULL},
     .symbols = (const char *const[]){FFTW_FUNCTIONS(LIBRARY_SYMBOL, fftw_) NULL},
     .functions = &functions[1],
     .package = "Debian's libfftw3-dev, or the like"},
};

// Only one thread at a time may make or destroy plans.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *make_plan(const fft_problem *problem, void *from, void *to) {
  const struct fftw_functions *f = &functions[problem->is_double];
  const int rank = problem->rank;
  const unsigned flags = problem->estimates ? PLAN_BY_GUESS : PLAN_BY_TIMING;
  fft_dimension axes[MAX_FFT_AXES], batch = {problem->count, problem->from.distance, problem->to.distance};
  for (int n = 0; n < rank; n++)
    axes[n] = (fft_dimension){problem->extents[n], problem->from.strides[n], problem->to.strides[n]};
  f->start_threads();
  f->set_threads(problem->threads);
  if (!problem->is_real)
    return f->plan_complex(rank, axes, 1, &batch, from, to, problem->is_inverse ? SIGN_INVERSE : SIGN_FORWARD, flags);
  return (problem->is_inverse ? f->plan_to_real : f->plan_from_real)(rank, axes, 1, &batch, from, to, flags);
}

// Timing overwrites the arrays, so it is given others.
static status create(device *device, const fft_problem *problem, void **plan, size_t *work_bytes, error *error) {
  (void)device;
  enum { LINE = 64 };
  TRY(library_open(&libraries[problem->is_double], error));
  const int64_t gap = problem->is_in_place ? 0 : round_up(problem->from.span, LINE);
  char *arrays = aligned_alloc(LINE, gap + round_up(problem->to.span, LINE));
  if (!arrays) return OUT_OF_MEMORY(error);
  pthread_mutex_lock(&lock);
  *plan = make_plan(problem, arrays, arrays + gap);
  pthread_mutex_unlock(&lock);
  free(arrays);
  *work_bytes = 0;
  return *plan ? OK : FAIL(error, UNAVAILABLE, "FFTW has no plan for this transform");
}

static void destroy(device *device, const fft_problem *problem, void *plan) {
  (void)device;
  pthread_mutex_lock(&lock);
  functions[problem->is_double].destroy(plan);
  pthread_mutex_unlock(&lock);
}

static status run(queue *queue, const void *params, error *error) {
  (void)queue, (void)error;
  const fft_call *call = params;
  const struct fftw_functions *f = &functions[call->problem->is_double];
  if (!call->problem->is_real)
    f->run_complex(call->plan, call->from, call->to);
  else
    (call->problem->is_inverse ? f->run_to_real : f->run_from_real)(call->plan, call->from, call->to);
  return OK;
}

const fft_library fftw = {.library = &libraries[1], .create = create, .destroy = destroy, .run = run};
