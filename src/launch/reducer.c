// Makes reducers, and keeps one copy of each so that a launch can know it by its address.
#include "src/launch/reducer.h"
#include "src/data/type.h"
#include "src/data/view.h"
#include "src/launch/launch.h"
#include "src/source.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_MEMBERS = 256, MAX_DEPTH = 8, MAX_RESULT_BYTES = 64 << 20, MAX_EXACT_SUMS = 4096 };
enum { INTEGERS = 1 << KPL_SIGNED | 1 << KPL_UNSIGNED, NUMBERS = INTEGERS | 1 << KPL_FLOATING, BOOLS = 1 << KPL_BOOL };
enum { COMPLEX = 1 << KPL_COMPLEX };

static const struct built_in {
  const char *name, *usual_type;
  unsigned kinds;
  const char *fields[2]; // of a result that is a pair
} built_ins[] = {
    {"sum", "double", NUMBERS | COMPLEX, {0}},
    {"exact_sum", "double", 1 << KPL_FLOATING, {0}},
    {"prod", "double", NUMBERS | COMPLEX, {0}},
    {"min", "double", NUMBERS, {0}},
    {"max", "double", NUMBERS, {0}},
    {"land", "bool", BOOLS | INTEGERS, {0}},
    {"lor", "bool", BOOLS | INTEGERS, {0}},
    {"band", "int64", INTEGERS, {0}},
    {"bor", "int64", INTEGERS, {0}},
    {"minmax", "double", NUMBERS, {"min", "max"}},
    {"minloc", "double", NUMBERS, {"val", "loc"}},
    {"maxloc", "double", NUMBERS, {"val", "loc"}},
};

void reducer_free(void *pointer) {
  kpl_reducer *reducer = pointer;
  text_free(&reducer->name);
  free(reducer);
}

static void name_reducer(kpl_reducer *reducer) {
  text *name = &reducer->name;
  const kpl_reducer *const *parts = (const kpl_reducer *const *)reducer->members;
  switch (reducer->kind) {
  case REDUCER_BUILT_IN: text_printf(name, "%s(%s)", reducer->operation, reducer->number->name); return;
  case REDUCER_CUSTOM: text_printf(name, "reducer(%s)", reducer->type->name); return;
  case REDUCER_ARRAY:
    text_printf(name, "array(%.500s, %" PRId64 ")", parts[0]->name.data, reducer->type->count);
    return;
  case REDUCER_COMBINED:
    for (int n = 0; n < reducer->count; n++)
      text_printf(name, "%s%s = %.500s", n ? ", " : "combine{", reducer->type->fields[n].name, parts[n]->name.data);
    text_put(name, "}");
  }
}

static status keep(kpl_engine *engine, const kpl_reducer *model, const void *const *members,
                   const kpl_reducer **result) {
  if (model->depth > MAX_DEPTH) return REFUSE(engine, "reducers nest too deeply; the limit is %d levels", MAX_DEPTH);
  if (model->type->size > MAX_RESULT_BYTES)
    return REFUSE(engine, "a reducer's result of %s is too large; the limit is %s",
                  phrase_of_bytes(model->type->size).text, phrase_of_bytes(MAX_RESULT_BYTES).text);
  if (model->exact_sums > MAX_EXACT_SUMS)
    return REFUSE(engine,
                  "a reducer takes at most %d exact sums, not %" PRId64 "; for many cells, use a scatter with max",
                  MAX_EXACT_SUMS, model->exact_sums);
  const void *identity[4 + MAX_MEMBERS] = {model->type, model->operation, model->init, model->join};
  for (int n = 0; n < model->count; n++) identity[4 + n] = members[n];
  const digest key = digest_of(identity, (4 + model->count) * sizeof *identity);
  if ((*result = table_find(&engine->reducers, key))) return OK;
  kpl_reducer *reducer = malloc(sizeof *reducer + model->count * sizeof *members);
  if (!reducer) return NO_MEMORY_IN(engine);
  *reducer = *model;
  for (int n = 0; n < model->count; n++) reducer->members[n] = members[n];
  name_reducer(reducer);
  if (reducer->name.failed || !table_insert(&engine->reducers, key, reducer)) {
    reducer_free(reducer);
    return NO_MEMORY_IN(engine);
  }
  *result = reducer;
  return OK;
}

kpl_status kpl_reducer_get(kpl_engine *engine, const char *name, const kpl_type *type, const kpl_reducer **reducer) {
  for (const struct built_in *row = built_ins; name && row < built_ins + COUNT_OF(built_ins); row++) {
    if (!same_string(row->name, name)) continue;
    if (!type) TRY(kpl_type_get(engine, row->usual_type, &type));
    const bool is_exact_sum = row->kinds == 1 << KPL_FLOATING;
    if (is_exact_sum && (type->kind != KPL_FLOATING || type->size < 4))
      return REFUSE(engine, "the reducer %s needs double or float, not %s", name, type->name);
    if (type->kind == KPL_COMPLEX && row->kinds == NUMBERS)
      return REFUSE(engine, "the reducer %s cannot take %s: complex numbers have no order", name, type->name);
    if (!(row->kinds >> type->kind & 1))
      return REFUSE(engine, "the reducer %s needs %s type, not %s", name,
                    row->kinds >> KPL_FLOATING & 1 ? "a number" : "an integer", type->name);
    const bool locates = row->fields[1] && same_string(row->fields[1], "loc");
    // A join turns any other integer into 1, so it matters whether there is one.
    const bool coerces = row->kinds & BOOLS && type->kind != KPL_BOOL;
    kpl_reducer model = {.kind = REDUCER_BUILT_IN,
                         .type = type,
                         .exact = type->kind < KPL_FLOATING && !locates && !coerces,
                         .exact_sums = is_exact_sum,
                         .operation = row->name,
                         .number = type};
    if (row->fields[0])
      TRY(type_record(engine, row->fields, (const kpl_type *[]){type, locates ? TYPE_INT64 : type}, 2, &model.type));
    return keep(engine, &model, NULL, reducer);
  }
  return REFUSE(engine, "unknown reducer '%s'", name ? name : "");
}

kpl_status kpl_reducer_combine(kpl_engine *engine, const char *const *names, const kpl_reducer *const *parts, int count,
                               const kpl_reducer **reducer) {
  if (count < 1 || count > MAX_MEMBERS)
    return REFUSE(engine, "combine needs at least one reducer and at most %d, not %d", MAX_MEMBERS, count);
  const kpl_type *types[MAX_MEMBERS];
  kpl_reducer model = {.kind = REDUCER_COMBINED, .exact = true, .count = count};
  for (int n = 0; n < count; n++) {
    if (!parts[n]) return REFUSE(engine, "part %d of combine is missing", n + 1);
    types[n] = parts[n]->type;
    model.exact &= parts[n]->exact;
    model.exact_sums += parts[n]->exact_sums;
    model.depth = (int)max64(model.depth, parts[n]->depth + 1);
  }
  TRY(type_record(engine, names, types, count, &model.type));
  return keep(engine, &model, (const void *const *)parts, reducer);
}

kpl_status kpl_reducer_array(kpl_engine *engine, const kpl_reducer *element, int64_t count,
                             const kpl_reducer **reducer) {
  if (!element) return REFUSE(engine, "an array needs a reducer for its elements");
  if (count < 1) return REFUSE(engine, "an array reducer needs at least 1 element, not %" PRId64, count);
  kpl_reducer model = {.kind = REDUCER_ARRAY, .exact = element->exact, .depth = element->depth + 1, .count = 1};
  TRY(type_array(engine, element->type, count, &model.type));
  model.exact_sums = element->exact_sums * count;
  return keep(engine, &model, (const void *const *)&element, reducer);
}

kpl_status kpl_reducer_create(kpl_engine *engine, const kpl_type *type, const kpl_source *init, const kpl_source *join,
                              const kpl_source *const *use, int use_count, const kpl_reducer **reducer) {
  if (!type || !init || !join) return REFUSE(engine, "a reducer needs a type, an init and a join");
  TRY(sources_check(engine, use, use_count));
  const kpl_reducer model = {.kind = REDUCER_CUSTOM, .type = type, .init = init, .join = join, .count = use_count};
  return keep(engine, &model, (const void *const *)use, reducer);
}

const kpl_type *kpl_reducer_type(const kpl_reducer *reducer) { return reducer->type; }
const char *kpl_reducer_name(const kpl_reducer *reducer) { return reducer->name.data; }

status reducer_join(kpl_engine *engine, const kpl_reducer *reducer, void *acc, const void *other, int64_t count) {
  TRY(engine_forbid_recording(engine, "join results"));
  kpl_policy policy = {.size = sizeof policy, .hi = {count}};
  kpl_view *left = NULL, *right = NULL;
  status result = space_for_host(engine, &policy.space);
  if (result == OK) result = view_of_buffer(engine, acc, reducer->type, 1, &count, &left);
  if (result == OK) result = view_of_buffer(engine, (void *)other, reducer->type, 1, &count, &right);
  const kpl_arg args[] = {{"left", KPL_ARG_VIEW, left, NULL}, {"right", KPL_ARG_VIEW, right, NULL}};
  kpl_launch launch = {.label = "kpl: join", .policy = &policy, .args = args, .arg_count = 2, .reducer = reducer};
  if (result == OK) result = launch_own(engine, &launch, "kpl_join((kpl_acc *)&left(i), (const kpl_acc *)&right(i));");
  kpl_release(left);
  kpl_release(right);
  return result;
}

kpl_status kpl_reducer_join(kpl_engine *engine, const kpl_reducer *reducer, void *acc, const void *other,
                            int64_t count) {
  if (reducer->exact_sums)
    return REFUSE(engine, "the results of exact sums are rounded, and cannot be joined exactly: join partial results");
  return reducer_join(engine, reducer, acc, other, count);
}
