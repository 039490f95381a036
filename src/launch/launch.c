// The second half of a launch: packs the parameters as jit/bindings.c declares them, raises the events, and brings the
// result back.
#include "src/launch/launch.h"
#include "src/data/hazards.h"
#include "src/data/random.h"
#include "src/events.h"
#include "src/launch/call.h"
#include "src/launch/graph.h"
#include "src/launch/plan.h"
#include "src/launch/reducer.h"
#include "src/source.h"

#include <stddef.h>
#include <stdio.h>

// Where a GPU leaves a result for the host.
typedef struct mailbox {
  volatile uint32_t flag;
  _Alignas(8) char result[];
} mailbox;

typedef struct parcel {
  union {
    kpl_plan plan;
    int64_t words[MAX_PARAMS_BYTES / 8];
  };
  void *pointers[KPL_MAX_ARGS];
  int64_t scratch_offsets[KPL_MAX_ARGS], scratch_bytes[2];
  kpl_view *whole; // takes the result straight from the kernel
  mailbox *mailbox;
  uint64_t *counts[KPL_MAX_ARGS]; // of pools' launches
  int drawn;
} parcel;

size_t argument_bytes(const kpl_arg *arg, const traits *traits) {
  const size_t shape = 3 * sizeof(int64_t) * max64(traits->rank, 1);
  switch (arg->kind) {
  case KPL_ARG_VIEW: return shape;
  case KPL_ARG_SCRATCH: return sizeof(int64_t) + shape;
  case KPL_ARG_POOL: return 2 * sizeof(int64_t);
  case KPL_ARG_SCALAR: return round_up((int64_t)arg->type->size, 8);
  default: return 0;
  }
}

static status place_scratch(const call *call, parcel *parcel) {
  enum { OURS_ON_CHIP = 1024, LARGE = 1 << 30 }; // collectives need a little on-chip memory too
  int64_t *bytes = parcel->scratch_bytes;
  bytes[0] = bytes[1] = 0;
  for (int n = 0; call->form.team_size && n < call->arg_count; n++) {
    if (call->args[n]->kind != KPL_ARG_SCRATCH) continue;
    const kpl_scratch *scratch = call->args[n]->value;
    const bool is_gpu = call->space->facts.is_gpu;
    int64_t size = (int64_t)call->args[n]->type->size;
    for (int d = 0; d < scratch->rank; d++) size *= scratch->extents[d];
    parcel->scratch_offsets[n] = bytes[scratch->level];
    bytes[scratch->level] += round_up(size, is_gpu ? 16 : 64);
    const int64_t limit = scratch->level ? LARGE : call->space->device->shared_memory - (is_gpu ? OURS_ON_CHIP : 0);
    if (bytes[scratch->level] > limit)
      return REFUSE(call->engine, "scratch '%s' brings level %d to %s a team, and the limit on %s is %s%s",
                    call->args[n]->name, scratch->level, phrase_of_bytes(bytes[scratch->level]).text, call->space->name,
                    phrase_of_bytes(limit).text, scratch->level ? "" : "; level 1 is larger");
  }
  return OK;
}

static void pack_shape(int64_t *words, int rank, const int64_t *strides, const int64_t *extents,
                       const int64_t *begins) {
  if (rank == 0) words[0] = words[1] = 1, words[2] = 0;
  int64_t dense = 1;
  for (int d = rank - 1; d >= 0; dense *= extents[d--]) {
    words[3 * d] = strides ? strides[d] : dense;
    words[3 * d + 1] = extents[d];
    words[3 * d + 2] = begins ? begins[d] : 0;
  }
}

static status pack(const call *call, parcel *parcel, dispatch *dispatch) {
  int64_t *words = parcel->words + sizeof parcel->plan / 8;
  for (int n = 0; n < call->arg_count; n++) {
    const kpl_arg *arg = call->args[n];
    if (arg->kind == KPL_ARG_VIEW) {
      const kpl_view *view = arg->value;
      TRY(allocation_use(view->allocation, call->space));
      parcel->pointers[dispatch->pointer_count++] = view->origin;
      pack_shape(words, view->facts.rank, view->facts.strides, view->facts.extents, view->facts.begins);
    } else if (arg->kind == KPL_ARG_SCALAR) {
      memcpy(words, arg->value, arg->type->size);
    } else if (arg->kind == KPL_ARG_SCRATCH) {
      const kpl_scratch *scratch = arg->value;
      words[0] = parcel->scratch_offsets[n];
      pack_shape(words + 1, scratch->rank, NULL, scratch->extents, NULL);
    } else if (arg->kind == KPL_ARG_POOL) {
      TRY(pool_draw((kpl_pool *)arg->value, call->space, &parcel->counts[parcel->drawn], (uint64_t *)&words[0],
                    (void **)&words[1]));
      parcel->drawn++;
    }
    words += argument_bytes(arg, &call->traits[n]) / 8;
  }
  dispatch->params_size = (size_t)(words - parcel->words) * 8;
  return OK;
}

static status aim_result(const call *call, const kernel *kernel, parcel *parcel) {
  const kpl_launch *launch = call->launch;
  kpl_space *space = call->space;
  kpl_plan *plan = &parcel->plan;
  const size_t bytes = call->reducer->type->size;
  if (launch->result && space->facts.is_gpu) {
    // A listener runs before we read our result, and may have one of its own.
    const workspace_role role = call->engine->listening_depth ? WORK_LISTENERS_MAILBOX : WORK_MAILBOX;
    TRY(space_workspace(space, role, sizeof(mailbox) + bytes, (char **)&parcel->mailbox));
  }
  if (parcel->whole) {
    plan->result = parcel->whole->facts.data;
    return allocation_use(parcel->whole->allocation, space);
  }
  if (!launch->result || launch->into_count) return space_workspace(space, WORK_TOTAL, bytes, (char **)&plan->result);
  plan->result = parcel->mailbox ? parcel->mailbox->result : launch->result;
  // A scan has its total before it is done, and what a kernel prints comes only with a full wait.
  if (parcel->mailbox && call->form.pattern == PATTERN_REDUCE && !kernel->wide && !kernel->prints) {
    plan->flag = &parcel->mailbox->flag;
    plan->ticket = space->ticket = *plan->flag + 1;
  }
  return OK;
}

static status deliver_result(const call *call, const parcel *parcel) {
  const kpl_launch *launch = call->launch;
  if (parcel->whole || !launch->into_count) return OK;
  kpl_space *space = call->space;
  void *to = parcel->mailbox ? parcel->mailbox->result : launch->result;
  const command copy = {.kind = DO_COPY, .to = to, .from = parcel->plan.result, .bytes = call->reducer->type->size};
  if (to) TRY(command_submit(space, &copy));
  return into_deliver(call->engine, launch, call->reducer->type, space, space->workspaces[WORK_TOTAL].allocation);
}

static status submit_check(call *call, const kernel *kernel, const kpl_plan *plan) {
  witness witness;
  witness.kernel = kernel;
  witness.fault = plan->fault;
  witness.counters = plan->counters;
  snprintf(witness.names[0], sizeof *witness.names, "%.120s", call_label(call));
  for (int n = 0; n < call->arg_count; n++) {
    const kpl_arg *arg = call->args[n];
    const bool is_view = arg->kind == KPL_ARG_VIEW;
    snprintf(witness.names[1 + n], sizeof *witness.names, "%s '%.110s'", is_view ? "view" : "scratch",
             is_view ? kpl_view_describe(arg->value)->label : arg->name);
  }
  const size_t size = offsetof(struct witness, names) + (1 + call->arg_count) * sizeof *witness.names;
  return command_submit(call->space,
                        &(command){.kind = DO_CHECK, .dispatch = {.params = &witness, .params_size = size}});
}

static status submit(call *call, kernel *kernel, parcel *parcel) {
  static const kpl_fibres fibres = {host_fibres_run, host_fibre_wait};
  kpl_space *space = call->space;
  kpl_plan *plan = &parcel->plan;
  flight flight;
  clear(&flight, sizeof flight);
  flight.call = call, flight.kernel = kernel, flight.plan = plan;
  flight.command.dispatch.function = kernel->main;
  flight.command.dispatch.params = parcel->words;
  flight.command.dispatch.pointers = parcel->pointers;
  const bool may_fault = call->form.checked || kernel->layout.fibres;
  clear(plan, sizeof *plan);
  memcpy(plan->scratch_bytes, parcel->scratch_bytes, sizeof plan->scratch_bytes);
  plan->fibres = &fibres;
  space->issued++;
  TRY(pack(call, parcel, &flight.command.dispatch));
  if (may_fault) TRY(space_workspace(space, WORK_FAULT, sizeof *plan->fault, (char **)&plan->fault));
  if (may_fault || call->form.pattern != PATTERN_FOR)
    TRY(space_workspace(space, WORK_COUNTERS, sizeof *plan->counters, (char **)&plan->counters));
  if (call->form.pattern != PATTERN_FOR) TRY(aim_result(call, kernel, parcel));
  TRY(plan_and_submit(&flight));
  if (may_fault) TRY(submit_check(call, kernel, plan));
  return call->form.pattern == PATTERN_FOR ? OK : deliver_result(call, parcel);
}

// A launch that fails, unless in its kernel, leaves its pools and a recording graph as they were.
static status submit_or_undo(call *call, kernel *kernel, parcel *parcel) {
  kpl_graph *recording = call->engine->recording;
  struct step **mark = recording ? graph_mark(recording) : NULL;
  parcel->drawn = 0;
  const status result = submit(call, kernel, parcel);
  if (result == OK || result == KERNEL_FAILED) return result;
  while (parcel->drawn) --*parcel->counts[--parcel->drawn];
  if (recording) graph_rewind(recording, mark);
  return result;
}

// Leaves word for whoever has to explain a crash. A default label costs a walk of the script's stack, so a kernel
// gives the one that it was first launched under.
static void leave_trail(call *call, const kernel *kernel) {
  kpl_engine *engine = call->engine;
  const char *label = call->launch->label && *call->launch->label ? call->launch->label : kernel->first_label;
  if (!call->space->facts.is_gpu) {
    engine->running = label;
    return;
  }
  char *slot = engine->recent[engine->recent_count++ % RECENT_KERNELS];
  *stpncpy(slot, label, sizeof *engine->recent - 1) = '\0';
}

static status launch_now(kpl_engine *engine, pattern pattern, const kpl_launch *launch, const kpl_policy *policy,
                         bool is_quiet) {
  call call;
  parcel parcel;
  kernel *kernel;
  parcel.whole = NULL;
  parcel.mailbox = NULL;
  const bool returns = pattern != PATTERN_FOR && launch->result;
  TRY(call_prepare(&call, engine, pattern, launch, policy));
  TRY(place_scratch(&call, &parcel));
  if (returns) TRY(engine_forbid_recording(engine, "return a result (send it `into` a view)"));
  if (pattern != PATTERN_FOR) TRY(into_check(engine, launch, call.reducer->type, call.space, &parcel.whole));
  TRY(call_kernel(&call, &kernel));
  if (UNLIKELY(engine->recording)) TRY(graph_bind(engine->recording, call.space));

  kpl_event event;
  const bool heard = listening(engine, KPL_KERNELS) && !is_quiet && !engine->recording;
  if (heard) {
    event = (kpl_event){.kind = KPL_BEGIN_PARALLEL_FOR + 2 * pattern,
                        .name = call_label(&call),
                        .device_id = call.space->facts.device_id,
                        .space = call.space,
                        .items = call.count};
    event_begin(engine, &event);
  }
  leave_trail(&call, kernel);
  const status result = submit_or_undo(&call, kernel, &parcel);
  engine->running = NULL;
  const uint64_t epoch = call.space->issued;
  if (heard) event_end(engine, &event);
  if (result != OK || !returns) return result;
  TRY(space_fence(call.space, "kpl: wait for a result", call.space->issued == epoch ? parcel.plan.flag : NULL));
  if (parcel.mailbox) memcpy(launch->result, parcel.mailbox->result, call.reducer->type->size);
  return OK;
}

static status launch_given(kpl_engine *engine, pattern pattern, const kpl_launch *launch) {
  kpl_launch own_launch;
  kpl_policy own_policy;
  if (UNLIKELY(!launch || launch->size != sizeof *launch)) {
    TRY(options_read(engine, launch, &own_launch, sizeof own_launch));
    launch = &own_launch;
  }
  const kpl_policy *policy = launch->policy;
  if (!policy) return REFUSE(engine, "a launch needs a policy");
  if (UNLIKELY(policy->size != sizeof *policy)) {
    TRY(options_read(engine, policy, &own_policy, sizeof own_policy));
    policy = &own_policy;
  }
  return launch_now(engine, pattern, launch, policy, false);
}

kpl_status kpl_parallel_for(kpl_engine *engine, const kpl_launch *launch) {
  return launch_given(engine, PATTERN_FOR, launch);
}

kpl_status kpl_parallel_reduce(kpl_engine *engine, const kpl_launch *launch) {
  return launch_given(engine, PATTERN_REDUCE, launch);
}

kpl_status kpl_parallel_scan(kpl_engine *engine, const kpl_launch *launch) {
  return launch_given(engine, PATTERN_SCAN, launch);
}

status launch_own(kpl_engine *engine, kpl_launch *launch, const char *body) {
  launch->checking = KPL_CHECK_OFF;
  TRY(source_compose(engine, body, NULL, 0, &launch->body));
  return launch_now(engine, PATTERN_FOR, launch, launch->policy, true);
}

kpl_policy policy_over(const kpl_view *view, kpl_space *space) {
  kpl_policy policy = {.size = sizeof policy,
                       .kind = KPL_MDRANGE,
                       .rank = view->facts.rank,
                       .space = space,
                       .names = {"i0", "i1", "i2", "i3", "i4", "i5", "i6", "i7"}};
  for (int d = 0; d < policy.rank; d++) policy.hi[d] = (policy.lo[d] = view->facts.begins[d]) + view->facts.extents[d];
  return policy;
}

phrase own_indices(int rank) {
  phrase list = {"i0, i1, i2, i3, i4, i5, i6, i7"};
  list.text[rank ? 4 * rank - 2 : 0] = '\0';
  return list;
}
