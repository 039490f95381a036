// Reads a program for each kind of target whose reading could differ, and keeps the names that any of them reaches.
#include "src/launch/program.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "src/launch/policy.h"
#include "src/launch/signature.h"
#include "src/names.h"
#include "src/source.h"

#include <stdlib.h>

typedef ARRAY(free_name) name_list;

static int by_path(const void *a, const void *b) {
  return strcmp(((const free_name *)a)->path, ((const free_name *)b)->path);
}

static void merge_repeats(name_list *names) {
  if (!names->count) return;
  qsort(names->items, names->count, sizeof *names->items, by_path);
  free_name *last = names->items;
  FOR_EACH (name, *names) {
    if (!same_string(name->path, last->path)) *++last = *name;
    last->flags |= name->flags;
  }
  names->count = (int)(last + 1 - names->items);
}

// Whether a search for arguments should look for it.
static bool is_public(const launch_state *state, const free_name *name) {
  char first[MAX_NAME_LENGTH + 2];
  *stpncpy(first, name->path, min64(strcspn(name->path, "."), sizeof first - 1)) = '\0';
  return name->flags & NAME_REACHED && is_valid_name(first) && !is_bodys_own_name(state, first);
}

// One block holds the program, its lists and its strings.
static program *allocate_program(const name_list *names) {
  const int slot_count = (int)power_of_two_above(2 * names->count + 1);
  size_t string_bytes = 0;
  FOR_EACH (name, *names) string_bytes += strlen(name->path) + 1;
  const size_t list_bytes = names->count * (sizeof(program_name) + sizeof(kpl_name)) + slot_count * sizeof(int32_t);
  program *made = calloc(1, sizeof *made + list_bytes + string_bytes);
  if (!made) return NULL;
  made->names = (program_name *)(made + 1);
  made->public_names = (kpl_name *)(made->names + names->count);
  made->slots = (int32_t *)(made->public_names + names->count);
  made->slot_mask = slot_count - 1;
  return made;
}

static void add_name(const launch_state *state, program *program, const free_name *name, char **room) {
  const char *path = *room;
  *room = stpcpy(*room, name->path) + 1;
  program->names[program->name_count++] = (program_name){path, name->flags, NULL};
  uint32_t at = hash_name(path, strlen(path));
  while (program->slots[at & program->slot_mask]) at++;
  program->slots[at & program->slot_mask] = program->name_count;
  if (is_public(state, name))
    program->public_names[program->public_count++] = (kpl_name){path, !(name->flags & NAME_NEEDED)};
}

// A library's function may recurse, and many of kpl's own have loops.
static bool may_repeat(const launch_state *state, const effects *effects) {
  if (effects->has_loop || !effects->syntax || state->launch->use_count || state->launch->body->composed) return true;
  FOR_EACH (name, effects->names) {
    if (name->flags & NAME_REACHED && (is_ours(name->path) || is_among("memcpy memset", name->path))) return true;
  }
  return false;
}

static program *make_program(const launch_state *state, arena *arena) {
  signature signature;
  sketch_signature(state, arena, &signature);
  name_list names = {0};
  bool binds_all = false, has_loop = false, has_vector_loop = false, repeats = false;
  for (int is_gpu = 0; is_gpu < 2 && !arena->failed; is_gpu++) {
    const effects *effects = effects_of(&signature, is_gpu, arena);
    if (arena->failed) break;
    FOR_EACH (name, effects->names) PUSH(arena, &names, *name);
    binds_all |= !effects->syntax;
    has_loop |= effects->body_has_loop || !effects->syntax;
    has_vector_loop |= reaches(effects, "KPL_VECTOR_*") || reaches(effects, "KPL_TEAM_VECTOR_FOR");
    repeats |= may_repeat(state, effects);
    if (!effects->depends_on_target) break;
  }
  merge_repeats(&names);
  program *made = arena->failed ? NULL : allocate_program(&names);
  if (!made) return NULL;
  made->binds_all = binds_all;
  made->body_has_loop = has_loop;
  made->has_vector_loop = has_vector_loop;
  made->is_steady = !repeats;
  char *room = (char *)(made->slots + made->slot_mask + 1);
  FOR_EACH (name, names) {
    if (name->flags & NAME_REACHED) add_name(state, made, name, &room);
  }
  made->reached_count = made->name_count;
  FOR_EACH (name, names) {
    if (!(name->flags & NAME_REACHED)) add_name(state, made, name, &room);
  }
  return made;
}

static digest program_key(const launch_state *state, int rank) {
  const kpl_launch *launch = state->launch;
  const void *identities[4 + MAX_USES + 2 * MAX_RANK] = {launch->body, launch->reducer};
  const uint32_t numbers[] = {state->engine->settings.generation, rank, launch->use_count, 0};
  memcpy(&identities[2], numbers, sizeof numbers);
  int count = 4;
  for (int n = 0; n < launch->use_count; n++) identities[count++] = launch->use[n];
  for (int d = 0; d < rank && state->policy->names[0] && state->policy->kind == KPL_MDRANGE; d++) {
    const char *name = state->policy->names[d] ? state->policy->names[d] : "";
    const digest spelling = digest_of(name, strlen(name));
    memcpy(&identities[count], &spelling, sizeof spelling);
    count += 2;
  }
  return digest_of(identities, count * sizeof *identities);
}

static status add_program(launch_state *state, digest key) {
  TRY(policy_check_names(state->engine, state->policy));
  arena arena = {0};
  program *made = make_program(state, &arena);
  arena_free(&arena);
  state->program = made;
  if (made && table_insert(&state->engine->programs, key, made)) return OK;
  free(made);
  return NO_MEMORY_IN(state->engine);
}

status find_program(launch_state *state) {
  const kpl_launch *launch = state->launch;
  const uint32_t generation = state->engine->settings.generation;
  const int rank = state->traits.team_size ? 0 : state->traits.rank;
  const bool is_simple = !launch->use_count && (state->policy->kind != KPL_MDRANGE || !state->policy->names[0]);
  program *latest = launch->body->latest_program;
  state->program = latest;
  if (is_simple && latest && latest->reducer == launch->reducer && latest->rank == rank &&
      latest->generation == generation)
    return OK;

  const digest key = program_key(state, rank);
  state->program = table_find(&state->engine->programs, key);
  if (!state->program) TRY(add_program(state, key));
  state->program->reducer = launch->reducer;
  state->program->rank = rank;
  state->program->generation = generation;
  if (is_simple) ((kpl_source *)launch->body)->latest_program = state->program;
  return OK;
}

bool program_names_type(const program *program, const kpl_type *type) {
  if (type->kind == KPL_ARRAY) return program_names_type(program, type->element);
  if (type->kind != KPL_STRUCT) return false;
  if (program_find(program, type->name)) return true;
  for (int n = 0; n < type->count; n++)
    if (program_names_type(program, type->fields[n].type)) return true;
  return false;
}
