// The services that methods use: views that last for one call, checks that depend on the algorithm, and launches.
#include "src/algo/job.h"
#include "src/data/copy.h"
#include "src/source.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

_Alignas(16) const char zero_value[MAX_STRUCT_BYTES + 16];

static status keep_until_end(job *job, status made, kpl_view *const *view) {
  assert(job->held_count < MAX_HELD);
  if (made == OK) job->held[job->held_count++] = *view;
  return made;
}

status job_part(job *job, kpl_view *view, int64_t first, int64_t count, kpl_view **part) {
  const int64_t begin = view->facts.begins[0];
  *part = view;
  if (begin == 0 && count == length_of(view)) return OK;
  const kpl_pick pick = {KPL_PICK_RANGE, begin + first, begin + first + count, 1};
  return keep_until_end(job, kpl_view_sub(job->engine, view, &pick, 1, part), part);
}

status job_temporary(job *job, const kpl_type *type, int64_t count, kpl_view **view) {
  TRY(engine_forbid_recording(job->engine, "run an algorithm that needs temporary memory"));
  return keep_until_end(job, view_temporary(job->engine, job->space, type, 1, &count, view), view);
}

status job_retype(job *job, kpl_view *view, const kpl_type *type, kpl_view **result) {
  kpl_view_facts shape = view->facts;
  shape.type = type;
  return keep_until_end(job, view_over(view->allocation, &shape, result), result);
}

status job_clear(job *job, kpl_view *view) { return view_fill(job->engine, job->space, view, zero_value); }

status need_room(job *job, int view, int64_t count) {
  const kpl_view_facts *facts = &job->call->views[view]->facts;
  if (facts->size >= count) return OK;
  return REFUSE(job->engine, "view \"%s\" is too short: it has %" PRId64 " elements, and %" PRId64 " are needed",
                facts->label, facts->size, count);
}

status need_alike(job *job, int a, int b) {
  const kpl_view_facts *first = &job->call->views[a]->facts, *second = &job->call->views[b]->facts;
  if (first->type == second->type || (is_number_or_complex(first->type) && is_number_or_complex(second->type)))
    return OK;
  return REFUSE(job->engine, "the types do not match: view \"%s\" holds %s, and view \"%s\" holds %s", first->label,
                first->type->name, second->label, second->type->name);
}

status need_indices(job *job, int view) {
  const kpl_view_facts *facts = &job->call->views[view]->facts;
  if (facts->type->kind == KPL_SIGNED || facts->type->kind == KPL_UNSIGNED) return OK;
  return REFUSE(job->engine, "view \"%s\" is for indices, so it must be of an integer type, not %s", facts->label,
                facts->type->name);
}

static int bind_operands(const job *job, kpl_arg *args) {
  static const char *const view_names[] = {"kpl_a", "kpl_b", "kpl_c", "kpl_d"}, *const value_names[] = {"kpl_u",
                                                                                                        "kpl_v"};
  int count = 0, values = 0;
  for (; count < MAX_VIEWS && job->views[count]; count++) args[count] = ARG_VIEW(view_names[count], job->views[count]);
  for (const char *letter = job->algorithm->facts.operands; *letter; letter++) {
    if (!strchr("vot", *letter)) continue;
    const void *value = job->call->values[values];
    const kpl_type *type = *letter == 'v' ? element_of(job->call->views[0]) : job->type;
    args[count++] = (kpl_arg){value_names[values++], KPL_ARG_SCALAR, value ? value : zero_value, type};
  }
  return count;
}

static status compose_body(job *job, const launch_request *request, const kpl_source **body) {
  const kpl_source *parts[5] = {job->source[0], job->source[1]};
  int count = 2;
  for (int n = 0; n < COUNT_OF(request->pieces) && request->pieces[n]; n++)
    TRY(source_compose(job->engine, request->pieces[n], job->source, 2, &parts[count++]));
  return source_compose(job->engine, request->body, parts, count, body);
}

status job_launch(job *job, const launch_request *request) {
  kpl_engine *engine = job->engine;
  const kpl_algorithm_call *call = job->call;
  kpl_arg args[KPL_MAX_ARGS + MAX_KERNEL_ARGS + 8] = {ARG_INT("kpl_n", job->n), ARG_INT("kpl_first", job->begins[0])};
  int count = 2;
  if (!request->bare) count += bind_operands(job, args + count);
  for (int n = 0; n < MAX_KERNEL_ARGS && request->args[n].name; n++) args[count++] = request->args[n];
  if (call->expressions[0] || call->expressions[1])
    for (int n = 0; n < call->arg_count; n++) args[count++] = call->args[n];

  const kpl_policy policy = {.size = sizeof policy,
                             .kind = request->team_size ? KPL_TEAM : KPL_RANGE,
                             .lo = {request->lo},
                             .hi = {request->hi},
                             .space = job->space,
                             .team_size = request->team_size,
                             .dynamic = request->heavy,
                             .chunk = request->heavy};
  char label[64];
  snprintf(label, sizeof label, "kpl.algo.%s", job->algorithm->facts.name);
  const kpl_source *library;
  kpl_launch launch = {.size = sizeof launch,
                       .label = label,
                       .policy = &policy,
                       .args = args,
                       .arg_count = count,
                       .use = &library,
                       .use_count = request->resident > 0,
                       .result = request->result};
  TRY(compose_body(job, request, &launch.body));
  if (request->resident) {
    char bounds[64];
    snprintf(bounds, sizeof bounds, "#define KPL_MIN_BLOCKS %d", request->resident);
    TRY(source_compose(engine, bounds, NULL, 0, &library));
  }
  if (!request->reducer) return kpl_parallel_for(engine, &launch);
  TRY(kpl_reducer_get(engine, request->reducer, request->type, &launch.reducer));
  return request->result ? kpl_parallel_reduce(engine, &launch) : kpl_parallel_scan(engine, &launch);
}
