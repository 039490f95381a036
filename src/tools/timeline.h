// A device's stamps, and what ties them to the host's clock. A failure here fails the program's next wait too, so it
// needs no words.
#ifndef KPL_SRC_TOOLS_TIMELINE_H
#define KPL_SRC_TOOLS_TIMELINE_H

#include "src/tools/tools.h"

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

#endif
