// Tuning: a program declares what it knows and what it can vary, and asks the listeners for values.
#include "src/tools/tools.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MAX_CANDIDATES = 1 << 20 };

static bool terminated(const kpl_tuning_datum *datum) { return memchr(datum->string, '\0', sizeof datum->string); }

static bool same_datum(kpl_tuning_type type, const kpl_tuning_datum *a, const kpl_tuning_datum *b) {
  if (type == KPL_TUNE_STRING) return strncmp(a->string, b->string, sizeof a->string) == 0;
  return a->integer == b->integer || (type == KPL_TUNE_DOUBLE && a->real == b->real);
}

// A step of 0 allows every value between the ends.
static bool in_range(const kpl_tuning_info *info, const kpl_tuning_datum *datum) {
  if (info->type == KPL_TUNE_INT64)
    return datum->integer >= info->lo.integer && datum->integer <= info->hi.integer &&
           (!info->step.integer || ((uint64_t)datum->integer - info->lo.integer) % info->step.integer == 0);
  const double slack = 1e-9 * info->step.real; // for the rounding in lo + n * step
  return datum->real >= info->lo.real - slack && datum->real <= info->hi.real + slack &&
         (info->step.real == 0 || fabs(remainder(datum->real - info->lo.real, info->step.real)) <= 1000 * slack);
}

static bool is_candidate(const kpl_tuning_info *info, const kpl_tuning_datum *datum) {
  for (size_t n = 0; n < info->set_count; n++)
    if (same_datum(info->type, &info->set[n], datum)) return true;
  if (info->has_range) return in_range(info, datum);
  return !info->set && (info->type != KPL_TUNE_STRING || terminated(datum));
}

static phrase phrase_of_datum(kpl_tuning_type type, const kpl_tuning_datum *datum) {
  phrase words;
  if (type == KPL_TUNE_INT64) snprintf(words.text, sizeof words.text, "%" PRId64, datum->integer);
  if (type == KPL_TUNE_DOUBLE) snprintf(words.text, sizeof words.text, "%.15g", datum->real);
  if (type == KPL_TUNE_STRING) snprintf(words.text, sizeof words.text, "'%.64s'", datum->string);
  return words;
}

// What is wrong with a declaration, or NULL.
static const char *fault_in(const kpl_tuning_info *info) {
  if ((unsigned)info->type > KPL_TUNE_STRING) return "its type is unknown";
  if ((unsigned)info->category > KPL_RATIO) return "its category is unknown";
  if (info->set && info->has_range) return "it has both a set and a range";
  if (!info->set != !info->set_count) return "its set is empty";
  if (info->set_count > MAX_CANDIDATES) return "its set has more than 1048576 values";
  for (size_t n = 0; n < info->set_count && info->type == KPL_TUNE_STRING; n++)
    if (!terminated(&info->set[n])) return "a string in its set is longer than 63 bytes";
  if (!info->has_range) return NULL;
  if (info->type == KPL_TUNE_STRING) return "strings cannot have a range";
  const bool ordered = info->type == KPL_TUNE_INT64 ? info->lo.integer <= info->hi.integer && info->step.integer >= 0
                                                    : info->lo.real <= info->hi.real && info->step.real >= 0;
  return ordered ? NULL : "its range needs lo <= hi, and a step that is not negative";
}

// `packed` has room for a second copy of the set.
static kokkos_info info_for_plugins(const kpl_tuning_info *info, char *packed) {
  kokkos_info result = {.type = info->type, .category = info->category, .quantity = KOKKOS_UNBOUNDED};
  if (info->has_range) {
    result.quantity = KOKKOS_RANGE;
    result.range.lo = info->lo;
    result.range.hi = info->hi;
    result.range.step = info->step;
  } else if (info->set) {
    const size_t each = info->type == KPL_TUNE_STRING ? sizeof *info->set : sizeof(int64_t);
    for (size_t n = 0; n < info->set_count; n++) memcpy(packed + n * each, &info->set[n], each);
    result.quantity = KOKKOS_SET;
    result.set.count = info->set_count;
    result.set.values = packed;
  }
  return result;
}

static void tell(kpl_engine *engine, kpl_listener *only, uint64_t id) {
  const tuning_type *type = engine->tools->types.items[id - 1];
  const kpl_event_kind kind = type->is_output ? KPL_DECLARE_OUTPUT_TYPE : KPL_DECLARE_INPUT_TYPE;
  event_send(engine, only, &(kpl_event){.kind = kind, .name = type->name, .id = id, .info = &type->info});
}

void tuning_replay(kpl_engine *engine, kpl_listener *only) {
  for (uint64_t id = 1; id <= engine->tools->types.count; id++) tell(engine, only, id);
}

kpl_status kpl_tuning_declare(kpl_engine *engine, const char *name, const kpl_tuning_info *given, bool is_output,
                              uint64_t *id) {
  if (!name || !given) return REFUSE(engine, "a tuning type needs a name and a description");
  if (engine->listening_depth) return REFUSE(engine, "a listener cannot declare a tuning type");
  kpl_tuning_info info = {0};
  TRY(options_read(engine, given, &info, sizeof info));
  const char *fault = fault_in(&info);
  if (fault) return REFUSE(engine, "cannot declare tuning type '%s': %s", name, fault);
  TRY(tools_open(engine));

  const size_t set_size = info.set_count * sizeof *info.set, name_size = strlen(name) + 1;
  tuning_type *type = list_add(&engine->tools->types, sizeof *type + 2 * set_size + name_size);
  if (!type) return NO_MEMORY_IN(engine);
  char *after_set = (char *)type->set + set_size;
  type->name = memcpy(after_set + set_size, name, name_size);
  type->is_output = is_output;
  type->info = info;
  type->info.size = sizeof info;
  if (info.set) type->info.set = memcpy(type->set, info.set, set_size);
  type->plugin_info = info_for_plugins(&info, after_set);
  *id = engine->tools->types.count;
  tell(engine, NULL, *id);
  return OK;
}

static status type_get(kpl_engine *engine, uint64_t id, const tuning_type **type) {
  if (!engine->tools || id - 1 >= engine->tools->types.count)
    return REFUSE(engine, "no tuning type has been declared with the id %" PRIu64, id);
  *type = engine->tools->types.items[id - 1];
  return OK;
}

kpl_status kpl_tuning_describe(kpl_engine *engine, uint64_t id, const kpl_tuning_info **info) {
  const tuning_type *type;
  TRY(type_get(engine, id, &type));
  *info = &type->info;
  return OK;
}

// Adds checked values to `all`. A later value for an id replaces the earlier one.
static status merge(kpl_engine *engine, bool are_outputs, const kpl_tuning_value *values, size_t count,
                    kpl_tuning_value all[MAX_TUNING_VALUES], size_t *total) {
  static const char *const roles[] = {"input", "output"};
  if (count && !values) return REFUSE(engine, "the list of %ss is NULL", roles[are_outputs]);
  for (size_t n = 0; n < count; n++) {
    const tuning_type *type;
    TRY(type_get(engine, values[n].id, &type));
    if (type->is_output != are_outputs)
      return REFUSE(engine, "'%s' is an %s type, not an %s type", type->name, roles[!are_outputs], roles[are_outputs]);
    if (type->info.type == KPL_TUNE_STRING && !terminated(&values[n].value))
      return REFUSE(engine, "the value of '%s' is longer than 63 bytes", type->name);
    size_t at = 0;
    while (at < *total && all[at].id != values[n].id) at++;
    if (at < *total && are_outputs) return REFUSE(engine, "'%s' is requested twice", type->name);
    if (at == MAX_TUNING_VALUES)
      return REFUSE(engine, "a request can have at most %d %ss", MAX_TUNING_VALUES, roles[are_outputs]);
    all[at] = (kpl_tuning_value){values[n].id, values[n].value, &type->info};
    *total += at == *total;
  }
  return OK;
}

kpl_status kpl_tuning_begin(kpl_engine *engine, uint64_t *context) { return scope_open(engine, CONTEXT, "", context); }
kpl_status kpl_tuning_end(kpl_engine *engine, uint64_t context) { return scope_close(engine, CONTEXT, context); }

kpl_status kpl_tuning_set_inputs(kpl_engine *engine, uint64_t id, const kpl_tuning_value *inputs, size_t count) {
  scope *context;
  TRY(scope_get(engine, CONTEXT, id, &context));
  kpl_tuning_value all[MAX_TUNING_VALUES];
  size_t total = context->input_count;
  memcpy(all, context->inputs, total * sizeof *all);
  TRY(merge(engine, false, inputs, count, all, &total));
  memcpy(context->inputs, all, total * sizeof *all);
  context->input_count = total;
  return OK;
}

kpl_status kpl_tuning_request(kpl_engine *engine, uint64_t id, kpl_tuning_value *outputs, size_t count) {
  scope *context;
  TRY(scope_get(engine, CONTEXT, id, &context));
  kpl_tuning_value inputs[MAX_TUNING_VALUES], answers[MAX_TUNING_VALUES];
  kpl_event event = {.kind = KPL_REQUEST_VALUES, .id = id, .inputs = inputs, .outputs = answers};
  const list *contexts = &engine->tools->scopes[CONTEXT];
  for (size_t n = 0; n < contexts->count; n++) { // as in Kokkos, the enclosing contexts' inputs count too
    const scope *outer = contexts->items[n];
    if (outer->id <= id) TRY(merge(engine, false, outer->inputs, outer->input_count, inputs, &event.input_count));
  }
  TRY(merge(engine, true, outputs, count, answers, &event.output_count));
  if (!context->quiet) event_raise(engine, &event);

  for (size_t n = 0; n < count; n++) {
    const tuning_type *type = engine->tools->types.items[outputs[n].id - 1];
    const kpl_tuning_datum *answer = &answers[n].value;
    if (!same_datum(type->info.type, answer, &outputs[n].value) && !is_candidate(&type->info, answer))
      return REFUSE(engine, "a tool answered %s for '%s', which is not among its candidates",
                    phrase_of_datum(type->info.type, answer).text, type->name);
    answers[n] = (kpl_tuning_value){outputs[n].id, *answer, &type->info};
  }
  if (count) memcpy(outputs, answers, count * sizeof *outputs);
  return OK;
}
