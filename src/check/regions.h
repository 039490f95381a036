// Regions: the stretches of memory that a launch is watched in, and their shadows.
#ifndef KPL_SRC_CHECK_REGIONS_H
#define KPL_SRC_CHECK_REGIONS_H

#include "src/check/watcher.h"

// Subjects that overlap are one region.
typedef struct region {
  uintptr_t low, bytes;
  bool is_scratch, may_write;
  int shift;            // from an offset in bytes to its cell
  kpl_shadow *cells;    // NULL if it can have no race
  uint8_t *written;     // NULL if all of it counts as written
  uintptr_t first_byte; // the address that the first of those bits is for
} region;

// Sets the watcher's regions from its launch and subjects. Those with nothing to check are left out.
status lay_out_regions(kpl_engine *engine, watcher *watcher);

#endif
