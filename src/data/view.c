// Making views: shapes and their checks, new memory, mirrors, and views over other people's memory.
#include "src/data/view.h"
#include "src/check/unwritten.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/data/type.h"
#include "src/events.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

phrase phrase_of_index(const int64_t *index, int rank) {
  phrase list = phrase_of_list(index, rank);
  list.text[0] = '(';
  list.text[strlen(list.text) - 1] = ')';
  return list;
}

phrase phrase_of_bounds(const int64_t *begins, const int64_t *extents, int rank) {
  phrase bounds = {"()"};
  for (int d = 0, length = 0; d < rank; d++)
    length += snprintf(bounds.text + length, sizeof bounds.text - length, "%s[%" PRId64 ", %" PRId64 ")",
                       d ? " x " : "", begins[d], begins[d] + extents[d]);
  return bounds;
}

status shape_check(kpl_engine *engine, const char *label, const kpl_type *type, int rank, const int64_t *extents) {
  if (!type) return REFUSE(engine, "view '%s' needs a type", label);
  if (rank < 0 || rank > MAX_RANK)
    return REFUSE(engine, "view '%s' has rank %d, and the limit is %d", label, rank, MAX_RANK);
  uint64_t bytes = type->size;
  for (int d = 0; d < rank; d++) {
    if (extents[d] < 0)
      return REFUSE(engine, "view '%s' has a negative extent in its shape %s", label,
                    phrase_of_list(extents, rank).text);
    if (__builtin_mul_overflow(bytes, max64(extents[d], 1), &bytes) || bytes > MAX_VIEW_BYTES)
      return REFUSE(engine, "view '%s' is too large: the size of shape %s overflows", label,
                    phrase_of_list(extents, rank).text);
  }
  return OK;
}

status view_check_writable(const kpl_view *view) {
  return view->facts.read_only ? REFUSE(view->object.engine, "view '%s' is read-only", view->facts.label) : OK;
}

status begins_check(kpl_engine *engine, const kpl_view_facts *shape) {
  for (int d = 0; d < shape->rank; d++)
    if (shape->begins[d] < -MAX_INDEX || shape->begins[d] > MAX_INDEX - shape->extents[d])
      return REFUSE(engine, "the indices of view '%s' overflow: begins %s are too far from 0", shape->label,
                    phrase_of_list(shape->begins, shape->rank).text);
  return OK;
}

void shape_pack(kpl_view_facts *shape, const int *slowest_first) {
  int64_t stride = 1;
  for (int n = shape->rank - 1; n >= 0; n--) {
    shape->strides[slowest_first[n]] = stride;
    stride *= max64(shape->extents[slowest_first[n]], 1);
  }
}

void shape_pack_as(kpl_view_facts *shape, kpl_layout layout) {
  int slowest_first[MAX_RANK] = {0};
  for (int d = 0; d < shape->rank; d++) slowest_first[d] = layout == KPL_LAYOUT_LEFT ? shape->rank - 1 - d : d;
  shape->layout = layout;
  shape_pack(shape, slowest_first);
}

void shape_order(const kpl_view_facts *shape, int *slowest_first) {
  for (int n = 0; n < shape->rank; n++) {
    const int d = shape->layout == KPL_LAYOUT_LEFT ? shape->rank - 1 - n : n;
    int at = n;
    for (; at > 0 && abs64(shape->strides[slowest_first[at - 1]]) < abs64(shape->strides[d]); at--)
      slowest_first[at] = slowest_first[at - 1];
    slowest_first[at] = d;
  }
}

bool has_distinct_elements(const kpl_view_facts *facts) {
  int slowest_first[MAX_RANK] = {0};
  shape_order(facts, slowest_first);
  int64_t span = 1;
  for (int n = facts->rank - 1; n >= 0; n--) {
    const int64_t stride = abs64(facts->strides[slowest_first[n]]), extent = facts->extents[slowest_first[n]];
    if (extent <= 1) continue;
    if (stride < span) return false;
    span += stride * (extent - 1);
  }
  return true;
}

bool has_strides_of(const kpl_view_facts *shape, const kpl_view_facts *packed) {
  for (int d = 0; d < shape->rank; d++)
    if (shape->extents[d] > 1 && shape->strides[d] != packed->strides[d]) return false;
  return true;
}

static bool has_layout(const kpl_view_facts *shape, kpl_layout layout) {
  kpl_view_facts packed = *shape;
  shape_pack_as(&packed, layout);
  return has_strides_of(shape, &packed);
}

// The bytes from the first element down to the lowest, and up past the highest. False if they overflow.
static bool measure_span(const kpl_view_facts *shape, int64_t *below, int64_t *above) {
  const int64_t limit = (int64_t)(MAX_VIEW_BYTES / shape->type->size);
  int64_t down = 0, up = 1;
  bool empty = false;
  for (int d = 0; d < shape->rank; d++) {
    int64_t reach;
    empty |= shape->extents[d] == 0;
    if (shape->strides[d] < -limit || shape->strides[d] > limit ||
        __builtin_mul_overflow(abs64(shape->strides[d]), max64(shape->extents[d] - 1, 0), &reach) ||
        reach > limit - down - up)
      return false;
    if (shape->strides[d] < 0)
      down += reach;
    else
      up += reach;
  }
  *below = empty ? 0 : down * (int64_t)shape->type->size;
  *above = empty ? 0 : up * (int64_t)shape->type->size;
  return true;
}

static void derive_facts(kpl_view *view) {
  kpl_view_facts *facts = &view->facts, packed = *facts;
  int slowest_first[MAX_RANK] = {0};
  const kpl_layout preferred = facts->layout == KPL_LAYOUT_LEFT ? KPL_LAYOUT_LEFT : KPL_LAYOUT_RIGHT;
  const kpl_layout other = preferred == KPL_LAYOUT_LEFT ? KPL_LAYOUT_RIGHT : KPL_LAYOUT_LEFT;
  facts->layout = has_layout(facts, preferred) ? preferred : has_layout(facts, other) ? other : KPL_LAYOUT_STRIDE;
  shape_order(facts, slowest_first);
  shape_pack(&packed, slowest_first);

  uint64_t shift = 0; // wraps, as the offsets that kernels add to it do
  double furthest = 0;
  facts->size = 1;
  view->unit = -1;
  for (int n = 0; n < facts->rank; n++) {
    const int d = slowest_first[n];
    facts->size *= facts->extents[d];
    shift += (uint64_t)facts->begins[d] * (uint64_t)facts->strides[d];
    furthest += (double)max64(abs64(facts->strides[d]), 1) * (double)(abs64(facts->begins[d]) + facts->extents[d]);
    if (facts->strides[d] == 1) view->unit = d;
  }
  facts->contiguous = facts->size == 0 || has_strides_of(facts, &packed);
  view->origin = (char *)((uintptr_t)facts->data - shift * facts->type->size);
  view->narrow = furthest < INT32_MAX;
  int64_t below = 0, above = 0;
  measure_span(facts, &below, &above);
  view->low = (char *)((uintptr_t)facts->data - below);
  view->high = (char *)((uintptr_t)facts->data + above);
}

static void view_destroy(void *view) { allocation_drop_handle(((kpl_view *)view)->allocation); }

status view_over(allocation *allocation, const kpl_view_facts *shape, kpl_view **result) {
  kpl_engine *engine = allocation->object.engine;
  assert(shape->rank >= 0 && shape->rank <= MAX_RANK);
  const size_t length = strlen(shape->label) + 1;
  kpl_view *view = object_create(engine, sizeof *view + length, view_destroy);
  if (!view) return NO_MEMORY_IN(engine);
  kpl_retain(allocation);
  view->allocation = allocation;
  allocation->handles++;
  view->facts = *shape;
  view->facts.label = memcpy(view + 1, shape->label, length);
  view->facts.space = allocation->home;
  view->facts.memory = allocation->memory;
  view->facts.pending = &allocation->pending;
  derive_facts(view);
  *result = view;
  return OK;
}

// Gives up the caller's reference to `allocation`.
static status view_taking(allocation *allocation, const kpl_view_facts *shape, kpl_view **view) {
  const status result = view_over(allocation, shape, view);
  kpl_release(allocation);
  return result;
}

status view_allocate(kpl_engine *engine, kpl_view_facts *shape, kpl_space *space, kpl_memory memory,
                     allocation_role role, kpl_view **view) {
  int64_t below = 0, bytes = 0;
  measure_span(shape, &below, &bytes);
  allocation *allocation;
  TRY(memory_resolve(engine, &space, &memory));
  TRY(allocation_create(engine, shape->label, bytes, space, memory, role, &allocation));
  shape->data = allocation->data;
  shape->read_only = false;
  return view_taking(allocation, shape, view);
}

static status shape_make(kpl_engine *engine, const kpl_type *type, int rank, const int64_t *extents,
                         const kpl_view_options *options, kpl_view_facts *shape) {
  const char *label = options->label;
  TRY(shape_check(engine, label, type, rank, extents));
  if ((unsigned)options->layout > KPL_LAYOUT_STRIDE) return REFUSE(engine, "view '%s' has an unknown layout", label);
  if (options->strides && options->layout != KPL_LAYOUT_DEFAULT && options->layout != KPL_LAYOUT_STRIDE)
    return REFUSE(engine, "view '%s' can take a layout or strides, but not both", label);
  if (!options->strides && options->layout == KPL_LAYOUT_STRIDE)
    return REFUSE(engine, "view '%s' needs strides for the layout 'stride'", label);
  *shape = (kpl_view_facts){.label = label, .type = type, .rank = rank};
  for (int d = 0; d < rank; d++) {
    shape->extents[d] = extents[d];
    shape->begins[d] = options->begins ? options->begins[d] : 0;
    shape->strides[d] = options->strides ? options->strides[d] : 0;
  }
  if (!options->strides) shape_pack_as(shape, options->layout);
  int64_t below, above;
  if (!measure_span(shape, &below, &above))
    return REFUSE(engine, "view '%s' is too large: its size with strides %s overflows", label,
                  phrase_of_list(shape->strides, rank).text);
  return begins_check(engine, shape);
}

static status resolve_native_layout(kpl_engine *engine, kpl_view_options *options) {
  if (options->layout != KPL_LAYOUT_NATIVE) return OK;
  kpl_space *space = options->space;
  kpl_memory memory = options->memory;
  TRY(memory_resolve(engine, &space, &memory));
  options->layout = memory == KPL_MEMORY_DEVICE || memory == KPL_MEMORY_MANAGED ? KPL_LAYOUT_LEFT : KPL_LAYOUT_RIGHT;
  return OK;
}

// Gaps between strided elements are zeroed too.
static status zero(kpl_engine *engine, kpl_space *space, kpl_view *view) {
  const kpl_view_facts shape = {.label = view->facts.label,
                                .type = type_number(KPL_UNSIGNED, 1),
                                .rank = 1,
                                .data = view->low,
                                .extents = {view->high - view->low},
                                .strides = {1}};
  kpl_view *bytes;
  TRY(view_over(view->allocation, &shape, &bytes));
  phrase name;
  kpl_event event = {
      .kind = KPL_BEGIN_PARALLEL_FOR, .name = name.text, .device_id = space->facts.device_id, .space = space};
  const bool heard = listening(engine, KPL_KERNELS);
  if (heard) {
    snprintf(name.text, sizeof name.text, "kpl: zero [%s]", view->facts.label);
    event.items = shape.extents[0];
    event_begin(engine, &event);
  }
  const status result = view_fill(engine, space, bytes, "");
  allocation_lead(view->allocation, space);
  if (heard) event_end(engine, &event);
  kpl_release(bytes);
  return result;
}

// Passes on `result`, and takes the view back if that is a failure.
static status keep_if(status result, kpl_view **view) {
  if (result == OK) return OK;
  kpl_release(*view);
  *view = NULL;
  return result;
}

kpl_status kpl_view_create(kpl_engine *engine, const kpl_type *type, int rank, const int64_t *extents,
                           const kpl_view_options *given, kpl_view **view) {
  kpl_view_options options;
  kpl_view_facts shape;
  phrase room;
  TRY(options_read(engine, given, &options, sizeof options));
  // No replay would zero it again.
  if (!options.uninitialized) TRY(engine_forbid_recording(engine, "make a zero-filled view"));
  options.label = engine_label(engine, options.label, &room);
  TRY(resolve_native_layout(engine, &options));
  TRY(shape_make(engine, type, rank, extents, &options, &shape));
  for (int d = 0; d < rank; d++)
    if (shape.strides[d] < 0) return REFUSE(engine, "view '%s' has a negative stride", options.label);
  TRY(memory_resolve(engine, &options.space, &options.memory));
  TRY(view_allocate(engine, &shape, options.space, options.memory, FOR_USER, view));
  // A digest covers the elements that nothing has written too, so they must be the same in every run.
  if (!options.uninitialized || engine->settings.digests) TRY(keep_if(zero(engine, options.space, *view), view));
  return options.uninitialized ? keep_if(note_uninitialised((*view)->allocation), view) : OK;
}

kpl_status kpl_view_wrap(kpl_engine *engine, void *data, const kpl_type *type, int rank, const int64_t *extents,
                         const kpl_view_options *given, kpl_view **view) {
  kpl_view_options options;
  kpl_view_facts shape;
  phrase room;
  TRY(options_read(engine, given, &options, sizeof options));
  options.label = engine_label(engine, options.label, &room);
  TRY(resolve_native_layout(engine, &options));
  TRY(shape_make(engine, type, rank, extents, &options, &shape));
  int64_t below = 0, above = 0;
  measure_span(&shape, &below, &above);
  if (!data && above) return REFUSE(engine, "cannot wrap a null pointer as view '%s'", options.label);
  if ((uintptr_t)data % type->alignment)
    return REFUSE(engine, "cannot wrap %p: it is not aligned to %zu bytes, as %s needs", data, type->alignment,
                  type->name);
  shape.data = data;
  shape.read_only = options.read_only;
  allocation *allocation;
  TRY(allocation_adopt(engine, (char *)((uintptr_t)data - below), below + above, &options, &allocation));
  TRY(view_taking(allocation, &shape, view));
  if (options.release && !allocation->lent) {
    options.release(options.owner); // the memory is our own, and this view holds it
  } else if (options.release) {
    allocation->release = options.release;
    allocation->owner = options.owner;
  }
  return OK;
}

status view_temporary(kpl_engine *engine, kpl_space *space, const kpl_type *type, int rank, const int64_t *extents,
                      kpl_view **view) {
  kpl_view_facts shape;
  TRY(shape_make(engine, type, rank, extents, &(kpl_view_options){.label = "a temporary"}, &shape));
  return view_allocate(engine, &shape, space, KPL_MEMORY_DEVICE, FOR_TEMPORARY, view);
}

status view_of_buffer(kpl_engine *engine, void *buffer, const kpl_type *type, int rank, const int64_t *extents,
                      kpl_view **view) {
  kpl_view_facts shape;
  kpl_space *host;
  allocation *allocation;
  TRY(shape_make(engine, type, rank, extents, &(kpl_view_options){.label = "a buffer"}, &shape));
  TRY(space_for_host(engine, &host));
  shape.data = buffer;
  TRY(allocation_lend(engine, buffer, 0, host, KPL_MEMORY_HOST, &allocation));
  return view_taking(allocation, &shape, view);
}

const kpl_view_facts *kpl_view_describe(const kpl_view *view) { return &view->facts; }

bool kpl_view_same(const kpl_view *a, const kpl_view *b) {
  const kpl_view_facts *x = &a->facts, *y = &b->facts;
  const size_t bytes = x->rank * sizeof(int64_t);
  return x->data == y->data && x->type == y->type && x->rank == y->rank && !memcmp(x->extents, y->extents, bytes) &&
         !memcmp(x->strides, y->strides, bytes);
}

bool kpl_view_overlaps(const kpl_view *a, const kpl_view *b) { return views_overlap(a, b); }

// A dense view with the type, begins and order of dimensions of `like`.
static status create_like(kpl_engine *engine, const kpl_view *like, const int64_t *extents, kpl_view_options options,
                          kpl_view **view) {
  kpl_view_facts shape = like->facts;
  int slowest_first[MAX_RANK];
  TRY(engine_forbid_recording(engine, "make a view"));
  TRY(shape_check(engine, options.label, shape.type, shape.rank, extents));
  shape_order(&shape, slowest_first);
  for (int d = 0; d < shape.rank; d++) shape.extents[d] = extents[d];
  shape_pack(&shape, slowest_first);
  options.size = sizeof options;
  options.begins = shape.begins;
  options.layout = shape.layout;
  if (shape.layout == KPL_LAYOUT_STRIDE) options.strides = shape.strides;
  return kpl_view_create(engine, shape.type, shape.rank, shape.extents, &options, view);
}

kpl_status kpl_view_mirror(kpl_engine *engine, kpl_view *view, kpl_space *space, kpl_memory memory, int flags,
                           kpl_view **mirror) {
  TRY(memory_resolve(engine, &space, &memory));
  const bool there = memory == KPL_MEMORY_HOST ? view->facts.memory != KPL_MEMORY_DEVICE
                                               : view->facts.memory == memory && view->facts.space == space->root;
  if (there && flags & KPL_MIRROR_REUSE) {
    kpl_retain(view);
    *mirror = view;
    return OK;
  }
  phrase label;
  snprintf(label.text, sizeof label.text, "%s_mirror", view->facts.label);
  const bool copies = flags & KPL_MIRROR_COPY;
  const kpl_view_options options = {.label = label.text, .space = space, .memory = memory, .uninitialized = copies};
  TRY(create_like(engine, view, view->facts.extents, options, mirror));
  return copies ? keep_if(kpl_deep_copy(engine, NULL, *mirror, view), mirror) : OK;
}

kpl_status kpl_view_resize(kpl_engine *engine, kpl_view *view, int rank, const int64_t *extents, kpl_view **result) {
  const kpl_view_facts *old = &view->facts;
  if (rank != old->rank)
    return REFUSE(engine, "cannot resize view '%s' of rank %d to rank %d", old->label, old->rank, rank);
  TRY(create_like(engine, view, extents,
                  (kpl_view_options){.label = old->label, .space = old->space, .memory = old->memory}, result));
  kpl_view_facts from = *old, to = (*result)->facts;
  for (int d = 0; d < rank; d++) from.extents[d] = to.extents[d] = min64(from.extents[d], to.extents[d]);
  kpl_view *source = NULL, *target = NULL;
  status outcome = view_over(view->allocation, &from, &source);
  if (outcome == OK) outcome = view_over((*result)->allocation, &to, &target);
  if (outcome == OK) outcome = kpl_deep_copy(engine, NULL, target, source);
  kpl_release(source);
  kpl_release(target);
  return keep_if(outcome, result);
}
