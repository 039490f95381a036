// Host memory. Large blocks are mapped, so that they get huge pages and stay untouched until used.
#include "backends/host/host.h"
#include "base/tunables.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { CACHE_LINE = 64, CACHE_WAY = 4096, MAPPED_FROM = HUGE_PAGE };

// Arrays that all start at one place in a page fight for the same cache sets, and a store to one stalls loads from the
// next.
static size_t next_stagger(void) {
  static atomic_uint count;
  return (size_t)atomic_fetch_add(&count, 1) * ARRAY_STAGGER_LINES * CACHE_LINE % CACHE_WAY;
}

static void *allocate_staggered(size_t bytes) {
  const size_t stagger = next_stagger();
  char *start = aligned_alloc(CACHE_WAY, round_up((int64_t)(bytes + stagger), CACHE_WAY));
  return start ? start + stagger : NULL;
}

static mappings *mappings_of(const queue *queue) { return &((host_device *)queue->device)->mappings; }

static void *map_staggered(queue *queue, size_t bytes) {
  const size_t stagger = next_stagger();
  char *start = take_mapping(mappings_of(queue), bytes + stagger);
  return start ? start + stagger : NULL;
}

status host_allocate(queue *queue, memory_kind kind, size_t bytes, void **memory, error *error) {
  (void)kind;
  if (bytes < ARRAY_STAGGERED_BYTES)
    *memory = aligned_alloc(CACHE_LINE, round_up((int64_t)bytes, CACHE_LINE));
  else
    *memory = bytes < MAPPED_FROM ? allocate_staggered(bytes) : map_staggered(queue, bytes);
  return *memory ? OK : OUT_OF_MEMORY(error);
}

void host_release(queue *queue, memory_kind kind, void *memory, size_t bytes) {
  (void)kind;
  const size_t stagger = bytes < ARRAY_STAGGERED_BYTES ? 0 : (uintptr_t)memory % CACHE_WAY;
  if (bytes >= MAPPED_FROM)
    return_mapping(mappings_of(queue), (char *)memory - stagger, bytes + stagger);
  else
    free((char *)memory - stagger);
}
