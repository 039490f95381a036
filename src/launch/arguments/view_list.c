// A list of views as an argument. Its length is a run-time value, so it cannot lie among the packed arguments, whose
// size is fixed. The kernel gets a pointer to a table of refs instead, in the space's own memory. The engine keeps the
// latest tables by their contents, so a list that is launched again costs no transfer.
#include "jit/parameters.h"
#include "jit/user_code.h"
#include "src/data/hazards.h"
#include "src/launch/arguments.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_LISTED_VIEWS = 1 << 20 };

static const kpl_view *view_at(const kpl_arg_list *list, int64_t k) {
  return ((const kpl_view *const *)list->items)[k];
}

static const kpl_type *type_of_list(const kpl_arg *given) {
  const kpl_arg_list *list = given->value;
  return list->count > 0 && list->items && view_at(list, 0) ? view_at(list, 0)->facts.type : NULL;
}

static status check_member(launch_state *state, const kpl_arg *given, int64_t k) {
  const kpl_view *first = view_at(given->value, 0), *view = view_at(given->value, k);
  if (!view) return REFUSE(state->engine, "list '%s' lacks its view %" PRId64, given->name, k);
  TRY(check_view_argument(state, view, given->name));
  if (view->facts.type == first->facts.type && view->facts.rank == first->facts.rank) return OK;
  return REFUSE(
      state->engine,
      "the views of list '%s' must have one type and rank, but '%s' is %s of rank %d, and '%s' is %s of rank %d",
      given->name, first->facts.label, first->facts.type->name, first->facts.rank, view->facts.label,
      view->facts.type->name, view->facts.rank);
}

static status inspect(launch_state *state, argument *argument) {
  const kpl_arg *given = argument->given;
  const kpl_arg_list *list = given->value;
  argument->type = type_of_list(given);
  if (!argument->type || list->count > MAX_LISTED_VIEWS)
    return REFUSE(state->engine, "list '%s' must have from 1 to %d views, not %" PRId64, given->name, MAX_LISTED_VIEWS,
                  list->count);
  argument_traits *traits = &argument->traits;
  traits->rank = (uint8_t)view_at(list, 0)->facts.rank;
  traits->unit = (int8_t)view_at(list, 0)->unit;
  traits->exclusive = true; // the table is, though its views need not be
  for (int64_t k = 0; k < list->count; k++) {
    TRY(check_member(state, given, k));
    if (view_at(list, k)->unit != traits->unit) traits->unit = -1;
    argument->is_read_only |= view_at(list, k)->facts.read_only;
  }
  argument->words = 1;
  return OK;
}

// ---- The table ----

// As KPL_DECLARE_REF, in builtins/views.h, lays a ref out.
static void append_ref(text *table, const kpl_view *view, int64_t id) {
  const kpl_view_facts *facts = &view->facts;
  const int rank = (int)max64(facts->rank, 1);
  int64_t *words = (int64_t *)text_extend(table, (3 + WORDS_A_DIMENSION * rank) * sizeof *words);
  if (!words) return;
  *words++ = (intptr_t)view->origin;
  for (int d = 0; d < rank; d++) {
    words[d] = facts->rank ? facts->strides[d] : 1;
    words[rank + d] = facts->rank ? facts->extents[d] : 1;
    words[2 * rank + d] = facts->rank ? facts->begins[d] : 0;
  }
  words[3 * rank] = id;
  words[3 * rank + 1] = 0;
}

// A driver takes the bytes of ordinary memory before its copy returns. A graph does not record the copy: it keeps the
// table, which never changes.
static status upload(kpl_space *space, const text *table, allocation **result) {
  kpl_engine *engine = space->object.engine;
  const uint64_t finished = space->finished;
  const kpl_memory memory = space->facts.is_gpu ? KPL_MEMORY_DEVICE : KPL_MEMORY_HOST;
  TRY(allocation_create(engine, "a list of views", table->length, space, memory, FOR_ENGINE, result));
  space->finished = finished; // a wait to free memory does not cover the launch, which already has its epoch
  const status copied = command_run(
      space, &(command){.kind = DO_COPY, .to = (*result)->data, .from = table->data, .bytes = table->length});
  if (copied != OK) kpl_release(*result);
  return copied;
}

// There is a place for each argument of one launch, so none of its tables can push out another.
static status find_table(kpl_space *space, const text *contents, allocation **result) {
  kpl_engine *engine = space->object.engine;
  digest key = digest_of(contents->data, contents->length);
  key.high ^= (uintptr_t)space;
  list_table *oldest = engine->list_tables;
  for (list_table *known = engine->list_tables; known < engine->list_tables + KPL_MAX_ARGS; known++) {
    if (known->allocation && same_digest(known->key, key) && known->allocation->home == space->root) {
      known->last_used = ++engine->clock;
      *result = known->allocation;
      return OK;
    }
    if (known->last_used < oldest->last_used) oldest = known;
  }
  TRY(upload(space, contents, result));
  kpl_release(oldest->allocation);
  *oldest = (list_table){key, *result, ++engine->clock};
  return OK;
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  const kpl_arg_list *list = argument->given->value;
  const int64_t number = argument - state->arguments;
  text contents = {0};
  allocation *table = NULL;
  for (int64_t k = 0; k < list->count; k++) append_ref(&contents, view_at(list, k), number + (k + 1) * KPL_MAX_ARGS);
  const status found = contents.failed ? NO_MEMORY_IN(state->engine) : find_table(state->space, &contents, &table);
  text_free(&contents);
  TRY(found);
  for (int64_t k = 0; k < list->count; k++) TRY(allocation_use(view_at(list, k)->allocation, state->space));
  state->pointers[state->command.dispatch.pointer_count++] = table->data;
  words[0] = list->count;
  return allocation_use(table, state->space);
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "list '%.110s'", argument->given->name);
}

// ---- In the kernel ----

static void declare_fields(writer *writer, const parameter *list) {
  WRITE(writer, "  int64_t kpl_arg%d;\n", list->number);
}

// It spells out a stride that is 1 in all the views, so that loops along it can vectorise.
static void declare_functions(writer *writer, const parameter *list) {
  const char *ref = ref_type_of(writer, list);
  const int n = list->number;
  WRITE(writer, "KPL_INLINE %s kpl_ref_in%d(const %s *kpl_table, int64_t kpl_k) {\n  %s kpl_r = kpl_table[kpl_k];\n",
        ref, n, ref, ref);
  if (list->traits.unit >= 0) WRITE(writer, "  kpl_r.kpl_stride[%d] = 1;\n", list->traits.unit);
  WRITE(writer, "  return kpl_r;\n}\n");
  WRITE(writer, "#define kpl_listed%d(...) kpl_ref_in%d(kpl_p%d, KPL_ITEM(%d, kpl_p->kpl_arg%d, (__VA_ARGS__)))\n", n,
        n, n, n, n);
}

// The name by itself has the members of a span that kpl_len asks for.
static void declare_local(writer *writer, const parameter *list) {
  const char *name = introduce_variable(writer, list->name);
  WRITE(writer, "const struct { int64_t kpl_extent[1], kpl_begin[1]; } %s = {{kpl_p->kpl_arg%d}, {0}};\n", name,
        list->number);
}

const argument_kind view_list_kind = {
    .in_kernel = {.has_pointer = true,
                  .is_list = true,
                  .needs = "builtins/lists.h",
                  .declare_fields = declare_fields,
                  .declare_functions = declare_functions,
                  .declare_local = declare_local},
    .type_of = type_of_list,
    .inspect = inspect,
    .pack = pack,
    .describe = describe,
};
