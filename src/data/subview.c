// Other views of the same memory: parts, fields, new begins, new shapes and new orders.
#include "src/data/type.h"
#include "src/data/view.h"

#include <inttypes.h>

static status check_count(kpl_engine *engine, const kpl_view_facts *facts, int count, const char *what) {
  if (count == facts->rank) return OK;
  return REFUSE(engine, "view '%s' has rank %d, so it needs %d %s, not %d", facts->label, facts->rank, facts->rank,
                what, count);
}

// ---- Parts ----

static status check_downward_range(kpl_engine *engine, const kpl_view_facts *whole, int d, kpl_pick pick) {
  const int64_t begin = whole->begins[d], end = begin + whole->extents[d];
  if (pick.hi <= pick.lo && pick.lo < end && pick.hi >= begin - 1) return OK;
  error_write(&engine->error, "the range from %" PRId64 " down to %" PRId64, pick.lo, pick.hi);
  if (pick.hi > pick.lo)
    return REFUSE(engine, "%s of view '%s' ends before it starts: its step is negative", engine->error.message,
                  whole->label);
  return REFUSE(engine, "%s is out of bounds for dimension %d of view '%s', which is [%" PRId64 ", %" PRId64 ")",
                engine->error.message, d, whole->label, begin, end);
}

static status check_pick(kpl_engine *engine, const kpl_view_facts *whole, int d, kpl_pick pick) {
  const int64_t begin = whole->begins[d], end = begin + whole->extents[d];
  const bool is_range = pick.kind == KPL_PICK_RANGE;
  if (pick.kind == KPL_PICK_ALL) return OK;
  if (!is_range && pick.kind != KPL_PICK_INDEX) return REFUSE(engine, "unknown kind of pick");
  if (is_range && pick.step == 0) return REFUSE(engine, "a range of view '%s' has a step of 0", whole->label);
  if (is_range && pick.step < 0) return check_downward_range(engine, whole, d, pick);
  if (is_range && pick.hi < pick.lo)
    return REFUSE(engine, "the range [%" PRId64 ", %" PRId64 ") of view '%s' ends before it starts", pick.lo, pick.hi,
                  whole->label);
  if (pick.lo >= begin && (is_range ? pick.hi <= end : pick.lo < end)) return OK;
  if (is_range)
    error_write(&engine->error, "the range [%" PRId64 ", %" PRId64 ")", pick.lo, pick.hi);
  else
    error_write(&engine->error, "index %" PRId64, pick.lo);
  return REFUSE(engine, "%s is out of bounds for dimension %d of view '%s', which is [%" PRId64 ", %" PRId64 ")",
                engine->error.message, d, whole->label, begin, end);
}

static int64_t length_of_range(kpl_pick pick) {
  return pick.lo == pick.hi ? 0 : 1 + (pick.hi - pick.lo + (pick.step < 0 ? 1 : -1)) / pick.step;
}

kpl_status kpl_view_sub(kpl_engine *engine, kpl_view *view, const kpl_pick *picks, int count, kpl_view **part) {
  const kpl_view_facts *whole = &view->facts;
  TRY(check_count(engine, whole, count, "indices or ranges"));
  kpl_view_facts shape = {
      .label = whole->label, .type = whole->type, .layout = whole->layout, .read_only = whole->read_only};
  int64_t offset = 0;
  for (int d = 0; d < count; d++) {
    const kpl_pick pick = picks[d];
    TRY(check_pick(engine, whole, d, pick));
    if (pick.kind != KPL_PICK_ALL) offset += (pick.lo - whole->begins[d]) * whole->strides[d];
    if (pick.kind == KPL_PICK_INDEX) continue;
    const bool all = pick.kind == KPL_PICK_ALL;
    const int64_t extent = all ? whole->extents[d] : length_of_range(pick);
    shape.extents[shape.rank] = extent;
    shape.strides[shape.rank] = whole->strides[d] * (all || extent < 2 ? 1 : pick.step);
    shape.begins[shape.rank++] = all ? whole->begins[d] : 0;
  }
  shape.data = (void *)((uintptr_t)whole->data + offset * whole->type->size);
  return view_over(view->allocation, &shape, part);
}

// ---- Fields ----

// Until the last step, a field's strides are in bytes.
static status enter_field(kpl_engine *engine, kpl_view_facts *shape, const char *name, size_t length) {
  const kpl_field *field = field_named(shape->type, name, length);
  if (!field)
    return REFUSE(engine, "view '%s': %s has no field '%.*s'", shape->label, shape->type->name,
                  (int)min64((int64_t)length, 80), name);
  shape->data = (void *)((uintptr_t)shape->data + field->offset);
  for (shape->type = field->type; shape->type->element; shape->type = shape->type->element) {
    if (shape->rank == MAX_RANK)
      return REFUSE(engine, "view '%s': the array '%s' would take its rank over the limit of %d", shape->label,
                    field->name, MAX_RANK);
    shape->extents[shape->rank] = shape->type->count;
    shape->strides[shape->rank] = (int64_t)shape->type->element->size;
    shape->begins[shape->rank++] = 0;
  }
  return OK;
}

// Only a struct or a complex number can fail, since a real number is aligned to its size.
static status count_strides_in_elements(kpl_engine *engine, kpl_view_facts *shape, const char *name) {
  const int64_t size = (int64_t)shape->type->size;
  for (int d = 0; d < shape->rank; d++) {
    if (shape->extents[d] > 1 && shape->strides[d] % size)
      return REFUSE(engine,
                    "field '%s' of view '%s' cannot be a view: its %" PRId64 " bytes do not divide the %" PRId64
                    " from one to the next; pad the struct, or take a part such as '%s.%s'",
                    name, shape->label, size, abs64(shape->strides[d]), name, shape->type->fields[0].name);
    shape->strides[d] /= size;
  }
  return OK;
}

kpl_status kpl_view_field(kpl_engine *engine, kpl_view *view, const char *name, kpl_view **field) {
  kpl_view_facts shape = view->facts;
  if (!name) return REFUSE(engine, "a field of view '%s' needs a name", shape.label);
  for (int d = 0; d < shape.rank; d++) shape.strides[d] *= (int64_t)shape.type->size;
  for (const char *rest = name;; rest++) {
    const size_t length = strcspn(rest, ".");
    TRY(enter_field(engine, &shape, rest, length));
    rest += length;
    if (!*rest) break;
  }
  TRY(count_strides_in_elements(engine, &shape, name));
  return view_over(view->allocation, &shape, field);
}

// ---- The same elements, indexed anew ----

kpl_status kpl_view_rebase(kpl_engine *engine, kpl_view *view, const int64_t *begins, int count, kpl_view **result) {
  kpl_view_facts shape = view->facts;
  if (begins) TRY(check_count(engine, &shape, count, "begins"));
  for (int d = 0; d < shape.rank; d++) shape.begins[d] = begins ? begins[d] : 0;
  TRY(begins_check(engine, &shape));
  return view_over(view->allocation, &shape, result);
}

// As NumPy does it: each run of old dimensions that is evenly spaced in row-major order can be cut up anew.
static bool restride(const kpl_view_facts *old, kpl_view_facts *shape) {
  int64_t stride = 1, left = 1;
  for (int d = shape->rank - 1, from = old->rank - 1; d >= 0; d--) {
    const int64_t extent = max64(shape->extents[d], 1);
    for (; old->size && left % extent; from--) {
      if (old->extents[from] == 1) continue;
      if (left == 1) stride = old->strides[from];
      if (old->strides[from] != stride * left) return false;
      left *= old->extents[from];
    }
    shape->strides[d] = stride;
    stride *= extent;
    left /= old->size ? extent : 1;
  }
  return true;
}

kpl_status kpl_view_reshape(kpl_engine *engine, kpl_view *view, int rank, const int64_t *extents, kpl_view **result) {
  const kpl_view_facts *old = &view->facts;
  TRY(shape_check(engine, old->label, old->type, rank, extents));
  kpl_view_facts shape = {
      .label = old->label, .type = old->type, .rank = rank, .data = old->data, .size = 1, .read_only = old->read_only};
  for (int d = 0; d < rank; d++) {
    shape.extents[d] = extents[d];
    shape.size *= extents[d];
  }
  if (shape.size != old->size)
    return REFUSE(engine, "cannot reshape view '%s' of %" PRId64 " elements to %s, which has %" PRId64, old->label,
                  old->size, phrase_of_list(extents, rank).text, shape.size);
  if (!restride(old, &shape))
    return REFUSE(engine, "cannot reshape view '%s' to %s: it is not contiguous in row-major order; copy it first",
                  old->label, phrase_of_list(extents, rank).text);
  return view_over(view->allocation, &shape, result);
}

kpl_status kpl_view_transpose(kpl_engine *engine, kpl_view *view, const int64_t *order, int count, kpl_view **result) {
  const kpl_view_facts *old = &view->facts;
  if (order) TRY(check_count(engine, old, count, "dimensions in its new order"));
  kpl_view_facts shape = *old;
  unsigned seen = 0;
  for (int d = 0; d < old->rank; d++) {
    const int64_t from = order ? order[d] : old->rank - 1 - d;
    if (from < 0 || from >= old->rank || (seen & (1u << from)))
      return REFUSE(engine, "cannot transpose view '%s': the order %s is not a permutation of 0 to %d", old->label,
                    phrase_of_list(order, count).text, old->rank - 1);
    seen |= 1u << from;
    shape.extents[d] = old->extents[from];
    shape.strides[d] = old->strides[from];
    shape.begins[d] = old->begins[from];
  }
  return view_over(view->allocation, &shape, result);
}
