// A random pool as an argument: the launch's key, from which each item starts a stream of its own. In a graph the key
// is an offset from a word in memory, which each replay advances.
#include "jit/user_code.h"
#include "src/data/random.h"
#include "src/launch/arguments.h"

enum { KEY, BASE, POOL_WORDS };

static status inspect(launch_state *state, argument *argument) {
  const kpl_pool *pool = argument->given->value;
  argument->traits.generator = (uint8_t)pool->generator;
  argument->traits.replayed = state->engine->recording || state->is_joined;
  argument->words = POOL_WORDS;
  return OK;
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  if (state->pool_words) {
    memcpy(words, &state->pool_words[argument->given - state->launch->args], sizeof *state->pool_words);
    return OK;
  }
  kpl_pool *pool = (kpl_pool *)argument->given->value;
  uint64_t **launches = &state->pool_launches[state->pool_count];
  TRY(pool_draw(pool, state->space, launches, (uint64_t *)&words[KEY], (void **)&words[BASE]));
  state->pool_count++;
  // A pool that stands under several names counts once for each, in their order, whether or not the body uses them.
  for (const kpl_arg *other = state->launch->args;
       state->has_unused && other < state->launch->args + state->launch->arg_count; other++)
    if (other->value == pool && strcmp(other->name, argument->given->name) < 0 && is_unused(state, other))
      words[KEY] = (int64_t)(words[KEY] + KEY_STEP);
  return OK;
}

// So that the streams of later launches do not depend on whether this one drew.
static status skip(launch_state *state, const kpl_arg *given) {
  uint64_t *launches, key;
  void *base;
  return state->is_joined ? OK : pool_draw((kpl_pool *)given->value, state->space, &launches, &key, &base);
}

static void declare_fields(writer *writer, const parameter *pool) {
  WRITE(writer, "  uint64_t kpl_arg%d, *kpl_base%d;\n", pool->number, pool->number);
}

static void declare_local(writer *writer, const parameter *pool) {
  const char *name = introduce_variable(writer, pool->name);
  const int n = pool->number, generator = pool->traits.generator;
  WRITE(writer, "uint64_t kpl_table%d[%d == KPL_XORSHIFT1024 ? 16 : 1];\n", n, generator);
  WRITE(writer, "kpl_rng kpl_rng%d = kpl_rng_start(%d, kpl_p->kpl_arg%d", n, generator, n);
  if (pool->traits.replayed) WRITE(writer, " + *kpl_p->kpl_base%d", n);
  WRITE(writer, ", kpl_i.kpl_is, kpl_table%d), *const %s = &kpl_rng%d;\n", n, name, n);
}

const argument_kind pool_kind = {
    .in_kernel = {.role = POOL_ROLE,
                  .needs = "builtins/random.h",
                  .declare_fields = declare_fields,
                  .declare_local = declare_local},
    .skip = skip,
    .inspect = inspect,
    .pack = pack,
};
