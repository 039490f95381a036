// Describes a launch in the generator's terms, which know nothing of the engine. kernel_key() must cover everything
// that make_signature() reads. Sources, types and reducers are kept once each, so the key can hold their addresses.
#include "src/launch/signature.h"
#include "src/data/type.h"
#include "src/launch/arguments.h"
#include "src/launch/policy.h"
#include "src/launch/reducer.h"
#include "src/names.h"
#include "src/source.h"

#include <inttypes.h>
#include <stdlib.h>

// ---- The key ----

static char *append(char *end, const void *bytes, size_t count) { return (char *)memcpy(end, bytes, count) + count; }

// A name that is too long is cut where it still differs from every valid one.
static char *append_name(char *end, const char *name) {
  for (int n = 0; name && n <= MAX_NAME_LENGTH && name[n]; n++) *end++ = name[n];
  *end = '\0';
  return end + 1;
}

digest kernel_key(const launch_state *state) {
  enum { NAME_BYTES = MAX_NAME_LENGTH + 2, ARGUMENT_BYTES = NAME_BYTES + 32 };
  char bytes[64 + MAX_USES * sizeof(void *) + MAX_RANK * NAME_BYTES + KPL_MAX_ARGS * ARGUMENT_BYTES];
  const kpl_launch *launch = state->launch;
  const void *const identities[] = {state->space->device, launch->body, state->reducer};
  const int32_t counts[] = {(int32_t)state->engine->settings.generation, launch->use_count};
  char *end = append(bytes, identities, sizeof identities);
  end = append(end, counts, sizeof counts);
  end = append(end, &state->traits, sizeof state->traits);
  end = append(end, &state->traversal, sizeof state->traversal);
  if (launch->use_count) end = append(end, launch->use, launch->use_count * sizeof *launch->use);
  for (int d = 0; d < state->traits.rank; d++) end = append_name(end, policy_index_name(state->policy, d));
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++) {
    end = append_name(end, argument->given->name);
    end = append(end, &argument->traits, sizeof argument->traits);
    end = append(end, &argument->type, sizeof argument->type);
    if (!argument->kind->is_constant) continue;
    const digest value = digest_of(argument->given->value, argument->type->size);
    end = append(end, &value, sizeof value);
  }
  return digest_of(bytes, end - bytes);
}

// ---- Types ----

const c_type *c_type_of(const kpl_type *facts, arena *arena) {
  static const c_kind kinds[] = {[KPL_BOOL] = C_BOOL,         [KPL_SIGNED] = C_SIGNED, [KPL_UNSIGNED] = C_UNSIGNED,
                                 [KPL_FLOATING] = C_FLOATING, [KPL_STRUCT] = C_STRUCT, [KPL_ARRAY] = C_ARRAY};
  const type *type = type_of(facts);
  c_type *made = NEW(arena, c_type);
  c_field *fields = facts->fields ? arena_allocate(arena, facts->count * sizeof *fields) : NULL;
  if (!made) return NULL;
  for (int n = 0; fields && n < facts->count; n++)
    fields[n] = (c_field){facts->fields[n].name, c_type_of(facts->fields[n].type, arena)};
  *made = (c_type){.kind = kinds[facts->kind],
                   .name = is_number(facts) ? facts->name : type->c_name,
                   .c_name = type->c_name,
                   .definition = type->definition,
                   .size = facts->size,
                   .count = facts->count,
                   .fields = fields,
                   .element = facts->element ? c_type_of(facts->element, arena) : NULL,
                   .copy = type->copy ? &type->copy->snippet : NULL};
  return made;
}

typedef struct builder {
  const launch_state *state;
  arena *arena;
  signature *signature;
} builder;

// ---- The user's C ----

static bool is_among(const snippet *const *list, int count, const snippet *snippet) {
  for (int n = 0; n < count; n++)
    if (list[n] == snippet) return true;
  return false;
}

static void add_library(builder *builder, const kpl_source *library);

// Notes the user's pieces of a source, and the libraries that they use.
static void add_pieces(builder *builder, const kpl_source *source) {
  signature *signature = builder->signature;
  if (!source->composed) {
    if (is_among(signature->pieces.items, signature->pieces.count, &source->snippet)) return;
    PUSH(builder->arena, &signature->pieces, &source->snippet);
  }
  for (int n = 0; n < source->part_count; n++) add_pieces(builder, source->parts[n]);
  for (int n = 0; n < source->use_count; n++) add_library(builder, source->use[n]);
}

static void add_library(builder *builder, const kpl_source *library) {
  signature *signature = builder->signature;
  add_pieces(builder, library);
  if (!is_among(signature->libraries.items, signature->libraries.count, &library->snippet))
    PUSH(builder->arena, &signature->libraries, &library->snippet);
}

static void add_code(builder *builder) {
  const kpl_launch *launch = builder->state->launch;
  builder->signature->body = &launch->body->snippet;
  add_pieces(builder, launch->body);
  for (int n = 0; n < launch->use_count; n++) add_library(builder, launch->use[n]);
}

// ---- The reducer ----

// `path` leads to this reducer's result, which stands `count` times in the whole.
static void add_leaves(builder *builder, const kpl_reducer *reducer, const char *path, int64_t count) {
  arena *arena = builder->arena;
  const kpl_type *type = reducer->type;
  reducer_leaf leaf = {.path = path, .count = count, .operation = reducer->operation};
  switch (reducer->kind) {
  case REDUCER_ARRAY:
    path = arena_printf(arena, "%s[kpl_n / %" PRId64 " %% %" PRId64 "]", path, count, type->count);
    return add_leaves(builder, reducer->members[0], path, count * type->count);
  case REDUCER_COMBINED:
    for (int n = 0; n < reducer->count; n++)
      add_leaves(builder, reducer->members[n], arena_printf(arena, "%s.%s", path, type->fields[n].name), count);
    return;
  case REDUCER_BUILT_IN: leaf.type = c_type_of(reducer->number, arena); break;
  case REDUCER_CUSTOM:
    for (int n = 0; n < reducer->count; n++) add_library(builder, reducer->members[n]);
    add_pieces(builder, reducer->init);
    add_pieces(builder, reducer->join);
    leaf.type = c_type_of(type, arena);
    leaf.init = &reducer->init->snippet;
    leaf.join = &reducer->join->snippet;
  }
  PUSH(arena, &builder->signature->leaves, leaf);
}

static void add_reducer(builder *builder, const kpl_reducer *reducer) {
  builder->signature->accumulator = c_type_of(reducer->type, builder->arena);
  builder->signature->joins_exactly = reducer->exact;
  add_leaves(builder, reducer, "", 1);
}

// ---- The arguments ----

static status check_argument_name(const launch_state *state, int n) {
  static const char *const taken[] = {"acc", "final", "league_size", "team_size"};
  kpl_engine *engine = state->engine;
  const char *name = state->arguments[n].given->name;
  if (!state->launch->body->composed || !starts_with(name, "kpl_")) TRY(check_name(engine, "argument", name));
  if (n > 0 && same_string(name, state->arguments[n - 1].given->name))
    return REFUSE(engine, "two arguments are named '%s'", name);
  for (int t = 0; t < (state->traits.team_size ? 4 : 2); t++)
    if (same_string(name, taken[t]))
      return REFUSE(engine, "an argument cannot be named '%s': the body has its own", name);
  for (int d = 0; d < state->traits.rank; d++)
    if (same_string(name, policy_index_name(state->policy, d)))
      return REFUSE(engine, "an argument cannot be named '%s': that is an index of the policy", name);
  return OK;
}

static status check_arguments(const launch_state *state) {
  size_t bytes = sizeof(kpl_plan);
  for (int n = 0; n < state->argument_count; n++) {
    const argument *argument = &state->arguments[n];
    TRY(check_argument_name(state, n));
    bytes += argument->words * sizeof(int64_t) + argument->kind->in_kernel.has_pointer * sizeof(void *);
  }
  if (bytes <= MAX_PARAMS_BYTES) return OK;
  return REFUSE(state->engine, "the arguments take %zu bytes, and the limit is %d; put large values in views", bytes,
                MAX_PARAMS_BYTES);
}

static void add_struct(builder *builder, const kpl_type *facts) {
  const type *type = type_of(facts);
  FOR_EACH (known, builder->signature->structs) {
    if ((*known)->definition == type->definition) return;
  }
  const c_type *made = c_type_of(facts, builder->arena);
  if (made) PUSH(builder->arena, &builder->signature->structs, made);
  if (type->copy) add_pieces(builder, type->copy);
}

static void add_parameters(builder *builder) {
  const launch_state *state = builder->state;
  for (int n = 0; n < state->argument_count; n++) {
    const argument *argument = &state->arguments[n];
    const parameter parameter = {.kind = &argument->kind->in_kernel,
                                 .number = n,
                                 .name = argument->given->name,
                                 .traits = argument->traits,
                                 .type = argument->type ? c_type_of(argument->type, builder->arena) : NULL,
                                 .constant = argument->kind->is_constant ? argument->given->value : NULL};
    PUSH(builder->arena, &builder->signature->parameters, parameter);
    if (argument->type && argument->type->kind == KPL_STRUCT) add_struct(builder, argument->type);
  }
}

// ---- The types of spans and refs ----

// A number; or else the struct of that name which an argument has, or which was declared last.
static const kpl_type *element_named(const launch_state *state, const char *name) {
  if (type_named(name)) return type_named(name);
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++)
    if (argument->type && same_string(type_of(argument->type)->c_name, name)) return argument->type;
  return struct_named(state->engine, name);
}

// Declares the word's type, if it is kpl_span_TYPE or kpl_refN_TYPE. Both prefixes have nine characters.
static void add_ref(builder *builder, const char *word) {
  const bool is_ref = starts_with(word, "kpl_ref") && word[7] >= '1' && word[7] <= '8' && word[8] == '_';
  if (!is_ref && !starts_with(word, "kpl_span_")) return;
  const kpl_type *element = element_named(builder->state, word + strlen("kpl_span_"));
  if (!element) return;
  const ref_type ref = {word, is_ref ? word[7] - '0' : 1, c_type_of(element, builder->arena)};
  PUSH(builder->arena, &builder->signature->refs, ref);
}

status make_signature(const launch_state *state, arena *arena, signature *signature) {
  TRY(policy_check_names(state->engine, state->policy));
  TRY(check_arguments(state));
  *signature = (struct signature){.traits = state->traits};
  for (int d = 0; d < state->traits.rank; d++) signature->indices[d] = policy_index_name(state->policy, d);
  builder builder = {state, arena, signature};
  add_code(&builder);
  add_parameters(&builder);
  if (state->reducer) add_reducer(&builder, state->reducer);
  const effects effects = effects_of(signature, arena);
  FOR_EACH (word, effects.ours) add_ref(&builder, arena_copy(arena, word->start, word->length));
  return arena->failed ? NO_MEMORY_IN(state->engine) : OK;
}
