// A device's stamps: a pool of them, and their times on the host's clock.
#include "src/tools/timeline.h"
#include "src/space.h"

#include <stdlib.h>

// Drivers give intervals as floats, so the anchor that they are measured from has to keep up.
enum { ANCHOR_LIFE_NS = 1000000000, CALIBRATIONS = 4 };

struct timeline {
  kpl_space *root;
  void *anchor;
  int64_t anchor_time;
  int64_t empty_length; // of two stamps with nothing between them
  void *spares[2 * MAX_PAIRS];
  int spare_count;
  error ignored;
};

static status interval(timeline *timeline, void *first, void *last, bool waits, int64_t *length) {
  double seconds;
  TRY(timeline->root->backend->stamp_interval(timeline->root->device, first, last, waits, &seconds,
                                              &timeline->ignored));
  *length = (int64_t)(seconds * 1e9);
  return OK;
}

bool timeline_serves(const timeline *timeline, const kpl_space *space) { return timeline->root == space->root; }

bool timeline_stamp(timeline *timeline, const kpl_space *space, void **stamp) {
  if (!*stamp && timeline->spare_count) *stamp = timeline->spares[--timeline->spare_count];
  return space->backend->stamp(space->queue, stamp, &timeline->ignored) == OK;
}

void timeline_spare(timeline *timeline, void *stamps[2]) {
  for (int side = 0; side < 2; side++)
    if (stamps[side]) timeline->spares[timeline->spare_count++] = stamps[side];
}

timeline *timeline_open(kpl_space *space, int64_t epoch) {
  timeline *timeline = calloc(1, sizeof *timeline);
  if (!timeline) return NULL;
  timeline->root = space->root;
  timeline->empty_length = INT64_MAX;
  void *stamps[2] = {0};
  bool works = true;
  for (int n = 0; n < CALIBRATIONS && works; n++) {
    int64_t length = 0;
    works = timeline_stamp(timeline, space, &stamps[0]) && timeline_stamp(timeline, space, &timeline->anchor) &&
            interval(timeline, stamps[0], timeline->anchor, true, &length) == OK;
    timeline->empty_length = min64(timeline->empty_length, length);
  }
  timeline->anchor_time = monotonic_ns() - epoch;
  timeline_spare(timeline, stamps);
  if (works) return timeline;
  timeline_close(timeline);
  return NULL;
}

void timeline_close(timeline *timeline) {
  const kpl_space *root = timeline->root;
  while (timeline->spare_count) root->backend->stamp_destroy(root->device, timeline->spares[--timeline->spare_count]);
  if (timeline->anchor) root->backend->stamp_destroy(root->device, timeline->anchor);
  free(timeline);
}

status timeline_length(timeline *timeline, void *const stamps[2], bool waits, int64_t *length) {
  TRY(interval(timeline, stamps[0], stamps[1], waits, length));
  *length = max64(*length - timeline->empty_length, *length / 4);
  return OK;
}

int64_t timeline_place(timeline *timeline, void **stamp, int64_t queued) {
  int64_t offset;
  if (interval(timeline, timeline->anchor, *stamp, false, &offset) != OK) return queued;
  // Work begins no sooner than it is queued, which corrects a device's clock that runs slow.
  const int64_t time = max64(timeline->anchor_time + offset, queued);
  if (offset >= ANCHOR_LIFE_NS) {
    void *old = timeline->anchor;
    timeline->anchor = *stamp;
    timeline->anchor_time = time;
    *stamp = old;
  }
  return time;
}
