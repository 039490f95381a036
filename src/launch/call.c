// The first half of a launch: checks it, notes what its kernel must be specialised on, and looks that kernel up. When
// warm, this builds no source and allocates nothing.
#include "src/launch/call.h"
#include "src/data/hazards.h"
#include "src/data/random.h"
#include "src/data/type.h"
#include "src/data/view.h"
#include "src/launch/plan.h"
#include "src/launch/reducer.h"
#include "src/names.h"
#include "src/source.h"

#include <inttypes.h>

const char *call_label(call *call) {
  if (!call->label) call->label = engine_label(call->engine, call->launch->label, &call->label_room);
  return call->label;
}

static status sort_arguments(call *call) {
  const kpl_launch *launch = call->launch;
  if (launch->arg_count < 0 || launch->arg_count > KPL_MAX_ARGS || (launch->arg_count && !launch->args))
    return REFUSE(call->engine, "a launch has %d arguments, and the limit is %d", launch->arg_count, KPL_MAX_ARGS);
  call->arg_count = launch->arg_count;
  for (int n = 0; n < launch->arg_count; n++) {
    const kpl_arg *arg = &launch->args[n];
    if (!arg->name) return REFUSE(call->engine, "argument %d has no name", n + 1);
    if (!arg->value || (unsigned)arg->kind > KPL_ARG_SCRATCH ||
        (!arg->type && arg->kind != KPL_ARG_VIEW && arg->kind != KPL_ARG_POOL))
      return REFUSE(call->engine, "argument '%s' lacks a value, a kind or a type", arg->name);
    int at = n;
    for (; at > 0 && strcmp(call->args[at - 1]->name, arg->name) > 0; at--) call->args[at] = call->args[at - 1];
    call->args[at] = arg;
  }
  return OK;
}

static status view_traits(const call *call, int n, traits *traits) {
  const kpl_view *view = call->args[n]->value;
  const kpl_view_facts *facts = &view->facts;
  if (view->object.engine != call->engine)
    return REFUSE(call->engine, "view '%s' belongs to another engine", facts->label);
  if (!space_reaches(call->space, view->allocation))
    return REFUSE(call->engine, "view '%s' (argument %s) is in %s memory, which the space %s cannot reach",
                  facts->label, call->args[n]->name, memory_name(facts->memory), call->space->name);
  traits->rank = (uint8_t)facts->rank;
  traits->unit = (int8_t)view->unit;
  // With one dense dimension, 64-bit offsets cost nothing, and fold into the instructions.
  traits->narrow = call->space->facts.is_gpu && view->narrow && facts->rank > (view->unit == 0);
  // A body's own loop over a dense view can then load 16 bytes at a time.
  traits->aligned = call->space->facts.is_gpu && call->launch->body->loops && !call->form.team_size &&
                    facts->rank == 1 && view->unit == 0 && (uintptr_t)view->origin % 16 == 0;
  traits->exclusive = true;
  for (int other = 0; other < call->arg_count; other++)
    if (other != n && call->args[other]->kind == KPL_ARG_VIEW && views_overlap(view, call->args[other]->value))
      traits->exclusive = false;
  return OK;
}

static status scratch_traits(const call *call, const kpl_arg *arg, traits *traits) {
  const kpl_scratch *scratch = arg->value;
  if (!call->form.team_size) return REFUSE(call->engine, "scratch '%s' needs a team policy", arg->name);
  if (scratch->level != 0 && scratch->level != 1)
    return REFUSE(call->engine, "the level of scratch '%s' must be 0 or 1, not %d", arg->name, scratch->level);
  TRY(shape_check(call->engine, arg->name, arg->type, scratch->rank, scratch->extents));
  traits->rank = (uint8_t)scratch->rank;
  traits->unit = (int8_t)(scratch->rank - 1);
  traits->narrow = scratch->level == 0;
  traits->level = (uint8_t)scratch->level;
  return OK;
}

static status find_traits(call *call) {
  for (int n = 0; n < call->arg_count; n++) {
    const kpl_arg *arg = call->args[n];
    traits *traits = &call->traits[n];
    *traits = (struct traits){.kind = (uint8_t)arg->kind};
    if (arg->kind == KPL_ARG_VIEW) TRY(view_traits(call, n, traits));
    if (arg->kind == KPL_ARG_SCRATCH) TRY(scratch_traits(call, arg, traits));
    if (arg->kind != KPL_ARG_POOL) continue;
    traits->generator = (uint8_t)((const kpl_pool *)arg->value)->generator;
    traits->replayed = call->engine->recording != NULL;
  }
  return OK;
}

// The first view of the policy's rank sets the order. If another's fastest dimension differs, that one comes second.
static void choose_order(call *call) {
  const int rank = call->form.rank;
  int order[MAX_RANK], theirs[MAX_RANK] = {0};
  for (int d = 0; d < rank; d++) order[d] = d;
  const bool is_free = call->form.pattern == PATTERN_FOR && !call->form.team_size && rank > 1;
  for (int n = 0; is_free && n < call->arg_count && !call->crossed; n++) {
    const kpl_view *view = call->args[n]->value;
    if (call->args[n]->kind != KPL_ARG_VIEW || view->facts.rank != rank) continue;
    shape_order(&view->facts, call->leading ? theirs : order);
    if (!call->leading)
      call->leading = view;
    else
      call->crossed = theirs[rank - 1] != order[rank - 1];
  }
  for (int n = 0; call->crossed && n < rank - 2; n++)
    if (order[n] == theirs[rank - 1]) order[n] = order[n + 1], order[n + 1] = theirs[rank - 1];
  for (int n = 0; n < rank; n++) call->form.order = call->form.order << 4 | order[n];
}

// Whether it pays to fetch early and to write past the caches. Both assume that the next items' elements come next.
static bool is_large(const call *call) {
  enum { FEWEST_ITEMS = 1 << 16, SHORTEST_ROW = 64, LONG_ROW = 4096 };
  const kpl_policy *policy = call->policy;
  const kpl_source *body = call->launch->body;
  const form *form = &call->form;
  const int fastest = (int)form->order & 7;
  const int64_t row = policy->hi[fastest] - policy->lo[fastest];
  if (call->count < FEWEST_ITEMS || call->space->facts.is_gpu || form->checked || form->team_size || call->crossed ||
      body->loops || body->composed || policy->dynamic || policy->tile[fastest] || row < SHORTEST_ROW)
    return false;
  if (form->pattern == PATTERN_REDUCE || (call->reducer && is_wide(form->pattern, call->reducer->type->size)))
    return false;
  int64_t bytes = 0;
  for (int n = 0; n < call->arg_count; n++) {
    if (call->args[n]->kind != KPL_ARG_VIEW || call->traits[n].rank != form->rank || call->traits[n].unit != fastest)
      continue;
    const kpl_view_facts *facts = &((const kpl_view *)call->args[n]->value)->facts;
    if (form->rank > 1 && row < LONG_ROW && abs64(facts->strides[form->order >> 4 & 7]) > row + row / 4) return false;
    bytes += min64(facts->size, call->count) * (int64_t)facts->type->size;
  }
  return bytes > space_cache_bytes(call->space);
}

static status find_form(call *call, pattern pattern) {
  kpl_engine *engine = call->engine;
  const kpl_launch *launch = call->launch;
  const kpl_policy *policy = call->policy;
  if ((unsigned)launch->math > KPL_MATH_FAST || (unsigned)launch->checking > KPL_CHECK_OFF)
    return REFUSE(engine, "a launch has an unknown maths or checking mode");
  form *form = &call->form;
  *form = (struct form){.pattern = pattern, .math = launch->math, .rank = 1};
  form->checked = launch->checking == KPL_CHECK_DEFAULT ? engine->settings.checked : launch->checking == KPL_CHECK_ON;
  if (policy->kind == KPL_TEAM) {
    form->rank = 2;
    form->team_size = (int16_t)(policy->team_size == KPL_AUTO ? -1 : policy->team_size);
    form->vector_length = (uint8_t)min64(power_of_two_below(policy->vector_length), 32);
  } else if (policy->kind == KPL_MDRANGE && policy->rank > 1) {
    enum { FURTHEST = 1 << 29 }; // leaves room for a tile's overhang
    form->rank = (uint8_t)policy->rank;
    form->narrow = call->count < INT32_MAX - FURTHEST;
    for (int d = 0; d < policy->rank; d++) form->narrow &= policy->lo[d] > -FURTHEST && policy->hi[d] < FURTHEST;
    form->narrow |= !call->space->facts.is_gpu; // a CPU ignores it, so keep to one value
  }
  if (pattern == PATTERN_SCAN && form->rank > 1)
    return REFUSE(engine, "a scan needs a policy of rank 1, not %s", form->team_size ? "a team policy" : "an mdrange");
  return OK;
}

static char *sign(char *end, const void *bytes, size_t count) { return (char *)memcpy(end, bytes, count) + count; }

// A name that is too long is cut where it still differs from every valid one.
static char *sign_name(char *end, const char *name) {
  for (int n = 0; n <= MAX_NAME_LENGTH && name[n]; n++) *end++ = name[n];
  *end = '\0';
  return end + 1;
}

static digest key_of(const call *call) {
  const kpl_launch *launch = call->launch;
  char signature[64 + 256 * sizeof(void *) + (KPL_MAX_ARGS + MAX_RANK) * (MAX_NAME_LENGTH + 2 + 32)];
  const void *const identities[] = {call->space->device, launch->body, call->reducer};
  const int32_t counts[] = {(int32_t)call->engine->settings.generation, launch->use_count};
  char *end = sign(signature, identities, sizeof identities);
  end = sign(end, counts, sizeof counts);
  end = sign(end, &call->form, sizeof call->form);
  if (launch->use_count) end = sign(end, launch->use, launch->use_count * sizeof *launch->use);
  for (int d = 0; d < call->form.rank; d++) {
    const char *name = call_index_name(call, d);
    end = sign_name(end, name ? name : "");
  }
  for (int n = 0; n < call->arg_count; n++) {
    const kpl_arg *arg = call->args[n];
    const kpl_type *type = arg->kind == KPL_ARG_VIEW   ? ((const kpl_view *)arg->value)->facts.type
                           : arg->kind == KPL_ARG_POOL ? NULL
                                                       : arg->type;
    end = sign_name(end, arg->name);
    end = sign(end, &call->traits[n], sizeof call->traits[n]);
    end = sign(end, &type, sizeof type);
    if (arg->kind != KPL_ARG_CONSTANT) continue;
    const digest value = digest_of(arg->value, type->size);
    end = sign(end, &value, sizeof value);
  }
  return digest_of(signature, end - signature);
}

status call_prepare(call *call, kpl_engine *engine, pattern pattern, const kpl_launch *launch,
                    const kpl_policy *policy) {
  call->engine = engine;
  call->launch = launch;
  call->policy = policy;
  call->space = policy->space;
  call->reducer = launch->reducer;
  call->label = NULL;
  call->leading = NULL;
  call->crossed = false;
  if (!launch->body) return REFUSE(engine, "a launch needs a body");
  TRY(sources_check(engine, launch->use, launch->use_count));
  TRY(policy_count(engine, policy, &call->count));
  TRY(space_or_default(engine, &call->space));
  if (pattern != PATTERN_FOR && !call->reducer) TRY(kpl_reducer_get(engine, "sum", TYPE_DOUBLE, &call->reducer));
  TRY(find_form(call, pattern));
  TRY(sort_arguments(call));
  TRY(find_traits(call));
  choose_order(call);
  call->form.large = is_large(call);
  return OK;
}

status call_kernel(call *call, kernel **kernel) {
  const digest key = key_of(call);
  return (*kernel = table_find(&call->engine->kernels, key)) ? OK : kernel_build(call, key, kernel);
}
