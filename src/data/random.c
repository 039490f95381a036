// Random pools, their saved states, and fill_random.
#include "src/data/random.h"
#include "base/tunables.h"
#include "jit/files.h"
#include "src/check/digests.h"
#include "src/data/hazards.h"
#include "src/data/type.h"
#include "src/events.h"
#include "src/graph/graph.h"
#include "src/launch/launch.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const generators[] = {"philox", "xorshift64", "xorshift1024"};

static int generator_named(const char *name) {
  for (int n = 0; n < COUNT_OF(generators); n++)
    if (same_string(name, generators[n])) return n;
  return -1;
}

static void pool_destroy(void *pool) { (void)pool; }

kpl_status kpl_pool_create(kpl_engine *engine, uint64_t seed, const char *name, kpl_pool **pool) {
  const int generator = name ? generator_named(name) : 0;
  if (generator < 0)
    return REFUSE(engine, "unknown generator '%s'; the generators are philox, xorshift64 and xorshift1024", name);
  *pool = object_create(engine, sizeof **pool, pool_destroy);
  if (!*pool) return NO_MEMORY_IN(engine);
  (*pool)->seed = seed;
  (*pool)->generator = generator;
  return OK;
}

uint64_t pool_key(const kpl_pool *pool) { return kpl_scramble(pool->seed) + pool->launches * KEY_STEP; }

// The count that the next launch will advance: the pool's own, or the recording graph's.
static status find_count(kpl_pool *pool, kpl_space *space, uint64_t **launches, void **base) {
  kpl_graph *recording = pool->object.engine->recording;
  *launches = &pool->launches;
  *base = NULL;
  if (!recording) return OK;
  TRY(graph_bind(recording, space));
  return graph_use_pool(recording, pool, launches, base);
}

status pool_draw(kpl_pool *pool, kpl_space *space, uint64_t **count, uint64_t *key, void **base) {
  TRY(find_count(pool, space, count, base));
  *key = *base ? **count * KEY_STEP : pool_key(pool);
  ++**count;
  return OK;
}

// Version 1 of the state: "kpl-pool 1 GENERATOR SEED LAUNCHES CHECK", with 16 hexadecimal digits for each number.
static int write_state(const kpl_pool *pool, char state[KPL_POOL_STATE_SIZE]) {
  const uint64_t check = kpl_scramble(kpl_scramble(kpl_scramble(pool->generator) + pool->seed) + pool->launches);
  return snprintf(state, KPL_POOL_STATE_SIZE, "kpl-pool 1 %s %016" PRIx64 " %016" PRIx64 " %016" PRIx64,
                  generators[pool->generator], pool->seed, pool->launches, check);
}

kpl_status kpl_pool_save(kpl_engine *engine, kpl_pool *pool, char state[KPL_POOL_STATE_SIZE]) {
  TRY(engine_forbid_recording(engine, "save a pool's state"));
  write_state(pool, state);
  return OK;
}

kpl_status kpl_pool_restore(kpl_engine *engine, kpl_pool *pool, const char *state, size_t length) {
  TRY(engine_forbid_recording(engine, "restore a pool's state"));
  // An editor may have put a byte-order mark before it, and a line end after.
  if (length >= 3 && memcmp(state, "\xef\xbb\xbf", 3) == 0) {
    state += 3;
    length -= 3;
  }
  while (length && is_blank(state[length - 1])) length--;
  char given[KPL_POOL_STATE_SIZE] = "", version[16] = "", name[16] = "", seed[17] = "", launches[17] = "";
  if (length && length < sizeof given) memcpy(given, state, length);
  if (sscanf(given, "kpl-pool %15[0-9] %15s %16s %16s", version, name, seed, launches) < 1)
    return REFUSE(engine, "this is not the state of a random pool, or it is damaged");
  if (!same_string(version, "1"))
    return REFUSE(engine, "the pool's state is damaged, or its version %s is later than this release", version);
  kpl_pool read = {pool->object, strtoull(seed, NULL, 16), strtoull(launches, NULL, 16), generator_named(name)};
  char expected[KPL_POOL_STATE_SIZE];
  if (read.generator < 0 || (size_t)write_state(&read, expected) != length || !same_string(expected, given))
    return REFUSE(engine, "the pool's state is damaged: it does not match its checksum");
  *pool = read;
  return OK;
}

// How fill_random makes one value from `rng`, `lo` and `hi`.
typedef struct distribution {
  char draw[128];
  const kpl_type *type; // of the bounds
  uint64_t lo, hi;      // their bytes
} distribution;

// Both bounds are rounded up to the type, which leaves the same values of the type in [lo, hi).
static status real_distribution(kpl_engine *engine, const kpl_type *element, double lo, double hi,
                                distribution *result) {
  const kpl_type *type = element->kind == KPL_COMPLEX ? element->fields[0].type : element;
  const number_format *format = format_of(type);
  const number_format *working = number_format_of(NUMBER_FLOATING, max64((int64_t)type->size, sizeof(float)));
  char part[40];
  const bool is_drawn_as_it_is = lo == 0 && hi == 1 && format == working;
  snprintf(part, sizeof part, is_drawn_as_it_is ? "kpl_rand_%s(rng)" : "BETWEEN(kpl_rand_%s(rng))", working->name);
  *result = (distribution){.type = type};
  snprintf(result->draw, sizeof result->draw, type == element ? "%s" : "COMPLEX(%s)", part);
  number_round_up(format, lo, &result->lo);
  number_round_up(format, hi, &result->hi);
  // The kernel takes the width in the type that it works in, where it may overflow.
  uint64_t narrowed;
  working->from_double(format->to_double(&result->hi) - format->to_double(&result->lo), &narrowed);
  const double width = working->to_double(&narrowed);
  if (width > 0 && isfinite(width)) return OK;
  return REFUSE(engine, "cannot fill with random numbers: the range [lo, hi) is %s",
                width <= 0 ? "empty" : "not finite");
}

static status integer_distribution(kpl_engine *engine, const kpl_type *type, const uint64_t *lo, const uint64_t *hi,
                                   distribution *result) {
  *result = (distribution){.type = type_number(KPL_UNSIGNED, 8)};
  snprintf(result->draw, sizeof result->draw, "kpl_rand_uint%d(rng)%s", type->size == 8 ? 64 : 32,
           type->kind == KPL_BOOL ? " >> 31" : "");
  if (!lo) return OK;
  // Shifted, so that the type's least value is 0.
  const int bits = type->kind == KPL_BOOL ? 1 : 8 * (int)type->size;
  const bool is_signed = type->kind == KPL_SIGNED;
  const uint64_t shift = is_signed ? UINT64_C(1) << (bits - 1) : 0;
  if (is_signed ? (int64_t)*hi <= (int64_t)*lo : *hi <= *lo)
    return REFUSE(engine, "cannot fill with random numbers: the range [lo, hi) is empty");
  if (bits < 64 && ((*lo + shift) >> bits || (*hi - 1 + shift) >> bits))
    return REFUSE(engine, "cannot fill with random numbers: the range [lo, hi) does not fit %s", type->name);
  *result = (distribution){"lo + kpl_rand_span(rng, hi - lo)", result->type, *lo, *hi};
  return OK;
}

static int64_t divide_down(int64_t n, int64_t d) { return n / d - (n % d < 0); }

// An iteration fills a group of elements along the last dimension: as many as one block of Philox can. Groups are cut
// by the view's own indices, so the `ragged` ones at its ends draw for elements that are not there.
static status fill_groups(kpl_view *view, kpl_pool *pool, const distribution *distribution, kpl_policy *policy,
                          int group, int run, bool ragged) {
  const kpl_view_facts *facts = &view->facts;
  const int last = facts->rank - 1;
  const size_t bytes = group * facts->type->size;
  bool packed = policy->space->facts.is_gpu && !ragged && view->unit == last && (uintptr_t)view->origin % bytes == 0;
  for (int d = 0; d < last; d++) packed &= facts->strides[d] % group == 0;
  text body = {0};
  text_printf(&body,
              "enum { GROUP = %d, RAGGED = %d, PACKED = %d, LAST = %d };\n#define RUN %d\n"
              "const int64_t first = GROUP * RUN * i%d;\n#define DRAW %s\n#define AT(last) v(%s%slast)\n%s",
              group, ragged, packed, last, run, last, distribution->draw, own_indices(last).text, last ? ", " : "",
              kernel_file("bodies/fill_random.h"));
  const kpl_arg args[] = {{"v", KPL_ARG_VIEW, view, NULL},
                          {"rng", KPL_ARG_POOL, pool, NULL},
                          {"lo", KPL_ARG_SCALAR, &distribution->lo, distribution->type},
                          {"hi", KPL_ARG_SCALAR, &distribution->hi, distribution->type}};
  kpl_launch launch = {.label = "kpl: fill_random", .policy = policy, .args = args, .arg_count = COUNT_OF(args)};
  kpl_engine *engine = view->object.engine;
  const status result = body.failed ? NO_MEMORY_IN(engine) : launch_own(engine, &launch, body.data);
  text_free(&body);
  return result;
}

// The whole groups go by a kernel with no branches, and the two ends by another. All three count as one launch.
static status fill(kpl_view *view, kpl_space *space, kpl_pool *pool, const distribution *distribution) {
  const int last = view->facts.rank - 1, group = (int)min64(16 / (int64_t)view->facts.type->size, 4);
  kpl_policy policy = policy_over(view, space);
  const int64_t begin = policy.lo[last], end = policy.hi[last];
  const bool runs = !space->facts.is_gpu && pool->generator == 0 && view->unit == last &&
                    end - begin >= 2 * RANDOM_RUN_GROUPS * group;
  const int run = runs ? RANDOM_RUN_GROUPS : 1;
  // In groups: where the ragged start begins, where the whole runs begin and end, and where the ragged end stops.
  int64_t cuts[] = {divide_down(begin, group), -divide_down(-begin, group * run) * run,
                    divide_down(end, group * run) * run, -divide_down(-end, group)};
  if (end - begin < RANDOM_SHORT_ROW && (cuts[0] != cuts[1] || cuts[2] != cuts[3])) cuts[1] = cuts[2] = cuts[3];
  uint64_t *launches;
  void *base;
  TRY(find_count(pool, space, &launches, &base));
  const uint64_t before = *launches;
  status result = OK;
  for (int part = 0; part < 3 && result == OK && view->facts.size; part++) {
    const int each = part == 1 ? run : 1;
    policy.lo[last] = cuts[part] / each;
    policy.hi[last] = cuts[part + 1] / each;
    if (cuts[part] < cuts[part + 1]) result = fill_groups(view, pool, distribution, &policy, group, each, part != 1);
    *launches = before;
  }
  *launches += result == OK;
  return result;
}

kpl_status kpl_fill_random(kpl_engine *engine, kpl_space *space, kpl_view *view, kpl_pool *pool, const void *lo,
                           const void *hi) {
  kpl_view_facts shape = view->facts;
  if (!is_number_or_complex(shape.type))
    return REFUSE(engine, "cannot fill view '%s' with random numbers: its type is %s", shape.label, shape.type->name);
  TRY(view_check_writable(view));
  if (!lo != !hi) return REFUSE(engine, "fill_random needs both bounds, or neither");
  distribution distribution;
  if (shape.type->kind == KPL_FLOATING || shape.type->kind == KPL_COMPLEX)
    TRY(real_distribution(engine, shape.type, lo ? *(const double *)lo : 0, hi ? *(const double *)hi : 1,
                          &distribution));
  else
    TRY(integer_distribution(engine, shape.type, lo, hi, &distribution));
  const bool placed = space;
  TRY(placed ? space_or_default(engine, &space) : space_for_views(engine, &view, 1, &space));
  if (shape.rank == 0) {
    shape.rank = 1;
    shape.extents[0] = 1;
    shape.strides[0] = 1;
    shape.begins[0] = 0;
  }
  TRY(view_over(view->allocation, &shape, &view));

  kpl_event event = {
      .kind = KPL_BEGIN_PARALLEL_FOR, .name = "kpl: fill_random", .device_id = space->facts.device_id, .space = space};
  if (!engine->recording) event_begin(engine, &event);
  status result = placed ? OK : views_follow(&view, 1, space);
  if (result == OK) result = fill(view, space, pool, &distribution);
  if (!placed) views_lead(&view, 1, space);
  event_end(engine, &event);
  if (result == OK && engine->settings.digests) result = digest_call(space, event.name, &view, 1);
  kpl_release(view);
  return result;
}
