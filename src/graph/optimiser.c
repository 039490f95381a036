// Every way gives the same bits, so this file only weighs time.
//
// A graph earns credit: the time that a plan might have saved it so far, the present call included. It plans, and it
// compiles, only when it has earned what that costs, so a short run does neither. Each way that is ready then gets a
// few trials, and the fastest is kept.
#include "src/graph/optimiser.h"
#include "base/tunables.h"
#include "jit/background.h"
#include "src/graph/blocking.h"
#include "src/graph/compiling.h"
#include "src/graph/graph.h"
#include "src/graph/lowering.h"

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
  bool is_eager, is_running;
  double replay_credit, credit; // in seconds
  int64_t latest_times;
  plan *plans[PLANS];
  stopwatch stopwatch;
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
    if (!optimiser->plans[n]) continue;
    wait_for_compilers(optimiser->plans[n]);
    plan_free(optimiser->plans[n]);
    free(optimiser->plans[n]);
  }
  stopwatch_free(&optimiser->stopwatch, optimiser->planning.space);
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
    optimiser->replay_credit += 1e-9 * GRAPH_SAVING_PERCENT / 100 * (GRAPH_LAUNCH_NS + (*action)->bytes / bytes_a_ns);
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

// It waits for the compilers only if the `times` that are still to run will repay that.
static status make_ready(optimiser *optimiser, plan *plan, int64_t times) {
  kpl_engine *engine = optimiser->planning.engine;
  if (plan->price < 0) {
    int count;
    TRY(count_lacking(engine, plan, &count));
    plan->price =
        1e-3 * JOINED_COMPILE_MS * (double)divide_up(count, background_is_allowed() ? JOINED_COMPILED_TOGETHER : 1);
  }
  if (plan->price > 0 && !plan->lacked && !can_afford(optimiser, plan->price)) return OK;
  if (plan->price > 0 && background_is_allowed()) {
    const bool waits = optimiser->is_eager || optimiser->replay_credit * (double)times >= plan->price;
    do TRY(compile_some(engine, plan));
    while (plan->job_count && waits);
  }
  return plan->job_count ? OK : lower_plan(engine, optimiser->recorded, plan);
}

static bool is_due(const optimiser *optimiser, int place) {
  const plan *plan = optimiser->plans[place];
  if (!plan) return can_afford(optimiser, planning_seconds(optimiser, place - JOINED));
  if (plan->commands || plan->is_dropped) return false;
  return plan->job_count ? !is_compiling(plan) : can_afford(optimiser, plan->price);
}

// The recorded launches still serve if a plan cannot be had.
static status offer_plan(optimiser *optimiser, int place, int64_t times) {
  if (!is_due(optimiser, place)) return OK;
  const int64_t start = monotonic_ns();
  status result = find_plan(optimiser, place);
  plan *plan = optimiser->plans[place];
  if (result == OK && !plan->is_dropped) result = make_ready(optimiser, plan, times);
  optimiser->credit -= 1e-9 * (double)(monotonic_ns() - start);
  if (result != OK && plan) drop(plan, arena_printf(&plan->arena, "%.300s", optimiser->planning.engine->error.message));
  return optimiser->planning.tries_all ? result : OK;
}

bool give_up_spares(optimiser *optimiser) {
  if (optimiser->is_running || !optimiser->spares.views.count) return false;
  for (int place = JOINED + 1; place < PLANS; place++)
    if (optimiser->plans[place] && !optimiser->plans[place]->is_dropped)
      drop(optimiser->plans[place], "other views needed its memory");
  spares_free(&optimiser->spares);
  return true;
}

// ---- Choosing ----

static bool is_timed(const plan *plan) { return has_enough_samples(&plan->timing); }
static bool is_faster(const plan *plan, const struct plan *other) {
  return plan->timing.least_seconds < other->timing.least_seconds;
}

// A blocked plan that has lost gives up its spares, unless another may still want them.
static void drop_losers(optimiser *optimiser) {
  const plan *recorded = optimiser->plans[RECORDED], *joined = optimiser->plans[JOINED];
  const plan *usual = joined && joined->commands && is_timed(joined) && is_faster(joined, recorded) ? joined : recorded;
  bool wants_spares = false;
  for (int place = JOINED + 1; place < PLANS; place++) {
    plan *plan = optimiser->plans[place];
    if (plan && plan->commands && is_timed(plan) && is_faster(usual, plan)) drop(plan, "it was slower in a trial");
    wants_spares |= plan && !plan->is_dropped;
  }
  if (!wants_spares) spares_free(&optimiser->spares);
}

// The first way that has yet to be timed, if there is a choice; or else the fastest.
static plan *choose_plan(optimiser *optimiser, int64_t times, bool *is_trial) {
  plan *best = optimiser->plans[RECORDED], *untimed = is_timed(best) ? NULL : best;
  bool has_choice = false;
  for (int place = JOINED; place <= JOINED + min64(times, MOST_REPLAYS_A_PLAN); place++) {
    plan *plan = optimiser->plans[place];
    if (!plan || !plan->commands) continue;
    has_choice = true;
    if (!is_timed(plan) && (!untimed || untimed->is_blocked)) untimed = plan;
    if (optimiser->planning.tries_all || (is_timed(plan) && is_faster(plan, best))) best = plan;
  }
  *is_trial = has_choice && untimed && !optimiser->planning.tries_all;
  return *is_trial ? untimed : best;
}

// A blocked plan is made for the replays that are left after the other ways' trials.
static status run_replays(optimiser *optimiser, int64_t times) {
  TRY(offer_plan(optimiser, JOINED, times));
  while (times > 0) {
    bool is_trial;
    plan *plan = choose_plan(optimiser, times, &is_trial);
    if (!is_trial || plan->is_blocked) {
      TRY(offer_plan(optimiser, JOINED + (int)min64(times, most_replays(optimiser)), times));
      plan = choose_plan(optimiser, times, &is_trial);
    }
    kpl_graph *commands = plan->commands ? plan->commands : optimiser->recorded;
    const int64_t runs = is_trial ? 1 : times / plan->replays;
    TRY(is_trial ? run_trial(&optimiser->stopwatch, commands, plan->replays, &plan->timing)
                 : graph_run(commands, runs));
    if (is_trial && plan->is_blocked) drop_losers(optimiser);
    times -= runs * plan->replays;
  }
  return OK;
}

status run_optimised(optimiser *optimiser, int64_t times) {
  optimiser->credit += optimiser->replay_credit * (double)times;
  optimiser->latest_times = times;
  optimiser->is_running = true;
  const status result = run_replays(optimiser, times);
  optimiser->is_running = false;
  return result;
}

// ---- In words ----

static void explain_plan(const optimiser *optimiser, const plan *plan, text *out) {
  const struct plan *recorded = optimiser->plans[RECORDED];
  describe_plan(plan, out);
  if (plan->is_dropped && *plan->is_dropped)
    text_printf(out, "  This is not used: %s\n", plan->is_dropped);
  else if (plan->timing.samples && recorded->timing.samples)
    text_printf(out, "  In a trial this ran at %.2f times the speed of the launches as recorded%s\n",
                recorded->timing.least_seconds / plan->timing.least_seconds,
                is_faster(recorded, plan) ? ", so it is not used." : ".");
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
