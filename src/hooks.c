// Several sets of hooks on one engine: its maker's, and those of the bindings that joined it later.
//
// The rest of the engine knows only `engine->hooks`. Once a second set arrives, those are the functions below, which
// pass each call on. A hook may remove a set, so every loop reads the list afresh.
#include "src/engine.h"

#include <stdlib.h>

static int locate(void *data, char *file, size_t capacity) {
  const kpl_engine *engine = data;
  for (int n = engine->hook_set_count - 1; n >= 0; n--) {
    const kpl_hooks *set = &engine->hook_sets[n];
    const int line = set->locate ? set->locate(set->data, file, capacity) : 0;
    if (line) return line;
  }
  return 0;
}

static bool reclaim(void *data, uint64_t growth, bool urgent) {
  const kpl_engine *engine = data;
  bool has_tried = false;
  for (int n = 0; n < engine->hook_set_count; n++) {
    const kpl_hooks *set = &engine->hook_sets[n];
    if (set->reclaim) has_tried |= set->reclaim(set->data, growth, urgent);
  }
  return has_tried;
}

#define SHOWN_BY_OLDEST(hook)                                                                   \
  static void hook(void *data, const char *text) {                                              \
    const kpl_engine *engine = data;                                                            \
    int n = 0;                                                                                  \
    while (n < engine->hook_set_count && !engine->hook_sets[n].hook) n++;                       \
    if (n < engine->hook_set_count) engine->hook_sets[n].hook(engine->hook_sets[n].data, text); \
  }
SHOWN_BY_OLDEST(report)
SHOWN_BY_OLDEST(warn)
SHOWN_BY_OLDEST(fail)

// Newest first, and each only once.
static void closing(void *data) {
  const kpl_engine *engine = data;
  for (int n = engine->hook_set_count - 1; n >= 0; n--) {
    if (n >= engine->hook_set_count) continue;
    const kpl_hooks set = engine->hook_sets[n];
    engine->hook_sets[n].closing = NULL;
    if (set.closing) set.closing(set.data);
  }
}

kpl_status kpl_hooks_add(kpl_engine *engine, const kpl_hooks *hooks) {
  kpl_hooks added;
  TRY(options_read(engine, hooks, &added, sizeof added));
  kpl_hooks *sets = realloc(engine->hook_sets, (engine->hook_set_count + 2) * sizeof *sets);
  if (!sets) return NO_MEMORY_IN(engine);
  engine->hook_sets = sets;
  if (!engine->hook_set_count) sets[engine->hook_set_count++] = engine->hooks;
  sets[engine->hook_set_count++] = added;
  engine->hooks = (kpl_hooks){sizeof(kpl_hooks), engine, locate, reclaim, report, warn, fail, closing};
  return OK;
}

// The first set is the maker's, and stays.
void kpl_hooks_remove(kpl_engine *engine, const void *data) {
  kpl_hooks *sets = engine->hook_sets;
  for (int n = engine->hook_set_count - 1; n > 0; n--) {
    if (sets[n].data != data) continue;
    engine->hook_set_count--;
    memmove(&sets[n], &sets[n + 1], (engine->hook_set_count - n) * sizeof *sets);
  }
}
