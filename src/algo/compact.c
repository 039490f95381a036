// The algorithms that keep some elements, in order: all are launches of one kernel, which reads its input once.
//
// A team takes a tile, and gathers the elements that it keeps in scratch memory. It publishes their count in `states`,
// adds up the counts of the tiles before it, and so learns where its elements go.
#include "base/tunables.h"
#include "src/algo/job.h"
#include "src/algo/methods.h"
#include "src/data/copy.h"

// A GPU's tile takes `items` elements a thread, which it loads `batch` at a time.
static status compact(job *job, kpl_view *output, bool negated, int64_t room, int64_t *count) {
  const kpl_type *type = element_of(job->views[0]);
  const int64_t size = (int64_t)type->size;
  const bool on_gpu = job->space->facts.is_gpu, on_chip = !on_gpu || size <= COMPACT_GPU_BYTES_EACH;
  const int64_t threads = !on_gpu ? 1 : on_chip ? COMPACT_GPU_THREADS : 32;
  const int64_t items =
      power_of_two_below(on_gpu ? COMPACT_GPU_BYTES_EACH / max64(size, 4) : COMPACT_HOST_TILE_BYTES / size);
  const int64_t tiles = max64(1, divide_up(job->n, threads * items));
  kpl_view *states;
  TRY(job_temporary(job, type_number(KPL_UNSIGNED, 8), tiles + 1, &states));
  TRY(job_clear(job, states));
  TRY(job_launch(job, &(launch_request){
                          .body = kernel_file(on_gpu ? "bodies/compact_gpu.h" : "bodies/compact_host.h"),
                          .pieces = {job->algorithm->code},
                          .resident = COMPACT_GPU_RESIDENT,
                          .args = {ARG_VIEW("kpl_a", job->views[0]),
                                   ARG_VIEW("kpl_b", output),
                                   ARG_VIEW("kpl_states", states),
                                   ARG_CONSTANT("kpl_negated", negated),
                                   ARG_INT("kpl_room", room),
                                   ARG_CONSTANT("kpl_items", items),
                                   ARG_CONSTANT("kpl_batch", max64(1, items / COMPACT_GPU_BATCHES)),
                                   ARG_SCRATCH("kpl_kept", type, !on_chip, threads * items),
                                   ARG_SCRATCH("kpl_counts", TYPE_INT64, 0, threads / 32 + 2),
                                   {job->call->values[0] ? "kpl_u" : NULL, KPL_ARG_SCALAR, job->call->values[0], type}},
                          .bare = true,
                          .hi = tiles,
                          .team_size = threads,
                          .heavy = tiles > 1}));
  // The last tile's state is the total, above two bits of flags.
  TRY(kpl_view_get(job->engine, states, &tiles, 1, count));
  *count >>= 2;
  return OK;
}

// With no room, a launch only counts.
status run_select(job *job) {
  kpl_view *output = job->views[job->views[1] != NULL];
  if (length_of(output) < job->n) {
    TRY(compact(job, output, has_flag(job, NEGATED), 0, job->answers));
    TRY(need_room(job, 1, job->answers[0]));
  }
  return compact(job, output, has_flag(job, NEGATED), length_of(output), job->answers);
}

status run_partition_copy(job *job) {
  if (min64(length_of(job->views[1]), length_of(job->views[2])) < job->n) {
    TRY(compact(job, job->views[1], false, 0, job->answers));
    TRY(need_room(job, 1, job->answers[0]));
    TRY(need_room(job, 2, job->n - job->answers[0]));
  }
  for (int n = 0; n < 2; n++) TRY(compact(job, job->views[1 + n], n, length_of(job->views[1 + n]), &job->answers[n]));
  return OK;
}

// The view is written last and at once, so a failure loses nothing, and the predicate sees the old elements throughout.
status run_stable_partition(job *job) {
  kpl_view *result, *rest;
  int64_t *passed = job->answers, failed;
  TRY(job_temporary(job, job->type, job->n, &result));
  TRY(compact(job, result, false, job->n, passed));
  TRY(job_part(job, result, *passed, job->n - *passed, &rest));
  TRY(compact(job, rest, true, length_of(rest), &failed));
  return view_copy(job->engine, job->space, job->views[0], result);
}
