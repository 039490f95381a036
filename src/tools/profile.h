// The profiler's records: profile.c gathers them, and report.c and trace.c write them.
#ifndef KPL_TOOLS_PROFILE_H
#define KPL_TOOLS_PROFILE_H

#include "base/files.h"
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

void summary_write(const summary *summary, text *report);
// Appends a label as one line of valid UTF-8, with escapes for what is not; and, for JSON, ready to stand in quotes.
void label_write(text *out, const char *label, bool for_json);

// A device's stamps, and what ties them to the host's clock. A failure here fails the program's next wait too, so it
// needs no words.
typedef struct timeline timeline;
enum { MAX_PAIRS = 1024 + MAX_NESTING }; // of stamps in use

// Waits for the instance, once. `epoch` is the monotonic time that counts as 0. NULL on failure.
timeline *timeline_open(kpl_space *space, int64_t epoch);
void timeline_close(timeline *timeline);
bool timeline_serves(const timeline *timeline, const kpl_space *space);
// Queues `*stamp`, or a spare one if that is NULL.
bool timeline_stamp(timeline *timeline, const kpl_space *space, void **stamp);
void timeline_spare(timeline *timeline, void *stamps[2]);
// The time between two stamps, less their own. UNAVAILABLE if they are not reached yet, unless it `waits`.
status timeline_length(timeline *timeline, void *const stamps[2], bool waits, int64_t *length);
// When the device reached a stamp that was queued at the time `queued`. It may swap the stamp for another.
int64_t timeline_place(timeline *timeline, void **stamp, int64_t queued);

// A Chrome trace, written as it grows. Every function accepts NULL, which is no trace.
typedef struct trace trace;
enum { HOST_TRACK, REGION_TRACK, FIRST_GPU_TRACK }; // and then one for each GPU instance

status trace_open(const char *path, trace **trace, error *error);
void trace_name_track(trace *trace, uint32_t track, const char *space, uint32_t instance);
void trace_span(trace *trace, const char *name, const char *category, uint32_t track, int64_t begin, int64_t end);
void trace_boundary(trace *trace, const row *row, uint64_t id, bool opens, int64_t time);
void trace_mark(trace *trace, const char *name, const char *value, int64_t time);
void trace_memory(trace *trace, const char *memory, uint64_t bytes, int64_t time);
// Appends where the trace is, or why it is not. With no `report`, drops it.
void trace_close(trace *trace, text *report);

#endif
