// Every way gives the same bits, so this file only weighs time.
//
// A graph earns credit: the time that a route might have saved it so far, the present call included. It plans, and it
// compiles, only when it has earned what that costs, so a short run does neither. Each way that is ready then gets a
// few trials, and the fastest is kept.
#include "src/graph/optimiser.h"
#include "base/tunables.h"
#include "jit/background.h"
#include "src/graph/blocking.h"
#include "src/graph/compiling.h"
#include "src/graph/explanation.h"
#include "src/graph/graph.h"
#include "src/graph/lowering.h"

#include <stdlib.h>

// The places in `routes` before those of the blocked routes, which go by their replays.
enum { RECORDED, JOINED, ROUTES = JOINED + 1 + MOST_REPLAYS_A_ROUTE };

struct optimiser {
  journal journal;
  planning planning; // whose course is empty until the tasks have been read
  arena arena;       // of the tasks
  spares spares;
  ARRAY(kpl_view *) discards;
  kpl_graph *recorded;
  bool is_eager, is_running;
  double replay_credit, credit; // in seconds
  int64_t latest_times;
  int64_t replays, next_review; // counted from the first
  route *routes[ROUTES];
  stopwatch stopwatch;
};

optimiser *optimiser_create(kpl_engine *engine, const kpl_graph_options *options) {
  optimiser *made = calloc(1, sizeof *made);
  if (!made) return NULL;
  made->planning =
      (planning){.engine = engine, .tries_all = getenv("KPL_TEST_GRAPHS") != NULL, .spares = &made->spares};
  made->is_eager = options->optimize == KPL_OPTIMIZE_AT_ONCE;
  for (int n = 0; n < options->discard_count; n++)
    PUSH(&made->journal.arena, &made->discards, journal_hold(&made->journal, options->discard[n]));
  return made;
}

void optimiser_destroy(optimiser *optimiser) {
  if (!optimiser) return;
  for (int n = 0; n < ROUTES; n++) {
    if (!optimiser->routes[n]) continue;
    wait_for_compilers(optimiser->routes[n]);
    route_free(optimiser->routes[n]);
    free(optimiser->routes[n]);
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
    const task *reader = reader_of_old_values(&optimiser->planning.course, *view, &optimiser->arena);
    if (reader)
      return REFUSE(optimiser->planning.engine,
                    "cannot discard view '%s': '%s' reads values that it had before the replay", (*view)->facts.label,
                    reader->action->label);
  }
  return OK;
}

static status read_tasks(optimiser *optimiser) {
  planning *planning = &optimiser->planning;
  if (planning->course.tasks.count) return OK;
  jmp_buf escape;
  if (setjmp(escape)) {
    arena_free(&optimiser->arena);
    optimiser->arena = (arena){0};
    planning->course.tasks = (task_list){0};
    return NO_MEMORY_IN(planning->engine);
  }
  optimiser->arena.on_failure = &escape;
  FOR_EACH (action, optimiser->journal.actions) {
    const task *task = read_task(planning->engine, *action, &optimiser->arena);
    PUSH(&optimiser->arena, &planning->course.tasks, task);
  }
  planning->replay_length = planning->course.tasks.count;
  const status result = check_discards(optimiser);
  optimiser->arena.on_failure = NULL;
  return result;
}

status optimiser_start(optimiser *optimiser, kpl_graph *recorded) {
  planning *planning = &optimiser->planning;
  journal_close(&optimiser->journal, graph_length(recorded));
  optimiser->routes[RECORDED] = calloc(1, sizeof(route));
  if (optimiser->journal.arena.failed || !optimiser->routes[RECORDED]) return NO_MEMORY_IN(planning->engine);
  optimiser->routes[RECORDED]->replays = 1;
  optimiser->recorded = recorded;
  planning->space = graph_space(recorded);
  planning->course.discards = optimiser->discards.items;
  planning->course.discard_count = optimiser->discards.count;
  FOR_EACH (action, optimiser->journal.actions) {
    const kpl_space_facts *facts = &planning->space->facts;
    const double bytes_a_ns = facts->is_gpu ? GPU_BYTES_A_NS : THREAD_BYTES_A_NS * (double)facts->concurrency;
    optimiser->replay_credit += 1e-9 * GRAPH_SAVING_PERCENT / 100 * (GRAPH_LAUNCH_NS + (*action)->bytes / bytes_a_ns);
  }
  return optimiser->discards.count ? read_tasks(optimiser) : OK;
}

// ---- Routes ----

static void drop(route *route, const char *why) {
  route->is_dropped = why;
  kpl_release(route->commands);
  route->commands = NULL;
}

static int most_replays(const optimiser *optimiser) {
  return (int)clamp64(MOST_TASKS_A_ROUTE / optimiser->journal.actions.count, 1, MOST_REPLAYS_A_ROUTE);
}

static int blocked_place(const optimiser *optimiser, int64_t times) {
  return JOINED + (int)min64(times, most_replays(optimiser));
}

// `optimize = true` does not extend to the few replays that are left at the end of a call.
static bool is_urgent(const optimiser *optimiser, int place) {
  const bool is_main = place == JOINED || place == blocked_place(optimiser, optimiser->latest_times);
  return optimiser->planning.tries_all || (optimiser->is_eager && is_main);
}

static bool can_afford(const optimiser *optimiser, int place, double seconds) {
  return optimiser->credit >= seconds || is_urgent(optimiser, place);
}

static double planning_seconds(const optimiser *optimiser, int replays) {
  return 1e-9 * PLANNING_NS_A_LAUNCH * optimiser->journal.actions.count * (1 + replays / 8.0);
}

static status find_route(optimiser *optimiser, int place) {
  if (optimiser->routes[place]) return OK;
  TRY(read_tasks(optimiser));
  route *made = malloc(sizeof *made);
  if (!made) return NO_MEMORY_IN(optimiser->planning.engine);
  const status result = make_route(&optimiser->planning, (int)max64(place - JOINED, 1), place > JOINED, made);
  if (result == OK) {
    if (!made->is_new) made->is_dropped = "";
    optimiser->routes[place] = made;
    return OK;
  }
  route_free(made);
  free(made);
  return result;
}

// It waits for the compilers only if the `times` that are still to run will repay that.
static status make_ready(optimiser *optimiser, int place, int64_t times) {
  route *route = optimiser->routes[place];
  kpl_engine *engine = optimiser->planning.engine;
  if (route->price < 0) {
    int count;
    TRY(count_lacking(engine, route, &count));
    route->price =
        1e-3 * JOINED_COMPILE_MS * (double)divide_up(count, background_is_allowed() ? JOINED_COMPILED_TOGETHER : 1);
  }
  if (route->price > 0 && !route->lacked && !can_afford(optimiser, place, route->price)) return OK;
  if (route->price > 0 && background_is_allowed()) {
    const bool waits = is_urgent(optimiser, place) || optimiser->replay_credit * (double)times >= route->price;
    do TRY(compile_some(engine, route));
    while (route->job_count && waits);
  }
  return route->job_count ? OK : lower_route(engine, optimiser->recorded, route);
}

static bool is_due(const optimiser *optimiser, int place) {
  const route *route = optimiser->routes[place];
  if (!route) return can_afford(optimiser, place, planning_seconds(optimiser, place - JOINED));
  if (route->commands || route->is_dropped) return false;
  return route->job_count ? !is_compiling(route) : can_afford(optimiser, place, route->price);
}

// The recorded launches still serve if a route cannot be had.
static status offer_route(optimiser *optimiser, int place, int64_t times) {
  if (!is_due(optimiser, place)) return OK;
  const int64_t start = monotonic_ns();
  status result = find_route(optimiser, place);
  route *route = optimiser->routes[place];
  if (result == OK && !route->is_dropped) result = make_ready(optimiser, place, times);
  if (!is_urgent(optimiser, place)) optimiser->credit -= 1e-9 * (double)(monotonic_ns() - start);
  if (result != OK && route)
    drop(route, arena_printf(&route->arena, "%.300s", optimiser->planning.engine->error.message));
  return optimiser->planning.tries_all ? result : OK;
}

bool give_up_spares(optimiser *optimiser) {
  if (optimiser->is_running || !optimiser->spares.views.count) return false;
  for (int place = JOINED + 1; place < ROUTES; place++)
    if (optimiser->routes[place] && !optimiser->routes[place]->is_dropped)
      drop(optimiser->routes[place], "other views needed its memory");
  spares_free(&optimiser->spares);
  return true;
}

// ---- Choosing ----

static bool is_timed(const route *route) { return has_enough_samples(&route->timing); }
static bool is_faster(const route *route, const struct route *other) {
  return route->timing.least_seconds < other->timing.least_seconds;
}

static bool is_far_behind(const route *route, const struct route *other) {
  return 100 * route->timing.least_seconds > CLOSE_TRIAL_PERCENT * other->timing.least_seconds;
}

// A CPU's other work can spoil a trial. So the ways that came close to the fastest are timed again, ever more rarely.
static void review(optimiser *optimiser) {
  route **routes = optimiser->routes, *best = routes[RECORDED];
  optimiser->next_review = optimiser->replays * REVIEW_FACTOR + MOST_REPLAYS_A_ROUTE;
  for (int place = JOINED; place < ROUTES; place++)
    if (routes[place] && routes[place]->commands && is_timed(routes[place]) && is_faster(routes[place], best))
      best = routes[place];
  for (int place = RECORDED; place < ROUTES; place++)
    if (routes[place] && !is_far_behind(routes[place], best))
      routes[place]->timing = (timing){.least_seconds = routes[place]->timing.least_seconds};
}

// A blocked route that has lost gives up its spares, unless another may still want them.
static void drop_losers(optimiser *optimiser) {
  const route *recorded = optimiser->routes[RECORDED], *joined = optimiser->routes[JOINED];
  const route *usual =
      joined && joined->commands && is_timed(joined) && is_faster(joined, recorded) ? joined : recorded;
  bool wants_spares = false;
  for (int place = JOINED + 1; place < ROUTES; place++) {
    route *route = optimiser->routes[place];
    if (route && route->commands && is_timed(route) && is_far_behind(route, usual))
      drop(route, "it was slower in a trial");
    wants_spares |= route && !route->is_dropped;
  }
  if (!wants_spares) spares_free(&optimiser->spares);
}

static bool beats(const optimiser *optimiser, const route *route, const struct route *best) {
  if (!is_timed(route)) return false;
  return best == optimiser->routes[RECORDED] ? has_won(&route->timing, &best->timing) : is_faster(route, best);
}

// The first way that has yet to be timed, if there is a choice; or else the fastest.
static route *choose_route(optimiser *optimiser, int64_t times, bool *is_trial) {
  route *best = optimiser->routes[RECORDED], *untimed = is_timed(best) ? NULL : best;
  bool has_choice = false;
  for (int place = JOINED; place < ROUTES; place++) {
    route *route = optimiser->routes[place];
    if (!route || !route->commands) continue;
    has_choice = true; // if not in what is left of this call, then in the next
    if (route->replays > times) continue;
    if (!is_timed(route) && (!untimed || untimed->is_blocked)) untimed = route;
    if (optimiser->planning.tries_all || beats(optimiser, route, best)) best = route;
  }
  *is_trial = has_choice && untimed && !optimiser->planning.tries_all;
  return *is_trial ? untimed : best;
}

// Unless it is urgent, a blocked route is made for the replays that are left after the other ways' trials.
static status run_replays(optimiser *optimiser, int64_t times) {
  TRY(offer_route(optimiser, JOINED, times));
  if (optimiser->is_eager) TRY(offer_route(optimiser, blocked_place(optimiser, times), times));
  while (times > 0) {
    bool is_trial;
    route *route = choose_route(optimiser, times, &is_trial);
    if (!is_trial || route->is_blocked) {
      TRY(offer_route(optimiser, blocked_place(optimiser, times), times));
      route = choose_route(optimiser, times, &is_trial);
    }
    kpl_graph *commands = route->commands ? route->commands : optimiser->recorded;
    const int64_t runs = is_trial ? 1 : times / route->replays;
    TRY(is_trial ? run_trial(&optimiser->stopwatch, commands, route->replays, &route->timing)
                 : graph_run(commands, runs));
    if (is_trial && route->is_blocked) drop_losers(optimiser);
    times -= runs * route->replays;
  }
  return OK;
}

status run_optimised(optimiser *optimiser, int64_t times) {
  optimiser->credit += optimiser->replay_credit * (double)times;
  optimiser->latest_times = times;
  if (optimiser->replays >= optimiser->next_review && !optimiser->planning.space->facts.is_gpu) review(optimiser);
  optimiser->replays += times;
  optimiser->is_running = true;
  const status result = run_replays(optimiser, times);
  optimiser->is_running = false;
  return result;
}

status explain_optimiser(optimiser *optimiser, text *out) {
  const int replays =
      (int)min64(optimiser->latest_times ? optimiser->latest_times : MOST_REPLAYS_A_ROUTE, most_replays(optimiser));
  TRY(find_route(optimiser, JOINED));
  TRY(find_route(optimiser, JOINED + replays));
  explain_route(optimiser->routes[JOINED], &optimiser->routes[RECORDED]->timing, out);
  explain_route(optimiser->routes[JOINED + replays], &optimiser->routes[RECORDED]->timing, out);
  return OK;
}
