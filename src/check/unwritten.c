// An allocation that is followed has a bit for each byte, which a write sets. One that is not counts as written.
//
// Checked kernels, copies, fills and kpl_view_set() say exactly what they write. Whatever else could write a view is
// taken to write all of it, so a doubt hides a fault and never invents one. Code that writes through a pointer calls
// kpl_view_wait() first while `pending` is set, so a followed allocation keeps that set.
#include "src/check/unwritten.h"
#include "src/data/transfer.h"
#include "src/launch/command.h"

#include <stdio.h>
#include <stdlib.h>

// It takes from the memory limit only what views leave free now, so no later view is refused for its sake.
status allocate_shadow(kpl_engine *engine, size_t bytes, const char *what, void **shadow) {
  const uint64_t limit = engine->settings.memory_limit;
  const bool is_allowed = !limit || engine->live_bytes + bytes <= limit;
  *shadow = is_allowed ? calloc(bytes + 1, 1) : NULL;
  if (*shadow) return OK;
  return FAIL(&engine->error, NO_MEMORY, "out of memory: cannot allocate %s of shadow memory %s%s%s",
              phrase_of_bytes(bytes).text, what, is_allowed ? "" : ": the memory limit is ",
              is_allowed ? "" : phrase_of_bytes(limit).text);
}

// Without the setting, a launch may still ask for the check. Its first use of any other kind clears both flags.
status note_uninitialised(allocation *allocation) {
  if (allocation->memory != KPL_MEMORY_HOST) return OK;
  if (allocation->object.engine->settings.checked & CHECK_INIT) return start_following(allocation);
  allocation->is_untouched = true;
  allocation->pending = 1;
  return OK;
}

status start_following(allocation *allocation) {
  kpl_engine *engine = allocation->object.engine;
  phrase what;
  snprintf(what.text, sizeof what.text, "to follow the writes to '%.200s'", allocation->label);
  TRY(allocate_shadow(engine, divide_up((int64_t)allocation->bytes, 8), what.text, (void **)&allocation->written));
  allocation->is_untouched = false;
  allocation->pending = 1;
  engine->followed_count++;
  return OK;
}

void stop_following(allocation *allocation) {
  allocation->object.engine->followed_count -= allocation->written != NULL;
  free(allocation->written);
  allocation->written = NULL;
}

// ---- Writes ----

typedef struct write {
  allocation *to, *from; // `from` is NULL unless it is a copy
  kpl_view_facts to_shape, from_shape;
} write;

static void copy_bits(uint8_t *to, size_t first, const uint8_t *from, size_t source, size_t count) {
  const size_t whole = (first | source) % 8 ? 0 : count / 8;
  memcpy(to + first / 8, from + source / 8, whole);
  for (size_t n = 8 * whole; n < count; n++) {
    to[(first + n) / 8] &= (uint8_t)~mask_of_run(first + n, 1);
    if (has_any_bit(from, source + n, 1)) set_bits(to, first + n, 1);
  }
}

// `to` and `from` are offsets in the allocations, in bytes.
static void follow_dimension(const write *write, int d, int64_t to, int64_t from) {
  const kpl_view_facts *a = &write->to_shape, *b = &write->from_shape;
  const int64_t size = (int64_t)a->type->size;
  const bool is_run = d == a->rank - 1 && a->strides[d] == 1 && b->strides[d] == 1;
  if (d < a->rank && !is_run) {
    for (int64_t n = 0; n < a->extents[d]; n++)
      follow_dimension(write, d + 1, to + n * a->strides[d] * size, from + n * b->strides[d] * size);
    return;
  }
  const int64_t bytes = is_run ? a->extents[d] * size : size;
  if (write->from)
    copy_bits(write->to->written, to, write->from->written, from, bytes);
  else
    set_bits(write->to->written, to, bytes);
}

static void follow(write write) {
  const int64_t from = write.from ? (char *)write.from_shape.data - write.from->data : 0;
  shapes_merge(&write.to_shape, &write.from_shape);
  follow_dimension(&write, 0, (char *)write.to_shape.data - write.to->data, from);
}

void mark_written(allocation *allocation, const kpl_view_facts *shape) {
  if (!allocation->written || !shape->size) return;
  if (shape->contiguous && shape->size * shape->type->size == allocation->bytes)
    stop_following(allocation);
  else
    follow((write){allocation, NULL, *shape, *shape});
}

// Memory that was lent may be written behind the engine's back, so it is never followed.
static status run_write(kpl_space *space, const void *params) {
  const write *write = params;
  allocation *to = write->to;
  const bool can_follow = to->written || (space->object.engine->settings.checked & CHECK_INIT && !to->lent && !to->raw);
  if (!write->from || !write->from->written || !can_follow) {
    mark_written(to, &write->to_shape);
    return OK;
  }
  if (!to->written) {
    TRY(start_following(to));
    set_bits(to->written, 0, to->bytes);
  }
  follow(*write);
  return OK;
}

// A graph that is recorded without the setting follows nothing: its replays stop the following of all that it uses.
status follow_write(kpl_space *space, allocation *allocation, const kpl_view_facts *shape, const kpl_view *from) {
  const kpl_engine *engine = space->object.engine;
  if (allocation->memory != KPL_MEMORY_HOST || (engine->recording && !(engine->settings.checked & CHECK_INIT)))
    return OK;
  const write write = {allocation, from ? from->allocation : NULL, *shape, from ? from->facts : *shape};
  return submit_call(space, run_write, &write, sizeof write);
}

// ---- Reads that no kernel of ours makes ----

typedef struct library_read {
  allocation *allocation;
  kpl_view_facts shape;
  char label[128];
} library_read;

// Leaves the first unwritten element's index in `index`, if there is one. `at` is an offset in the allocation.
static bool find_unwritten(const library_read *read, int d, int64_t at, int64_t *index) {
  const kpl_view_facts *shape = &read->shape;
  if (d == shape->rank) return !has_any_bit(read->allocation->written, at, shape->type->size);
  for (int64_t n = 0; n < shape->extents[d]; n++) {
    index[d] = shape->begins[d] + n;
    if (find_unwritten(read, d + 1, at + n * shape->strides[d] * (int64_t)shape->type->size, index)) return true;
  }
  return false;
}

static status run_read(kpl_space *space, const void *params) {
  const library_read *read = params;
  int64_t index[MAX_RANK];
  if (!read->allocation->written || !find_unwritten(read, 0, (char *)read->shape.data - read->allocation->data, index))
    return OK;
  return FAIL(&space->object.engine->error, KERNEL_FAILED, "view '%s' at %s is read, but nothing has written it",
              read->label, phrase_of_index(index, read->shape.rank).text);
}

status check_written(kpl_space *space, const kpl_view *view) {
  if (!(space->object.engine->settings.checked & CHECK_INIT) || view->facts.memory != KPL_MEMORY_HOST) return OK;
  library_read read = {.allocation = view->allocation, .shape = view->facts};
  snprintf(read.label, sizeof read.label, "%.120s", view->facts.label);
  return submit_call(space, run_read, &read, sizeof read);
}
