// A kernel leaves its result in one place: straight in the caller's memory or view where it can, and otherwise in a
// workspace, from which the parts are copied to the views that the launch names.
#include "src/launch/result.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/data/type.h"
#include "src/launch/arguments.h"
#include "src/launch/kernel.h"
#include "src/launch/reducer.h"

// Pinned memory, where a GPU leaves a result for the host. Watching the flag is quicker than waiting for the stream.
typedef struct mailbox {
  volatile uint32_t flag;
  _Alignas(8) char result[];
} mailbox;

// The part of a result that `into` names, as a view whose `data` is an offset. Each array on the way is a dimension.
static status find_part(kpl_engine *engine, const kpl_into *into, const kpl_type *type, kpl_view_facts *part) {
  const kpl_view_facts *view = &into->view->facts;
  *part = (kpl_view_facts){.label = "a result", .type = view->type};
  size_t offset = 0;
  for (const char *path = into->path ? into->path : ""; *path || type->kind == KPL_ARRAY;) {
    if (type->kind == KPL_ARRAY) {
      if (part->rank == MAX_RANK) return REFUSE(engine, "the result has too many dimensions for a view");
      part->extents[part->rank] = type->count;
      type = type->element;
      part->strides[part->rank++] = (int64_t)type->size;
      continue;
    }
    const size_t length = strcspn(path, ".");
    const kpl_field *field = field_named(type, path, length);
    if (!field) return REFUSE(engine, "into names '%s', but the result has no such field", into->path);
    offset += field->offset;
    type = field->type;
    path += length + (path[length] == '.');
  }
  part->data = (void *)offset;

  if (type != view->type && !same_digest(type_of(type)->anatomy, type_of(view->type)->anatomy))
    return REFUSE(engine, "the result cannot go into view '%s' of %s: its type is %s%s", view->label, view->type->name,
                  type->name, type->kind == KPL_STRUCT ? "; give a table with a view for each field" : "");
  if (view->rank != part->rank || memcmp(view->extents, part->extents, part->rank * sizeof(int64_t)) != 0)
    return REFUSE(engine, "the result cannot go into view '%s' of shape %s: it needs rank %d and shape %s", view->label,
                  phrase_of_list(view->extents, view->rank).text, part->rank,
                  phrase_of_list(part->extents, part->rank).text);
  for (int d = 0; d < part->rank; d++) {
    if (part->strides[d] % (int64_t)type->size)
      return REFUSE(engine, "the result cannot go into view '%s' whole; give a view for each field", view->label);
    part->strides[d] /= (int64_t)type->size;
  }
  return OK;
}

// Whether a kernel may write its whole result into the view, as it is.
static bool takes_directly(const launch_state *state, const kpl_view *view) {
  const kpl_view_facts *facts = &view->facts;
  if (facts->size * facts->type->size != state->reducer->type->size || facts->layout != KPL_LAYOUT_RIGHT) return false;
  return !arguments_overlap(state, view) && space_reaches(state->space, view->allocation);
}

status check_into(kpl_engine *engine, const kpl_launch *launch, const kpl_type *type) {
  for (int n = 0; n < launch->into_count; n++) {
    kpl_view_facts part;
    if (!launch->into[n].view) return REFUSE(engine, "into needs a view");
    TRY(view_check_writable(launch->into[n].view));
    TRY(find_part(engine, &launch->into[n], type, &part));
  }
  return OK;
}

status check_result(launch_state *state) {
  const kpl_launch *launch = state->launch;
  if (launch->result) TRY(engine_forbid_recording(state->engine, "return a result (send it `into` a view)"));
  TRY(check_into(state->engine, launch, state->reducer->type));
  if (launch->into_count == 1 && !launch->result && takes_directly(state, launch->into->view))
    state->direct_result = launch->into->view;
  return OK;
}

static size_t result_bytes(const launch_state *state) {
  return UNLIKELY(state->is_partial) ? kpl_partial_size(state->reducer) : state->reducer->type->size;
}

static void *host_destination(const launch_state *state) {
  return state->mailbox ? state->mailbox->result : state->launch->result;
}

status aim_result(launch_state *state) {
  const kpl_launch *launch = state->launch;
  const kernel *kernel = state->kernel;
  kpl_space *space = state->space;
  kpl_plan *plan = &state->plan;
  const size_t bytes = result_bytes(state);
  if (launch->result && on_gpu(state)) {
    // A listener runs before we read our result, and may have one of its own.
    const workspace_role role = state->engine->listening_depth ? WORK_LISTENERS_MAILBOX : WORK_MAILBOX;
    TRY(space_workspace(space, role, sizeof(mailbox) + bytes, (char **)&state->mailbox));
  }
  if (state->direct_result) {
    plan->result = state->direct_result->facts.data;
    return allocation_use(state->direct_result->allocation, space);
  }
  if (!launch->result || launch->into_count) return space_workspace(space, WORK_TOTAL, bytes, (char **)&plan->result);
  plan->result = host_destination(state);
  // A scan has its total before it is done, what a kernel prints comes only with a full wait, a map is tidied
  // after a kernel that erases, and exact sums are rounded by another dispatch.
  if (state->mailbox && state->traits.pattern == PATTERN_REDUCE && !kernel->schedule.wide && !kernel->prints &&
      !kernel->erases && !kernel->schedule.sums) {
    space->ticket = state->mailbox->flag + 1;
    plan->flag = &state->mailbox->flag;
    plan->ticket = space->ticket;
  }
  return OK;
}

status deliver_part(kpl_engine *engine, kpl_space *space, allocation *total, const kpl_type *type,
                    const kpl_into *into) {
  kpl_view_facts shape;
  kpl_view *part;
  TRY(find_part(engine, into, type, &shape));
  shape.data = total->data + (size_t)shape.data;
  TRY(view_over(total, &shape, &part));
  const status result = view_copy(engine, space, into->view, part);
  kpl_release(part);
  return result;
}

status deliver_result(const launch_state *state) {
  const kpl_launch *launch = state->launch;
  if (state->direct_result || !launch->into_count) return OK;
  const size_t bytes = state->reducer->type->size;
  const command copy = {.kind = DO_COPY, .to = host_destination(state), .from = state->plan.result, .bytes = bytes};
  if (copy.to) TRY(command_submit(state->space, &copy));
  allocation *total = state->space->workspaces[WORK_TOTAL].allocation;
  for (int n = 0; n < launch->into_count; n++)
    TRY(deliver_part(state->engine, state->space, total, state->reducer->type, &launch->into[n]));
  return OK;
}

status collect_result(const launch_state *state) {
  // The flag says nothing of work that a listener has queued since.
  const bool is_last = state->space->issued == state->epoch;
  TRY(space_fence(state->space, "kpl: wait for a result", is_last ? state->plan.flag : NULL));
  if (state->mailbox) memcpy(state->launch->result, state->mailbox->result, result_bytes(state));
  return OK;
}
