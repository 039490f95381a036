// A script mostly repeats a few launches, with the same views and other numbers. Their checks, and the choice of their
// kernel, would come out the same each time, so each device keeps the outcomes of recent ones.
//
// A launch is written out as a request: a list of words that holds everything that those steps may read. That is the
// code, the settings, the policy, the arguments' names and types, and each view's shape and place in memory. Requests
// are compared in full. They hold the addresses only of what lives as long as the engine, so none can go stale.
//
// Only launches of views and scalars are remembered. Other kinds of argument have state that changes.
#include "src/launch/recall.h"
#include "base/tunables.h"
#include "src/launch/kernel.h"
#include "src/launch/signature.h"

#include <stddef.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 24, WAYS = 4 };
// The part of a launch_state that decides the kernel.
enum { CHOICES = offsetof(launch_state, traits), CHOICES_BYTES = offsetof(launch_state, kernel) - CHOICES };

typedef struct outcome {
  digest kernel_key; // since the kernel may have been unloaded
  const kpl_reducer *reducer;
  int64_t count;
  char choices[CHOICES_BYTES];
  int leading;                    // the argument that has the leading view, or -1
  uint8_t places[MOST_ARGUMENTS]; // of each argument among those that were given
  request request;
  argument arguments[MOST_ARGUMENTS];
} outcome;

// A request's hash picks one set, in which it may take any place.
typedef struct set {
  uint64_t hashes[WAYS], last_used[WAYS];
  outcome outcomes[WAYS];
} set;

typedef struct recent_launches {
  uint32_t glimpses[RECALL_GLIMPSES]; // hashes of requests. One that has come only once is not worth keeping
  set sets[RECALL_SETS];
} recent_launches;

recent_launches *recent_launches_create(void) { return calloc(1, sizeof(recent_launches)); }

// ---- Writing a request ----

// Each of these functions returns the end of what it wrote, or NULL if the launch cannot be remembered. None writes
// more than this, besides a name.
enum { MOST_WORDS_A_STEP = 8 + 3 * MAX_RANK };

static uint64_t pair(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

// The last word of a name has a zero in its highest byte. Room for one more step is left after it.
static inline uint64_t *write_name(const request *request, uint64_t *at, const char *name) {
  if (!name) return NULL;
  for (; at < request->words + REQUEST_WORDS - MOST_WORDS_A_STEP; at++) {
    uint64_t word = 0;
    while (*name && !(word >> 56)) word = word << 8 | (unsigned char)*name++;
    *at = word;
    if (!(word >> 56)) return at + 1;
  }
  return NULL;
}

static uint64_t *write_code(const launch_state *state, pattern pattern, const kpl_space *space, uint64_t *at) {
  const kpl_launch *launch = state->launch;
  const settings *settings = &state->engine->settings;
  if ((unsigned)launch->use_count > MOST_ARGUMENTS || (launch->use_count && !launch->use) || launch->checks)
    return NULL;
  *at++ = (uintptr_t)launch->body;
  *at++ = (uintptr_t)launch->reducer;
  *at++ = pair(launch->math, launch->checking);
  *at++ = pair(settings->generation, (uint32_t)space->facts.concurrency);
  *at++ = pair(launch->arg_count << 8 | launch->use_count, pattern << 8 | settings->checked);
  for (int n = 0; n < launch->use_count; n++) *at++ = (uintptr_t)launch->use[n];
  return at;
}

static uint64_t *write_policy(const kpl_policy *policy, request *request, uint64_t *at) {
  const int rank = policy->kind == KPL_MDRANGE ? policy->rank : 1;
  const bool has_names = policy->kind == KPL_MDRANGE && policy->names[0];
  if (policy->list || rank < 1 || rank > MAX_RANK) return NULL;
  *at++ = pair(policy->kind, rank << 2 | has_names << 1 | policy->dynamic);
  *at++ = policy->team_size;
  *at++ = policy->vector_length;
  *at++ = policy->chunk;
  *at++ = policy->step;
  for (int d = 0; d < rank; d++) {
    *at++ = policy->lo[d];
    *at++ = policy->hi[d];
    *at++ = policy->tile[d];
    request->hash = mix_hash(request->hash, policy->lo[d] + 3 * (uint64_t)policy->hi[d]);
  }
  for (int d = 0; has_names && d < rank && at; d++) at = write_name(request, at, policy->names[d]);
  return at;
}

static uint64_t *write_view(const kpl_view *view, uint64_t *at) {
  const kpl_view_facts *facts = &view->facts;
  const allocation *allocation = view->allocation;
  const int rank = facts->rank;
  *at++ = pair(rank << 8 | facts->layout, facts->memory << 2 | facts->read_only << 1 | allocation->lent);
  *at++ = (uintptr_t)facts->type;
  *at++ = (uintptr_t)facts->data;
  *at++ = (uintptr_t)allocation->home;
  *at++ = (uintptr_t)allocation->data;
  *at++ = allocation->bytes;
  for (int d = 0; d < rank; d++) {
    *at++ = facts->extents[d];
    *at++ = facts->strides[d];
    *at++ = facts->begins[d];
  }
  return at;
}

static uint64_t *write_argument(const kpl_engine *engine, const kpl_arg *given, request *request, uint64_t *at) {
  at = write_name(request, at, given->name);
  if (!at || !given->value) return NULL;
  *at++ = given->kind;
  if (given->kind == KPL_ARG_SCALAR) {
    *at++ = (uintptr_t)given->type;
    return at;
  }
  const kpl_view *view = given->value;
  if (given->kind != KPL_ARG_VIEW || view->object.engine != engine) return NULL;
  request->hash = mix_hash(request->hash, (uintptr_t)view->facts.data);
  return write_view(view, at);
}

static bool write_request(const launch_state *state, pattern pattern, const kpl_space *space, request *request) {
  const kpl_launch *launch = state->launch;
  if ((unsigned)launch->arg_count > MOST_ARGUMENTS || (launch->arg_count && !launch->args)) return false;
  request->hash = mix_hash(0, (uintptr_t)launch->body);
  uint64_t *at = write_code(state, pattern, space, request->words);
  if (at) at = write_policy(state->policy, request, at);
  for (int n = 0; n < launch->arg_count && at; n++) at = write_argument(state->engine, &launch->args[n], request, at);
  if (at) request->length = (int)(at - request->words);
  return at != NULL;
}

// ---- Keeping outcomes ----

static set *set_for(const kpl_space *space, const request *request) {
  return &space->root->recent_launches->sets[(request->hash >> 48) % RECALL_SETS];
}

static bool is_same(const request *a, const request *b) {
  return a->length == b->length && memcmp(a->words, b->words, a->length * sizeof *a->words) == 0;
}

static void restore(launch_state *state, const outcome *outcome) {
  state->reducer = outcome->reducer;
  state->count = outcome->count;
  memcpy((char *)state + CHOICES, outcome->choices, CHOICES_BYTES);
  for (int n = 0, count = state->argument_count; n < count; n++) {
    argument *argument = &state->arguments[n];
    *argument = outcome->arguments[n];
    argument->given = &state->launch->args[outcome->places[n]];
    if (argument->view) argument->view = argument->given->value;
  }
  state->leading = outcome->leading < 0 ? NULL : state->arguments[outcome->leading].view;
}

bool recall_launch(launch_state *state, pattern pattern, request *request) {
  kpl_engine *engine = state->engine;
  kpl_space *space = state->space ? state->space : engine->default_space;
  request->length = 0;
  if (!space || space->object.engine != engine || !write_request(state, pattern, space, request)) return false;
  set *set = set_for(space, request);
  for (int way = 0; way < WAYS; way++) {
    const outcome *outcome = &set->outcomes[way];
    if (set->hashes[way] != request->hash || !is_same(&outcome->request, request)) continue;
    kernel *kernel = table_find(&engine->kernels, outcome->kernel_key);
    if (!kernel || kernel->job) return false; // find_kernel swaps a quick build for the optimised one
    kernel->last_used = set->last_used[way] = ++engine->clock;
    state->space = space;
    state->kernel = kernel;
    restore(state, outcome);
    return true;
  }
  return false;
}

static bool was_glimpsed(const kpl_space *space, const request *request) {
  const uint32_t hash = (uint32_t)(request->hash >> 32);
  uint32_t *glimpse = &space->root->recent_launches->glimpses[hash % RECALL_GLIMPSES];
  const bool is_repeat = *glimpse == hash;
  *glimpse = hash;
  return is_repeat;
}

void remember_launch(const launch_state *state, const request *request) {
  if (!request->length || state->type_count || !was_glimpsed(state->space, request)) return;
  set *set = set_for(state->space, request);
  int oldest = 0;
  for (int way = 1; way < WAYS; way++)
    if (set->last_used[way] < set->last_used[oldest]) oldest = way;
  set->hashes[oldest] = request->hash;
  set->last_used[oldest] = state->engine->clock;
  outcome *outcome = &set->outcomes[oldest];
  outcome->kernel_key = kernel_key(state);
  outcome->reducer = state->reducer;
  outcome->count = state->count;
  outcome->leading = -1;
  memcpy(outcome->choices, (const char *)state + CHOICES, CHOICES_BYTES);
  memcpy(&outcome->request, request, offsetof(struct request, words) + request->length * sizeof *request->words);
  for (int n = state->argument_count - 1; n >= 0; n--) {
    const argument *argument = &state->arguments[n];
    outcome->arguments[n] = *argument;
    outcome->places[n] = (uint8_t)(argument->given - state->launch->args);
    if (argument->view && argument->view == state->leading) outcome->leading = n;
  }
}
