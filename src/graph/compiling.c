// A job that cannot start, or that fails, leaves its kernel to the launch that lowers it.
#include "src/graph/compiling.h"
#include "jit/background.h"
#include "jit/cache.h"
#include "src/launch/launch.h"

typedef struct survey {
  kpl_engine *engine;
  route *route;
  bool starts_jobs;
  arena arena;
  ARRAY(digest) lacking; // of sources
} survey;

static status survey_launch(survey *survey, pattern pattern, const kpl_launch *launch) {
  const char *folder = survey->engine->settings.cache_dir;
  route *route = survey->route;
  text source = {0};
  target target;
  const status result = launch_source(survey->engine, pattern, launch, &target, &source);
  const digest key = digest_of(text_string(&source), source.length);
  bool is_new = result == OK && source.length;
  FOR_EACH (known, survey->lacking) is_new &= !same_digest(*known, key);
  if (is_new && cache_lacks(folder, &target, MATH_STRICT, source.data)) {
    PUSH(&survey->arena, &survey->lacking, key);
    const bool starts = survey->starts_jobs && route->job_count < COUNT_OF(route->jobs);
    background_job *job = starts ? background_start(folder, &target, MATH_STRICT, source.data) : NULL;
    if (job) route->jobs[route->job_count++] = job;
  }
  text_free(&source);
  return result;
}

static bool repeats_earlier(const route *route, group *const *at) {
  for (group *const *earlier = route->groups.items; earlier < at; earlier++)
    if ((*earlier)->kernel && (*earlier)->kernel->launch.body == (*at)->kernel->launch.body) return true;
  return false;
}

static status survey_group(survey *survey, group *const *at) {
  const group *group = *at;
  if (group->kernel && !repeats_earlier(survey->route, at))
    return survey_launch(survey, group->kernel->pattern, &group->kernel->launch);
  FOR_EACH (task, group->tasks) {
    if ((group->bands || group->strips) && (*task)->action->transfer)
      TRY(survey_launch(survey, PATTERN_FOR, &(*task)->launch));
  }
  return OK;
}

static status survey_route(survey survey, int *count) {
  status result = OK;
  FOR_EACH (group, survey.route->groups) {
    if (result == OK) result = survey_group(&survey, group);
  }
  *count = survey.lacking.count;
  arena_free(&survey.arena);
  return result;
}

status count_lacking(kpl_engine *engine, route *route, int *count) {
  return survey_route((survey){.engine = engine, .route = route}, count);
}

status compile_some(kpl_engine *engine, route *route) {
  int count;
  wait_for_compilers(route);
  TRY(count_lacking(engine, route, &count));
  if (!count || count == route->lacked) return OK;
  return survey_route((survey){.engine = engine, .route = route, .starts_jobs = true}, &route->lacked);
}

bool is_compiling(const route *route) {
  for (int n = 0; n < route->job_count; n++)
    if (!background_is_done(route->jobs[n])) return true;
  return false;
}

void wait_for_compilers(route *route) {
  while (route->job_count) background_free(route->jobs[--route->job_count]);
}
