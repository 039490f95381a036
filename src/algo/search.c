// The algorithms that only read: counting, looking for the first element that passes a test, and bisection.
#include "base/tunables.h"
#include "src/algo/job.h"
#include "src/algo/methods.h"

#include <inttypes.h>

enum { COUNT_BLOCK = 1 << 30 };

// A count of 32 bits fills twice as many vector lanes, so it goes a block at a time.
status run_count(job *job) {
  const int64_t end = job->begins[0] + job->n;
  int32_t hits;
  launch_request request = {.body = AT_OFFSET "bool kpl_hit;\n$2\nacc += kpl_hit;",
                            .pieces = {job->algorithm->code},
                            .hi = job->begins[0],
                            .reducer = "sum",
                            .type = type_number(KPL_SIGNED, 4),
                            .result = &hits};
  job->answers[0] = 0;
  do {
    request.lo = request.hi;
    request.hi += min64(end - request.hi, COUNT_BLOCK);
    TRY(job_launch(job, &request));
    job->answers[0] += hits;
  } while (request.hi < end);
  return OK;
}

#define KEEP_FIRST                                                                                              \
  "bool kpl_hit = false;\n$2\nconst int64_t kpl_at_hit = kpl_hit != kpl_negated ? i - kpl_first : INT64_MAX;\n" \
  "acc = kpl_at_hit < acc ? kpl_at_hit : acc;"

// The offset of the first hit in [lo, hi), or KPL_NOT_FOUND. It looks at windows that grow, so an early hit costs
// little and a late one few launches.
static status find_hit(job *job, const char *code, bool negated, int64_t lo, int64_t hi, int64_t *offset) {
  const bool backward = has_flag(job, BACKWARD);
  launch_request request = {.body = backward ? "const int64_t kpl_j = kpl_n - 1 - (i - kpl_first);\n" KEEP_FIRST
                                             : AT_OFFSET KEEP_FIRST,
                            .pieces = {code},
                            .args = {ARG_BOOL("kpl_negated", negated), ARG_INT("kpl_number", job->call->number)},
                            .reducer = "min",
                            .type = TYPE_INT64,
                            .result = offset};
  int64_t window = job->space->facts.is_gpu ? SEARCH_GPU_WINDOW : SEARCH_HOST_WINDOW;
  // Even an empty view launches, so that a bad expression shows at once.
  do {
    const int64_t end = lo + min64(window, hi - lo);
    request.lo = job->begins[0] + lo;
    request.hi = job->begins[0] + end;
    TRY(job_launch(job, &request));
    lo = end;
    window = min64(window, INT64_MAX / SEARCH_WINDOW_GROWTH) * SEARCH_WINDOW_GROWTH;
  } while (*offset == INT64_MAX && lo < hi);
  if (*offset == INT64_MAX)
    *offset = KPL_NOT_FOUND;
  else if (backward)
    *offset = job->n - 1 - *offset;
  return OK;
}

status run_find(job *job) {
  int64_t *offset = job->answers;
  TRY(find_hit(job, job->algorithm->code, has_flag(job, NEGATED), 0, job->n, offset));
  if (has_flag(job, BACKWARD) && length_of(job->views[1]) == 0) *offset = KPL_NOT_FOUND;
  if (has_flag(job, OR_END) && *offset == KPL_NOT_FOUND) *offset = job->n;
  return OK;
}

status run_none(job *job) {
  TRY(run_find(job));
  job->answers[0] = job->answers[0] == KPL_NOT_FOUND;
  return OK;
}

status run_any(job *job) {
  TRY(run_find(job));
  job->answers[0] = job->answers[0] != KPL_NOT_FOUND;
  return OK;
}

status run_is_partitioned(job *job) {
  int64_t failure, straggler = KPL_NOT_FOUND;
  TRY(find_hit(job, job->algorithm->code, true, 0, job->n, &failure));
  if (failure != KPL_NOT_FOUND) TRY(find_hit(job, job->algorithm->code, false, failure, job->n, &straggler));
  job->answers[0] = straggler == KPL_NOT_FOUND;
  return OK;
}

status run_mismatch(job *job) {
  const int64_t other = length_of(job->views[1]), common = min64(job->n, other);
  TRY(find_hit(job, job->algorithm->code, true, 0, common, job->answers));
  if (job->answers[0] == KPL_NOT_FOUND && job->n != other) job->answers[0] = common;
  job->answers[1] = job->answers[0];
  return OK;
}

status run_equal(job *job) {
  TRY(run_mismatch(job));
  job->answers[0] = job->answers[0] == KPL_NOT_FOUND;
  return OK;
}

status run_lexicographical(job *job) {
  kpl_view *a = job->views[0], *b = job->views[1];
  const int64_t common = min64(length_of(a), length_of(b));
  int64_t less, greater;
  TRY(find_hit(job, job->algorithm->code, false, 0, common, &less));
  job->views[0] = b;
  job->views[1] = a;
  TRY(find_hit(job, job->algorithm->code, false, 0, less == KPL_NOT_FOUND ? common : less, &greater));
  job->answers[0] = greater == KPL_NOT_FOUND && (less != KPL_NOT_FOUND || length_of(a) < length_of(b));
  return OK;
}

#define BISECT                                                   \
  "int64_t kpl_lo = 0;\n"                                        \
  "for (int64_t kpl_hi = kpl_size(kpl_a); kpl_lo < kpl_hi;) {\n" \
  "  const int64_t kpl_j = kpl_lo + (kpl_hi - kpl_lo) / 2;\n"    \
  "  bool kpl_hit;\n$2\n"                                        \
  "  if (kpl_hit) kpl_lo = kpl_j + 1; else kpl_hi = kpl_j;\n"    \
  "}\n"

status run_bound(job *job) {
  return job_launch(job, &(launch_request){.body = "const auto kpl_wanted = kpl_u;\n" BISECT "acc += kpl_lo;",
                                           .pieces = {job->algorithm->code},
                                           .hi = 1,
                                           .reducer = "sum",
                                           .type = TYPE_INT64,
                                           .result = job->answers});
}

status run_bounds(job *job) {
  TRY(need_indices(job, 2));
  const kpl_view_facts *output = &job->call->views[2]->facts;
  const bool is_signed = output->type->kind == KPL_SIGNED;
  const int64_t most = INT64_MAX >> (63 - min64(63, 8 * (int64_t)output->type->size - is_signed));
  const int64_t lo = job->begins[0], hi = lo + length_of(job->views[0]);
  if (lo < (is_signed ? -most - 1 : 0) || hi > most)
    return REFUSE(job->engine,
                  "view \"%s\" is of type %s, which cannot keep_until_end the indices from %" PRId64 " to %" PRId64,
                  output->label, output->type->name, lo, hi);
  return job_launch(
      job, &(launch_request){.body = "const auto kpl_wanted = kpl_b(i);\n" BISECT "kpl_c(i) = kpl_first + kpl_lo;",
                             .pieces = {job->algorithm->code},
                             .hi = job->n});
}
