// Fourier transforms by the space's own library. Its plans depend on strides, so each is made when a pair of views
// first needs it, and is kept.
//
// A library takes up to three axes, whose strides nest, and one more stride from a transform to the next.
#include "base/tunables.h"
#include "src/data/type.h"
#include "src/numerics/fft.h"

#include <stdlib.h>

typedef struct library_plan {
  device *device;
  fft_problem problem;
  void *plan;
  size_t work_bytes;
} library_plan;

// ---- Layouts ----

// The dimensions as the library takes them: those of the batch, and then `axis_count` axes.
typedef struct ordering {
  int dimensions[MAX_RANK], rank, axis_count;
} ordering;

// Each kind goes from the signal's longest stride to its shortest, but a real signal's halved axis is last. An axis of
// one point changes nothing, and so joins the batch.
static ordering order_dimensions(const kpl_fft *fft, const kpl_view_facts *signal) {
  int slowest_first[MAX_RANK], axes[MAX_FFT_AXES];
  ordering order = {0};
  const int last = fft->axes[fft->axis_count - 1];
  const bool is_real = signal->type->kind != KPL_COMPLEX;
  shape_order(signal, slowest_first);
  for (int n = 0; n < signal->rank; n++) {
    const int d = slowest_first[n];
    if (is_real && d == last) continue;
    if (fft_has_axis(fft, d) && (signal->extents[d] > 1 || d == last))
      axes[order.axis_count++] = d;
    else
      order.dimensions[order.rank++] = d;
  }
  if (is_real) axes[order.axis_count++] = last;
  for (int n = 0; n < order.axis_count; n++) order.dimensions[order.rank++] = axes[n];
  return order;
}

// Whether the library can take these strides, and how.
static bool describe_array(const kpl_view_facts *shape, const ordering *order, fft_array *array) {
  const int first_axis = order->rank - order->axis_count;
  int64_t dense = 1, count = 1, span = 1;
  array->is_dense = true;
  for (int n = order->rank - 1, inner = -1; n >= 0; n--) {
    const int d = order->dimensions[n];
    const int64_t extent = shape->extents[d], stride = shape->strides[d];
    if (n < first_axis && extent == 1) continue;
    if (stride < 1) return false;
    if (n >= first_axis) {
      if (inner >= 0 && (stride % shape->strides[inner] || stride < shape->strides[inner] * shape->extents[inner]))
        return false;
      array->strides[n - first_axis] = stride;
      array->distance = stride * extent;
      inner = d;
    } else {
      if (count > 1 && stride != array->distance * count) return false;
      if (count == 1) array->distance = stride;
      count *= extent;
    }
    array->is_dense &= stride == dense;
    dense *= extent;
    span += stride * (extent - 1);
  }
  array->span = span * (int64_t)shape->type->size;
  return has_distinct_elements(shape) && (array->is_dense || shape->type->kind == KPL_COMPLEX);
}

static void lay_out(operand *operand, const ordering *order, bool must_stage, fft_array *array) {
  const bool is_aligned = (uintptr_t)operand->shape.data % FFT_ALIGNMENT == 0;
  if (!must_stage && is_aligned && describe_array(&operand->shape, order, array)) return;
  stage_operand(operand, order->dimensions);
  describe_array(&operand->shape, order, array);
}

// ---- Transforming ----

static void destroy_plan(void *owner) {
  library_plan *plan = owner;
  plan->device->backend->fft->destroy(plan->device, &plan->problem, plan->plan);
  free(plan);
}

// `wanted` has zeros in its padding.
static status find_plan(kpl_fft *fft, kpl_space *space, const library_plan *wanted, allocation **resource) {
  kpl_engine *engine = fft->object.engine;
  const digest key = digest_of(wanted, sizeof *wanted);
  *resource = table_find(&fft->kept, key);
  if (*resource) return OK;
  library_plan *made = malloc(sizeof *made);
  if (!made) return NO_MEMORY_IN(engine);
  *made = *wanted;
  const status result =
      space->backend->fft->create(space->device, &made->problem, &made->plan, &made->work_bytes, &engine->error);
  if (result != OK) {
    free(made);
    return result;
  }
  TRY(resource_create(space, destroy_plan, made, resource));
  if (table_insert(&fft->kept, key, *resource)) return OK;
  kpl_release(*resource);
  return NO_MEMORY_IN(engine);
}

// Returns the number of points in one transform.
static int64_t pose_problem(maths_call *call, const fft_request *request, fft_problem *problem) {
  operand *to = &call->operands[0], *from = &call->operands[1];
  const kpl_view_facts *signal = &(request->is_inverse ? to : from)->given->facts;
  const ordering order = order_dimensions(request->fft, signal);
  int64_t points = 1;
  problem->rank = order.axis_count;
  for (int n = 0; n < problem->rank; n++) {
    problem->extents[n] = signal->extents[order.dimensions[order.rank - problem->rank + n]];
    points *= problem->extents[n];
  }
  problem->count = signal->size / points;
  problem->threads = (int)clamp64(signal->size / FFT_POINTS_A_THREAD, 1, call->space->facts.concurrency);
  problem->is_double = request->fft->facts.spectrum_type->size == 2 * sizeof(double);
  problem->is_real = signal->type->kind != KPL_COMPLEX;
  problem->is_inverse = request->is_inverse;
  problem->estimates = request->fft->estimates;

  lay_out(to, &order, false, &problem->to);
  problem->is_in_place = !to->is_staged && kpl_view_same(to->given, from->given);
  const bool clashes = !to->is_staged && !problem->is_in_place && views_overlap(to->given, from->given);
  const bool is_spoiled = problem->is_real && (problem->is_inverse || call->space->backend->fft->spoils_real_input);
  lay_out(from, &order, clashes || is_spoiled, &problem->from);
  return points;
}

status transform_by_library(maths_call *call, void *data) {
  const fft_request *request = data;
  operand *to = &call->operands[0], *from = &call->operands[1];
  library_plan wanted;
  memset(&wanted, 0, sizeof wanted);
  wanted.device = call->space->device;
  const int64_t points = pose_problem(call, request, &wanted.problem);
  allocation *resource;
  TRY(find_plan(request->fft, call->space, &wanted, &resource));
  const library_plan *plan = resource->owner;
  fft_call params = {.problem = &plan->problem, .plan = plan->plan};
  TRY(make_stand_ins(call, plan->work_bytes, &params.work));
  params.from = from->shape.data;
  params.to = to->shape.data;

  // An inverse's scaling rides on a copy, if there is one.
  const kpl_type *real = type_number(KPL_FLOATING, request->fft->facts.spectrum_type->size / 2);
  double room;
  format_of(real)->from_double(1 / (double)points, &room);
  const void *scale = request->is_inverse ? &room : NULL;
  if (from->is_staged) {
    TRY(copy_scaled(call, from->stand_in, from->given, real, scale));
    scale = NULL;
  }
  TRY(submit_to_library(call, resource, call->space->backend->fft->run, &params, sizeof params));
  return to->is_staged || scale ? copy_scaled(call, to->given, to->is_staged ? to->stand_in : to->given, real, scale)
                                : OK;
}
