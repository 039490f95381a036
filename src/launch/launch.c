// The launch sequence. run_launch(), at the end of the steps below, is the whole of it:
//
//   1. check      read the policy and the arguments, and refuse what is wrong. Nothing has changed yet.
//   2. find       hash their traits, and look up the kernel. Only a new one is compiled. Refuse a sure overrun.
//   3. announce   tell the tools.
//   4. submit     pack the arguments, cut the items into units, and run or record the commands.
//   5. collect    wait for the result, if the caller wants it.
//
// A warm launch builds no source and allocates nothing. One that repeats a recent launch skips the first two steps, and
// takes their outcome from recall.c.
#include "src/launch/launch.h"
#include "src/check/checks.h"
#include "src/check/digests.h"
#include "src/data/containers.h"
#include "src/data/type.h"
#include "src/events.h"
#include "src/graph/graph.h"
#include "src/graph/journal.h"
#include "src/launch/arguments.h"
#include "src/launch/fault.h"
#include "src/launch/kernel.h"
#include "src/launch/overrun.h"
#include "src/launch/plan.h"
#include "src/launch/policy.h"
#include "src/launch/program.h"
#include "src/launch/recall.h"
#include "src/launch/result.h"
#include "src/launch/signature.h"
#include "src/launch/traversal.h"
#include "src/source.h"

#include <stddef.h>

// ---- Check ----

static status read_options(launch_state *state, pattern pattern) {
  const kpl_launch *launch = state->launch;
  if ((unsigned)launch->math > KPL_MATH_FAST || (unsigned)launch->checking > KPL_CHECK_OFF)
    return REFUSE(state->engine, "a launch has an unknown maths or checking mode");
  state->traits.pattern = pattern;
  state->traits.math = launch->math;
  return choose_checks(state);
}

// All that the program depends on.
static status check_code(launch_state *state, pattern pattern) {
  const kpl_launch *launch = state->launch;
  if (!launch->body) return REFUSE(state->engine, "a launch needs a body");
  TRY(sources_check(state->engine, launch->use, launch->use_count));
  TRY(policy_count(state->engine, state->policy, &state->count));
  TRY(space_or_default(state->engine, &state->space));
  TRY(read_options(state, pattern));
  TRY(read_policy(state));
  return find_program(state);
}

// The order of a reduction or a scan depends on its count, so they wait for that.
static status check_list(launch_state *state, pattern pattern) {
  kpl_list *list = state->policy->list;
  TRY(container_check(&list->container, state->space));
  if (pattern == PATTERN_FOR) return OK;
  TRY(engine_forbid_recording(state->engine, "reduce or scan over a list"));
  TRY(list_length(list, &state->count));
  state->copied_policy = *state->policy;
  state->copied_policy.list = NULL;
  state->copied_policy.lo[0] = 0;
  state->copied_policy.hi[0] = state->count;
  state->policy = &state->copied_policy;
  return read_policy(state);
}

static status check_launch(launch_state *state, pattern pattern) {
  TRY(check_code(state, pattern));
  if (UNLIKELY(state->policy->list)) TRY(check_list(state, pattern));
  if (UNLIKELY(state->policy->vector_length == KPL_AUTO_LANES && state->traits.team_size)) choose_vector_length(state);
  if (pattern != PATTERN_FOR && !state->reducer)
    TRY(kpl_reducer_get(state->engine, "sum", TYPE_DOUBLE, &state->reducer));
  if (pattern == PATTERN_SCAN && state->reducer->exact_sums)
    return REFUSE(state->engine, "a scan cannot take an exact sum, which has no value until the launch ends; with "
                                 "kpl.sum, a scan gives the same bits everywhere");
  TRY(inspect_arguments(state));
  return pattern == PATTERN_FOR ? OK : check_result(state);
}

// ---- Submit ----

static status submit(launch_state *state) {
  static const kpl_fibres fibres = {host_fibres_run, host_fibre_wait};
  kpl_space *space = state->space;
  kpl_plan *plan = &state->plan;
  const bool reduces = state->traits.pattern != PATTERN_FOR;
  const bool may_fault = state->traits.checked || state->kernel->schedule.fibres || state->kernel->schedule.may_fail;
  state->command.dispatch.function = state->kernel->main;
  state->command.dispatch.params = state->packed_args;
  state->command.dispatch.pointers = state->pointers;
  clear(plan, sizeof *plan);
  memcpy(plan->scratch_bytes, state->scratch_bytes, sizeof plan->scratch_bytes);
  plan->fibres = &fibres;

  const bool is_watched = needs_watching(state);
  if (UNLIKELY(is_watched)) TRY(begin_watching(state));
  space->issued++;
  TRY(pack_arguments(state));
  if (may_fault)
    TRY(prepare_for_faults(state));
  else if (reduces)
    TRY(space_workspace(space, WORK_COUNTERS, sizeof *plan->counters, (char **)&plan->counters));
  if (reduces) TRY(aim_result(state));
  TRY(UNLIKELY(state->kernel->schedule.sums) ? plan_and_submit_sums(state) : plan_and_submit(state));
  if (UNLIKELY(is_watched)) TRY(end_watching(state));
  if (UNLIKELY(state->has_extra_steps)) TRY(finish_arguments(state));
  if (may_fault) TRY(submit_fault_check(state));
  return reduces ? deliver_result(state) : OK;
}

// A launch that fails, unless in its kernel, leaves its pools and a recording graph as they were.
static status submit_or_undo(launch_state *state) {
  kpl_graph *recording = state->engine->recording;
  const int mark = recording ? graph_length(recording) : 0;
  const status result = submit(state);
  if (result == OK || result == KERNEL_FAILED) {
    if (UNLIKELY(state->has_unused)) TRY(skip_unused_arguments(state));
    if (UNLIKELY(recording) && graph_journal(recording))
      journal_launch(graph_journal(recording), state, mark, graph_length(recording));
    return result;
  }
  for (int n = 0; n < state->pool_count; n++) *state->pool_launches[n] -= 1;
  if (recording) graph_rewind(recording, mark);
  return result;
}

// Leaves the kernel's name for whoever has to explain a crash. A default label costs a walk of the script's stack, so
// a kernel gives the one that it was first launched under.
static void note_running(const launch_state *state) {
  kpl_engine *engine = state->engine;
  const char *given = state->launch->label, *label = given && *given ? given : state->kernel->first_label;
  if (!on_gpu(state)) {
    engine->running = label;
    return;
  }
  char *slot = engine->recent[engine->recent_count++ % RECENT_KERNELS];
  *stpncpy(slot, label, sizeof *engine->recent - 1) = '\0';
}

// ---- The sequence ----

static kpl_event begin_event_of(launch_state *state) {
  static const kpl_event_kind kinds[] = {KPL_BEGIN_PARALLEL_FOR, KPL_BEGIN_PARALLEL_REDUCE, KPL_BEGIN_PARALLEL_SCAN};
  return (kpl_event){.kind = kinds[state->traits.pattern],
                     .name = launch_label(state),
                     .device_id = state->space->facts.device_id,
                     .space = state->space,
                     .items = state->count};
}

// A listener may launch other kernels meanwhile, so the caller holds this one.
static status announce_and_submit(launch_state *state, bool is_quiet) {
  kpl_engine *engine = state->engine;
  kpl_event event;
  const bool is_heard = listening(engine, KPL_KERNELS) && !is_quiet && !engine->recording;
  if (is_heard) {
    event = begin_event_of(state);
    event_begin(engine, &event);
  }
  note_running(state);
  const status submitted = submit_or_undo(state);
  engine->running = NULL;
  state->epoch = state->space->issued;
  if (is_heard) event_end(engine, &event);
  return submitted;
}

static status check_and_find(launch_state *state, pattern pattern) {
  request request;
  if (recall_launch(state, pattern, &request)) return pattern == PATTERN_FOR ? OK : check_result(state);
  TRY(check_launch(state, pattern));
  choose_traversal(state);
  TRY(find_kernel(state));
  TRY(check_accesses(state));
  remember_launch(state, &request);
  return OK;
}

static status run_launch(launch_state *state, pattern pattern, bool is_quiet) {
  kpl_graph *recording = state->engine->recording;
  TRY(check_and_find(state, pattern));
  if (UNLIKELY(recording)) TRY(graph_use_kernel(recording, state->space, state->kernel));

  state->kernel->holds++;
  const status submitted = announce_and_submit(state, is_quiet);
  state->kernel->holds--;
  TRY(submitted);

  // A GPU hands over what it printed only at a wait, and that must come before the caller's next line.
  if (UNLIKELY(state->kernel->prints) && !recording) TRY(space_wait(state->space, NULL));
  if (pattern != PATTERN_FOR && state->launch->result) TRY(collect_result(state));
  return UNLIKELY(state->engine->settings.digests) && !state->launch->body->composed ? digest_launch(state) : OK;
}

// ---- Ways in ----

// A caller from another release has structs of other sizes, which are copied.
static status start_state(launch_state *state, kpl_engine *engine, const kpl_launch *launch) {
  clear(state, offsetof(launch_state, label_room));
  state->engine = engine;
  state->launch = launch;
  if (UNLIKELY(!launch || launch->size != sizeof *launch)) {
    TRY(options_read(engine, launch, &state->copied_launch, sizeof state->copied_launch));
    state->launch = &state->copied_launch;
  }
  state->policy = state->launch->policy;
  if (!state->policy) return REFUSE(engine, "a launch needs a policy");
  if (UNLIKELY(state->policy->size != sizeof *state->policy)) {
    TRY(options_read(engine, state->policy, &state->copied_policy, sizeof state->copied_policy));
    state->policy = &state->copied_policy;
  }
  state->space = state->policy->space;
  state->reducer = state->launch->reducer;
  return OK;
}

static status launch_given(kpl_engine *engine, pattern pattern, const kpl_launch *launch, bool is_quiet) {
  launch_state state;
  TRY(start_state(&state, engine, launch));
  return run_launch(&state, pattern, is_quiet);
}

kpl_status kpl_launch_names(kpl_engine *engine, const kpl_launch *launch, const kpl_name **names, int *count) {
  launch_state state;
  TRY(start_state(&state, engine, launch));
  TRY(check_code(&state, PATTERN_FOR));
  *names = state.program->public_names;
  *count = state.program->public_count;
  return OK;
}

kpl_status kpl_parallel_for(kpl_engine *engine, const kpl_launch *launch) {
  return launch_given(engine, PATTERN_FOR, launch, false);
}

kpl_status kpl_parallel_reduce(kpl_engine *engine, const kpl_launch *launch) {
  return launch_given(engine, PATTERN_REDUCE, launch, false);
}

kpl_status kpl_partial_reduce(kpl_engine *engine, const kpl_launch *launch, void *partial) {
  launch_state state;
  TRY(start_state(&state, engine, launch));
  if (!partial) return REFUSE(engine, "a partial reduction needs memory for its result");
  TRY(check_into(engine, state.launch, state.reducer ? state.reducer->type : TYPE_DOUBLE));
  kpl_launch own = *state.launch;
  own.result = partial;
  own.into_count = 0;
  state.launch = &own;
  state.is_partial = true;
  return run_launch(&state, PATTERN_REDUCE, false);
}

kpl_status kpl_parallel_scan(kpl_engine *engine, const kpl_launch *launch) {
  return launch_given(engine, PATTERN_SCAN, launch, false);
}

static status run_own(kpl_engine *engine, kpl_launch *launch, const char *body, bool only_updates) {
  launch->size = sizeof *launch;
  launch->checking = KPL_CHECK_OFF;
  TRY(source_compose(engine, body, NULL, 0, &launch->body));
  launch_state state;
  TRY(start_state(&state, engine, launch));
  state.only_updates = only_updates;
  return run_launch(&state, PATTERN_FOR, true);
}

status launch_own(kpl_engine *engine, kpl_launch *launch, const char *body) {
  return run_own(engine, launch, body, false);
}

status launch_own_update(kpl_engine *engine, kpl_launch *launch, const char *body) {
  return run_own(engine, launch, body, true);
}

status launch_joined(kpl_engine *engine, pattern pattern, const kpl_launch *launch, const pool_words *pool_words) {
  launch_state state;
  TRY(start_state(&state, engine, launch));
  state.is_joined = true;
  state.pool_words = pool_words;
  return run_launch(&state, pattern, true);
}

static status check_only(launch_state *state, kpl_engine *engine, pattern pattern, const kpl_launch *launch) {
  TRY(start_state(state, engine, launch));
  state->is_joined = true;
  TRY(check_launch(state, pattern));
  choose_traversal(state);
  return OK;
}

status launch_signature(kpl_engine *engine, pattern pattern, const kpl_launch *launch, arena *arena,
                        signature *signature, loop_order *order) {
  launch_state state;
  TRY(check_only(&state, engine, pattern, launch));
  *order = state.traversal.loop_order;
  return make_signature(&state, arena, signature);
}

status launch_source(kpl_engine *engine, pattern pattern, const kpl_launch *launch, target *target, text *source) {
  launch_state state;
  TRY(check_only(&state, engine, pattern, launch));
  return write_kernel_source(&state, target, source);
}

kpl_policy policy_over(const kpl_view *view, kpl_space *space) {
  kpl_policy policy = {.size = sizeof policy,
                       .kind = KPL_MDRANGE,
                       .rank = view->facts.rank,
                       .space = space,
                       .names = {"i0", "i1", "i2", "i3", "i4", "i5", "i6", "i7"}};
  for (int d = 0; d < policy.rank; d++) {
    policy.lo[d] = view->facts.begins[d];
    policy.hi[d] = policy.lo[d] + view->facts.extents[d];
  }
  return policy;
}

phrase own_indices(int rank) {
  phrase list = {"i0, i1, i2, i3, i4, i5, i6, i7"};
  list.text[rank ? 4 * rank - 2 : 0] = '\0';
  return list;
}
