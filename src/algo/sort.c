// Stable sorts: by radix, a byte at a time, for numbers in their own order; and by merging for any other comparison.
// Each pass moves the elements between the user's views and one spare copy.
//
// A CPU splits by the highest digit first, until a bucket fits one core's cache, and then gives each bucket to one
// thread. A GPU counts every digit in one launch, and then takes one pass for each digit from the lowest, in which a
// tile learns its places from the tiles before it.
#include "base/tunables.h"
#include "src/algo/job.h"
#include "src/algo/methods.h"
#include "src/data/copy.h"

enum { RADIX = 256 };
enum { FIRST_RUN = 16 }; // the elements that the first pass of a merge sort puts in sequence

// Side 0 is the user's, and side 1 the spare. With no values, the keys stand in for them.
typedef struct sides {
  kpl_view *keys[2], *values[2];
  bool pairs;
  int current;
} sides;

#define ARG_SIDES(s)                                                                                                 \
  ARG_VIEW("kpl_from", (s)->keys[(s)->current]), ARG_VIEW("kpl_to", (s)->keys[!(s)->current]),                       \
      ARG_VIEW("kpl_values_from", (s)->values[(s)->current]), ARG_VIEW("kpl_values_to", (s)->values[!(s)->current]), \
      ARG_CONSTANT("kpl_pairs", (s)->pairs)

// What one launch of jit/kernels/bodies/radix_host.h does.
typedef enum host_step { COUNT, SPLIT, FINISH } host_step;

typedef struct host_sort {
  job *job;
  const sides *sides;
  kpl_kind kind;
  kpl_view *places;
  int64_t bucket_limit;
} host_sort;

// Keys that agree in all but their lowest `digits` digits.
typedef struct bucket {
  int64_t lo, hi, digits;
  bool in_spare;
} bucket;

static status run_step(const host_sort *sort, int64_t step, bucket keys, int64_t digit, int64_t parts) {
  const sides *sides = sort->sides;
  return job_launch(
      sort->job,
      &(launch_request){.body = kernel_file("bodies/radix_host.h"),
                        .args = {ARG_VIEW("keys0", sides->keys[0]), ARG_VIEW("keys1", sides->keys[1]),
                                 ARG_VIEW("values0", sides->values[0]), ARG_VIEW("values1", sides->values[1]),
                                 ARG_CONSTANT("kpl_pairs", sides->pairs), ARG_KEY_KIND(sort->kind),
                                 ARG_VIEW("places", sort->places), ARG_INT("step", step),
                                 ARG_BOOL("side", keys.in_spare), ARG_INT("lo", keys.lo), ARG_INT("hi", keys.hi),
                                 ARG_INT("digit", digit), ARG_INT("parts", parts)},
                        .bare = true,
                        .hi = parts,
                        .heavy = parts > 1});
}

// Turns the count of each part and digit into its first place. False if all keys have the same digit.
static bool place_digits(int64_t *places, int64_t parts, bucket keys, int64_t starts[RADIX + 1]) {
  int64_t place = keys.lo;
  starts[0] = place;
  for (int digit = 0; digit < RADIX; digit++) {
    for (int64_t *count = places + digit; count < places + parts * RADIX; count += RADIX) {
      place += *count;
      *count = place - *count;
    }
    if (place - starts[digit] == keys.hi - keys.lo) return false;
    starts[digit + 1] = place;
  }
  return true;
}

static bool needs_split(const host_sort *sort, int64_t count, int64_t digits) {
  return count > sort->bucket_limit && digits > 0;
}

// Leaves the keys on the user's side. It recurses no deeper than a key has digits.
static status sort_bucket(const host_sort *sort, bucket keys) {
  int64_t *places = sort->places->facts.data, starts[RADIX + 1], count = 0;
  const int64_t n = keys.hi - keys.lo, parts = clamp64(n / RADIX_HOST_PART, 1, sort->job->space->facts.concurrency);
  bool split = false;
  while (!split && needs_split(sort, n, keys.digits)) {
    keys.digits--;
    TRY(run_step(sort, COUNT, keys, keys.digits, parts));
    split = place_digits(places, parts, keys, starts);
  }
  if (split) {
    TRY(run_step(sort, SPLIT, keys, keys.digits, parts));
    keys.in_spare = !keys.in_spare;
  } else {
    starts[0] = keys.lo;
    starts[1] = keys.hi;
  }
  const int buckets = split ? RADIX : 1;
  for (int b = 0; b < buckets; b++)
    if (!needs_split(sort, starts[b + 1] - starts[b], keys.digits))
      memcpy(places + 2 * count++, starts + b, 2 * sizeof *starts);
  TRY(run_step(sort, FINISH, keys, keys.digits, count));
  for (int b = 0; b < buckets; b++)
    if (needs_split(sort, starts[b + 1] - starts[b], keys.digits))
      TRY(sort_bucket(sort, (bucket){starts[b], starts[b + 1], keys.digits, keys.in_spare}));
  return OK;
}

static status radix_on_host(job *job, sides *sides, kpl_kind kind) {
  const int64_t threads = job->space->facts.concurrency, digits = (int64_t)element_of(sides->keys[0])->size;
  const int64_t bytes = digits + (sides->pairs ? (int64_t)element_of(sides->values[0])->size : 0);
  // A bucket should fit the cache, and leave work for the other threads.
  host_sort sort = {job, sides, kind, NULL,
                    max64(2 * RADIX_HOST_PART, min64(RADIX_HOST_BUCKET_BYTES / bytes, job->n / (2 * threads)))};
  TRY(job_temporary(job, TYPE_INT64, clamp64(job->n / RADIX_HOST_PART, 2, threads + 1) * RADIX, &sort.places));
  return sort_bucket(&sort, (bucket){0, job->n, digits, false});
}

// The tile of jit/kernels/bodies/radix_pass_gpu.h, for some types on some GPU.
typedef struct pass_shape {
  bool stages_values; // they go through scratch memory; otherwise only their places do
  int items, look_back, resident;
  int64_t bins; // words of scratch memory, for the counts and later for the values
} pass_shape;

static pass_shape shape_pass(const job *job, const sides *sides) {
  const int64_t key_bytes = (int64_t)element_of(sides->keys[0])->size;
  const int64_t counts = RADIX_PASS_THREADS / 32 * RADIX * (RADIX_PASS_VOTES < 4 ? 2 : 1);
  if (!sides->pairs)
    return (pass_shape){false, (int)(RADIX_PASS_ITEMS * 4 / max64(key_bytes, 4)), RADIX_PASS_LOOK_BACK,
                        RADIX_PASS_RESIDENT, counts};

  const int64_t value_bytes = (int64_t)element_of(sides->values[0])->size, shared = job->space->device->shared_memory;
  const bool stages_values = value_bytes <= RADIX_STAGED_VALUE_BYTES;
  const int64_t carried_bytes = stages_values ? value_bytes : 2;
  // A GPU with little shared memory gives it all to one tile. Some is kept for the kernel's small arrays.
  const int64_t room = min64(shared, max64(shared / RADIX_PAIRS_RESIDENT, 64 << 10)) - 4096;
  int64_t items = RADIX_PAIRS_ITEMS * 8 / (max64(key_bytes, 4) + max64(carried_bytes, 4));
  items = min64(items, room / (RADIX_PASS_THREADS * (key_bytes + carried_bytes)));
  items = clamp64((room - 4 * counts) / (RADIX_PASS_THREADS * key_bytes), 1, items);
  const int64_t bins = max64(counts, divide_up(RADIX_PASS_THREADS * items * carried_bytes, 4));
  return (pass_shape){stages_values, (int)items, RADIX_PAIRS_LOOK_BACK, RADIX_PAIRS_RESIDENT, bins};
}

static status radix_on_gpu(job *job, sides *sides, kpl_kind kind) {
  const kpl_type *key = element_of(sides->keys[0]), *word = type_number(KPL_UNSIGNED, 4);
  const pass_shape shape = shape_pass(job, sides);
  const int64_t passes = (int64_t)key->size, tile = RADIX_PASS_THREADS * shape.items, tiles = divide_up(job->n, tile);
  // One launch takes a portion of the tiles, so that its counts fit 30 bits and its states a 16th of the keys' size.
  const int64_t portion = min64(tiles, clamp64(job->n * passes / (16 * RADIX * 4), 4, (1 << 29) / tile));
  kpl_view *starts, *states;
  TRY(job_temporary(job, TYPE_INT64, 2 * passes * RADIX + 1, &starts));
  TRY(job_temporary(job, word, (portion + 1) * RADIX, &states));
  TRY(job_clear(job, starts));
  TRY(job_launch(job, &(launch_request){.body = kernel_file("bodies/radix_count_gpu.h"),
                                        .args = {ARG_VIEW("keys", sides->keys[0]), ARG_KEY_KIND(kind),
                                                 ARG_VIEW("starts", starts), ARG_CONSTANT("items", RADIX_COUNT_ITEMS),
                                                 ARG_SCRATCH("counts", word, 0, passes * RADIX)},
                                        .bare = true,
                                        .hi = min64(divide_up(job->n, RADIX_COUNT_THREADS * RADIX_COUNT_ITEMS),
                                                    divide_up(job->space->facts.concurrency, RADIX_COUNT_THREADS)),
                                        .team_size = RADIX_COUNT_THREADS}));
  for (int64_t pass = 0; pass < passes; pass++, sides->current ^= 1)
    for (int64_t first = 0; first < tiles; first += portion) {
      const int64_t turn = first / portion % 2, shift = 8 * pass;
      TRY(job_clear(job, states));
      TRY(job_launch(
          job, &(launch_request){
                   .body = kernel_file("bodies/radix_pass_gpu.h"),
                   .resident = shape.resident,
                   .args = {ARG_SIDES(sides), ARG_KEY_KIND(kind), ARG_VIEW("starts", starts),
                            ARG_VIEW("states", states), ARG_INT("pass", pass), ARG_INT("turn", turn),
                            ARG_INT("shift", shift), ARG_INT("first_tile", first), ARG_CONSTANT("items", shape.items),
                            ARG_CONSTANT("votes", RADIX_PASS_VOTES), ARG_CONSTANT("stages_values", shape.stages_values),
                            ARG_CONSTANT("look_back", shape.look_back), ARG_SCRATCH("sorted", key, 0, tile),
                            ARG_SCRATCH("bins", word, 0, shape.bins), ARG_SCRATCH("bases", TYPE_INT64, 0, RADIX + 1)},
                   .bare = true,
                   .hi = min64(portion, tiles - first),
                   .team_size = RADIX_PASS_THREADS}));
    }
  return OK;
}

// Sets `*inconsistent` if the comparison contradicts itself. The current side then still has every element.
static status merge(job *job, sides *sides, bool *inconsistent) {
  kpl_view *failure;
  TRY(job_temporary(job, TYPE_INT64, 1, &failure));
  TRY(job_clear(job, failure));
  int64_t pass = 1;
  for (int64_t width = FIRST_RUN; pass == 1 || width / 2 < job->n; width *= 2, pass++, sides->current ^= 1) {
    const int64_t step = min64(width, job->space->facts.is_gpu ? MERGE_GPU_STEP : MERGE_HOST_STEP);
    TRY(job_launch(
        job, &(launch_request){.body = kernel_file("bodies/merge_pass.h"),
                               .pieces = {"kpl_less = ($0);\nkpl_less = KPL_NAN_LAST(x, y, kpl_less);"},
                               .args = {ARG_SIDES(sides), ARG_VIEW("kpl_failure", failure), ARG_INT("kpl_pass", pass),
                                        ARG_INT("kpl_width", width), ARG_INT("kpl_step", step)},
                               .bare = true,
                               .hi = divide_up(job->n, step)}));
  }
  TRY(kpl_view_get(job->engine, failure, &(int64_t){0}, 1, &pass));
  *inconsistent = pass != 0;
  if (*inconsistent) sides->current = pass % 2 == 0;
  return OK;
}

status run_sort(job *job) {
  const kpl_type *type = element_of(job->views[0]);
  const bool by_radix = !job->call->expressions[0];
  if (by_radix && job->n < 2) return OK;
  sides sides = {.keys = {job->views[0]}, .values = {job->views[1]}, .pairs = job->views[1]};
  if (by_radix) TRY(job_retype(job, job->views[0], type_number(KPL_UNSIGNED, type->size), &sides.keys[0]));
  TRY(job_temporary(job, element_of(sides.keys[0]), job->n, &sides.keys[1]));
  if (sides.pairs)
    TRY(job_temporary(job, element_of(sides.values[0]), job->n, &sides.values[1]));
  else
    memcpy(sides.values, sides.keys, sizeof sides.keys);

  bool inconsistent = false;
  if (!by_radix)
    TRY(merge(job, &sides, &inconsistent));
  else if (job->space->facts.is_gpu)
    TRY(radix_on_gpu(job, &sides, type->kind));
  else
    TRY(radix_on_host(job, &sides, type->kind));
  if (sides.current) TRY(view_copy(job->engine, job->space, sides.keys[0], sides.keys[1]));
  if (sides.current && sides.pairs) TRY(view_copy(job->engine, job->space, sides.values[0], sides.values[1]));
  if (!inconsistent) return OK;
  return REFUSE(job->engine,
                "the comparison is not a consistent order, perhaps because of a NaN; view \"%s\" has all "
                "its elements, partly sorted",
                job->call->views[0]->facts.label);
}
