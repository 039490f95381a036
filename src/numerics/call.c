#include "src/numerics/call.h"
#include "src/check/digests.h"
#include "src/check/unwritten.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/events.h"
#include "src/graph/graph.h"
#include "src/launch/launch.h"

#include <stdio.h>

status check_maths_type(kpl_engine *engine, const kpl_view *view) {
  if (!view) return REFUSE(engine, "a view is missing");
  if (view->object.engine != engine) return REFUSE(engine, "view '%s' belongs to another engine", view->facts.label);
  const kpl_type *type = view->facts.type;
  if (type->kind == KPL_COMPLEX || (type->kind == KPL_FLOATING && type->size >= sizeof(float))) return OK;
  return REFUSE(engine, "view '%s' holds %s, and not float, double, complex64 or complex128", view->facts.label,
                type->name);
}

static status choose_space(maths_call *call, kpl_view *const *views) {
  if (!call->space) return space_for_views(call->engine, views, call->count, &call->space);
  TRY(space_or_default(call->engine, &call->space));
  for (const operand *at = call->operands; at < call->operands + call->count; at++)
    if (!space_reaches(call->space, at->given->allocation))
      return REFUSE(call->engine, "space %s cannot reach view '%s', which is in %s memory", call->space->name,
                    at->shape.label, memory_name(at->shape.memory));
  return OK;
}

// A listener to those events could start another call, which would overwrite this one's numbers in the workspace.
static status work_without_compile_events(maths_call *call, status (*work)(maths_call *call, void *data), void *data) {
  const uint32_t compiles = call->engine->listened & KPL_COMPILES;
  call->engine->listened &= ~compiles;
  const status result = work(call, data);
  call->engine->listened |= compiles;
  return result;
}

status run_call(maths_call *call, status (*work)(maths_call *call, void *data), void *data) {
  kpl_engine *engine = call->engine;
  const bool is_ours_to_order = !call->space;
  kpl_view *views[MAX_OPERANDS] = {call->operands[0].given};
  for (int n = 0; n < call->count; n++) {
    views[n] = call->operands[n].given;
    call->operands[n].shape = views[n]->facts;
  }
  TRY(view_check_writable(views[0]));
  TRY(choose_space(call, views));
  if (views[0]->facts.size == 0) return OK;
  if (engine->recording) TRY(graph_bind(engine->recording, call->space));

  kpl_event event = {.kind = KPL_BEGIN_PARALLEL_FOR,
                     .name = call->label,
                     .device_id = call->space->facts.device_id,
                     .space = call->space,
                     .items = views[0]->facts.size};
  const bool is_heard = listening(engine, KPL_KERNELS) && !engine->recording;
  if (is_heard) event_begin(engine, &event);
  status result = is_ours_to_order ? views_follow(views, call->count, call->space) : OK;
  for (int n = 1; result == OK && n < call->count; n++) result = check_written(call->space, views[n]);
  if (result == OK) result = work_without_compile_events(call, work, data);
  if (result == OK && follows_writes(engine))
    result = follow_write(call->space, views[0]->allocation, &views[0]->facts, NULL);
  if (result == OK && engine->settings.digests) result = digest_call(call->space, call->label, views, 1);
  if (result == OK && is_ours_to_order) views_lead(views, call->count, call->space);
  for (int n = 0; n < call->count; n++) kpl_release(call->operands[n].stand_in);
  kpl_release(call->workspace);
  if (is_heard) event_end(engine, &event);
  return result;
}

void stage_operand(operand *operand, const int *slowest_first) {
  shape_pack(&operand->shape, slowest_first);
  operand->shape.read_only = false;
  operand->is_staged = true;
}

static size_t room_for(const operand *operand) {
  return operand->is_staged ? round_up(operand->shape.size * (int64_t)operand->shape.type->size, WORKSPACE_ALIGNMENT)
                            : 0;
}

status make_stand_ins(maths_call *call, size_t work_bytes, void **work) {
  kpl_space *space = call->space;
  size_t bytes = work_bytes;
  for (int n = 0; n < call->count; n++) bytes += room_for(&call->operands[n]);
  if (!bytes) return OK;
  char *next;
  space->issued++;
  TRY(space_workspace(space, WORK_STAGING, bytes, &next));
  call->workspace = space->workspaces[WORK_STAGING].allocation;
  kpl_retain(call->workspace); // a finalizer's call may give the instance a larger one
  for (operand *operand = call->operands; operand < call->operands + call->count; operand++) {
    if (!operand->is_staged) continue;
    operand->shape.data = next;
    next += room_for(operand);
    TRY(view_over(call->workspace, &operand->shape, &operand->stand_in));
  }
  if (work_bytes) *work = next;
  return OK;
}

status copy_scaled(const maths_call *call, kpl_view *to, kpl_view *from, const kpl_type *type, const void *factor) {
  if (!factor) return view_copy(call->engine, call->space, to, from);
  const phrase indices = own_indices(to->facts.rank);
  char body[128];
  snprintf(body, sizeof body, "into(%.40s) = %s(%.40s) * scale;", indices.text, to == from ? "into" : "source",
           indices.text);
  const kpl_arg args[] = {
      {"into", KPL_ARG_VIEW, to, NULL}, {"scale", KPL_ARG_SCALAR, factor, type}, {"source", KPL_ARG_VIEW, from, NULL}};
  const kpl_policy policy = policy_over(to, call->space);
  kpl_launch launch = {.label = "kpl: scale", .policy = &policy, .args = args, .arg_count = COUNT_OF(args)};
  return launch_own(call->engine, &launch, body);
}

status submit_to_library(maths_call *call, allocation *resource, library_function *function, const void *params,
                         size_t size) {
  kpl_space *space = call->space;
  space->issued++;
  for (int n = 0; n < call->count; n++) TRY(allocation_use(call->operands[n].given->allocation, space));
  if (call->workspace && space->facts.is_gpu) TRY(allocation_use(call->workspace, space));
  if (resource) TRY(allocation_use(resource, space));
  const command command = {.kind = DO_LIBRARY,
                           .dispatch = {.function = function, .params = params, .params_size = size}};
  return command_submit(space, &command);
}

status resource_create(kpl_space *space, void (*release)(void *owner), void *owner, allocation **resource) {
  const status result = allocation_lend(space->object.engine, NULL, 0, space, KPL_MEMORY_DEVICE, resource);
  if (result != OK) {
    release(owner);
    return result;
  }
  (*resource)->release = release;
  (*resource)->owner = owner;
  return OK;
}
