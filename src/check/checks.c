// All the work of a check is done by commands, so that a graph's replays are checked as its launches would be.
#include "src/check/checks.h"
#include "src/check/watcher.h"
#include "src/launch/kernel.h"
#include "src/launch/plan.h"
#include "src/source.h"

#include <inttypes.h>

// ---- Choosing ----

status parse_checks(kpl_engine *engine, const char *words, uint8_t *checks) {
  static const struct {
    const char *name;
    uint8_t checks;
  } known[] = {
      {"races", CHECK_RACES}, {"init", CHECK_INIT}, {"nan", CHECK_NAN}, {"all", WATCHING_CHECKS | CHECK_WARNINGS}};
  uint8_t found = CHECK_BOUNDS;
  for (const char *at = words;; at++) {
    at += strspn(at, " ");
    const size_t length = strcspn(at, ",");
    int n = 0;
    while (n < COUNT_OF(known) && (strlen(known[n].name) != length || !starts_with(at, known[n].name))) n++;
    if (n == COUNT_OF(known))
      return REFUSE(engine, "checked must be on, off, 'all', or some of 'races,init,nan', not '%s'", words);
    found |= known[n].checks;
    at += length;
    if (!*at) break;
  }
  *checks = found;
  return OK;
}

// `all` asks for what there is, so it is not refused.
static status leave_out_shadows(launch_state *state) {
  static const char words[] = "the checks 'races' and 'init' need a CPU space, such as serial";
  kpl_engine *engine = state->engine;
  if (!(state->traits.checked & CHECK_WARNINGS))
    return REFUSE(engine, "%s, and this launch is on %s", words, state->space->name);
  state->traits.checked &= ~SHADOW_CHECKS;
  const digest key = digest_of_address(words);
  if (!engine->hooks.warn || table_find(&engine->warnings, key)) return OK;
  if (!table_insert(&engine->warnings, key, engine)) return NO_MEMORY_IN(engine);
  text note = {0};
  text_printf(&note, "kpl: note: %s, so launches on a GPU go without them", words);
  engine->hooks.warn(engine->hooks.data, text_string(&note));
  text_free(&note);
  return OK;
}

status choose_checks(launch_state *state) {
  const kpl_launch *launch = state->launch;
  uint8_t *checks = &state->traits.checked;
  if (launch->checking == KPL_CHECK_OFF) return OK;
  *checks = state->engine->settings.checked | (launch->checking == KPL_CHECK_ON ? CHECK_BOUNDS : 0);
  if (launch->checks) TRY(parse_checks(state->engine, launch->checks, checks));
  // An algorithm may have been told to store NaNs. Its teams hand their results on through volatile words.
  if (launch->body->composed) *checks &= ~(CHECK_NAN | (state->policy->kind == KPL_TEAM ? CHECK_RACES : 0));
  if (*checks & SHADOW_CHECKS && on_gpu(state)) TRY(leave_out_shadows(state));
  if (*checks & CHECK_RACES && state->count > MOST_WATCHED_ITEMS)
    return REFUSE(state->engine, "at most %d items can be checked for races, and this launch has %" PRId64,
                  MOST_WATCHED_ITEMS, state->count);
  return OK;
}

// ---- Around the kernel ----

static status submit_watch(launch_state *state, text *subjects) {
  const kernel_traits *traits = &state->traits;
  const kpl_policy *policy = state->policy;
  watched_launch launch = {.traits = *traits,
                           .has_unseen_accesses = state->kernel->has_unseen_accesses,
                           .count = state->count,
                           .step = traits->steps ? policy->step : 1,
                           .subject_count = count_subjects(subjects)};
  for (int d = 0; d < traits->rank; d++) {
    launch.lo[d] = policy->list ? 0 : policy->lo[d];
    launch.extents[d] = policy->kind == KPL_MDRANGE ? policy->hi[d] - policy->lo[d] : state->count;
  }
  return submit_with_subjects(state->space, start_watch, &launch, sizeof launch, subjects);
}

// A kernel that is checked for unwritten reads notes each of its own writes. Any other is taken to write all it can.
static status follow_subjects(launch_state *state, const text *subjects) {
  const bool checks = state->traits.checked & CHECK_INIT, sees_writes = checks && !state->kernel->has_unseen_accesses;
  EACH_SUBJECT(subject, subjects) {
    if (!subject->allocation) continue;
    if (checks && subject->allocation->is_untouched) TRY(start_following(subject->allocation));
    if (subject->is_result || (subject->may_write && !sees_writes))
      TRY(follow_write(state->space, subject->allocation, &subject->facts, NULL));
  }
  return OK;
}

status begin_watching(launch_state *state) {
  const bool is_watched = state->traits.checked & WATCHING_CHECKS;
  if (is_watched && !on_gpu(state)) {
    TRY(reserve_scratch(state, state->scratch_bytes[0] + state->scratch_bytes[1]));
    TRY(find_watchers_fibres(state->engine, &state->plan.fibres));
  }
  text subjects = {0};
  gather_subjects(state, &subjects);
  status result = subjects.failed ? NO_MEMORY_IN(state->engine) : follow_subjects(state, &subjects);
  if (result == OK && is_watched) result = submit_watch(state, &subjects);
  text_free(&subjects);
  return result;
}

status end_watching(launch_state *state) {
  return state->traits.checked & SHADOW_CHECKS ? submit_call(state->space, stop_watch, NULL, 0) : OK;
}
