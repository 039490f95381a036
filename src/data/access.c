// Moving a view's elements to and from the caller: one at a time, or all together.
#include "src/check/unwritten.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/data/view.h"

static const char wait_label[] = "kpl: wait for a view";

status view_wait(kpl_engine *engine, kpl_view *view) {
  TRY(engine_forbid_recording(engine, "read or set the elements of a view"));
  return view->allocation->pending ? allocation_fence(view->allocation, wait_label) : OK;
}

kpl_status kpl_view_wait(kpl_engine *engine, kpl_view *view) {
  TRY(view_wait(engine, view));
  mark_written(view->allocation, &view->facts);
  return OK;
}

static status locate(kpl_engine *engine, const kpl_view_facts *facts, const int64_t *index, int count, char **element) {
  if (count != facts->rank)
    return REFUSE(engine, "view '%s' has rank %d, so it needs %d ind%s, not %d", facts->label, facts->rank, facts->rank,
                  facts->rank == 1 ? "ex" : "ices", count);
  int64_t offset = 0;
  for (int d = 0; d < count; d++) {
    if (index[d] < facts->begins[d] || index[d] >= facts->begins[d] + facts->extents[d])
      return REFUSE(engine, "index %s is out of bounds for view '%s', which is %s", phrase_of_index(index, count).text,
                    facts->label, phrase_of_bounds(facts->begins, facts->extents, count).text);
    offset += (index[d] - facts->begins[d]) * facts->strides[d];
  }
  *element = (char *)facts->data + offset * (int64_t)facts->type->size;
  return OK;
}

static status move_element(kpl_engine *engine, kpl_view *view, void *to, const void *from) {
  TRY(view_wait(engine, view));
  const size_t size = view->facts.type->size;
  if (view->facts.memory != KPL_MEMORY_DEVICE) {
    memcpy(to, from, size);
    return OK;
  }
  kpl_space *home = view->facts.space;
  TRY(space_explain(home, home->backend->copy(home->queue, to, from, size, &engine->error)));
  return space_wait(home, NULL);
}

kpl_status kpl_view_get(kpl_engine *engine, kpl_view *view, const int64_t *index, int count, void *value) {
  char *element;
  TRY(locate(engine, &view->facts, index, count, &element));
  return move_element(engine, view, value, element);
}

kpl_status kpl_view_set(kpl_engine *engine, kpl_view *view, const int64_t *index, int count, const void *value) {
  char *element;
  TRY(view_check_writable(view));
  TRY(locate(engine, &view->facts, index, count, &element));
  TRY(move_element(engine, view, element, value));
  const allocation *allocation = view->allocation;
  if (UNLIKELY(allocation->written)) set_bits(allocation->written, element - allocation->data, view->facts.type->size);
  return OK;
}

static status move_all(kpl_engine *engine, kpl_view *view, void *buffer, bool writing) {
  kpl_view *packed;
  TRY(view_wait(engine, view));
  TRY(view_of_buffer(engine, buffer, view->facts.type, view->facts.rank, view->facts.extents, &packed));
  const status result = view_copy(engine, NULL, writing ? view : packed, writing ? packed : view);
  kpl_release(packed);
  return result;
}

kpl_status kpl_view_read(kpl_engine *engine, kpl_view *view, void *buffer) {
  return move_all(engine, view, buffer, false);
}

kpl_status kpl_view_write(kpl_engine *engine, kpl_view *view, const void *buffer) {
  TRY(view_check_writable(view));
  return move_all(engine, view, (void *)buffer, true);
}
