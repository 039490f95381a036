// Products of matrices and vectors. BLAS takes a matrix with a stride of 1 along either dimension, and writes only by
// columns. So a result that runs along its rows is found as its transpose, which is the product of the operands'
// transposes in the other order.
#include "src/check/unwritten.h"
#include "src/data/copy.h"
#include "src/data/type.h"
#include "src/numerics/call.h"

#include <stdlib.h>

typedef struct factors {
  const void *alpha, *beta;
} factors;

// ---- Layouts ----

// Whether BLAS can take the view as it is, and how. The stride of a dimension of one element says nothing.
static bool describe_matrix(const kpl_view_facts *shape, blas_matrix *matrix) {
  const int rank = shape->rank;
  *matrix = (blas_matrix){.distance = rank == 3 && shape->extents[0] > 1 ? shape->strides[0] : 0};
  int64_t leading = shape->extents[0] > 1 ? shape->strides[0] : 1, least = 1;
  if (rank > 1) {
    const int64_t *extents = &shape->extents[rank - 2], *strides = &shape->strides[rank - 2];
    matrix->is_transposed = extents[0] > 1 && strides[0] != 1;
    const int along = matrix->is_transposed, across = !along;
    if (extents[along] > 1 && strides[along] != 1) return false;
    least = extents[along];
    leading = extents[across] > 1 ? strides[across] : least;
  }
  matrix->leading = (int)leading;
  return leading >= least && leading <= INT32_MAX && matrix->distance >= 0;
}

static void lay_out(operand *operand, bool must_stage, blas_matrix *matrix) {
  const bool is_aligned = (uintptr_t)operand->shape.data % operand->shape.type->size == 0;
  if (!must_stage && is_aligned && describe_matrix(&operand->shape, matrix)) return;
  stage_operand(operand, (const int[]){0, 1, 2});
  describe_matrix(&operand->shape, matrix);
}

static void transpose_product(blas_call *params) {
  const blas_call old = *params;
  params->m = old.n;
  params->n = old.m;
  params->a = old.b;
  params->b = old.a;
  params->a.is_transposed = !old.b.is_transposed;
  params->b.is_transposed = !old.a.is_transposed;
  params->c.is_transposed = false;
}

// ---- A GPU's handle ----

typedef struct handle {
  device *device;
  void *theirs;
} handle;

static void destroy_handle(void *owner) {
  handle *held = owner;
  held->device->backend->blas->destroy(held->device, held->theirs);
  free(held);
}

static status find_handle(kpl_space *space, void **theirs) {
  kpl_engine *engine = space->object.engine;
  const blas_library *blas = space->backend->blas;
  if (!space->blas) TRY(library_open(blas->library, &engine->error));
  if (!blas->create) return OK;
  char *work = NULL;
  if (blas->work_bytes) TRY(space_workspace(space, WORK_BLAS, blas->work_bytes, &work));
  if (!space->blas) {
    handle *made = malloc(sizeof *made);
    if (!made) return NO_MEMORY_IN(engine);
    made->device = space->device;
    const status result = blas->create(space->queue, work, &made->theirs, &engine->error);
    if (result != OK) {
      free(made);
      return result;
    }
    TRY(resource_create(space, destroy_handle, made, &space->blas));
  }
  *theirs = ((const handle *)space->blas->owner)->theirs;
  return OK;
}

// ---- Multiplying ----

static bool is_zero(const kpl_type *type, const void *value) {
  if (type->kind != KPL_COMPLEX) return format_of(type)->to_double(value) == 0;
  return is_zero(type->fields[0].type, value) &&
         is_zero(type->fields[1].type, (const char *)value + type->fields[1].offset);
}

static status multiply(maths_call *call, void *data) {
  const factors *factors = data;
  operand *c = &call->operands[0], *a = &call->operands[1], *b = &call->operands[2];
  const kpl_type *type = c->shape.type;
  const int rank = c->shape.rank;
  const bool is_complex = type->kind == KPL_COMPLEX, is_double = type->size == (is_complex ? 16 : 8);
  blas_call params = {.type = (is_complex ? BLAS_COMPLEX64 : BLAS_FLOAT) + is_double,
                      .has_vectors = rank == 1,
                      .m = (int)a->shape.extents[a->shape.rank - 2],
                      .k = (int)a->shape.extents[a->shape.rank - 1],
                      .count = rank == 3 ? (int)c->shape.extents[0] : 1,
                      .threads = (int)call->space->facts.concurrency};
  params.n = params.has_vectors ? params.k : (int)c->shape.extents[rank - 1];
  format_of(type)->from_double(1, params.alpha);
  if (factors->alpha) memcpy(params.alpha, factors->alpha, type->size);
  const bool adds = factors->beta && !is_zero(type, factors->beta);
  if (adds) memcpy(params.beta, factors->beta, type->size);
  if (adds) TRY(check_written(call->space, c->given));
  if (params.k == 0)
    return adds ? copy_scaled(call, c->given, c->given, type, params.beta)
                : view_fill(call->engine, call->space, c->given, params.beta);

  const bool clashes = views_overlap(c->given, a->given) || views_overlap(c->given, b->given);
  lay_out(c, clashes || !has_distinct_elements(&c->shape), &params.c);
  lay_out(a, false, &params.a);
  lay_out(b, false, &params.b);
  TRY(find_handle(call->space, &params.handle));
  TRY(make_stand_ins(call, 0, NULL));
  for (const operand *input = adds ? c : a; input <= b; input++)
    if (input->is_staged) TRY(view_copy(call->engine, call->space, input->stand_in, input->given));
  params.a.data = a->shape.data;
  params.b.data = b->shape.data;
  params.c.data = c->shape.data;
  if (params.c.is_transposed) transpose_product(&params);
  if (params.has_vectors && params.a.is_transposed) {
    params.n = params.m;
    params.m = params.k;
  }
  TRY(submit_to_library(call, call->space->blas, call->space->backend->blas->run, &params, sizeof params));
  return c->is_staged ? view_copy(call->engine, call->space, c->given, c->stand_in) : OK;
}

static status check_operands(kpl_engine *engine, kpl_view *const views[MAX_OPERANDS]) {
  for (int n = 0; n < MAX_OPERANDS; n++) {
    TRY(check_maths_type(engine, views[n]));
    const kpl_view_facts *facts = &views[n]->facts, *first = &views[0]->facts;
    if (facts->type != first->type)
      return REFUSE(engine, "the types differ: view '%s' holds %s, and view '%s' holds %s", first->label,
                    first->type->name, facts->label, facts->type->name);
    for (int d = 0; d < facts->rank; d++)
      if (facts->extents[d] > INT32_MAX)
        return REFUSE(engine, "view '%s' has an extent over BLAS's limit of %d", facts->label, INT32_MAX);
  }
  return OK;
}

static status refuse_shapes(kpl_engine *engine, const char *rule, kpl_view *const views[MAX_OPERANDS]) {
  const kpl_view_facts *c = &views[0]->facts, *a = &views[1]->facts, *b = &views[2]->facts;
  return REFUSE(engine, "the shapes must be %s, but view '%s' is %s, view '%s' is %s and view '%s' is %s", rule,
                c->label, phrase_of_list(c->extents, c->rank).text, a->label, phrase_of_list(a->extents, a->rank).text,
                b->label, phrase_of_list(b->extents, b->rank).text);
}

// One matrix may serve a whole batch.
static bool is_matrix_of(const kpl_view_facts *result, const kpl_view_facts *shape, int64_t rows, int64_t columns) {
  if (shape->rank != 2 && (shape->rank != result->rank || shape->extents[0] != result->extents[0])) return false;
  return shape->extents[shape->rank - 2] == rows && shape->extents[shape->rank - 1] == columns;
}

static bool shapes_multiply(const kpl_view_facts *c, const kpl_view_facts *a, const kpl_view_facts *b) {
  if ((c->rank != 2 && c->rank != 3) || a->rank == 0) return false;
  const int64_t m = c->extents[c->rank - 2], n = c->extents[c->rank - 1], k = a->extents[a->rank - 1];
  return is_matrix_of(c, a, m, k) && is_matrix_of(c, b, k, n);
}

kpl_status kpl_gemm(kpl_engine *engine, kpl_space *space, kpl_view *c, kpl_view *a, kpl_view *b, const void *alpha,
                    const void *beta) {
  kpl_view *const views[] = {c, a, b};
  TRY(check_operands(engine, views));
  if (!shapes_multiply(&c->facts, &a->facts, &b->facts))
    return refuse_shapes(engine, "{m, n}, {m, k} and {k, n}, perhaps after a batch's extent", views);
  maths_call call = {engine, space, "kpl.blas.gemm", {{.given = c}, {.given = a}, {.given = b}}, .count = MAX_OPERANDS};
  return run_call(&call, multiply, &(factors){alpha, beta});
}

kpl_status kpl_gemv(kpl_engine *engine, kpl_space *space, kpl_view *y, kpl_view *a, kpl_view *x, const void *alpha,
                    const void *beta) {
  kpl_view *const views[] = {y, a, x};
  TRY(check_operands(engine, views));
  if (y->facts.rank != 1 || x->facts.rank != 1 || a->facts.rank != 2 || a->facts.extents[0] != y->facts.size ||
      a->facts.extents[1] != x->facts.size)
    return refuse_shapes(engine, "{m}, {m, n} and {n}", views);
  maths_call call = {engine, space, "kpl.blas.gemv", {{.given = y}, {.given = a}, {.given = x}}, .count = MAX_OPERANDS};
  return run_call(&call, multiply, &(factors){alpha, beta});
}
