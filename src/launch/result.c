// Sends the parts of a reducer's result to the views that a launch names.
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/data/type.h"
#include "src/launch/launch.h"

static const kpl_field *field_named(const kpl_type *type, const char *name, size_t length) {
  for (int n = 0; type->kind == KPL_STRUCT && n < type->count; n++)
    if (strlen(type->fields[n].name) == length && !memcmp(type->fields[n].name, name, length)) return &type->fields[n];
  return NULL;
}

// The part of a result that `into` names, as a view whose `data` is an offset. Each array on the way is a dimension.
static status find_part(kpl_engine *engine, const kpl_into *into, const kpl_type *type, kpl_view_facts *part) {
  const kpl_view_facts *view = &into->view->facts;
  *part = (kpl_view_facts){.label = "a result", .type = view->type};
  size_t offset = 0;
  for (const char *path = into->path ? into->path : ""; *path || type->kind == KPL_ARRAY;) {
    if (type->kind == KPL_ARRAY) {
      if (part->rank == MAX_RANK) return REFUSE(engine, "the result has too many dimensions for a view");
      part->extents[part->rank] = type->count;
      type = type->element;
      part->strides[part->rank++] = (int64_t)type->size;
      continue;
    }
    const size_t length = strcspn(path, ".");
    const kpl_field *field = field_named(type, path, length);
    if (!field) return REFUSE(engine, "into names '%s', but the result has no such field", into->path);
    offset += field->offset;
    type = field->type;
    path += length + (path[length] == '.');
  }
  part->data = (void *)offset;

  if (type != view->type && !same_digest(type_of(type)->anatomy, type_of(view->type)->anatomy))
    return REFUSE(engine, "the result cannot go into view '%s' of %s: its type is %s%s", view->label, view->type->name,
                  type->name, type->kind == KPL_STRUCT ? "; give a table with a view for each field" : "");
  if (view->rank != part->rank || memcmp(view->extents, part->extents, part->rank * sizeof(int64_t)) != 0)
    return REFUSE(engine, "the result cannot go into view '%s' of shape %s: it needs rank %d and shape %s", view->label,
                  phrase_of_list(view->extents, view->rank).text, part->rank,
                  phrase_of_list(part->extents, part->rank).text);
  for (int d = 0; d < part->rank; d++) {
    if (part->strides[d] % (int64_t)type->size)
      return REFUSE(engine, "the result cannot go into view '%s' whole; give a view for each field", view->label);
    part->strides[d] /= (int64_t)type->size;
  }
  return OK;
}

static bool is_bound(const kpl_launch *launch, const kpl_view *view) {
  for (int n = 0; n < launch->arg_count; n++)
    if (launch->args[n].kind == KPL_ARG_VIEW && views_overlap(launch->args[n].value, view)) return true;
  return false;
}

status into_check(kpl_engine *engine, const kpl_launch *launch, const kpl_type *type, kpl_space *space,
                  kpl_view **whole) {
  *whole = NULL;
  for (const kpl_into *into = launch->into; into < launch->into + launch->into_count; into++) {
    kpl_view_facts part;
    if (!into->view) return REFUSE(engine, "into needs a view");
    TRY(find_part(engine, into, type, &part));
    const kpl_view_facts *view = &into->view->facts;
    if (launch->into_count == 1 && !launch->result && view->size * view->type->size == type->size &&
        view->layout == KPL_LAYOUT_RIGHT && space_reaches(space, into->view->allocation) &&
        !is_bound(launch, into->view))
      *whole = into->view;
  }
  return OK;
}

status into_deliver(kpl_engine *engine, const kpl_launch *launch, const kpl_type *type, kpl_space *space,
                    allocation *total) {
  for (const kpl_into *into = launch->into; into < launch->into + launch->into_count; into++) {
    kpl_view_facts shape;
    kpl_view *part;
    TRY(find_part(engine, into, type, &shape));
    shape.data = total->data + (size_t)shape.data;
    TRY(view_over(total, &shape, &part));
    const status result = view_copy(engine, space, into->view, part);
    kpl_release(part);
    TRY(result);
  }
  return OK;
}
