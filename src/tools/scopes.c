// Regions, sections and tuning contexts. Listeners raise no events, so they may use only the ones that they opened:
// that keeps every begin event paired with its end.
#include "src/tools/tools.h"

#include <inttypes.h>

static const struct {
  const char *noun, *closed;
  kpl_event_kind opening, closing;
} scope_kinds[] = {
    [REGION] = {"region", "popped", KPL_PUSH_REGION, KPL_POP_REGION},
    [SECTION] = {"section", "destroyed", KPL_CREATE_SECTION, KPL_DESTROY_SECTION},
    [CONTEXT] = {"tuning context", "closed", KPL_BEGIN_CONTEXT, KPL_END_CONTEXT},
};

static void tell(kpl_engine *engine, kpl_listener *only, const scope *scope, kpl_event_kind kind) {
  if (!scope->quiet) event_send(engine, only, &(kpl_event){.kind = kind, .name = scope->name, .id = scope->id});
}

static void tell_closed(kpl_engine *engine, kpl_listener *only, const scope *scope, scope_kind kind) {
  if (scope->running) tell(engine, only, scope, KPL_STOP_SECTION);
  tell(engine, only, scope, scope_kinds[kind].closing);
}

status scope_open(kpl_engine *engine, scope_kind kind, const char *name, uint64_t *id) {
  if (!name) return REFUSE(engine, "a %s needs a name", scope_kinds[kind].noun);
  TRY(tools_open(engine));
  const size_t head = sizeof(scope) + (kind == CONTEXT ? MAX_TUNING_VALUES * sizeof(kpl_tuning_value) : 0);
  const size_t name_size = strlen(name) + 1;
  scope *scope = list_add(&engine->tools->scopes[kind], head + name_size);
  if (!scope) return NO_MEMORY_IN(engine);
  scope->name = memcpy((char *)scope + head, name, name_size);
  scope->quiet = engine->listening_depth > 0;
  *id = scope->id = ++engine->tools->last_scope[kind];
  tell(engine, NULL, scope, scope_kinds[kind].opening);
  return OK;
}

// The newest comes first, since that is the one most often wanted.
static ptrdiff_t position(const list *scopes, uint64_t id) {
  ptrdiff_t n = (ptrdiff_t)scopes->count - 1;
  while (n >= 0 && ((const scope *)scopes->items[n])->id != id) n--;
  return n;
}

scope *scope_find(const tools *tools, scope_kind kind, uint64_t id) {
  const ptrdiff_t n = tools ? position(&tools->scopes[kind], id) : -1;
  return n < 0 ? NULL : tools->scopes[kind].items[n];
}

status scope_get(kpl_engine *engine, scope_kind kind, uint64_t id, scope **scope) {
  const char *noun = scope_kinds[kind].noun;
  *scope = scope_find(engine->tools, kind, id);
  if (!*scope && engine->tools && id - 1 < engine->tools->last_scope[kind])
    return REFUSE(engine, "%s %" PRIu64 " has been %s", noun, id, scope_kinds[kind].closed);
  if (!*scope) return REFUSE(engine, "there is no %s %" PRIu64, noun, id);
  if (engine->listening_depth && !(*scope)->quiet)
    return REFUSE(engine, "a listener cannot change a %s that was opened outside it", noun);
  return OK;
}

status scope_close(kpl_engine *engine, scope_kind kind, uint64_t id) {
  scope *scope;
  TRY(scope_get(engine, kind, id, &scope));
  tell_closed(engine, NULL, scope, kind);
  list *scopes = &engine->tools->scopes[kind];
  list_delete(scopes, position(scopes, id));
  return OK;
}

void scopes_replay(kpl_engine *engine, kpl_listener *only) {
  for (int kind = 0; kind < SCOPE_KINDS; kind++)
    for (size_t n = 0; n < engine->tools->scopes[kind].count; n++) {
      const scope *scope = engine->tools->scopes[kind].items[n];
      tell(engine, only, scope, scope_kinds[kind].opening);
      if (scope->running) tell(engine, only, scope, KPL_START_SECTION);
    }
}

void scopes_unwind(kpl_engine *engine, kpl_listener *only) {
  for (int kind = SCOPE_KINDS; kind-- > 0;) {
    const list *scopes = &engine->tools->scopes[kind];
    // A listener may close scopes of its own meanwhile, so the list can shrink.
    for (size_t n = scopes->count; n-- > 0;)
      if (n < scopes->count) tell_closed(engine, only, scopes->items[n], kind);
  }
}

kpl_status kpl_region_push(kpl_engine *engine, const char *name) {
  uint64_t id;
  return scope_open(engine, REGION, name, &id);
}

kpl_status kpl_region_pop(kpl_engine *engine) {
  const list *regions = engine->tools ? &engine->tools->scopes[REGION] : NULL;
  if (!regions || !regions->count) return REFUSE(engine, "pop_region has no matching push_region: no region is open");
  return scope_close(engine, REGION, ((const scope *)regions->items[regions->count - 1])->id);
}

kpl_status kpl_section_create(kpl_engine *engine, const char *name, uint64_t *id) {
  return scope_open(engine, SECTION, name, id);
}

static status section_run(kpl_engine *engine, uint64_t id, bool running) {
  scope *section;
  TRY(scope_get(engine, SECTION, id, &section));
  if (section->running == running)
    return REFUSE(engine, "section '%s' %s", section->name, running ? "is already started" : "has not been started");
  section->running = running;
  tell(engine, NULL, section, running ? KPL_START_SECTION : KPL_STOP_SECTION);
  return OK;
}

kpl_status kpl_section_start(kpl_engine *engine, uint64_t id) { return section_run(engine, id, true); }
kpl_status kpl_section_stop(kpl_engine *engine, uint64_t id) { return section_run(engine, id, false); }
kpl_status kpl_section_destroy(kpl_engine *engine, uint64_t id) { return scope_close(engine, SECTION, id); }
