// Listeners, and the delivery of events to them. While one runs, `engine->listened` is 0, so nothing more is raised.
#include "src/data/view.h"
#include "src/tools/tools.h"

#include <stdlib.h>

static const struct {
  const char *name;
  uint32_t category;
  bool ends;
} kinds[] = {
    [KPL_BEGIN_PARALLEL_FOR] = {"begin_parallel_for", KPL_KERNELS, false},
    [KPL_END_PARALLEL_FOR] = {"end_parallel_for", KPL_KERNELS, true},
    [KPL_BEGIN_PARALLEL_REDUCE] = {"begin_parallel_reduce", KPL_KERNELS, false},
    [KPL_END_PARALLEL_REDUCE] = {"end_parallel_reduce", KPL_KERNELS, true},
    [KPL_BEGIN_PARALLEL_SCAN] = {"begin_parallel_scan", KPL_KERNELS, false},
    [KPL_END_PARALLEL_SCAN] = {"end_parallel_scan", KPL_KERNELS, true},
    [KPL_BEGIN_FENCE] = {"begin_fence", KPL_FENCES, false},
    [KPL_END_FENCE] = {"end_fence", KPL_FENCES, true},
    [KPL_ALLOCATE] = {"allocate", KPL_ALLOCS, false},
    [KPL_DEALLOCATE] = {"deallocate", KPL_ALLOCS, true},
    [KPL_BEGIN_DEEP_COPY] = {"begin_deep_copy", KPL_COPIES, false},
    [KPL_END_DEEP_COPY] = {"end_deep_copy", KPL_COPIES, true},
    [KPL_PUSH_REGION] = {"push_region", KPL_REGIONS, false},
    [KPL_POP_REGION] = {"pop_region", KPL_REGIONS, true},
    [KPL_CREATE_SECTION] = {"create_section", KPL_SECTIONS, false},
    [KPL_START_SECTION] = {"start_section", KPL_SECTIONS, false},
    [KPL_STOP_SECTION] = {"stop_section", KPL_SECTIONS, true},
    [KPL_DESTROY_SECTION] = {"destroy_section", KPL_SECTIONS, true},
    [KPL_MARK] = {"mark", KPL_MARKS, false},
    [KPL_DECLARE_METADATA] = {"metadata", KPL_METADATA, false},
    [KPL_DECLARE_INPUT_TYPE] = {"declare_input_type", KPL_TUNING, false},
    [KPL_DECLARE_OUTPUT_TYPE] = {"declare_output_type", KPL_TUNING, false},
    [KPL_BEGIN_CONTEXT] = {"begin_context", KPL_TUNING, false},
    [KPL_END_CONTEXT] = {"end_context", KPL_TUNING, true},
    [KPL_REQUEST_VALUES] = {"request_values", KPL_TUNING, false},
    [KPL_BEGIN_COMPILE] = {"begin_compile", KPL_COMPILES, false},
    [KPL_END_COMPILE] = {"end_compile", KPL_COMPILES, true},
};

const char *kpl_event_name(kpl_event_kind kind) { return (unsigned)kind < COUNT_OF(kinds) ? kinds[kind].name : NULL; }

status tools_open(kpl_engine *engine) {
  if (!engine->tools) engine->tools = calloc(1, sizeof *engine->tools);
  return engine->tools ? OK : NO_MEMORY_IN(engine);
}

// Outside a delivery, drops the closed listeners and asks for the others' events.
static void refresh(kpl_engine *engine) {
  if (engine->listening_depth) return;
  list *listeners = &engine->tools->listeners;
  engine->listened = 0;
  for (size_t n = listeners->count; n-- > 0;) {
    const kpl_listener *listener = listeners->items[n];
    engine->listened |= listener->categories;
    if (!listener->categories) list_delete(listeners, n);
  }
}

kpl_status kpl_listen(kpl_engine *engine, uint32_t categories, kpl_callback *callback, void *data,
                      kpl_listener **listener) {
  if (!callback || !listener) return REFUSE(engine, "a listener needs a callback, and a place for its handle");
  if (categories & ~KPL_ALL_EVENTS) return REFUSE(engine, "0x%x holds an unknown category of event", categories);
  if (!categories) return REFUSE(engine, "a listener needs at least one category of event");
  TRY(tools_open(engine));
  kpl_listener *made = list_add(&engine->tools->listeners, sizeof *made);
  if (!made) return NO_MEMORY_IN(engine);
  *made = (kpl_listener){categories, callback, data, engine->tools->last_pair, false};
  *listener = made;
  refresh(engine);
  return OK;
}

void kpl_listener_close(kpl_engine *engine, kpl_listener *listener) {
  if (!listener) return;
  listener->categories = 0;
  refresh(engine);
}

// `pair` is the id of the begin event, for its end; listeners that came later hear neither.
static void deliver(kpl_engine *engine, const kpl_listener *only, const kpl_event *event, uint64_t pair) {
  const list *listeners = &engine->tools->listeners;
  const size_t count = listeners->count;
  // What a listener does is no part of a graph that is being recorded.
  kpl_graph *const recording = engine->recording;
  engine->recording = NULL;
  engine->listening_depth++;
  engine->listened = 0;
  for (int pass = 0; pass < 2; pass++)
    for (size_t n = 0; n < count; n++) {
      const kpl_listener *listener = listeners->items[n];
      const bool early = listener->innermost == kinds[event->kind].ends;
      if (early == (pass == 0) && listener->categories & kinds[event->kind].category && listener->since < pair &&
          (!only || only == listener))
        listener->callback(listener->data, event);
    }
  engine->listening_depth--;
  engine->recording = recording;
  refresh(engine);
}

typedef enum role { ALONE, BEGINNING, ENDING } role;

static void announce(kpl_engine *engine, const kpl_listener *only, kpl_event *event, role role) {
  if (!listening(engine, kinds[event->kind].category)) return;
  error kept;
  const size_t kept_size = strlen(engine->error.message) + 1;
  memcpy(kept.message, engine->error.message, kept_size);
  if (engine->tools->plugin && !only) plugin_prepare(engine, event->kind);
  if (role == BEGINNING) event->id = ++engine->tools->last_pair;
  deliver(engine, only, event, role == ENDING ? event->id : UINT64_MAX);
  if (engine->deferred && !only) engine_settle(engine);
  memcpy(engine->error.message, kept.message, kept_size);
}

void event_send(kpl_engine *engine, kpl_listener *only, kpl_event *event) { announce(engine, only, event, ALONE); }
void event_raise(kpl_engine *engine, kpl_event *event) { announce(engine, NULL, event, ALONE); }

void event_begin(kpl_engine *engine, kpl_event *event) {
  event->id = 0;
  announce(engine, NULL, event, BEGINNING);
}

void event_end(kpl_engine *engine, kpl_event *event) {
  event->kind++;
  if (event->id) announce(engine, NULL, event, ENDING);
}

kpl_status kpl_mark(kpl_engine *engine, const char *name) {
  if (!name) return REFUSE(engine, "a mark needs a name");
  event_raise(engine, &(kpl_event){.kind = KPL_MARK, .name = name});
  return OK;
}

kpl_status kpl_metadata(kpl_engine *engine, const char *key, const char *value) {
  if (!key || !value) return REFUSE(engine, "metadata needs a key and a value");
  event_raise(engine, &(kpl_event){.kind = KPL_DECLARE_METADATA, .name = key, .value = value});
  return OK;
}

status tools_attach(kpl_engine *engine, uint32_t categories, kpl_callback *callback, void *data,
                    kpl_listener **listener) {
  TRY(kpl_listen(engine, categories, callback, data, listener));
  (*listener)->innermost = true;
  for (const allocation *held = engine->allocations; held; held = held->next) {
    const kpl_event_memory memory = {held->label, held->memory, held->home, held->data};
    if (held->announced)
      event_send(engine, *listener,
                 &(kpl_event){.kind = KPL_ALLOCATE, .name = held->label, .to = memory, .bytes = held->bytes});
  }
  tuning_replay(engine, *listener);
  scopes_replay(engine, *listener);
  return OK;
}

void tools_detach(kpl_engine *engine, kpl_listener *listener) {
  if (listener) scopes_unwind(engine, listener);
  kpl_listener_close(engine, listener);
}

void tools_report(kpl_engine *engine, const char *text) {
  if (engine->hooks.report) engine->hooks.report(engine->hooks.data, text);
}

void tools_stop(kpl_engine *engine) {
  tools *tools = engine->tools;
  if (!tools) return;
  scopes_unwind(engine, NULL);
  for (int kind = 0; kind < SCOPE_KINDS; kind++) list_free(&tools->scopes[kind]);
  if (tools->profile) profile_drain(tools->profile);
}

void tools_close(kpl_engine *engine) {
  tools *tools = engine->tools;
  if (!tools) return;
  tools_set_profile(engine, NULL);
  tools_set_plugins(engine, NULL);
  for (int kind = 0; kind < SCOPE_KINDS; kind++) list_free(&tools->scopes[kind]);
  list_free(&tools->listeners);
  list_free(&tools->types);
  free(tools);
  engine->tools = NULL;
  engine->listened = 0;
}
