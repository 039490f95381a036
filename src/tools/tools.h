// What the parts of the tool layer share. The profiler, the plug-in and NVTX are listeners like any other.
#ifndef KPL_TOOLS_TOOLS_H
#define KPL_TOOLS_TOOLS_H

#include "src/events.h"
#include "src/tools/kokkos.h"

enum {
  MAX_NESTING = 16,       // of begin and end events
  MAX_TUNING_VALUES = 128 // inputs, or outputs, of one request
};

// Blocks from malloc, oldest first. Starts as all zeros.
typedef struct list {
  void **items;
  size_t count, capacity;
} list;

// Appends a zeroed block and returns it, or NULL.
void *list_add(list *list, size_t size);
void list_delete(list *list, size_t index);
void list_free(list *list);

struct kpl_listener {
  uint32_t categories; // 0 once it is closed
  kpl_callback *callback;
  void *data;
  uint64_t since; // it missed the pairs with ids up to this
  bool innermost; // hears a begin event last and an end event first, so that it does not time other listeners
};

// A region, a section or a tuning context: something that stays open between calls.
typedef enum scope_kind { REGION, SECTION, CONTEXT, SCOPE_KINDS } scope_kind;
typedef struct scope {
  uint64_t id;
  const char *name;
  bool quiet;         // opened by a listener, so tools know nothing of it
  bool running;       // a section
  uint32_t plugin_id; // a section
  size_t input_count;
  kpl_tuning_value inputs[]; // a context has room for MAX_TUNING_VALUES
} scope;

// Its id is its position in the list, counting from 1.
typedef struct tuning_type {
  const char *name;
  bool is_output;
  kpl_tuning_info info;
  kokkos_info plugin_info; // plug-ins keep its address, and write to it
  kpl_tuning_datum set[];
} tuning_type;

typedef struct tools {
  list listeners, scopes[SCOPE_KINDS], types;
  uint64_t last_pair, last_scope[SCOPE_KINDS];
  struct plugin *plugin;
  struct profile *profile;
  kpl_listener *nvtx;
} tools;

// Makes `engine->tools`, if it is not there yet.
status tools_open(kpl_engine *engine);
// Raises an event to one listener; or to all, if that is NULL.
void event_send(kpl_engine *engine, kpl_listener *only, kpl_event *event);
// Listens, and is told at once of the allocations, types and scopes that exist, so that it hears no end without a
// beginning. Detaching ends the open scopes for it.
status tools_attach(kpl_engine *engine, uint32_t categories, kpl_callback *callback, void *data,
                    kpl_listener **listener);
void tools_detach(kpl_engine *engine, kpl_listener *listener);
void tools_report(kpl_engine *engine, const char *text);

status scope_open(kpl_engine *engine, scope_kind kind, const char *name, uint64_t *id);
// Fails if it is closed, or if a listener asks for one that tools know of.
status scope_get(kpl_engine *engine, scope_kind kind, uint64_t id, scope **scope);
scope *scope_find(const tools *tools, scope_kind kind, uint64_t id);
status scope_close(kpl_engine *engine, scope_kind kind, uint64_t id);
// Raise the events that would open, or close, every scope, and change nothing.
void scopes_replay(kpl_engine *engine, kpl_listener *only);
void scopes_unwind(kpl_engine *engine, kpl_listener *only);

void tuning_replay(kpl_engine *engine, kpl_listener *only);

// Fences everything, if the plug-in asks for that before this kind of event.
void plugin_prepare(kpl_engine *engine, kpl_event_kind kind);
// Waits for the times that devices still owe, and gives their stamps back.
void profile_drain(struct profile *profile);
// Does nothing where there is no NVTX library.
status nvtx_enable(kpl_engine *engine, bool wanted);

#endif
