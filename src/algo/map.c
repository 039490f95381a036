// The algorithms that write each element by itself.
#include "src/algo/job.h"
#include "src/algo/methods.h"
#include "src/data/copy.h"

#include <inttypes.h>

static status map(job *job, const char *code, kpl_arg extra) {
  return job_launch(job, &(launch_request){.body = AT_OFFSET "$2",
                                           .pieces = {code},
                                           .args = {extra},
                                           .lo = job->begins[0],
                                           .hi = job->begins[0] + job->n});
}

status run_map(job *job) {
  if (has_flag(job, BACKWARD)) job->answers[0] = 0;
  return map(job, job->algorithm->code, (kpl_arg){0});
}

status run_sequence(job *job) {
  const kpl_view_facts *facts = &job->call->views[0]->facts;
  if (!is_number_or_complex(facts->type))
    return REFUSE(job->engine, "view \"%s\" holds the struct %s, not numbers", facts->label, facts->type->name);
  const bool stepped = job->call->values[1];
  return map(job, "kpl_a(kpl_j) = kpl_u + (kpl_stepped ? kpl_v : 1) * kpl_j;", ARG_BOOL("kpl_stepped", stepped));
}

status run_rotate_copy(job *job) {
  const int64_t middle = job->call->number - job->begins[0];
  return map(job, "kpl_b(kpl_j) = kpl_a(kpl_j + kpl_middle - (kpl_j < kpl_n - kpl_middle ? 0 : kpl_n));",
             ARG_INT("kpl_middle", middle));
}

// Makes the view the output, and a copy of its `count` elements from `first` the input.
static status set_aside(job *job, int64_t first, int64_t count) {
  kpl_view *part;
  job->views[1] = job->views[0];
  TRY(job_part(job, job->views[1], first, count, &part));
  TRY(job_temporary(job, job->type, count, &job->views[0]));
  return view_copy(job->engine, job->space, job->views[0], part);
}

status run_rotate(job *job) {
  job->answers[0] = job->n - (job->call->number - job->begins[0]);
  TRY(set_aside(job, 0, job->n));
  return run_rotate_copy(job);
}

status run_shift(job *job) {
  const int64_t by = job->call->number, kept = job->n - by, from = has_flag(job, BACKWARD) ? 0 : by;
  job->answers[0] = has_flag(job, BACKWARD) ? by : kept;
  job->n = kept;
  TRY(set_aside(job, from, kept));
  TRY(job_part(job, job->views[1], by - from, kept, &job->views[1]));
  return map(job, "kpl_b(kpl_j) = kpl_a(kpl_j);", (kpl_arg){0});
}

// The elements of view `indices` must be indices of view `target`; the third view is `data`.
static status permute(job *job, int indices, int target, int data) {
  TRY(need_indices(job, indices));
  TRY(need_alike(job, target, data));
  const int64_t lo = job->begins[target], hi = lo + length_of(job->views[target]);
  const bool is_unsigned = element_of(job->views[indices])->kind == KPL_UNSIGNED;
  int64_t stray;
  launch_request check = {.body = "const int64_t kpl_k = (int64_t)kpl_a(i);\n"
                                  "if ((kpl_k < kpl_lo || kpl_k >= kpl_hi) && i < acc) acc = i;",
                          .args = {ARG_VIEW("kpl_a", job->views[indices]),
                                   ARG_INT("kpl_lo", (int64_t){is_unsigned ? max64(lo, 0) : lo}),
                                   ARG_INT("kpl_hi", hi)},
                          .bare = true,
                          .hi = job->n,
                          .reducer = "min",
                          .type = TYPE_INT64,
                          .result = &stray};
  TRY(job_launch(job, &check));
  if (stray == INT64_MAX) return map(job, job->algorithm->code, ARG_INT("kpl_base", lo));

  int64_t index;
  check.body = "acc += (int64_t)kpl_a(i);";
  check.reducer = "sum";
  check.result = &index;
  check.lo = stray;
  check.hi = stray + 1;
  TRY(job_launch(job, &check));
  return REFUSE(job->engine,
                "index %" PRId64 ", at position %" PRId64 " of view \"%s\", is out of range: the bounds of view \"%s\" "
                "are [%" PRId64 ", %" PRId64 ")",
                index, job->begins[indices] + stray, job->call->views[indices]->facts.label,
                job->call->views[target]->facts.label, lo, hi);
}

status run_gather(job *job) { return permute(job, 0, 1, 2); }
status run_scatter(job *job) { return permute(job, 1, 2, 0); }
