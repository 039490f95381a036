// Every way gives the same bits, so this file only weighs time.
//
//   credit   A graph earns the time that its replays would take as recorded, those of the present call included. It
//   plans,
//            and it compiles, only when it has earned what that costs. So a short run does neither.
//   trials   A plan can lose, by spilling registers or by work done twice. So the first few runs of each way are timed,
//            and then the fastest is kept.
#include "src/graph/optimiser.h"
#include "base/tunables.h"
#include "jit/background.h"
#include "src/graph/blocking.h"
#include "src/graph/graph.h"
#include "src/graph/lowering.h"

#include <math.h>
#include <stdlib.h>

// The places in `plans` before those of the blocked plans, which go by their replays.
enum { RECORDED, JOINED, PLANS = JOINED + 1 + MOST_REPLAYS_A_PLAN };

struct optimiser {
  journal journal;
  planning planning; // whose course is empty until the members have been read
  arena arena;       // of the members
  spares spares;
  ARRAY(kpl_view *) discards;
  kpl_graph *recorded;
  bool is_eager;
  double replay_seconds, credit;
  int64_t latest_times;
  plan *plans[PLANS];
  void *stamps[2];
};

optimiser *optimiser_create(kpl_engine *engine, const kpl_graph_options *options) {
  optimiser *made = calloc(1, sizeof *made);
  if (!made) return NULL;
  made->planning =
      (planning){.engine = engine, .tries_all = getenv("KPL_TEST_GRAPHS") != NULL, .spares = &made->spares};
  made->is_eager = options->optimize == KPL_OPTIMIZE_AT_ONCE || made->planning.tries_all;
  for (int n = 0; n < options->discard_count; n++)
    PUSH(&made->journal.arena, &made->discards, journal_hold(&made->journal, options->discard[n]));
  return made;
}

void optimiser_destroy(optimiser *optimiser) {
  if (!optimiser) return;
  for (int n = 0; n < PLANS; n++) {
    if (optimiser->plans[n]) plan_free(optimiser->plans[n]);
    free(optimiser->plans[n]);
  }
  const kpl_space *space = optimiser->planning.space;
  for (int n = 0; n < 2; n++)
    if (optimiser->stamps[n]) space->backend->stamp_destroy(space->device, optimiser->stamps[n]);
  spares_free(&optimiser->spares);
  arena_free(&optimiser->arena);
  journal_free(&optimiser->journal);
  free(optimiser);
}

journal *journal_of(optimiser *optimiser) { return &optimiser->journal; }

// ---- Reading the graph ----

static status check_discards(optimiser *optimiser) {
  FOR_EACH (view, optimiser->discards) {
    const member *reader = reader_of_old_values(&optimiser->planning.course, *view, &optimiser->arena);
    if (reader)
      return REFUSE(optimiser->planning.engine,
                    "cannot discard view '%s': '%s' reads values that it had before the replay", (*view)->facts.label,
                    reader->action->label);
  }
  return OK;
}

static status read_members(optimiser *optimiser) {
  planning *planning = &optimiser->planning;
  if (planning->course.members.count) return OK;
  jmp_buf escape;
  if (setjmp(escape)) {
    arena_free(&optimiser->arena);
    optimiser->arena = (arena){0};
    planning->course.members = (member_list){0};
    return NO_MEMORY_IN(planning->engine);
  }
  optimiser->arena.on_failure = &escape;
  FOR_EACH (action, optimiser->journal.actions) {
    const member *member = read_member(planning->engine, *action, &optimiser->arena);
    PUSH(&optimiser->arena, &planning->course.members, member);
  }
  planning->replay_length = planning->course.members.count;
  const status result = check_discards(optimiser);
  optimiser->arena.on_failure = NULL;
  return result;
}

status optimiser_start(optimiser *optimiser, kpl_graph *recorded) {
  planning *planning = &optimiser->planning;
  journal_close(&optimiser->journal, graph_length(recorded));
  optimiser->plans[RECORDED] = calloc(1, sizeof(plan));
  if (optimiser->journal.arena.failed || !optimiser->plans[RECORDED]) return NO_MEMORY_IN(planning->engine);
  optimiser->plans[RECORDED]->replays = 1;
  optimiser->recorded = recorded;
  planning->space = graph_space(recorded);
  planning->course.discards = optimiser->discards.items;
  planning->course.discard_count = optimiser->discards.count;
  FOR_EACH (action, optimiser->journal.actions) {
    const kpl_space_facts *facts = &planning->space->facts;
    const double bytes_a_ns = facts->is_gpu ? GPU_BYTES_A_NS : THREAD_BYTES_A_NS * (double)facts->concurrency;
    optimiser->replay_seconds += 1e-9 * (GRAPH_LAUNCH_NS + (*action)->bytes / bytes_a_ns);
  }
  return optimiser->discards.count ? read_members(optimiser) : OK;
}

// ---- Plans ----

static void drop(plan *plan, const char *why) {
  plan->is_dropped = why;
  kpl_release(plan->commands);
  plan->commands = NULL;
}

static int most_replays(const optimiser *optimiser) {
  return (int)clamp64(MOST_MEMBERS_A_PLAN / optimiser->journal.actions.count, 1, MOST_REPLAYS_A_PLAN);
}

static bool can_afford(const optimiser *optimiser, double seconds) {
  return optimiser->is_eager || optimiser->credit >= seconds;
}

static double planning_seconds(const optimiser *optimiser, int replays) {
  return 1e-9 * PLANNING_NS_A_LAUNCH * optimiser->journal.actions.count * (1 + replays / 8.0);
}

static status find_plan(optimiser *optimiser, int place) {
  if (optimiser->plans[place]) return OK;
  TRY(read_members(optimiser));
  plan *made = malloc(sizeof *made);
  if (!made) return NO_MEMORY_IN(optimiser->planning.engine);
  const status result = make_plan(&optimiser->planning, (int)max64(place - JOINED, 1), place > JOINED, made);
  if (result == OK) {
    if (!plan_is_new(made)) made->is_dropped = "";
    optimiser->plans[place] = made;
    return OK;
  }
  plan_free(made);
  free(made);
  return result;
}

static status make_ready(optimiser *optimiser, plan *plan) {
  kpl_engine *engine = optimiser->planning.engine;
  int lacking;
  if (plan->price < 0) {
    TRY(prepare_kernels(engine, plan, false, &lacking));
    plan->price = 1e-3 * JOINED_COMPILE_MS * (double)(background_is_allowed() ? divide_up(lacking, 4) : lacking);
  }
  if (plan->price > 0 && !can_afford(optimiser, plan->price)) return OK;
  if (plan->price > 0 && background_is_allowed()) TRY(prepare_kernels(engine, plan, true, &lacking));
  return lower_plan(engine, optimiser->recorded, plan);
}

// The recorded launches still serve if a plan cannot be had.
static status offer_plan(optimiser *optimiser, int place) {
  plan *plan = optimiser->plans[place];
  if (plan && (plan->commands || plan->is_dropped || !can_afford(optimiser, plan->price))) return OK;
  if (!plan && !can_afford(optimiser, planning_seconds(optimiser, place - JOINED))) return OK;
  const int64_t start = monotonic_ns();
  status result = find_plan(optimiser, place);
  plan = optimiser->plans[place];
  if (result == OK && !plan->is_dropped) result = make_ready(optimiser, plan);
  optimiser->credit -= 1e-9 * (double)(monotonic_ns() - start);
  if (result != OK && plan) drop(plan, arena_printf(&plan->arena, "%.300s", optimiser->planning.engine->error.message));
  return optimiser->planning.tries_all ? result : OK;
}

// ---- Trials ----

static bool is_usable(const optimiser *optimiser, int place, int64_t times) {
  const plan *plan = optimiser->plans[place];
  return plan && (place == RECORDED || plan->commands) && plan->replays <= times;
}

static bool is_timed(const plan *plan) {
  return plan->samples >= MOST_TRIALS ||
         (plan->samples >= LEAST_TRIALS && plan->sampled_seconds >= 1e-6 * ENOUGH_TRIAL_US);
}

static kpl_graph *commands_of(const optimiser *optimiser, const plan *plan) {
  return plan->commands ? plan->commands : optimiser->recorded;
}

static status time_run(optimiser *optimiser, const plan *plan, double *seconds) {
  kpl_space *space = optimiser->planning.space;
  const backend *backend = space->backend;
  error *error = &optimiser->planning.engine->error;
  const int64_t start = monotonic_ns();
  if (space->facts.is_gpu) TRY(space_explain(space, backend->stamp(space->queue, &optimiser->stamps[0], error)));
  TRY(graph_run(commands_of(optimiser, plan), 1));
  *seconds = 1e-9 * (double)(monotonic_ns() - start);
  if (!space->facts.is_gpu) return OK;
  TRY(space_explain(space, backend->stamp(space->queue, &optimiser->stamps[1], error)));
  return space_explain(
      space, backend->stamp_interval(space->device, optimiser->stamps[0], optimiser->stamps[1], true, seconds, error));
}

static status run_trial(optimiser *optimiser, plan *plan) {
  double seconds;
  TRY(time_run(optimiser, plan, &seconds));
  plan->least_seconds = fmin(plan->samples++ ? plan->least_seconds : INFINITY, seconds / plan->replays);
  plan->sampled_seconds += seconds;
  return OK;
}

// A blocked plan that has lost gives up its spares, unless another may still want them.
static void drop_losers(optimiser *optimiser) {
  const plan *recorded = optimiser->plans[RECORDED], *joined = optimiser->plans[JOINED];
  const double usual =
      joined && joined->commands ? fmin(recorded->least_seconds, joined->least_seconds) : recorded->least_seconds;
  bool wants_spares = false;
  for (int place = JOINED; place < PLANS; place++) {
    plan *plan = optimiser->plans[place];
    if (plan && plan->commands && is_timed(plan) && plan->least_seconds > usual) drop(plan, "it was slower in a trial");
    wants_spares |= plan && plan->is_blocked && !plan->is_dropped;
  }
  if (!wants_spares) spares_free(&optimiser->spares);
}

// The first way that has yet to be timed, if there is a choice; or else the fastest.
static plan *choose_plan(optimiser *optimiser, int64_t times, bool *is_trial) {
  plan *best = optimiser->plans[RECORDED], *untimed = is_timed(best) ? NULL : best;
  bool has_choice = false;
  for (int place = JOINED; place <= JOINED + min64(times, MOST_REPLAYS_A_PLAN); place++) {
    if (!is_usable(optimiser, place, times)) continue;
    plan *plan = optimiser->plans[place];
    has_choice = true;
    if (!is_timed(plan) && (!untimed || untimed->is_blocked)) untimed = plan;
    if (optimiser->planning.tries_all || (is_timed(plan) && plan->least_seconds < best->least_seconds)) best = plan;
  }
  *is_trial = has_choice && untimed && !optimiser->planning.tries_all;
  return *is_trial ? untimed : best;
}

status run_optimised(optimiser *optimiser, int64_t times) {
  optimiser->credit += optimiser->replay_seconds * (double)times;
  optimiser->latest_times = times;
  TRY(offer_plan(optimiser, JOINED));
  while (times > 0) {
    bool is_trial;
    plan *plan = choose_plan(optimiser, times, &is_trial);
    if (!is_trial || plan->is_blocked) {
      TRY(offer_plan(optimiser, JOINED + (int)min64(times, most_replays(optimiser))));
      plan = choose_plan(optimiser, times, &is_trial);
    }
    const int64_t runs = is_trial ? 1 : times / plan->replays;
    TRY(is_trial ? run_trial(optimiser, plan) : graph_run(commands_of(optimiser, plan), runs));
    if (is_trial && plan->is_blocked) drop_losers(optimiser);
    times -= runs * plan->replays;
  }
  return OK;
}

// ---- In words ----

static void explain_plan(const optimiser *optimiser, const plan *plan, text *out) {
  const struct plan *recorded = optimiser->plans[RECORDED];
  describe_plan(plan, out);
  if (plan->is_dropped && *plan->is_dropped)
    text_printf(out, "  This is not used: %s\n", plan->is_dropped);
  else if (plan->samples && recorded->samples)
    text_printf(out, "  In a trial this ran at %.2f times the speed of the launches as recorded%s\n",
                recorded->least_seconds / plan->least_seconds,
                plan->least_seconds > recorded->least_seconds ? ", so it is not used." : ".");
  else if (!plan->is_dropped && !plan->commands)
    text_put(out, "  This will be used once the replays have run long enough to repay its making.\n");
}

status explain_optimiser(optimiser *optimiser, text *out) {
  const int replays =
      (int)min64(optimiser->latest_times ? optimiser->latest_times : MOST_REPLAYS_A_PLAN, most_replays(optimiser));
  TRY(find_plan(optimiser, JOINED));
  TRY(find_plan(optimiser, JOINED + replays));
  text_put(out, "A replay by itself:\n");
  explain_plan(optimiser, optimiser->plans[JOINED], out);
  text_printf(out, replays > 1 ? "%d replays together:\n" : "A replay in passes over its grid:\n", replays);
  explain_plan(optimiser, optimiser->plans[JOINED + replays], out);
  return OK;
}
