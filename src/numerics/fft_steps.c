// Chooses the steps of a transform with the same bits. They depend only on the lengths of the axes; the layout and the
// batch decide only how many lines there are, and where they lie.
#include "src/numerics/fft_steps.h"

#include <assert.h>

// In the order of the passes. A length with any other prime factor goes by Bluestein's method.
static const int radices[] = {8, 4, 2, 3, 5, 7, 11, 13};

typedef struct planner {
  fft_steps *steps;
  int64_t outer, length, inner; // the lines, as the steps so far leave them
} planner;

static fft_step *add_step(planner *planner, fft_step_kind kind, int64_t to_length) {
  assert(planner->steps->count < MAX_FFT_STEPS);
  fft_step *step = &planner->steps->at[planner->steps->count++];
  *step = (fft_step){.kind = kind,
                     .outer = planner->outer,
                     .from_length = planner->length,
                     .to_length = to_length,
                     .inner = planner->inner,
                     .scale = 1};
  planner->length = to_length;
  return step;
}

// ---- One axis ----

static bool has_only_radices(int64_t n) {
  for (const int *radix = radices; radix < radices + COUNT_OF(radices); radix++)
    while (n % *radix == 0) n /= *radix;
  return n == 1;
}

// Stockham's method, which leaves the results in order.
static void add_passes(planner *planner) {
  int64_t joined = 1;
  for (const int *radix = radices; radix < radices + COUNT_OF(radices); radix++)
    for (; planner->length / joined % *radix == 0; joined *= *radix) {
      fft_step *pass = add_step(planner, PASS, planner->length);
      pass->radix = *radix;
      pass->joined = joined;
      if (joined > 1) pass->table = (fft_table){ROOTS, *radix - 1, joined, joined * *radix};
      if (*radix % 2) pass->units = (fft_table){ROOTS, 1, *radix, *radix};
    }
}

// Bluestein's method: the transform is a convolution with a chirp, which two longer transforms work out.
static void add_convolution(planner *planner) {
  const int64_t n = planner->length, padded = power_of_two_above(2 * n - 1);
  const fft_table chirp = {CHIRP, 1, padded, n};
  add_step(planner, RESIZE, padded)->table = chirp;
  add_passes(planner);

  fft_step *product = add_step(planner, RESIZE, padded);
  product->table = (fft_table){FILTER, 1, padded, n};
  product->conjugates_to = true;
  product->scale = 1 / (double)padded;
  add_passes(planner);

  fft_step *last = add_step(planner, RESIZE, n);
  last->table = chirp;
  last->conjugates_from = true;
}

static void add_complex(planner *planner) {
  if (has_only_radices(planner->length))
    add_passes(planner);
  else
    add_convolution(planner);
}

// From n real numbers to n / 2 + 1 waves.
static void add_from_real(planner *planner, int64_t n) {
  if (n % 2) {
    add_step(planner, RESIZE, n)->is_from_real = true;
    add_complex(planner);
    add_step(planner, RESIZE, n / 2 + 1);
    return;
  }
  planner->length = n / 2;
  add_complex(planner);
  fft_step *split = add_step(planner, SPLIT, n / 2 + 1);
  split->table = (fft_table){ROOTS, 1, n / 2 + 1, n};
  split->scale = 0.5;
}

// From n / 2 + 1 waves to n real numbers.
static void add_to_real(planner *planner, int64_t n) {
  if (n % 2) {
    add_step(planner, MIRROR, n);
    add_complex(planner);
    add_step(planner, RESIZE, n)->is_to_real = true;
    return;
  }
  add_step(planner, MERGE, n / 2)->table = (fft_table){ROOTS, 1, n / 2 + 1, n};
  add_complex(planner);
}

// ---- All the axes ----

// Every axis but the halved one meets the spectrum's extents, in either direction.
static planner lines_along(const kpl_fft_facts *facts, const int *slowest_first, int axis, fft_steps *steps) {
  planner lines = {steps, .outer = 1, .length = facts->spectrum_extents[axis], .inner = 1};
  int64_t *count = &lines.outer;
  for (const int *d = slowest_first; d < slowest_first + facts->rank; d++)
    if (*d == axis)
      count = &lines.inner;
    else
      *count *= facts->spectrum_extents[*d];
  return lines;
}

void plan_transform(const fft_request *request, const int *slowest_first, fft_steps *steps) {
  const kpl_fft *fft = request->fft;
  const bool is_real = fft->facts.type->kind != KPL_COMPLEX;
  const int last = fft->axis_count - 1;
  int64_t points = 1;
  steps->count = 0;
  for (int turn = 0; turn <= last; turn++) {
    const int place = request->is_inverse ? turn : last - turn, axis = fft->axes[place];
    const int64_t n = fft->facts.extents[axis];
    planner lines = lines_along(&fft->facts, slowest_first, axis, steps);
    points *= n;
    if (!is_real || place != last) {
      add_complex(&lines);
    } else if (request->is_inverse) {
      add_to_real(&lines, n);
    } else {
      lines.length = n;
      add_from_real(&lines, n);
    }
    if (turn == last && steps->count == 0) add_step(&lines, RESIZE, 1); // a transform of one point is a copy
  }
  if (!request->is_inverse) return;
  fft_step *end = &steps->at[steps->count - 1];
  steps->at[0].conjugates_from = true;
  end->conjugates_to = !is_real;
  end->scale = 1 / (double)points;
}

void plan_filter(int64_t columns, fft_steps *steps) {
  steps->count = 0;
  add_passes(&(planner){steps, .outer = 1, .length = columns, .inner = 1});
  steps->at[0].conjugates_from = true;
}
