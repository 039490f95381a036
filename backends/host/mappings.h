// The mapped memory under a host's large arrays.
#ifndef KPL_BACKEND_HOST_MAPPINGS_H
#define KPL_BACKEND_HOST_MAPPINGS_H

#include "base/tunables.h"

#include <stdbool.h>
#include <stddef.h>

enum { HUGE_PAGE = 2 << 20 };

typedef struct kept_mapping {
  char *start; // NULL for an empty place
  size_t length;
  bool is_idle;
} kept_mapping;

// Zeroed to start with.
typedef struct mappings {
  kept_mapping kept[KEPT_MAPPINGS];
  size_t freed[KEPT_MAPPINGS]; // the lengths of the latest others
  unsigned freed_count;
  size_t in_use, most_in_use;
} mappings;

// At least `length` bytes, which start a huge page; or NULL.
char *take_mapping(mappings *mappings, size_t length);
void return_mapping(mappings *mappings, char *start, size_t length);
void unmap_idle(mappings *mappings);

#endif
