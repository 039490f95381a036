// Describes a launch in the generator's terms, which know nothing of the engine. kernel_key() must cover everything
// that make_signature() reads. Programs and types are kept once each, so the key can hold their addresses.
#include "src/launch/signature.h"
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "src/data/type.h"
#include "src/launch/arguments.h"
#include "src/launch/policy.h"
#include "src/launch/program.h"
#include "src/launch/reducer.h"
#include "src/names.h"
#include "src/source.h"

#include <inttypes.h>
#include <stdlib.h>

// ---- The key ----

static char *append(char *end, const void *bytes, size_t count) { return (char *)memcpy(end, bytes, count) + count; }

// What a key holds of an argument. It has no padding.
typedef struct argument_key {
  const kpl_type *type;
  argument_traits traits;
  int32_t slot;
} argument_key;

digest kernel_key(const launch_state *state) {
  enum { MOST_EACH = sizeof(argument_key) + 2 * sizeof(digest) + sizeof(void *) };
  char bytes[96 + KPL_MAX_ARGS * MOST_EACH];
  const void *const identities[] = {state->space->device, state->program};
  char *end = append(bytes, identities, sizeof identities);
  end = append(end, &state->traits, sizeof state->traits);
  end = append(end, &state->traversal, sizeof state->traversal);
  end = append(end, (const int32_t[]){state->argument_count, state->type_count}, 2 * sizeof(int32_t));
  for (int n = 0; n < state->type_count; n++) end = append(end, &state->types[n], sizeof *state->types);
  for (const argument *argument = state->arguments; argument < state->arguments + state->argument_count; argument++) {
    const kpl_arg *given = argument->given;
    end = append(end, &(argument_key){argument->type, argument->traits, argument->slot}, sizeof(argument_key));
    if (argument->slot < 0) end = append(end, (digest[]){digest_of(given->name, strlen(given->name))}, sizeof(digest));
    if (UNLIKELY(argument->kind->in_kernel.role == REDUCER_ROLE)) end = append(end, &given->value, sizeof given->value);
    if (argument->kind->is_constant)
      end = append(end, (digest[]){digest_of(given->value, argument->type->size)}, sizeof(digest));
  }
  return digest_of(bytes, end - bytes);
}

// ---- Types ----

// NULL if memory ran out.
static const c_type *c_type_of(const kpl_type *facts, arena *arena) {
  static const c_kind kinds[] = {
      [KPL_BOOL] = C_BOOL,     [KPL_SIGNED] = C_SIGNED, [KPL_UNSIGNED] = C_UNSIGNED, [KPL_FLOATING] = C_FLOATING,
      [KPL_STRUCT] = C_STRUCT, [KPL_ARRAY] = C_ARRAY,   [KPL_COMPLEX] = C_COMPLEX};
  const type *type = type_of(facts);
  c_type *made = NEW(arena, c_type);
  c_field *fields = facts->fields ? arena_allocate(arena, facts->count * sizeof *fields) : NULL;
  if (!made) return NULL;
  for (int n = 0; fields && n < facts->count; n++)
    fields[n] = (c_field){facts->fields[n].name, c_type_of(facts->fields[n].type, arena)};
  *made = (c_type){.kind = kinds[facts->kind],
                   .name = is_number_or_complex(facts) ? facts->name : type->c_name,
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
  int owner;  // of the reducer whose leaves are being added
  table seen; // the structs and sources that have been added
} builder;

// True only the first time that it is asked about something in that role.
static bool is_new(builder *builder, const void *thing, uint64_t role) {
  digest key = digest_of_address(thing);
  key.high += role;
  if (table_find(&builder->seen, key)) return false;
  builder->arena->failed |= !table_insert(&builder->seen, key, builder);
  return !builder->arena->failed;
}

enum { AS_STRUCT, AS_PIECE, AS_LIBRARY };

static void add_piece(builder *builder, const kpl_source *source) {
  if (!source->composed && is_new(builder, source, AS_PIECE))
    PUSH(builder->arena, &builder->signature->pieces, &source->snippet);
}

static void add_struct(builder *builder, const kpl_type *facts) {
  if (!facts || facts->kind != KPL_STRUCT || !is_new(builder, facts, AS_STRUCT)) return;
  const c_type *made = c_type_of(facts, builder->arena);
  if (made) PUSH(builder->arena, &builder->signature->structs, made);
  if (type_of(facts)->copy) add_piece(builder, type_of(facts)->copy);
}

// ---- The user's C ----

typedef struct visit {
  const kpl_source *source;
  bool is_library;
  int next; // of its parts, and then of the libraries that it uses
} visit;

// Notes a source's pieces and structs, and each library after those that it uses. A chain of libraries may be too long
// to recurse along.
static void add_source(builder *builder, const kpl_source *root, bool is_library) {
  if (is_library && !is_new(builder, root, AS_LIBRARY)) return;
  ARRAY(visit) path = {0};
  add_piece(builder, root);
  PUSH(builder->arena, &path, (visit){root, is_library, 0});
  while (path.count) {
    visit *top = &path.items[path.count - 1];
    const kpl_source *source = top->source;
    const int n = top->next++;
    if (n == source->part_count + source->use_count) {
      if (top->is_library) PUSH(builder->arena, &builder->signature->libraries, &source->snippet);
      for (int s = 0; s < source->struct_count; s++) add_struct(builder, source->structs[s]);
      path.count--;
      continue;
    }
    const bool is_part = n < source->part_count;
    const kpl_source *below = is_part ? source->parts[n] : source->use[n - source->part_count];
    if (!is_part && !is_new(builder, below, AS_LIBRARY)) continue;
    add_piece(builder, below);
    PUSH(builder->arena, &path, (visit){below, !is_part, 0});
  }
}

// ---- The reducer ----

// `path` leads to this reducer's result, which stands `count` times in the whole.
static void add_leaves(builder *builder, const kpl_reducer *reducer, const char *path, int64_t count) {
  arena *arena = builder->arena;
  const kpl_type *type = reducer->type;
  reducer_leaf leaf = {.path = path, .count = count, .operation = reducer->operation, .owner = builder->owner};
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
    for (int n = 0; n < reducer->count; n++) add_source(builder, reducer->members[n], true);
    add_source(builder, reducer->init, false);
    add_source(builder, reducer->join, false);
    leaf.type = c_type_of(type, arena);
    leaf.init = &reducer->init->snippet;
    leaf.join = &reducer->join->snippet;
  }
  leaf.first_sum = builder->signature->exact_sums;
  builder->signature->exact_sums += reducer->exact_sums * count;
  PUSH(arena, &builder->signature->leaves, leaf);
}

static void add_reducer(builder *builder, const kpl_reducer *reducer) {
  builder->signature->accumulator = c_type_of(reducer->type, builder->arena);
  builder->signature->joins_exactly = reducer->exact;
  add_leaves(builder, reducer, "", 1);
}

// ---- The arguments ----

status check_argument_name(const launch_state *state, const char *name) {
  kpl_engine *engine = state->engine;
  if (!state->launch->body->composed || !starts_with(name, "kpl_")) TRY(check_path(engine, name));
  for (int d = 0; d < state->traits.rank; d++)
    if (same_string(name, policy_index_name(state->policy, d)))
      return REFUSE(engine, "an argument cannot be named '%s': that is an index of the policy", name);
  return is_bodys_own_name(state, name) ? REFUSE(engine, "an argument cannot be named '%s': the body has its own", name)
                                        : OK;
}

static int64_t most_params_bytes(const launch_state *state) {
  const settings *settings = &state->engine->settings;
  int64_t most = min64(MAX_PARAMS_BYTES, state->space->device->max_params_bytes);
  for (int n = 0; n < settings->also_count; n++) {
    const compiler *compiler = settings->also[n].compiler;
    if (compiler->max_params_bytes) most = min64(most, compiler->max_params_bytes(settings->also[n].machine));
  }
  return most;
}

static status check_arguments(const launch_state *state) {
  size_t bytes = sizeof(kpl_plan) + (state->reducer && state->reducer->exact_sums) * sizeof(void *);
  for (int n = 0; n < state->argument_count; n++) {
    const argument *argument = &state->arguments[n];
    TRY(check_argument_name(state, argument->given->name));
    if (n > 0 && same_string(argument->given->name, argument[-1].given->name))
      return REFUSE(state->engine, "two arguments are named '%s'", argument->given->name);
    bytes += argument->words * sizeof(int64_t) + argument->kind->in_kernel.has_pointer * sizeof(void *);
  }
  const int64_t most = most_params_bytes(state);
  if ((int64_t)bytes <= most) return OK;
  return REFUSE(state->engine,
                "the arguments take %zu bytes, and the limit is %" PRId64 "%s; put large values in views", bytes, most,
                most < MAX_PARAMS_BYTES ? " for this GPU and its compiler" : "");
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
    add_struct(builder, argument->type);
    builder->owner = n + 1;
    if (has_role(&parameter, REDUCER_ROLE)) add_leaves(builder, argument->given->value, "", 1);
  }
  for (int n = 0; n < state->type_count; n++) add_struct(builder, state->types[n]);
}

// ---- The types of spans and refs ----

// The struct of that name which the kernel has, or which was declared last; or else a number.
static const c_type *element_named(const builder *builder, const char *name) {
  FOR_EACH (known, builder->signature->structs) {
    if (same_string((*known)->c_name, name)) return *known;
  }
  const kpl_type *declared = struct_named(builder->state->engine, name), *type = declared ? declared : type_named(name);
  return type ? c_type_of(type, builder->arena) : NULL;
}

static void add_refs(builder *builder) {
  const program *program = builder->state->program;
  for (const program_name *name = program->names; name < program->names + program->name_count; name++) {
    int rank;
    const char *element = ref_element_name(name->path, &rank);
    const c_type *type = element ? element_named(builder, element) : NULL;
    if (type) PUSH(builder->arena, &builder->signature->refs, (ref_type){name->path, rank, type});
  }
}

static void add_span_types(builder *builder) {
#define NAME(name, ...) #name,
  static const char *const numbers[] = {NUMBER_TYPES(NAME)};
  signature *signature = builder->signature;
  for (int n = 0; n < COUNT_OF(numbers); n++)
    PUSH(builder->arena, &signature->span_types, c_type_of(type_named(numbers[n]), builder->arena));
  FOR_EACH (type, signature->structs) PUSH(builder->arena, &signature->span_types, *type);
}

// ---- The whole ----

static int by_c_name(const void *a, const void *b) {
  return strcmp((*(const c_type *const *)a)->c_name, (*(const c_type *const *)b)->c_name);
}

// Such a command can change what any word means.
static bool defines_macros(const char *command) {
  return strstr(command, " -D") || strstr(command, " -include") || strstr(command, " -imacros");
}

static void add_code(builder *builder, const kpl_reducer *reducer) {
  const launch_state *state = builder->state;
  const kpl_launch *launch = state->launch;
  signature *signature = builder->signature;
  *signature = (struct signature){.traits = state->traits, .body = &launch->body->snippet};
  signature->has_unseen_macros = defines_macros(host_compiler_command(state->engine));
  for (int d = 0; d < state->traits.rank; d++) signature->indices[d] = policy_index_name(state->policy, d);
  add_source(builder, launch->body, false);
  for (int n = 0; n < launch->use_count; n++) add_source(builder, launch->use[n], true);
  if (reducer) add_reducer(builder, reducer);
}

void sketch_signature(const launch_state *state, arena *arena, signature *signature) {
  builder builder = {.state = state, .arena = arena, .signature = signature};
  add_code(&builder, state->launch->reducer);
  table_free(&builder.seen, NULL);
  signature->lacks_arguments = true;
  signature->traits.pattern = PATTERN_SCAN; // whose body has the most names
  if (!signature->accumulator) signature->accumulator = c_type_of(TYPE_DOUBLE, arena);
}

status make_signature(const launch_state *state, arena *arena, signature *signature) {
  TRY(check_arguments(state));
  builder builder = {.state = state, .arena = arena, .signature = signature};
  add_code(&builder, state->reducer);
  add_parameters(&builder);
  // In an order that does not depend on addresses, so that the disk cache knows the kernel again.
  if (signature->structs.count)
    qsort(signature->structs.items, signature->structs.count, sizeof *signature->structs.items, by_c_name);
  add_refs(&builder);
  if (program_find(state->program, "kpl_span")) add_span_types(&builder);
  table_free(&builder.seen, NULL);
  return arena->failed ? NO_MEMORY_IN(state->engine) : OK;
}

void sign_with_scalars(const kpl_source *body, const char *const *names, const kpl_type *const *types, int count,
                       arena *arena, signature *signature) {
  *signature = (struct signature){.body = &body->snippet};
  builder builder = {.arena = arena, .signature = signature};
  add_source(&builder, body, false);
  for (int n = 0; n < count; n++) {
    const parameter scalar = {
        .kind = &scalar_kind.in_kernel, .number = n, .name = names[n], .type = c_type_of(types[n], arena)};
    PUSH(arena, &signature->parameters, scalar);
    add_struct(&builder, types[n]);
  }
  table_free(&builder.seen, NULL);
}

static bool may_abort(const kpl_source *body, arena *arena) {
  signature signature = {.traits.rank = 1, .indices = {"i"}, .body = &body->snippet, .lacks_arguments = true};
  builder builder = {.arena = arena, .signature = &signature};
  add_source(&builder, body, false);
  table_free(&builder.seen, NULL);
  for (int is_gpu = 0; is_gpu < 2 && !arena->failed; is_gpu++) {
    const effects *effects = effects_of(&signature, is_gpu, arena);
    if (!arena->failed && reaches(effects, "kpl_abort")) return true;
  }
  return false;
}

// The threads of an algorithm wait for each other, and hold elements that are nowhere else, so none may leave early.
status check_never_aborts(kpl_engine *engine, const kpl_source *expression) {
  if (expression->never_aborts) return OK;
  const kpl_source *statement;
  TRY(source_compose(engine, "$0;", &expression, 1, &statement));
  arena arena = {0};
  const bool aborts = may_abort(statement, &arena), failed = arena.failed;
  arena_free(&arena);
  if (failed) return NO_MEMORY_IN(engine);
  if (aborts)
    return REFUSE(engine, "an algorithm cannot stop halfway, so its expression cannot call kpl_abort, even through a "
                          "library: test the elements first, with find_if or a parallel_for");
  ((kpl_source *)expression)->never_aborts = true;
  return OK;
}
