// Joins the partial results of a reduction. Each is a result, whose exact sums are 0, and then a long sum for each of
// those, numbered as in jit/passes/exact_sums.c.
#include "src/check/digests.h"
#include "src/data/memory.h"
#include "src/data/type.h"
#include "src/launch/reducer.h"
#include "src/launch/result.h"

#include "jit/kernels/builtins/long_sums.h" // which needs <stdint.h> first

static size_t offset_of_sums(const kpl_type *type) { return round_up((int64_t)type->size, _Alignof(kpl_long_sum)); }

size_t kpl_partial_size(const kpl_reducer *reducer) {
  return reducer ? offset_of_sums(reducer->type) + reducer->exact_sums * sizeof(kpl_long_sum) : sizeof(double);
}

// The reducer stands `count` times in the whole, and `sums` is the first sum of the one whose result this is.
static void round_sums(const kpl_reducer *reducer, const kpl_long_sum *sums, int64_t count, char *result) {
  const kpl_reducer *const *members = (const kpl_reducer *const *)reducer->members;
  const kpl_type *type = reducer->type;
  if (!reducer->exact_sums) return;
  if (reducer->kind == REDUCER_BUILT_IN) return kpl_round_long_sum(sums, result, (int)type->size);
  for (int n = 0; n < type->count; n++) {
    if (reducer->kind == REDUCER_ARRAY) {
      round_sums(members[0], sums + n * count, count * type->count, result + n * type->element->size);
    } else {
      round_sums(members[n], sums, count, result + type->fields[n].offset);
      sums += count * members[n]->exact_sums;
    }
  }
}

static status deliver(kpl_engine *engine, const kpl_launch *launch, const kpl_type *type, void *result) {
  if (launch->result) memmove(launch->result, result, type->size);
  if (!launch->into_count) return OK;
  kpl_view *whole;
  TRY(view_of_buffer(engine, result, type, 0, NULL, &whole));
  status delivered = OK;
  for (int n = 0; n < launch->into_count && delivered == OK; n++) {
    delivered = deliver_part(engine, NULL, whole->allocation, type, &launch->into[n]);
    if (delivered == OK) delivered = kpl_view_wait(engine, launch->into[n].view);
  }
  kpl_release(whole);
  return delivered == OK && engine->settings.digests ? digest_joined_results(engine, launch) : delivered;
}

kpl_status kpl_join_partials(kpl_engine *engine, const kpl_launch *given, void *partials, int count) {
  kpl_launch launch;
  TRY(options_read(engine, given, &launch, sizeof launch));
  TRY(engine_forbid_recording(engine, "join results"));
  if (!partials || count < 1) return REFUSE(engine, "there must be at least one partial result to join");
  const kpl_reducer *reducer = launch.reducer;
  if (!reducer) TRY(kpl_reducer_get(engine, "sum", TYPE_DOUBLE, &reducer));
  TRY(check_into(engine, &launch, reducer->type));

  const size_t offset = offset_of_sums(reducer->type);
  kpl_long_sum *sums = (kpl_long_sum *)((char *)partials + offset);
  for (int n = 1; n < count; n++) {
    const char *other = (const char *)partials + n * kpl_partial_size(reducer);
    TRY(reducer_join(engine, reducer, partials, other, 1));
    for (int64_t k = 0; k < reducer->exact_sums; k++)
      kpl_join_long_sums(&sums[k], (const kpl_long_sum *)(other + offset) + k);
  }
  round_sums(reducer, sums, 1, partials);
  return deliver(engine, &launch, reducer->type, partials);
}
