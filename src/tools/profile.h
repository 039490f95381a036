// The profiler's records: profile.c gathers them, and report.c and trace.c write them.
#ifndef KPL_TOOLS_PROFILE_H
#define KPL_TOOLS_PROFILE_H

#include "src/tools/tools.h"

// Kernels and copies come first.
typedef enum activity { RUN_FOR, RUN_REDUCE, RUN_SCAN, RUN_COPY, IN_REGION, IN_SECTION, ACTIVITY_COUNT } activity;
extern const char *const activity_names[ACTIVITY_COUNT];

// What is known of the GPU launches of one label that are within a factor of 4 in size.
typedef struct gauge {
  float latest;    // the length of the last one that was timed
  uint8_t samples; // stops counting at a few
  uint8_t skipped; // launches since the last that was stamped
  uint8_t to_skip; // before the next
} gauge;
enum { SIZE_CLASSES = 32 };

// All the calls of one label, in one way, on one device. Times are in nanoseconds since the profile began.
typedef struct row {
  activity activity;
  const char *space; // its name; empty for a region or section
  int64_t calls, total;
  int64_t depth, entered; // time inside a region of the same name counts once
  gauge gauges[SIZE_CLASSES];
  char name[];
} row;

enum { MEMORY_KINDS = KPL_MEMORY_MANAGED + 1 };

typedef struct summary {
  table rows;
  int64_t elapsed, compiling, waiting;
  int64_t compiled, cached, waits, copies, untimed, estimated;
  uint64_t copied_bytes, live_bytes[MEMORY_KINDS], peak_bytes[MEMORY_KINDS];
} summary;

#endif
