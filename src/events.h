// How the engine reports to tools. With nobody listening, an event costs the one branch in `listening`.
#ifndef KPL_EVENTS_H
#define KPL_EVENTS_H

#include "src/engine.h"

static inline bool listening(const kpl_engine *engine, uint32_t categories) {
  return UNLIKELY(engine->listened & categories);
}

// None of these fails, or changes the engine's error message.
void event_raise(kpl_engine *engine, kpl_event *event);
// Gives the event an id, and raises it. Pass the same struct to `event_end`, which raises the next kind to the same
// listeners. Pairs may nest.
void event_begin(kpl_engine *engine, kpl_event *event);
void event_end(kpl_engine *engine, kpl_event *event);

// The settings of these names. NULL turns them off.
status tools_set_profile(kpl_engine *engine, const char *value);
status tools_set_plugins(kpl_engine *engine, const char *value);

// The engine is being destroyed: first comes `tools_stop`, with all work done and every object still alive; then the
// last deallocate events; then `tools_close`, while the default instances still exist.
void tools_stop(kpl_engine *engine);
void tools_close(kpl_engine *engine);

#endif
