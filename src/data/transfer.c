// Strided copies and fills. A CPU's are compiled with the engine, so that views need no compiler; a GPU's are kernels.
//
// First the dimensions that both views step through evenly are merged. What is left of a dense copy is one run of
// bytes, which a CPU's threads share by pages. Anything else is cut into tiles of the last two dimensions. A tile is
// `crossed` when the two views run along different dimensions, as in a transpose, and then goes through a small buffer.
#include "src/data/transfer.h"
#include "base/tunables.h"
#include "src/data/hazards.h"
#include "src/data/pinned_copy.h"
#include "src/data/type.h"
#include "src/launch/command.h"
#include "src/launch/launch.h"

#include <assert.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

void shapes_merge(kpl_view_facts *to, kpl_view_facts *from) {
  const kpl_view_facts old_to = *to, old_from = *from;
  int slowest_first[MAX_RANK], rank = 0;
  shape_order(to, slowest_first);
  to->extents[0] = to->strides[0] = from->strides[0] = 1;
  for (int n = 0; n < old_to.rank; n++) {
    const int d = slowest_first[n];
    const int64_t extent = old_to.extents[d], to_stride = old_to.strides[d], from_stride = old_from.strides[d];
    if (extent == 1) continue;
    const bool merges =
        rank && to->strides[rank - 1] == to_stride * extent && from->strides[rank - 1] == from_stride * extent;
    rank += !merges;
    to->extents[rank - 1] = merges ? to->extents[rank - 1] * extent : extent;
    to->strides[rank - 1] = to_stride;
    from->strides[rank - 1] = from_stride;
  }
  to->rank = from->rank = rank ? rank : 1;
  to->layout = from->layout = KPL_LAYOUT_RIGHT;
  for (int d = 0; d < to->rank; d++) {
    from->extents[d] = to->extents[d];
    to->begins[d] = from->begins[d] = 0;
  }
}

// A CPU's unit is a tile of the last two dimensions. Strides are in bytes.
typedef struct move {
  char *to;
  const char *from; // NULL for a fill
  int rank;
  bool streams; // it is too large for the caches
  bool crossed; // `from` runs along the last dimension but one
  int64_t size, extents[MAX_RANK + 1], to_strides[MAX_RANK + 1], from_strides[MAX_RANK + 1], tile[2];
  _Alignas(8) char value[MAX_STRUCT_BYTES];
} move;

enum { PAGE = 4096, LINE = 64 };

#ifdef __SSE2__
// Writes whole lines past the cache, which spares reading them first. False if the run is not whole lines.
static inline bool stream_run(char *to, const char *from, size_t bytes) {
  if (((uintptr_t)to | bytes) % LINE) return false;
  for (size_t at = 0; at < bytes; at += 16)
    _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));
  return true;
}
#define FINISH_STREAMS() _mm_sfence()
#else
#define stream_run(to, from, bytes) false
#define FINISH_STREAMS()
#endif

// A tile's runs are too short for the processor to learn them.
static inline void prefetch_ahead(const char *run, int64_t step, size_t bytes) {
  for (size_t at = 0; at < bytes; at += LINE)
    __builtin_prefetch((const void *)((uintptr_t)run + COPY_PREFETCH_RUNS * step + at));
}

static inline __attribute__((always_inline)) void move_rows(const move *move, char *to, const char *from, int64_t rows,
                                                            int64_t columns, size_t size) {
  const int64_t *to_steps = &move->to_strides[move->rank - 2], *from_steps = &move->from_strides[move->rank - 2];
  const int64_t to_row = to_steps[0], to_column = to_steps[1], from_row = from_steps[0], from_column = from_steps[1];
  if (move->crossed && size <= 8) {
    // Through a buffer, since rows a power of two apart would evict each other from the cache.
    char buffer[COPY_CROSSED_SIDE][(COPY_CROSSED_SIDE + 2) * 8];
    for (int64_t column = 0; column < columns; column++) {
      prefetch_ahead(from + column * from_column, from_column, rows * size);
      for (int64_t row = 0; row < rows; row++)
        memcpy(&buffer[row][column * size], from + row * from_row + column * from_column, size);
    }
    for (int64_t row = 0; row < rows; row++) {
      if (move->streams && to_column == (int64_t)size && stream_run(to + row * to_row, buffer[row], columns * size))
        continue;
      prefetch_ahead(to + row * to_row, to_row, columns * size);
      for (int64_t column = 0; column < columns; column++)
        memcpy(to + row * to_row + column * to_column, &buffer[row][column * size], size);
    }
    return;
  }
  for (int64_t row = 0; row < rows; row++, to += to_row, from += from_row)
    if (to_column == (int64_t)size && from_column == (int64_t)size)
      memcpy(to, from, columns * size);
    else
      for (int64_t column = 0; column < columns; column++)
        memcpy(to + column * to_column, from + column * from_column, size);
}

static void move_tiles(const void *params, void *const *pointers, int64_t begin, int64_t end, int worker) {
  (void)pointers, (void)worker;
  const move *move = params;
  for (int64_t unit = begin; unit < end; unit++) {
    char *to = move->to;
    const char *from = move->from ? move->from : move->value;
    int64_t rest = unit, sides[2] = {1, 1};
    for (int d = move->rank - 1; d >= 0; d--) {
      const int side = d - (move->rank - 2);
      const int64_t tile = side < 0 ? 1 : move->tile[side], tiles = divide_up(move->extents[d], tile);
      const int64_t index = rest % tiles * tile;
      rest /= tiles;
      to += index * move->to_strides[d];
      from += index * move->from_strides[d];
      if (side >= 0) sides[side] = min64(tile, move->extents[d] - index);
    }
    switch (move->size) {
    case 1: move_rows(move, to, from, sides[0], sides[1], 1); break;
    case 2: move_rows(move, to, from, sides[0], sides[1], 2); break;
    case 4: move_rows(move, to, from, sides[0], sides[1], 4); break;
    case 8: move_rows(move, to, from, sides[0], sides[1], 8); break;
    default: move_rows(move, to, from, sides[0], sides[1], move->size);
    }
  }
  FINISH_STREAMS();
}

// The C library streams too, but at half the speed for some distances between the two arrays.
static void stream_bytes(char *to, const char *from, int64_t bytes) {
  int64_t at = min64((int64_t)(-(uintptr_t)to % LINE), bytes);
  memcpy(to, from, at);
  for (; at + LINE <= bytes && stream_run(to + at, from + at, LINE); at += LINE)
    __builtin_prefetch((const void *)((uintptr_t)from + at + COPY_PREFETCH_BYTES), 0, 2);
  memcpy(to + at, from + at, bytes - at);
  FINISH_STREAMS();
}

// A dense copy or zero fill, by pages.
static void move_pages(const void *params, void *const *pointers, int64_t begin, int64_t end, int worker) {
  (void)pointers, (void)worker;
  const move *move = params;
  const int64_t first = begin * PAGE, bytes = min64(end * PAGE, move->extents[0]) - first;
  if (move->from && move->streams)
    stream_bytes(move->to + first, move->from + first, bytes);
  else if (move->from)
    memcpy(move->to + first, move->from + first, bytes);
  else
    memset(move->to + first, 0, bytes);
}

static int64_t lay_tiles(move *move, const kpl_view_facts *to, const kpl_view_facts *from) {
  // A spare dimension in front makes the rank at least 2. The one along which `from` runs goes last but one.
  int along = to->rank - 1, dimensions[MAX_RANK], count = 0;
  for (int d = 0; move->from && d < to->rank; d++)
    if (abs64(from->strides[d]) < abs64(from->strides[along])) along = d;
  move->crossed = along != to->rank - 1;
  for (int d = 0; d < to->rank - 1; d++)
    if (d != along) dimensions[count++] = d;
  if (move->crossed) dimensions[count++] = along;
  dimensions[count++] = to->rank - 1;
  move->rank = count + 1;
  move->extents[0] = 1;
  move->to_strides[0] = move->from_strides[0] = 0;
  for (int n = 0; n < count; n++) {
    move->extents[n + 1] = to->extents[dimensions[n]];
    move->to_strides[n + 1] = to->strides[dimensions[n]] * move->size;
    move->from_strides[n + 1] = move->from ? from->strides[dimensions[n]] * move->size : 0;
  }
  const int64_t items = max64(COPY_TILE_BYTES / move->size, 1);
  move->tile[1] = move->crossed ? COPY_CROSSED_SIDE : min64(move->extents[count], items);
  move->tile[0] = move->crossed ? COPY_CROSSED_SIDE : items / move->tile[1];
  int64_t units = 1;
  for (int d = 0; d <= count; d++) units *= divide_up(move->extents[d], d < count - 1 ? 1 : move->tile[d - count + 1]);
  return units;
}

static status move_on_host(kpl_space *space, const kpl_view_facts *to, const kpl_view_facts *from, const void *value,
                           bool is_dense) {
  move move;
  move.to = to->data;
  move.from = value ? NULL : from->data;
  move.size = (int64_t)to->type->size;
  if (value) memcpy(move.value, value, move.size);
  const int64_t bytes = to->size * move.size;
  move.extents[0] = bytes;
  move.streams = 2 * bytes > space_cache_bytes(space);
  command command = {.dispatch = {.function = is_dense ? move_pages : move_tiles,
                                  .params = &move,
                                  .params_size = offsetof(struct move, value) + (value ? move.size : 0)}};
  command.dispatch.host.end = is_dense ? divide_up(bytes, PAGE) : lay_tiles(&move, to, from);
  command.dispatch.host.threads = bytes < COPY_THREADED_BYTES ? 1 : (int)space->facts.concurrency;
  return command_submit(space, &command);
}

status transfer_bytes(kpl_space *host, void *to, const void *from, int64_t bytes, bool streams) {
  const struct move move = {.to = to, .from = from, .streams = streams, .extents = {bytes}};
  command command = {.dispatch = {.function = move_pages, .params = &move, .params_size = sizeof move}};
  command.dispatch.host.end = divide_up(bytes, PAGE);
  command.dispatch.host.grain = PINNED_COPY_CLAIM_BYTES / PAGE;
  command.dispatch.host.threads = (int)clamp64(bytes / PINNED_COPY_CLAIM_BYTES, 1, host->facts.concurrency);
  return command_run(host, &command);
}

static status move_on_gpu(kpl_space *space, allocation *const allocations[2], kpl_view_facts shapes[2],
                          const void *value) {
  kpl_engine *engine = space->object.engine;
  // Only the size of a number matters, so one kernel serves several types.
  if (is_number(shapes[0].type)) shapes[0].type = shapes[1].type = type_number(KPL_UNSIGNED, shapes[0].type->size);
  kpl_view *to = NULL, *from = NULL;
  status result = view_over(allocations[0], &shapes[0], &to);
  if (result == OK && !value) result = view_over(allocations[1], &shapes[1], &from);
  if (result == OK) {
    const phrase indices = own_indices(shapes[0].rank);
    char body[128];
    snprintf(body, sizeof body, value ? "into(%.40s) = source;" : "into(%.40s) = source(%.40s);", indices.text,
             indices.text);
    // By its name, the destination comes first, and so chooses the loop order.
    const kpl_arg args[] = {{"into", KPL_ARG_VIEW, to, NULL},
                            {"source", value ? KPL_ARG_SCALAR : KPL_ARG_VIEW, value ? value : from, shapes[0].type}};
    const kpl_policy policy = policy_over(to, space);
    kpl_launch launch = {.label = value ? "kpl: fill" : "kpl: copy", .policy = &policy, .args = args, .arg_count = 2};
    result = launch_own(engine, &launch, body);
  }
  kpl_release(to);
  kpl_release(from);
  return result;
}

static bool is_zero(const char *bytes, size_t count) { return !*bytes && memcmp(bytes, bytes + 1, count - 1) == 0; }

status transfer(kpl_space *space, kpl_view *to, kpl_view *from, const void *value) {
  assert(to->facts.size > 0 && !from != !value);
  if (!from) from = to;
  kpl_view_facts shapes[] = {to->facts, from->facts};
  shapes_merge(&shapes[0], &shapes[1]);
  const size_t size = to->facts.type->size;
  const bool is_dense =
      shapes[0].rank == 1 && shapes[0].strides[0] == 1 && shapes[1].strides[0] == 1 && (!value || is_zero(value, size));
  if (space->facts.is_gpu && !is_dense)
    return move_on_gpu(space, (allocation *[]){to->allocation, from->allocation}, shapes, value);
  space->issued++;
  TRY(allocation_use(to->allocation, space));
  TRY(allocation_use(from->allocation, space));
  if (!space->facts.is_gpu) return move_on_host(space, &shapes[0], &shapes[1], value, is_dense);
  pinned_copy pinned;
  if (!value && pinned_copy_prepare(space, to, from, &pinned)) return pinned_copy_run(&pinned);
  return command_submit(space, &(command){.kind = value ? DO_ZERO : DO_COPY,
                                          .to = to->facts.data,
                                          .from = from->facts.data,
                                          .bytes = to->facts.size * size});
}
