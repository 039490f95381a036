// An engine's settings, which come from the environment and from kpl_configure().
#ifndef KPL_SRC_SETTINGS_H
#define KPL_SRC_SETTINGS_H

#include "backends/backend.h"
#include "kpl.h"

#include <stdio.h>

enum { MAX_TARGETS = 8, SETTING_COUNT = 12 };

typedef struct settings {
  char *space, *dump_source, *cache_dir, *cc; // NULL for the default
  int threads;                                // 0 for the default
  uint8_t checked;                            // the CHECK_ flags of jit/signature.h
  bool explain;
  FILE *digests;         // or NULL
  uint64_t memory_limit; // 0 for none
  int also_count;
  struct {
    const compiler *compiler;
    char machine[32];
  } also[MAX_TARGETS];
  char *spellings[SETTING_COUNT]; // the values as they were given, in the order of settings.c's table
  uint32_t generation;            // changes when a setting makes loaded kernels stale
} settings;

status settings_from_environment(kpl_engine *engine);
void settings_free(settings *settings);

#endif
