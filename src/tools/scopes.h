// A scope is a region, a section or a tuning context: something that stays open between calls.
#ifndef KPL_SRC_TOOLS_SCOPES_H
#define KPL_SRC_TOOLS_SCOPES_H

#include "src/engine.h"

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

status scope_open(kpl_engine *engine, scope_kind kind, const char *name, uint64_t *id);
// Fails if it is closed, or if a listener asks for one that tools know of.
status scope_get(kpl_engine *engine, scope_kind kind, uint64_t id, scope **scope);
scope *scope_find(const struct tools *tools, scope_kind kind, uint64_t id);
status scope_close(kpl_engine *engine, scope_kind kind, uint64_t id);
// Raise the events that would open, or close, every scope, and change nothing.
void scopes_replay(kpl_engine *engine, kpl_listener *only);
void scopes_unwind(kpl_engine *engine, kpl_listener *only);

#endif
