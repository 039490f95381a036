// What the parts of the tool layer share. The profiler, the plug-in and NVTX are listeners like any other.
#ifndef KPL_TOOLS_TOOLS_H
#define KPL_TOOLS_TOOLS_H

#include "src/events.h"
#include "src/tools/kokkos.h"
#include "src/tools/list.h"
#include "src/tools/scopes.h"

enum {
  MAX_NESTING = 16,       // of begin and end events
  MAX_TUNING_VALUES = 128 // inputs, or outputs, of one request
};

struct kpl_listener {
  uint32_t categories; // 0 once it is closed
  kpl_callback *callback;
  void *data;
  uint64_t since; // it missed the pairs with ids up to this
  bool innermost; // hears a begin event last and an end event first, so that it does not time other listeners
};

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

void tuning_replay(kpl_engine *engine, kpl_listener *only);

// Fences everything, if the plug-in asks for that before this kind of event.
void plugin_prepare(kpl_engine *engine, kpl_event_kind kind);
// Waits for the times that devices still owe, and gives their stamps back.
void profile_drain(struct profile *profile);
// Does nothing where there is no NVTX library.
status nvtx_enable(kpl_engine *engine, bool wanted);

#endif
